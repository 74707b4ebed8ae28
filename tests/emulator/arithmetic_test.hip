// How each family's matrix unit aligns, rounds and flushes. The expected values are worked out from the rules.
#include <array>
#include <cstring>
#include <random>

#include "harness.hpp"

namespace {

using row = std::array<double, 16>;

std::uint16_t half_code(double value) { return __builtin_bit_cast(std::uint16_t, static_cast<_Float16>(value)); }
[[maybe_unused]] std::uint16_t bfloat_code(double value) { return __float_as_uint(static_cast<float>(value)) >> 16; }

#if defined(__GFX9__)
constexpr int slots = 4;
#elif defined(__GFX11__)
constexpr int slots = 16;
#else
constexpr int slots = 8;
#endif

// This lane's part of an input whose lines are all `values`.
vec<std::uint16_t, slots> spread(const row& values, std::uint16_t (*code)(double)) {
  const int group = static_cast<int>(__lane_id()) / 16;
  vec<std::uint16_t, slots> result{};
  for (int slot = 0; slot < slots; ++slot)
    result[slot] = code(values.at(slots == 16 ? slot : slot / 4 * 8 + group * 4 + slot % 4));
  return result;
}

float dot(const row& a, const row& b, double c) {
  float result = 0;
  run([&](int) {
    const auto left = spread(a, half_code), right = spread(b, half_code);
#if defined(__GFX9__)
    result = __builtin_amdgcn_mfma_f32_16x16x16f16(left, right, splat<float, 4>(c), 0, 0, 0)[0];
#elif defined(__GFX11__)
    result = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(left, right, splat<float, 8>(c))[0];
#else
    result = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(left, right, splat<float, 8>(c))[0];
#endif
  });
  return result;
}

row all(double value) {
  row result;
  result.fill(value);
  return result;
}

// Runs the rest of a test with one kind of arithmetic, whatever the environment asks for.
struct arithmetic {
  explicit arithmetic(bool ideal) { setting = ideal; }
  ~arithmetic() { setting = before; }
  bool& setting = mfmafrag_emulator::detail::settings().ideal_arithmetic;
  bool before = setting;
};

}  // namespace

TEST_CASE("random sums stay near the exact ones, and only ideal arithmetic rounds them once") {
  std::mt19937 random(17);
  const auto draw = [&] { return std::ldexp(static_cast<int>(random() % 4095) - 2047, -11 - int(random() % 4)); };
  int differences = 0;
  for (int trial = 0; trial < 200; ++trial) {
    row a, b;
    const double c = draw();
    double exact = c, magnitude = std::fabs(c);
    for (int k = 0; k < 16; ++k) {
      a[k] = draw(), b[k] = draw();
      exact += a[k] * b[k];
      magnitude += std::fabs(a[k] * b[k]);
    }
    const arithmetic hardware(false);
    const float measured = dot(a, b, c);
    REQUIRE(std::fabs(measured - exact) <= magnitude * 0x1p-20);
    const arithmetic ideal(true);
    REQUIRE(dot(a, b, c) == static_cast<float>(exact));
    differences += measured != static_cast<float>(exact);
  }
  CHECK(differences > 10);
}

TEST_CASE("infinities and NaNs reach the result") {
  const arithmetic hardware(false);
  CHECK(dot({1, INFINITY}, {1, -1}, 5) == -INFINITY);
  CHECK(dot(all(1), all(1), INFINITY) == INFINITY);
  CHECK(std::isnan(dot({INFINITY}, {1}, -INFINITY)));
  CHECK(std::isnan(dot({0, 0, 0, 0, 0, 0, 0, 0, 0, NAN}, {}, 1)));
}

