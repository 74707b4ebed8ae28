/// @file
/// Element types, and conversion between them.
#pragma once

#include "detail/core/small_float.hpp"
#include "detail/isa/amd/half_registers.hpp"
#include "detail/isa/runtime.hpp"

/// @cond
// The vendors' types are elements too. Only their bits are used, so their heavy headers need not be read,
// and it does not matter whether a build disables their operators.
// NOLINTBEGIN(bugprone-reserved-identifier)
struct __half;
#ifdef MFMAFRAG_NVIDIA  // Portable code often aliases the other vendor's names.
struct __nv_bfloat16;
struct __nv_fp8_e4m3;
struct __nv_fp8_e5m2;
#else
struct hip_bfloat16;
struct __hip_bfloat16;
struct __hip_fp8_e4m3;
struct __hip_fp8_e5m2;
struct __hip_fp8_e4m3_fnuz;
struct __hip_fp8_e5m2_fnuz;
#endif
// NOLINTEND(bugprone-reserved-identifier)
/// @endcond

namespace mfmafrag {

/// The number format of an element type `T`, or `number_format::none` for any other type.
template <class T>
inline constexpr number_format format_of = number_format::none;

template <class To, class From>
MFMAFRAG_HOST_DEVICE To convert_value(From value);

/// A floating-point `Format` that C++ lacks. It converts to and from `float`, in which its arithmetic is done.
template <number_format Format>
struct narrow_float {
  /// The encoded value, in the lowest bits.
  detail::conditional<(bits_of(Format) > 16), unsigned,
                      detail::conditional<(bits_of(Format) > 8), unsigned short, unsigned char>>
      bits;

  narrow_float() = default;
  /// Rounds `value` as `convert_value` does.
  template <class From, class = decltype(static_cast<double>(From()))>
  MFMAFRAG_HOST_DEVICE narrow_float(From value) : bits(convert_value<narrow_float>(value).bits) {}
  /// The exact value.
  MFMAFRAG_HOST_DEVICE operator float() const { return convert_value<float>(*this); }

