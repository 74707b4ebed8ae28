// NVIDIA's dense mma.sync with 4-bit integers.
#pragma once

#include "mma.hpp"

namespace mfmafrag {

// clang-format off
#define MFMAFRAG_MMA_INT4_TABLE(X)                                                                           \
  MFMAFRAG_MMA_INTEGER(X, mma_i32_16x8x32_iu4, 32, 4, 2, 1, 4)                                               \
  MFMAFRAG_MMA_INTEGER(X, mma_i32_16x8x64_iu4, 64, 4, 4, 2, 4)

MFMAFRAG_DEFINE_TABLE(mma_int4_instructions, MFMAFRAG_MMA_INT4_TABLE)
// clang-format on

}  // namespace mfmafrag
