// Every element format of the matrix instructions, to and from double, which holds each value exactly.
#pragma once

#include <cstdint>

#include "language.hpp"
#include "target.hpp"

namespace mfmafrag_emulator::detail {

enum class encoding : std::uint8_t {
  ieee,     // The top exponent holds infinities and NaNs.
  one_nan,  // No infinity. All ones after the sign is NaN.
  fnuz,     // No infinity. The code of negative zero is the only NaN.
  all_finite,
  signed_integer,
  unsigned_integer,
};

struct number_format {
  encoding kind;
  int bits;
  int mantissa_bits = 0;
  int bias = 0;
  int ignored_bits = 0;  // Low bits of the mantissa that are read as zero.
};

namespace formats {
inline constexpr number_format f64{encoding::ieee, 64, 52, 1023};
inline constexpr number_format f32{encoding::ieee, 32, 23, 127};
inline constexpr number_format xf32{encoding::ieee, 32, 23, 127, 13};
inline constexpr number_format f16{encoding::ieee, 16, 10, 15};
inline constexpr number_format bf16{encoding::ieee, 16, 7, 127};
inline constexpr number_format e4m3{encoding::one_nan, 8, 3, 7};
inline constexpr number_format e5m2{encoding::ieee, 8, 2, 15};
inline constexpr number_format e4m3_fnuz{encoding::fnuz, 8, 3, 8};
inline constexpr number_format e5m2_fnuz{encoding::fnuz, 8, 2, 16};
inline constexpr number_format e5m3{encoding::one_nan, 9, 3, 15};  // A scale: its sign is not stored.
inline constexpr number_format e2m3{encoding::all_finite, 6, 3, 1};
inline constexpr number_format e3m2{encoding::all_finite, 6, 2, 3};
inline constexpr number_format e2m1{encoding::all_finite, 4, 1, 1};
inline constexpr number_format i32{encoding::signed_integer, 32};
inline constexpr number_format i8{encoding::signed_integer, 8};
inline constexpr number_format i4{encoding::signed_integer, 4};
// What the instructions call fp8 and bf8.
inline constexpr number_format fp8 = gfx942 ? e4m3_fnuz : e4m3;
inline constexpr number_format bf8 = gfx942 ? e5m2_fnuz : e5m2;
}  // namespace formats

inline double power_of_two(int exponent) {
  return __builtin_bit_cast(double, static_cast<std::uint64_t>(exponent + 1023) << 52);
}

// These go by the bits: under -ffast-math clang warns at the builtins, and may fold them away.
inline constexpr std::uint64_t infinity_bits = std::uint64_t{0x7ff} << 52, nan_bits = std::uint64_t{0xfff} << 51;
inline double not_a_number() { return __builtin_bit_cast(double, nan_bits); }
inline bool is_nan(double x) { return __builtin_bit_cast(std::uint64_t, x) << 1 > infinity_bits << 1; }

constexpr std::uint64_t sign_bit(const number_format& format) { return std::uint64_t{1} << (format.bits - 1); }

// The code of the largest finite value of a floating-point format.
constexpr std::uint64_t largest_code(const number_format& format) {
  const std::uint64_t ones = sign_bit(format) - 1;
  if (format.kind == encoding::ieee) return ones - (std::uint64_t{1} << format.mantissa_bits);
  return format.kind == encoding::one_nan ? ones - 1 : ones;
}

inline double decode(const number_format& format, std::uint64_t code) {
  if (format.bits == 64) return __builtin_bit_cast(double, code);
  const std::uint64_t sign = code & sign_bit(format);
  if (format.kind == encoding::unsigned_integer) return static_cast<double>(code);
  if (format.kind == encoding::signed_integer) return static_cast<double>(static_cast<std::int64_t>(code - 2 * sign));
  const std::uint64_t magnitude = (code - sign) >> format.ignored_bits << format.ignored_bits;
  const std::uint64_t largest = largest_code(format);
  std::uint64_t bits =
      (magnitude << (52 - format.mantissa_bits)) + (static_cast<std::uint64_t>(1023 - format.bias) << 52);
  if (magnitude > largest) {
    const bool infinite = format.kind == encoding::ieee && magnitude == largest + 1;
    bits = infinite ? infinity_bits : nan_bits;
  } else if (magnitude >> format.mantissa_bits == 0) {
    if (format.kind == encoding::fnuz && code == sign_bit(format)) return not_a_number();
    bits = __builtin_bit_cast(std::uint64_t,
                              static_cast<double>(magnitude) * power_of_two(1 - format.bias - format.mantissa_bits));
  }
  return __builtin_bit_cast(double, bits | sign << (64 - format.bits));
}

enum class rounding : std::uint8_t {
  nearest_even,  // Overflow gives infinity, or NaN where the format has none. Integers wrap.
  saturating,    // To nearest even, but finite values stay finite.
  toward_zero,
};

inline std::uint64_t encode_float(const number_format& format, double value, rounding mode) {
  const auto bits = __builtin_bit_cast(std::uint64_t, value);
  const std::uint64_t sign = bits >> 63 << (format.bits - 1);
  const std::uint64_t nan = format.kind == encoding::fnuz ? sign_bit(format) : sign | (sign_bit(format) - 1);
  const std::uint64_t largest = largest_code(format);
  const std::uint64_t overflow = format.kind == encoding::ieee ? sign | (largest + 1) : nan;
  const int biased = static_cast<int>(bits >> 52 & 0x7ff);
  const std::uint64_t fraction = bits & ((std::uint64_t{1} << 52) - 1);
  if (biased == 0x7ff) return fraction != 0 ? nan : overflow;

  // A subnormal result keeps the exponent of the smallest normal number and drops more bits.
  const int exponent = biased - 1023 + format.bias;
  const int dropped = 52 - format.mantissa_bits + (exponent < 1 ? 1 - exponent : 0);
  std::uint64_t magnitude = 0;
  if (dropped < 64) {
    std::uint64_t significand = fraction | std::uint64_t{1} << 52;
    if (mode != rounding::toward_zero)
      significand += (std::uint64_t{1} << (dropped - 1)) - 1 + (significand >> dropped & 1);
    magnitude = (significand >> dropped) +
                (static_cast<std::uint64_t>(exponent < 1 ? 0 : exponent - 1) << format.mantissa_bits);
  }
  if (magnitude > largest) return mode == rounding::nearest_even ? overflow : sign | largest;
  return magnitude == 0 && format.kind == encoding::fnuz ? 0 : sign | magnitude;
}

// For i32 and for the floating-point formats that have a NaN.
inline std::uint64_t encode(const number_format& format, double value, rounding mode = rounding::nearest_even) {
  if (format.bits == 64) return __builtin_bit_cast(std::uint64_t, value);
  if (format.kind != encoding::signed_integer) return encode_float(format, value, mode);
  if (mode == rounding::saturating) value = value < INT32_MIN ? INT32_MIN : value > INT32_MAX ? INT32_MAX : value;
  return static_cast<std::uint32_t>(static_cast<std::int64_t>(value));
}

}  // namespace mfmafrag_emulator::detail
