// Signs, wrapping and saturation are the same on every target, at 8 and at 4 bits.
#include <mfmafrag/packed.hpp>

#include <climits>

#include "product.hpp"
#include "reference.hpp"

namespace {

using namespace narrow;
using std::int8_t;
using std::uint8_t;
using support::matrix;

template <class T>
struct device_integers {
  support::device_buffer<unsigned char> bytes;

  explicit device_integers(const matrix& values) : bytes(pack<T>(elements(values))) {}

  auto pointer() const {
    if constexpr (bits_of(format_of<T>) == 4) {
      return packed_pointer<T>{bytes.data()};
    } else {
      return reinterpret_cast<const T*>(bytes.data());
    }
  }
};

template <class T>
matrix any_values(int rows, int columns, int seed) {
  return support::random_matrix<int>(rows, columns, seed, convert_value<T>(INT_MIN), convert_value<T>(INT_MAX));
}

template <class Tiles, int Alignment = 0, class... Mode>
matrix product_of(const matrix& a, const matrix& b, const matrix& c, int k) {
  const device_integers<typename Tiles::a::element_type> left(a);
  const device_integers<typename Tiles::b::element_type> right(b);
  return multiply<Tiles, Alignment, Mode...>(left.pointer(), right.pointer(), c, k, a.columns());
}

/// A whole tile and a ragged one each way.
template <class Tiles, int Alignment = 0>
void check_random() {
  using sum = typename Tiles::sum;
  constexpr int m = sum::m + 5, n = sum::n + 3, k = sum::k + 6, ld = (k + 31) / 32 * 32;
  const matrix a = any_values<typename Tiles::a::element_type>(m, ld, 1);
  const matrix b = any_values<typename Tiles::b::element_type>(n, ld, 2), c = any_values<int8_t>(m, n, 3);
  CHECK(support::mismatches(product_of<Tiles, Alignment>(a, b, c, k), expected(a, b, c, k)) == "");
}

/// One `mma_sync`, in which A's first half is `early` and its second `late`.
template <class Tiles, class... Mode>
double uniform_product(int early, int late, int b, double c) {
  constexpr int k = Tiles::a::k;
  matrix a(1, k, late);
  std::fill_n(a.begin(), k / 2, early);
  return product_of<Tiles, 0, Mode...>(a, matrix(1, k, b), matrix(1, 1, c), k)(0, 0);
}

using unsigned_by_signed = tiles<uint8_t, int8_t, int, 16, 16, 16>;

template <class Fragment, class T>
__global__ void widen(packed_pointer<T> from, float* to, int ld, bounds part) {
  Fragment tile;
  load_matrix_sync(tile, from, ld, part);
  store_matrix_sync(to, tile, ld);
}

/// Loads every code, in lines of 32 of which the last line and the last two values are out of bounds.
template <class Fragment, class T, class Decode>
void check_widening(Decode decode) {
  constexpr bool by_rows = std::is_same_v<typename Fragment::layout_type, row_major>;
  support::random_numbers random(4);
  std::vector<int> codes(31 * 32);
  matrix wanted(32, 32);
  for (int i = 0; i < 31 * 32; ++i) {
    codes[i] = i < 16 ? i : static_cast<int>(random.integer(0, 15));
    if (i % 32 < 30) wanted(i / 32, i % 32) = decode(codes[i]);
  }
  const support::device_buffer<unsigned char> from(reference::pack_codes(codes, 4));
  const support::device_matrix<float> to(32, 32);
  hipLaunchKernelGGL((widen<Fragment, T>), dim3(1), dim3(support::device_or_skip().wave_size), 0, nullptr,
                     packed_pointer<T>{from.data()}, to.data(), 32, by_rows ? bounds(31, 30) : bounds(30, 31));
  CHECK(support::mismatches(to.to_host(), wanted) == "");
}

}  // namespace

static_assert(is_native<uint8_t, int8_t, int>(find_target("gfx908")) &&
              is_native<uint8_t, uint8_t, int>(find_target("gfx950")));
static_assert(is_native<int4_t, uint4_t, int>(find_target("gfx1100")) &&
              is_native<uint4_t, uint4_t, int>(find_target("gfx1201")));
static_assert(!is_native<int4_t, int4_t, int>(find_target("gfx942")) &&
              !is_native<int4_t, int8_t, int>(find_target("gfx1100")));

TEST_CASE("each operand's bytes have their own sign") {
  support::device_or_skip();
  CHECK(uniform_product<unsigned_by_signed>(255, 255, 1, 0) == 4080);
  CHECK(uniform_product<tiles<int8_t, uint8_t, int, 16, 16, 16>>(-1, -1, 1, 0) == -16);
  check_random<unsigned_by_signed>();
  check_random<tiles<int8_t, uint8_t, int, 16, 16, 16>>();
  check_random<tiles<uint8_t, uint8_t, int, 32, 48, 70>>();
}

TEST_CASE("sums wrap unless asked to saturate") {
  support::device_or_skip();
  CHECK(uniform_product<unsigned_by_signed>(1, 1, 1, INT_MAX) == INT_MIN + 15);
  CHECK(uniform_product<unsigned_by_signed, saturating>(1, 1, 1, INT_MAX) == INT_MAX);
  CHECK(uniform_product<unsigned_by_signed, saturating>(255, 255, -128, INT_MIN + 9) == INT_MIN);
  CHECK(uniform_product<unsigned_by_signed, saturating>(255, 255, -128, 9) == 9 - 16 * 255 * 128);
}

TEST_CASE("the exact sum saturates once, to the accumulator's type") {
  support::device_or_skip();
  using deep = tiles<int8_t, int8_t, int, 16, 16, 256>;
  CHECK(uniform_product<deep, saturating>(100, -101, 100, INT_MAX) == INT_MAX - 12800);
  CHECK(uniform_product<deep, saturating>(-100, 101, 100, INT_MIN) == INT_MIN + 12800);
  using small = tiles<int4_t, int4_t, uint8_t, 16, 16, 32>;
  CHECK(uniform_product<small, saturating>(7, 7, 7, 200) == 255);
  CHECK(uniform_product<small, saturating>(-8, 7, 1, 200) == 184);
  CHECK(uniform_product<small, saturating>(-8, -8, 1, 200) == 0);
}

TEST_CASE("4-bit integers multiply with either sign") {
  support::device_or_skip();
  check_random<tiles<int4_t, int4_t, int, 32, 32, 64>, 16>();
  check_random<tiles<int4_t, uint4_t, int, 16, 16, 16>>();
  check_random<tiles<uint4_t, int4_t, int, 5, 7, 10>>();
  check_random<tiles<uint4_t, uint4_t, int, 32, 32, 96, fragment_scheduler::block_32x32>>();
}

TEST_CASE("4-bit values load into ordinary fragments") {
  support::device_or_skip();
  check_widening<fragment<matrix_b, 32, 32, 32, float16_t, col_major>, int4_t>(
      [](int code) { return code < 8 ? code : code - 16; });
  check_widening<fragment<accumulator, 32, 32, 32, float, col_major>, uint4_t>([](int code) { return code; });
  check_widening<fragment<matrix_b, 32, 32, 32, bfloat16_t, row_major, fragment_scheduler::plain_tiles>, float4_e2m1_t>(
      [](int code) { return reference::e2m1.decode(code); });
}
