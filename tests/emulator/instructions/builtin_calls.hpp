// Every matrix builtin of the target, with the register counts of A, B and C in clang 22's declaration.
#pragma once

#include <hip/hip_runtime.h>

#include "product_check.hpp"

namespace instructions {

template <int Count>
struct words {
  std::uint32_t word[Count];
};

struct builtin {
  const char* name;
  wave_call call;
};

using lane_call = void (*)(lane_registers& lane, const modifiers& options);

inline __global__ void run_in_lanes(lane_call call, lane_registers* lanes, modifiers options) {
  call(lanes[threadIdx.x], options);
}

inline void run_in_wave(lane_call call, lane_registers* lanes, const modifiers& options) {
  hipLaunchKernelGGL(run_in_lanes, 1, __builtin_amdgcn_wavefrontsize(), 0, nullptr, call, lanes, options);
}

#define CALL(name, a_count, b_count, c_count, arguments)                 \
  {#name, [](lane_registers* lanes, const modifiers& options) {          \
     run_in_wave(                                                        \
         [](lane_registers& lane, [[maybe_unused]] const modifiers& o) { \
           words<a_count> a;                                             \
           words<b_count> b;                                             \
           words<c_count> c;                                             \
           memcpy(&a, lane.a, sizeof(a));                                \
           memcpy(&b, lane.b, sizeof(b));                                \
           memcpy(&c, lane.c, sizeof(c));                                \
           const auto d = __builtin_amdgcn_##name(arguments);            \
           memcpy(lane.d, &d, sizeof(d));                                \
         },                                                              \
         lanes, options);                                                \
   }}

#define MFMA a, b, c, o.cbsz, o.abid, o.blgp
#define SMFMAC a, b, c, lane.indices, o.cbsz, o.abid
#define SCALED_MFMA                                                                                     \
  a, b, c, o.a_format, o.b_format, o.scale_selector, static_cast<int>(lane.a_scales), o.scale_selector, \
      static_cast<int>(lane.b_scales)
#define WMMA a, b, c
#define OPSEL_WMMA a, b, c, o.upper_half
#define INTEGER_WMMA o.a_is_signed, a, o.b_is_signed, b, c, false
#define SWMMAC a, b, c, lane.indices
#define INTEGER_SWMMAC o.a_is_signed, a, o.b_is_signed, b, c, lane.indices, false
#define WIDE_WMMA false, a, false, b, 0, c, false, false
#define BYTE_WMMA a, b, 0, c, false, false
#define REUSING_INTEGER_WMMA o.a_is_signed, a, o.b_is_signed, b, c, false, false
#define F8F6F4_WMMA o.a_format, a, o.b_format, b, 0, c
#define FP4_WMMA a, b, 0, c
#define SCALED_FP4_WMMA FP4_WMMA, 0, 0, lane.a_scales, 0, 0, lane.b_scales, false, false
#define SCALED_WMMA F8F6F4_WMMA, o.scale_selector, 0, lane.a_scales, o.scale_selector, 0, lane.b_scales, false, false

