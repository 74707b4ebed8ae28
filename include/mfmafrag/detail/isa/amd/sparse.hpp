// The instructions whose A is 2:4 sparse: SMFMAC on gfx942 and gfx950, SWMMAC on gfx12.
#pragma once

#include "mfma.hpp"
#include "wmma.hpp"

namespace mfmafrag {

// clang-format off
// With CBSZ at 0, ABID selects the set of indices.
#define MFMAFRAG_SMFMAC_ROW(X, type, mnemonic, first, last, size, k, a_format, b_format)                     \
  X(type,                                                                                                    \
    (MFMAFRAG_MFMA_FACTS(mnemonic, mnemonic, first, last, size, k, 1, a_format, b_format, size), true),      \
    MFMAFRAG_SPARSE,                                                                                         \
    MFMAFRAG_BUILTIN(mnemonic, detail::pass(a), detail::pass(b), detail::pass(c), static_cast<int>(index),   \
                     0, with.index_set))
#define MFMAFRAG_SMFMAC(X, type, a, b, first, size, k)                                                       \
  MFMAFRAG_SMFMAC_ROW(X, type, type, first, cdna4, size, k, a, b)
#define MFMAFRAG_SMFMAC_FNUZ(X, type, a, b, size, k)                                                         \
  MFMAFRAG_SMFMAC_ROW(X, type##_fnuz, type, cdna3, cdna3, size, k, a##_fnuz, b##_fnuz)

// No argument selects the set of indices, but the compiler folds the shift into OPSEL.
#define MFMAFRAG_SWMMAC_PLAIN(builtin)                                                                       \
  MFMAFRAG_BUILTIN(builtin, detail::pass(a), detail::pass(b), detail::pass(c), set)
#define MFMAFRAG_SWMMAC_SIGNS(builtin)                                                                       \
  MFMAFRAG_BUILTIN(builtin, !with.a_unsigned, detail::pass(a), !with.b_unsigned, detail::pass(b),            \
                   detail::pass(c), set, with.clamp)
#define MFMAFRAG_SWMMAC_ROW(X, stem, type, wave_size, a_format, b_format, d, k, cycles, form)                \
  X(type, (MFMAFRAG_WMMA_FACTS(stem, type, rdna4, wave_size, k, a_format, b_format, d, cycles), true),       \
    MFMAFRAG_SPARSE,                                                                                         \
    constexpr int set_bits = 2 * WordsA * 32 / bits_of(number_format::a_format);                             \
    const auto set = static_cast<int>(index >> (with.index_set * set_bits));                                 \
    form(type))
#define MFMAFRAG_SWMMAC(X, stem, ...)                                                                        \
  MFMAFRAG_SWMMAC_ROW(X, stem, stem##_w32, 32, __VA_ARGS__)                                                  \
  MFMAFRAG_SWMMAC_ROW(X, stem, stem##_w64, 64, __VA_ARGS__)

//                   type                      a     b     first        size  k
#define MFMAFRAG_SMFMAC_TABLE(X)                                                                             \
  MFMAFRAG_SMFMAC(X, smfmac_f32_16x16x32_f16,  f16,  f16,  cdna_generic, 16,  32)                            \
  MFMAFRAG_SMFMAC(X, smfmac_f32_32x32x16_f16,  f16,  f16,  cdna_generic, 32,  16)                            \
  MFMAFRAG_SMFMAC(X, smfmac_f32_16x16x64_f16,  f16,  f16,  cdna4,        16,  64)                            \
  MFMAFRAG_SMFMAC(X, smfmac_f32_32x32x32_f16,  f16,  f16,  cdna4,        32,  32)                            \
  MFMAFRAG_SMFMAC(X, smfmac_f32_16x16x32_bf16, bf16, bf16, cdna_generic, 16,  32)                            \
  MFMAFRAG_SMFMAC(X, smfmac_f32_32x32x16_bf16, bf16, bf16, cdna_generic, 32,  16)                            \
  MFMAFRAG_SMFMAC(X, smfmac_f32_16x16x64_bf16, bf16, bf16, cdna4,        16,  64)                            \
  MFMAFRAG_SMFMAC(X, smfmac_f32_32x32x32_bf16, bf16, bf16, cdna4,        32,  32)                            \
  MFMAFRAG_SMFMAC(X, smfmac_i32_16x16x64_i8,   i8,   i8,   cdna_generic, 16,  64)                            \
  MFMAFRAG_SMFMAC(X, smfmac_i32_32x32x32_i8,   i8,   i8,   cdna_generic, 32,  32)                            \
  MFMAFRAG_SMFMAC(X, smfmac_i32_16x16x128_i8,  i8,   i8,   cdna4,        16, 128)                            \
  MFMAFRAG_SMFMAC(X, smfmac_i32_32x32x64_i8,   i8,   i8,   cdna4,        32,  64)                            \
  MFMAFRAG_FP8_PAIRS(MFMAFRAG_SMFMAC_FNUZ, X, smfmac_f32_16x16x64,       16,  64)                            \
  MFMAFRAG_FP8_PAIRS(MFMAFRAG_SMFMAC_FNUZ, X, smfmac_f32_32x32x32,       32,  32)                            \
  MFMAFRAG_FP8_PAIRS(MFMAFRAG_SMFMAC, X, smfmac_f32_16x16x64,  cdna4,    16,  64)                            \
  MFMAFRAG_FP8_PAIRS(MFMAFRAG_SMFMAC, X, smfmac_f32_32x32x32,  cdna4,    32,  32)                            \
  MFMAFRAG_FP8_PAIRS(MFMAFRAG_SMFMAC, X, smfmac_f32_16x16x128, cdna4,    16, 128)                            \
  MFMAFRAG_FP8_PAIRS(MFMAFRAG_SMFMAC, X, smfmac_f32_32x32x64,  cdna4,    32,  64)

//                   mnemonic                   a     b     d     k   cycles form
#define MFMAFRAG_SWMMAC_TABLE(X)                                                                             \
  MFMAFRAG_SWMMAC(X, swmmac_f32_16x16x32_f16,   f16,  f16,  f32,  32, 16, MFMAFRAG_SWMMAC_PLAIN)             \
  MFMAFRAG_SWMMAC(X, swmmac_f32_16x16x32_bf16,  bf16, bf16, f32,  32, 16, MFMAFRAG_SWMMAC_PLAIN)             \
  MFMAFRAG_SWMMAC(X, swmmac_f16_16x16x32_f16,   f16,  f16,  f16,  32, 16, MFMAFRAG_SWMMAC_PLAIN)             \
  MFMAFRAG_SWMMAC(X, swmmac_bf16_16x16x32_bf16, bf16, bf16, bf16, 32, 16, MFMAFRAG_SWMMAC_PLAIN)             \
  MFMAFRAG_SWMMAC(X, swmmac_i32_16x16x32_iu8,   i8,   i8,   i32,  32,  8, MFMAFRAG_SWMMAC_SIGNS)             \
  MFMAFRAG_SWMMAC(X, swmmac_i32_16x16x32_iu4,   i4,   i4,   i32,  32,  8, MFMAFRAG_SWMMAC_SIGNS)             \
  MFMAFRAG_SWMMAC(X, swmmac_i32_16x16x64_iu4,   i4,   i4,   i32,  64,  8, MFMAFRAG_SWMMAC_SIGNS)             \
  MFMAFRAG_FP8_PAIRS(MFMAFRAG_SWMMAC, X, swmmac_f32_16x16x32, f32, 32,  8, MFMAFRAG_SWMMAC_PLAIN)

MFMAFRAG_DEFINE_TABLE(smfmac_instructions, MFMAFRAG_SMFMAC_TABLE)
MFMAFRAG_DEFINE_TABLE(swmmac_instructions, MFMAFRAG_SWMMAC_TABLE)
// clang-format on

}  // namespace mfmafrag
