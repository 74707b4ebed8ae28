// The prefill agrees with the definition, for every type, head size and kind of edge.
#include <algorithm>
#include <vector>

#include "compare.hpp"

using namespace attention_tests;

namespace {

struct shape {
  int queries;
  int keys;
  bool causal;
  int batch = 1;
  int heads = 1;
  int kv_heads = 1;
  bool aligned_to_last_key = false;
  int window = 0;
  std::vector<int> query_starts = {}, key_starts = {};  // For uneven lengths.
};

std::vector<int> starts_or_even(std::vector<int> starts, int batch, int length) {
  for (int i = static_cast<int>(starts.size()); i <= batch; ++i) starts.push_back(i * length);
  return starts;
}

/// The inputs have NaN between their tokens, and end with their allocations.
template <class T, int Size>
void check(const shape& s, void (*adjust)(inputs&) = nullptr) {
  support::device_or_skip();
  CAPTURE(Size, name_of(mfmafrag::format_of<T>), s.queries, s.keys, s.causal, s.aligned_to_last_key, s.window);
  const auto queries = starts_or_even(s.query_starts, s.batch, s.queries),
             keys = starts_or_even(s.key_starts, s.batch, s.keys);
  inputs in = {support::random_matrix<T>(queries.back(), s.heads * Size, 1, -3, 3),
               support::random_matrix<T>(keys.back(), s.kv_heads * Size, 2, -3, 3),
               support::random_matrix<T>(keys.back(), s.kv_heads * Size, 3)};
  if (adjust != nullptr) adjust(in);
  const support::device_matrix<T> q(in.q, {by_rows, 8}), k(in.k, {by_rows, 16}), v(in.v, {by_rows, 24});
  const support::device_matrix<T> out(q.rows(), q.columns(), support::fenced(by_rows, 32));
  const support::device_matrix<float> log_sums(q.rows(), s.heads, support::fenced(support::order::col_major, 3));
  const support::device_buffer<int> query_starts(queries), key_starts(keys);
  attention::problem p = {heads_of(q, s.queries, Size),
                          heads_of(k, s.keys, Size),
                          heads_of(v, s.keys, Size),
                          heads_of(out, s.queries, Size),
                          s.batch,
                          s.heads,
                          s.kv_heads,
                          s.queries,
                          s.keys,
                          scale,
                          s.causal,
                          s.aligned_to_last_key,
                          s.window,
                          heads_of(log_sums, s.queries)};
  if (!s.query_starts.empty()) p.query_starts = query_starts.data(), p.key_starts = key_starts.data();
  REQUIRE(attention::launch<T, Size>(p, mfmafrag::device_target(), nullptr) == nullptr);

  const outputs got = {out.to_host(), log_sums.to_host()};
  for (int b = 0; b < s.batch; ++b) {
    span own = {queries[b], queries[b + 1] - queries[b], keys[b], keys[b + 1] - keys[b], s.causal, 0, s.window};
    if (s.aligned_to_last_key) own.offset = own.keys - own.queries;
    CHECK(errors(in, got, own, allowed<T>) == "");
  }
}

void hide_first_keys(inputs& in) {
  for (int query = 0; query < in.q.rows(); ++query) in.q(query, 0) = 1;
  for (int key = 0; key < 70; ++key) in.k(key, 0) = -HUGE_VAL;
}

}  // namespace

TEST_CASE("attention takes any lengths") {
  support::random_numbers random(1);
  for (const bool causal : {false, true}) {
    const auto any = [&] {
      return shape{static_cast<int>(random.integer(2, 200)), static_cast<int>(random.integer(2, 200)), causal};
    };
    check<float16_t, 64>({1, 1, causal});
    check<float16_t, 64>({257, 128, causal});
    check<float16_t, 64>(any());
    check<bfloat16_t, 128>(any());
#ifdef ALL_KERNELS
    check<float16_t, 128>(any());
    check<bfloat16_t, 64>(any());
    check<float16_t, 256>(any());
    check<bfloat16_t, 256>(any());
#endif
  }
}

TEST_CASE("groups of query heads share their keys and values") { check<float16_t, 64>({5, 33, false, 3, 6, 2}); }

TEST_CASE("scores far beyond the range of the weights are rescaled") {
  check<float16_t, 64>({40, 200, false}, add_slope);
  check<bfloat16_t, 128>({100, 100, true}, add_slope);
}

TEST_CASE("any finite scores give a finite result") {
  check<bfloat16_t, 128>({1, 1, false}, make_huge);
  check<bfloat16_t, 128>({4, 150, false}, make_huge);
  check<bfloat16_t, 128>({70, 70, true}, make_huge);
}

