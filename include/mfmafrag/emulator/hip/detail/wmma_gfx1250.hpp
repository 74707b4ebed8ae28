// The dense matrix builtins of gfx1250. Their reuse flags are hints to the operand cache and change no
// result.
#pragma once

#include "matrix_unit.hpp"

namespace mfmafrag_emulator::detail {

inline void set_c_modifier(matrix_request& request, int modifier) {
  request.c.negate = (modifier & 1) != 0;
  request.absolute_c = (modifier & 2) != 0;
}

// Clang has these flags, but the manual requires their bits to be zero.
inline void refuse_negation(bool requested, const char* name) {
  if (requested) stop(device.lane, "%s cannot negate A or B: negate the operand before the call", name);
}

// `lanes` picks the half of the wave that holds the scales. The hardware reads the constant 0 as a scale
// of 1.
inline block_scales wmma_scales(int lanes, int format, scale_operand scales, int span) {
  if (format < 0 || format > 2) stop(device.lane, "%d selects no scale format: 0 is E8M0, 1 E5M3 and 2 E4M3", format);
  const number_format* const choices[] = {nullptr, &formats::e5m3, &formats::e4m3};
  return {scales.codes, scales.constant_zero ? 0 : span, 16 * (lanes & 1), choices[format]};
}

inline void check_scale_formats(const matrix_request& request) {
  const number_format* a = request.a.scales.format;
  const number_format* b = request.b.scales.format;
  const bool a_is_fp4 = request.a.format.bits == 4;
  const bool b_is_fp4 = request.b.format.bits == 4;
  if (a_is_fp4 && b_is_fp4 ? a != b : (a != nullptr && !a_is_fp4) || (b != nullptr && !b_is_fp4)) {
    stop(device.lane, "only fp4 takes scales other than E8M0, and two fp4 inputs need the same scale format");
  }
}

// One builtin returns a D that is narrower than its C.
template <bool SameAsC, class OperandC>
using wmma_result = std::conditional_t<SameAsC, OperandC, vector<storage_bfloat16, 8>>;

namespace global {

#define MFMAFRAG_EMULATOR_NEGATING(name, format, c_format, d_format, k)                                              \
  template <class OperandA, class OperandB, class OperandC,                                                          \
            class OperandD = wmma_result<formats::c_format.bits == formats::d_format.bits, OperandC>>                \
  OperandD __builtin_amdgcn_##name(bool negate_a, OperandA a, bool negate_b, OperandB b, int c_modifier, OperandC c, \
                                   bool /*reuse_a*/, bool /*reuse_b*/, call_site site = call_site::here()) {         \
    MFMAFRAG_EMULATOR_INSTRUCTION(name, gfx1250, format, format, c_format, d_format, 16, 16, k);                     \
    refuse_negation(negate_a || negate_b, #name);                                                                    \
    set_c_modifier(request, c_modifier);                                                                             \
    return issue<instruction, OperandD>(request, a, b, c, site);                                                     \
  }

MFMAFRAG_EMULATOR_NEGATING(wmma_f32_16x16x4_f32, f32, f32, f32, 4)
MFMAFRAG_EMULATOR_NEGATING(wmma_f32_16x16x32_f16, f16, f32, f32, 32)
MFMAFRAG_EMULATOR_NEGATING(wmma_f16_16x16x32_f16, f16, f16, f16, 32)
MFMAFRAG_EMULATOR_NEGATING(wmma_f32_16x16x32_bf16, bf16, f32, f32, 32)
MFMAFRAG_EMULATOR_NEGATING(wmma_bf16_16x16x32_bf16, bf16, bf16, bf16, 32)
MFMAFRAG_EMULATOR_NEGATING(wmma_bf16f32_16x16x32_bf16, bf16, f32, bf16, 32)
#undef MFMAFRAG_EMULATOR_NEGATING

#define MFMAFRAG_EMULATOR_BYTE_PAIR(name, a_format, b_format, d_format, k)                               \
  template <class OperandA, class OperandB, class OperandC>                                              \
  OperandC __builtin_amdgcn_##name(OperandA a, OperandB b, int c_modifier, OperandC c, bool /*reuse_a*/, \
                                   bool /*reuse_b*/, call_site site = call_site::here()) {               \
    MFMAFRAG_EMULATOR_INSTRUCTION(name, gfx1250, a_format, b_format, d_format, d_format, 16, 16, k);     \
    set_c_modifier(request, c_modifier);                                                                 \
    return issue<instruction, OperandC>(request, a, b, c, site);                                         \
  }
#define MFMAFRAG_EMULATOR_BYTE_PAIRS(name, d_format, k)              \
  MFMAFRAG_EMULATOR_BYTE_PAIR(name##_fp8_fp8, fp8, fp8, d_format, k) \
  MFMAFRAG_EMULATOR_BYTE_PAIR(name##_fp8_bf8, fp8, bf8, d_format, k) \
  MFMAFRAG_EMULATOR_BYTE_PAIR(name##_bf8_fp8, bf8, fp8, d_format, k) \
  MFMAFRAG_EMULATOR_BYTE_PAIR(name##_bf8_bf8, bf8, bf8, d_format, k)

MFMAFRAG_EMULATOR_BYTE_PAIRS(wmma_f32_16x16x64, f32, 64)
MFMAFRAG_EMULATOR_BYTE_PAIRS(wmma_f16_16x16x64, f16, 64)
MFMAFRAG_EMULATOR_BYTE_PAIRS(wmma_f32_16x16x128, f32, 128)
MFMAFRAG_EMULATOR_BYTE_PAIRS(wmma_f16_16x16x128, f16, 128)
#undef MFMAFRAG_EMULATOR_BYTE_PAIRS
#undef MFMAFRAG_EMULATOR_BYTE_PAIR

template <class OperandA, class OperandB, class OperandC>
OperandC __builtin_amdgcn_wmma_i32_16x16x64_iu8(bool a_is_signed, OperandA a, bool b_is_signed, OperandB b, OperandC c,
                                                bool /*reuse_a*/, bool /*reuse_b*/, bool clamp = false,
                                                call_site site = call_site::here()) {
  MFMAFRAG_EMULATOR_INSTRUCTION(wmma_i32_16x16x64_iu8, gfx1250, i8, i8, i32, i32, 16, 16, 64);
  set_signs(request, a_is_signed, b_is_signed);
  request.clamp = clamp;
  return issue<instruction, OperandC>(request, a, b, c, site);
}

// A and B always take 16 registers, of which the narrower formats use the first 12 or 8.
template <class OperandA, class OperandB, class OperandC>
OperandC __builtin_amdgcn_wmma_f32_16x16x128_f8f6f4(int a_format, OperandA a, int b_format, OperandB b, int c_modifier,
                                                    OperandC c, call_site site = call_site::here()) {
  MFMAFRAG_EMULATOR_INSTRUCTION(wmma_f32_16x16x128_f8f6f4, gfx1250, e4m3, e4m3, f32, f32, 16, 16, 128, 1, false, true);
  request.a.format = selected_format(a_format);
  request.b.format = selected_format(b_format);
  set_c_modifier(request, c_modifier);
  return issue<instruction, OperandC>(request, a, b, c, site);
}

#define MFMAFRAG_EMULATOR_SCALED(name, span)                                                                       \
  template <class OperandA, class OperandB, class OperandC>                                                        \
  OperandC __builtin_amdgcn_##name(int a_format, OperandA a, int b_format, OperandB b, int c_modifier, OperandC c, \
                                   int a_lanes, int a_scale_format, scale_operand a_scales, int b_lanes,           \
                                   int b_scale_format, scale_operand b_scales, bool /*reuse_a*/, bool /*reuse_b*/, \
                                   call_site site = call_site::here()) {                                           \
    MFMAFRAG_EMULATOR_INSTRUCTION(name, gfx1250, e4m3, e4m3, f32, f32, 16, 16, 128, 1, false, true);               \
    request.a.format = selected_format(a_format);                                                                  \
    request.b.format = selected_format(b_format);                                                                  \
    request.a.scales = wmma_scales(a_lanes, a_scale_format, a_scales, span);                                       \
    request.b.scales = wmma_scales(b_lanes, b_scale_format, b_scales, span);                                       \
    check_scale_formats(request);                                                                                  \
    set_c_modifier(request, c_modifier);                                                                           \
    return issue<instruction, OperandC>(request, a, b, c, site);                                                   \
  }

MFMAFRAG_EMULATOR_SCALED(wmma_scale_f32_16x16x128_f8f6f4, 32)
MFMAFRAG_EMULATOR_SCALED(wmma_scale16_f32_16x16x128_f8f6f4, 16)
#undef MFMAFRAG_EMULATOR_SCALED

template <class OperandA, class OperandB, class OperandC>
OperandC __builtin_amdgcn_wmma_f32_32x16x128_f4(OperandA a, OperandB b, int c_modifier, OperandC c,
                                                call_site site = call_site::here()) {
  MFMAFRAG_EMULATOR_INSTRUCTION(wmma_f32_32x16x128_f4, gfx1250, e2m1, e2m1, f32, f32, 32, 16, 128, 1, false, true);
  set_c_modifier(request, c_modifier);
  return issue<instruction, OperandC>(request, a, b, c, site);
}

// The scales of A's 32 rows fill the wave, which leaves no half to pick.
#define MFMAFRAG_EMULATOR_SCALED_FP4(name, span)                                                                \
  template <class OperandA, class OperandB, class OperandC>                                                     \
  OperandC __builtin_amdgcn_##name(OperandA a, OperandB b, int c_modifier, OperandC c, int /*a_lanes*/,         \
                                   int a_scale_format, scale_operand a_scales, int b_lanes, int b_scale_format, \
                                   scale_operand b_scales, bool /*reuse_a*/, bool /*reuse_b*/,                  \
                                   call_site site = call_site::here()) {                                        \
    MFMAFRAG_EMULATOR_INSTRUCTION(name, gfx1250, e2m1, e2m1, f32, f32, 32, 16, 128, 1, false, true);            \
    request.a.scales = wmma_scales(0, a_scale_format, a_scales, span);                                          \
    request.b.scales = wmma_scales(b_lanes, b_scale_format, b_scales, span);                                    \
    check_scale_formats(request);                                                                               \
    set_c_modifier(request, c_modifier);                                                                        \
    return issue<instruction, OperandC>(request, a, b, c, site);                                                \
  }

MFMAFRAG_EMULATOR_SCALED_FP4(wmma_scale_f32_32x16x128_f4, 32)
MFMAFRAG_EMULATOR_SCALED_FP4(wmma_scale16_f32_32x16x128_f4, 16)
#undef MFMAFRAG_EMULATOR_SCALED_FP4

}  // namespace global
}  // namespace mfmafrag_emulator::detail
