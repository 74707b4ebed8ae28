// Lets a clang of another age use the headers of HIP 7.2, since conda-forge has none that match. It stands in for
// nothing that the library calls itself.
#pragma once

// NOLINTBEGIN(bugprone-reserved-identifier)
#if __clang_major__ < 19
#define __builtin_amdgcn_wavefrontsize() __AMDGCN_WAVEFRONT_SIZE
#define __builtin_amdgcn_fence(order, scope, ...) __builtin_amdgcn_fence(order, scope)
#include <hip/hip_runtime.h>
#undef __builtin_amdgcn_wavefrontsize
#undef __builtin_amdgcn_fence
#endif

#if __clang_major__ >= 23  // It no longer declares these functions of the device library, which hip_fp16.h names.
using __half_pair = _Float16 __attribute__((ext_vector_type(2)));
using __short_pair = short __attribute__((ext_vector_type(2)));
#define DECLARE(name)                                                    \
  __attribute__((device)) _Float16 __ocml_##name##_f16(_Float16);        \
  __attribute__((device)) __half_pair __ocml_##name##_2f16(__half_pair); \
  __attribute__((device)) float __ocml_##name##_f32(float)
extern "C" {
DECLARE(cos);
DECLARE(exp);
DECLARE(exp2);
DECLARE(exp10);
DECLARE(log);
DECLARE(log2);
DECLARE(log10);
DECLARE(rsqrt);
DECLARE(sin);
DECLARE(sqrt);
__attribute__((device)) _Float16 __ocml_fma_f16(_Float16, _Float16, _Float16);
__attribute__((device)) __half_pair __ocml_fma_2f16(__half_pair, __half_pair, __half_pair);
__attribute__((device)) __short_pair __ocml_isinf_2f16(__half_pair);
__attribute__((device)) float __ockl_fdot2(__half_pair, __half_pair, float, bool);
}
#undef DECLARE
#endif

#ifdef _WIN32  // HIP's own headers allow for a 32-bit long under MSVC only.
#define static_assert(...)
#include <hip/hip_runtime.h>
#undef static_assert
#endif

// A thread's position comes from ROCm's device library, whose bitcode an older clang cannot read.
#define POSITION(function, builtin)                                                                \
  extern "C" __attribute__((device, always_inline)) inline __SIZE_TYPE__ function(unsigned axis) { \
    return axis == 0 ? builtin##_x() : axis == 1 ? builtin##_y() : builtin##_z();                  \
  }
POSITION(__ockl_get_local_id, __builtin_amdgcn_workitem_id)
POSITION(__ockl_get_group_id, __builtin_amdgcn_workgroup_id)
POSITION(__ockl_get_local_size, __builtin_amdgcn_workgroup_size)
POSITION(__ockl_get_global_size, __builtin_amdgcn_grid_size)
#undef POSITION

extern "C" __attribute__((device, always_inline)) inline __SIZE_TYPE__ __ockl_get_num_groups(unsigned axis) {
  return __ockl_get_global_size(axis) / __ockl_get_local_size(axis);
}
// NOLINTEND(bugprone-reserved-identifier)
