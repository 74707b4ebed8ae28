/// \file
/// `__hip_bfloat16` and `__hip_bfloat162` on the emulator.
#pragma once

#include <cmath>

#include "detail/half_functions.hpp"
#include "hip_vector_types.h"

/// The bits of a `__hip_bfloat16`.
struct __hip_bfloat16_raw {
  unsigned short x;
};

/// HIP's current bfloat16 class.
struct __hip_bfloat16 {
  __hip_bfloat16() = default;
  constexpr __hip_bfloat16(const __hip_bfloat16_raw& raw) : __x(raw.x) {}
  constexpr operator __hip_bfloat16_raw() const { return {__x}; }

  template <class T, mfmafrag_emulator::detail::if_number<T> = 0>
  __hip_bfloat16(T value) : __x(mfmafrag_emulator::detail::narrow(format, static_cast<double>(value))) {}
  template <class T, mfmafrag_emulator::detail::if_number<T> = 0>
  operator T() const {
    return static_cast<T>(mfmafrag_emulator::detail::widen(format, __x));
  }

 private:
  static constexpr auto format = mfmafrag_emulator::detail::formats::bf16;
  unsigned short __x;
};

/// Two `__hip_bfloat16` values in one register.
struct alignas(4) __hip_bfloat162 {
  __hip_bfloat162() = default;
  constexpr __hip_bfloat162(const __hip_bfloat16& low, const __hip_bfloat16& high) : x(low), y(high) {}
  __hip_bfloat16 x;  ///< The low half.
  __hip_bfloat16 y;  ///< The high half.
};

inline float __bfloat162float(__hip_bfloat16 value) { return value; }
inline __hip_bfloat16 __float2bfloat16(float value) { return value; }
inline __hip_bfloat16 __double2bfloat16(double value) { return value; }
inline __hip_bfloat162 __float22bfloat162_rn(float2 pair) { return {pair.x, pair.y}; }
inline float2 __bfloat1622float2(__hip_bfloat162 pair) { return {pair.x, pair.y}; }

/// \cond
template <>
inline constexpr auto mfmafrag_emulator::detail::format_of<__hip_bfloat16> = mfmafrag_emulator::detail::formats::bf16;

inline __hip_bfloat16 __int2bfloat16_rn(int value) {
  return mfmafrag_emulator::detail::narrowed<__hip_bfloat16>(value);
}

MFMAFRAG_EMULATOR_HALF_FUNCTIONS(__hip_bfloat16, __hip_bfloat162, bfloat16, bfloat162)
MFMAFRAG_EMULATOR_OPERATORS(__hip_bfloat16, __bfloat162float, __float2bfloat16)
MFMAFRAG_EMULATOR_PAIR_OPERATORS(__hip_bfloat162)
/// \endcond
