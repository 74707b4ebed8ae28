// rocWMMA's names for element types. The narrow ones are HIP's own, as users pass pointers to those.
#pragma once

#include "config.hpp"

#include "../../../types.hpp"

#ifndef __HIPCC_RTC__
#include <hip/hip_bfloat16.h>
#include <hip/hip_fp16.h>
#include <hip/hip_fp8.h>

#include <cstdint>
#endif

using hip_fp8_e4m3 = __hip_fp8_e4m3;
using hip_fp8_e5m2 = __hip_fp8_e5m2;
using hip_fp8_e4m3_fnuz = __hip_fp8_e4m3_fnuz;
using hip_fp8_e5m2_fnuz = __hip_fp8_e5m2_fnuz;

namespace rocwmma {

using mfmafrag::float16_t;
using mfmafrag::xfloat32_t;
#if !ROCWMMA_NO_HALF
using hfloat16_t = __half;
#endif
using bfloat16_t = hip_bfloat16;
using float32_t = float;
using float64_t = double;
using float8_t = hip_fp8_e4m3;
using bfloat8_t = hip_fp8_e5m2;
using float8_fnuz_t = hip_fp8_e4m3_fnuz;
using bfloat8_fnuz_t = hip_fp8_e5m2_fnuz;

using int8_t = __INT8_TYPE__;
using int16_t = __INT16_TYPE__;
using int32_t = __INT32_TYPE__;
using int64_t = __INT64_TYPE__;
using uint8_t = __UINT8_TYPE__;
using uint16_t = __UINT16_TYPE__;
using uint32_t = __UINT32_TYPE__;
using uint64_t = __UINT64_TYPE__;
using size_t = __SIZE_TYPE__;
using index_t = int32_t;

/// A `static_cast` that also works where a build has turned off the conversions of `__half`.
template <class To, class From>
MFMAFRAG_HOST_DEVICE To convert(const From& value) {
  if constexpr (__is_class(To)) {
    return mfmafrag::convert_value<To>(value);
  } else if constexpr (__is_class(From)) {
    return static_cast<To>(mfmafrag::convert_value<float>(value));
  } else {
    return static_cast<To>(value);
  }
}

}  // namespace rocwmma
