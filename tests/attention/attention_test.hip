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

template <class T, int Size>
inputs random_inputs(const shape& s, int queries, int keys) {
  return {support::random_matrix<T>(queries, s.heads * Size, 1, -3, 3),
          support::random_matrix<T>(keys, s.kv_heads * Size, 2, -3, 3),
          support::random_matrix<T>(keys, s.kv_heads * Size, 3)};
}

/// The inputs have NaN between their tokens, and end with their allocations. The outputs begin as 777.
template <class T, int Size>
outputs prefill(const shape& s, const inputs& in) {
  const support::device_matrix<T> q(in.q, {by_rows, 8}), k(in.k, {by_rows, 16}), v(in.v, {by_rows, 24});
  const support::device_matrix<T> out(matrix(q.rows(), q.columns(), 777), support::fenced(by_rows, 32));
  const support::device_matrix<float> log_sums(matrix(q.rows(), s.heads, 777),
                                               support::fenced(support::order::col_major, 3));
  const support::device_buffer<int> query_starts(starts_or_even(s.query_starts, s.batch, s.queries)),
      key_starts(starts_or_even(s.key_starts, s.batch, s.keys));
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
  p.query_tokens = q.rows(), p.key_tokens = k.rows(), p.spoils_padding = true;
  REQUIRE(attention::launch<T, Size>(p, mfmafrag::device_target(), nullptr) == nullptr);
  return {out.to_host(), log_sums.to_host()};
}

