// Block-scaled products. The assembly tests show which targets do not fall back.
#define MFMAFRAG_SOFTWARE_FALLBACK
#include <mfmafrag/scaled.hpp>

#include "product.hpp"
#include "reference.hpp"

namespace {

using namespace narrow;
using support::matrix;
using fp4 = float4_e2m1_t;

template <class A, class B, int M, int N, int K, class Schedule = fragment_scheduler::default_schedule>
using scaled_tiles = tiles<scaled<A>, scaled<B>, float, M, N, K, Schedule>;

template <class Tiles, int Alignment = 0, class A, class B>
matrix product_of(const scaled_array<A>& a, const scaled_array<B>& b, const matrix& c, int k, int ld) {
  using buffer = support::device_buffer<unsigned char>;
  const buffer a_codes(a.codes), a_scales(a.scales), b_codes(b.codes), b_scales(b.scales);
  return multiply<Tiles, Alignment>(scaled_pointer<A>{a_codes.data(), a_scales.data()},
                                    scaled_pointer<B>{b_codes.data(), b_scales.data()}, c, k, ld);
}

/// Blocks of differing scales. Beyond `k` the scales are NaN.
template <class T>
scaled_array<T> random_blocks(int lines, int k, int ld, int seed) {
  scaled_array<T> array = quantize<T>(elements(support::random_matrix<double>(lines, ld, seed)));
  support::random_numbers random(seed);
  for (int i = 0; i < lines * ld / 32; ++i)
    array.scales[i] = i * 32 % ld < k ? array.scales[i] + random.integer(-2, 2) : 255;
  return array;
}

matrix as_matrix(const std::vector<float>& values, int ld) {
  matrix result(static_cast<int>(values.size()) / ld, ld);
  std::copy(values.begin(), values.end(), result.begin());
  return result;
}

/// A whole tile and a ragged one each way.
template <class A, class B, int M, int N, int K, class Schedule = fragment_scheduler::default_schedule,
          int Alignment = 0>
void check_random() {
  INFO(name_of(format_of<A>) << " by " << name_of(format_of<B>));
  constexpr int m = M + 5, n = N + 3, k = K + 32, ld = (k + 64) / 64 * 64;
  const scaled_array<A> a = random_blocks<A>(m, k, ld, 1);
  const scaled_array<B> b = random_blocks<B>(n, k, ld, 2);
  const matrix c = support::random_matrix<float>(m, n, 3);
  const matrix wanted = expected(as_matrix(dequantize(a), ld), as_matrix(dequantize(b), ld), c, k);
  CHECK(support::mismatches(product_of<scaled_tiles<A, B, M, N, K, Schedule>, Alignment>(a, b, c, k, ld), wanted,
                            {1e-3}) == "");
}

/// Row i of A has `codes[i]` somewhere and the scale `scales[i]`. B is ones with the scale `b_scale`.
template <class A, class B>
matrix single_codes(const std::vector<int>& codes, const std::vector<unsigned char>& scales, unsigned char b_scale) {
  std::vector<int> rows(codes.size() * 32);
  for (std::size_t i = 0; i < codes.size(); ++i) rows[i * 32 + i % 31] = codes[i];
  const scaled_array<A> a = {reference::pack_codes(rows, bits_of(format_of<A>)), scales};
  const scaled_array<B> b = {pack<B>(std::vector<float>(32, 1)), {b_scale}};
  return product_of<scaled_tiles<A, B, 16, 16, 128>>(a, b, matrix(static_cast<int>(codes.size()), 1), 32, 32);
}

template <class A, class B>
void check_pair(const reference::format& format) {
  check_random<A, B, 16, 16, 128>();
  std::vector<int> codes(format.codes());
  for (int code = 0; code < format.codes(); ++code) codes[code] = code;
  const matrix sums = single_codes<A, B>(codes, std::vector<unsigned char>(codes.size(), 130), 126);
  for (const int code : codes) {
    const double wanted = 4 * format.decode(code) + 0;
    const double allowed = support::exact_sum_tolerance(16, 128, std::fabs(wanted)).absolute;  // The fallback is bf16.
    if (!reference::identical(sums(code, 0), wanted) && !(std::fabs(sums(code, 0) - wanted) < allowed))
      FAIL(name_of(format_of<A>) << " code " << code << " gives " << sums(code, 0));
  }
}

}  // namespace

static_assert(is_native<scaled<fp4>, scaled<float8_t>, float>(find_target("gfx950")) &&
              is_native<scaled<float6_e2m3_t>, scaled<fp4>, float>(find_target("gfx1250")));
static_assert(!is_native<scaled<fp4>, scaled<fp4>, float>(find_target("gfx942")) &&
              !is_native<scaled<float8_t>, float8_t, float>(find_target("gfx950")) &&
              !is_native<scaled<fp4>, scaled<fp4>, int>(find_target("gfx950")));

TEST_CASE("every format multiplies as A and as B, with every code") {
  support::device_or_skip();
  check_pair<float8_t, fp4>(reference::e4m3);
  check_pair<fp4, float6_e3m2_t>(reference::e2m1);
  check_pair<float6_e3m2_t, float6_e2m3_t>(reference::e3m2);
  check_pair<float6_e2m3_t, bfloat8_t>(reference::e2m3);
  check_pair<bfloat8_t, float8_t>(reference::e5m2);
}

TEST_CASE("every scale is its power of two, and 255 is NaN") {
  support::device_or_skip();
  constexpr int one = 2;
  std::vector<unsigned char> scales;
  for (int scale = 1; scale < 256; ++scale) scales.push_back(scale);
  const matrix sums = single_codes<fp4, float6_e3m2_t>(std::vector<int>(255, one), scales, 127);
  for (int scale = 1; scale < 255; ++scale) REQUIRE(sums(scale - 1, 0) == std::ldexp(1, scale - 127));
  CHECK(std::isnan(sums(254, 0)));
  CHECK(single_codes<fp4, float6_e3m2_t>({7}, {0}, 254)(0, 0) == 6);
}

TEST_CASE("fragments of many tiles and steps, and of part of one") {
  support::device_or_skip();
  check_random<fp4, fp4, 32, 48, 256, fragment_scheduler::default_schedule, 16>();
  check_random<float6_e2m3_t, float8_t, 20, 7, 96>();
  check_random<float8_t, fp4, 32, 32, 64, fragment_scheduler::block_32x32>();
}

#ifdef SWEEP
template <class A, class... Formats>
void check_by_each() {
  (check_random<A, Formats, 16, 16, 128>(), ...);
  check_random<A, A, 64, 96, 384>();
  check_random<A, A, 64, 32, 192, fragment_scheduler::block_32x32>();
  check_random<A, A, 32, 32, 128, fragment_scheduler::plain_tiles, 16>();
}

template <class... Formats>
void check_all_pairs() {
  (check_by_each<Formats, Formats...>(), ...);
}

TEST_CASE("all pairs of formats, and all schedulers") {
  support::device_or_skip();
  check_all_pairs<float8_t, bfloat8_t, float6_e2m3_t, float6_e3m2_t, fp4>();
}
#endif
