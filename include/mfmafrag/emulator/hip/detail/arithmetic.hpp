// The builtins that compute within one lane.
#pragma once

#include <cmath>
#include <cstdint>

#include "number_formats.hpp"
#include "wave.hpp"

namespace mfmafrag_emulator::detail {

// The transcendental unit neither reads nor writes subnormal numbers.
inline float flush_subnormal(float value) { return std::fabs(value) < 0x1p-126F ? std::copysign(0.0F, value) : value; }

inline constexpr bool has_fp8 = gfx942 || gfx950 || rdna4 || gfx1250;

inline int pack_two_bytes(const number_format& format, float low, float high, int old, bool upper_half) {
  const auto pair = static_cast<unsigned>(encode(format, low) | encode(format, high) << 8);
  const auto kept = static_cast<unsigned>(old) & (upper_half ? 0xffffU : 0xffff0000U);
  return static_cast<int>(kept | pair << (upper_half ? 16 : 0));
}

inline float unpack_byte(const number_format& format, int word, int byte) {
  return static_cast<float>(decode(format, static_cast<unsigned>(word) >> 8 * byte & 0xff));
}

// The scaled conversions read only the exponent of their scale, as an E8M0 code.
inline double factor_of(float scale) {
  const int exponent = bit_cast<int>(scale) >> 23 & 0xff;
  return exponent == 0xff ? not_a_number() : power_of_two(exponent - 127);
}

inline unsigned narrow_scaled_pair(const number_format& to, unsigned old, float low, float high, float scale, int pair,
                                   rounding mode) {
  const auto codes = encode(to, low / factor_of(scale), mode) | encode(to, high / factor_of(scale), mode) << to.bits;
  const int shift = 2 * to.bits * pair;
  return (old & ~(((1U << 2 * to.bits) - 1) << shift)) | static_cast<unsigned>(codes) << shift;
}

inline std::uint32_t widen_scaled_pair(const number_format& from, const number_format& to, unsigned word, float scale,
                                       int pair) {
  const double factor = factor_of(scale);
  const auto widened = [&](int index) {
    return encode(to, factor * decode(from, word >> from.bits * index & ((1U << from.bits) - 1)));
  };
  return static_cast<std::uint32_t>(widened(2 * pair) | widened(2 * pair + 1) << 16);
}

namespace global {

// Selectors 0 to 7 take a byte of high:low, 8 to 11 spread the sign of a half, 12 gives 0 and the rest 0xff.
inline unsigned __builtin_amdgcn_perm(unsigned high, unsigned low, unsigned selectors) {
  const std::uint64_t bytes = std::uint64_t{high} << 32 | low;
  unsigned result = 0;
  for (int shift = 0; shift < 32; shift += 8) {
    const unsigned selector = selectors >> shift & 0xff;
    std::uint64_t byte = selector == 12 ? 0 : 0xff;
    if (selector < 12)
      byte = selector < 8 ? bytes >> 8 * selector & 0xff : (bytes >> (16 * (selector - 8) + 15) & 1) * 0xff;
    result |= static_cast<unsigned>(byte) << shift;
  }
  return result;
}

inline unsigned __builtin_amdgcn_alignbit(unsigned high, unsigned low, unsigned shift) {
  return static_cast<unsigned>((std::uint64_t{high} << 32 | low) >> (shift & 31));
}
inline unsigned __builtin_amdgcn_alignbyte(unsigned high, unsigned low, unsigned shift) {
  return __builtin_amdgcn_alignbit(high, low, 8 * (shift & 3));
}

inline float __builtin_amdgcn_exp2f(float x) { return flush_subnormal(std::exp2(x)); }
inline float __builtin_amdgcn_logf(float x) { return std::log2(flush_subnormal(x)); }
inline float __builtin_amdgcn_rcpf(float x) { return flush_subnormal(1 / flush_subnormal(x)); }
inline float __builtin_amdgcn_sqrtf(float x) { return std::sqrt(flush_subnormal(x)); }
inline float __builtin_amdgcn_rsqf(float x) { return 1 / std::sqrt(flush_subnormal(x)); }

// With a NaN among the three, the result is the least of the others.
inline float __builtin_amdgcn_fmed3f(float a, float b, float c) {
  if (is_nan(a) || is_nan(b) || is_nan(c)) return std::fmin(std::fmin(a, b), c);
  return std::fmax(std::fmin(a, b), std::fmin(std::fmax(a, b), c));
}

inline vector<storage_half, 2> __builtin_amdgcn_cvt_pkrtz(float low, float high) {
  const auto pair = encode(formats::f16, low, rounding::toward_zero) | encode(formats::f16, high, rounding::toward_zero)
                                                                           << 16;
  return bit_cast<vector<storage_half, 2>>(static_cast<std::uint32_t>(pair));
}

// The conversions do not saturate: callers clamp first.
#define MFMAFRAG_EMULATOR_BYTE_CONVERSIONS(format)                                                                   \
  template <class T = void>                                                                                          \
  int __builtin_amdgcn_cvt_pk_##format##_f32(float low, float high, int old, bool upper_half) {                      \
    MFMAFRAG_EMULATOR_REQUIRE(has_fp8, T, "cvt_pk_" #format "_f32");                                                 \
    return pack_two_bytes(formats::format, low, high, old, upper_half);                                              \
  }                                                                                                                  \
  template <class T = void>                                                                                          \
  float __builtin_amdgcn_cvt_f32_##format(int word, int byte) {                                                      \
    MFMAFRAG_EMULATOR_REQUIRE(has_fp8, T, "cvt_f32_" #format);                                                       \
    return unpack_byte(formats::format, word, byte);                                                                 \
  }                                                                                                                  \
  template <class T = void>                                                                                          \
  vector<float, 2> __builtin_amdgcn_cvt_pk_f32_##format(int word, bool upper_half) {                                 \
    MFMAFRAG_EMULATOR_REQUIRE(has_fp8, T, "cvt_pk_f32_" #format);                                                    \
    const int byte = upper_half ? 2 : 0;                                                                             \
    return vector<float, 2>{unpack_byte(formats::format, word, byte), unpack_byte(formats::format, word, byte + 1)}; \
  }

MFMAFRAG_EMULATOR_BYTE_CONVERSIONS(fp8)
MFMAFRAG_EMULATOR_BYTE_CONVERSIONS(bf8)
#undef MFMAFRAG_EMULATOR_BYTE_CONVERSIONS

// gfx950 widens one of a word's pairs of codes, and multiplies both by the power of two in the exponent of `scale`.
#define MFMAFRAG_EMULATOR_SCALED_WIDENING(to, type, from, format)                                         \
  template <class T = void>                                                                               \
  vector<type, 2> __builtin_amdgcn_cvt_scalef32_pk_##to##_##from(unsigned word, float scale, int pair) {  \
    MFMAFRAG_EMULATOR_REQUIRE(gfx950, T, "cvt_scalef32_pk_" #to "_" #from);                               \
    return bit_cast<vector<type, 2>>(widen_scaled_pair(formats::format, formats::to, word, scale, pair)); \
  }

MFMAFRAG_EMULATOR_SCALED_WIDENING(f16, storage_half, fp4, e2m1)
MFMAFRAG_EMULATOR_SCALED_WIDENING(f16, storage_half, fp8, e4m3)
MFMAFRAG_EMULATOR_SCALED_WIDENING(f16, storage_half, bf8, e5m2)
MFMAFRAG_EMULATOR_SCALED_WIDENING(bf16, storage_bfloat16, fp4, e2m1)
MFMAFRAG_EMULATOR_SCALED_WIDENING(bf16, storage_bfloat16, fp8, e4m3)
MFMAFRAG_EMULATOR_SCALED_WIDENING(bf16, storage_bfloat16, bf8, e5m2)
#undef MFMAFRAG_EMULATOR_SCALED_WIDENING

// It narrows two values, divided by that power of two, into one of a word's pairs. Only fp4 saturates.
template <class T = void>
unsigned __builtin_amdgcn_cvt_scalef32_pk_fp4_f32(unsigned old, float low, float high, float scale, int pair) {
  MFMAFRAG_EMULATOR_REQUIRE(gfx950, T, "cvt_scalef32_pk_fp4_f32");
  return narrow_scaled_pair(formats::e2m1, old, low, high, scale, pair, rounding::saturating);
}

#define MFMAFRAG_EMULATOR_SCALED_NARROWING(to, format)                                                             \
  template <class Halves>                                                                                          \
  Halves __builtin_amdgcn_cvt_scalef32_pk_##to##_f32(Halves old, float low, float high, float scale, bool upper) { \
    MFMAFRAG_EMULATOR_REQUIRE(gfx950, Halves, "cvt_scalef32_pk_" #to "_f32");                                      \
    return bit_cast<Halves>(narrow_scaled_pair(formats::format, bit_cast<unsigned>(old), low, high, scale,         \
                                               upper ? 1 : 0, rounding::nearest_even));                            \
  }

MFMAFRAG_EMULATOR_SCALED_NARROWING(fp8, e4m3)
MFMAFRAG_EMULATOR_SCALED_NARROWING(bf8, e5m2)
#undef MFMAFRAG_EMULATOR_SCALED_NARROWING

}  // namespace global
}  // namespace mfmafrag_emulator::detail
