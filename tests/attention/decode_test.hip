// Decoding agrees with the definition, wherever the pages lie and however the keys are split.
#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

#include "compare.hpp"

using namespace attention_tests;

namespace {

struct shape {
  std::vector<int> lengths;
  int page_size = 16;
  int splits = 3;
  int queries = 1;
  int heads = 4;
  int kv_heads = 2;
  int window = 0;
  bool causal = true;
};

/// The sequences' pages, shuffled. Entries that no key needs name a page that does not exist.
struct paging {
  int longest, stride, pages = 0;
  std::vector<int> table, starts = {0};

  explicit paging(const shape& s)
      : longest(*std::max_element(s.lengths.begin(), s.lengths.end())),
        stride(longest / s.page_size + 1),
        table(s.lengths.size() * stride) {
    pages = static_cast<int>(table.size());
    std::iota(table.begin(), table.end(), 0);
    std::shuffle(table.begin(), table.end(), std::mt19937(1));
    for (int i = 0; i < pages; ++i) {
      if (i % stride * s.page_size >= s.lengths[i / stride]) table[i] = 1 << 30;
    }
    for (const int length : s.lengths) starts.push_back(starts.back() + length);
  }

  /// The tokens divided by `by`, in their pages. What lies beyond a length or before every window is NaN.
  [[nodiscard]] matrix cache_of(const shape& s, const matrix& tokens, double by) const {
    matrix cache(pages * s.page_size, tokens.columns());
    for (int j = 0; j < cache.columns(); ++j) {
      for (int i = 0; i < cache.rows(); ++i) cache(i, j) = NAN;
      for (std::size_t b = 0; b < s.lengths.size(); ++b) {
        for (int i = s.window > 0 ? std::max(s.lengths[b] - s.queries - s.window + 1, 0) : 0; i < s.lengths[b]; ++i)
          cache(table[b * stride + i / s.page_size] * s.page_size + i % s.page_size, j) = tokens(starts[b] + i, j) / by;
      }
    }
    return cache;
  }
};

template <class T, class Cache, int Size>
outputs decode(const shape& s, const paging& paged, const inputs& in, int longest) {
  // Powers of two, which change no value's digits.
  const float k_scale = sizeof(Cache) == 1 ? 0.25F : 1, v_scale = sizeof(Cache) == 1 ? 0.125F : 1;
  const support::device_matrix<Cache> k(paged.cache_of(s, in.k, k_scale), {by_rows, 16}),
      v(paged.cache_of(s, in.v, v_scale), {by_rows, 32});
  const support::device_matrix<T> q(in.q, {by_rows, 8}), out(q.rows(), q.columns(), support::fenced(by_rows, 24));
  const support::device_matrix<float> log_sums(q.rows(), s.heads, support::fenced(support::order::col_major, 3));
  const support::device_buffer<int> lengths(s.lengths), table(paged.table);
  const attention::decoding p = {heads_of(q, s.queries, Size),
                                 heads_of(out, s.queries, Size),
                                 heads_of(k, s.page_size, Size),
                                 heads_of(v, s.page_size, Size),
                                 static_cast<int>(s.lengths.size()),
                                 s.heads,
                                 s.kv_heads,
                                 s.queries,
                                 lengths.data(),
                                 longest,
                                 table.data(),
                                 paged.stride,
                                 s.page_size,
                                 scale,
                                 s.causal,
                                 s.window,
                                 heads_of(log_sums, s.queries),
                                 k_scale,
                                 v_scale};
  const support::device_matrix<float> workspace(1, static_cast<int>(attention::workspace_floats(p, Size, s.splits)));
  REQUIRE(attention::launch_decoding<T, Cache, Size>(p, s.splits, workspace.data(), mfmafrag::device_target(),
                                                     nullptr) == nullptr);
  return {out.to_host(), log_sums.to_host()};
}

template <class T, class Cache, int Size>
inputs random_inputs(const shape& s, int keys) {
  return {support::random_matrix<T>(static_cast<int>(s.lengths.size()) * s.queries, s.heads * Size, 1, -3, 3),
          support::random_matrix<Cache>(keys, s.kv_heads * Size, 2, -3, 3),
          support::random_matrix<Cache>(keys, s.kv_heads * Size, 3)};
}

template <class T, class Cache, int Size>
void check(const shape& s, void (*adjust)(inputs&) = nullptr) {
  support::device_or_skip();
  CAPTURE(Size, name_of(mfmafrag::format_of<Cache>), s.lengths, s.page_size, s.splits, s.queries, s.heads, s.window,
          s.causal);
  const paging paged(s);
  inputs in = random_inputs<T, Cache, Size>(s, paged.starts.back());
  if (adjust != nullptr) adjust(in);
  const outputs got = decode<T, Cache, Size>(s, paged, in, paged.longest);
  for (int b = 0; b < static_cast<int>(s.lengths.size()); ++b) {
    const span own = {b * s.queries, s.queries, paged.starts[b], s.lengths[b], s.causal, s.lengths[b] - s.queries,
                      s.window};
    CHECK(errors(in, got, own, allowed<T>) == "");
  }
}

}  // namespace

