// Products with a 2:4 sparse A. The assembly tests show which targets do not fall back.
#define MFMAFRAG_SOFTWARE_FALLBACK
#include <mfmafrag/sparse.hpp>

#include "product.hpp"

namespace {

using namespace narrow;
using std::int8_t;
using std::uint8_t;
using support::matrix;

/// Non-zeros from `low` to `high`. The first groups have each of the 11 patterns, and the rest any of them.
matrix random_sparse(int rows, int columns, int low, int high) {
  constexpr int patterns[] = {0b0000, 0b0001, 0b0010, 0b0100, 0b1000, 0b0011, 0b0101, 0b1001, 0b0110, 0b1010, 0b1100};
  support::random_numbers random(1);
  matrix result(rows, columns);
  for (int i = 0; i < rows; ++i) {
    for (int group = 0; group < columns / 4; ++group) {
      const int pattern = patterns[group == 0 ? i % 11 : random.integer(0, 10)];
      for (int j = 0; j < 4; ++j) {
        double& value = result(i, 4 * group + j);
        while ((pattern >> j & 1) != 0 && value == 0) value = static_cast<double>(random.integer(low, high));
      }
    }
  }
  return result;
}

// Floats are small integers, so that the accumulator holds every sum.
template <class T>
constexpr int lowest = std::is_integral_v<T> ? (std::is_signed_v<T> ? -128 : 0) : -4;
template <class T>
constexpr int highest = std::is_integral_v<T> ? lowest<T> + 255 : 4;

/// A whole tile and a ragged one each way.
template <class A, class B, class Sum, int M, int N, int K, class Schedule = fragment_scheduler::default_schedule,
          int Alignment = 0>
void check_random() {
  INFO(name_of(format_of<A>) << " by " << name_of(format_of<B>) << ", K = " << K);
  constexpr int m = M + 5, n = N + 3, k = K + 24, ld = K + 32;
  const matrix a = random_sparse(m, ld, lowest<A>, highest<A>);
  const matrix b = support::random_matrix<int>(n, ld, 2, lowest<B>, highest<B>);
  const matrix c = support::random_matrix<int>(m, n, 3, -9, 9);

  const sparse_array<A> compressed = compress(elements<A>(a), ld);
  const support::device_buffer<A> values(compressed.values);
  const support::device_buffer<unsigned char> indices(compressed.indices);
  const support::device_buffer<B> dense(elements<B>(b));
  const matrix actual = multiply<tiles<sparse<A>, B, Sum, M, N, K, Schedule>, Alignment>(
      sparse_pointer<A>{values.data(), indices.data()}, dense.data(), c, k, ld);
  CHECK(support::mismatches(actual, expected(a, b, c, k), support::exact_sum_tolerance(8 * sizeof(A), k, 8 * k + 9)) ==
        "");
}

}  // namespace

static_assert(is_native<sparse<float16_t>, float16_t, float>(find_target("gfx942")) &&
              is_native<sparse<uint8_t>, int8_t, int>(find_target("gfx1201")) &&
              is_native<sparse<float8_t>, bfloat8_t, float>(find_target("sm_90")));
static_assert(!is_native<sparse<float16_t>, float16_t, float>(find_target("gfx1100")) &&
              !is_native<sparse<float8_t>, float8_t, float>(find_target("gfx942")) &&
              !is_native<float16_t, sparse<float16_t>, float>(find_target("gfx942")));

TEST_CASE("all 11 patterns of a group give the dense product, in 16-bit floats") {
  support::device_or_skip();
  check_random<float16_t, float16_t, float, 32, 32, 128, fragment_scheduler::default_schedule, 16>();
  check_random<float16_t, float16_t, float16_t, 16, 16, 32>();
  check_random<bfloat16_t, bfloat16_t, float, 40, 7, 96>();
  check_random<bfloat16_t, bfloat16_t, float, 32, 32, 32, fragment_scheduler::block_32x32>();
}

TEST_CASE("in integers of either sign") {
  support::device_or_skip();
  check_random<int8_t, int8_t, int, 16, 16, 64>();
  check_random<uint8_t, uint8_t, int, 32, 32, 128>();
}

TEST_CASE("in 8-bit floats") {
  support::device_or_skip();
  check_random<float8_t, bfloat8_t, float, 16, 16, 128>();
  check_random<bfloat8_fnuz_t, float8_fnuz_t, float, 16, 16, 64>();
}

#ifdef SWEEP
template <class A, class B, class Sum, int... Depths>
void check_depths() {
  (check_random<A, B, Sum, 64, 48, Depths, fragment_scheduler::default_schedule, 16>(), ...);
  (check_random<A, B, Sum, 64, 32, Depths, fragment_scheduler::block_32x32>(), ...);
  (check_random<A, B, Sum, 32, 32, Depths, fragment_scheduler::plain_tiles>(), ...);
}

TEST_CASE("every order of K that an ordinary B can have") {
  support::device_or_skip();
  check_depths<float16_t, float16_t, float, 32, 64, 192, 256>();
  check_depths<int8_t, uint8_t, int, 64, 192, 256>();
}
#endif
