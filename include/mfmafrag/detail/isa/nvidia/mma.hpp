// NVIDIA's dense mma.sync with inputs of 8 bits or more. A type is named after the shape and the formats of
// D and the inputs.
#pragma once

#include "../instruction_table.hpp"

// clang-format off
// Every statement binds the same operands, and its text names those that the instruction has.
#define MFMAFRAG_PTX_D2 " {%0, %1}"
#define MFMAFRAG_PTX_D4 " {%0, %1, %2, %3}"
#define MFMAFRAG_PTX_A1 ", {%4}"
#define MFMAFRAG_PTX_A2 ", {%4, %5}"
#define MFMAFRAG_PTX_A4 ", {%4, %5, %6, %7}"
#define MFMAFRAG_PTX_B1 ", {%8},"
#define MFMAFRAG_PTX_B2 ", {%8, %9},"
#define MFMAFRAG_PTX_B4 ", {%8, %9, %10, %11},"
#define MFMAFRAG_PTX_OPERANDS(a, b, d) MFMAFRAG_PTX_D##d MFMAFRAG_PTX_A##a MFMAFRAG_PTX_B##b MFMAFRAG_PTX_D##d

#ifdef MFMAFRAG_NVIDIA
#define MFMAFRAG_PTX_WITH(type, kind, sum, sum_kind, text, index)                                            \
  using quad = detail::array<type, 4>;                                                                       \
  const auto x = detail::bit_cast<quad>(detail::padded<sizeof(type)>(a));                                    \
  const auto y = detail::bit_cast<quad>(detail::padded<sizeof(type)>(b));                                    \
  auto z = detail::bit_cast<detail::array<sum, 4>>(detail::padded<sizeof(sum)>(c));                          \
  asm volatile(text ";"                                                                                      \
               : "+" sum_kind(z[0]), "+" sum_kind(z[1]), "+" sum_kind(z[2]), "+" sum_kind(z[3])              \
               : kind(x[0]), kind(x[1]), kind(x[2]), kind(x[3]), kind(y[0]), kind(y[1]), kind(y[2]),         \
                 kind(y[3]), "r"(index), "n"(with.index_set));                                               \
  detail::copy_bytes(&c, &z, sizeof c);                                                                      \
  return c

#define MFMAFRAG_PTX_SIGNS(head, tail, type, index)                                                          \
  if constexpr (with.a_unsigned && with.b_unsigned) {                                                        \
    MFMAFRAG_PTX(head ".s32.u" type ".u" type ".s32" tail, index);                                           \
  } else if constexpr (with.a_unsigned) {                                                                    \
    MFMAFRAG_PTX(head ".s32.u" type ".s" type ".s32" tail, index);                                           \
  } else if constexpr (with.b_unsigned) {                                                                    \
    MFMAFRAG_PTX(head ".s32.s" type ".u" type ".s32" tail, index);                                           \
  } else {                                                                                                   \
    MFMAFRAG_PTX(head ".s32.s" type ".s" type ".s32" tail, index);                                           \
  }
#define MFMAFRAG_PTX_INTEGER(head, tail, type, index)                                                        \
  if constexpr (with.clamp) {                                                                                \
    MFMAFRAG_PTX_SIGNS(head ".satfinite", tail, type, index)                                                 \
  } else {                                                                                                   \
    MFMAFRAG_PTX_SIGNS(head, tail, type, index)                                                              \
  }
#else
#define MFMAFRAG_PTX_WITH(type, kind, sum, sum_kind, text, index) MFMAFRAG_PTX_INTEGER(, , , index)
#define MFMAFRAG_PTX_INTEGER(head, tail, type, index)                                                        \
  static_assert(sizeof a + sizeof b + sizeof c + sizeof(index) == 0, "mfmafrag: PTX needs a CUDA compiler")
#endif
// Float sums bound as integers would be copied once in each trip of a loop that also does arithmetic on them.
#define MFMAFRAG_PTX(text, index)                                                                            \
  if constexpr (info.d == number_format::f32) {                                                              \
    MFMAFRAG_PTX_WITH(unsigned, "r", float, "f", text, index);                                               \
  } else {                                                                                                   \
    MFMAFRAG_PTX_WITH(unsigned, "r", unsigned, "r", text, index);                                            \
  }

// What needs sm_89, which is fp8, came with CUDA 12.4.
#define MFMAFRAG_MMA_FACTS(mnemonic, first, m, k, a, b, d)                                                   \
  instruction_set::first != instruction_set::sm89 || MFMAFRAG_CUDA_AT_LEAST(1204),                           \
  mnemonic, "", instruction_set::first, instruction_set::sm90, 32, m, 8, k, 1, number_format::a,             \
  number_format::b, number_format::d, 0
#define MFMAFRAG_MMA_HEAD(m, k) "mma.sync.aligned.m" #m "n8k" #k ".row.col"

#define MFMAFRAG_MMA(X, type, first, k, a, b, d, types, ...)                                                 \
  X(type, (MFMAFRAG_MMA_FACTS(MFMAFRAG_MMA_HEAD(16, k) types, first, 16, k, a, b, d)), MFMAFRAG_DENSE,       \
    MFMAFRAG_PTX(MFMAFRAG_MMA_HEAD(16, k) types MFMAFRAG_PTX_OPERANDS(__VA_ARGS__), 0))
