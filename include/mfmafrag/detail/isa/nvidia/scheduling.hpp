// NVIDIA takes few hints about scheduling. See amd/scheduling.hpp for what they ask.
#pragma once

#include "../runtime.hpp"

namespace mfmafrag::detail {

MFMAFRAG_DEVICE void keep_order() {}

MFMAFRAG_DEVICE void finish_products() {}

MFMAFRAG_DEVICE bool is_constant(int /*value*/) { return false; }

MFMAFRAG_DEVICE void omit_waits_for_sums() {}

template <int WaitStates>
MFMAFRAG_DEVICE void await_sums() {}

MFMAFRAG_DEVICE void follow_previous_kernel() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

/// ptxas would move a load down to its use, to save its register, but moves none across a barrier.
MFMAFRAG_DEVICE void keep_loads_ahead() { __syncwarp(); }

template <int Priority>
MFMAFRAG_DEVICE void set_wave_priority() {}

template <int Loads, int Between = 1>
MFMAFRAG_DEVICE void interleave_loads() {}

MFMAFRAG_DEVICE void separate_products() {}

}  // namespace mfmafrag::detail
