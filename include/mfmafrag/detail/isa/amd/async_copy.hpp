// AMD's copies from global memory to LDS that pass no register.
#pragma once

#include "memory.hpp"

namespace mfmafrag::detail {

inline constexpr bool has_async_copy =
    (current_family.copies == direct_copy::load_to_lds && MFMAFRAG_HAS_AMD_BUILTIN(global_load_lds)) ||
    (current_family.copies == direct_copy::async_load_to_lds &&
     MFMAFRAG_HAS_AMD_BUILTIN(global_load_async_to_lds_b128));

/// Whether `copy_chunks_async` can also take a number of bytes, and fill the rest of a chunk with zeros.
inline constexpr bool async_copy_fills = false;

/// Each lane fetches 16 bytes. They land side by side from `destination`, which is the same in all lanes.
template <class T>
MFMAFRAG_DEVICE void copy_chunks_async(char* destination, const T* source) {
  const auto from = vector_at<global_space, int, 16>(source);
  if constexpr (current_family.copies == direct_copy::async_load_to_lds) {
    __builtin_amdgcn_global_load_async_to_lds_b128(from, vector_at<lds_space, int, 16>(destination + 16 * lane_id()), 0,
                                                   0);
  } else if constexpr (has_async_copy) {
    __builtin_amdgcn_global_load_lds(from, vector_at<lds_space, int, 16>(destination), 16, 0, 0);
  }
}

/// Makes a group of the lane's copies since the last call.
MFMAFRAG_DEVICE void close_copy_group() {}

/// Waits for all of the lane's groups but, at most, the `Pending` latest. AMD counts instructions, not
/// groups, and a copy at an edge issues fewer, so this waits for all.
template <int Pending>
MFMAFRAG_DEVICE void wait_for_copy_groups() {
  constexpr int vector_memory_only = 0x0f70;  // vmcnt is 0, and the other counters are at their maxima.
  if constexpr (current_family.copies == direct_copy::async_load_to_lds) {
#if MFMAFRAG_HAS_AMD_BUILTIN(s_wait_asynccnt)
    __builtin_amdgcn_s_wait_asynccnt(0);
#endif
  } else if constexpr (has_async_copy) {
    __builtin_amdgcn_s_waitcnt(vector_memory_only);
  }
}

}  // namespace mfmafrag::detail
