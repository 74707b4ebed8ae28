// std::numeric_limits and stream output for the narrow floating-point types. hipRTC has neither.
#pragma once

#include "types.hpp"

#ifndef __HIPCC_RTC__
#include <cfloat>
#include <cmath>
#include <limits>
#include <ostream>
#include <type_traits>

namespace rocwmma::detail {

// `Largest` and `NotANumber` are codes. `Unused` counts the low bits that the format ignores.
template <class T, class Bits, int Mantissa, int Bias, Bits Largest, Bits NotANumber, bool Infinite, int Unused = 0>
struct float_limits {
  static constexpr bool is_specialized = true;
  static constexpr bool is_signed = true;
  static constexpr bool is_integer = false;
  static constexpr bool is_exact = false;
  static constexpr bool has_infinity = Infinite;
  static constexpr bool has_quiet_NaN = true;
  static constexpr bool has_signaling_NaN = Infinite;
  static constexpr int radix = 2;
  static constexpr int digits = Mantissa + 1;

  static constexpr T denorm_min() noexcept { return decode(1); }
  // The parentheses keep out the macros of windows.h.
  static constexpr T(min)() noexcept { return decode(1 << Mantissa); }
  static constexpr T epsilon() noexcept { return decode((Bias - Mantissa) << Mantissa); }
  static constexpr T(max)() noexcept { return decode(Largest); }
  static constexpr T lowest() noexcept { return decode(Largest | 1U << (8 * sizeof(T) - 1 - Unused)); }
  static constexpr T infinity() noexcept { return decode(Infinite ? Largest + 1 : 0); }
  static constexpr T quiet_NaN() noexcept { return decode(NotANumber); }
  static constexpr T signaling_NaN() noexcept { return decode(Infinite ? Largest + 2 : NotANumber); }

 private:
  static constexpr T decode(unsigned code) { return __builtin_bit_cast(T, static_cast<Bits>(code << Unused)); }
};

template <class T>
using half_limits = float_limits<T, uint16_t, 10, 15, 0x7bff, 0x7e00, true>;

template <class T>
inline constexpr bool lacks_stream_output =
    mfmafrag::format_of<T> == mfmafrag::number_format::f16 || std::is_same_v<T, float8_t> ||
    std::is_same_v<T, bfloat8_t> || std::is_same_v<T, float8_fnuz_t> || std::is_same_v<T, bfloat8_fnuz_t>;

}  // namespace rocwmma::detail

// _Float16 has no namespace of its own in which lookup could find an operator.
// NOLINTBEGIN(bugprone-std-namespace-modification)
namespace std {

#ifndef __STDCPP_FLOAT16_T__
template <>
struct numeric_limits<_Float16> : rocwmma::detail::half_limits<_Float16> {};
#endif
template <>
struct numeric_limits<__half> : rocwmma::detail::half_limits<__half> {};
template <>
struct numeric_limits<hip_bfloat16>
    : rocwmma::detail::float_limits<hip_bfloat16, uint16_t, 7, 127, 0x7f7f, 0x7fc0, true> {};
template <>
struct numeric_limits<rocwmma::xfloat32_t>
    : rocwmma::detail::float_limits<rocwmma::xfloat32_t, uint32_t, 10, 127, 0x3fbff, 0x3fe00, true, 13> {};
template <>
struct numeric_limits<hip_fp8_e4m3> : rocwmma::detail::float_limits<hip_fp8_e4m3, uint8_t, 3, 7, 0x7e, 0x7f, false> {};
template <>
struct numeric_limits<hip_fp8_e5m2> : rocwmma::detail::float_limits<hip_fp8_e5m2, uint8_t, 2, 15, 0x7b, 0x7e, true> {};
template <>
struct numeric_limits<hip_fp8_e4m3_fnuz>
    : rocwmma::detail::float_limits<hip_fp8_e4m3_fnuz, uint8_t, 3, 8, 0x7f, 0x80, false> {};
template <>
struct numeric_limits<hip_fp8_e5m2_fnuz>
    : rocwmma::detail::float_limits<hip_fp8_e5m2_fnuz, uint8_t, 2, 16, 0x7f, 0x80, false> {};

template <class T, enable_if_t<rocwmma::detail::lacks_stream_output<T>, int> = 0>
ostream& operator<<(ostream& stream, const T& value) {
  return stream << rocwmma::convert<float>(value);
}

}  // namespace std
// NOLINTEND(bugprone-std-namespace-modification)
#endif