#if defined(__gfx908__)
TEST_CASE("CDNA1 rounds the exact sum of four products") {
  const arithmetic hardware(false);
  // The last product breaks a tie from 72 bits below.
  CHECK(dot({1, 0x1p-24}, {1, 0x1p-24}, 0x1p24) == 0x1p24 + 2);
  CHECK(dot({3, 0x1p-24}, {1, -0x1p-24}, 0x1p24) == 0x1p24 + 2);
  CHECK(dot({0x1p15, 0x1p-24, 0x1p15}, {0x1p15, 0x1p-24, -0x1p15}, 0) == 0x1p-48);
  CHECK(dot({1, 0, 0, 1}, all(1), 0x1p24) == 0x1p24 + 2);
  CHECK(dot({1, 0, 0, 0, 1}, all(1), 0x1p24) == 0x1p24);
}
#elif defined(__gfx90a__)
TEST_CASE("CDNA2 adds pairs in f32, and flushes") {
  const arithmetic hardware(false);
  CHECK(dot({0x1p12, 0, 1, 1}, {0x1p12, 0, 1, 1}, 0) == 0x1p24 + 2);
  CHECK(dot({0x1p12, 1, 1, 0}, {0x1p12, 1, 1, 0}, 0) == 0x1p24);
  CHECK(dot({0x1p-15}, {1}, 0x1p-127) == 0);
}

TEST_CASE("CDNA2 reads a negative zero as positive, and keeps the sign of an underflow") {
  const arithmetic hardware(false);
  CHECK(__float_as_uint(dot(all(0), all(-1), -0.0)) == 0);
  // The first step takes 2^-125 from 1.5 * 2^-126, which leaves -0. The other products are zero * factor.
  const auto after_underflow = [](double zero, double factor) {
    row a = all(zero), b = all(factor);
    a[0] = -0x1p-125, b[0] = 1;
    const auto left = spread(a, bfloat_code), right = spread(b, bfloat_code);
    return __float_as_uint(
        __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(left, right, splat<float, 4>(0x1.8p-126), 0, 0, 0)[0]);
  };
  CHECK_LANES(after_underflow(0, -1), 0x80000000);
  CHECK_LANES(after_underflow(-0.0, 1), 0);
}
#elif defined(__gfx942__)
TEST_CASE("CDNA3 cuts eight products toward zero, and the accumulator down") {
  const arithmetic hardware(false);
  const double tiny = 0x1p-12;
  CHECK(dot({1, tiny, tiny, tiny, tiny}, {1, tiny, tiny, tiny, tiny}, 0) == 1 + 0x1p-22);
  CHECK(dot({1, tiny, tiny, tiny, tiny}, {1, -tiny / 2, -tiny / 2, -tiny / 2, -tiny / 2}, 0) == 1);
  CHECK(dot({1}, {1}, -0x1p-40) == 1 - 0x1p-24);
  CHECK(dot({-1}, {1}, 0x1p-40) == -1);
  CHECK(dot({}, {}, 0x1p-149) == 0x1p-149);
}

TEST_CASE("xf32 drops a NaN's low bits too, which may leave an infinity") {
  const auto nan = splat<unsigned, 2>(0x7f800001);
  CHECK_LANES(__builtin_amdgcn_mfma_f32_16x16x8_xf32(nan, splat<float, 2>(1), splat<float, 4>(0), 0, 0, 0)[0],
              INFINITY);
}

