// Moving 32-bit registers between the lanes of an AMD wave.
#pragma once

#include "../runtime.hpp"
#include "../targets.hpp"
#include "dual_issue.hpp"
#include "refused_compilers.hpp"

namespace mfmafrag::detail {

inline constexpr bool has_permlane =
    current_family.moves == lane_moves::permlane || current_family.moves == lane_moves::permlane_in_halves;
inline constexpr bool has_permlane64 = has_permlane && wave_size == 64;

/// From the hardware, not from threadIdx, so that a block may have any shape.
MFMAFRAG_DEVICE unsigned lane_id() {
  const unsigned low = __builtin_amdgcn_mbcnt_lo(~0U, 0);
  return (wave_size == 64 ? __builtin_amdgcn_mbcnt_hi(~0U, low) : low) % wave_size;
}

/// Tells the compiler that every lane has the same value, which then lives in a scalar register.
/// LLVM never hoists this out of a loop, so it suits only what changes in the loop anyway.
MFMAFRAG_DEVICE unsigned uniform(unsigned value) {
  return static_cast<unsigned>(__builtin_amdgcn_readfirstlane(static_cast<int>(value)));
}

MFMAFRAG_DEVICE unsigned read_first_lane(unsigned value) { return uniform(value); }

MFMAFRAG_DEVICE bool whole_wave_is_active() { return (~__builtin_amdgcn_read_exec() << (64 - wave_size)) == 0; }

MFMAFRAG_DEVICE unsigned long long ballot(bool vote) {
#if MFMAFRAG_HAS_AMD_BUILTIN(ballot_w64)
  return __builtin_amdgcn_ballot_w64(vote);
#else  // Clang 18 has only the one for the wave's size.
  return __builtin_amdgcn_ballot_w32(vote);
#endif
}

MFMAFRAG_DEVICE bool any_lane(bool vote) { return ballot(vote) != 0; }

MFMAFRAG_DEVICE unsigned lanes_voting(bool vote) { return __builtin_popcountll(ballot(vote)); }

MFMAFRAG_DEVICE void stop_kernel() { __builtin_trap(); }

/// Orders the wave's memory accesses. Its lanes run in step, so this only restrains the compiler.
MFMAFRAG_DEVICE void synchronize_wave() {
  __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "wavefront");
  __builtin_amdgcn_wave_barrier();
}

// A generation that the library does not know gets gfx12's counters. If it lacks them, it fails to compile.
#if defined(__AMDGCN__) && defined(__HIP_DEVICE_COMPILE__) && !defined(__GFX8__) && !defined(__GFX9__) && \
    !defined(__GFX10__) && !defined(__GFX11__)
#define MFMAFRAG_SEPARATE_COUNTERS

/// They have no builtins, and inline assembly would stop the compiler from hoisting loads out of a loop.
__attribute__((device)) void s_wait_dscnt(short count) __asm("llvm.amdgcn.s.wait.dscnt");
__attribute__((device)) void s_wait_storecnt(short count) __asm("llvm.amdgcn.s.wait.storecnt");
#endif

/// Waits for the wave's accesses to LDS. `__syncthreads` should, but at the head of a loop clang 22 drops its
/// wait if only the previous iteration has any in flight.
///
/// `MarksBarrier` tells the audit that the next barrier leaves global stores in flight on purpose. The mark is a count
/// that never stalls and that no compiler emits, in the same instruction: 63 stores, or before gfx12 6 exports.
template <bool MarksBarrier = false>
MFMAFRAG_DEVICE void wait_for_lds() {
#ifdef MFMAFRAG_SEPARATE_COUNTERS
  s_wait_dscnt(0);
  if constexpr (MarksBarrier) s_wait_storecnt(63);
#elif defined(__GFX11__)
  __builtin_amdgcn_s_waitcnt(MarksBarrier ? 0xfc06 : 0xfc07);  // lgkmcnt is 0, and the others are at their maxima.
#elif defined(__GFX10__)
  __builtin_amdgcn_s_waitcnt(MarksBarrier ? 0xc06f : 0xc07f);
#elif defined(__GFX8__) || defined(__GFX9__)
  __builtin_amdgcn_s_waitcnt(0xc07f);
#endif
}

/// Waits for the wave's stores to global memory, which `__syncthreads` drops likewise (llvm-project#220356). Before
/// gfx10 a workgroup's waves share one cache, which keeps their accesses in order.
MFMAFRAG_DEVICE void wait_for_global_stores() {
#ifdef MFMAFRAG_SEPARATE_COUNTERS
  s_wait_storecnt(0);
#elif (defined(__GFX10__) || defined(__GFX11__)) && defined(__AMDGCN__)
  __asm__ volatile("s_waitcnt_vscnt null, 0x0");  // It has neither a builtin nor an intrinsic.
#endif
}

MFMAFRAG_DEVICE void wait_before_barrier() {
  wait_for_lds();
  wait_for_global_stores();
}

/// A barrier that orders LDS alone: it leaves global loads and direct copies in flight, and the caches as they are.
MFMAFRAG_DEVICE void synchronize_lds() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  wait_for_lds</*MarksBarrier=*/true>();
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

