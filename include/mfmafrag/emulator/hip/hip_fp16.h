/// \file
/// `__half` and `__half2` on the emulator.
#pragma once

#include <cmath>
#include <type_traits>

#include "detail/half_functions.hpp"
#include "detail/language.hpp"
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

/// \cond
template <>
inline constexpr auto mfmafrag_emulator::detail::format_of<__half> = mfmafrag_emulator::detail::formats::f16;

inline float __half2float(__half value) { return static_cast<float>(mfmafrag_emulator::detail::wide(value)); }
inline __half __double2half(double value) { return mfmafrag_emulator::detail::narrowed<__half>(value); }
inline __half __float2half(float value) { return __double2half(value); }
inline __half __float2half_rn(float value) { return __double2half(value); }
inline __half __float2half_rz(float value) {
  return mfmafrag_emulator::detail::narrowed<__half>(value, mfmafrag_emulator::detail::rounding::toward_zero);
}
// Truncation rounds a negative number up already.
inline __half __float2half_ru(float value) {
  const __half truncated = __float2half_rz(value);
  const int step = __half2float(truncated) < value ? 1 : 0;
  return __builtin_bit_cast(__half, static_cast<unsigned short>(__builtin_bit_cast(unsigned short, truncated) + step));
}
inline __half __float2half_rd(float value) { return __float2half(-__half2float(__float2half_ru(-value))); }

// Whatever the suffix says, ROCm 7 truncates to an integer, and rounds an integer to the nearest half.
#define MFMAFRAG_EMULATOR_HALF_AND_INTEGER(name, Integer, suffix)              \
  inline Integer __half2##name##suffix(__half value) {                         \
    return mfmafrag_emulator::detail::saturated<Integer>(__half2float(value)); \
  }                                                                            \
  inline __half __##name##2half##suffix(Integer value) { return __double2half(static_cast<double>(value)); }
#define MFMAFRAG_EMULATOR_HALF_AND_INTEGERS(suffix)                  \
  MFMAFRAG_EMULATOR_HALF_AND_INTEGER(short, short, suffix)           \
  MFMAFRAG_EMULATOR_HALF_AND_INTEGER(ushort, unsigned short, suffix) \
  MFMAFRAG_EMULATOR_HALF_AND_INTEGER(int, int, suffix)               \
  MFMAFRAG_EMULATOR_HALF_AND_INTEGER(uint, unsigned, suffix)         \
  MFMAFRAG_EMULATOR_HALF_AND_INTEGER(ll, long long, suffix)          \
  MFMAFRAG_EMULATOR_HALF_AND_INTEGER(ull, unsigned long long, suffix)

MFMAFRAG_EMULATOR_HALF_AND_INTEGERS(_rn)
MFMAFRAG_EMULATOR_HALF_AND_INTEGERS(_rz)
MFMAFRAG_EMULATOR_HALF_AND_INTEGERS(_rd)
MFMAFRAG_EMULATOR_HALF_AND_INTEGERS(_ru)
#undef MFMAFRAG_EMULATOR_HALF_AND_INTEGERS
#undef MFMAFRAG_EMULATOR_HALF_AND_INTEGER

inline __half2 make_half2(__half low, __half high) { return {low, high}; }
inline __half2 __floats2half2_rn(float low, float high) { return {__float2half(low), __float2half(high)}; }
inline __half2 __float2half2_rn(float value) { return __floats2half2_rn(value, value); }
inline __half2 __float22half2_rn(float2 pair) { return __floats2half2_rn(pair.x, pair.y); }
inline float2 __half22float2(__half2 pair) { return {__half2float(pair.x), __half2float(pair.y)}; }

MFMAFRAG_EMULATOR_HALF_FUNCTIONS(__half, __half2, half, half2)

inline __half __hmax_nan(__half a, __half b) { return __hisnan(a) ? a : __hisnan(b) ? b : __hmax(a, b); }
inline __half __hmin_nan(__half a, __half b) { return __hisnan(a) ? a : __hisnan(b) ? b : __hmin(a, b); }

#ifndef __HIP_NO_HALF_OPERATORS__
MFMAFRAG_EMULATOR_OPERATORS(__half, __half2float, __float2half)
MFMAFRAG_EMULATOR_PAIR_OPERATORS(__half2)
#endif
/// \endcond