template <class T, int Size>
void check(const shape& s, void (*adjust)(inputs&) = nullptr) {
  support::device_or_skip();
  CAPTURE(Size, name_of(mfmafrag::format_of<T>), s.queries, s.keys, s.causal, s.aligned_to_last_key, s.window);
  const auto queries = starts_or_even(s.query_starts, s.batch, s.queries),
             keys = starts_or_even(s.key_starts, s.batch, s.keys);
  inputs in = random_inputs<T, Size>(s, queries.back(), keys.back());
  if (adjust != nullptr) adjust(in);
  const outputs got = prefill<T, Size>(s, in);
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

TEST_CASE("the peak of f16 weights follows the scores up and down") {
  check<float16_t, 64>({20, 600, false}, add_plateaus);
  check<float16_t, 64>({20, 600, true, 1, 1, 1, true, 300}, add_plateaus);
}

TEST_CASE("keys that are each too light for f16 count together") {
  support::device_or_skip();
  const shape s = {1, 1024, false};
  for (const int heavy : {0, 100}) {
    const int gap = heavy == 0 ? 18 : 24;
    inputs in = random_inputs<float16_t, 64>(s, s.queries, s.keys);
    make_sink(in, heavy, gap);
    const double got = prefill<float16_t, 64>(s, in).out(0, 0);
    CAPTURE(heavy, gap, got);
    CHECK(keeps_light_keys(got, s.keys, gap));
  }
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
  for (const int told : {0, 10}) {
    const shape s = {told, 5, false, 1, 1, 1, false, 0, {0, 300}, {0, 5}};
    const inputs in = random_inputs<float16_t, 64>(s, 300, 5);
    const outputs got = prefill<float16_t, 64>(s, in);
    CHECK(errors(in, got, {0, 10, 0, 5, false, 0, 0}, allowed<float16_t>) == "");
    CHECK(is_spoiled(got, 256, 44));
  }
}

TEST_CASE("whatever the starts, a query gets the answer of its one sequence, or else NaN") {
  support::device_or_skip();
  constexpr int queries = 24, keys = 30;
  support::random_numbers random(3);
  const auto starts_within = [&](int tokens, int batch) {
    std::vector<int> starts(batch + 1);
    for (int& start : starts) start = static_cast<int>(random.integer(0, tokens));
    std::sort(starts.begin(), starts.end());
    const int wrong[] = {-1, INT_MIN, INT_MAX, tokens + 1, 0, tokens, tokens / 2};
    if (random.integer(0, 2) > 0) starts[random.integer(0, batch)] = wrong[random.integer(0, 6)];
    return starts;
  };
  for (int round = 0; round < 25; ++round) {
    const int batch = round % 5;
    const shape s = {
        queries, keys, false, batch, 2, 1, false, 0, starts_within(queries, batch), starts_within(keys, batch)};
    CAPTURE(s.query_starts, s.key_starts);
    const inputs in = random_inputs<float16_t, 64>(s, queries, keys);
    const outputs got = prefill<float16_t, 64>(s, in);
    const auto is_valid = [](const std::vector<int>& starts, int b, int tokens) {
      return starts[b] >= 0 && starts[b] <= starts[b + 1] && starts[b + 1] <= tokens;
    };
    for (int query = 0; query < queries; ++query) {
      CAPTURE(query);
      std::vector<int> owners;
      for (int b = 0; b < batch; ++b) {
        if (is_valid(s.query_starts, b, queries) && s.query_starts[b] <= query && query < s.query_starts[b + 1])
          owners.push_back(b);
      }
      if (owners.size() == 1 && is_valid(s.key_starts, owners[0], keys)) {
        const int first = s.key_starts[owners[0]], end = s.key_starts[owners[0] + 1];
        CHECK(errors(in, got, {query, 1, first, end - first, false, 0, 0}, allowed<float16_t>) == "");
      } else {
        CHECK(is_spoiled(got, query, 1));
      }
    }
  }
}

TEST_CASE("a batch that one grid cannot take is cut into parts") {
  std::uint16_t data[80] = {};
  float sums[5] = {};
  const int starts[6] = {};
  const attention::tensor in = {data, 16, 0, 64};
  attention::problem p = {in, in, in, in, 5, 1, 1, 1, 1, scale, false, false, 0, {sums, 1, 0}};
  std::vector<std::vector<std::ptrdiff_t>> parts;
  const auto note = [&](const attention::problem& part) -> const char* {
    parts.push_back({part.batch, static_cast<std::uint16_t*>(part.v.data) - data, part.log_sums.data - sums});
    if (part.key_starts != nullptr) parts.back().push_back(part.key_starts - starts);
    return nullptr;
  };
  CHECK(attention::in_parts(p, 3, note) == nullptr);
  p.query_starts = p.key_starts = starts;
  CHECK(attention::in_parts(p, 3, note) == nullptr);
  CHECK(parts == decltype(parts){{3, 0, 0}, {2, 48, 3}, {3, 0, 0, 0}, {2, 0, 0, 3}});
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
  CHECK(fault_after([](attention::problem& p) { p.query_starts = p.key_starts = &p.batch; }).find("query_tokens") !=
        std::string::npos);
  CHECK(fault_after([](attention::problem&) {}) == "");
  CHECK(fault_after([](attention::problem& p) { p.queries = -1; }).find("negative") != std::string::npos);
  CHECK(fault_after([](attention::problem& p) { p.keys = 0; }).find("one key") != std::string::npos);
  CHECK(fault_after([](attention::problem& p) { p.batch = 1 << 30; }).find("limited") != std::string::npos);
  CHECK(fault_after([](attention::problem& p) { p.kv_heads = 3; }).find("divide") != std::string::npos);
  CHECK(fault_after([](attention::problem& p) { p.key_starts = &p.keys; }).find("both") != std::string::npos);
  CHECK(fault_after([](attention::problem& p) { p.scale = 0; }).find("positive") != std::string::npos);
  CHECK(fault_after([](attention::problem& p) { p.v.token_stride = 68; }).find("16 bytes") != std::string::npos);
  CHECK(fault_after([](attention::problem& p) { p.v.token_stride = 32; }).find("overlap") != std::string::npos);
  CHECK(fault_after([](attention::problem& p) { p.k.token_stride = 1 << 24; }).find("apart") != std::string::npos);
}

TEST_CASE("a target that the kernel was not built for is refused") {
  const bool is_wave64 = support::device_or_skip().wave_size == 64;
  const attention::tensor packed = {nullptr, 0, 0, 64};
  // gfx1250 has 32 lanes even in a build for 64.
  const char* fault =
      attention::launch<float16_t, 64>({packed, packed, packed, packed, 1, 1, 1, 8, 8, scale, false},
                                       mfmafrag::find_target(is_wave64 ? "gfx1250" : "gfx942"), nullptr);
  REQUIRE(fault != nullptr);
  CHECK(std::string(fault).find("device_target") != std::string::npos);
}

TEST_CASE("launches may share one output, each with its own starts") {
  support::device_or_skip();
  const support::device_matrix<float16_t> in(support::matrix(4, 64, 1)), out(support::matrix(4, 64, 7));
  const support::device_buffer<int> starts(std::vector{0, 1, 3});
  const attention::tensor ones = {in.data(), 0, 0, 64};
  attention::problem p = {ones, ones, ones, {out.data(), 0, 0, 64}, 1, 1, 1, 2, 2, scale, false};
  p.query_tokens = p.key_tokens = 4;
  const auto launch = [&] { return attention::launch<float16_t, 64>(p, mfmafrag::device_target(), nullptr); };
  for (int i = 0; i < 2; ++i) {
    p.query_starts = p.key_starts = starts.data() + i;
    REQUIRE(launch() == nullptr);
  }
  const support::matrix got = out.to_host();
  CHECK(std::vector{got(0, 0), got(2, 63), got(3, 0)} == std::vector{1.0, 1.0, 7.0});

  p.k.data = nullptr;
  CHECK(launch() == std::string("K or V is null"));
}
