// Four doubles at a time, and exact ways to cut them short. Rounding works on the bits, so that neither
// -ffast-math nor the host's rounding mode changes a result.
#pragma once

#include <cstdint>

#include "language.hpp"
#include "number_formats.hpp"

namespace mfmafrag_emulator::detail {

inline constexpr int real_lanes = 4;
using reals __attribute__((vector_size(32))) = double;
using singles __attribute__((vector_size(16))) = float;
using real_bits = decltype(reals{} < reals{});  // Also what a comparison gives: all ones where it holds.

inline constexpr std::int64_t sign_field = INT64_MIN;
inline constexpr std::int64_t exponent_field = std::int64_t{0x7ff} << 52;

MFMAFRAG_EMULATOR_INLINE real_bits bits_of(const reals& x) { return reinterpret_cast<real_bits>(x); }
MFMAFRAG_EMULATOR_INLINE reals from_bits(const real_bits& x) { return reinterpret_cast<reals>(x); }
MFMAFRAG_EMULATOR_INLINE reals all(double x) { return reals{x, x, x, x}; }

template <class Vector = reals>
MFMAFRAG_EMULATOR_INLINE Vector load_four(const void* source) {
  Vector x;
  __builtin_memcpy(&x, source, sizeof(x));
  return x;
}
MFMAFRAG_EMULATOR_INLINE void store_four(double* destination, const reals& x) {
  __builtin_memcpy(destination, &x, sizeof(x));
}

MFMAFRAG_EMULATOR_INLINE reals only_where(const real_bits& condition, const reals& x) {
  return from_bits(condition & bits_of(x));
}
MFMAFRAG_EMULATOR_INLINE reals greater(const reals& x, const reals& y) { return x > y ? x : y; }
MFMAFRAG_EMULATOR_INLINE reals magnitude_of(const reals& x) { return from_bits(bits_of(x) & ~sign_field); }
MFMAFRAG_EMULATOR_INLINE reals with_sign_of(const reals& magnitude, const reals& x) {
  return from_bits(bits_of(magnitude) | (bits_of(x) & sign_field));
}
MFMAFRAG_EMULATOR_INLINE real_bits is_special(const reals& x) {
  return (bits_of(x) & exponent_field) == exponent_field;
}
MFMAFRAG_EMULATOR_INLINE reals without_negative_zero(const reals& x) { return only_where(bits_of(x) != sign_field, x); }

// The value of the leading bit: 4 for 5.5, and 0 for 0.
MFMAFRAG_EMULATOR_INLINE reals leading_bit(const reals& x) { return from_bits(bits_of(x) & exponent_field); }
MFMAFRAG_EMULATOR_INLINE reals inverse_of_power(const reals& x) {
  return from_bits((std::int64_t{2046} << 52) - bits_of(x));
}

// Both are for magnitudes below 2^31.
MFMAFRAG_EMULATOR_INLINE reals whole_toward_zero(const reals& x) {
  using integers __attribute__((vector_size(16))) = std::int32_t;
  const auto whole = __builtin_convertvector(x, integers);
  return reals{1.0 * whole[0], 1.0 * whole[1], 1.0 * whole[2], 1.0 * whole[3]};
}
MFMAFRAG_EMULATOR_INLINE reals whole_below(const reals& x) {
  const reals whole = whole_toward_zero(x);
  return whole - only_where(whole > x, all(1));
}

// The numbers that a result may take.
struct precision {
  int mantissa_bits;
  double smallest_normal;  // Below it the spacing stays the same.
  double overflow;
};
inline constexpr precision single_precision{23, 0x1p-126, 0x1p128};
inline constexpr precision half_precision{10, 0x1p-14, 0x1p16};
inline constexpr precision bfloat_precision{7, 0x1p-126, 0x1p128};

enum class direction : std::uint8_t { nearest_even, toward_zero, down };

// For finite numbers. A subnormal one is rounded on top of the smallest normal, which has its spacing.
template <direction Direction = direction::nearest_even>
MFMAFRAG_EMULATOR_INLINE reals round_to(precision kept, const reals& x) {
  const int dropped = 52 - kept.mantissa_bits;
  const std::int64_t tail = (std::int64_t{1} << dropped) - 1;
  const reals lift = only_where(magnitude_of(x) < kept.smallest_normal, all(kept.smallest_normal));
  real_bits bits = bits_of(magnitude_of(x) + lift);
  if constexpr (Direction == direction::nearest_even) bits += tail / 2 - ((bits & (tail + 1)) != 0);
  if constexpr (Direction == direction::down) bits += (x < 0) & tail;
  const reals rounded = from_bits(bits & ~tail) - lift;
  return with_sign_of(rounded < kept.overflow ? rounded : from_bits(real_bits{} + exponent_field), x);
}

}  // namespace mfmafrag_emulator::detail
