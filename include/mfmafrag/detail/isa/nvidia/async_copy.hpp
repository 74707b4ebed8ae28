// cp.async. See amd/async_copy.hpp for the contracts.
#pragma once

#include "memory.hpp"

namespace mfmafrag::detail {

inline constexpr bool has_async_copy = current_family.copies == direct_copy::cp_async;

MFMAFRAG_DEVICE char* destination_of_wave(void* tile, unsigned offset) { return static_cast<char*>(tile) + offset; }

MFMAFRAG_DEVICE unsigned chunk_of_lane(char* first) {
  return static_cast<unsigned>(__cvta_generic_to_shared(first)) + 16 * lane_id();
}

MFMAFRAG_DEVICE void copy_chunks_async(char* destination, const void* source) {
  asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16;" ::"r"(chunk_of_lane(destination)), "l"(source)
               : "memory");
}

/// A lane whose chunk is not `present` reads nothing. It writes zeros, or leaves its place as it was.
template <bool WritesZeros>
MFMAFRAG_DEVICE void copy_chunks_async(char* destination, const void* source, bool present) {
  const unsigned place = chunk_of_lane(destination), bytes = present ? 16 : 0;
  if constexpr (WritesZeros) {
    asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;" ::"r"(place), "l"(source), "r"(bytes)
                 : "memory");
  } else {
    asm volatile(
        "{ .reg .pred p; setp.ne.u32 p, %2, 0; @p cp.async.cg.shared.global.L2::128B [%0], [%1], 16; }" ::"r"(place),
        "l"(source), "r"(bytes)
        : "memory");
  }
}

MFMAFRAG_DEVICE void close_copy_group() {
  if constexpr (has_async_copy) asm volatile("cp.async.commit_group;" ::: "memory");
}

template <int Pending, int Copies = 0>
MFMAFRAG_DEVICE void wait_for_copy_groups() {
  if constexpr (has_async_copy) asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
}

}  // namespace mfmafrag::detail
