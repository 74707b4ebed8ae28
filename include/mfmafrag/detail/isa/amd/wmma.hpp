// The dense WMMAs of gfx11, gfx12 and gfx1250 with inputs of 8 bits or more. One mnemonic has other operands
// on each generation and wave size, so a type is named after the builtin.
#pragma once

#include "builtin_call.hpp"

namespace mfmafrag {
namespace detail {

/// gfx1250's modifier of C. It is a constant, because clang at -O0 would call a function for it.
template <class Options>
inline constexpr short c_modifier = (Options::value.negate_c ? 1 : 0) + (Options::value.absolute_c ? 2 : 0);

}  // namespace detail

// clang-format off
#define MFMAFRAG_WMMA_FACTS(mnemonic, builtin, isa, wave_size, k, a, b, d, cycles)                           \
  MFMAFRAG_AMD_NAMES(mnemonic, builtin), instruction_set::isa, instruction_set::isa, wave_size, 16,          \
  16, k, 1, number_format::a, number_format::b, number_format::d, cycles

// The forms that the builtins' arguments take. gfx1250's have two hints that A or B is used again, and
// flags to negate A and B that its manual requires to be zero.
#define MFMAFRAG_WMMA_PLAIN(builtin, tied_builtin)                                                           \
  MFMAFRAG_BUILTIN(builtin, detail::pass(a), detail::pass(b), detail::pass(detail::selectable_sum<info.c>(c)))
#define MFMAFRAG_WMMA_SIGNS(builtin, tied_builtin)                                                           \
  MFMAFRAG_BUILTIN(builtin, !with.a_unsigned, detail::pass(a), !with.b_unsigned, detail::pass(b),            \
                   detail::pass(c), with.clamp)
#define MFMAFRAG_WMMA_OPSEL(builtin, tied_builtin)                                                           \
  if constexpr (with.tied) {                                                                                 \
    MFMAFRAG_BUILTIN(tied_builtin, detail::pass(a), detail::pass(b), detail::pass(c), with.opsel);           \
  } else {                                                                                                   \
    MFMAFRAG_BUILTIN(builtin, detail::pass(a), detail::pass(b), detail::pass(c), with.opsel);                \
  }
#define MFMAFRAG_GFX1250_FLOAT(builtin)                                                                      \
  MFMAFRAG_BUILTIN(builtin, false, detail::pass(a), false, detail::pass(b), detail::c_modifier<Options>,     \
                   detail::pass(c), false, false)
#define MFMAFRAG_GFX1250_FP8(builtin)                                                                        \
  MFMAFRAG_BUILTIN(builtin, detail::pass(a), detail::pass(b), detail::c_modifier<Options>, detail::pass(c),  \
                   false, false)
#define MFMAFRAG_GFX1250_SIGNS(builtin)                                                                      \
  if constexpr (with.clamp) {                                                                                \
    MFMAFRAG_BUILTIN(builtin, !with.a_unsigned, detail::pass(a), !with.b_unsigned, detail::pass(b),          \
                     detail::pass(c), false, false, true);                                                   \
  } else { /* Early builds of clang 22 lack the last parameter. */                                           \
    MFMAFRAG_BUILTIN(builtin, !with.a_unsigned, detail::pass(a), !with.b_unsigned, detail::pass(b),          \
                     detail::pass(c), false, false);                                                         \
  }

#define MFMAFRAG_RDNA_ROW(X, stem, type, tied_builtin, isa, wave_size, a, b, d, k, cycles, form)             \
  X(type, (MFMAFRAG_WMMA_FACTS(stem, type, isa, wave_size, k, a, b, d, cycles)), MFMAFRAG_DENSE,             \
    form(type, tied_builtin))
#define MFMAFRAG_GFX11(X, stem, ...)                                                                         \
  MFMAFRAG_RDNA_ROW(X, stem, stem##_w32, stem##_tied_w32, rdna3, 32, __VA_ARGS__)                            \
  MFMAFRAG_RDNA_ROW(X, stem, stem##_w64, stem##_tied_w64, rdna3, 64, __VA_ARGS__)
#define MFMAFRAG_GFX12(X, stem, ...)                                                                         \
  MFMAFRAG_RDNA_ROW(X, stem, stem##_w32_gfx12, , rdna4, 32, __VA_ARGS__)                                     \
  MFMAFRAG_RDNA_ROW(X, stem, stem##_w64_gfx12, , rdna4, 64, __VA_ARGS__)
#define MFMAFRAG_GFX1250(X, type, a, b, d, k, form)                                                          \
  X(type, (MFMAFRAG_WMMA_FACTS(type, type, gfx1250, 32, k, a, b, d, 0)), MFMAFRAG_DENSE,                     \
    form(type))

//                    mnemonic                 a     b     d     k   cycles form
#define MFMAFRAG_WMMA_TABLE(X)                                                                               \
  MFMAFRAG_GFX11(X,   wmma_f32_16x16x16_f16,   f16,  f16,  f32,  16, 32, MFMAFRAG_WMMA_PLAIN)                \
  MFMAFRAG_GFX11(X,   wmma_f32_16x16x16_bf16,  bf16, bf16, f32,  16, 32, MFMAFRAG_WMMA_PLAIN)                \
  MFMAFRAG_GFX11(X,   wmma_f16_16x16x16_f16,   f16,  f16,  f16,  16, 32, MFMAFRAG_WMMA_OPSEL)                \
  MFMAFRAG_GFX11(X,   wmma_bf16_16x16x16_bf16, bf16, bf16, bf16, 16, 32, MFMAFRAG_WMMA_OPSEL)                \
  MFMAFRAG_GFX11(X,   wmma_i32_16x16x16_iu8,   i8,   i8,   i32,  16, 32, MFMAFRAG_WMMA_SIGNS)                \
  MFMAFRAG_GFX12(X,   wmma_f32_16x16x16_f16,   f16,  f16,  f32,  16, 16, MFMAFRAG_WMMA_PLAIN)                \
  MFMAFRAG_GFX12(X,   wmma_f32_16x16x16_bf16,  bf16, bf16, f32,  16, 16, MFMAFRAG_WMMA_PLAIN)                \
  MFMAFRAG_GFX12(X,   wmma_f16_16x16x16_f16,   f16,  f16,  f16,  16, 16, MFMAFRAG_WMMA_PLAIN)                \
  MFMAFRAG_GFX12(X,   wmma_bf16_16x16x16_bf16, bf16, bf16, bf16, 16, 16, MFMAFRAG_WMMA_PLAIN)                \
  MFMAFRAG_GFX12(X,   wmma_i32_16x16x16_iu8,   i8,   i8,   i32,  16,  8, MFMAFRAG_WMMA_SIGNS)                \
  MFMAFRAG_FP8_PAIRS(MFMAFRAG_GFX12, X, wmma_f32_16x16x16, f32,  16,  8, MFMAFRAG_WMMA_PLAIN)                \
  MFMAFRAG_GFX1250(X, wmma_f32_16x16x4_f32,    f32,  f32,  f32,   4,     MFMAFRAG_GFX1250_FLOAT)             \
  MFMAFRAG_GFX1250(X, wmma_f32_16x16x32_f16,   f16,  f16,  f32,  32,     MFMAFRAG_GFX1250_FLOAT)             \
  MFMAFRAG_GFX1250(X, wmma_f32_16x16x32_bf16,  bf16, bf16, f32,  32,     MFMAFRAG_GFX1250_FLOAT)             \
  MFMAFRAG_GFX1250(X, wmma_f16_16x16x32_f16,   f16,  f16,  f16,  32,     MFMAFRAG_GFX1250_FLOAT)             \
  MFMAFRAG_GFX1250(X, wmma_bf16_16x16x32_bf16, bf16, bf16, bf16, 32,     MFMAFRAG_GFX1250_FLOAT)             \
  MFMAFRAG_GFX1250(X, wmma_i32_16x16x64_iu8,   i8,   i8,   i32,  64,     MFMAFRAG_GFX1250_SIGNS)             \
  MFMAFRAG_FP8_PAIRS(MFMAFRAG_GFX1250, X, wmma_f32_16x16x64,  f32,  64,  MFMAFRAG_GFX1250_FP8)               \
  MFMAFRAG_FP8_PAIRS(MFMAFRAG_GFX1250, X, wmma_f16_16x16x64,  f16,  64,  MFMAFRAG_GFX1250_FP8)               \
  MFMAFRAG_FP8_PAIRS(MFMAFRAG_GFX1250, X, wmma_f32_16x16x128, f32, 128,  MFMAFRAG_GFX1250_FP8)               \
  MFMAFRAG_FP8_PAIRS(MFMAFRAG_GFX1250, X, wmma_f16_16x16x128, f16, 128,  MFMAFRAG_GFX1250_FP8)

MFMAFRAG_DEFINE_TABLE(wmma_instructions, MFMAFRAG_WMMA_TABLE)
// clang-format on

}  // namespace mfmafrag
