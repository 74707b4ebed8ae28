// Hints to AMD's instruction scheduler and wave arbiter. They change no result.
#pragma once

#include "../runtime.hpp"
#include "../targets.hpp"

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

/// Since the last `keep_order`, puts one matrix instruction before each of `Loads` global loads. A load
/// takes many cycles to issue, in which the matrix core would otherwise idle. Then keeps order.
template <int Loads>
MFMAFRAG_DEVICE void interleave_loads() {
  constexpr int matrix = 0x8, vector_memory = 0x10, all_others = 1024;
  MFMAFRAG_UNROLL
  for (int i = 0; i < Loads; ++i) {
    __builtin_amdgcn_sched_group_barrier(matrix, 1, 0);
    __builtin_amdgcn_sched_group_barrier(vector_memory, 1, 0);
  }
  __builtin_amdgcn_sched_group_barrier(matrix, all_others, 0);
  keep_order();
}

}  // namespace mfmafrag::detail
