// The number formats that matrix instructions read and write.
#pragma once

#include "config.hpp"

namespace mfmafrag {

/// A number format, apart from any C++ type that holds it.
enum class number_format {
  none,      ///< Not an element type.
  f64,       ///< IEEE binary64.
  f32,       ///< IEEE binary32.
  xf32,      ///< binary32 of which a product reads 10 mantissa bits; NVIDIA's tf32.
  f16,       ///< IEEE binary16.
  bf16,      ///< The upper half of binary32.
  fp8,       ///< OCP E4M3.
  bf8,       ///< OCP E5M2.
  fp8_fnuz,  ///< E4M3 as on gfx942: no infinity, no negative zero, one NaN.
  bf8_fnuz,  ///< E5M2 as on gfx942.
  fp6,       ///< OCP E2M3.
  bf6,       ///< OCP E3M2.
  fp4,       ///< OCP E2M1.
  i32,       ///< Signed 32-bit integer.
  u32,       ///< Unsigned 32-bit integer.
  i8,        ///< Signed 8-bit integer.
  u8,        ///< Unsigned 8-bit integer.
  i4,        ///< Signed 4-bit integer.
  u4,        ///< Unsigned 4-bit integer.
};

namespace detail {

struct format_facts {
  const char* name;
  int bits;
};

MFMAFRAG_CONSTEXPR format_facts facts_of(number_format format) {
  constexpr format_facts table[] = {{"none", 0},  {"f64", 64}, {"f32", 32}, {"xf32", 32},    {"f16", 16},
                                    {"bf16", 16}, {"fp8", 8},  {"bf8", 8},  {"fp8_fnuz", 8}, {"bf8_fnuz", 8},
                                    {"fp6", 6},   {"bf6", 6},  {"fp4", 4},  {"i32", 32},     {"u32", 32},
                                    {"i8", 8},    {"u8", 8},   {"i4", 4},   {"u4", 4}};
  return table[static_cast<int>(format)];
}

MFMAFRAG_CONSTEXPR bool is_integer(number_format format) { return format >= number_format::i32; }
MFMAFRAG_CONSTEXPR bool is_unsigned(number_format format) {
  return format == number_format::u32 || format == number_format::u8 || format == number_format::u4;
}
MFMAFRAG_CONSTEXPR bool is_microscaling_element(number_format format) {
  return format == number_format::fp8 || format == number_format::bf8 ||
         (format >= number_format::fp6 && format <= number_format::fp4);
}

}  // namespace detail

/// The format's name, as spelt in `number_format`.
MFMAFRAG_CONSTEXPR const char* name_of(number_format format) { return detail::facts_of(format).name; }

/// The bits that one value of the format takes.
MFMAFRAG_CONSTEXPR int bits_of(number_format format) { return detail::facts_of(format).bits; }

}  // namespace mfmafrag