  /// Adds in `float` and rounds.
  MFMAFRAG_HOST_DEVICE narrow_float& operator+=(float other) { return *this = *this + other; }
  /// Subtracts in `float` and rounds.
  MFMAFRAG_HOST_DEVICE narrow_float& operator-=(float other) { return *this = *this - other; }
  /// Multiplies in `float` and rounds.
  MFMAFRAG_HOST_DEVICE narrow_float& operator*=(float other) { return *this = *this * other; }
  /// Divides in `float` and rounds.
  MFMAFRAG_HOST_DEVICE narrow_float& operator/=(float other) { return *this = *this / other; }
};

#ifdef MFMAFRAG_NVIDIA
using float16_t = __half;  // nvcc has no _Float16 in device code.
#else
using float16_t = _Float16;  ///< IEEE binary16: `_Float16`, or `__half` under nvcc.
#endif
using bfloat16_t = narrow_float<number_format::bf16>;          ///< bfloat16.
using xfloat32_t = narrow_float<number_format::xf32>;          ///< A float of 10 mantissa bits; NVIDIA's tf32.
using float8_t = narrow_float<number_format::fp8>;             ///< OCP E4M3.
using bfloat8_t = narrow_float<number_format::bf8>;            ///< OCP E5M2.
using float8_fnuz_t = narrow_float<number_format::fp8_fnuz>;   ///< gfx942's E4M3.
using bfloat8_fnuz_t = narrow_float<number_format::bf8_fnuz>;  ///< gfx942's E5M2.

/// @cond
template <number_format Format>
inline constexpr number_format format_of<narrow_float<Format>> = Format;

#define MFMAFRAG_ELEMENT(type, format) \
  template <>                          \
  inline constexpr number_format format_of<type> = number_format::format
MFMAFRAG_ELEMENT(double, f64);
MFMAFRAG_ELEMENT(float, f32);
MFMAFRAG_ELEMENT(int, i32);
MFMAFRAG_ELEMENT(unsigned, u32);
MFMAFRAG_ELEMENT(signed char, i8);
MFMAFRAG_ELEMENT(unsigned char, u8);
MFMAFRAG_ELEMENT(::__half, f16);
#ifdef MFMAFRAG_NVIDIA
MFMAFRAG_ELEMENT(::__nv_bfloat16, bf16);
MFMAFRAG_ELEMENT(::__nv_fp8_e4m3, fp8);
MFMAFRAG_ELEMENT(::__nv_fp8_e5m2, bf8);
#else
MFMAFRAG_ELEMENT(_Float16, f16);
MFMAFRAG_ELEMENT(::hip_bfloat16, bf16);
MFMAFRAG_ELEMENT(::__hip_bfloat16, bf16);
MFMAFRAG_ELEMENT(::__hip_fp8_e4m3, fp8);
MFMAFRAG_ELEMENT(::__hip_fp8_e5m2, bf8);
MFMAFRAG_ELEMENT(::__hip_fp8_e4m3_fnuz, fp8_fnuz);
MFMAFRAG_ELEMENT(::__hip_fp8_e5m2_fnuz, bf8_fnuz);
#endif
#if defined(MFMAFRAG_HIP_COMPILER)
MFMAFRAG_ELEMENT(__bf16, bf16);
#endif
#undef MFMAFRAG_ELEMENT
/// @endcond

namespace detail {

#ifdef MFMAFRAG_NVIDIA
MFMAFRAG_HOST_DEVICE float from_half(float16_t value) { return __half2float(value); }
MFMAFRAG_HOST_DEVICE float16_t to_half(float value) { return __float2half_rn(value); }
#else
MFMAFRAG_HOST_DEVICE float from_half(float16_t value) { return static_cast<float>(value); }
MFMAFRAG_HOST_DEVICE float16_t to_half(float value) { return static_cast<float16_t>(unfused(value)); }
#endif

/// The value in a built-in type that holds it exactly.
template <class T>
MFMAFRAG_HOST_DEVICE auto exact_value(T value) {
  constexpr number_format format = format_of<T>;
  if constexpr (format == number_format::f16) {
    return detail::from_half(detail::bit_cast<float16_t>(value));
  } else if constexpr (format == number_format::bf16) {
    return detail::bit_cast<float>(static_cast<unsigned>(detail::bit_cast<unsigned short>(value)) << 16);
  } else if constexpr (format == number_format::xf32) {
    return detail::bit_cast<float>(detail::bit_cast<unsigned>(value) >> 13 << 13);  // The bits that a product reads.
  } else if constexpr (format == number_format::f32 || is_integer(format)) {
    return +value;
  } else if constexpr (format == number_format::f64 || format == number_format::none) {
    return static_cast<double>(value);
  } else {
    return decode_small<format>(detail::bit_cast<unsigned char>(value));
  }
}

template <class To, class Wide>
MFMAFRAG_HOST_DEVICE To saturate_to_integer(Wide value) {
  constexpr int bits = bits_of(format_of<To>);
  constexpr long long lowest = is_unsigned(format_of<To>) ? 0 : -(1LL << (bits - 1));
  constexpr long long highest = lowest + (1LL << bits) - 1;
  if constexpr (is_integer(format_of<Wide>) || is_same<Wide, long long>) {
    const long long exact = value;
    return static_cast<To>(exact < lowest ? lowest : exact > highest ? highest : exact);
  } else {
    if (is_nan(value)) return 0;
    if (value <= static_cast<Wide>(lowest)) return static_cast<To>(lowest);
    if (value >= static_cast<Wide>(highest)) return static_cast<To>(highest);
    if constexpr (is_same<Wide, float>) {
      return static_cast<To>(rintf(value));
    } else {
      return static_cast<To>(rint(value));
    }
  }
}

template <class To>
MFMAFRAG_HOST_DEVICE To narrow(float value) {
  constexpr number_format format = format_of<To>;
  if constexpr (format == number_format::f16) {
    return detail::bit_cast<To>(to_half(value));
  } else if constexpr (format == number_format::bf16) {
    return detail::bit_cast<To>(static_cast<unsigned short>(round_mantissa<16>(value) >> 16));
  } else if constexpr (format == number_format::xf32) {
    return detail::bit_cast<To>(round_mantissa<13>(value));
  } else {
    return detail::bit_cast<To>(static_cast<unsigned char>(encode_small<format>(value)));
  }
}

}  // namespace detail

/// Converts any number to an element type, the same way on the host and on every target.
///
/// It rounds once, to nearest even. Integers and floats of 8 bits or fewer saturate, and NaN becomes the
/// integer 0.
///
/// @tparam To    An element type.
/// @param value  Of any element type or arithmetic type.
template <class To, class From>
MFMAFRAG_HOST_DEVICE To convert_value(From value) {
  constexpr number_format format = format_of<To>;
  static_assert(format != number_format::none, "mfmafrag: convert_value converts to element types only");
  if constexpr (format == format_of<From>) {
    return detail::bit_cast<To>(value);
  } else if constexpr (detail::is_integer(format)) {
    return detail::saturate_to_integer<To>(detail::exact_value(value));
  } else if constexpr (format == number_format::f64 || format == number_format::f32) {
    return static_cast<To>(detail::exact_value(value));
  } else if constexpr (detail::is_same<decltype(detail::exact_value(value)), float>) {
    return detail::narrow<To>(detail::exact_value(value));
  } else if constexpr (detail::is_integer(format_of<From>) && sizeof(From) == 1) {
    return detail::narrow<To>(static_cast<float>(detail::exact_value(value)));
  } else {
    return detail::narrow<To>(detail::round_to_odd(detail::exact_value(value)));
  }
}

}  // namespace mfmafrag
