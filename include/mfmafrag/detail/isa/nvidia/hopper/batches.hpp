// A stage of `gemm` as one batch of wgmma, whose width is chosen at run time.
#pragma once

#include "wgmma.hpp"

namespace mfmafrag::detail::hopper {

/// The widths that `start_batch` has are the multiples of this.
inline constexpr int width_step = 16;

// clang-format off
// A stage's four instructions. Whatever their width, all the sums are operands, so that those behind have fixed numbers.
#define MFMAFRAG_ONE(n, types, inputs, adds, rest) \
  "wgmma.mma_async.sync.aligned.m64n" #n types " {" MFMAFRAG_TEXT_##n "}, " inputs ", " adds rest ";"
#define MFMAFRAG_WGMMA_OF(n, count, constraint, types, rest, first, second, third, fourth, flag)               \
  asm volatile("{ .reg .pred p; setp.ne.b32 p, " flag ", 0; wgmma.fence.sync.aligned;"                         \
               MFMAFRAG_ONE(n, types, first, "p", rest) MFMAFRAG_ONE(n, types, second, "1", rest)              \
               MFMAFRAG_ONE(n, types, third, "1", rest) MFMAFRAG_ONE(n, types, fourth, "1", rest)              \
               "wgmma.commit_group.sync.aligned; }"                                                            \
               : MFMAFRAG_SUMS_##count(constraint, 0)                                                          \
               : "l"(a[0]), "l"(b[0]), "l"(a[1]), "l"(b[1]), "l"(a[2]), "l"(b[2]), "l"(a[3]), "l"(b[3]),       \
                 "r"(int{accumulate}), "n"(int{!AAlongK}), "n"(int{!BAlongK}) : "memory")
#define MFMAFRAG_WIDE(n, constraint, types, rest) \
  MFMAFRAG_WGMMA_OF(n, 128, constraint, types, rest, "%128, %129", "%130, %131", "%132, %133", "%134, %135", "%136")
#define MFMAFRAG_NARROW(n, types) \
  MFMAFRAG_WGMMA_OF(n, 64, "+f", "k32.f32." types, ", 1, 1", "%64, %65", "%66, %67", "%68, %69", "%70, %71", "%72")

using stage_descriptors = array<unsigned long long, 4>;

template <int Columns>
struct batch_width {};

// start_batch<A, B, AAlongK, BAlongK>(batch_width<N>(), sums, a, b, accumulate) starts sums = A B, or sums += A B, for the
// first N columns, as one batch of four instructions along K. `sums` has 256 columns, or 128 for 8-bit floats.
#define MFMAFRAG_START_BATCH(n, Sum, count)                                                                    \
  template <number_format FormatA, number_format FormatB, bool AAlongK, bool BAlongK>                          \
  MFMAFRAG_DEVICE void start_batch(batch_width<n> /*width*/, Sum (&sums)[count], const stage_descriptors& a,   \
                                   const stage_descriptors& b, bool accumulate)
#define MFMAFRAG_WIDTH(n)                                                                                      \
  MFMAFRAG_START_BATCH(n, float, 128) {                                                                        \
    if constexpr (FormatA == number_format::f16) MFMAFRAG_WIDE(n, "+f", "k16.f32.f16.f16", ", 1, 1, %137, %138"); \
    else MFMAFRAG_WIDE(n, "+f", "k16.f32.bf16.bf16", ", 1, 1, %137, %138");                                    \
  }                                                                                                            \
  MFMAFRAG_START_BATCH(n, int, 128) {                                                                          \
    if constexpr (FormatA == number_format::i8) MFMAFRAG_WIDE(n, "+r", "k32.s32.s8.s8", "");                   \
    else MFMAFRAG_WIDE(n, "+r", "k32.s32.u8.u8", "");                                                          \
  }
#define MFMAFRAG_NARROW_WIDTH(n)                                                                               \
  MFMAFRAG_WIDTH(n)                                                                                            \
  MFMAFRAG_START_BATCH(n, float, 64) {                                                                         \
    if constexpr (FormatA == number_format::fp8 && FormatB == FormatA) MFMAFRAG_NARROW(n, "e4m3.e4m3");        \
    else if constexpr (FormatA == number_format::fp8) MFMAFRAG_NARROW(n, "e4m3.e5m2");                         \
    else if constexpr (FormatB == number_format::fp8) MFMAFRAG_NARROW(n, "e5m2.e4m3");                         \
    else MFMAFRAG_NARROW(n, "e5m2.e5m2");                                                                      \
  }
MFMAFRAG_NARROW_WIDTH(16) MFMAFRAG_NARROW_WIDTH(32) MFMAFRAG_NARROW_WIDTH(48) MFMAFRAG_NARROW_WIDTH(64)
MFMAFRAG_NARROW_WIDTH(80) MFMAFRAG_NARROW_WIDTH(96) MFMAFRAG_NARROW_WIDTH(112) MFMAFRAG_NARROW_WIDTH(128)
MFMAFRAG_WIDTH(144) MFMAFRAG_WIDTH(160) MFMAFRAG_WIDTH(176) MFMAFRAG_WIDTH(192)
MFMAFRAG_WIDTH(208) MFMAFRAG_WIDTH(224) MFMAFRAG_WIDTH(240) MFMAFRAG_WIDTH(256)
// clang-format on

}  // namespace mfmafrag::detail::hopper