#define MFMAFRAG_MMA_INTEGER(X, type, k, bits, ...)                                                          \
  X(type, (MFMAFRAG_MMA_FACTS(MFMAFRAG_MMA_HEAD(16, k) ".s32.s" #bits ".s" #bits ".s32", sm80, 16, k,        \
                              i##bits, i##bits, i32)), MFMAFRAG_DENSE,                                       \
    MFMAFRAG_PTX_INTEGER(MFMAFRAG_MMA_HEAD(16, k), MFMAFRAG_PTX_OPERANDS(__VA_ARGS__), #bits, 0))

// Before sm_90 there is only m8n8k4, and m16n8k4 is two of them.
#define MFMAFRAG_MMA_F64(X, type)                                                                            \
  X(type, (MFMAFRAG_MMA_FACTS(MFMAFRAG_MMA_HEAD(16, 4) ".f64.f64.f64.f64", sm80, 16, 4, f64, f64, f64)),     \
    MFMAFRAG_DENSE,                                                                                          \
    if constexpr (detail::current_family.mnemonics != detail::spelling::f64_in_halves) {                         \
      MFMAFRAG_PTX_WITH(double, "d", double, "d",                                                            \
                        MFMAFRAG_MMA_HEAD(16, 4) ".f64.f64.f64.f64" MFMAFRAG_PTX_OPERANDS(2, 1, 4), 0);      \
    } else {                                                                                                 \
      MFMAFRAG_PTX_WITH(double, "d", double, "d",                                                            \
                        MFMAFRAG_MMA_HEAD(8, 4) ".f64.f64.f64.f64 {%0, %1}, {%4}, {%8}, {%0, %1};"           \
                        MFMAFRAG_MMA_HEAD(8, 4) ".f64.f64.f64.f64 {%2, %3}, {%5}, {%8}, {%2, %3}", 0);       \
    })

//                type                      first k   a     b     d    PTX types             registers of A, B and D
#define MFMAFRAG_MMA_TABLE(X)                                                                                \
  MFMAFRAG_MMA(X, mma_f32_16x8x8_f16,       sm80,  8, f16,  f16,  f32, ".f32.f16.f16.f32",   2, 1, 4)        \
  MFMAFRAG_MMA(X, mma_f32_16x8x16_f16,      sm80, 16, f16,  f16,  f32, ".f32.f16.f16.f32",   4, 2, 4)        \
  MFMAFRAG_MMA(X, mma_f16_16x8x8_f16,       sm80,  8, f16,  f16,  f16, ".f16.f16.f16.f16",   2, 1, 2)        \
  MFMAFRAG_MMA(X, mma_f16_16x8x16_f16,      sm80, 16, f16,  f16,  f16, ".f16.f16.f16.f16",   4, 2, 2)        \
  MFMAFRAG_MMA(X, mma_f32_16x8x8_bf16,      sm80,  8, bf16, bf16, f32, ".f32.bf16.bf16.f32", 2, 1, 4)        \
  MFMAFRAG_MMA(X, mma_f32_16x8x16_bf16,     sm80, 16, bf16, bf16, f32, ".f32.bf16.bf16.f32", 4, 2, 4)        \
  MFMAFRAG_MMA(X, mma_f32_16x8x4_tf32,      sm80,  4, xf32, xf32, f32, ".f32.tf32.tf32.f32", 2, 1, 4)        \
  MFMAFRAG_MMA(X, mma_f32_16x8x8_tf32,      sm80,  8, xf32, xf32, f32, ".f32.tf32.tf32.f32", 4, 2, 4)        \
  MFMAFRAG_MMA(X, mma_f32_16x8x32_fp8_fp8,  sm89, 32, fp8,  fp8,  f32, ".f32.e4m3.e4m3.f32", 4, 2, 4)        \
  MFMAFRAG_MMA(X, mma_f32_16x8x32_fp8_bf8,  sm89, 32, fp8,  bf8,  f32, ".f32.e4m3.e5m2.f32", 4, 2, 4)        \
  MFMAFRAG_MMA(X, mma_f32_16x8x32_bf8_fp8,  sm89, 32, bf8,  fp8,  f32, ".f32.e5m2.e4m3.f32", 4, 2, 4)        \
  MFMAFRAG_MMA(X, mma_f32_16x8x32_bf8_bf8,  sm89, 32, bf8,  bf8,  f32, ".f32.e5m2.e5m2.f32", 4, 2, 4)        \
  MFMAFRAG_MMA_INTEGER(X, mma_i32_16x8x16_iu8, 16, 8, 2, 1, 4)                                               \
  MFMAFRAG_MMA_INTEGER(X, mma_i32_16x8x32_iu8, 32, 8, 4, 2, 4)                                               \
  MFMAFRAG_MMA_F64(X, mma_f64_16x8x4_f64)

namespace mfmafrag {
MFMAFRAG_DEFINE_TABLE(mma_instructions, MFMAFRAG_MMA_TABLE)
}  // namespace mfmafrag
// clang-format on
