// AMD's copies from global memory to LDS that pass no register.
#pragma once

#include "memory.hpp"

namespace mfmafrag::detail {

inline constexpr bool has_async_copy =
    (current_family.copies == direct_copy::load_to_lds && MFMAFRAG_HAS_AMD_BUILTIN(global_load_lds)) ||
    (current_family.copies == direct_copy::async_load_to_lds &&
     MFMAFRAG_HAS_AMD_BUILTIN(global_load_async_to_lds_b128));

/// Where a wave's chunks land: `offset` bytes into `tile`. The address is made anew from an integer, so that LLVM
/// gives the copy no alias scope; see `load_from_tile`.
MFMAFRAG_DEVICE char* destination_of_wave(void* tile, unsigned offset) {
#if defined(__AMDGCN__) && defined(__HIP_DEVICE_COMPILE__)
  using in_lds = __attribute__((address_space(lds_space))) char*;
  return (char*)bit_cast<in_lds>(uniform(bit_cast<unsigned>((in_lds)tile) + offset));
#else
  return static_cast<char*>(tile) + offset;
#endif
}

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

/// Waits for all of the lane's groups but, at most, the `Pending` latest. AMD counts instructions and not groups, so
/// it must be told that those groups hold `Copies` calls of `copy_chunks_async` at least.
template <int Pending, int Copies = 0>
MFMAFRAG_DEVICE void wait_for_copy_groups() {
  [[maybe_unused]] constexpr int count = smaller(Copies, 63);
  if constexpr (current_family.copies == direct_copy::async_load_to_lds) {
#if MFMAFRAG_HAS_AMD_BUILTIN(s_wait_asynccnt)
    __builtin_amdgcn_s_wait_asynccnt(count);
#endif
  } else if constexpr (has_async_copy) {
    constexpr int other_counters = 0x0f70;  // At their maxima. vmcnt is bits 15, 14 and 3 to 0.
    __builtin_amdgcn_s_waitcnt(count / 16 << 14 | other_counters | count % 16);
  }
}

}  // namespace mfmafrag::detail
