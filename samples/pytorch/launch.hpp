// The boundary between the two halves of the extension, so that the GPU compiler reads no PyTorch header.
#pragma once

#include "../flash_attention/problem.hpp"

namespace attention {

inline const char* fault_in_head_size(std::int64_t size) {
  return size == 64 || size == 128 || size == 256 ? nullptr : "the head size must be 64, 128 or 256";
}

/// Starts a prefill on a stream of `device`, which must be current. Returns null, or else what is wrong.
const char* launch_any(const problem& p, bool bfloat16, int head_size, int device, void* stream);

enum class cache_type { as_queries, fp8, fp8_fnuz };

/// The same for a step of decoding.
const char* launch_any(const decoding& p, bool bfloat16, cache_type cache, int head_size, int splits, float* workspace,
                       int device, void* stream);

int compute_units_of(int device);

}  // namespace attention
