// rocwmma::numeric_limits. It is std's, with the narrow floating-point types added; under hipRTC it stands alone.
#pragma once

#include "../aliases.hpp"

#ifndef __HIPCC_RTC__
#include <limits>
#endif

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
  static constexpr T(min)() noexcept { return decode(one << Mantissa); }
  static constexpr T epsilon() noexcept { return decode((Bias - Mantissa) * (one << Mantissa)); }
  static constexpr T(max)() noexcept { return decode(Largest); }
  static constexpr T lowest() noexcept { return decode(Largest | one << (8 * sizeof(T) - 1 - Unused)); }
  static constexpr T infinity() noexcept { return decode(Infinite ? Largest + 1 : 0); }
  static constexpr T quiet_NaN() noexcept { return decode(NotANumber); }
  static constexpr T signaling_NaN() noexcept { return decode(Infinite ? Largest + 2 : NotANumber); }

 private:
  static constexpr uint64_t one = 1;
  static constexpr T decode(uint64_t code) { return __builtin_bit_cast(T, static_cast<Bits>(code << Unused)); }
};

template <class T>
using half_limits = float_limits<T, uint16_t, 10, 15, 0x7bff, 0x7e00, true>;

}  // namespace rocwmma::detail

#ifdef __HIPCC_RTC__
namespace rocwmma {

template <class T>
struct numeric_limits {
  static_assert(__is_integral(T), "rocwmma::numeric_limits takes an integer or one of rocWMMA's element types");
  static constexpr bool is_specialized = true;
  static constexpr bool is_signed = __is_signed(T);
  static constexpr bool is_integer = true;
  static constexpr bool is_exact = true;
  static constexpr bool has_infinity = false;
  static constexpr bool has_quiet_NaN = false;
  static constexpr bool has_signaling_NaN = false;
  static constexpr int radix = 2;
  static constexpr int digits = __is_same(T, bool) ? 1 : 8 * sizeof(T) - is_signed;

  static constexpr T(max)() noexcept { return static_cast<T>(~uint64_t{0} >> (64 - digits)); }
  static constexpr T(min)() noexcept { return is_signed ? -(max)() - 1 : 0; }
  static constexpr T lowest() noexcept { return (min)(); }
  static constexpr T epsilon() noexcept { return 0; }
};
template <>
struct numeric_limits<float> : detail::float_limits<float, uint32_t, 23, 127, 0x7f7fffff, 0x7fc00000, true> {};
template <>
struct numeric_limits<double>
    : detail::float_limits<double, uint64_t, 52, 1023, 0x7fefffffffffffff, 0x7ff8000000000000, true> {};
#else
namespace rocwmma {
using std::numeric_limits;
}  // namespace rocwmma

// NOLINTNEXTLINE(bugprone-std-namespace-modification)
namespace std {
#endif

#if defined(__HIPCC_RTC__) || !defined(__STDCPP_FLOAT16_T__)
template <>  // NOLINTNEXTLINE(bugprone-std-namespace-modification)
struct numeric_limits<_Float16> : rocwmma::detail::half_limits<_Float16> {};
#endif
#if !ROCWMMA_NO_HALF
template <>
struct numeric_limits<__half> : rocwmma::detail::half_limits<__half> {};
#endif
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

}  // namespace std