inline const builtin builtins[] = {
#if defined(__gfx908__) || defined(__gfx90a__) || defined(__gfx942__)
    CALL(mfma_f32_4x4x4f16, 2, 2, 4, MFMA),
    CALL(mfma_f32_16x16x4f16, 2, 2, 16, MFMA),
    CALL(mfma_f32_16x16x16f16, 2, 2, 4, MFMA),
    CALL(mfma_f32_32x32x4f16, 2, 2, 32, MFMA),
    CALL(mfma_f32_32x32x8f16, 2, 2, 16, MFMA),
    CALL(mfma_f32_4x4x1f32, 1, 1, 4, MFMA),
    CALL(mfma_f32_16x16x1f32, 1, 1, 16, MFMA),
    CALL(mfma_f32_16x16x4f32, 1, 1, 4, MFMA),
    CALL(mfma_f32_32x32x1f32, 1, 1, 32, MFMA),
    CALL(mfma_f32_32x32x2f32, 1, 1, 16, MFMA),
    CALL(mfma_i32_4x4x4i8, 1, 1, 4, MFMA),
    CALL(mfma_i32_16x16x4i8, 1, 1, 16, MFMA),
    CALL(mfma_i32_32x32x4i8, 1, 1, 32, MFMA),
#endif
#if defined(__gfx908__) || defined(__gfx90a__)
    CALL(mfma_f32_4x4x2bf16, 1, 1, 4, MFMA),
    CALL(mfma_f32_16x16x2bf16, 1, 1, 16, MFMA),
    CALL(mfma_f32_16x16x8bf16, 1, 1, 4, MFMA),
    CALL(mfma_f32_32x32x2bf16, 1, 1, 32, MFMA),
    CALL(mfma_f32_32x32x4bf16, 1, 1, 16, MFMA),
    CALL(mfma_i32_16x16x16i8, 1, 1, 4, MFMA),
    CALL(mfma_i32_32x32x8i8, 1, 1, 16, MFMA),
#endif
#if defined(__gfx90a__) || defined(__gfx942__)
    CALL(mfma_f32_4x4x4bf16_1k, 2, 2, 4, MFMA),
    CALL(mfma_f32_16x16x4bf16_1k, 2, 2, 16, MFMA),
    CALL(mfma_f32_16x16x16bf16_1k, 2, 2, 4, MFMA),
    CALL(mfma_f32_32x32x4bf16_1k, 2, 2, 32, MFMA),
    CALL(mfma_f32_32x32x8bf16_1k, 2, 2, 16, MFMA),
    CALL(mfma_f64_4x4x4f64, 2, 2, 2, MFMA),
    CALL(mfma_f64_16x16x4f64, 2, 2, 8, MFMA),
#endif
#if defined(__gfx942__)
    CALL(mfma_i32_16x16x32_i8, 2, 2, 4, MFMA),
    CALL(mfma_i32_32x32x16_i8, 2, 2, 16, MFMA),
    CALL(mfma_f32_16x16x8_xf32, 2, 2, 4, MFMA),
    CALL(mfma_f32_32x32x4_xf32, 2, 2, 16, MFMA),
    CALL(mfma_f32_16x16x32_bf8_bf8, 2, 2, 4, MFMA),
    CALL(mfma_f32_32x32x16_bf8_bf8, 2, 2, 16, MFMA),
    CALL(mfma_f32_16x16x32_bf8_fp8, 2, 2, 4, MFMA),
    CALL(mfma_f32_32x32x16_bf8_fp8, 2, 2, 16, MFMA),
    CALL(mfma_f32_16x16x32_fp8_bf8, 2, 2, 4, MFMA),
    CALL(mfma_f32_32x32x16_fp8_bf8, 2, 2, 16, MFMA),
    CALL(mfma_f32_16x16x32_fp8_fp8, 2, 2, 4, MFMA),
    CALL(mfma_f32_32x32x16_fp8_fp8, 2, 2, 16, MFMA),
    CALL(smfmac_f32_16x16x32_bf16, 2, 4, 4, SMFMAC),
    CALL(smfmac_f32_32x32x16_bf16, 2, 4, 16, SMFMAC),
    CALL(smfmac_f32_16x16x32_f16, 2, 4, 4, SMFMAC),
    CALL(smfmac_f32_32x32x16_f16, 2, 4, 16, SMFMAC),
    CALL(smfmac_i32_16x16x64_i8, 2, 4, 4, SMFMAC),
    CALL(smfmac_i32_32x32x32_i8, 2, 4, 16, SMFMAC),
    CALL(smfmac_f32_16x16x64_bf8_bf8, 2, 4, 4, SMFMAC),
    CALL(smfmac_f32_32x32x32_bf8_bf8, 2, 4, 16, SMFMAC),
    CALL(smfmac_f32_16x16x64_bf8_fp8, 2, 4, 4, SMFMAC),
    CALL(smfmac_f32_32x32x32_bf8_fp8, 2, 4, 16, SMFMAC),
    CALL(smfmac_f32_16x16x64_fp8_bf8, 2, 4, 4, SMFMAC),
    CALL(smfmac_f32_32x32x32_fp8_bf8, 2, 4, 16, SMFMAC),
    CALL(smfmac_f32_16x16x64_fp8_fp8, 2, 4, 4, SMFMAC),
    CALL(smfmac_f32_32x32x32_fp8_fp8, 2, 4, 16, SMFMAC),
#endif
#if defined(__gfx950__)
    CALL(mfma_f32_16x16x32_bf16, 4, 4, 4, MFMA),
    CALL(mfma_f32_32x32x16_bf16, 4, 4, 16, MFMA),
    CALL(mfma_f32_16x16x32_f16, 4, 4, 4, MFMA),
    CALL(mfma_f32_32x32x16_f16, 4, 4, 16, MFMA),
    CALL(mfma_i32_16x16x64_i8, 4, 4, 4, MFMA),
    CALL(mfma_i32_32x32x32_i8, 4, 4, 16, MFMA),
    CALL(smfmac_f32_16x16x64_bf16, 4, 8, 4, SMFMAC),
    CALL(smfmac_f32_32x32x32_bf16, 4, 8, 16, SMFMAC),
    CALL(smfmac_f32_16x16x128_bf8_bf8, 4, 8, 4, SMFMAC),
    CALL(smfmac_f32_32x32x64_bf8_bf8, 4, 8, 16, SMFMAC),
    CALL(smfmac_f32_16x16x128_bf8_fp8, 4, 8, 4, SMFMAC),
    CALL(smfmac_f32_32x32x64_bf8_fp8, 4, 8, 16, SMFMAC),
    CALL(smfmac_f32_16x16x64_f16, 4, 8, 4, SMFMAC),
    CALL(smfmac_f32_32x32x32_f16, 4, 8, 16, SMFMAC),
    CALL(smfmac_f32_16x16x128_fp8_bf8, 4, 8, 4, SMFMAC),
    CALL(smfmac_f32_32x32x64_fp8_bf8, 4, 8, 16, SMFMAC),
    CALL(smfmac_f32_16x16x128_fp8_fp8, 4, 8, 4, SMFMAC),
    CALL(smfmac_f32_32x32x64_fp8_fp8, 4, 8, 16, SMFMAC),
    CALL(smfmac_i32_16x16x128_i8, 4, 8, 4, SMFMAC),
    CALL(smfmac_i32_32x32x64_i8, 4, 8, 16, SMFMAC),
    CALL(mfma_scale_f32_16x16x128_f8f6f4, 8, 8, 4, SCALED_MFMA),
    CALL(mfma_scale_f32_32x32x64_f8f6f4, 8, 8, 16, SCALED_MFMA),
#endif
#if defined(__gfx1100__) && !defined(MFMAFRAG_WAVE64)
    CALL(wmma_bf16_16x16x16_bf16_tied_w32, 8, 8, 8, OPSEL_WMMA),
    CALL(wmma_bf16_16x16x16_bf16_w32, 8, 8, 8, OPSEL_WMMA),
    CALL(wmma_f16_16x16x16_f16_tied_w32, 8, 8, 8, OPSEL_WMMA),
    CALL(wmma_f16_16x16x16_f16_w32, 8, 8, 8, OPSEL_WMMA),
    CALL(wmma_f32_16x16x16_bf16_w32, 8, 8, 8, WMMA),
    CALL(wmma_f32_16x16x16_f16_w32, 8, 8, 8, WMMA),
    CALL(wmma_i32_16x16x16_iu4_w32, 2, 2, 8, INTEGER_WMMA),
    CALL(wmma_i32_16x16x16_iu8_w32, 4, 4, 8, INTEGER_WMMA),
#endif
#if defined(__gfx1100__) && defined(MFMAFRAG_WAVE64)
    CALL(wmma_bf16_16x16x16_bf16_tied_w64, 8, 8, 4, OPSEL_WMMA),
    CALL(wmma_bf16_16x16x16_bf16_w64, 8, 8, 4, OPSEL_WMMA),
    CALL(wmma_f16_16x16x16_f16_tied_w64, 8, 8, 4, OPSEL_WMMA),
    CALL(wmma_f16_16x16x16_f16_w64, 8, 8, 4, OPSEL_WMMA),
    CALL(wmma_f32_16x16x16_bf16_w64, 8, 8, 4, WMMA),
    CALL(wmma_f32_16x16x16_f16_w64, 8, 8, 4, WMMA),
    CALL(wmma_i32_16x16x16_iu4_w64, 2, 2, 4, INTEGER_WMMA),
    CALL(wmma_i32_16x16x16_iu8_w64, 4, 4, 4, INTEGER_WMMA),
#endif
#if defined(__gfx1201__) && !defined(MFMAFRAG_WAVE64)
    CALL(swmmac_bf16_16x16x32_bf16_w32, 4, 8, 4, SWMMAC),
    CALL(swmmac_f16_16x16x32_f16_w32, 4, 8, 4, SWMMAC),
    CALL(swmmac_f32_16x16x32_bf16_w32, 4, 8, 8, SWMMAC),
    CALL(swmmac_f32_16x16x32_bf8_bf8_w32, 2, 4, 8, SWMMAC),
    CALL(swmmac_f32_16x16x32_bf8_fp8_w32, 2, 4, 8, SWMMAC),
    CALL(swmmac_f32_16x16x32_f16_w32, 4, 8, 8, SWMMAC),
    CALL(swmmac_f32_16x16x32_fp8_bf8_w32, 2, 4, 8, SWMMAC),
    CALL(swmmac_f32_16x16x32_fp8_fp8_w32, 2, 4, 8, SWMMAC),
    CALL(swmmac_i32_16x16x32_iu4_w32, 1, 2, 8, INTEGER_SWMMAC),
    CALL(swmmac_i32_16x16x32_iu8_w32, 2, 4, 8, INTEGER_SWMMAC),
    CALL(swmmac_i32_16x16x64_iu4_w32, 2, 4, 8, INTEGER_SWMMAC),
    CALL(wmma_bf16_16x16x16_bf16_w32_gfx12, 4, 4, 4, WMMA),
    CALL(wmma_f16_16x16x16_f16_w32_gfx12, 4, 4, 4, WMMA),
    CALL(wmma_f32_16x16x16_bf16_w32_gfx12, 4, 4, 8, WMMA),
    CALL(wmma_f32_16x16x16_bf8_bf8_w32_gfx12, 2, 2, 8, WMMA),
    CALL(wmma_f32_16x16x16_bf8_fp8_w32_gfx12, 2, 2, 8, WMMA),
    CALL(wmma_f32_16x16x16_f16_w32_gfx12, 4, 4, 8, WMMA),
    CALL(wmma_f32_16x16x16_fp8_bf8_w32_gfx12, 2, 2, 8, WMMA),
    CALL(wmma_f32_16x16x16_fp8_fp8_w32_gfx12, 2, 2, 8, WMMA),
    CALL(wmma_i32_16x16x16_iu4_w32_gfx12, 1, 1, 8, INTEGER_WMMA),
    CALL(wmma_i32_16x16x16_iu8_w32_gfx12, 2, 2, 8, INTEGER_WMMA),
    CALL(wmma_i32_16x16x32_iu4_w32_gfx12, 2, 2, 8, INTEGER_WMMA),
#endif
#if defined(__gfx1201__) && defined(MFMAFRAG_WAVE64)
    CALL(swmmac_bf16_16x16x32_bf16_w64, 2, 4, 2, SWMMAC),
    CALL(swmmac_f16_16x16x32_f16_w64, 2, 4, 2, SWMMAC),
    CALL(swmmac_f32_16x16x32_bf16_w64, 2, 4, 4, SWMMAC),
    CALL(swmmac_f32_16x16x32_bf8_bf8_w64, 1, 2, 4, SWMMAC),
    CALL(swmmac_f32_16x16x32_bf8_fp8_w64, 1, 2, 4, SWMMAC),
    CALL(swmmac_f32_16x16x32_f16_w64, 2, 4, 4, SWMMAC),
    CALL(swmmac_f32_16x16x32_fp8_bf8_w64, 1, 2, 4, SWMMAC),
    CALL(swmmac_f32_16x16x32_fp8_fp8_w64, 1, 2, 4, SWMMAC),
    CALL(swmmac_i32_16x16x32_iu4_w64, 1, 1, 4, INTEGER_SWMMAC),
    CALL(swmmac_i32_16x16x32_iu8_w64, 1, 2, 4, INTEGER_SWMMAC),
    CALL(swmmac_i32_16x16x64_iu4_w64, 1, 2, 4, INTEGER_SWMMAC),
    CALL(wmma_bf16_16x16x16_bf16_w64_gfx12, 2, 2, 2, WMMA),
    CALL(wmma_f16_16x16x16_f16_w64_gfx12, 2, 2, 2, WMMA),
    CALL(wmma_f32_16x16x16_bf16_w64_gfx12, 2, 2, 4, WMMA),
    CALL(wmma_f32_16x16x16_bf8_bf8_w64_gfx12, 1, 1, 4, WMMA),
    CALL(wmma_f32_16x16x16_bf8_fp8_w64_gfx12, 1, 1, 4, WMMA),
    CALL(wmma_f32_16x16x16_f16_w64_gfx12, 2, 2, 4, WMMA),
    CALL(wmma_f32_16x16x16_fp8_bf8_w64_gfx12, 1, 1, 4, WMMA),
    CALL(wmma_f32_16x16x16_fp8_fp8_w64_gfx12, 1, 1, 4, WMMA),
    CALL(wmma_i32_16x16x16_iu4_w64_gfx12, 1, 1, 4, INTEGER_WMMA),
    CALL(wmma_i32_16x16x16_iu8_w64_gfx12, 1, 1, 4, INTEGER_WMMA),
    CALL(wmma_i32_16x16x32_iu4_w64_gfx12, 1, 1, 4, INTEGER_WMMA),
#endif
#if defined(__gfx1250__)
    CALL(wmma_bf16_16x16x32_bf16, 8, 8, 4, WIDE_WMMA),
    CALL(wmma_bf16f32_16x16x32_bf16, 8, 8, 8, WIDE_WMMA),
    CALL(wmma_f16_16x16x128_bf8_bf8, 16, 16, 4, BYTE_WMMA),
    CALL(wmma_f16_16x16x128_bf8_fp8, 16, 16, 4, BYTE_WMMA),
    CALL(wmma_f16_16x16x128_fp8_bf8, 16, 16, 4, BYTE_WMMA),
    CALL(wmma_f16_16x16x128_fp8_fp8, 16, 16, 4, BYTE_WMMA),
    CALL(wmma_f16_16x16x32_f16, 8, 8, 4, WIDE_WMMA),
    CALL(wmma_f16_16x16x64_bf8_bf8, 8, 8, 4, BYTE_WMMA),
    CALL(wmma_f16_16x16x64_bf8_fp8, 8, 8, 4, BYTE_WMMA),
    CALL(wmma_f16_16x16x64_fp8_bf8, 8, 8, 4, BYTE_WMMA),
    CALL(wmma_f16_16x16x64_fp8_fp8, 8, 8, 4, BYTE_WMMA),
    CALL(wmma_f32_16x16x128_bf8_bf8, 16, 16, 8, BYTE_WMMA),
    CALL(wmma_f32_16x16x128_bf8_fp8, 16, 16, 8, BYTE_WMMA),
    CALL(wmma_f32_16x16x128_f8f6f4, 16, 16, 8, F8F6F4_WMMA),
    CALL(wmma_f32_16x16x128_fp8_bf8, 16, 16, 8, BYTE_WMMA),
    CALL(wmma_f32_16x16x128_fp8_fp8, 16, 16, 8, BYTE_WMMA),
    CALL(wmma_f32_16x16x32_bf16, 8, 8, 8, WIDE_WMMA),
    CALL(wmma_f32_16x16x32_f16, 8, 8, 8, WIDE_WMMA),
    CALL(wmma_f32_16x16x4_f32, 2, 2, 8, WIDE_WMMA),
    CALL(wmma_f32_16x16x64_bf8_bf8, 8, 8, 8, BYTE_WMMA),
    CALL(wmma_f32_16x16x64_bf8_fp8, 8, 8, 8, BYTE_WMMA),
    CALL(wmma_f32_16x16x64_fp8_bf8, 8, 8, 8, BYTE_WMMA),
    CALL(wmma_f32_16x16x64_fp8_fp8, 8, 8, 8, BYTE_WMMA),
    CALL(wmma_i32_16x16x64_iu8, 8, 8, 8, REUSING_INTEGER_WMMA),
    CALL(wmma_f32_32x16x128_f4, 16, 8, 16, FP4_WMMA),
    CALL(wmma_scale16_f32_32x16x128_f4, 16, 8, 16, SCALED_FP4_WMMA),
    CALL(wmma_scale_f32_32x16x128_f4, 16, 8, 16, SCALED_FP4_WMMA),
    CALL(wmma_scale16_f32_16x16x128_f8f6f4, 16, 16, 8, SCALED_WMMA),
    CALL(wmma_scale_f32_16x16x128_f8f6f4, 16, 16, 8, SCALED_WMMA),
#endif
};

}  // namespace instructions