TEST_CASE("a lone key gives its value, though its score times the scale is below every float") {
  support::device_or_skip();
  constexpr int queries = 32;  // A wave's worth: a row of padding would have a score of 0.
  const matrix value = support::random_matrix<bfloat16_t>(1, 128, 1);
  matrix query(queries, 128), key(1, 128), expected(queries, 128);
  key(0, 0) = 0x1.cp63;
  for (int i = 0; i < queries; ++i) {
    query(i, 0) = -0x1p64;
    for (int j = 0; j < 128; ++j) expected(i, j) = value(0, j);
  }
  const support::device_matrix<bfloat16_t> q(query), k(key), v(value), out(queries, 128);
  const attention::problem p = {heads_of(q, queries, 128),
                                heads_of(k, 1, 128),
                                heads_of(v, 1, 128),
                                heads_of(out, queries, 128),
                                1,
                                1,
                                1,
                                queries,
                                1,
                                1.0F,
                                false};
  REQUIRE(attention::launch<bfloat16_t, 128>(p, mfmafrag::device_target(), nullptr) == nullptr);
  CHECK(support::mismatches(out.to_host(), expected) == "");
}

TEST_CASE("a window and a causal mask may be aligned to either end") {
  support::random_numbers random(2);
  for (int kind = 0; kind < 8; ++kind) {
    const auto any = [&](int most) { return static_cast<int>(random.integer(1, most)); };
    check<float16_t, 64>({any(300), any(300), kind % 2 == 0, 1, 1, 1, kind % 4 < 2, kind < 2 ? 0 : any(150)});
  }
}

TEST_CASE("the sequences of a batch may have any lengths, and none") {
  for (const bool causal : {false, true})
    check<float16_t, 64>({260, 90, causal, 5, 2, 1, true, 0, {0, 3, 3, 263, 270, 300}, {0, 70, 75, 165, 165, 166}});
}

TEST_CASE("queries beyond the longest length that the launch was told of get NaN") {
  support::device_or_skip();
  const support::device_matrix<float16_t> zeros(matrix(300, 64)), out(matrix(300, 64));
  const support::device_buffer<int> query_starts(std::vector{0, 300}), key_starts(std::vector{0, 5});
  const attention::tensor in = heads_of(zeros, 0, 64);
  const attention::problem p = {in,
                                in,
                                in,
                                heads_of(out, 0, 64),
                                1,
                                1,
                                1,
                                10,
                                5,
                                scale,
                                false,
                                false,
                                0,
                                {},
                                query_starts.data(),
                                key_starts.data()};
  REQUIRE(attention::launch<float16_t, 64>(p, mfmafrag::device_target(), nullptr) == nullptr);
  const matrix got = out.to_host();
  CHECK((got(0, 0) == 0 && std::isnan(got(256, 0)) && std::isnan(got(299, 63))));
}

TEST_CASE("scores of minus infinity have no weight, and a row of them gives zeros") {
  check<float16_t, 64>({100, 100, true}, hide_first_keys);
}

TEST_CASE("a problem that the kernel cannot take is refused with the reason") {
  const attention::tensor packed = {nullptr, 0, 0, 64};
  const auto fault_after = [&](void (*change)(attention::problem&)) {
    attention::problem problem = {packed, packed, packed, packed, 0, 4, 2, 8, 8, scale, false};
    change(problem);
    const char* fault = attention::launch<float16_t, 64>(problem, mfmafrag::find_target("gfx942"), nullptr);
    return std::string(fault == nullptr ? "" : fault);
  };
  CHECK(fault_after([](attention::problem&) {}) == "");
  CHECK(fault_after([](attention::problem& p) { p.queries = -1; }).find("negative") != std::string::npos);
  CHECK(fault_after([](attention::problem& p) { p.keys = 0; }).find("one key") != std::string::npos);
  CHECK(fault_after([](attention::problem& p) { p.batch = 1 << 30; }).find("limited") != std::string::npos);
  CHECK(fault_after([](attention::problem& p) { p.kv_heads = 3; }).find("divide") != std::string::npos);
  CHECK(fault_after([](attention::problem& p) { p.key_starts = &p.keys; }).find("both") != std::string::npos);
  CHECK(fault_after([](attention::problem& p) { p.scale = 0; }).find("positive") != std::string::npos);
  CHECK(fault_after([](attention::problem& p) { p.v.token_stride = 68; }).find("16 bytes") != std::string::npos);
}
