/// \file
/// HIP's four 8-bit floating-point classes on the emulator. As in HIP, they saturate finite values.
#pragma once

#include "detail/small_float.hpp"
#include "hip_bf16.h"
#include "hip_fp16.h"

// As in HIP's host pass, both kinds exist.
#define HIP_FP8_TYPE_FNUZ 1
#define HIP_FP8_TYPE_OCP 1

using __hip_fp8_storage_t = unsigned char;

enum __hip_fp8_interpretation_t : int { __HIP_E4M3, __HIP_E5M2, __HIP_E4M3_FNUZ, __HIP_E5M2_FNUZ };
enum __hip_saturation_t : int { __HIP_NOSAT, __HIP_SATFINITE };

namespace mfmafrag_emulator::detail {

inline constexpr number_format fp8_formats[] = {formats::e4m3, formats::e5m2, formats::e4m3_fnuz, formats::e5m2_fnuz};

namespace global {

inline __hip_fp8_storage_t __hip_cvt_double_to_fp8(double value, __hip_saturation_t saturation,
                                                   __hip_fp8_interpretation_t format) {
  const rounding mode = saturation == __HIP_SATFINITE ? rounding::saturating : rounding::nearest_even;
  return static_cast<__hip_fp8_storage_t>(encode(fp8_formats[format], value, mode));
}

inline __hip_fp8_storage_t __hip_cvt_float_to_fp8(float value, __hip_saturation_t saturation,
                                                  __hip_fp8_interpretation_t format) {
  return __hip_cvt_double_to_fp8(value, saturation, format);
}

inline __half_raw __hip_cvt_fp8_to_halfraw(__hip_fp8_storage_t code, __hip_fp8_interpretation_t format) {
  return {narrow(formats::f16, decode(fp8_formats[format], code))};
}

}  // namespace global
}  // namespace mfmafrag_emulator::detail

#define MFMAFRAG_EMULATOR_FP8(name, format)                                                                         \
  struct name {                                                                                                     \
    name() = default;                                                                                               \
    template <class T, mfmafrag_emulator::detail::if_number<T> = 0>                                                 \
    name(T value) : __x(__hip_cvt_double_to_fp8(static_cast<double>(value), __HIP_SATFINITE, format)) {}            \
    name(__half value) : name(__half2float(value)) {}                                                               \
    name(__hip_bfloat16 value) : name(__bfloat162float(value)) {}                                                   \
    template <class T, mfmafrag_emulator::detail::if_number<T> = 0>                                                 \
    operator T() const {                                                                                            \
      return static_cast<T>(mfmafrag_emulator::detail::widen(mfmafrag_emulator::detail::fp8_formats[format], __x)); \
    }                                                                                                               \
    operator __half() const { return __float2half(*this); }                                                         \
    operator __hip_bfloat16() const { return __float2bfloat16(*this); }                                             \
    __hip_fp8_storage_t __x;                                                                                        \
  };

MFMAFRAG_EMULATOR_FP8(__hip_fp8_e4m3, __HIP_E4M3)
MFMAFRAG_EMULATOR_FP8(__hip_fp8_e5m2, __HIP_E5M2)
MFMAFRAG_EMULATOR_FP8(__hip_fp8_e4m3_fnuz, __HIP_E4M3_FNUZ)
MFMAFRAG_EMULATOR_FP8(__hip_fp8_e5m2_fnuz, __HIP_E5M2_FNUZ)
#undef MFMAFRAG_EMULATOR_FP8
