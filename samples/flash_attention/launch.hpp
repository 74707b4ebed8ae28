// Starting the attention kernel.
#pragma once

#include <algorithm>

#include "kernel.hpp"

namespace attention {

/// Starts the kernel on the current device, whose target is `gpu`. Returns null, or else what is wrong.
template <class T, int HeadSize>
const char* launch(const problem& p, target gpu, hipStream_t stream) {
  static_assert(sizeof(T) == 2 && (HeadSize == 64 || HeadSize == 128),
                "attention takes f16 or bf16, and a head size of 64 or 128");
  if (const char* fault = fault_in(p, HeadSize)) return fault;
  const int all_heads = p.batch * p.heads;
  if (all_heads == 0 || p.queries == 0) return nullptr;

  // Heads run in groups whose K and V share the cache. A group starts with its last queries, which take
  // longest when causal, so that short blocks fill the end.
  const int group = std::min(all_heads, 16);
  const dim3 grid(group, (p.queries - 1) / block_queries + 1, (all_heads - 1) / group + 1);
  const plan tuned = plan_for(gpu, HeadSize);
  const int lds_bytes = (4 * tuned.stage_keys + (tuned.q_in_lds ? block_queries : 0)) * HeadSize * sizeof(T);

  const auto kernel = forward<T, HeadSize>;
  hipError_t status =
      hipFuncSetAttribute(reinterpret_cast<const void*>(kernel), hipFuncAttributeMaxDynamicSharedMemorySize, lds_bytes);
  if (status == hipSuccess) {
    hipLaunchKernelGGL(kernel, grid, dim3(gpu.wave_size, tuned.waves), lds_bytes, stream, p);
    status = hipGetLastError();
  }
  return status == hipSuccess ? nullptr : hipGetErrorString(status);
}

}  // namespace attention
