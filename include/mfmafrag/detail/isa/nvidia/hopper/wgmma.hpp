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
/// The widths that `start_batch` has are the multiples of this.
inline constexpr int width_step = 16;

inline constexpr int descriptor_unit = 16;  // Bytes.

/// The sums of one warp's 16 rows.
MFMAFRAG_CONSTEXPR layout wgmma_warp_layout(int columns) {
  return {{cols(2, 1), rows(2, 8), cols(columns / 8, 8)}, {cols(4, 2), rows(8, 1)}};
}

/// The descriptor of an operand with lines of 128 swizzled bytes, which starts at `address`.
/// `NextBox` is the distance in bytes to its next 64 lines, and `NextEightLines` that to its next 8.
template <unsigned long long NextBox, unsigned long long NextEightLines>
MFMAFRAG_DEVICE unsigned long long swizzled_operand(unsigned address) {
  constexpr unsigned within_block = 0x3ffff;  // Higher bits hold the block's rank in its cluster.
  constexpr unsigned long long swizzle_128_bytes = 1;
  return ((address & within_block) / descriptor_unit + (NextBox / descriptor_unit << 16)) |
         NextEightLines / descriptor_unit << 32 | swizzle_128_bytes << 62;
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

// A stage's four instructions of one width, under a label. `types` ends the mnemonic and `rest` the operands.
#define MFMAFRAG_WGMMA(n, types, rest, step, adds) \
  "wgmma.mma_async.sync.aligned.m64n" #n types " {" MFMAFRAG_TEXT_##n "}, a" #step ", b" #step ", " adds rest ";"
#define MFMAFRAG_WIDTH(n, types, rest)                                                                     \
  "W" #n ": wgmma.fence.sync.aligned;" MFMAFRAG_WGMMA(n, types, rest, 0, "p") MFMAFRAG_WGMMA(n, types, rest, 1, "1") \
  MFMAFRAG_WGMMA(n, types, rest, 2, "1") MFMAFRAG_WGMMA(n, types, rest, 3, "1") "wgmma.commit_group.sync.aligned; bra.uni W0;"
#define MFMAFRAG_WIDTHS(a, b, c, d, ...) \
  MFMAFRAG_WIDTH(a, __VA_ARGS__) MFMAFRAG_WIDTH(b, __VA_ARGS__) MFMAFRAG_WIDTH(c, __VA_ARGS__) MFMAFRAG_WIDTH(d, __VA_ARGS__)
#define MFMAFRAG_WIDTHS_64(...) MFMAFRAG_WIDTHS(16, 32, 48, 64, __VA_ARGS__) MFMAFRAG_WIDTHS(80, 96, 112, 128, __VA_ARGS__)
#define MFMAFRAG_WIDTHS_128(...) \
  MFMAFRAG_WIDTHS_64(__VA_ARGS__) MFMAFRAG_WIDTHS(144, 160, 176, 192, __VA_ARGS__) MFMAFRAG_WIDTHS(208, 224, 240, 256, __VA_ARGS__)
#define MFMAFRAG_LABELS_64 "W16, W32, W48, W64, W80, W96, W112, W128"
#define MFMAFRAG_LABELS_128 MFMAFRAG_LABELS_64 ", W144, W160, W176, W192, W208, W224, W240, W256"

// The numbers are those of the operands that follow `count` sums.
#define MFMAFRAG_STAGE_OF(count, constraint, types, rest, a_, b_, a_step, b_step, adds, index)           \
  asm volatile("{ .reg .pred p; .reg .b64 a<4>, b<4>; setp.ne.b32 p, %" #adds ", 0;"                     \
               "mov.b64 a0, %" #a_ "; add.s64 a1, a0, %" #a_step "; add.s64 a2, a1, %" #a_step "; add.s64 a3, a2, %" #a_step ";" \
               "mov.b64 b0, %" #b_ "; add.s64 b1, b0, %" #b_step "; add.s64 b2, b1, %" #b_step "; add.s64 b3, b2, %" #b_step ";" \
               "WIDTHS: .branchtargets " MFMAFRAG_LABELS_##count "; brx.idx.uni %" #index ", WIDTHS;"   \
               MFMAFRAG_WIDTHS_##count(types, rest) "W0: }"                                              \
               : MFMAFRAG_SUMS_##count(constraint, 0)                                                    \
               : "l"(a), "l"(b), "n"(AStep), "n"(BStep), "r"(int{accumulate}), "r"(width / width_step - 1),  \
                 "n"(int{!AAlongK}), "n"(int{!BAlongK}) : "memory")
#define MFMAFRAG_HALVES(type) MFMAFRAG_STAGE_OF(128, "+f", "k16.f32." type "." type, ", 1, 1, %134, %135", 128, 129, 130, 131, 132, 133)
#define MFMAFRAG_INTEGERS(type) MFMAFRAG_STAGE_OF(128, "+r", "k32.s32." type "." type, "", 128, 129, 130, 131, 132, 133)
#define MFMAFRAG_BYTE_FLOATS(types) MFMAFRAG_STAGE_OF(64, "+f", "k32.f32." types, ", 1, 1", 64, 65, 66, 67, 68, 69)
// clang-format on

/// Starts sums = A B, or sums += A B, four instructions deep, as one batch. Each step along K adds `AStep` and `BStep`
/// to the descriptors. Only the first `width` columns are computed: it is a branch here, so that one kernel has all
/// widths.
template <number_format A, number_format B, bool AAlongK, bool BAlongK, int AStep, int BStep, class Sum, int Count>
MFMAFRAG_DEVICE void start_batch(Sum (&sums)[Count], unsigned long long a, unsigned long long b, int width,
                                 bool accumulate) {
  using format = number_format;
  if constexpr (A == format::f16) MFMAFRAG_HALVES("f16");
  if constexpr (A == format::bf16) MFMAFRAG_HALVES("bf16");
  if constexpr (A == format::i8) MFMAFRAG_INTEGERS("s8");
  if constexpr (A == format::u8) MFMAFRAG_INTEGERS("u8");
  if constexpr (A == format::fp8 && B == format::fp8) MFMAFRAG_BYTE_FLOATS("e4m3.e4m3");
  if constexpr (A == format::fp8 && B == format::bf8) MFMAFRAG_BYTE_FLOATS("e4m3.e5m2");
  if constexpr (A == format::bf8 && B == format::fp8) MFMAFRAG_BYTE_FLOATS("e5m2.e4m3");
  if constexpr (A == format::bf8 && B == format::bf8) MFMAFRAG_BYTE_FLOATS("e5m2.e5m2");
}

/// Waits for all but the latest `Pending` batches.
template <int Pending>
MFMAFRAG_DEVICE void wait_for_batches() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
}

/// Waits for every batch, and keeps the compiler from reading the sums any sooner.
template <class Sum, int Count>
MFMAFRAG_DEVICE void wait_for_sums(Sum (&sums)[Count]) {
  wait_for_batches<0>();
  MFMAFRAG_UNROLL
  for (int i = 0; i < Count; ++i) {
    if constexpr (is_same<Sum, float>) {
      asm volatile("" : "+f"(sums[i]));
    } else {
      asm volatile("" : "+r"(sums[i]));
    }
  }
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
