/// \file
/// `__half` and `__half2` on the emulator.
#pragma once

#include <cmath>
#include <type_traits>

#include "detail/language.hpp"
#include "detail/small_float.hpp"
#include "hip_vector_types.h"

/// The bits of a `__half`.
struct __half_raw {
  unsigned short x;
};

/// IEEE binary16. As in HIP, `__HIP_NO_HALF_CONVERSIONS__` and `__HIP_NO_HALF_OPERATORS__` remove its
/// conversions and its operators.
struct __half {
  __half() = default;
  constexpr __half(const __half_raw& raw) : __x(raw.x) {}
  constexpr operator __half_raw() const { return {__x}; }

#ifndef __HIP_NO_HALF_CONVERSIONS__
  template <class T, mfmafrag_emulator::detail::if_number<T> = 0>
  __half(T value)
      : __x(mfmafrag_emulator::detail::narrow(mfmafrag_emulator::detail::formats::f16, static_cast<double>(value))) {}
  template <class T, mfmafrag_emulator::detail::if_number<T> = 0>
  operator T() const {
    return static_cast<T>(mfmafrag_emulator::detail::widen(mfmafrag_emulator::detail::formats::f16, __x));
  }
#endif

  unsigned short __x;  ///< The bits.
};

/// Two `__half` values in one register.
struct alignas(4) __half2 {
  __half2() = default;
  constexpr __half2(const __half& low, const __half& high) : x(low), y(high) {}
  __half x;  ///< The low half.
  __half y;  ///< The high half.
};

using half = __half;
using half2 = __half2;

inline __half __ushort_as_half(unsigned short bits) { return __half_raw{bits}; }
inline __half __short_as_half(short bits) { return __half_raw{static_cast<unsigned short>(bits)}; }
inline unsigned short __half_as_ushort(__half value) { return value.__x; }
inline short __half_as_short(__half value) { return static_cast<short>(value.__x); }

inline float __half2float(__half value) {
  return mfmafrag_emulator::detail::widen(mfmafrag_emulator::detail::formats::f16, value.__x);
}
inline __half __double2half(double value) {
  return __half_raw{mfmafrag_emulator::detail::narrow(mfmafrag_emulator::detail::formats::f16, value)};
}
inline __half __float2half(float value) { return __double2half(value); }
inline __half __float2half_rn(float value) { return __double2half(value); }
inline __half __int2half_rn(int value) { return __double2half(value); }

inline __half2 make_half2(__half low, __half high) { return {low, high}; }
inline __half2 __halves2half2(__half low, __half high) { return {low, high}; }
inline __half2 __half2half2(__half value) { return {value, value}; }
inline __half2 __floats2half2_rn(float low, float high) { return {__float2half(low), __float2half(high)}; }
inline __half2 __float2half2_rn(float value) { return __floats2half2_rn(value, value); }
inline __half2 __float22half2_rn(float2 pair) { return __floats2half2_rn(pair.x, pair.y); }
inline float2 __half22float2(__half2 pair) { return {__half2float(pair.x), __half2float(pair.y)}; }
inline __half __low2half(__half2 pair) { return pair.x; }
inline __half __high2half(__half2 pair) { return pair.y; }
inline float __low2float(__half2 pair) { return __half2float(pair.x); }
inline float __high2float(__half2 pair) { return __half2float(pair.y); }

// float has more than twice the precision, so one operation in float and a second rounding are exact.
inline __half __hadd(__half a, __half b) { return __float2half(__half2float(a) + __half2float(b)); }
inline __half __hsub(__half a, __half b) { return __float2half(__half2float(a) - __half2float(b)); }
inline __half __hmul(__half a, __half b) { return __float2half(__half2float(a) * __half2float(b)); }
inline __half __hdiv(__half a, __half b) { return __float2half(__half2float(a) / __half2float(b)); }
inline __half __hfma(__half a, __half b, __half c) {
  return __double2half(static_cast<double>(__half2float(a)) * __half2float(b) + __half2float(c));
}
inline __half __hneg(__half value) { return __float2half(-__half2float(value)); }
inline __half __habs(__half value) { return __float2half(std::fabs(__half2float(value))); }
inline __half __hmax(__half a, __half b) { return __float2half(std::fmax(__half2float(a), __half2float(b))); }
inline __half __hmin(__half a, __half b) { return __float2half(std::fmin(__half2float(a), __half2float(b))); }
inline __half hexp(__half value) { return __float2half(std::exp(__half2float(value))); }
inline __half hsqrt(__half value) { return __float2half(std::sqrt(__half2float(value))); }
inline bool __heq(__half a, __half b) { return __half2float(a) == __half2float(b); }
inline bool __hne(__half a, __half b) { return std::islessgreater(__half2float(a), __half2float(b)); }
inline bool __hlt(__half a, __half b) { return __half2float(a) < __half2float(b); }
inline bool __hle(__half a, __half b) { return __half2float(a) <= __half2float(b); }
inline bool __hgt(__half a, __half b) { return __hlt(b, a); }
inline bool __hge(__half a, __half b) { return __hle(b, a); }
inline bool __hisnan(__half value) { return std::isnan(__half2float(value)); }
inline bool __hisinf(__half value) { return std::isinf(__half2float(value)); }

inline __half2 __hadd2(__half2 a, __half2 b) { return {__hadd(a.x, b.x), __hadd(a.y, b.y)}; }
inline __half2 __hsub2(__half2 a, __half2 b) { return {__hsub(a.x, b.x), __hsub(a.y, b.y)}; }
inline __half2 __hmul2(__half2 a, __half2 b) { return {__hmul(a.x, b.x), __hmul(a.y, b.y)}; }
inline __half2 __hfma2(__half2 a, __half2 b, __half2 c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; }

#ifndef __HIP_NO_HALF_OPERATORS__
MFMAFRAG_EMULATOR_OPERATORS(__half, __half2float, __float2half)
inline __half2 operator+(__half2 a, __half2 b) { return __hadd2(a, b); }
inline __half2 operator-(__half2 a, __half2 b) { return __hsub2(a, b); }
inline __half2 operator*(__half2 a, __half2 b) { return __hmul2(a, b); }
#endif
