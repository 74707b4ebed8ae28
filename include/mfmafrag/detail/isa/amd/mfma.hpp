// The dense MFMAs of gfx908 to gfx950 that compute one product. A type is named after the mnemonic on the
// newest target that has it, and its cycles are those of gfx942 where that has it.
#pragma once

#include "builtin_call.hpp"

namespace mfmafrag {
namespace detail {

/// From gfx942 on, the BLGP field of an f64 MFMA negates its operands.
MFMAFRAG_CONSTEXPR int blgp_field(const modifiers& with) {
  return with.blgp + (with.negate_a ? 1 : 0) + (with.negate_b ? 2 : 0) + (with.negate_c ? 4 : 0);
}

}  // namespace detail

// clang-format off
#define MFMAFRAG_MFMA_FACTS(mnemonic, builtin, first, last, size, k, blocks, a, b, cycles)                   \
  MFMAFRAG_AMD_NAMES(mnemonic, builtin), instruction_set::first, instruction_set::last, 64, size,            \
  size, k, blocks, number_format::a, number_format::b, detail::sum_format_of(number_format::a), cycles

#define MFMAFRAG_MFMA_ROW(X, type, mnemonic, builtin, ...)                                                   \
  X(type, (MFMAFRAG_MFMA_FACTS(mnemonic, builtin, __VA_ARGS__)), MFMAFRAG_DENSE,                             \
    constexpr int blgp = detail::blgp_field(with);                                                           \
    MFMAFRAG_BUILTIN(builtin, detail::pass(a), detail::pass(b), detail::pass(c), with.cbsz, with.abid, blgp))

#define MFMAFRAG_MFMA(X, type, builtin, first, last, size, k, blocks, input, cycles)                         \
  MFMAFRAG_MFMA_ROW(X, type, type, builtin, first, last, size, k, blocks, input, input, cycles)

// One opcode reads FNUZ formats on gfx942 and OCP formats on gfx950.
#define MFMAFRAG_MFMA_FP8(X, type, a, b, size, k, cycles)                                                    \
  MFMAFRAG_MFMA_ROW(X, type##_fnuz, type, type, cdna3, cdna3, size, k, 1, a##_fnuz, b##_fnuz, cycles)        \
  MFMAFRAG_MFMA_ROW(X, type, type, type, cdna4, cdna4, size, k, 1, a, b, cycles)

//                 type                    builtin                   first  last  size  k blocks input cycles
#define MFMAFRAG_MFMA_TABLE(X)                                                                               \
  MFMAFRAG_MFMA(X, mfma_f32_16x16x4_f32,   mfma_f32_16x16x4f32,      cdna1, cdna4, 16,  4, 1, f32,  32)      \
  MFMAFRAG_MFMA(X, mfma_f32_32x32x2_f32,   mfma_f32_32x32x2f32,      cdna1, cdna4, 32,  2, 1, f32,  64)      \
  MFMAFRAG_MFMA(X, mfma_f32_16x16x8_xf32,  mfma_f32_16x16x8_xf32,    cdna3, cdna3, 16,  8, 1, xf32, 16)      \
  MFMAFRAG_MFMA(X, mfma_f32_32x32x4_xf32,  mfma_f32_32x32x4_xf32,    cdna3, cdna3, 32,  4, 1, xf32, 32)      \
  MFMAFRAG_MFMA(X, mfma_f64_16x16x4_f64,   mfma_f64_16x16x4f64,      cdna2, cdna4, 16,  4, 1, f64,  32)      \
  MFMAFRAG_MFMA(X, mfma_f32_16x16x16_f16,  mfma_f32_16x16x16f16,     cdna1, cdna4, 16, 16, 1, f16,  16)      \
  MFMAFRAG_MFMA(X, mfma_f32_32x32x8_f16,   mfma_f32_32x32x8f16,      cdna1, cdna4, 32,  8, 1, f16,  32)      \
  MFMAFRAG_MFMA(X, mfma_f32_16x16x32_f16,  mfma_f32_16x16x32_f16,    cdna4, cdna4, 16, 32, 1, f16,  16)      \
  MFMAFRAG_MFMA(X, mfma_f32_32x32x16_f16,  mfma_f32_32x32x16_f16,    cdna4, cdna4, 32, 16, 1, f16,  32)      \
  MFMAFRAG_MFMA(X, mfma_f32_16x16x8bf16,   mfma_f32_16x16x8bf16,     cdna1, cdna2, 16,  8, 1, bf16, 32)      \
  MFMAFRAG_MFMA(X, mfma_f32_32x32x4bf16,   mfma_f32_32x32x4bf16,     cdna1, cdna2, 32,  4, 1, bf16, 64)      \
  MFMAFRAG_MFMA(X, mfma_f32_16x16x16_bf16, mfma_f32_16x16x16bf16_1k, cdna2, cdna4, 16, 16, 1, bf16, 16)      \
  MFMAFRAG_MFMA(X, mfma_f32_32x32x8_bf16,  mfma_f32_32x32x8bf16_1k,  cdna2, cdna4, 32,  8, 1, bf16, 32)      \
  MFMAFRAG_MFMA(X, mfma_f32_16x16x32_bf16, mfma_f32_16x16x32_bf16,   cdna4, cdna4, 16, 32, 1, bf16, 16)      \
  MFMAFRAG_MFMA(X, mfma_f32_32x32x16_bf16, mfma_f32_32x32x16_bf16,   cdna4, cdna4, 32, 16, 1, bf16, 32)      \
  MFMAFRAG_MFMA(X, mfma_i32_16x16x16i8,    mfma_i32_16x16x16i8,      cdna1, cdna2, 16, 16, 1, i8,   32)      \
  MFMAFRAG_MFMA(X, mfma_i32_32x32x8i8,     mfma_i32_32x32x8i8,       cdna1, cdna2, 32,  8, 1, i8,   64)      \
  MFMAFRAG_MFMA(X, mfma_i32_16x16x32_i8,   mfma_i32_16x16x32_i8, cdna_generic, cdna4, 16, 32, 1, i8,   16)   \
  MFMAFRAG_MFMA(X, mfma_i32_32x32x16_i8,   mfma_i32_32x32x16_i8, cdna_generic, cdna4, 32, 16, 1, i8,   32)   \
  MFMAFRAG_MFMA(X, mfma_i32_16x16x64_i8,   mfma_i32_16x16x64_i8,     cdna4, cdna4, 16, 64, 1, i8,   16)      \
  MFMAFRAG_MFMA(X, mfma_i32_32x32x32_i8,   mfma_i32_32x32x32_i8,     cdna4, cdna4, 32, 32, 1, i8,   32)      \
  MFMAFRAG_FP8_PAIRS(MFMAFRAG_MFMA_FP8, X, mfma_f32_16x16x32, 16, 32, 16)                                    \
  MFMAFRAG_FP8_PAIRS(MFMAFRAG_MFMA_FP8, X, mfma_f32_32x32x16, 32, 16, 32)

MFMAFRAG_DEFINE_TABLE(mfma_fixed_formats, MFMAFRAG_MFMA_TABLE)

// gfx950 takes any pair of 8-, 6- and 4-bit floats, in twice the time if either has 8 bits.
#define MFMAFRAG_MFMA_F8F6F4(type, builtin, size, k, scale_block, parameters, ...)                           \
  template <number_format FormatA, number_format FormatB>                                                    \
  MFMAFRAG_DEFINE_ENTRY(type,                                                                                \
    (MFMAFRAG_AMD_NAMES(type, builtin), instruction_set::cdna4, instruction_set::cdna4, 64, size,            \
     size, k, 1, FormatA, FormatB, number_format::f32,                                                       \
     bits_of(FormatA) == 8 || bits_of(FormatB) == 8 ? 2 * (size) : (size), false, true, scale_block),        \
    parameters,                                                                                              \
    constexpr int a_code = detail::f8f6f4_code<FormatA>();                                                   \
    constexpr int b_code = detail::f8f6f4_code<FormatB>();                                                   \
    MFMAFRAG_BUILTIN(builtin, detail::pass(detail::padded<8>(a)), detail::pass(detail::padded<8>(b)),        \
                     detail::pass(c), a_code, b_code, __VA_ARGS__))

/// @cond
namespace instructions {
// These have no builtin of their own: the compiler selects them when both scales are the constant 0.
MFMAFRAG_MFMA_F8F6F4(mfma_f32_16x16x128_f8f6f4, mfma_scale_f32_16x16x128_f8f6f4, 16, 128, 0, MFMAFRAG_DENSE,
                     0, 0, 0, 0)
MFMAFRAG_MFMA_F8F6F4(mfma_f32_32x32x64_f8f6f4, mfma_scale_f32_32x32x64_f8f6f4, 32, 64, 0, MFMAFRAG_DENSE,
                     0, 0, 0, 0)
}  // namespace instructions
/// @endcond
// clang-format on

namespace detail {

using mfma_instructions = join<mfma_fixed_formats, fp8_pairs<instructions::mfma_f32_16x16x128_f8f6f4>,
                               fp8_pairs<instructions::mfma_f32_32x32x64_f8f6f4>>;

}  // namespace detail
}  // namespace mfmafrag
