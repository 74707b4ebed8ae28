// Hints to AMD's instruction scheduler and wave arbiter. They change no result.
#pragma once

#include "../runtime.hpp"
#include "../targets.hpp"
#include "hazards.hpp"

namespace mfmafrag::detail {

/// The compiler moves no instruction past this point.
MFMAFRAG_DEVICE void keep_order() { __builtin_amdgcn_sched_barrier(0); }

/// Of the waves on a SIMD, that with the highest priority, from 0 to 3, issues first.
template <int Priority>
MFMAFRAG_DEVICE void set_wave_priority() {
  keep_order();
  __builtin_amdgcn_s_setprio(Priority);
  keep_order();
}

/// Since the last `keep_order`, puts `Between` matrix instructions before each of `Loads` global loads. A load
/// takes many cycles to issue, in which the matrix core would otherwise idle. Then keeps order.
template <int Loads, int Between = 1>
MFMAFRAG_DEVICE void interleave_loads() {
  constexpr int matrix = 0x8, vector_memory = 0x10, all_others = 1024;
  MFMAFRAG_UNROLL
  for (int i = 0; i < Loads; ++i) {
    __builtin_amdgcn_sched_group_barrier(matrix, Between, 0);
    __builtin_amdgcn_sched_group_barrier(vector_memory, 1, 0);
  }
  __builtin_amdgcn_sched_group_barrier(matrix, all_others, 0);
  keep_order();
}

/// Ends a run of 16x16 products that were issued with `mixing::ruled_out`: any other may now take their sums.
MFMAFRAG_DEVICE void separate_products() {
  constexpr int longest_cycles = 32;
  if constexpr (current_family.hazard == matrix_hazard::mixed_passes) {
    separate_matrix_instructions<wait_states_after(longest_cycles)>();
  }
}

/// `sums` are computed by this point, and used no sooner. `keep_order` binds only the last of LLVM's schedulers: an
/// earlier pass would move the matrix instructions to where their results are next needed, and spill their operands.
template <class T, int Count>
MFMAFRAG_DEVICE void settle([[maybe_unused]] T (&sums)[Count]) {
#ifdef __AMDGCN__
  using quad __attribute__((vector_size(4 * sizeof(T)))) = T;
  MFMAFRAG_UNROLL
  for (int i = 0; i + 4 <= Count; i += 4) {
    quad held;
    copy_bytes(&held, sums + i, sizeof(held));
    __asm__ volatile("" : "+v"(held));
    copy_bytes(sums + i, &held, sizeof(held));
  }
#endif
}

}  // namespace mfmafrag::detail
