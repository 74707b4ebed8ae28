// Keeps what a lane move delivers away from gfx11's v_dual.
//
// If the two halves of a v_dual take their first sources, or their second, from registers of one parity, it may read
// one before that is written (llvm-project#220348). Clang 18 to 23 form such pairs, and no attribute stops them. The
// one that is known to have failed on a card read the result of a lane move (ROCm/aotriton#183).
//
// So each move has a single reader, one of the statements below, which ends by waiting until its result is written. The
// compiler cannot pair these, nor does it copy a value that has one writer and one reader. The moves themselves stay
// builtins, and the compiler has read the other operands before: it does not see to the hazards of what is first read
// in assembly.
#pragma once

#include "../runtime.hpp"
#include "../targets.hpp"

namespace mfmafrag::detail {

/// gfx117x does not have the fault, and a wave of 64 has no v_dual.
#if defined(__GFX11__) && defined(__AMDGCN__)
inline constexpr bool guards_lane_moves =
    wave_size == 32 && (current_isa == instruction_set::rdna3 || current_isa == instruction_set::unknown);
#else
inline constexpr bool guards_lane_moves = false;
#endif

#define MFMAFRAG_AWAIT_RESULTS "s_waitcnt_depctr 0xfff"  // va_vdst(0): every vector result has been written.

/// `moved`, for any instruction to read.
template <class Word>
MFMAFRAG_DEVICE Word await_moved(Word moved) {
#ifdef __AMDGCN__
  if constexpr (guards_lane_moves) __asm__(MFMAFRAG_AWAIT_RESULTS : "+v"(moved));
#endif
  return moved;
}

/// See `permute_bytes`.
template <class Word>
MFMAFRAG_DEVICE Word permute_moved(Word low, Word moved, Word selector) {
#ifdef __AMDGCN__
  if constexpr (guards_lane_moves) {
    __asm__("v_perm_b32 %0, %1, %2, %3\n\t" MFMAFRAG_AWAIT_RESULTS : "=v"(low) : "v"(moved), "v"(low), "v"(selector));
    return low;
  }
#endif
  return __builtin_amdgcn_perm(moved, low, selector);
}

/// `moved` replaces `low` in the lanes whose id has the bit `Mask`, and `high` in the others. It needs
/// `guards_lane_moves`.
template <int Mask, class Word>
MFMAFRAG_DEVICE void select_moved([[maybe_unused]] Word& low, [[maybe_unused]] Word& high,
                                  [[maybe_unused]] Word moved) {
  static_assert(Mask < 32 && guards_lane_moves);
#ifdef __AMDGCN__
  constexpr unsigned upper_lanes = 0xffffffffU / ((1U << Mask) + 1) << Mask;
  __asm__("v_cndmask_b32_e64 %0, %2, %4, %5\n\tv_cndmask_b32_e64 %1, %4, %3, %5\n\t" MFMAFRAG_AWAIT_RESULTS
          : "=&v"(low), "=v"(high)
          : "v"(low), "v"(high), "v"(moved), "s"(upper_lanes));
#endif
}

#undef MFMAFRAG_AWAIT_RESULTS

}  // namespace mfmafrag::detail
