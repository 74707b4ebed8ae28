// Sources that must not compile, chosen by a macro. With none, this one compiles for every target.
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

#include "volatile_in_header.hpp"

template <int Count>
struct words {
  unsigned word[Count];
};

// An instruction that the target lacks may be named, so long as it is not instantiated.
template <class Input, class Sums>
__device__ Sums mfma(Input a, Input b, Sums c) {
  return __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, 0, 0, 0);
}

__global__ void kernel() {
#if defined(MISSING_INSTRUCTION)
  mfma(words<2>{}, words<2>{}, words<4>{});
#elif defined(WRONG_SIZE)
  mfma(words<4>{}, words<4>{}, words<4>{});
#elif defined(WRONG_WAVE_SIZE)
  __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(words<8>{}, words<8>{}, words<8>{});
#elif defined(MISSING_LANE_MOVE)
  __builtin_amdgcn_permlanex16(0, 0, 0, 0, false, false);
#elif defined(VOLATILE_MEMORY)
  __shared__ volatile int values[64];
#elif defined(__HIP_NO_HALF_CONVERSIONS__)
  [[maybe_unused]] const __half value = 1.0F;
#endif
  asm volatile("" ::: "memory");
}

#ifdef COPIED_OWNER
struct owner {
  ~owner();
};

template <class T>
__global__ void deduce(T /*memory*/, long /*size*/) {}

void launch(const owner& memory) { hipLaunchKernelGGL(deduce, 1, 1, 0, nullptr, memory, 1); }
#endif

#ifdef DEFAULT_ARGUMENT
template <class T>
__global__ void fill(T* /*out*/, int /*value*/ = 0) {}

void launch(int* memory) { hipLaunchKernelGGL(fill, 1, 1, 0, nullptr, memory); }
#endif
