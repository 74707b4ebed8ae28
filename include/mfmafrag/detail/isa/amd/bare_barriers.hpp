// Gives HIP's own barriers the waits that clang can drop at the head of a loop, since kernels that pass fragments
// through LDS mostly call those. A macro is the only way to reach them.
#pragma once

#include "lanes.hpp"

#if defined(__AMDGCN__) && defined(__HIP_DEVICE_COMPILE__) && !defined(__syncthreads)
// In no namespace, so that `::__syncthreads()` works too.
MFMAFRAG_DEVICE void mfmafrag_syncthreads() {
  mfmafrag::detail::wait_before_barrier();
  __syncthreads();
}

MFMAFRAG_DEVICE int mfmafrag_after_accesses(int vote) {
  mfmafrag::detail::wait_before_barrier();
  return vote;
}

#define __syncthreads() mfmafrag_syncthreads()
#define __syncthreads_and(...) __syncthreads_and(mfmafrag_after_accesses(__VA_ARGS__))
#define __syncthreads_or(...) __syncthreads_or(mfmafrag_after_accesses(__VA_ARGS__))
#define __syncthreads_count(...) __syncthreads_count(mfmafrag_after_accesses(__VA_ARGS__))
#endif
