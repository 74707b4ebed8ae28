// Starting the attention kernels.
#pragma once

#include <algorithm>
#include <array>
#include <type_traits>

#include "decode.hpp"
#include "kernel.hpp"

namespace attention {

template <class T, int HeadSize>
constexpr void check_kernel() {
  static_assert(sizeof(T) == 2 && (HeadSize == 64 || HeadSize == 128 || HeadSize == 256),
                "attention takes f16 or bf16, and a head size of 64, 128 or 256");
}

/// Returns null, or else what is wrong. Every launch is checked, since on ROCm 6 the next would overwrite its error.
template <class... Arguments>
const char* start_kernel(void (*kernel)(Arguments...), dim3 grid, dim3 block, int lds_bytes, hipStream_t stream,
                         const Arguments&... arguments) {
  hipLaunchKernelGGL(kernel, grid, block, lds_bytes, stream, arguments...);
  const hipError_t status = hipGetLastError();
  // An earlier query of a busy stream may have left "not ready".
  return status == hipSuccess || status == hipErrorNotReady ? nullptr : hipGetErrorString(status);
}

/// A block that was planned for other code than the device runs would have the wrong threads or too little LDS.
template <int HeadSize>
const char* fault_in(target gpu) {
  int device = 0;
  if (const hipError_t status = hipGetDevice(&device); status != hipSuccess) return hipGetErrorString(status);
  const auto block_for = [](target any) {
    const plan tuned = plan_for(any, HeadSize);
    return std::array{any.wave_size, tuned.waves, tuned.rows, tuned.lds_bytes(HeadSize), decode_waves(any, HeadSize)};
  };
  if (block_for(gpu) == block_for(device_target(device))) return nullptr;
  return "the target is not that of the code that the current device runs; take it from device_target(device)";
}

/// A grid's second and third sides have at most this many blocks.
constexpr int longest_side = 65'535;

inline void skip_entries(tensor& in, int count) {
  in.data = static_cast<std::uint16_t*>(in.data) + count * in.batch_stride;
}

inline void skip_entries(per_query& in, int count) {
  if (in.data != nullptr) in.data += count * in.batch_stride;
}

inline void skip_entries(problem& p, int count) {
  if (p.query_starts != nullptr) {
    p.query_starts += count, p.key_starts += count;
  } else {
    for (tensor* each : {&p.q, &p.k, &p.v, &p.out}) skip_entries(*each, count);
    skip_entries(p.log_sums, count);
  }
}

inline void skip_entries(decoding& p, int count) {
  for (tensor* each : {&p.q, &p.out}) skip_entries(*each, count);
  skip_entries(p.log_sums, count);
  p.lengths += count;
  if (p.longest > 0) p.block_table += count * p.table_stride;
}

/// Gives `start` the batch in parts of at most `most` entries, as many as one grid can take, until it returns a fault.
template <class Problem, class Start>
const char* in_parts(const Problem& whole, int most, Start start) {
  for (int done = 0; done < whole.batch;) {
    Problem part = whole;
    skip_entries(part, done);
    part.batch = std::min(most, whole.batch - done);
    if (const char* fault = start(part)) return fault;
    done += part.batch;
  }
  return nullptr;
}

/// Starts a prefill on the current device, whose target is `gpu`. Returns null, or else what is wrong.
template <class T, int HeadSize>
const char* launch(const problem& p, target gpu, hipStream_t stream) {
  check_kernel<T, HeadSize>();
  if (const char* fault = fault_in(p, HeadSize)) return fault;
  const bool is_uneven = p.query_starts != nullptr;
  if (p.heads == 0 || (!is_uneven && (p.batch == 0 || p.queries == 0))) return nullptr;
  if (const char* fault = fault_in<HeadSize>(gpu)) return fault;
  if (const char* fault =
          fault_in_pointers(p, !is_uneven || p.query_tokens > 0, !is_uneven || p.key_tokens > 0, !is_uneven))
    return fault;

  // Uneven sequences may be longer than `p.queries`, even if that is 0, and their first blocks see to it.
  const plan tuned = plan_for(gpu, HeadSize);
  const int blocks = (std::max(p.queries, 1) - 1) / tuned.block_queries() + 1, lds_bytes = tuned.lds_bytes(HeadSize);
  if (blocks > longest_side) return "with this head size, a sequence is limited to four million queries";
  const auto kernel = forward<T, HeadSize>;
  const hipError_t status =
      hipFuncSetAttribute(reinterpret_cast<const void*>(kernel), hipFuncAttributeMaxDynamicSharedMemorySize, lds_bytes);
  if (status != hipSuccess) return hipGetErrorString(status);

  const char* fault = in_parts(p, most_heads / p.heads, [&](const problem& part) {
    // Heads run in groups whose K and V share the cache. A group starts with its last queries, which take
    // longest when causal, so that short blocks fill the end.
    const int all_heads = part.batch * part.heads, group = std::min(all_heads, 16);
    const dim3 grid(group, blocks, (all_heads - 1) / group + 1);
    return start_kernel(kernel, grid, dim3(gpu.wave_size, tuned.waves), lds_bytes, stream, part);
  });
  if (fault != nullptr || !is_uneven) return fault;
  const dim3 grid(p.heads, std::min(p.query_tokens / stray_threads + 1, 32));
  return start_kernel(spoil_strays<T, HeadSize>, grid, dim3(stray_threads), 0, stream, p);
}

/// Starts a step of decoding from a cache of `T` or of an 8-bit float. Each sequence's keys are dealt out in at most
/// `splits` pieces, and `workspace` has `workspace_floats` of device memory. Returns null, or else what is wrong.
template <class T, class Cache, int HeadSize>
const char* launch_decoding(const decoding& p, int splits, float* workspace, target gpu, hipStream_t stream) {
  check_kernel<T, HeadSize>();
  static_assert(std::is_same_v<T, Cache> || (sizeof(Cache) == 1 && !std::is_integral_v<Cache>),
                "attention: the cache holds the queries' type or an 8-bit float");
  if (const char* fault = fault_in(p, HeadSize, sizeof(Cache))) return fault;
  if (splits < 1 || splits > longest_side) return "there must be from 1 to 65,535 splits";
  const std::size_t count = workspace_floats(p, 0, splits) / 2;
  if (count == 0) return nullptr;
  if (workspace == nullptr || reinterpret_cast<std::uintptr_t>(workspace) % 16 != 0)
    return "decoding needs a workspace, on a multiple of 16 bytes";
  if (const char* fault = fault_in<HeadSize>(gpu)) return fault;
  if (const char* fault = fault_in_pointers(p, true, p.pages > 0, true)) return fault;

  const partial_sums partials = {splits, workspace, workspace + count * HeadSize, workspace + count * (HeadSize + 1)};
  const query_rows rows(p);
  const dim3 waves(gpu.wave_size, decode_waves(gpu, HeadSize)), block = merge_block(HeadSize, splits);
  return in_parts(p, longest_side, [&](const decoding& part) {
    const dim3 piece_grid(p.kv_heads * rows.tiles(), splits, part.batch);
    const dim3 merge_grid(p.kv_heads * rows.count, HeadSize / block.x, part.batch);
    const char* fault = start_kernel(decode_pieces<T, Cache, HeadSize>, piece_grid, waves, 0, stream, part, partials);
    return fault != nullptr ? fault : start_kernel(merge<T, HeadSize>, merge_grid, block, 0, stream, part, partials);
  });
}

}  // namespace attention
