// wgmma: a warpgroup, four warps in a row, multiplies 64 rows of A by N columns of B, 32 bytes deep, in shared memory,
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
inline constexpr int wgmma_rows = 64;
inline constexpr int wgmma_depth_bytes = 32;

/// The sums of one warp's 16 rows.
MFMAFRAG_CONSTEXPR layout wgmma_warp_layout(int columns) {
  return {{cols(2, 1), rows(2, 8), cols(columns / 8, 8)}, {cols(4, 2), rows(8, 1)}};
}

/// The descriptor of an operand with lines of 128 swizzled bytes, which starts `offset` bytes past `address`.
/// `NextBox` is the distance in bytes to its next 64 lines, and `NextEightLines` that to its next 8.
template <unsigned NextBox, unsigned long long NextEightLines>
MFMAFRAG_DEVICE unsigned long long swizzled_operand(unsigned address, unsigned offset) {
  constexpr int unit = 16;
  constexpr unsigned within_block = 0x3ffff;  // Higher bits hold the block's rank in its cluster.
  constexpr unsigned long long swizzle_128_bytes = 1;
  const unsigned start = (address & within_block) / unit + offset / unit;
  return (start + (NextBox / unit << 16)) | NextEightLines / unit << 32 | swizzle_128_bytes << 62;
}

// clang-format off
// The text that names the sums of each width, and the operands behind it.
#define MFMAFRAG_TEXT_16 "%0,%1,%2,%3,%4,%5,%6,%7"
#define MFMAFRAG_TEXT_32 MFMAFRAG_TEXT_16 ",%8,%9,%10,%11,%12,%13,%14,%15"
#define MFMAFRAG_TEXT_48 MFMAFRAG_TEXT_32 ",%16,%17,%18,%19,%20,%21,%22,%23"
#define MFMAFRAG_TEXT_64 MFMAFRAG_TEXT_48 ",%24,%25,%26,%27,%28,%29,%30,%31"
#define MFMAFRAG_TEXT_80 MFMAFRAG_TEXT_64 ",%32,%33,%34,%35,%36,%37,%38,%39"
#define MFMAFRAG_TEXT_96 MFMAFRAG_TEXT_80 ",%40,%41,%42,%43,%44,%45,%46,%47"
#define MFMAFRAG_TEXT_112 MFMAFRAG_TEXT_96 ",%48,%49,%50,%51,%52,%53,%54,%55"
#define MFMAFRAG_TEXT_128 MFMAFRAG_TEXT_112 ",%56,%57,%58,%59,%60,%61,%62,%63"
#define MFMAFRAG_TEXT_144 MFMAFRAG_TEXT_128 ",%64,%65,%66,%67,%68,%69,%70,%71"
#define MFMAFRAG_TEXT_160 MFMAFRAG_TEXT_144 ",%72,%73,%74,%75,%76,%77,%78,%79"
#define MFMAFRAG_TEXT_176 MFMAFRAG_TEXT_160 ",%80,%81,%82,%83,%84,%85,%86,%87"
#define MFMAFRAG_TEXT_192 MFMAFRAG_TEXT_176 ",%88,%89,%90,%91,%92,%93,%94,%95"
#define MFMAFRAG_TEXT_208 MFMAFRAG_TEXT_192 ",%96,%97,%98,%99,%100,%101,%102,%103"
#define MFMAFRAG_TEXT_224 MFMAFRAG_TEXT_208 ",%104,%105,%106,%107,%108,%109,%110,%111"
#define MFMAFRAG_TEXT_240 MFMAFRAG_TEXT_224 ",%112,%113,%114,%115,%116,%117,%118,%119"
#define MFMAFRAG_TEXT_256 MFMAFRAG_TEXT_240 ",%120,%121,%122,%123,%124,%125,%126,%127"
#define MFMAFRAG_SUMS_4(c, i) c(sums[i]), c(sums[(i) + 1]), c(sums[(i) + 2]), c(sums[(i) + 3])
#define MFMAFRAG_SUMS_8(c, i) MFMAFRAG_SUMS_4(c, i), MFMAFRAG_SUMS_4(c, (i) + 4)
#define MFMAFRAG_SUMS_16(c, i) MFMAFRAG_SUMS_8(c, i), MFMAFRAG_SUMS_8(c, (i) + 8)
#define MFMAFRAG_SUMS_32(c, i) MFMAFRAG_SUMS_16(c, i), MFMAFRAG_SUMS_16(c, (i) + 16)
#define MFMAFRAG_SUMS_64(c, i) MFMAFRAG_SUMS_32(c, i), MFMAFRAG_SUMS_32(c, (i) + 32)
#define MFMAFRAG_SUMS_128(c, i) MFMAFRAG_SUMS_64(c, i), MFMAFRAG_SUMS_64(c, (i) + 64)

// clang-format on

/// Orders the thread's earlier accesses to the registers of the wgmma that follow.
MFMAFRAG_DEVICE void begin_batch() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }

/// Makes a batch of the wgmma since the last call. It may be empty.
MFMAFRAG_DEVICE void close_batch() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

/// Waits for all but the latest `Pending` batches.
template <int Pending>
MFMAFRAG_DEVICE void wait_for_batches() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
}

MFMAFRAG_DEVICE void pin(float& sum) { asm volatile("" : "+f"(sum)); }
MFMAFRAG_DEVICE void pin(int& sum) { asm volatile("" : "+r"(sum)); }

/// Makes the compiler take `count` sums from `first` on to be read and written at this point.
template <class Sum, int Count>
MFMAFRAG_DEVICE void pin(Sum (&sums)[Count], int first = 0, int count = Count) {
  MFMAFRAG_UNROLL
  for (int i = first; i < first + count; ++i) pin(sums[i]);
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