TEST_CASE("decoding takes any lengths, pages, splits and masks") {
  support::random_numbers random(1);
  const auto any = [&](int least, int most) { return static_cast<int>(random.integer(least, most)); };
  for (int round = 0; round < 6; ++round) {
    const auto some = [&] {
      return shape{{any(1, 500), 0, any(1, 20)}, any(16, 40),   any(1, 5), any(1, 4), 2 * any(1, 7), 2,
                   round % 2 * any(1, 300),      round % 3 != 2};
    };
    check<bfloat16_t, bfloat16_t, 128>(some());
    check<float16_t, mfmafrag::float8_t, 64>(some());
#ifdef ALL_KERNELS
    check<float16_t, float16_t, 64>(some());
    check<float16_t, float16_t, 256>(some());
    check<bfloat16_t, mfmafrag::float8_fnuz_t, 128>(some());
    check<bfloat16_t, mfmafrag::bfloat8_t, 256>(some());
#endif
  }
}

TEST_CASE("lengths may end with a page, a step or a piece") {
  check<bfloat16_t, bfloat16_t, 128>({{0, 1, 15, 16, 17, 128, 129, 384}, 16, 3, 1, 1, 1});
}

TEST_CASE("the pieces of a long sequence are merged, whatever their peaks") {
  check<bfloat16_t, bfloat16_t, 128>({{1400}, 64, 11, 2, 1, 1}, add_slope);
  check<bfloat16_t, bfloat16_t, 128>({{300}, 16, 3, 4, 1, 1}, make_huge);
}

TEST_CASE("a length beyond the longest gives NaN, for that sequence alone") {
  support::device_or_skip();
  const shape s = {{40, 20}};
  const outputs got =
      decode<bfloat16_t, bfloat16_t, 128>(s, paging(s), random_inputs<bfloat16_t, bfloat16_t, 128>(s, 60), 30);
  CHECK((std::isnan(got.out(0, 0)) && std::isnan(got.log_sums(0, 0))));
  CHECK((std::isfinite(got.out(1, 0)) && std::isfinite(got.log_sums(1, 0))));
}

TEST_CASE("decoding that the kernel cannot do is refused with the reason") {
  const attention::tensor packed = {nullptr, 0, 0, 128};
  const auto fault_after = [&](void (*change)(attention::decoding&), int splits = 1) {
    attention::decoding p = {packed, packed, packed, packed, 0, 4, 2, 1, nullptr, 100, nullptr, 7, 16, scale};
    change(p);
    const char* fault = attention::launch_decoding<bfloat16_t, bfloat16_t, 128>(
        p, splits, nullptr, mfmafrag::find_target("gfx942"), nullptr);
    return std::string(fault == nullptr ? "" : fault);
  };
  CHECK(fault_after([](attention::decoding&) {}) == "");
  CHECK(fault_after([](attention::decoding&) {}, 0).find("splits") != std::string::npos);
  CHECK(fault_after([](attention::decoding& p) { p.batch = 1; }).find("lengths") != std::string::npos);
  CHECK(fault_after([](attention::decoding& p) {
          p.batch = 1, p.lengths = p.block_table = &p.longest;
        }).find("workspace") != std::string::npos);
  CHECK(fault_after([](attention::decoding& p) { p.page_size = 8; }).find("16 tokens") != std::string::npos);
  CHECK(fault_after([](attention::decoding& p) { p.table_stride = 6; }).find("block table") != std::string::npos);
  CHECK(fault_after([](attention::decoding& p) { p.k_scale = 0; }).find("positive") != std::string::npos);
  CHECK(fault_after([](attention::decoding& p) { p.queries = 257; }).find("limited") != std::string::npos);
}
