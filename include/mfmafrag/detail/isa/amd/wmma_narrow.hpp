// The dense WMMAs whose inputs may have fewer than 8 bits, and the one whose D is narrower than its C.
#pragma once

#include "wmma.hpp"

namespace mfmafrag {

// clang-format off
#define MFMAFRAG_WMMA_INT4_TABLE(X)                                                                          \
  MFMAFRAG_GFX11(X, wmma_i32_16x16x16_iu4, i4, i4, i32, 16, 16, MFMAFRAG_WMMA_SIGNS)                         \
  MFMAFRAG_GFX12(X, wmma_i32_16x16x16_iu4, i4, i4, i32, 16,  8, MFMAFRAG_WMMA_SIGNS)                         \
  MFMAFRAG_GFX12(X, wmma_i32_16x16x32_iu4, i4, i4, i32, 32,  8, MFMAFRAG_WMMA_SIGNS)

MFMAFRAG_DEFINE_TABLE(wmma_int4_instructions, MFMAFRAG_WMMA_INT4_TABLE)

#define MFMAFRAG_GFX1250_NARROW_FACTS(type, m, a, b, selects_format, scale_block)                            \
  MFMAFRAG_AMD_NAMES(type, type), instruction_set::gfx1250, instruction_set::gfx1250, 32, m, 16,             \
  128, 1, a, b, number_format::f32, 0, false, selects_format, scale_block

// These two take last what follows C in the builtin's arguments, with its leading comma, in parentheses.
#define MFMAFRAG_GFX1250_F8F6F4(type, scale_block, parameters, more)                                         \
  template <number_format FormatA, number_format FormatB>                                                    \
  MFMAFRAG_DEFINE_ENTRY(type,                                                                                \
    (MFMAFRAG_GFX1250_NARROW_FACTS(type, 16, FormatA, FormatB, true, scale_block)),                          \
    parameters,                                                                                              \
    constexpr int a_code = detail::f8f6f4_code<FormatA>();                                                   \
    constexpr int b_code = detail::f8f6f4_code<FormatB>();                                                   \
    MFMAFRAG_BUILTIN(type, a_code, detail::pass(detail::padded<16>(a)), b_code,                              \
                     detail::pass(detail::padded<16>(b)), detail::c_modifier<Options>,                       \
                     detail::pass(c) MFMAFRAG_UNWRAP more))
#define MFMAFRAG_GFX1250_F4(X, type, scale_block, parameters, more)                                          \
  X(type,                                                                                                    \
    (MFMAFRAG_GFX1250_NARROW_FACTS(type, 32, number_format::fp4, number_format::fp4, false, scale_block)),   \
    parameters,                                                                                              \
    MFMAFRAG_BUILTIN(type, detail::pass(a), detail::pass(b), detail::c_modifier<Options>,                    \
                     detail::pass(c) MFMAFRAG_UNWRAP more))

#define MFMAFRAG_WMMA_NARROW_TABLE(X)                                                                        \
  MFMAFRAG_GFX1250_F4(X, wmma_f32_32x16x128_f4, 0, MFMAFRAG_DENSE, ())                                       \
  X(wmma_bf16f32_16x16x32_bf16,                                                                              \
    (MFMAFRAG_WMMA_FACTS(wmma_bf16f32_16x16x32_bf16, wmma_bf16f32_16x16x32_bf16, gfx1250, 32, 32, bf16,      \
                         bf16, bf16, 0), false, false, 0, number_format::f32),                               \
    MFMAFRAG_DENSE, MFMAFRAG_GFX1250_FLOAT(wmma_bf16f32_16x16x32_bf16))

MFMAFRAG_DEFINE_TABLE(wmma_narrow_instructions, MFMAFRAG_WMMA_NARROW_TABLE)

/// @cond
namespace instructions {
MFMAFRAG_GFX1250_F8F6F4(wmma_f32_16x16x128_f8f6f4, 0, MFMAFRAG_DENSE, ())
}  // namespace instructions
/// @endcond
// clang-format on

}  // namespace mfmafrag
