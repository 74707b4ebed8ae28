// Starting the attention kernels.
#pragma once

#include <algorithm>
#include <type_traits>

#include "decode.hpp"
#include "kernel.hpp"

namespace attention {

template <class T, int HeadSize>
constexpr void check_kernel() {
  static_assert(sizeof(T) == 2 && (HeadSize == 64 || HeadSize == 128 || HeadSize == 256),
                "attention takes f16 or bf16, and a head size of 64, 128 or 256");
}

/// Starts a prefill on the current device, whose target is `gpu`. Returns null, or else what is wrong.
template <class T, int HeadSize>
const char* launch(const problem& p, target gpu, hipStream_t stream) {
  check_kernel<T, HeadSize>();
  if (const char* fault = fault_in(p, HeadSize)) return fault;
  const int all_heads = p.batch * p.heads;
  if (all_heads == 0 || p.queries == 0) return nullptr;

  // Heads run in groups whose K and V share the cache. A group starts with its last queries, which take
  // longest when causal, so that short blocks fill the end.
  const int group = std::min(all_heads, 16);
  const plan tuned = plan_for(gpu, HeadSize);
  const dim3 grid(group, (p.queries - 1) / tuned.block_queries() + 1, (all_heads - 1) / group + 1);
  if (grid.y > 65'535) return "with this head size, a launch is limited to four million queries";
  const int lds_bytes = tuned.lds_bytes(HeadSize);

  const auto kernel = forward<T, HeadSize>;
  hipError_t status =
      hipFuncSetAttribute(reinterpret_cast<const void*>(kernel), hipFuncAttributeMaxDynamicSharedMemorySize, lds_bytes);
  if (status == hipSuccess) {
    hipLaunchKernelGGL(kernel, grid, dim3(gpu.wave_size, tuned.waves), lds_bytes, stream, p);
    status = hipGetLastError();
  }
  return status == hipSuccess ? nullptr : hipGetErrorString(status);
}

/// Starts a step of decoding from a cache of `T` or of an 8-bit float. Each sequence's keys are dealt out in at most
/// `splits` pieces, and `workspace` has `workspace_floats` of device memory. Returns null, or else what is wrong.
template <class T, class Cache, int HeadSize>
const char* launch_decoding(const decoding& p, int splits, float* workspace, target gpu, hipStream_t stream) {
  check_kernel<T, HeadSize>();
  static_assert(std::is_same_v<T, Cache> || (sizeof(Cache) == 1 && !std::is_integral_v<Cache>),
                "attention: the cache holds the queries' type or an 8-bit float");
  if (const char* fault = fault_in(p, HeadSize, sizeof(Cache))) return fault;
  if (splits < 1 || splits > 65'535) return "there must be from 1 to 65,535 splits";
  const std::size_t count = workspace_floats(p, 0, splits) / 2;
  if (count == 0) return nullptr;
  if (workspace == nullptr || reinterpret_cast<std::uintptr_t>(workspace) % 16 != 0)
    return "decoding needs a workspace, on a multiple of 16 bytes";

  const partial_sums partials = {splits, workspace, workspace + count * HeadSize, workspace + count * (HeadSize + 1)};
  const query_rows rows(p);
  const auto first = decode_pieces<T, Cache, HeadSize>, second = merge<T, HeadSize>;
  hipLaunchKernelGGL(first, dim3(p.kv_heads * rows.tiles(), splits, p.batch),
                     dim3(gpu.wave_size, decode_waves(gpu, HeadSize)), 0, stream, p, partials);
  const dim3 block = merge_block(HeadSize, splits);
  hipLaunchKernelGGL(second, dim3(p.kv_heads * rows.count, HeadSize / block.x, p.batch), block, 0, stream, p, partials);
  const hipError_t status = hipGetLastError();
  return status == hipSuccess ? nullptr : hipGetErrorString(status);
}

}  // namespace attention
