// Frozen: a program written against release 0.1. Never edit it; if it fails, mend the library.
// Every instruction's type, and the operands, options and functions of <mfmafrag/instructions.hpp>.
#include <mfmafrag/instructions.hpp>

#include <type_traits>

namespace bare_instructions {
using namespace mfmafrag;
using format = number_format;
using isa = instruction_set;

#define SHAPE(type, rows, cols, depth, count, format_a, format_b, format_d, oldest, newest, lanes) \
  static_assert(type::info.m == (rows) && type::info.n == (cols) && type::info.k == (depth) &&     \
                type::info.blocks == (count));                                                     \
  static_assert(type::info.a == format::format_a && type::info.b == format::format_b &&            \
                type::info.d == format::format_d);                                                 \
  static_assert(type::info.runs_on({"", isa::oldest, lanes}) && type::info.runs_on({"", isa::newest, lanes}))

namespace shapes {
using namespace instructions;

SHAPE(mfma_f32_16x16x4_f32, 16, 16, 4, 1, f32, f32, f32, cdna1, cdna4, 64);
SHAPE(mfma_f32_32x32x2_f32, 32, 32, 2, 1, f32, f32, f32, cdna1, cdna4, 64);
SHAPE(mfma_f32_16x16x8_xf32, 16, 16, 8, 1, xf32, xf32, f32, cdna3, cdna3, 64);
SHAPE(mfma_f32_32x32x4_xf32, 32, 32, 4, 1, xf32, xf32, f32, cdna3, cdna3, 64);
SHAPE(mfma_f64_16x16x4_f64, 16, 16, 4, 1, f64, f64, f64, cdna2, cdna4, 64);
SHAPE(mfma_f32_16x16x16_f16, 16, 16, 16, 1, f16, f16, f32, cdna1, cdna4, 64);
SHAPE(mfma_f32_32x32x8_f16, 32, 32, 8, 1, f16, f16, f32, cdna1, cdna4, 64);
SHAPE(mfma_f32_16x16x32_f16, 16, 16, 32, 1, f16, f16, f32, cdna4, cdna4, 64);
SHAPE(mfma_f32_32x32x16_f16, 32, 32, 16, 1, f16, f16, f32, cdna4, cdna4, 64);
SHAPE(mfma_f32_16x16x8bf16, 16, 16, 8, 1, bf16, bf16, f32, cdna1, cdna2, 64);
SHAPE(mfma_f32_32x32x4bf16, 32, 32, 4, 1, bf16, bf16, f32, cdna1, cdna2, 64);
SHAPE(mfma_f32_16x16x16_bf16, 16, 16, 16, 1, bf16, bf16, f32, cdna2, cdna4, 64);
SHAPE(mfma_f32_32x32x8_bf16, 32, 32, 8, 1, bf16, bf16, f32, cdna2, cdna4, 64);
SHAPE(mfma_f32_16x16x32_bf16, 16, 16, 32, 1, bf16, bf16, f32, cdna4, cdna4, 64);
SHAPE(mfma_f32_32x32x16_bf16, 32, 32, 16, 1, bf16, bf16, f32, cdna4, cdna4, 64);
SHAPE(mfma_i32_16x16x16i8, 16, 16, 16, 1, i8, i8, i32, cdna1, cdna2, 64);
SHAPE(mfma_i32_32x32x8i8, 32, 32, 8, 1, i8, i8, i32, cdna1, cdna2, 64);
SHAPE(mfma_i32_16x16x32_i8, 16, 16, 32, 1, i8, i8, i32, cdna_generic, cdna4, 64);
SHAPE(mfma_i32_32x32x16_i8, 32, 32, 16, 1, i8, i8, i32, cdna_generic, cdna4, 64);
SHAPE(mfma_i32_16x16x64_i8, 16, 16, 64, 1, i8, i8, i32, cdna4, cdna4, 64);
SHAPE(mfma_i32_32x32x32_i8, 32, 32, 32, 1, i8, i8, i32, cdna4, cdna4, 64);
SHAPE(mfma_f32_16x16x32_fp8_fp8_fnuz, 16, 16, 32, 1, fp8_fnuz, fp8_fnuz, f32, cdna3, cdna3, 64);
SHAPE(mfma_f32_16x16x32_fp8_fp8, 16, 16, 32, 1, fp8, fp8, f32, cdna4, cdna4, 64);
SHAPE(mfma_f32_16x16x32_fp8_bf8_fnuz, 16, 16, 32, 1, fp8_fnuz, bf8_fnuz, f32, cdna3, cdna3, 64);
SHAPE(mfma_f32_16x16x32_fp8_bf8, 16, 16, 32, 1, fp8, bf8, f32, cdna4, cdna4, 64);
SHAPE(mfma_f32_16x16x32_bf8_fp8_fnuz, 16, 16, 32, 1, bf8_fnuz, fp8_fnuz, f32, cdna3, cdna3, 64);
SHAPE(mfma_f32_16x16x32_bf8_fp8, 16, 16, 32, 1, bf8, fp8, f32, cdna4, cdna4, 64);
SHAPE(mfma_f32_16x16x32_bf8_bf8_fnuz, 16, 16, 32, 1, bf8_fnuz, bf8_fnuz, f32, cdna3, cdna3, 64);
SHAPE(mfma_f32_16x16x32_bf8_bf8, 16, 16, 32, 1, bf8, bf8, f32, cdna4, cdna4, 64);
SHAPE(mfma_f32_32x32x16_fp8_fp8_fnuz, 32, 32, 16, 1, fp8_fnuz, fp8_fnuz, f32, cdna3, cdna3, 64);
SHAPE(mfma_f32_32x32x16_fp8_fp8, 32, 32, 16, 1, fp8, fp8, f32, cdna4, cdna4, 64);
SHAPE(mfma_f32_32x32x16_fp8_bf8_fnuz, 32, 32, 16, 1, fp8_fnuz, bf8_fnuz, f32, cdna3, cdna3, 64);
SHAPE(mfma_f32_32x32x16_fp8_bf8, 32, 32, 16, 1, fp8, bf8, f32, cdna4, cdna4, 64);
SHAPE(mfma_f32_32x32x16_bf8_fp8_fnuz, 32, 32, 16, 1, bf8_fnuz, fp8_fnuz, f32, cdna3, cdna3, 64);
SHAPE(mfma_f32_32x32x16_bf8_fp8, 32, 32, 16, 1, bf8, fp8, f32, cdna4, cdna4, 64);
SHAPE(mfma_f32_32x32x16_bf8_bf8_fnuz, 32, 32, 16, 1, bf8_fnuz, bf8_fnuz, f32, cdna3, cdna3, 64);
SHAPE(mfma_f32_32x32x16_bf8_bf8, 32, 32, 16, 1, bf8, bf8, f32, cdna4, cdna4, 64);
SHAPE(mfma_f32_4x4x1_16b_f32, 4, 4, 1, 16, f32, f32, f32, cdna1, cdna4, 64);
SHAPE(mfma_f32_16x16x1_4b_f32, 16, 16, 1, 4, f32, f32, f32, cdna1, cdna4, 64);
SHAPE(mfma_f32_32x32x1_2b_f32, 32, 32, 1, 2, f32, f32, f32, cdna1, cdna4, 64);
SHAPE(mfma_f64_4x4x4_4b_f64, 4, 4, 4, 4, f64, f64, f64, cdna2, cdna4, 64);
SHAPE(mfma_f32_4x4x4_16b_f16, 4, 4, 4, 16, f16, f16, f32, cdna1, cdna4, 64);
SHAPE(mfma_f32_16x16x4_4b_f16, 16, 16, 4, 4, f16, f16, f32, cdna1, cdna4, 64);
SHAPE(mfma_f32_32x32x4_2b_f16, 32, 32, 4, 2, f16, f16, f32, cdna1, cdna4, 64);
SHAPE(mfma_f32_4x4x2bf16, 4, 4, 2, 16, bf16, bf16, f32, cdna1, cdna2, 64);
SHAPE(mfma_f32_16x16x2bf16, 16, 16, 2, 4, bf16, bf16, f32, cdna1, cdna2, 64);
SHAPE(mfma_f32_32x32x2bf16, 32, 32, 2, 2, bf16, bf16, f32, cdna1, cdna2, 64);
SHAPE(mfma_f32_4x4x4_16b_bf16, 4, 4, 4, 16, bf16, bf16, f32, cdna2, cdna4, 64);
SHAPE(mfma_f32_16x16x4_4b_bf16, 16, 16, 4, 4, bf16, bf16, f32, cdna2, cdna4, 64);
SHAPE(mfma_f32_32x32x4_2b_bf16, 32, 32, 4, 2, bf16, bf16, f32, cdna2, cdna4, 64);
SHAPE(mfma_i32_4x4x4_16b_i8, 4, 4, 4, 16, i8, i8, i32, cdna1, cdna4, 64);
SHAPE(mfma_i32_16x16x4_4b_i8, 16, 16, 4, 4, i8, i8, i32, cdna1, cdna4, 64);
SHAPE(mfma_i32_32x32x4_2b_i8, 32, 32, 4, 2, i8, i8, i32, cdna1, cdna4, 64);
SHAPE(wmma_f32_16x16x16_f16_w32, 16, 16, 16, 1, f16, f16, f32, rdna3, rdna3, 32);
SHAPE(wmma_f32_16x16x16_f16_w64, 16, 16, 16, 1, f16, f16, f32, rdna3, rdna3, 64);
SHAPE(wmma_f32_16x16x16_bf16_w32, 16, 16, 16, 1, bf16, bf16, f32, rdna3, rdna3, 32);
SHAPE(wmma_f32_16x16x16_bf16_w64, 16, 16, 16, 1, bf16, bf16, f32, rdna3, rdna3, 64);
SHAPE(wmma_f16_16x16x16_f16_w32, 16, 16, 16, 1, f16, f16, f16, rdna3, rdna3, 32);
SHAPE(wmma_f16_16x16x16_f16_w64, 16, 16, 16, 1, f16, f16, f16, rdna3, rdna3, 64);
SHAPE(wmma_bf16_16x16x16_bf16_w32, 16, 16, 16, 1, bf16, bf16, bf16, rdna3, rdna3, 32);
SHAPE(wmma_bf16_16x16x16_bf16_w64, 16, 16, 16, 1, bf16, bf16, bf16, rdna3, rdna3, 64);
SHAPE(wmma_i32_16x16x16_iu8_w32, 16, 16, 16, 1, i8, i8, i32, rdna3, rdna3, 32);
SHAPE(wmma_i32_16x16x16_iu8_w64, 16, 16, 16, 1, i8, i8, i32, rdna3, rdna3, 64);
SHAPE(wmma_f32_16x16x16_f16_w32_gfx12, 16, 16, 16, 1, f16, f16, f32, rdna4, rdna4, 32);
SHAPE(wmma_f32_16x16x16_f16_w64_gfx12, 16, 16, 16, 1, f16, f16, f32, rdna4, rdna4, 64);
SHAPE(wmma_f32_16x16x16_bf16_w32_gfx12, 16, 16, 16, 1, bf16, bf16, f32, rdna4, rdna4, 32);
SHAPE(wmma_f32_16x16x16_bf16_w64_gfx12, 16, 16, 16, 1, bf16, bf16, f32, rdna4, rdna4, 64);
SHAPE(wmma_f16_16x16x16_f16_w32_gfx12, 16, 16, 16, 1, f16, f16, f16, rdna4, rdna4, 32);
SHAPE(wmma_f16_16x16x16_f16_w64_gfx12, 16, 16, 16, 1, f16, f16, f16, rdna4, rdna4, 64);
SHAPE(wmma_bf16_16x16x16_bf16_w32_gfx12, 16, 16, 16, 1, bf16, bf16, bf16, rdna4, rdna4, 32);
SHAPE(wmma_bf16_16x16x16_bf16_w64_gfx12, 16, 16, 16, 1, bf16, bf16, bf16, rdna4, rdna4, 64);
SHAPE(wmma_i32_16x16x16_iu8_w32_gfx12, 16, 16, 16, 1, i8, i8, i32, rdna4, rdna4, 32);
SHAPE(wmma_i32_16x16x16_iu8_w64_gfx12, 16, 16, 16, 1, i8, i8, i32, rdna4, rdna4, 64);
SHAPE(wmma_f32_16x16x16_fp8_fp8_w32_gfx12, 16, 16, 16, 1, fp8, fp8, f32, rdna4, rdna4, 32);
SHAPE(wmma_f32_16x16x16_fp8_fp8_w64_gfx12, 16, 16, 16, 1, fp8, fp8, f32, rdna4, rdna4, 64);
SHAPE(wmma_f32_16x16x16_fp8_bf8_w32_gfx12, 16, 16, 16, 1, fp8, bf8, f32, rdna4, rdna4, 32);
SHAPE(wmma_f32_16x16x16_fp8_bf8_w64_gfx12, 16, 16, 16, 1, fp8, bf8, f32, rdna4, rdna4, 64);
SHAPE(wmma_f32_16x16x16_bf8_fp8_w32_gfx12, 16, 16, 16, 1, bf8, fp8, f32, rdna4, rdna4, 32);
SHAPE(wmma_f32_16x16x16_bf8_fp8_w64_gfx12, 16, 16, 16, 1, bf8, fp8, f32, rdna4, rdna4, 64);
SHAPE(wmma_f32_16x16x16_bf8_bf8_w32_gfx12, 16, 16, 16, 1, bf8, bf8, f32, rdna4, rdna4, 32);
SHAPE(wmma_f32_16x16x16_bf8_bf8_w64_gfx12, 16, 16, 16, 1, bf8, bf8, f32, rdna4, rdna4, 64);
SHAPE(wmma_f32_16x16x4_f32, 16, 16, 4, 1, f32, f32, f32, gfx1250, gfx1250, 32);
SHAPE(wmma_f32_16x16x32_f16, 16, 16, 32, 1, f16, f16, f32, gfx1250, gfx1250, 32);
SHAPE(wmma_f32_16x16x32_bf16, 16, 16, 32, 1, bf16, bf16, f32, gfx1250, gfx1250, 32);
SHAPE(wmma_f16_16x16x32_f16, 16, 16, 32, 1, f16, f16, f16, gfx1250, gfx1250, 32);
SHAPE(wmma_bf16_16x16x32_bf16, 16, 16, 32, 1, bf16, bf16, bf16, gfx1250, gfx1250, 32);
SHAPE(wmma_i32_16x16x64_iu8, 16, 16, 64, 1, i8, i8, i32, gfx1250, gfx1250, 32);
SHAPE(wmma_f32_16x16x64_fp8_fp8, 16, 16, 64, 1, fp8, fp8, f32, gfx1250, gfx1250, 32);
SHAPE(wmma_f32_16x16x64_fp8_bf8, 16, 16, 64, 1, fp8, bf8, f32, gfx1250, gfx1250, 32);
SHAPE(wmma_f32_16x16x64_bf8_fp8, 16, 16, 64, 1, bf8, fp8, f32, gfx1250, gfx1250, 32);
SHAPE(wmma_f32_16x16x64_bf8_bf8, 16, 16, 64, 1, bf8, bf8, f32, gfx1250, gfx1250, 32);
SHAPE(wmma_f16_16x16x64_fp8_fp8, 16, 16, 64, 1, fp8, fp8, f16, gfx1250, gfx1250, 32);
SHAPE(wmma_f16_16x16x64_fp8_bf8, 16, 16, 64, 1, fp8, bf8, f16, gfx1250, gfx1250, 32);
SHAPE(wmma_f16_16x16x64_bf8_fp8, 16, 16, 64, 1, bf8, fp8, f16, gfx1250, gfx1250, 32);
SHAPE(wmma_f16_16x16x64_bf8_bf8, 16, 16, 64, 1, bf8, bf8, f16, gfx1250, gfx1250, 32);
SHAPE(wmma_f32_16x16x128_fp8_fp8, 16, 16, 128, 1, fp8, fp8, f32, gfx1250, gfx1250, 32);
SHAPE(wmma_f32_16x16x128_fp8_bf8, 16, 16, 128, 1, fp8, bf8, f32, gfx1250, gfx1250, 32);
SHAPE(wmma_f32_16x16x128_bf8_fp8, 16, 16, 128, 1, bf8, fp8, f32, gfx1250, gfx1250, 32);
SHAPE(wmma_f32_16x16x128_bf8_bf8, 16, 16, 128, 1, bf8, bf8, f32, gfx1250, gfx1250, 32);
SHAPE(wmma_f16_16x16x128_fp8_fp8, 16, 16, 128, 1, fp8, fp8, f16, gfx1250, gfx1250, 32);
SHAPE(wmma_f16_16x16x128_fp8_bf8, 16, 16, 128, 1, fp8, bf8, f16, gfx1250, gfx1250, 32);
SHAPE(wmma_f16_16x16x128_bf8_fp8, 16, 16, 128, 1, bf8, fp8, f16, gfx1250, gfx1250, 32);
SHAPE(wmma_f16_16x16x128_bf8_bf8, 16, 16, 128, 1, bf8, bf8, f16, gfx1250, gfx1250, 32);
SHAPE(wmma_f32_32x16x128_f4, 32, 16, 128, 1, fp4, fp4, f32, gfx1250, gfx1250, 32);
SHAPE(wmma_bf16f32_16x16x32_bf16, 16, 16, 32, 1, bf16, bf16, bf16, gfx1250, gfx1250, 32);
SHAPE(mma_f32_16x8x8_f16, 16, 8, 8, 1, f16, f16, f32, sm80, sm90, 32);
SHAPE(mma_f32_16x8x16_f16, 16, 8, 16, 1, f16, f16, f32, sm80, sm90, 32);
SHAPE(mma_f16_16x8x8_f16, 16, 8, 8, 1, f16, f16, f16, sm80, sm90, 32);
SHAPE(mma_f16_16x8x16_f16, 16, 8, 16, 1, f16, f16, f16, sm80, sm90, 32);
SHAPE(mma_f32_16x8x8_bf16, 16, 8, 8, 1, bf16, bf16, f32, sm80, sm90, 32);
SHAPE(mma_f32_16x8x16_bf16, 16, 8, 16, 1, bf16, bf16, f32, sm80, sm90, 32);
SHAPE(mma_f32_16x8x4_tf32, 16, 8, 4, 1, xf32, xf32, f32, sm80, sm90, 32);
SHAPE(mma_f32_16x8x8_tf32, 16, 8, 8, 1, xf32, xf32, f32, sm80, sm90, 32);
SHAPE(mma_f32_16x8x32_fp8_fp8, 16, 8, 32, 1, fp8, fp8, f32, sm89, sm90, 32);
SHAPE(mma_f32_16x8x32_fp8_bf8, 16, 8, 32, 1, fp8, bf8, f32, sm89, sm90, 32);
SHAPE(mma_f32_16x8x32_bf8_fp8, 16, 8, 32, 1, bf8, fp8, f32, sm89, sm90, 32);
SHAPE(mma_f32_16x8x32_bf8_bf8, 16, 8, 32, 1, bf8, bf8, f32, sm89, sm90, 32);
SHAPE(mma_i32_16x8x16_iu8, 16, 8, 16, 1, i8, i8, i32, sm80, sm90, 32);
SHAPE(mma_i32_16x8x32_iu8, 16, 8, 32, 1, i8, i8, i32, sm80, sm90, 32);
SHAPE(mma_f64_16x8x4_f64, 16, 8, 4, 1, f64, f64, f64, sm80, sm90, 32);
SHAPE(wmma_i32_16x16x16_iu4_w32, 16, 16, 16, 1, i4, i4, i32, rdna3, rdna3, 32);
SHAPE(wmma_i32_16x16x16_iu4_w64, 16, 16, 16, 1, i4, i4, i32, rdna3, rdna3, 64);
SHAPE(wmma_i32_16x16x16_iu4_w32_gfx12, 16, 16, 16, 1, i4, i4, i32, rdna4, rdna4, 32);
SHAPE(wmma_i32_16x16x16_iu4_w64_gfx12, 16, 16, 16, 1, i4, i4, i32, rdna4, rdna4, 64);
SHAPE(wmma_i32_16x16x32_iu4_w32_gfx12, 16, 16, 32, 1, i4, i4, i32, rdna4, rdna4, 32);
SHAPE(wmma_i32_16x16x32_iu4_w64_gfx12, 16, 16, 32, 1, i4, i4, i32, rdna4, rdna4, 64);
SHAPE(mma_i32_16x8x32_iu4, 16, 8, 32, 1, i4, i4, i32, sm80, sm90, 32);
SHAPE(mma_i32_16x8x64_iu4, 16, 8, 64, 1, i4, i4, i32, sm80, sm90, 32);
SHAPE(smfmac_f32_16x16x32_f16, 16, 16, 32, 1, f16, f16, f32, cdna_generic, cdna4, 64);
SHAPE(smfmac_f32_32x32x16_f16, 32, 32, 16, 1, f16, f16, f32, cdna_generic, cdna4, 64);
SHAPE(smfmac_f32_16x16x64_f16, 16, 16, 64, 1, f16, f16, f32, cdna4, cdna4, 64);
SHAPE(smfmac_f32_32x32x32_f16, 32, 32, 32, 1, f16, f16, f32, cdna4, cdna4, 64);
SHAPE(smfmac_f32_16x16x32_bf16, 16, 16, 32, 1, bf16, bf16, f32, cdna_generic, cdna4, 64);
SHAPE(smfmac_f32_32x32x16_bf16, 32, 32, 16, 1, bf16, bf16, f32, cdna_generic, cdna4, 64);
SHAPE(smfmac_f32_16x16x64_bf16, 16, 16, 64, 1, bf16, bf16, f32, cdna4, cdna4, 64);
SHAPE(smfmac_f32_32x32x32_bf16, 32, 32, 32, 1, bf16, bf16, f32, cdna4, cdna4, 64);
SHAPE(smfmac_i32_16x16x64_i8, 16, 16, 64, 1, i8, i8, i32, cdna_generic, cdna4, 64);
SHAPE(smfmac_i32_32x32x32_i8, 32, 32, 32, 1, i8, i8, i32, cdna_generic, cdna4, 64);
SHAPE(smfmac_i32_16x16x128_i8, 16, 16, 128, 1, i8, i8, i32, cdna4, cdna4, 64);
SHAPE(smfmac_i32_32x32x64_i8, 32, 32, 64, 1, i8, i8, i32, cdna4, cdna4, 64);
SHAPE(smfmac_f32_16x16x64_fp8_fp8_fnuz, 16, 16, 64, 1, fp8_fnuz, fp8_fnuz, f32, cdna3, cdna3, 64);
SHAPE(smfmac_f32_16x16x64_fp8_bf8_fnuz, 16, 16, 64, 1, fp8_fnuz, bf8_fnuz, f32, cdna3, cdna3, 64);
SHAPE(smfmac_f32_16x16x64_bf8_fp8_fnuz, 16, 16, 64, 1, bf8_fnuz, fp8_fnuz, f32, cdna3, cdna3, 64);
SHAPE(smfmac_f32_16x16x64_bf8_bf8_fnuz, 16, 16, 64, 1, bf8_fnuz, bf8_fnuz, f32, cdna3, cdna3, 64);
SHAPE(smfmac_f32_32x32x32_fp8_fp8_fnuz, 32, 32, 32, 1, fp8_fnuz, fp8_fnuz, f32, cdna3, cdna3, 64);
SHAPE(smfmac_f32_32x32x32_fp8_bf8_fnuz, 32, 32, 32, 1, fp8_fnuz, bf8_fnuz, f32, cdna3, cdna3, 64);
SHAPE(smfmac_f32_32x32x32_bf8_fp8_fnuz, 32, 32, 32, 1, bf8_fnuz, fp8_fnuz, f32, cdna3, cdna3, 64);
SHAPE(smfmac_f32_32x32x32_bf8_bf8_fnuz, 32, 32, 32, 1, bf8_fnuz, bf8_fnuz, f32, cdna3, cdna3, 64);
SHAPE(smfmac_f32_16x16x64_fp8_fp8, 16, 16, 64, 1, fp8, fp8, f32, cdna4, cdna4, 64);
SHAPE(smfmac_f32_16x16x64_fp8_bf8, 16, 16, 64, 1, fp8, bf8, f32, cdna4, cdna4, 64);
SHAPE(smfmac_f32_16x16x64_bf8_fp8, 16, 16, 64, 1, bf8, fp8, f32, cdna4, cdna4, 64);
SHAPE(smfmac_f32_16x16x64_bf8_bf8, 16, 16, 64, 1, bf8, bf8, f32, cdna4, cdna4, 64);
SHAPE(smfmac_f32_32x32x32_fp8_fp8, 32, 32, 32, 1, fp8, fp8, f32, cdna4, cdna4, 64);
SHAPE(smfmac_f32_32x32x32_fp8_bf8, 32, 32, 32, 1, fp8, bf8, f32, cdna4, cdna4, 64);
SHAPE(smfmac_f32_32x32x32_bf8_fp8, 32, 32, 32, 1, bf8, fp8, f32, cdna4, cdna4, 64);
SHAPE(smfmac_f32_32x32x32_bf8_bf8, 32, 32, 32, 1, bf8, bf8, f32, cdna4, cdna4, 64);
SHAPE(smfmac_f32_16x16x128_fp8_fp8, 16, 16, 128, 1, fp8, fp8, f32, cdna4, cdna4, 64);
SHAPE(smfmac_f32_16x16x128_fp8_bf8, 16, 16, 128, 1, fp8, bf8, f32, cdna4, cdna4, 64);
SHAPE(smfmac_f32_16x16x128_bf8_fp8, 16, 16, 128, 1, bf8, fp8, f32, cdna4, cdna4, 64);
SHAPE(smfmac_f32_16x16x128_bf8_bf8, 16, 16, 128, 1, bf8, bf8, f32, cdna4, cdna4, 64);
SHAPE(smfmac_f32_32x32x64_fp8_fp8, 32, 32, 64, 1, fp8, fp8, f32, cdna4, cdna4, 64);
SHAPE(smfmac_f32_32x32x64_fp8_bf8, 32, 32, 64, 1, fp8, bf8, f32, cdna4, cdna4, 64);
SHAPE(smfmac_f32_32x32x64_bf8_fp8, 32, 32, 64, 1, bf8, fp8, f32, cdna4, cdna4, 64);
SHAPE(smfmac_f32_32x32x64_bf8_bf8, 32, 32, 64, 1, bf8, bf8, f32, cdna4, cdna4, 64);
SHAPE(swmmac_f32_16x16x32_f16_w32, 16, 16, 32, 1, f16, f16, f32, rdna4, rdna4, 32);
SHAPE(swmmac_f32_16x16x32_f16_w64, 16, 16, 32, 1, f16, f16, f32, rdna4, rdna4, 64);
SHAPE(swmmac_f32_16x16x32_bf16_w32, 16, 16, 32, 1, bf16, bf16, f32, rdna4, rdna4, 32);
SHAPE(swmmac_f32_16x16x32_bf16_w64, 16, 16, 32, 1, bf16, bf16, f32, rdna4, rdna4, 64);
SHAPE(swmmac_f16_16x16x32_f16_w32, 16, 16, 32, 1, f16, f16, f16, rdna4, rdna4, 32);
SHAPE(swmmac_f16_16x16x32_f16_w64, 16, 16, 32, 1, f16, f16, f16, rdna4, rdna4, 64);
SHAPE(swmmac_bf16_16x16x32_bf16_w32, 16, 16, 32, 1, bf16, bf16, bf16, rdna4, rdna4, 32);
SHAPE(swmmac_bf16_16x16x32_bf16_w64, 16, 16, 32, 1, bf16, bf16, bf16, rdna4, rdna4, 64);
SHAPE(swmmac_i32_16x16x32_iu8_w32, 16, 16, 32, 1, i8, i8, i32, rdna4, rdna4, 32);
SHAPE(swmmac_i32_16x16x32_iu8_w64, 16, 16, 32, 1, i8, i8, i32, rdna4, rdna4, 64);
SHAPE(swmmac_i32_16x16x32_iu4_w32, 16, 16, 32, 1, i4, i4, i32, rdna4, rdna4, 32);
SHAPE(swmmac_i32_16x16x32_iu4_w64, 16, 16, 32, 1, i4, i4, i32, rdna4, rdna4, 64);
SHAPE(swmmac_i32_16x16x64_iu4_w32, 16, 16, 64, 1, i4, i4, i32, rdna4, rdna4, 32);
SHAPE(swmmac_i32_16x16x64_iu4_w64, 16, 16, 64, 1, i4, i4, i32, rdna4, rdna4, 64);
SHAPE(swmmac_f32_16x16x32_fp8_fp8_w32, 16, 16, 32, 1, fp8, fp8, f32, rdna4, rdna4, 32);
SHAPE(swmmac_f32_16x16x32_fp8_fp8_w64, 16, 16, 32, 1, fp8, fp8, f32, rdna4, rdna4, 64);
SHAPE(swmmac_f32_16x16x32_fp8_bf8_w32, 16, 16, 32, 1, fp8, bf8, f32, rdna4, rdna4, 32);
SHAPE(swmmac_f32_16x16x32_fp8_bf8_w64, 16, 16, 32, 1, fp8, bf8, f32, rdna4, rdna4, 64);
SHAPE(swmmac_f32_16x16x32_bf8_fp8_w32, 16, 16, 32, 1, bf8, fp8, f32, rdna4, rdna4, 32);
SHAPE(swmmac_f32_16x16x32_bf8_fp8_w64, 16, 16, 32, 1, bf8, fp8, f32, rdna4, rdna4, 64);
SHAPE(swmmac_f32_16x16x32_bf8_bf8_w32, 16, 16, 32, 1, bf8, bf8, f32, rdna4, rdna4, 32);
SHAPE(swmmac_f32_16x16x32_bf8_bf8_w64, 16, 16, 32, 1, bf8, bf8, f32, rdna4, rdna4, 64);
SHAPE(mma_sp_f32_16x8x16_f16, 16, 8, 16, 1, f16, f16, f32, sm80, sm90, 32);
SHAPE(mma_sp_f32_16x8x32_f16, 16, 8, 32, 1, f16, f16, f32, sm80, sm90, 32);
SHAPE(mma_sp_f16_16x8x16_f16, 16, 8, 16, 1, f16, f16, f16, sm80, sm90, 32);
SHAPE(mma_sp_f16_16x8x32_f16, 16, 8, 32, 1, f16, f16, f16, sm80, sm90, 32);
SHAPE(mma_sp_f32_16x8x16_bf16, 16, 8, 16, 1, bf16, bf16, f32, sm80, sm90, 32);
SHAPE(mma_sp_f32_16x8x32_bf16, 16, 8, 32, 1, bf16, bf16, f32, sm80, sm90, 32);
SHAPE(mma_sp_f32_16x8x64_fp8_fp8, 16, 8, 64, 1, fp8, fp8, f32, sm89, sm90, 32);
SHAPE(mma_sp_f32_16x8x64_fp8_bf8, 16, 8, 64, 1, fp8, bf8, f32, sm89, sm90, 32);
SHAPE(mma_sp_f32_16x8x64_bf8_fp8, 16, 8, 64, 1, bf8, fp8, f32, sm89, sm90, 32);
SHAPE(mma_sp_f32_16x8x64_bf8_bf8, 16, 8, 64, 1, bf8, bf8, f32, sm89, sm90, 32);
SHAPE(mma_sp_i32_16x8x32_iu8, 16, 8, 32, 1, i8, i8, i32, sm80, sm90, 32);
SHAPE(mma_sp_i32_16x8x64_iu8, 16, 8, 64, 1, i8, i8, i32, sm80, sm90, 32);
SHAPE(wmma_scale_f32_32x16x128_f4, 32, 16, 128, 1, fp4, fp4, f32, gfx1250, gfx1250, 32);
SHAPE(wmma_scale16_f32_32x16x128_f4, 32, 16, 128, 1, fp4, fp4, f32, gfx1250, gfx1250, 32);

using mfma_f32_16x16x128_f8f6f4_pair = mfma_f32_16x16x128_f8f6f4<format::fp6, format::bf8>;
SHAPE(mfma_f32_16x16x128_f8f6f4_pair, 16, 16, 128, 1, fp6, bf8, f32, cdna4, cdna4, 64);
using mfma_f32_32x32x64_f8f6f4_pair = mfma_f32_32x32x64_f8f6f4<format::fp6, format::bf8>;
SHAPE(mfma_f32_32x32x64_f8f6f4_pair, 32, 32, 64, 1, fp6, bf8, f32, cdna4, cdna4, 64);
using wmma_f32_16x16x128_f8f6f4_pair = wmma_f32_16x16x128_f8f6f4<format::fp6, format::bf8>;
SHAPE(wmma_f32_16x16x128_f8f6f4_pair, 16, 16, 128, 1, fp6, bf8, f32, gfx1250, gfx1250, 32);
using mfma_scale_f32_16x16x128_f8f6f4_pair = mfma_scale_f32_16x16x128_f8f6f4<format::fp6, format::bf8>;
SHAPE(mfma_scale_f32_16x16x128_f8f6f4_pair, 16, 16, 128, 1, fp6, bf8, f32, cdna4, cdna4, 64);
using mfma_scale_f32_32x32x64_f8f6f4_pair = mfma_scale_f32_32x32x64_f8f6f4<format::fp6, format::bf8>;
SHAPE(mfma_scale_f32_32x32x64_f8f6f4_pair, 32, 32, 64, 1, fp6, bf8, f32, cdna4, cdna4, 64);
using wmma_scale_f32_16x16x128_f8f6f4_pair = wmma_scale_f32_16x16x128_f8f6f4<format::fp6, format::bf8>;
SHAPE(wmma_scale_f32_16x16x128_f8f6f4_pair, 16, 16, 128, 1, fp6, bf8, f32, gfx1250, gfx1250, 32);
using wmma_scale16_f32_16x16x128_f8f6f4_pair = wmma_scale16_f32_16x16x128_f8f6f4<format::fp6, format::bf8>;
SHAPE(wmma_scale16_f32_16x16x128_f8f6f4_pair, 16, 16, 128, 1, fp6, bf8, f32, gfx1250, gfx1250, 32);

}  // namespace shapes
#undef SHAPE

constexpr instruction_info info = {"t",  "n",   "b", isa::cdna1,  isa::cdna2,   1,           2,
                                   3,    4,     5,   format::f16, format::bf16, format::f32, 6,
                                   true, false, 7,   format::f64, true};
static_assert(info.type[0] == 't' && info.name[0] == 'n' && info.builtin[0] == 'b');
static_assert(info.first == isa::cdna1 && info.last == isa::cdna2 && info.wave_size == 1);
static_assert(info.m == 2 && info.n == 3 && info.k == 4 && info.blocks == 5 && info.cycles == 6 &&
              info.scale_block == 7);
static_assert(info.a == format::f16 && info.b == format::bf16 && info.d == format::f32 && info.c == format::f64);
static_assert(info.sparse && !info.selects_format && info.selects_sign);

// Two patterns, so that neighbouring flags cannot trade places.
constexpr modifiers one = {true, false, true, 1, 2, 3, false, true, false, true, false, true, 4, 5, 6};
constexpr modifiers two = {true, true, false, 0, 0, 0, false, true, true, false, false, true};
static_assert(one.a_unsigned && !one.b_unsigned && one.clamp && !one.opsel && one.tied);
static_assert(!one.negate_a && one.negate_b && !one.negate_c && one.absolute_c);
static_assert(one.cbsz == 1 && one.abid == 2 && one.blgp == 3);
static_assert(one.index_set == 4 && one.a_scale_set == 5 && one.b_scale_set == 6);
static_assert(two.a_unsigned && two.b_unsigned && !two.clamp && !two.opsel && two.tied);
static_assert(two.negate_a && !two.negate_b && !two.negate_c && two.absolute_c && two.index_set == 0);

template <operand Which>
constexpr int number = static_cast<int>(Which);
static_assert(number<operand::a> == 0 && number<operand::b> == 1 && number<operand::c> == 2 && number<operand::d> == 3);
static_assert(number<operand::index> == 4 && number<operand::a_scale> == 5 && number<operand::b_scale> == 6);

constexpr operand_strides strides = {16, 1, 256};
static_assert(strides.row == 16 && strides.col == 1 && strides.block == 256 && operand_strides{1, 2}.block == 0);

using blocks = instructions::mfma_f32_4x4x4_16b_f16;
static_assert(highest_modifiers(blocks::info, isa::cdna3).cbsz == 4 && !has_operand(blocks::info, operand::index));
static_assert(std::is_same_v<a_operand<blocks>, instruction_operand<blocks, operand::a>>);
static_assert(std::is_same_v<d_operand<blocks>, c_operand<blocks>>);
static_assert(a_operand<blocks>::bits == 16 && a_operand<blocks>::slots == 4);

template <class Instruction, class Input, class Sum, class... Options>
__device__ void run(void* data) {
  if constexpr (Instruction::info.runs_on(current_target())) {
    a_operand<Instruction> a;
    const b_operand<Instruction> b;
    const c_operand<Instruction> c;
    d_operand<Instruction> d;
    load_operand<Options...>(a, static_cast<const Input*>(data), {16, 1});
    a.set(0, a.template get<Input>(1));
    a.registers[0] |= b.registers[0];
    if constexpr (Instruction::info.sparse) {
      d = execute<Options...>(a, b, c, index_operand<Instruction>());
    } else if constexpr (Instruction::info.scale_block != 0) {
      d = execute<Options...>(a, b, c, a_scale_operand<Instruction>(), b_scale_operand<Instruction>());
    } else {
      d = execute<Options...>(a, b, c);
    }
    store_operand<Options...>(static_cast<Sum*>(data), d, {16, 1, 256});
  }
}

__global__ void kernel(void* data) {
  using namespace instructions;
  using namespace option;
  run<blocks, float16_t, float, cbsz<2>, abid<1>, blgp<3>>(data);
  run<smfmac_f32_16x16x32_f16, float16_t, float, index_set<1>>(data);
  run<mfma_scale_f32_16x16x128_f8f6f4<format::fp4, format::fp8>, unsigned char, float, a_scale_set<1>, b_scale_set<2>>(
      data);
  run<wmma_f16_16x16x16_f16_w32, float16_t, float16_t, opsel, tied, negate_a, negate_b, negate_c, absolute_c>(data);
  run<wmma_i32_16x16x16_iu8_w32, unsigned char, int, a_unsigned, b_unsigned, option::clamp>(data);
  run<mma_f32_16x8x16_f16, float16_t, float>(data);
}

}  // namespace bare_instructions
