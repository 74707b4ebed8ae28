// Encoding and decoding of the floating-point formats narrower than f16, from their field widths.
#pragma once

#include "format.hpp"

namespace mfmafrag::detail {

/// Under -ffast-math clang warns at every `__builtin_isnan`, even in code that is never used.
template <class Float>
MFMAFRAG_HOST_DEVICE bool is_nan(Float value) {
  return value != value;  // NOLINT(misc-redundant-expression)
}

MFMAFRAG_HOST_DEVICE float power_of_two(int exponent) { return bit_cast<float>((exponent + 127) << 23); }

template <number_format Format>
MFMAFRAG_HOST_DEVICE float decode_small(unsigned code) {
  static_assert(facts_of(Format).kind == number_kind::small_float);
  constexpr float_fields fields = fields_of(Format);
  constexpr unsigned sign = 1U << (bits_of(Format) - 1);
  const unsigned magnitude = code & (sign - 1);
  const int exponent = static_cast<int>(magnitude >> fields.mantissa_bits);
  const unsigned significand = magnitude - (larger(exponent - 1, 0) << fields.mantissa_bits);
  float value =
      static_cast<float>(significand) * power_of_two(larger(exponent, 1) - fields.bias - fields.mantissa_bits);
  if (magnitude > fields.largest || (fields.nan == sign && code == sign)) {
    value = bit_cast<float>(fields.infinity != 0 && magnitude == fields.infinity ? 0x7f800000 : 0x7fc00000);
  }
  return (code & sign) != 0 ? -value : value;
}

/// Rounds to nearest even and saturates, infinity included, as the OCP's saturating mode does.
template <number_format Format>
MFMAFRAG_HOST_DEVICE unsigned encode_small(float value) {
  static_assert(facts_of(Format).kind == number_kind::small_float);
  constexpr float_fields fields = fields_of(Format);
  constexpr unsigned sign = 1U << (bits_of(Format) - 1);
  const auto bits = bit_cast<unsigned>(value);
  const unsigned magnitude = bits & 0x7fffffff;
  if (magnitude > 0x7f800000) return fields.nan;

  // Subnormals share the lowest exponent and drop more bits. A carry out of the mantissa is the right code.
  const int biased = static_cast<int>(magnitude >> 23) - 127 + fields.bias;
  const int dropped = smaller(23 - fields.mantissa_bits + larger(1 - biased, 0), 25);
  const unsigned significand = (magnitude & 0x7fffff) | 0x800000;
  const unsigned kept = (significand + (1U << (dropped - 1)) - 1 + (significand >> dropped & 1)) >> dropped;
  const unsigned rounded = kept + (larger(biased - 1, 0) << fields.mantissa_bits);
  const unsigned code = rounded < fields.largest ? rounded : fields.largest;
  const bool keeps_sign = code != 0 || fields.nan != sign;  // FNUZ has no negative zero.
  return bits >> 31 != 0 && keeps_sign ? code | sign : code;
}

/// Rounds a float to nearest even in all but its lowest `Dropped` bits, which then mean nothing. NaN stays NaN.
template <int Dropped>
MFMAFRAG_HOST_DEVICE unsigned round_upper_bits(float value) {
  const auto bits = bit_cast<unsigned>(value);
  const unsigned rounded = bits + (1U << (Dropped - 1)) - 1 + (bits >> Dropped & 1);
  return is_nan(value) ? 0x7fffffff : rounded;
}

/// The same, with the dropped bits cleared.
template <int Dropped>
MFMAFRAG_HOST_DEVICE unsigned round_mantissa(float value) {
  return round_upper_bits<Dropped>(value) >> Dropped << Dropped;
}

/// The float on the odd side of an inexact double. Rounding it again gives what one rounding would have.
MFMAFRAG_HOST_DEVICE float round_to_odd(double value) {
  const auto nearest = static_cast<float>(value);
  const auto bits = bit_cast<unsigned>(nearest);
  const bool beyond = value > 0 ? nearest > value : nearest < value;
  return nearest == value || is_nan(value) ? nearest : bit_cast<float>((bits - beyond) | 1);
}

}  // namespace mfmafrag::detail
