/// @file
/// The element types of fewer than 8 bits. One value takes a byte; in arrays they are packed.
#pragma once

#include "types.hpp"

namespace mfmafrag {

/// A 4-bit integer. Like a built-in one, it keeps the low bits of an `int`; `convert_value` saturates.
template <number_format Format>
struct narrow_integer {
  unsigned char bits;  ///< The value in two's complement, in the lowest four bits.

  narrow_integer() = default;
  /// Keeps the lowest four bits of `value`.
  MFMAFRAG_CONSTEXPR narrow_integer(int value) : bits(static_cast<unsigned char>(value & 15)) {}
  /// The value.
  MFMAFRAG_CONSTEXPR operator int() const {
    return detail::is_unsigned(Format) ? bits : static_cast<signed char>(bits << 4) >> 4;
  }
};

using int4_t = narrow_integer<number_format::i4>;        ///< -8 to 7.
using uint4_t = narrow_integer<number_format::u4>;       ///< 0 to 15.
using float4_e2m1_t = narrow_float<number_format::fp4>;  ///< OCP FP4, up to 6.
using float6_e2m3_t = narrow_float<number_format::fp6>;  ///< OCP FP6, up to 7.5.
using float6_e3m2_t = narrow_float<number_format::bf6>;  ///< OCP FP6, up to 28.

/// @cond
template <number_format Format>
inline constexpr number_format format_of<narrow_integer<Format>> = Format;
/// @endcond

/// How many adjacent values share a scale in the OCP Microscaling formats.
inline constexpr int scale_block = 32;

namespace detail {

/// The value whose code is in the lowest bits.
template <class T>
MFMAFRAG_HOST_DEVICE T from_code(unsigned code) {
  return bit_cast<T>(static_cast<unsigned char>(code % (1U << bits_of(format_of<T>))));
}

/// The exponent of a small float's largest value, to which a block's scale takes its largest magnitude.
MFMAFRAG_CONSTEXPR int highest_exponent(number_format format) {
  const float_fields fields = fields_of(format);
  return static_cast<int>(fields.largest >> fields.mantissa_bits) - fields.bias;
}

/// E8M0 is a float's exponent field, except that 0 is 2^-127 and 255 is NaN.
MFMAFRAG_HOST_DEVICE float decode_scale(unsigned code) {
  return bit_cast<float>(code << 23 | (code == 0 || code == 255 ? 1U << 22 : 0));
}

}  // namespace detail
}  // namespace mfmafrag
