// The matrix builtins of CDNA: dense, block-scaled and sparse.
#pragma once

#include "matrix_unit.hpp"

namespace mfmafrag_emulator::detail {

MFMAFRAG_EMULATOR_INLINE void set_mfma_modifiers(matrix_request& request, int cbsz, int abid, int blgp) {
  if ((cbsz | abid | blgp) == 0) return;
  const matrix_instruction& instruction = *request.instruction;
  const bool is_f64 = instruction.a.bits == 64;
  // From CDNA3 on, the single-block instructions take BLGP only with 32-bit inputs.
  const bool takes_blgp =
      is_f64 ? from_cdna3
             : !from_cdna3 || instruction.shape.blocks > 1 || input_bytes(instruction.shape, instruction.b, false) == 4;
  const int blocks = is_f64 ? 1 : instruction.shape.blocks;
  if (cbsz < 0 || cbsz > 4 || 1 << cbsz > blocks || abid < 0 || abid >= 1 << cbsz || blgp < 0 ||
      blgp > (takes_blgp ? 7 : 0)) {
    stop(device.lane, "%s does not take CBSZ %d, ABID %d and BLGP %d", instruction.wave_operation.name, cbsz, abid,
         blgp);
  }
  if (is_f64) {
    request.a.negate = (blgp & 1) != 0;
    request.b.negate = (blgp & 2) != 0;
    request.c.negate = (blgp & 4) != 0;
    return;
  }
  request.cbsz = cbsz;
  request.abid = abid;
  request.blgp = blgp;
}

// The index register may hold several sets of indices. ABID chooses one, unless CBSZ is set.
inline void set_smfmac_indices(matrix_request& request, int indices, int cbsz, int abid) {
  const int set_bits = 2 * input_layout(request.instruction->shape, request.a.format.bits, true).slots();
  request.sparse_indices = static_cast<unsigned>(indices) >> ((cbsz & 3) == 0 ? abid * set_bits & 31 : 0);
}

// The compiler picks the unscaled instruction when both scales are the constant 0.
inline void set_mfma_scales(matrix_request& request, int a_byte, scale_operand a, int b_byte, scale_operand b) {
  if (a.constant_zero && b.constant_zero) return;
  request.a.scales = {a.codes >> 8 * (a_byte & 3), 32, 0, nullptr, a.codes == 0};
  request.b.scales = {b.codes >> 8 * (b_byte & 3), 32, 0, nullptr, b.codes == 0};
}

namespace global {

#define MFMAFRAG_EMULATOR_MFMA(name, exists, a_format, b_format, d_format, side, k, blocks)                     \
  template <class OperandA, class OperandB, class OperandC>                                                     \
  OperandC __builtin_amdgcn_##name(OperandA a, OperandB b, OperandC c, int cbsz, int abid, int blgp,            \
                                   call_site site = call_site::here()) {                                        \
    MFMAFRAG_EMULATOR_INSTRUCTION(name, exists, a_format, b_format, d_format, d_format, side, side, k, blocks); \
    set_mfma_modifiers(request, cbsz, abid, blgp);                                                              \
    return issue<instruction, OperandC>(request, a, b, c, site);                                                \
  }

MFMAFRAG_EMULATOR_MFMA(mfma_f32_4x4x4f16, from_cdna1, f16, f16, f32, 4, 4, 16)
MFMAFRAG_EMULATOR_MFMA(mfma_f32_16x16x4f16, from_cdna1, f16, f16, f32, 16, 4, 4)
MFMAFRAG_EMULATOR_MFMA(mfma_f32_16x16x16f16, from_cdna1, f16, f16, f32, 16, 16, 1)
MFMAFRAG_EMULATOR_MFMA(mfma_f32_32x32x4f16, from_cdna1, f16, f16, f32, 32, 4, 2)
MFMAFRAG_EMULATOR_MFMA(mfma_f32_32x32x8f16, from_cdna1, f16, f16, f32, 32, 8, 1)
MFMAFRAG_EMULATOR_MFMA(mfma_f32_4x4x1f32, from_cdna1, f32, f32, f32, 4, 1, 16)
MFMAFRAG_EMULATOR_MFMA(mfma_f32_16x16x1f32, from_cdna1, f32, f32, f32, 16, 1, 4)
MFMAFRAG_EMULATOR_MFMA(mfma_f32_16x16x4f32, from_cdna1, f32, f32, f32, 16, 4, 1)
MFMAFRAG_EMULATOR_MFMA(mfma_f32_32x32x1f32, from_cdna1, f32, f32, f32, 32, 1, 2)
MFMAFRAG_EMULATOR_MFMA(mfma_f32_32x32x2f32, from_cdna1, f32, f32, f32, 32, 2, 1)
MFMAFRAG_EMULATOR_MFMA(mfma_i32_4x4x4i8, from_cdna1, i8, i8, i32, 4, 4, 16)
MFMAFRAG_EMULATOR_MFMA(mfma_i32_16x16x4i8, from_cdna1, i8, i8, i32, 16, 4, 4)
MFMAFRAG_EMULATOR_MFMA(mfma_i32_32x32x4i8, from_cdna1, i8, i8, i32, 32, 4, 2)
MFMAFRAG_EMULATOR_MFMA(mfma_f32_4x4x2bf16, gfx908 || gfx90a, bf16, bf16, f32, 4, 2, 16)
MFMAFRAG_EMULATOR_MFMA(mfma_f32_16x16x2bf16, gfx908 || gfx90a, bf16, bf16, f32, 16, 2, 4)
MFMAFRAG_EMULATOR_MFMA(mfma_f32_16x16x8bf16, gfx908 || gfx90a, bf16, bf16, f32, 16, 8, 1)
MFMAFRAG_EMULATOR_MFMA(mfma_f32_32x32x2bf16, gfx908 || gfx90a, bf16, bf16, f32, 32, 2, 2)
MFMAFRAG_EMULATOR_MFMA(mfma_f32_32x32x4bf16, gfx908 || gfx90a, bf16, bf16, f32, 32, 4, 1)
MFMAFRAG_EMULATOR_MFMA(mfma_i32_16x16x16i8, gfx908 || gfx90a, i8, i8, i32, 16, 16, 1)
MFMAFRAG_EMULATOR_MFMA(mfma_i32_32x32x8i8, gfx908 || gfx90a, i8, i8, i32, 32, 8, 1)
MFMAFRAG_EMULATOR_MFMA(mfma_f32_4x4x4bf16_1k, from_cdna2, bf16, bf16, f32, 4, 4, 16)
MFMAFRAG_EMULATOR_MFMA(mfma_f32_16x16x4bf16_1k, from_cdna2, bf16, bf16, f32, 16, 4, 4)
MFMAFRAG_EMULATOR_MFMA(mfma_f32_16x16x16bf16_1k, from_cdna2, bf16, bf16, f32, 16, 16, 1)
MFMAFRAG_EMULATOR_MFMA(mfma_f32_32x32x4bf16_1k, from_cdna2, bf16, bf16, f32, 32, 4, 2)
MFMAFRAG_EMULATOR_MFMA(mfma_f32_32x32x8bf16_1k, from_cdna2, bf16, bf16, f32, 32, 8, 1)
MFMAFRAG_EMULATOR_MFMA(mfma_f64_4x4x4f64, from_cdna2, f64, f64, f64, 4, 4, 4)
MFMAFRAG_EMULATOR_MFMA(mfma_f64_16x16x4f64, from_cdna2, f64, f64, f64, 16, 4, 1)
MFMAFRAG_EMULATOR_MFMA(mfma_i32_16x16x32_i8, from_cdna3, i8, i8, i32, 16, 32, 1)
MFMAFRAG_EMULATOR_MFMA(mfma_i32_32x32x16_i8, from_cdna3, i8, i8, i32, 32, 16, 1)
MFMAFRAG_EMULATOR_MFMA(mfma_f32_16x16x8_xf32, gfx942, xf32, xf32, f32, 16, 8, 1)
MFMAFRAG_EMULATOR_MFMA(mfma_f32_32x32x4_xf32, gfx942, xf32, xf32, f32, 32, 4, 1)
MFMAFRAG_EMULATOR_MFMA(mfma_f32_16x16x32_bf8_bf8, gfx942 || gfx950, bf8, bf8, f32, 16, 32, 1)
MFMAFRAG_EMULATOR_MFMA(mfma_f32_32x32x16_bf8_bf8, gfx942 || gfx950, bf8, bf8, f32, 32, 16, 1)
MFMAFRAG_EMULATOR_MFMA(mfma_f32_16x16x32_bf8_fp8, gfx942 || gfx950, bf8, fp8, f32, 16, 32, 1)
MFMAFRAG_EMULATOR_MFMA(mfma_f32_32x32x16_bf8_fp8, gfx942 || gfx950, bf8, fp8, f32, 32, 16, 1)
MFMAFRAG_EMULATOR_MFMA(mfma_f32_16x16x32_fp8_bf8, gfx942 || gfx950, fp8, bf8, f32, 16, 32, 1)
MFMAFRAG_EMULATOR_MFMA(mfma_f32_32x32x16_fp8_bf8, gfx942 || gfx950, fp8, bf8, f32, 32, 16, 1)
MFMAFRAG_EMULATOR_MFMA(mfma_f32_16x16x32_fp8_fp8, gfx942 || gfx950, fp8, fp8, f32, 16, 32, 1)
MFMAFRAG_EMULATOR_MFMA(mfma_f32_32x32x16_fp8_fp8, gfx942 || gfx950, fp8, fp8, f32, 32, 16, 1)
MFMAFRAG_EMULATOR_MFMA(mfma_f32_16x16x32_bf16, gfx950, bf16, bf16, f32, 16, 32, 1)
MFMAFRAG_EMULATOR_MFMA(mfma_f32_32x32x16_bf16, gfx950, bf16, bf16, f32, 32, 16, 1)
MFMAFRAG_EMULATOR_MFMA(mfma_f32_16x16x32_f16, gfx950, f16, f16, f32, 16, 32, 1)
MFMAFRAG_EMULATOR_MFMA(mfma_f32_32x32x16_f16, gfx950, f16, f16, f32, 32, 16, 1)
MFMAFRAG_EMULATOR_MFMA(mfma_i32_16x16x64_i8, gfx950, i8, i8, i32, 16, 64, 1)
MFMAFRAG_EMULATOR_MFMA(mfma_i32_32x32x32_i8, gfx950, i8, i8, i32, 32, 32, 1)
#undef MFMAFRAG_EMULATOR_MFMA

// A and B always take eight registers, of which the narrower formats use the first six or four.
#define MFMAFRAG_EMULATOR_SCALED_MFMA(name, side, k)                                                           \
  template <class OperandA, class OperandB, class OperandC>                                                    \
  OperandC __builtin_amdgcn_##name(OperandA a, OperandB b, OperandC c, int a_format, int b_format, int a_byte, \
                                   scale_operand a_scales, int b_byte, scale_operand b_scales,                 \
                                   call_site site = call_site::here()) {                                       \
    MFMAFRAG_EMULATOR_INSTRUCTION(name, gfx950, e4m3, e4m3, f32, f32, side, side, k, 1, false, true);          \
    request.a.format = selected_format(a_format);                                                              \
    request.b.format = selected_format(b_format);                                                              \
    set_mfma_scales(request, a_byte, a_scales, b_byte, b_scales);                                              \
    return issue<instruction, OperandC>(request, a, b, c, site);                                               \
  }

