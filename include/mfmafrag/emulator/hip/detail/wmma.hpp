// The matrix builtins of RDNA3 and RDNA4. Each exists once for wave32 and once for wave64.
#pragma once

#include "matrix_unit.hpp"

namespace mfmafrag_emulator::detail::global {

#define MFMAFRAG_EMULATOR_GFX11(define, name, ...) \
  define(name##_w32, rdna3&& wave_size == 32, __VA_ARGS__) define(name##_w64, rdna3&& wave_size == 64, __VA_ARGS__)
#define MFMAFRAG_EMULATOR_GFX12(define, name, suffix, ...)         \
  define(name##_w32##suffix, rdna4&& wave_size == 32, __VA_ARGS__) \
      define(name##_w64##suffix, rdna4&& wave_size == 64, __VA_ARGS__)

#define MFMAFRAG_EMULATOR_PLAIN(name, exists, a_format, b_format, d_format)                                  \
  template <class OperandA, class OperandB, class OperandC>                                                  \
  OperandC __builtin_amdgcn_##name(OperandA a, OperandB b, OperandC c, call_site site = call_site::here()) { \
    MFMAFRAG_EMULATOR_INSTRUCTION(name, exists, a_format, b_format, d_format, d_format, 16, 16, 16);         \
    return issue<instruction, OperandC>(request, a, b, c, site);                                             \
  }

#define MFMAFRAG_EMULATOR_OPSEL(name, exists, format, is_tied)                               \
  template <class OperandA, class OperandB, class OperandC>                                  \
  OperandC __builtin_amdgcn_##name(OperandA a, OperandB b, OperandC c, bool upper_half,      \
                                   call_site site = call_site::here()) {                     \
    MFMAFRAG_EMULATOR_INSTRUCTION(name, exists, format, format, format, format, 16, 16, 16); \
    request.upper_half = upper_half;                                                         \
    request.tied = is_tied;                                                                  \
    return issue<instruction, OperandC>(request, a, b, c, site);                             \
  }

#define MFMAFRAG_EMULATOR_INTEGER(name, exists, format, k)                                                             \
  template <class OperandA, class OperandB, class OperandC>                                                            \
  OperandC __builtin_amdgcn_##name(bool a_is_signed, OperandA a, bool b_is_signed, OperandB b, OperandC c, bool clamp, \
                                   call_site site = call_site::here()) {                                               \
    MFMAFRAG_EMULATOR_INSTRUCTION(name, exists, format, format, i32, i32, 16, 16, k);                                  \
    set_signs(request, a_is_signed, b_is_signed);                                                                      \
    request.clamp = clamp;                                                                                             \
    return issue<instruction, OperandC>(request, a, b, c, site);                                                       \
  }

#define MFMAFRAG_EMULATOR_SPARSE(name, exists, a_format, b_format, d_format)                                  \
  template <class OperandA, class OperandB, class OperandC>                                                   \
  OperandC __builtin_amdgcn_##name(OperandA a, OperandB b, OperandC c, int indices,                           \
                                   call_site site = call_site::here()) {                                      \
    MFMAFRAG_EMULATOR_INSTRUCTION(name, exists, a_format, b_format, d_format, d_format, 16, 16, 32, 1, true); \
    request.sparse_indices = static_cast<unsigned>(indices);                                                  \
    return issue<instruction, OperandC>(request, a, b, c, site);                                              \
  }

#define MFMAFRAG_EMULATOR_SPARSE_INTEGER(name, exists, format, k)                                          \
  template <class OperandA, class OperandB, class OperandC>                                                \
  OperandC __builtin_amdgcn_##name(bool a_is_signed, OperandA a, bool b_is_signed, OperandB b, OperandC c, \
                                   int indices, bool clamp, call_site site = call_site::here()) {          \
    MFMAFRAG_EMULATOR_INSTRUCTION(name, exists, format, format, i32, i32, 16, 16, k, 1, true);             \
    set_signs(request, a_is_signed, b_is_signed);                                                          \
    request.sparse_indices = static_cast<unsigned>(indices);                                               \
    request.clamp = clamp;                                                                                 \
    return issue<instruction, OperandC>(request, a, b, c, site);                                           \
  }

MFMAFRAG_EMULATOR_GFX11(MFMAFRAG_EMULATOR_PLAIN, wmma_f32_16x16x16_f16, f16, f16, f32)
MFMAFRAG_EMULATOR_GFX11(MFMAFRAG_EMULATOR_PLAIN, wmma_f32_16x16x16_bf16, bf16, bf16, f32)
MFMAFRAG_EMULATOR_GFX11(MFMAFRAG_EMULATOR_OPSEL, wmma_f16_16x16x16_f16, f16, false)
MFMAFRAG_EMULATOR_GFX11(MFMAFRAG_EMULATOR_OPSEL, wmma_f16_16x16x16_f16_tied, f16, true)
MFMAFRAG_EMULATOR_GFX11(MFMAFRAG_EMULATOR_OPSEL, wmma_bf16_16x16x16_bf16, bf16, false)
MFMAFRAG_EMULATOR_GFX11(MFMAFRAG_EMULATOR_OPSEL, wmma_bf16_16x16x16_bf16_tied, bf16, true)
MFMAFRAG_EMULATOR_GFX11(MFMAFRAG_EMULATOR_INTEGER, wmma_i32_16x16x16_iu8, i8, 16)
MFMAFRAG_EMULATOR_GFX11(MFMAFRAG_EMULATOR_INTEGER, wmma_i32_16x16x16_iu4, i4, 16)

