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
outputs decode(const shape& s, const paging& paged, const inputs& in, int longest, const std::vector<int>& lengths_told,
               const std::vector<int>& table_told) {
  // Powers of two, which change no value's digits.
  const float k_scale = sizeof(Cache) == 1 ? 0.25F : 1, v_scale = sizeof(Cache) == 1 ? 0.125F : 1;
  const support::device_matrix<Cache> k(paged.cache_of(s, in.k, k_scale), {by_rows, 16}),
      v(paged.cache_of(s, in.v, v_scale), {by_rows, 32});
  const support::device_matrix<T> q(in.q, {by_rows, 8}), out(q.rows(), q.columns(), support::fenced(by_rows, 24));
  const support::device_matrix<float> log_sums(q.rows(), s.heads, support::fenced(support::order::col_major, 3));
  const support::device_buffer<int> lengths(lengths_told), table(table_told);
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
                                 v_scale,
                                 paged.pages};
  const support::device_matrix<float> workspace(1, static_cast<int>(attention::workspace_floats(p, Size, s.splits)));
  REQUIRE(attention::launch_decoding<T, Cache, Size>(p, s.splits, workspace.data(), mfmafrag::device_target(),
                                                     nullptr) == nullptr);
  return {out.to_host(), log_sums.to_host()};
}

template <class T, class Cache, int Size>
outputs decode(const shape& s, const paging& paged, const inputs& in) {
  return decode<T, Cache, Size>(s, paged, in, paged.longest, s.lengths, paged.table);
}

template <class T, class Cache, int Size>
inputs random_inputs(const shape& s, int keys) {
  return {support::random_matrix<T>(static_cast<int>(s.lengths.size()) * s.queries, s.heads * Size, 1, -3, 3),
          support::random_matrix<Cache>(keys, s.kv_heads * Size, 2, -3, 3),
          support::random_matrix<Cache>(keys, s.kv_heads * Size, 3)};
}

span span_of(const shape& s, const paging& paged, int b) {
  return {b * s.queries, s.queries, paged.starts[b], s.lengths[b], s.causal, s.lengths[b] - s.queries, s.window};
}

