// The dense matrix builtins of gfx1250. Their reuse flags are hints to the operand cache and change no
// result.
#pragma once

#include "matrix_unit.hpp"

namespace mfmafrag_emulator::detail {

inline void set_c_modifier(matrix_request& request, int modifier) {
  request.c.negate = (modifier & 1) != 0;
  request.absolute_c = (modifier & 2) != 0;
}

// One builtin returns a D that is narrower than its C.
template <bool SameAsC, class C>
using wmma_result = std::conditional_t<SameAsC, C, vector<storage_bfloat16, 8>>;

namespace global {

#define MFMAFRAG_EMULATOR_NEGATING(name, format, c_format, d_format, k)                                    \
  template <class A, class B, class C,                                                                     \
            class D = wmma_result<formats::c_format.bits == formats::d_format.bits, C>>                    \
  D __builtin_amdgcn_##name(bool negate_a, A a, bool negate_b, B b, int c_modifier, C c, bool /*reuse_a*/, \
                            bool /*reuse_b*/, call_site site = call_site::here()) {                        \
    MFMAFRAG_EMULATOR_INSTRUCTION(name, gfx1250, format, format, c_format, d_format, 16, 16, k);           \
    request.a.negate = negate_a;                                                                           \
    request.b.negate = negate_b;                                                                           \
    set_c_modifier(request, c_modifier);                                                                   \
    return issue<instruction, D>(request, a, b, c, site);                                                  \
  }

MFMAFRAG_EMULATOR_NEGATING(wmma_f32_16x16x4_f32, f32, f32, f32, 4)
MFMAFRAG_EMULATOR_NEGATING(wmma_f32_16x16x32_f16, f16, f32, f32, 32)
MFMAFRAG_EMULATOR_NEGATING(wmma_f16_16x16x32_f16, f16, f16, f16, 32)
MFMAFRAG_EMULATOR_NEGATING(wmma_f32_16x16x32_bf16, bf16, f32, f32, 32)
MFMAFRAG_EMULATOR_NEGATING(wmma_bf16_16x16x32_bf16, bf16, bf16, bf16, 32)
MFMAFRAG_EMULATOR_NEGATING(wmma_bf16f32_16x16x32_bf16, bf16, f32, bf16, 32)
#undef MFMAFRAG_EMULATOR_NEGATING

#define MFMAFRAG_EMULATOR_BYTE_PAIR(name, a_format, b_format, d_format, k)                           \
  template <class A, class B, class C>                                                               \
  C __builtin_amdgcn_##name(A a, B b, int c_modifier, C c, bool /*reuse_a*/, bool /*reuse_b*/,       \
                            call_site site = call_site::here()) {                                    \
    MFMAFRAG_EMULATOR_INSTRUCTION(name, gfx1250, a_format, b_format, d_format, d_format, 16, 16, k); \
    set_c_modifier(request, c_modifier);                                                             \
    return issue<instruction, C>(request, a, b, c, site);                                            \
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

template <class A, class B, class C>
C __builtin_amdgcn_wmma_i32_16x16x64_iu8(bool a_is_signed, A a, bool b_is_signed, B b, C c, bool /*reuse_a*/,
                                         bool /*reuse_b*/, bool clamp = false,
                                         call_site site = call_site::here()) {
  MFMAFRAG_EMULATOR_INSTRUCTION(wmma_i32_16x16x64_iu8, gfx1250, i8, i8, i32, i32, 16, 16, 64);
  set_signs(request, a_is_signed, b_is_signed);
  request.clamp = clamp;
  return issue<instruction, C>(request, a, b, c, site);
}

}  // namespace global
}  // namespace mfmafrag_emulator::detail