MFMAFRAG_EMULATOR_GFX12(MFMAFRAG_EMULATOR_PLAIN, wmma_f32_16x16x16_f16, _gfx12, f16, f16, f32)
MFMAFRAG_EMULATOR_GFX12(MFMAFRAG_EMULATOR_PLAIN, wmma_f32_16x16x16_bf16, _gfx12, bf16, bf16, f32)
MFMAFRAG_EMULATOR_GFX12(MFMAFRAG_EMULATOR_PLAIN, wmma_f16_16x16x16_f16, _gfx12, f16, f16, f16)
MFMAFRAG_EMULATOR_GFX12(MFMAFRAG_EMULATOR_PLAIN, wmma_bf16_16x16x16_bf16, _gfx12, bf16, bf16, bf16)
MFMAFRAG_EMULATOR_GFX12(MFMAFRAG_EMULATOR_PLAIN, wmma_f32_16x16x16_fp8_fp8, _gfx12, fp8, fp8, f32)
MFMAFRAG_EMULATOR_GFX12(MFMAFRAG_EMULATOR_PLAIN, wmma_f32_16x16x16_fp8_bf8, _gfx12, fp8, bf8, f32)
MFMAFRAG_EMULATOR_GFX12(MFMAFRAG_EMULATOR_PLAIN, wmma_f32_16x16x16_bf8_fp8, _gfx12, bf8, fp8, f32)
MFMAFRAG_EMULATOR_GFX12(MFMAFRAG_EMULATOR_PLAIN, wmma_f32_16x16x16_bf8_bf8, _gfx12, bf8, bf8, f32)
MFMAFRAG_EMULATOR_GFX12(MFMAFRAG_EMULATOR_INTEGER, wmma_i32_16x16x16_iu8, _gfx12, i8, 16)
MFMAFRAG_EMULATOR_GFX12(MFMAFRAG_EMULATOR_INTEGER, wmma_i32_16x16x16_iu4, _gfx12, i4, 16)
MFMAFRAG_EMULATOR_GFX12(MFMAFRAG_EMULATOR_INTEGER, wmma_i32_16x16x32_iu4, _gfx12, i4, 32)

MFMAFRAG_EMULATOR_GFX12(MFMAFRAG_EMULATOR_SPARSE, swmmac_f32_16x16x32_f16, , f16, f16, f32)
MFMAFRAG_EMULATOR_GFX12(MFMAFRAG_EMULATOR_SPARSE, swmmac_f32_16x16x32_bf16, , bf16, bf16, f32)
MFMAFRAG_EMULATOR_GFX12(MFMAFRAG_EMULATOR_SPARSE, swmmac_f16_16x16x32_f16, , f16, f16, f16)
MFMAFRAG_EMULATOR_GFX12(MFMAFRAG_EMULATOR_SPARSE, swmmac_bf16_16x16x32_bf16, , bf16, bf16, bf16)
MFMAFRAG_EMULATOR_GFX12(MFMAFRAG_EMULATOR_SPARSE, swmmac_f32_16x16x32_fp8_fp8, , fp8, fp8, f32)
MFMAFRAG_EMULATOR_GFX12(MFMAFRAG_EMULATOR_SPARSE, swmmac_f32_16x16x32_fp8_bf8, , fp8, bf8, f32)
MFMAFRAG_EMULATOR_GFX12(MFMAFRAG_EMULATOR_SPARSE, swmmac_f32_16x16x32_bf8_fp8, , bf8, fp8, f32)
MFMAFRAG_EMULATOR_GFX12(MFMAFRAG_EMULATOR_SPARSE, swmmac_f32_16x16x32_bf8_bf8, , bf8, bf8, f32)
MFMAFRAG_EMULATOR_GFX12(MFMAFRAG_EMULATOR_SPARSE_INTEGER, swmmac_i32_16x16x32_iu8, , i8, 32)
MFMAFRAG_EMULATOR_GFX12(MFMAFRAG_EMULATOR_SPARSE_INTEGER, swmmac_i32_16x16x32_iu4, , i4, 32)
MFMAFRAG_EMULATOR_GFX12(MFMAFRAG_EMULATOR_SPARSE_INTEGER, swmmac_i32_16x16x64_iu4, , i4, 64)

#undef MFMAFRAG_EMULATOR_GFX11
#undef MFMAFRAG_EMULATOR_GFX12
#undef MFMAFRAG_EMULATOR_PLAIN
#undef MFMAFRAG_EMULATOR_OPSEL
#undef MFMAFRAG_EMULATOR_INTEGER
#undef MFMAFRAG_EMULATOR_SPARSE
#undef MFMAFRAG_EMULATOR_SPARSE_INTEGER

}  // namespace mfmafrag_emulator::detail::global
