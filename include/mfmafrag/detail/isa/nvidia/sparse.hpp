// NVIDIA's mma.sp, whose A is 2:4 sparse. PTX calls the index metadata, and its set the sparsity selector.
#pragma once

#include "mma.hpp"

namespace mfmafrag {

// clang-format off
#if MFMAFRAG_CUDA_AT_LEAST(1205)
#define MFMAFRAG_SP_HEAD(k) "mma.sp::ordered_metadata.sync.aligned.m16n8k" #k ".row.col"
#else  // The same product, without the promise that the indices are in order.
#define MFMAFRAG_SP_HEAD(k) "mma.sp.sync.aligned.m16n8k" #k ".row.col"
#endif
#define MFMAFRAG_SP_OPERANDS(...) MFMAFRAG_PTX_OPERANDS(__VA_ARGS__) ", %12, %13"

#define MFMAFRAG_SP(X, type, first, k, a, b, d, types, ...)                                                  \
  X(type, (MFMAFRAG_MMA_FACTS(MFMAFRAG_SP_HEAD(k) types, first, 16, k, a, b, d), true), MFMAFRAG_SPARSE,     \
    MFMAFRAG_PTX(MFMAFRAG_SP_HEAD(k) types MFMAFRAG_SP_OPERANDS(__VA_ARGS__), index))
#define MFMAFRAG_SP_INTEGER(X, type, k, ...)                                                                 \
  X(type, (MFMAFRAG_MMA_FACTS(MFMAFRAG_SP_HEAD(k) ".s32.s8.s8.s32", sm80, 16, k, i8, i8, i32), true),        \
    MFMAFRAG_SPARSE,                                                                                         \
    MFMAFRAG_PTX_INTEGER(MFMAFRAG_SP_HEAD(k), MFMAFRAG_SP_OPERANDS(__VA_ARGS__), "8", index))

//               type                        first k   a     b     d    PTX types             registers of A, B and D
#define MFMAFRAG_SP_TABLE(X)                                                                                 \
  MFMAFRAG_SP(X, mma_sp_f32_16x8x16_f16,     sm80, 16, f16,  f16,  f32, ".f32.f16.f16.f32",   2, 2, 4)       \
  MFMAFRAG_SP(X, mma_sp_f32_16x8x32_f16,     sm80, 32, f16,  f16,  f32, ".f32.f16.f16.f32",   4, 4, 4)       \
  MFMAFRAG_SP(X, mma_sp_f16_16x8x16_f16,     sm80, 16, f16,  f16,  f16, ".f16.f16.f16.f16",   2, 2, 2)       \
  MFMAFRAG_SP(X, mma_sp_f16_16x8x32_f16,     sm80, 32, f16,  f16,  f16, ".f16.f16.f16.f16",   4, 4, 2)       \
  MFMAFRAG_SP(X, mma_sp_f32_16x8x16_bf16,    sm80, 16, bf16, bf16, f32, ".f32.bf16.bf16.f32", 2, 2, 4)       \
  MFMAFRAG_SP(X, mma_sp_f32_16x8x32_bf16,    sm80, 32, bf16, bf16, f32, ".f32.bf16.bf16.f32", 4, 4, 4)       \
  MFMAFRAG_SP(X, mma_sp_f32_16x8x64_fp8_fp8, sm89, 64, fp8,  fp8,  f32, ".f32.e4m3.e4m3.f32", 4, 4, 4)       \
  MFMAFRAG_SP(X, mma_sp_f32_16x8x64_fp8_bf8, sm89, 64, fp8,  bf8,  f32, ".f32.e4m3.e5m2.f32", 4, 4, 4)       \
  MFMAFRAG_SP(X, mma_sp_f32_16x8x64_bf8_fp8, sm89, 64, bf8,  fp8,  f32, ".f32.e5m2.e4m3.f32", 4, 4, 4)       \
  MFMAFRAG_SP(X, mma_sp_f32_16x8x64_bf8_bf8, sm89, 64, bf8,  bf8,  f32, ".f32.e5m2.e5m2.f32", 4, 4, 4)       \
  MFMAFRAG_SP_INTEGER(X, mma_sp_i32_16x8x32_iu8, 32, 2, 2, 4)                                                \
  MFMAFRAG_SP_INTEGER(X, mma_sp_i32_16x8x64_iu8, 64, 4, 4, 4)

MFMAFRAG_DEFINE_TABLE(mma_sparse_instructions, MFMAFRAG_SP_TABLE)
// clang-format on

}  // namespace mfmafrag
