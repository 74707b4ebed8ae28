// The attention sample agrees with the definition, for every type, head size and kind of edge.
#include <cmath>
#include <string>
#include <vector>

#include <samples/flash_attention/launch.hpp>
#include <samples/flash_attention/reference.hpp>
#include <support/test.hpp>

namespace {

using mfmafrag::bfloat16_t;
using mfmafrag::float16_t;
using support::matrix;

struct shape {
  int queries;
  int keys;
  bool causal;
  int batch = 1;
  int heads = 1;
  int kv_heads = 1;
};

/// Each has a row for every token of every batch entry, which holds all heads side by side.
struct inputs {
  matrix q, k, v;
};

matrix head_of(const matrix& all, int batch, int tokens, int head, int size) {
  matrix result(tokens, size);
  for (int i = 0; i < tokens; ++i) {
    for (int j = 0; j < size; ++j) result(i, j) = all(batch * tokens + i, head * size + j);
  }
  return result;
}

constexpr float scale = 0.125F;

std::string errors(const shape& s, const inputs& in, const matrix& out, double allowed) {
  const int size = in.q.columns() / s.heads;
  for (int batch = 0; batch < s.batch; ++batch) {
    for (int head = 0; head < s.heads; ++head) {
      const int kv_head = head * s.kv_heads / s.heads;
      const matrix expected =
          attention::reference(head_of(in.q, batch, s.queries, head, size), head_of(in.k, batch, s.keys, kv_head, size),
                               head_of(in.v, batch, s.keys, kv_head, size), scale, s.causal);
      std::string wrong = support::mismatches(head_of(out, batch, s.queries, head, size), expected, {allowed});
      if (!wrong.empty()) return wrong;
    }
  }
  return "";
}

/// The inputs have NaN between their tokens, and end with their allocations.
template <class T, int Size>
void check(const shape& s, void (*adjust)(inputs&) = nullptr) {
  support::device_or_skip();
  CAPTURE(Size, name_of(mfmafrag::format_of<T>), s.queries, s.keys, s.causal);
  inputs in = {support::random_matrix<T>(s.batch * s.queries, s.heads * Size, 1, -3, 3),
               support::random_matrix<T>(s.batch * s.keys, s.kv_heads * Size, 2, -3, 3),
               support::random_matrix<T>(s.batch * s.keys, s.kv_heads * Size, 3)};
  if (adjust != nullptr) adjust(in);
  constexpr auto by_rows = support::order::row_major;
  const support::device_matrix<T> q(in.q, {by_rows, 8}), k(in.k, {by_rows, 16}), v(in.v, {by_rows, 24});
  const support::device_matrix<T> out(q.rows(), q.columns(), support::fenced(by_rows, 32));
  const auto heads = [&](const support::device_matrix<T>& all) {
    return attention::tensor{all.data(), all.rows() / s.batch * all.leading_dimension(), Size,
                             static_cast<unsigned>(all.leading_dimension())};
  };
  const attention::problem problem = {heads(q),   heads(k),  heads(v), heads(out), s.batch, s.heads,
                                      s.kv_heads, s.queries, s.keys,   scale,      s.causal};
  REQUIRE(attention::launch<T, Size>(problem, mfmafrag::device_target(), nullptr) == nullptr);
  // The weights and the output are each rounded once, and no value exceeds 1.
  CHECK(errors(s, in, out.to_host(), std::is_same_v<T, bfloat16_t> ? 0x1p-7 : 0x1p-10) == "");
}

/// Scores climb by hundreds along the keys for some queries, and fall for the others.
void add_slope(inputs& in) {
  for (int key = 0; key < in.k.rows(); ++key) in.k(key, 0) = 4 * key;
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
    check<float16_t, 64>({129, 128, causal});
    check<float16_t, 64>(any());
    check<bfloat16_t, 128>(any());
#ifdef ALL_KERNELS
    check<float16_t, 128>(any());
    check<bfloat16_t, 64>(any());
#endif
  }
}

TEST_CASE("groups of query heads share their keys and values") { check<float16_t, 64>({5, 33, false, 3, 6, 2}); }

TEST_CASE("scores far beyond the range of the weights are rescaled") {
  check<float16_t, 64>({40, 200, false}, add_slope);
  check<bfloat16_t, 128>({100, 100, true}, add_slope);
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
  CHECK(fault_after([](attention::problem& p) { p.scale = 0; }).find("positive") != std::string::npos);
  CHECK(fault_after([](attention::problem& p) { p.v.token_stride = 68; }).find("16 bytes") != std::string::npos);
}