template <class T, class Cache, int Size>
void check(const shape& s, void (*adjust)(inputs&) = nullptr) {
  support::device_or_skip();
  CAPTURE(Size, name_of(mfmafrag::format_of<Cache>), s.lengths, s.page_size, s.splits, s.queries, s.heads, s.window,
          s.causal);
  const paging paged(s);
  inputs in = random_inputs<T, Cache, Size>(s, paged.starts.back());
  if (adjust != nullptr) adjust(in);
  const outputs got = decode<T, Cache, Size>(s, paged, in);
  for (int b = 0; b < static_cast<int>(s.lengths.size()); ++b)
    CHECK(errors(in, got, span_of(s, paged, b), allowed<T>) == "");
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

TEST_CASE("the peak of f16 weights follows the scores up and down, in each piece") {
  check<float16_t, mfmafrag::float8_t, 64>({{900}, 16, 2, 3, 4, 1}, add_plateaus);
}

TEST_CASE("keys that are each too light for f16 count together") {
  support::device_or_skip();
  for (const int splits : {1, 2}) {
    const int heavy = splits == 1 ? 0 : 600, gap = splits == 1 ? 18 : 24;
    const shape s = {{1024}, 16, splits, 1, 1, 1};
    inputs in = random_inputs<float16_t, mfmafrag::float8_t, 64>(s, 1024);
    make_sink(in, heavy, gap);
    const double got = decode<float16_t, mfmafrag::float8_t, 64>(s, paging(s), in).out(0, 0);
    CAPTURE(heavy, gap, got);
    CHECK(keeps_light_keys(got, 1024, gap));
  }
}

TEST_CASE("a length or a page that is out of range gives NaN, for that sequence alone") {
  support::device_or_skip();
  const shape s = {{1300, 20}, 16, 10, 2, 2, 1};
  const paging paged(s);
  const inputs in = random_inputs<bfloat16_t, bfloat16_t, 128>(s, 1320);
  const auto check_with = [&](int length, int entry, int page, int splits) {
    CAPTURE(length, entry, page, splits);
    shape split = s;
    std::vector<int> table = paged.table;
    split.splits = splits, table[entry] = page;
    const outputs got = decode<bfloat16_t, bfloat16_t, 128>(split, paged, in, 1300, {length, 20}, table);
    CHECK(is_spoiled(got, 0, 2));
    CHECK(errors(in, got, span_of(s, paged, 1), allowed<bfloat16_t>) == "");
  };
  check_with(1301, 0, 0, 1);
  check_with(-1, 0, 0, 1);
  check_with(1300, 81, paged.pages, 1);
  check_with(1300, 0, -1, 1);
  check_with(1300, 10, INT_MAX, 10);
  check_with(1, 0, INT_MIN, 10);
}

TEST_CASE("pages before every window need not exist") {
  support::device_or_skip();
  const shape s = {{100}, 16, 1, 2, 1, 1, 19};
  const paging paged(s);
  std::vector<int> table = paged.table;
  std::fill_n(table.begin(), 5, -1);
  const inputs in = random_inputs<bfloat16_t, bfloat16_t, 128>(s, 100);
  const outputs got = decode<bfloat16_t, bfloat16_t, 128>(s, paged, in, 100, s.lengths, table);
  CHECK(errors(in, got, span_of(s, paged, 0), allowed<bfloat16_t>) == "");
}

TEST_CASE("sequences may share one row of the table") {
  support::device_or_skip();
  const shape s = {{40, 25}, 16, 1, 1, 2, 1};
  paging paged(s);
  paged.stride = 0, paged.starts = {0, 0};
  const inputs in = random_inputs<bfloat16_t, bfloat16_t, 128>(s, 40);
  const outputs got = decode<bfloat16_t, bfloat16_t, 128>(s, paged, in);
  for (const int b : {0, 1}) CHECK(errors(in, got, span_of(s, paged, b), allowed<bfloat16_t>) == "");
}

#ifdef MFMAFRAG_EMULATOR
// No valid problem makes a launch fail, so the error of an allocation stands in: the emulator holds it until asked.
TEST_CASE("an error of the first launch is returned, and nothing is merged") {
  support::device_or_skip();
  const support::device_matrix<bfloat16_t> in(matrix(16, 128)), out(matrix(1, 128, 7));
  const support::device_buffer<int> zero(std::vector{0});
  const attention::tensor any = heads_of(in, 0, 128);
  attention::decoding p = {any, heads_of(out, 0, 128), any, any,         1, 1,  1,
                           1,   zero.data(),           16,  zero.data(), 1, 16, scale};
  p.pages = 1;
  const support::device_matrix<float> workspace(1, static_cast<int>(attention::workspace_floats(p, 128, 1)));
  const mfmafrag::target gpu = mfmafrag::device_target();
  void* too_much = nullptr;
  REQUIRE(hipMalloc(&too_much, std::size_t{1} << 60) != hipSuccess);
  CHECK(attention::launch_decoding<bfloat16_t, bfloat16_t, 128>(p, 1, workspace.data(), gpu, nullptr) != nullptr);
  CHECK(out.to_host()(0, 0) == 7);
}
#endif

TEST_CASE("decoding that the kernel cannot do is refused with the reason") {
  const attention::tensor packed = {nullptr, 0, 0, 128};
  const auto fault_after = [&](void (*change)(attention::decoding&), int splits = 1) {
    attention::decoding p = {packed, packed, packed, packed, 0, 4, 2, 1, nullptr, 100, nullptr, 7, 16, scale};
    p.pages = 7;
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
  CHECK(fault_after([](attention::decoding& p) { p.heads = 1 << 16, p.queries = 256; }).find("2^24") !=
        std::string::npos);
  CHECK(fault_after([](attention::decoding& p) { p.pages = attention::not_given; }).find("set pages") !=
        std::string::npos);
}
