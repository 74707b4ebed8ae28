// The usual `Memory` of transfer.hpp, and what an access to it must keep to.
#pragma once

#include "../plan/access_plan.hpp"
#include "checks.hpp"

namespace mfmafrag::detail {

/// Rows a constant distance apart, which start on multiples of `Alignment` bytes.
///
/// Offsets have 32 bits. Rows that span more would wrap round to other elements, so `within` moves them beyond every
/// allocation, where the access faults. Unlike a branch to a trap, that adds no instruction to a loop.
template <class T, int Alignment>
struct strided_rows {
  using element = T;
  static constexpr int alignment = Alignment;
  static constexpr bool strided = true;
  static constexpr address_space space = address_space::global;        // Unless `is_shared` says otherwise.
  static constexpr size_t to_nowhere = (size_t{1} << 47) / sizeof(T);  // A descriptor's address has 48 bits.
  T* data;
  unsigned pitch;             // In elements.
  bool was_measured = false;  // Whether the caller has found the rows in reach, ahead of its loop.
  bool is_in_reach = true;
  T* base = data;  // For those who add offsets of their own, or ask where the rows are.

  /// Kept apart from `origin`, `offset` ends up in scalars and immediates.
  MFMAFRAG_DEVICE T* operator()(coordinate origin, coordinate offset) const {
    const unsigned of_lane = origin.row * pitch + origin.col, of_row = offset.row * pitch;
    // Moving the lane's offset keeps main loops short, but costs registers, which a product in software cannot spare.
    if constexpr (current_family.unit == matrix_unit::none) {
      return base + of_lane + of_row + offset.col;
    } else {
      return data + (is_in_reach ? of_lane : to_nowhere) + of_row + offset.col;
    }
  }

  [[nodiscard]] MFMAFRAG_DEVICE strided_rows within(coordinate limit, size_t most_bytes) const {
    const size_t span = size_t{pitch} * static_cast<unsigned>(larger(limit.row - 1, 0)) + limit.col;
    const bool fits = (was_measured && !checking) || span <= most_bytes / sizeof(T);
    return {data, pitch, was_measured, fits, data + (fits ? 0 : to_nowhere)};
  }
};

/// The memory through which to access the elements above and left of `limit`, which may span `most_bytes`.
template <class Memory>
MFMAFRAG_DEVICE Memory checked(Memory memory, coordinate limit, [[maybe_unused]] access_use use,
                               [[maybe_unused]] size_t most_bytes = ~0U) {
  if constexpr (Memory::strided) {
    memory = memory.within(limit, most_bytes);
    if constexpr (checking) {
      const auto address = reinterpret_cast<size_t>(memory.data);
      detail::check_same_in_all_lanes(address, memory.pitch, limit.row, limit.col);
      if (limit.row <= 0 || limit.col <= 0) return memory;
      check(limit.row == 1 || memory.pitch >= static_cast<unsigned>(limit.col) ||
                (memory.pitch == 0 && use == access_use::load),
            "mfmafrag: the leading dimension is less than the length of the fragment's rows or columns");
      check(memory.is_in_reach,
            "mfmafrag: a fragment must span less than 4 GiB, and 64 KiB less with bounds that take no branch; gather "
            "rows that lie further apart");
      check((address | memory.pitch * sizeof(*memory.data)) % Memory::alignment == 0,
            "mfmafrag: the address or the leading dimension is not aligned as its type or aligned_to promises");
    }
  } else if constexpr (checking) {
    detail::check_same_in_all_lanes(limit.row, limit.col);
  }
  return memory;
}

}  // namespace mfmafrag::detail
