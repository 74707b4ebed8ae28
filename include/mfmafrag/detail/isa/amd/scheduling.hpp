// Hints to AMD's instruction scheduler and wave arbiter, and the points that must keep their place.
#pragma once

#include "../runtime.hpp"
#include "../targets.hpp"
#include "hazards.hpp"

namespace mfmafrag::detail {

/// The compiler moves no instruction past this point.
///
/// The builtin binds only LLVM's last scheduler. Much earlier, IndVarSimplify sinks a matrix instruction past any loop
/// that follows it in its block, even one that is about to be unrolled. So the block ends here, at a branch that LLVM
/// finds to be dead only after that.
MFMAFRAG_DEVICE void keep_order() {
#if defined(__AMDGCN__) && defined(__HIP_DEVICE_COMPILE__)
  const unsigned unknown = __builtin_amdgcn_workitem_id_x();
  if (__builtin_constant_p(unknown)) __builtin_amdgcn_wave_barrier();
#endif
  __builtin_amdgcn_sched_barrier(0);
}

/// Where a kernel may start while the one before it is ending, this waits for that one and its writes, and lets the
/// next start in turn.
MFMAFRAG_DEVICE void follow_previous_kernel() {}

/// The loads before this are issued before what follows, though their values are needed much later.
MFMAFRAG_DEVICE void keep_loads_ahead() { keep_order(); }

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

/// Every MFMA before this point has ended. Clang 18 to 23 count the wait states before a result is read along only one
/// way to each basic block, so a short branch between the two can leave too few.
MFMAFRAG_DEVICE void finish_products() {
  if constexpr (current_family.unit == matrix_unit::mfma) {
    keep_order();
    separate_matrix_instructions<most_wait_states>();
    keep_order();
  }
}

#if defined(__AMDGCN__) && defined(__HIP_DEVICE_COMPILE__)
/// Always true, but the compiler knows that only where it has been told. So it carries a choice from one statement to
/// all that follow, and takes no instruction.
MFMAFRAG_DEVICE bool omits_waits() { return __builtin_amdgcn_groupstaticsize() != ~0U; }
#endif

/// Whether the compiler knows the value, once it has inlined and unrolled.
MFMAFRAG_DEVICE bool is_constant(int value) { return __builtin_constant_p(value) != 0; }

/// From here on, `await_sums` does nothing.
MFMAFRAG_DEVICE void omit_waits_for_sums() {
#if defined(__AMDGCN__) && defined(__HIP_DEVICE_COMPILE__)
  if constexpr (current_family.unit == matrix_unit::mfma) {
    const bool fact = omits_waits();
    __builtin_assume(fact);
  }
#endif
}

/// A lighter `finish_products`, for what is about to read sums. MFMAs and loads may pass it, since within a block the
/// compiler counts rightly.
template <int WaitStates>
MFMAFRAG_DEVICE void await_sums() {
#if defined(__AMDGCN__) && defined(__HIP_DEVICE_COMPILE__)
  if constexpr (current_family.unit == matrix_unit::mfma) {
    const bool is_omitted = omits_waits();
    if (__builtin_constant_p(is_omitted)) return;
    constexpr int matrix_instructions_and_loads = 0x128;
    idle<WaitStates>();
    __builtin_amdgcn_sched_barrier(matrix_instructions_and_loads);
  }
#endif
}

}  // namespace mfmafrag::detail
