// Moves a lane's registers to and from memory, by the plans of access_plan.hpp. Layouts here are oriented
// so that a row is adjacent in memory.
#pragma once

#include "checks.hpp"
#include "relayout.hpp"

#ifdef MFMAFRAG_NVIDIA
#include "nvidia/memory.hpp"
#else
#include "amd/memory.hpp"
#endif

namespace mfmafrag::detail {

/// Rows a constant distance apart, which start on multiples of `Alignment` bytes.
template <class T, int Alignment>
struct strided_rows {
  using element = T;
  static constexpr int alignment = Alignment;
  static constexpr bool strided = true;
  T* data;
  unsigned pitch;  // In elements.

  /// `offset` is the same in every lane. Kept apart from `origin`, it ends up in scalars and immediates.
  MFMAFRAG_DEVICE T* operator()(coordinate origin, coordinate offset) const {
    const unsigned of_lane = origin.row * pitch + origin.col, of_row = offset.row * pitch;
    return data + of_lane + of_row + offset.col;
  }
};

template <class Memory>
inline constexpr int widest_access = wide_needs_alignment ? smaller(Memory::alignment, 16) : 16;

template <class Map, int Bytes, int Widest>
struct plain_plan {
  static constexpr access_plan value = plain_access(Map::value, Bytes, Widest);
};
template <class Map, int Bytes, int Widest>
struct sector_plan {
  static constexpr access_plan value = global_access({"", current_isa, wave_size}, Map::value, Bytes, Widest);
};
template <class Map, int Bytes>
struct shared_plan {
  static constexpr access_plan value = shared_access({"", current_isa, wave_size}, Map::value, Bytes);
};
template <class Map, int Bytes, int Widest>
using global_plan =
    conditional<is_nvidia(current_isa), sector_plan<Map, Bytes, Widest>, plain_plan<Map, Bytes, Widest>>;

template <class Plan>
using addresses_of = member_map<Plan, &access_plan::addresses>;
template <class Plan>
inline constexpr int width_of = Plan::value.width;

/// Calls `fetch(offset)` for each access of a plan, and arranges what it returns as `Map`.
template <class Plan, class Map, int Bytes, class Fetch>
MFMAFRAG_DEVICE registers<Map, Bytes> load_each(Fetch fetch) {
  using loaded = member_map<Plan, &access_plan::loaded>;
  constexpr auto offsets = slot_offsets<addresses_of<Plan>, width_of<Plan>>();
  constexpr int count = sizeof(offsets) / sizeof(coordinate);
  array<decltype(fetch(coordinate())), count> pieces;
  MFMAFRAG_UNROLL
  for (int i = 0; i < count; ++i) pieces.items[i] = fetch(offsets.items[i]);
  return detail::relayout<loaded, Map, Bytes>(detail::bit_cast<registers<loaded, Bytes>>(pieces));
}

/// Calls `put(offset, bytes)` for each access of a plan.
template <class Plan, class Map, int Bytes, class Put>
MFMAFRAG_DEVICE void store_each(const registers<Map, Bytes>& held, Put put) {
  constexpr auto offsets = slot_offsets<addresses_of<Plan>, width_of<Plan>>();
  constexpr int count = sizeof(offsets) / sizeof(coordinate);
  const auto ordered = detail::relayout<Map, addresses_of<Plan>, Bytes>(held);
  MFMAFRAG_UNROLL
  for (int i = 0; i < count; ++i)
    put(offsets.items[i], reinterpret_cast<const char*>(&ordered) + i * width_of<Plan> * Bytes);
}

/// Loads by a plan from the addresses that `memory(origin, offset)` gives.
template <class Plan, class Map, class Memory>
MFMAFRAG_DEVICE auto load_planned(const Memory& memory, unsigned wave) {
  constexpr int bytes = sizeof(typename Memory::element);
  const coordinate origin = detail::lane_origin<addresses_of<Plan>>(wave);
  return detail::load_each<Plan, Map, bytes>([&](coordinate offset) {
    if constexpr (Plan::value.kind == access::plain) {
      return detail::load_bytes<width_of<Plan> * bytes, Memory::alignment>(memory(origin, offset));
    } else {
      constexpr int count = sizeof(registers<Map, bytes>) / 4 * width_of<Plan> / slots_of<addresses_of<Plan>>;
      return detail::load_across_lanes<Plan::value.kind, count, bytes>(memory(origin, offset));
    }
  });
}

template <class Plan, class Map, class Memory, int Words>
MFMAFRAG_DEVICE void store_planned(const Memory& memory, unsigned wave, const words<Words>& held) {
  constexpr int bytes = sizeof(typename Memory::element);
  const coordinate origin = detail::lane_origin<addresses_of<Plan>>(wave);
  detail::store_each<Plan, Map, bytes>(held, [&](coordinate offset, const char* source) {
    detail::store_bytes<width_of<Plan> * bytes, Memory::alignment>(memory(origin, offset), source);
  });
}

/// A descriptor costs a few scalar instructions, which pays once a lane has more rows than this.
inline constexpr int most_rows_by_pointer = 2;

template <class Map, class Memory>
inline constexpr bool prefers_buffer =
    row_buffer::exists && Memory::strided && Map::value.element.size(axis::row) > most_rows_by_pointer;

template <class Memory>
using buffer_for = conditional<Memory::strided, row_buffer, void>;

/// Loads a matrix that is there in full, padding and all.
template <class Map, class Memory>
MFMAFRAG_DEVICE auto load_whole(const Memory& memory, unsigned wave) {
  constexpr int bytes = sizeof(typename Memory::element);
  using plan = global_plan<Map, bytes, widest_access<Memory>>;
  if constexpr (Memory::strided && Memory::alignment >= 16) {
    if (detail::is_shared(memory.data)) return detail::load_planned<shared_plan<Map, bytes>, Map>(memory, wave);
  }
  if constexpr (prefers_buffer<Map, Memory>) {
    if (buffer_for<Memory>::reaches(memory.data)) {
      const buffer_for<Memory> buffer(memory.data, memory.pitch, bytes, detail::lane_origin<Map>(wave));
      return detail::load_each<plan, Map, bytes>(
          [&](coordinate offset) { return buffer.template load<width_of<plan> * bytes>(offset); });
    }
  }
  return detail::load_planned<plan, Map>(memory, wave);
}

template <class Map, class Memory, int Words>
MFMAFRAG_DEVICE void store_whole(const Memory& memory, unsigned wave, const words<Words>& held) {
  constexpr int bytes = sizeof(typename Memory::element);
  using plan = plain_plan<Map, bytes, widest_access<Memory>>;
  if constexpr (wide_needs_alignment && Memory::strided && Memory::alignment >= 16) {
    using by_sectors = global_plan<Map, bytes, widest_access<Memory>>;
    if (!detail::is_shared(memory.data)) return detail::store_planned<by_sectors, Map>(memory, wave, held);
  }
  if constexpr (prefers_buffer<Map, Memory>) {
    if (buffer_for<Memory>::reaches(memory.data)) {
      const buffer_for<Memory> buffer(memory.data, memory.pitch, bytes, detail::lane_origin<Map>(wave));
      return detail::store_each<plan, Map, bytes>(held, [&](coordinate offset, const char* source) {
        buffer.template store<width_of<plan> * bytes>(offset, source);
      });
    }
  }
  detail::store_planned<plan, Map>(memory, wave, held);
}

/// Loads the elements above and left of `limit`, and touches no other. Runs that are whole stay wide.
template <class Map, class Memory, class T>
MFMAFRAG_DEVICE auto load_within(const Memory& memory, unsigned wave, coordinate limit, T outside) {
  using plan = plain_plan<Map, sizeof(T), widest_access<Memory>>;
  constexpr int width = width_of<plan>;
  const coordinate origin = detail::lane_origin<Map>(wave);
  return detail::load_each<plan, Map, sizeof(T)>([&](coordinate offset) {
    const int inside = origin.row + offset.row < limit.row ? limit.col - origin.col - offset.col : 0;
    if (inside >= width) return detail::load_bytes<width * sizeof(T), Memory::alignment>(memory(origin, offset));
    T run[width];
    MFMAFRAG_UNROLL
    for (int i = 0; i < width; ++i) {
      run[i] = outside;
      if (i < width - 1 && i < inside) run[i] = memory(origin, offset)[i];
    }
    return detail::to_words(run);
  });
}

template <class Map, class Memory, int Words>
MFMAFRAG_DEVICE void store_within(const Memory& memory, unsigned wave, coordinate limit, const words<Words>& held) {
  constexpr int bytes = sizeof(typename Memory::element);
  using plan = plain_plan<Map, bytes, widest_access<Memory>>;
  constexpr int width = width_of<plan>;
  const coordinate origin = detail::lane_origin<Map>(wave);
  detail::store_each<plan, Map, bytes>(held, [&](coordinate offset, const char* source) {
    const int inside = origin.row + offset.row < limit.row ? limit.col - origin.col - offset.col : 0;
    if (inside >= width) return detail::store_bytes<width * bytes, Memory::alignment>(memory(origin, offset), source);
    MFMAFRAG_UNROLL
    for (int i = 0; i < width - 1; ++i) {
      if (i < inside) detail::store_bytes<bytes, bytes>(memory(origin, offset) + i, source + i * bytes);
    }
  });
}

}  // namespace mfmafrag::detail