/// Byte i of the result is the byte of `high:low` that byte i of `selector` numbers.
MFMAFRAG_DEVICE unsigned permute_bytes(unsigned low, unsigned high, unsigned selector) {
  return __builtin_amdgcn_perm(high, low, selector);
}

template <int Control, class Word>
MFMAFRAG_DEVICE unsigned data_parallel_move(Word value) {
  return static_cast<unsigned>(__builtin_amdgcn_mov_dpp(static_cast<int>(value), Control, 0xf, 0xf, true));
}

/// The bare instruction for `read_partner`. dual_issue.hpp says what may read its result.
template <int Mask, class Word>
MFMAFRAG_DEVICE unsigned move_from_partner(Word value) {
  constexpr int row_rotate = 0x120, row_half_mirror = 0x141, row_xmask = 0x160;
  if constexpr (Mask < 4) {  // quad_perm lists the source of each of four lanes.
    return data_parallel_move<0b11'10'01'00 ^ (Mask * 0b01'01'01'01)>(value);
  } else if constexpr (Mask < 16 && has_permlane) {
    return data_parallel_move<row_xmask + Mask>(value);
  } else if constexpr (Mask == 7) {
    return data_parallel_move<row_half_mirror>(value);
  } else if constexpr (Mask == 4) {
    return move_from_partner<3>(await_moved(move_from_partner<7>(value)));
  } else if constexpr (Mask == 8) {
    return data_parallel_move<row_rotate + 8>(value);
  } else if constexpr (Mask == 16 && has_permlane) {
    return __builtin_amdgcn_permlanex16(value, value, 0x76543210, 0xfedcba98, false, true);
  } else if constexpr (Mask == 16) {
    return static_cast<unsigned>(__builtin_amdgcn_ds_swizzle(static_cast<int>(value), Mask << 10 | 0x1f));
  } else if constexpr (has_permlane64) {
    return __builtin_amdgcn_permlane64(value);
  } else {
    return static_cast<unsigned>(
        __builtin_amdgcn_ds_bpermute(static_cast<int>((lane_id() ^ Mask) * 4), static_cast<int>(value)));
  }
}

/// The value in lane `lane_id() ^ Mask`. Only a few cases need the LDS unit.
template <int Mask>
MFMAFRAG_DEVICE unsigned read_partner(unsigned value) {
  return await_moved(move_from_partner<Mask>(value));
}

/// `permute_bytes` of a lane's value, as `low`, and its partner's.
template <int Mask>
MFMAFRAG_DEVICE unsigned permute_with_partner(unsigned value, unsigned selector) {
  return permute_moved(value, move_from_partner<Mask>(value), selector);
}

/// The value in any lane.
template <class Word>
MFMAFRAG_DEVICE unsigned read_lane(Word value, unsigned source) {
  const auto fetch = [source](unsigned from) {
    return static_cast<unsigned>(__builtin_amdgcn_ds_bpermute(static_cast<int>(source * 4), static_cast<int>(from)));
  };
  if constexpr (has_permlane64 && current_family.moves == lane_moves::permlane_in_halves) {
    // gfx11's bpermute stays within each half of a 64-lane wave.
    const unsigned own_half = fetch(value), other_half = fetch(read_partner<32>(value));
    return ((source ^ lane_id()) & 32) != 0 ? other_half : own_half;
  } else {
    return fetch(value);
  }
}

/// Whether `swap_by_moves<Mask>` exists.
template <int Mask>
inline constexpr bool has_own_swap = Mask == 4 || Mask == 8 || guards_lane_moves;

/// See `swap_with_partner`.
template <int Mask>
MFMAFRAG_DEVICE void swap_by_moves(unsigned& low, unsigned& high) {
  if constexpr (guards_lane_moves) {
    select_moved<Mask>(low, high, move_from_partner<Mask>((lane_id() & Mask) != 0 ? low : high));
  } else {  // A DPP move can leave groups of four lanes as they were, which saves the selects.
    constexpr int shift_left = 0x100 + Mask, shift_right = 0x110 + Mask, upper = Mask == 4 ? 0b1010 : 0b1100;
    const unsigned old_low = low;
    low = __builtin_amdgcn_update_dpp(low, high, shift_right, 0xf, upper, false);
    high = __builtin_amdgcn_update_dpp(high, old_low, shift_left, 0xf, upper ^ 0xf, false);
  }
}

/// Whether `swap_in_one_instruction<Mask>` exists.
template <int Mask>
inline constexpr bool has_lane_swap =
    current_family.moves == lane_moves::dpp_and_swaps && Mask >= 16 && MFMAFRAG_HAS_AMD_BUILTIN(permlane32_swap);

/// See `swap_with_partner`.
template <int Mask, class Word>
MFMAFRAG_DEVICE void swap_in_one_instruction(Word& low, Word& high) {
  const auto assign = [&](auto pair) {
    low = pair[0];
    high = pair[1];
  };
  if constexpr (Mask == 16) {
    assign(__builtin_amdgcn_permlane16_swap(low, high, false, false));
  } else {
    assign(__builtin_amdgcn_permlane32_swap(low, high, false, false));
  }
}

#if defined(__GFX10__)
static_assert(wave_size == 32, "mfmafrag: gfx10 cannot move data across a 64-lane wave; build it as wave32");
#endif

}  // namespace mfmafrag::detail