MFMAFRAG_EMULATOR_SCALED_MFMA(mfma_scale_f32_16x16x128_f8f6f4, 16, 128)
MFMAFRAG_EMULATOR_SCALED_MFMA(mfma_scale_f32_32x32x64_f8f6f4, 32, 64)
#undef MFMAFRAG_EMULATOR_SCALED_MFMA

#define MFMAFRAG_EMULATOR_SMFMAC(name, exists, a_format, b_format, d_format, side, k)                            \
  template <class OperandA, class OperandB, class OperandC>                                                      \
  OperandC __builtin_amdgcn_##name(OperandA a, OperandB b, OperandC c, int indices, int cbsz, int abid,          \
                                   call_site site = call_site::here()) {                                         \
    MFMAFRAG_EMULATOR_INSTRUCTION(name, exists, a_format, b_format, d_format, d_format, side, side, k, 1, true); \
    set_smfmac_indices(request, indices, cbsz, abid);                                                            \
    return issue<instruction, OperandC>(request, a, b, c, site);                                                 \
  }

MFMAFRAG_EMULATOR_SMFMAC(smfmac_f32_16x16x32_bf16, from_cdna3, bf16, bf16, f32, 16, 32)
MFMAFRAG_EMULATOR_SMFMAC(smfmac_f32_32x32x16_bf16, from_cdna3, bf16, bf16, f32, 32, 16)
MFMAFRAG_EMULATOR_SMFMAC(smfmac_f32_16x16x32_f16, from_cdna3, f16, f16, f32, 16, 32)
MFMAFRAG_EMULATOR_SMFMAC(smfmac_f32_32x32x16_f16, from_cdna3, f16, f16, f32, 32, 16)
MFMAFRAG_EMULATOR_SMFMAC(smfmac_i32_16x16x64_i8, from_cdna3, i8, i8, i32, 16, 64)
MFMAFRAG_EMULATOR_SMFMAC(smfmac_i32_32x32x32_i8, from_cdna3, i8, i8, i32, 32, 32)
MFMAFRAG_EMULATOR_SMFMAC(smfmac_f32_16x16x64_bf8_bf8, gfx942 || gfx950, bf8, bf8, f32, 16, 64)
MFMAFRAG_EMULATOR_SMFMAC(smfmac_f32_32x32x32_bf8_bf8, gfx942 || gfx950, bf8, bf8, f32, 32, 32)
MFMAFRAG_EMULATOR_SMFMAC(smfmac_f32_16x16x64_bf8_fp8, gfx942 || gfx950, bf8, fp8, f32, 16, 64)
MFMAFRAG_EMULATOR_SMFMAC(smfmac_f32_32x32x32_bf8_fp8, gfx942 || gfx950, bf8, fp8, f32, 32, 32)
MFMAFRAG_EMULATOR_SMFMAC(smfmac_f32_16x16x64_fp8_bf8, gfx942 || gfx950, fp8, bf8, f32, 16, 64)
MFMAFRAG_EMULATOR_SMFMAC(smfmac_f32_32x32x32_fp8_bf8, gfx942 || gfx950, fp8, bf8, f32, 32, 32)
MFMAFRAG_EMULATOR_SMFMAC(smfmac_f32_16x16x64_fp8_fp8, gfx942 || gfx950, fp8, fp8, f32, 16, 64)
MFMAFRAG_EMULATOR_SMFMAC(smfmac_f32_32x32x32_fp8_fp8, gfx942 || gfx950, fp8, fp8, f32, 32, 32)
MFMAFRAG_EMULATOR_SMFMAC(smfmac_f32_16x16x64_bf16, gfx950, bf16, bf16, f32, 16, 64)
MFMAFRAG_EMULATOR_SMFMAC(smfmac_f32_32x32x32_bf16, gfx950, bf16, bf16, f32, 32, 32)
MFMAFRAG_EMULATOR_SMFMAC(smfmac_f32_16x16x128_bf8_bf8, gfx950, bf8, bf8, f32, 16, 128)
MFMAFRAG_EMULATOR_SMFMAC(smfmac_f32_32x32x64_bf8_bf8, gfx950, bf8, bf8, f32, 32, 64)
MFMAFRAG_EMULATOR_SMFMAC(smfmac_f32_16x16x128_bf8_fp8, gfx950, bf8, fp8, f32, 16, 128)
MFMAFRAG_EMULATOR_SMFMAC(smfmac_f32_32x32x64_bf8_fp8, gfx950, bf8, fp8, f32, 32, 64)
MFMAFRAG_EMULATOR_SMFMAC(smfmac_f32_16x16x64_f16, gfx950, f16, f16, f32, 16, 64)
MFMAFRAG_EMULATOR_SMFMAC(smfmac_f32_32x32x32_f16, gfx950, f16, f16, f32, 32, 32)
MFMAFRAG_EMULATOR_SMFMAC(smfmac_f32_16x16x128_fp8_bf8, gfx950, fp8, bf8, f32, 16, 128)
MFMAFRAG_EMULATOR_SMFMAC(smfmac_f32_32x32x64_fp8_bf8, gfx950, fp8, bf8, f32, 32, 64)
MFMAFRAG_EMULATOR_SMFMAC(smfmac_f32_16x16x128_fp8_fp8, gfx950, fp8, fp8, f32, 16, 128)
MFMAFRAG_EMULATOR_SMFMAC(smfmac_f32_32x32x64_fp8_fp8, gfx950, fp8, fp8, f32, 32, 64)
MFMAFRAG_EMULATOR_SMFMAC(smfmac_i32_16x16x128_i8, gfx950, i8, i8, i32, 16, 128)
MFMAFRAG_EMULATOR_SMFMAC(smfmac_i32_32x32x64_i8, gfx950, i8, i8, i32, 32, 64)
#undef MFMAFRAG_EMULATOR_SMFMAC

}  // namespace global
}  // namespace mfmafrag_emulator::detail
