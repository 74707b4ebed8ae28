// What becomes of a slice that a fragment does not have: a compile error if its place is a constant, and otherwise a
// trap. The index of an unrolled loop is a constant only to the optimiser, so no static_assert can do this.
#pragma once

#include "lanes.hpp"
#include "scheduling.hpp"

namespace mfmafrag::detail {

/// True, but the optimiser does not know. If it saw that a trap ends a loop over slices, it would unroll the loop as
/// far as the first that does not exist, and take that for a constant.
MFMAFRAG_DEVICE bool unknown_truth() {
  unsigned one = 1;
#if defined(__AMDGCN__) && defined(__HIP_DEVICE_COMPILE__)
  __asm__ volatile("" : "+s"(one));
#else
  const __volatile__ unsigned stored = one;
  one = stored;
#endif
  return one != 0;
}

#ifdef __clang__  // GCC peels loops beyond their last trip, and would refuse valid programs.
#ifdef MFMAFRAG_HIP_COMPILER
__attribute__((device))
#endif
__attribute__((
    error("mfmafrag: there is no such slice; its place is counted in slices, not in elements, and an "
          "epilogue's fragment may be as small as 16 x 16"))) void refuse_absent_slice();
#endif

MFMAFRAG_DEVICE void stop_at_absent_slice([[maybe_unused]] int place) {
#ifdef __clang__
  if (is_constant(place)) refuse_absent_slice();
#endif
  if (unknown_truth()) stop_kernel();
}

}  // namespace mfmafrag::detail
