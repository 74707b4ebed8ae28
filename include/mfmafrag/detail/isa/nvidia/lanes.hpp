// Moving 32-bit registers between the lanes of an NVIDIA warp. See amd/lanes.hpp for the contracts.
#pragma once

#include "../runtime.hpp"
#include "../targets.hpp"

namespace mfmafrag::detail {

MFMAFRAG_DEVICE unsigned lane_id() {
  unsigned lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  return lane % wave_size;
}

MFMAFRAG_DEVICE unsigned uniform(unsigned value) { return value; }

MFMAFRAG_DEVICE unsigned read_first_lane(unsigned value) { return __shfl_sync(~0U, value, 0); }

/// Lanes are scheduled independently, so those that are still running must first be gathered.
MFMAFRAG_DEVICE bool whole_wave_is_active() { return __ballot_sync(~0U, 1) == ~0U; }

MFMAFRAG_DEVICE bool any_lane(bool vote) { return __any_sync(~0U, vote) != 0; }

MFMAFRAG_DEVICE unsigned lanes_voting(bool vote) { return __popc(__ballot_sync(~0U, vote)); }

MFMAFRAG_DEVICE void stop_kernel() { __trap(); }

MFMAFRAG_DEVICE void synchronize_wave() { __syncwarp(); }

MFMAFRAG_DEVICE void wait_before_barrier() {}

MFMAFRAG_DEVICE void wait_for_global_stores() {}

MFMAFRAG_DEVICE void synchronize_lds() { __syncthreads(); }

MFMAFRAG_DEVICE unsigned permute_bytes(unsigned low, unsigned high, unsigned selector) {
  const unsigned pairs = selector | selector >> 4;  // prmt takes nibbles.
  return __byte_perm(low, high, (pairs & 0xff) | (pairs >> 8 & 0xff00));
}

template <int Mask>
MFMAFRAG_DEVICE unsigned read_partner(unsigned value) {
  return __shfl_xor_sync(~0U, value, Mask);
}

template <int Mask>
MFMAFRAG_DEVICE unsigned permute_with_partner(unsigned value, unsigned selector) {
  return permute_bytes(value, read_partner<Mask>(value), selector);
}

MFMAFRAG_DEVICE unsigned read_lane(unsigned value, unsigned source) {
  return __shfl_sync(~0U, value, static_cast<int>(source));
}

template <int Mask>
inline constexpr bool has_own_swap = false;

template <int Mask>
MFMAFRAG_DEVICE void swap_by_moves(unsigned& low, unsigned& high) = delete;

template <int Mask>
inline constexpr bool has_lane_swap = false;

template <int Mask>
MFMAFRAG_DEVICE void swap_in_one_instruction(unsigned& low, unsigned& high) = delete;

}  // namespace mfmafrag::detail