TEST_CASE("f32 products are fused one after another") {
  const arithmetic hardware(false);
  CHECK_LANES(__builtin_amdgcn_mfma_f32_16x16x4f32(1, 1, splat<float, 4>(0x1p24), 0, 0, 0)[0], 0x1p24);
  CHECK_LANES(__builtin_amdgcn_mfma_f32_4x4x1f32(4097, 4097, splat<float, 4>(-0x1p24), 0, 0, 0)[0], 8193);
}
#else
namespace {

double bfloat_dot(const row& a, const row& b, double c) {
  std::uint16_t result = 0;
  run([&](int) {
    const auto left = spread(a, bfloat_code), right = spread(b, bfloat_code);
    const auto sums = splat<std::uint16_t, slots>(bfloat_code(c));
#ifdef __GFX11__
    result = __builtin_amdgcn_wmma_bf16_16x16x16_bf16_w32(left, right, sums, false)[0];
#else
    result = __builtin_amdgcn_wmma_bf16_16x16x16_bf16_w32_gfx12(left, right, sums)[0];
#endif
  });
  return __uint_as_float(static_cast<unsigned>(result) << 16);
}

// Adds 1 at position `up` along K and takes it away at `down`, next to the largest integer.
int clamped_sum(int up, int down) {
  int result = 0;
  run([&](int lane) {
    vec<signed char, slots> a{};
    const int first = slots == 16 ? 0 : lane / 16 * 8;
    for (int slot = 0; slot < slots; ++slot) a[slot] = first + slot == up ? 1 : first + slot == down ? -1 : 0;
    const auto b = splat<signed char, slots>(1);
#ifdef __GFX11__
    result = __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32(true, a, true, b, splat<int, 8>(INT32_MAX), true)[0];
#else
    result = __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32_gfx12(true, a, true, b, splat<int, 8>(INT32_MAX), true)[0];
#endif
  });
  return result;
}

}  // namespace

TEST_CASE("RDNA marks a NaN from the inputs, and hands on that of the accumulator") {
  const arithmetic hardware(false);
  CHECK(__float_as_uint(dot({NAN}, {1}, 0)) == 0xffc00a3d);
  CHECK(__float_as_uint(dot({INFINITY}, {0}, 0)) == 0xffc00000);
  CHECK(__float_as_uint(dot({1}, {1}, __uint_as_float(0x7fc00123))) == 0x7fc00123);
}

#ifdef __GFX11__
TEST_CASE("RDNA3 is inexact on integers of mixed sign, and narrows after two products") {
  const arithmetic hardware(false);
  CHECK(dot({3, 8}, {8, 4}, 1) == 57);
  CHECK(dot({3, 8}, {8, 4}, -1) == 55 + 0x1p-18);
  CHECK(bfloat_dot(all(0.5), all(1), 256) == 256);
  CHECK(bfloat_dot(all(1.5), all(1), 256) == 272);
  CHECK(bfloat_dot({0x1p-127}, {0x1p100}, 0) == 0);
  CHECK(clamped_sum(0, 1) == INT32_MAX);
  CHECK(clamped_sum(1, 2) == INT32_MAX - 1);
}

TEST_CASE("RDNA3 clamps a sum of nibbles after four products") {
  const arithmetic hardware(false);
  const auto sum = [](unsigned nibbles) {
    const vec<unsigned, 2> a{nibbles, 0}, ones{0x11111111, 0x11111111};
    return __builtin_amdgcn_wmma_i32_16x16x16_iu4_w32(true, a, true, ones, splat<int, 8>(INT32_MAX), true)[0];
  };
  // 1 and then -1: within one step they cancel, and across two the 1 is lost.
  CHECK_LANES(sum(0x0f001), INT32_MAX);
  CHECK_LANES(sum(0xf1000), INT32_MAX - 1);
}
#else
TEST_CASE("RDNA4 cuts down, and narrows after four products") {
  const arithmetic hardware(false);
  CHECK(dot({3, 8}, {8, 4}, -1) == 55);
  CHECK(dot({1, 0x1p-14}, {1, -0x1p-14}, 0) == 1 - 0x1p-24);
  CHECK(dot({1}, {1}, -0x1p-40) == 1);
  CHECK(bfloat_dot(all(0.25), all(1), 256) == 256);
  CHECK(bfloat_dot(all(0.75), all(1), 256) == 264);
  CHECK(bfloat_dot({0x1p-127}, {0x1p100}, 0) == 0x1p-27);
  CHECK(clamped_sum(0, 7) == INT32_MAX);
  CHECK(clamped_sum(7, 8) == INT32_MAX - 1);
}
#endif
#endif
