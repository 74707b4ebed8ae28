// wgmma: a warpgroup, four warps in a row, multiplies 64 x 16 of A by 16 x N of B, both in shared memory,
// while its threads run on. Each warp's sums are 16 rows, held as N / 8 accumulators of mma.sync.
#pragma once

#include "../../../core/format.hpp"
#include "../../../core/layout.hpp"

namespace mfmafrag::detail::hopper {

/// Only code compiled for sm_90a has wgmma; sm_90 and later chips lack it.
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
inline constexpr bool has_wgmma = true;
#else
inline constexpr bool has_wgmma = false;
#endif

inline constexpr int warpgroup_warps = 4;
inline constexpr int wgmma_depth = 16;

/// The sums of one warp's 16 rows.
MFMAFRAG_CONSTEXPR layout wgmma_warp_layout(int columns) {
  return {{cols(2, 1), rows(2, 8), cols(columns / 8, 8)}, {cols(4, 2), rows(8, 1)}};
}

/// The descriptor of an operand with lines of 128 swizzled bytes, which starts `offset` bytes past `address`.
/// `NextBox` is the distance in bytes to its next 64 lines, and `NextEightLines` that to its next 8.
template <unsigned long long NextBox, unsigned long long NextEightLines>
MFMAFRAG_DEVICE unsigned long long swizzled_operand(unsigned address, unsigned offset) {
  constexpr int unit = 16;
  constexpr unsigned within_block = 0x3ffff;  // Higher bits hold the block's rank in its cluster.
  constexpr unsigned long long swizzle_128_bytes = 1;
  const unsigned start = (address & within_block) / unit + offset / unit;
  return (start + (NextBox / unit << 16)) | NextEightLines / unit << 32 | swizzle_128_bytes << 62;
}

// clang-format off
// The text "%0, %1, ..." and the operands of 64 and 128 sums. The text is built by decimal digits.
#define MFMAFRAG_FIVE(t, a, b, c, d, e) "%" #t #a ", %" #t #b ", %" #t #c ", %" #t #d ", %" #t #e ", "
#define MFMAFRAG_TEN(t) MFMAFRAG_FIVE(t, 0, 1, 2, 3, 4) MFMAFRAG_FIVE(t, 5, 6, 7, 8, 9)
#define MFMAFRAG_THIRTY(a, b, c) MFMAFRAG_TEN(a) MFMAFRAG_TEN(b) MFMAFRAG_TEN(c)
#define MFMAFRAG_TEXT_64 MFMAFRAG_THIRTY(, 1, 2) MFMAFRAG_THIRTY(3, 4, 5) "%60, %61, %62, %63"
#define MFMAFRAG_TEXT_128 MFMAFRAG_THIRTY(, 1, 2) MFMAFRAG_THIRTY(3, 4, 5) MFMAFRAG_THIRTY(6, 7, 8) \
                          MFMAFRAG_THIRTY(9, 10, 11) "%120, %121, %122, %123, %124, %125, %126, %127"
#define MFMAFRAG_SUMS_4(i) "+f"(sums[i]), "+f"(sums[(i) + 1]), "+f"(sums[(i) + 2]), "+f"(sums[(i) + 3])
#define MFMAFRAG_SUMS_8(i) MFMAFRAG_SUMS_4(i), MFMAFRAG_SUMS_4((i) + 4)
#define MFMAFRAG_SUMS_16(i) MFMAFRAG_SUMS_8(i), MFMAFRAG_SUMS_8((i) + 8)
#define MFMAFRAG_SUMS_32(i) MFMAFRAG_SUMS_16(i), MFMAFRAG_SUMS_16((i) + 16)
#define MFMAFRAG_SUMS_64(i) MFMAFRAG_SUMS_32(i), MFMAFRAG_SUMS_32((i) + 32)
#define MFMAFRAG_SUMS_128(i) MFMAFRAG_SUMS_64(i), MFMAFRAG_SUMS_64((i) + 64)

// `inputs` and `flag` name the operands that follow the sums.
#define MFMAFRAG_WGMMA_OF(type, n, count, inputs, flag)                                                   \
  asm volatile("{ .reg .pred p; setp.ne.b32 p, " flag ", 0;"                                              \
               "wgmma.mma_async.sync.aligned.m64n" #n "k16.f32." type "." type                            \
               " {" MFMAFRAG_TEXT_##count "}, " inputs "; }"                                              \
               : MFMAFRAG_SUMS_##count(0)                                                                 \
               : "l"(a), "l"(b), "n"(int{!AAlongK}), "n"(int{!BAlongK}), "r"(int{accumulate}))
#define MFMAFRAG_WGMMA(n, ...)                                                                            \
  if constexpr (Columns == n && Format == number_format::f16) MFMAFRAG_WGMMA_OF("f16", n, __VA_ARGS__);   \
  if constexpr (Columns == n && Format == number_format::bf16) MFMAFRAG_WGMMA_OF("bf16", n, __VA_ARGS__)
// clang-format on

/// Starts sums = A B, or sums += A B.
template <number_format Format, int Columns, bool AAlongK, bool BAlongK>
MFMAFRAG_DEVICE void wgmma(float (&sums)[Columns / 2], unsigned long long a, unsigned long long b, bool accumulate) {
  static_assert(Format == number_format::f16 || Format == number_format::bf16);
  static_assert(Columns == 128 || Columns == 256);
  MFMAFRAG_WGMMA(128, 64, "%64, %65, p, 1, 1, %66, %67", "%68");
  MFMAFRAG_WGMMA(256, 128, "%128, %129, p, 1, 1, %130, %131", "%132");
}

/// A batch of wgmma stands between these two.
MFMAFRAG_DEVICE void begin_batch() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
MFMAFRAG_DEVICE void end_batch() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

/// Waits for all but the latest `Pending` batches.
template <int Pending>
MFMAFRAG_DEVICE void wait_for_batches() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
}

/// Waits for every batch, and keeps the compiler from reading the sums any sooner.
template <int Count>
MFMAFRAG_DEVICE void wait_for_sums(float (&sums)[Count]) {
  wait_for_batches<0>();
  MFMAFRAG_UNROLL
  for (int i = 0; i < Count; ++i) asm volatile("" : "+f"(sums[i]));
}

/// A warpgroup gives registers up to its block, or takes them, until each of its threads has `Count`.
template <int Count>
MFMAFRAG_DEVICE void shrink_registers() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Count));
}
template <int Count>
MFMAFRAG_DEVICE void grow_registers() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Count));
}

}  // namespace mfmafrag::detail::hopper
