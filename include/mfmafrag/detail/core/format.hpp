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

enum class number_kind { none, wide_float, small_float, signed_integer, unsigned_integer };

/// The codes of a float of 8 bits or fewer, without their sign.
struct float_fields {
  int mantissa_bits;
  int bias;
  unsigned largest;   // The code of the largest finite value.
  unsigned nan;       // The code that NaN encodes to. Formats without one take their largest value.
  unsigned infinity;  // The code of +infinity, or 0.

  MFMAFRAG_CONSTEXPR float_fields(int mantissa, int exponent_bias, unsigned largest_code, unsigned nan_code,
                                  unsigned infinity_code)
      : mantissa_bits(mantissa), bias(exponent_bias), largest(largest_code), nan(nan_code), infinity(infinity_code) {}
};

/// How the f8f6f4 instructions name the element formats of OCP's Microscaling.
enum class microscaling_code { none = -1, e4m3, e5m2, e2m3, e3m2, e2m1 };

/// All that the library knows of a format. One of the functions below makes it, and has no default arguments.
struct format_facts {
  const char* name;
  int bits;
  number_kind kind;
  number_format sum;  // Products of the format are summed in this.
  float_fields fields;
  microscaling_code microscaling;
};

MFMAFRAG_CONSTEXPR format_facts plain_format(const char* name, int bits, number_kind kind, number_format sum) {
  return {name, bits, kind, sum, {0, 0, 0, 0, 0}, microscaling_code::none};
}
MFMAFRAG_CONSTEXPR format_facts small_float_format(const char* name, int bits, float_fields fields,
                                                   microscaling_code code) {
  return {name, bits, number_kind::small_float, number_format::f32, fields, code};
}

MFMAFRAG_CONSTEXPR format_facts facts_of(number_format format) {
  using f = number_format;
  using kind = number_kind;
  using code = microscaling_code;
  switch (format) {
    case f::f64: return plain_format("f64", 64, kind::wide_float, f::f64);
    case f::f32: return plain_format("f32", 32, kind::wide_float, f::f32);
    case f::xf32: return plain_format("xf32", 32, kind::wide_float, f::f32);
    case f::f16: return plain_format("f16", 16, kind::wide_float, f::f32);
    case f::bf16: return plain_format("bf16", 16, kind::wide_float, f::f32);
    case f::fp8: return small_float_format("fp8", 8, {3, 7, 0x7e, 0x7f, 0}, code::e4m3);
    case f::bf8: return small_float_format("bf8", 8, {2, 15, 0x7b, 0x7f, 0x7c}, code::e5m2);
    case f::fp8_fnuz: return small_float_format("fp8_fnuz", 8, {3, 8, 0x7f, 0x80, 0}, code::none);
    case f::bf8_fnuz: return small_float_format("bf8_fnuz", 8, {2, 16, 0x7f, 0x80, 0}, code::none);
    case f::fp6: return small_float_format("fp6", 6, {3, 1, 0x1f, 0x1f, 0}, code::e2m3);
    case f::bf6: return small_float_format("bf6", 6, {2, 3, 0x1f, 0x1f, 0}, code::e3m2);
    case f::fp4: return small_float_format("fp4", 4, {1, 1, 0x7, 0x7, 0}, code::e2m1);
    case f::i32: return plain_format("i32", 32, kind::signed_integer, f::i32);
    case f::u32: return plain_format("u32", 32, kind::unsigned_integer, f::i32);
    case f::i8: return plain_format("i8", 8, kind::signed_integer, f::i32);
    case f::u8: return plain_format("u8", 8, kind::unsigned_integer, f::i32);
    case f::i4: return plain_format("i4", 4, kind::signed_integer, f::i32);
    case f::u4: return plain_format("u4", 4, kind::unsigned_integer, f::i32);
    case f::none: break;
  }
  // No fragment, pointer or conversion takes a format of no bits, so one that lacks a record is refused by all.
  return plain_format("none", 0, kind::none, f::none);
}

MFMAFRAG_CONSTEXPR bool is_unsigned(number_format format) {
  return facts_of(format).kind == number_kind::unsigned_integer;
}
MFMAFRAG_CONSTEXPR bool is_integer(number_format format) { return facts_of(format).sum == number_format::i32; }
MFMAFRAG_CONSTEXPR bool is_microscaling_element(number_format format) {
  return facts_of(format).microscaling != microscaling_code::none;
}
MFMAFRAG_CONSTEXPR float_fields fields_of(number_format format) { return facts_of(format).fields; }
MFMAFRAG_CONSTEXPR number_format sum_format_of(number_format input) { return facts_of(input).sum; }

/// The type in which products of a format are summed.
template <number_format Input>
using sum_type_of = conditional<sum_format_of(Input) == number_format::i32, int,
                                conditional<sum_format_of(Input) == number_format::f64, double, float>>;

}  // namespace detail

/// The format's name, as spelt in `number_format`.
/// @param format  Such as `format_of<float16_t>`.
MFMAFRAG_CONSTEXPR const char* name_of(number_format format) { return detail::facts_of(format).name; }

/// The bits that one value of the format takes.
MFMAFRAG_CONSTEXPR int bits_of(number_format format) { return detail::facts_of(format).bits; }

}  // namespace mfmafrag
