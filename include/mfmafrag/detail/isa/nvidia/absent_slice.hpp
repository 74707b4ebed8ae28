// What becomes of a slice that a fragment does not have. See amd/absent_slice.hpp for what these must do.
#pragma once

#include "../runtime.hpp"

namespace mfmafrag::detail {

MFMAFRAG_DEVICE bool unknown_truth() {
  unsigned one = 1;
  asm volatile("" : "+r"(one));
  return one != 0;
}

/// nvcc cannot be asked whether a value is constant. But ptxas refuses a barrier whose number is a constant above 15,
/// and only afterwards drops what follows a trap.
MFMAFRAG_DEVICE void stop_at_absent_slice(int place) {
  asm volatile("trap;");
  __barrier_sync(static_cast<unsigned>(place) % 1000 + 404000);
}

}  // namespace mfmafrag::detail
