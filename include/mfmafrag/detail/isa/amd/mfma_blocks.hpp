// The MFMAs that compute several independent products, or blocks, at once.
#pragma once

#include "mfma.hpp"

namespace mfmafrag {

// clang-format off
//                 type                      builtin                  first  last  size k blocks input cycles
#define MFMAFRAG_MFMA_BLOCKS_TABLE(X)                                                                        \
  MFMAFRAG_MFMA(X, mfma_f32_4x4x1_16b_f32,   mfma_f32_4x4x1f32,       cdna1, cdna4,  4, 1, 16, f32,   8)     \
  MFMAFRAG_MFMA(X, mfma_f32_16x16x1_4b_f32,  mfma_f32_16x16x1f32,     cdna1, cdna4, 16, 1,  4, f32,  32)     \
  MFMAFRAG_MFMA(X, mfma_f32_32x32x1_2b_f32,  mfma_f32_32x32x1f32,     cdna1, cdna4, 32, 1,  2, f32,  64)     \
  MFMAFRAG_MFMA(X, mfma_f64_4x4x4_4b_f64,    mfma_f64_4x4x4f64,       cdna2, cdna4,  4, 4,  4, f64,  16)     \
  MFMAFRAG_MFMA(X, mfma_f32_4x4x4_16b_f16,   mfma_f32_4x4x4f16,       cdna1, cdna4,  4, 4, 16, f16,   8)     \
  MFMAFRAG_MFMA(X, mfma_f32_16x16x4_4b_f16,  mfma_f32_16x16x4f16,     cdna1, cdna4, 16, 4,  4, f16,  32)     \
  MFMAFRAG_MFMA(X, mfma_f32_32x32x4_2b_f16,  mfma_f32_32x32x4f16,     cdna1, cdna4, 32, 4,  2, f16,  64)     \
  MFMAFRAG_MFMA(X, mfma_f32_4x4x2bf16,       mfma_f32_4x4x2bf16,      cdna1, cdna2,  4, 2, 16, bf16,  8)     \
  MFMAFRAG_MFMA(X, mfma_f32_16x16x2bf16,     mfma_f32_16x16x2bf16,    cdna1, cdna2, 16, 2,  4, bf16, 32)     \
  MFMAFRAG_MFMA(X, mfma_f32_32x32x2bf16,     mfma_f32_32x32x2bf16,    cdna1, cdna2, 32, 2,  2, bf16, 64)     \
  MFMAFRAG_MFMA(X, mfma_f32_4x4x4_16b_bf16,  mfma_f32_4x4x4bf16_1k,   cdna2, cdna4,  4, 4, 16, bf16,  8)     \
  MFMAFRAG_MFMA(X, mfma_f32_16x16x4_4b_bf16, mfma_f32_16x16x4bf16_1k, cdna2, cdna4, 16, 4,  4, bf16, 32)     \
  MFMAFRAG_MFMA(X, mfma_f32_32x32x4_2b_bf16, mfma_f32_32x32x4bf16_1k, cdna2, cdna4, 32, 4,  2, bf16, 64)     \
  MFMAFRAG_MFMA(X, mfma_i32_4x4x4_16b_i8,    mfma_i32_4x4x4i8,        cdna1, cdna4,  4, 4, 16, i8,    8)     \
  MFMAFRAG_MFMA(X, mfma_i32_16x16x4_4b_i8,   mfma_i32_16x16x4i8,      cdna1, cdna4, 16, 4,  4, i8,   32)     \
  MFMAFRAG_MFMA(X, mfma_i32_32x32x4_2b_i8,   mfma_i32_32x32x4i8,      cdna1, cdna4, 32, 4,  2, i8,   64)

MFMAFRAG_DEFINE_TABLE(multi_block_instructions, MFMAFRAG_MFMA_BLOCKS_TABLE)
// clang-format on

}  // namespace mfmafrag
