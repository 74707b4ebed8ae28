// Moves a lane's registers to and from memory, by the plans of access_plan.hpp. Layouts here are oriented
// so that a row is adjacent in memory.
//
// A `Memory` is a function from a place in a plane to its address. It takes the place in two parts: `origin`, where
// the lane's first element is, and `offset`, a constant that is the same in all lanes.
#pragma once

#include "../plan/access_plan.hpp"
#include "relayout.hpp"
#include "strided_rows.hpp"

namespace mfmafrag::detail {

template <class Map, int Bytes, address_space Space, int Alignment, access_use Use>
struct chosen_plan {
  static constexpr access_plan value =
      choose_access({"", current_isa, wave_size}, Map::value, Bytes, Space, Alignment, Use);
};
template <class Map, class Memory, access_use Use, address_space Space = Memory::space>
using plan_for = chosen_plan<Map, sizeof(typename Memory::element), Space, Memory::alignment, Use>;

template <class Plan>
using addresses_of = member_map<Plan, &access_plan::addresses>;
template <class Plan>
inline constexpr int width_of = Plan::value.width;

/// Whether a load is four words that the lanes trade, and that then make one operand. A kernel has dozens of these in
/// flight, at the limit of its registers.
template <class Plan, class Map, int Bytes>
inline constexpr bool trades_one_operand = Plan::value.traded_bytes < 4 && sizeof(registers<Map, Bytes>) == 16 &&
                                           sizeof(registers<member_map<Plan, &access_plan::loaded>, Bytes>) == 16;

/// Calls `fetch(offset)` for each access of a plan, and arranges what it returns as `Map`.
template <class Plan, class Map, int Bytes, class Fetch>
MFMAFRAG_DEVICE registers<Map, Bytes> load_each(Fetch fetch) {
  using loaded = member_map<Plan, &access_plan::loaded>;
  constexpr auto offsets = slot_offsets<addresses_of<Plan>, width_of<Plan>>();
  constexpr int count = sizeof(offsets) / sizeof(coordinate);
  constexpr int traded = Plan::value.traded_bytes;
  array<decltype(fetch(coordinate())), count> pieces;
  MFMAFRAG_UNROLL
  for (int i = 0; i < count; ++i) pieces.items[i] = fetch(offsets.items[i]);
  auto held = detail::bit_cast<registers<loaded, Bytes>>(pieces);
  // Words that arrive in scattered registers would leave gaps that no operand fits.
  if constexpr (trades_one_operand<Plan, Map, Bytes>) held = detail::opaque(held);
  if constexpr (traded < 4) {
    MFMAFRAG_UNROLL
    for (int i = 0; i < count; ++i) held[i] = detail::transpose_words<traded>(held[i]);
  }
  return detail::relayout<loaded, Map, Bytes>(held);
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

/// The origin of a lane whose accesses all have the same.
struct fixed_origin {
  coordinate origin;
  MFMAFRAG_DEVICE coordinate operator()(coordinate /*offset*/) const { return origin; }
};

/// Readies memory for a lane that will access those of `Map`'s rows that are among the first `rows`. A gather overloads
/// this, to ask for each row's address once. Calls of it are unqualified, as are those of `load_access`.
template <class Map, class Memory, class OriginOf>
MFMAFRAG_DEVICE Memory with_rows_found(const Memory& memory, OriginOf /*origin_of*/, int /*rows*/) {
  return memory;
}

/// One plain access of a lane. guarded.hpp overloads it.
template <int Size, class Memory>
MFMAFRAG_DEVICE auto load_access(const Memory& memory, coordinate origin, coordinate offset) {
  if constexpr (Memory::space == address_space::tile && has_async_copy) {
    return detail::load_from_tile<Size, Memory::alignment>(memory(origin, offset));
  } else {
    return detail::load_bytes<Size, Memory::alignment>(memory(origin, offset));
  }
}

/// Whether a lane's stores to a row are left out. A scatter overloads this.
template <class Memory>
MFMAFRAG_CONSTEXPR bool is_dropped(const Memory& /*memory*/, coordinate /*offset*/) {
  return false;
}

/// Loads by a plan from the addresses that `source(origin, offset)` gives.
template <class Plan, class Map, class Memory>
MFMAFRAG_DEVICE auto load_planned(const Memory& source, unsigned wave) {
  constexpr int bytes = sizeof(typename Memory::element);
  const coordinate origin = detail::lane_origin<addresses_of<Plan>>(wave);
  const auto memory = with_rows_found<addresses_of<Plan>>(source, fixed_origin{origin}, plenty);
  return detail::load_each<Plan, Map, bytes>([&](coordinate offset) {
    if constexpr (trades_one_operand<Plan, Map, bytes>) {
      // With the row in the lane's offset, the loads share a 32-bit register for each row, and not a 64-bit one.
      return load_access<4>(memory, origin + coordinate{offset.row, 0}, {0, offset.col});
    } else if constexpr (Plan::value.kind == access::plain) {
      return load_access<width_of<Plan> * bytes>(memory, origin, offset);
    } else {
      constexpr int count = sizeof(registers<Map, bytes>) / 4 * width_of<Plan> / slots_of<addresses_of<Plan>>;
      return detail::load_across_lanes<Plan::value.kind == access::transposing, count, bytes>(memory(origin, offset));
    }
  });
}

/// Comes before each write. Where there are more waves than work, several write the same bytes, which is no race.
template <class Map>
MFMAFRAG_DEVICE void note_if_repeated([[maybe_unused]] unsigned wave) {
#ifdef MFMAFRAG_ON_EMULATOR
  if constexpr (Map::value.wave.size(axis::none) > 1) {
    constexpr digits waves = Map::value.wave;
    const int own = static_cast<int>(wave) % waves.size();
    if (waves.index_of(waves.locate(own)) != own) MFMAFRAG_ON_ACCESS(nullptr, 0, repeat);
  }
#endif
}

template <class Plan, class Map, class Memory, int Words>
MFMAFRAG_DEVICE void store_planned(const Memory& destination, unsigned wave, const words<Words>& held) {
  constexpr int bytes = sizeof(typename Memory::element);
  const coordinate origin = detail::lane_origin<addresses_of<Plan>>(wave);
  const auto memory = with_rows_found<addresses_of<Plan>>(destination, fixed_origin{origin}, plenty);
  detail::store_each<Plan, Map, bytes>(held, [&](coordinate offset, const char* source) {
    if (is_dropped(memory, offset)) return;
    detail::note_if_repeated<Map>(wave);
    detail::store_bytes<width_of<Plan> * bytes, Memory::alignment>(memory(origin, offset), source);
  });
}

template <class Memory>
inline constexpr bool asks_where_it_is = Memory::strided && Memory::alignment >= least_alignment_for_lds_plans;

template <class Plan, class Memory>
inline constexpr bool prefers_buffer = row_buffer::exists && Memory::strided && Plan::value.by_descriptor;

/// The type depends on `Memory`, so that a vendor without descriptors never sees their members used.
template <class Memory>
using buffer_for = conditional<Memory::strided, row_buffer, void>;

/// Loads a matrix that is there in full, padding and all.
template <class Map, class Memory>
MFMAFRAG_DEVICE auto load_whole(const Memory& memory, unsigned wave) {
  constexpr int bytes = sizeof(typename Memory::element);
  using plan = plan_for<Map, Memory, Memory::strided ? access_use::strided_load : access_use::load>;
  if constexpr (asks_where_it_is<Memory>) {
    using from_lds = plan_for<Map, Memory, access_use::load, address_space::lds>;
    if (detail::is_shared(memory.base)) return detail::load_planned<from_lds, Map>(memory, wave);
  }
  if constexpr (prefers_buffer<plan, Memory>) {
    if (buffer_for<Memory>::reaches(memory.base)) {
      const buffer_for<Memory> buffer(memory.base, memory.pitch, bytes, detail::lane_origin<addresses_of<plan>>(wave));
      constexpr bool is_deep = addresses_of<plan>::value.element.size(axis::row) > most_rows_by_scalar;
      return detail::load_each<plan, Map, bytes>([&](coordinate offset) {
        return buffer.template load<width_of<plan> * bytes, is_deep ? most_rows_by_scalar : plenty>(offset);
      });
    }
  }
  return detail::load_planned<plan, Map>(memory, wave);
}

template <class Map, class Memory, int Words>
MFMAFRAG_DEVICE void store_whole(const Memory& memory, unsigned wave, const words<Words>& held) {
  constexpr int bytes = sizeof(typename Memory::element);
  using plan = plan_for<Map, Memory, access_use::store>;
  if constexpr (asks_where_it_is<Memory> && current_family.global_memory == global_addressing::sectors) {
    using to_lds = plan_for<Map, Memory, access_use::store, address_space::lds>;
    if (detail::is_shared(memory.base)) return detail::store_planned<to_lds, Map>(memory, wave, held);
  }
  if constexpr (prefers_buffer<plan, Memory>) {
    if (buffer_for<Memory>::reaches(memory.base)) {
      const buffer_for<Memory> buffer(memory.base, memory.pitch, bytes, detail::lane_origin<Map>(wave));
      return detail::store_each<plan, Map, bytes>(held, [&](coordinate offset, const char* source) {
        buffer.template store<width_of<plan> * bytes>(offset, source);
      });
    }
  }
  detail::store_planned<plan, Map>(memory, wave, held);
}

/// Loads the elements above and left of `limit`, and touches no other. Runs that are whole stay wide.
template <class Map, class Memory, class T>
MFMAFRAG_DEVICE auto load_within(const Memory& source, unsigned wave, coordinate limit, T outside) {
  using plan = plan_for<Map, Memory, access_use::partial>;
  constexpr int width = width_of<plan>;
  const coordinate origin = detail::lane_origin<Map>(wave);
  const auto memory = with_rows_found<Map>(source, fixed_origin{origin}, limit.col > 0 ? limit.row : 0);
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

/// `limit.col` is a multiple of `Granule`.
template <class Map, int Granule = 1, class Memory, int Words>
MFMAFRAG_DEVICE void store_within(const Memory& destination, unsigned wave, coordinate limit,
                                  const words<Words>& held) {
  constexpr int bytes = sizeof(typename Memory::element);
  using plan = plan_for<Map, Memory, access_use::partial>;
  constexpr int width = width_of<plan>;
  const coordinate origin = detail::lane_origin<Map>(wave);
  const auto memory = with_rows_found<Map>(destination, fixed_origin{origin}, limit.col > 0 ? limit.row : 0);
  detail::store_each<plan, Map, bytes>(held, [&](coordinate offset, const char* source) {
    if (is_dropped(memory, offset)) return;
    const int inside = origin.row + offset.row < limit.row ? limit.col - origin.col - offset.col : 0;
    if (inside >= width) {
      detail::note_if_repeated<Map>(wave);
      return detail::store_bytes<width * bytes, Memory::alignment>(memory(origin, offset), source);
    }
    constexpr int longest_part = Granule % width == 0 ? 0 : width - 1;
    MFMAFRAG_UNROLL
    for (int i = 0; i < longest_part; ++i) {
      if (i >= inside) continue;
      detail::note_if_repeated<Map>(wave);
      detail::store_bytes<bytes, bytes>(memory(origin, offset) + i, source + i * bytes);
    }
  });
}

/// What is known at compile time of whether all that a layout covers, padding included, is there in memory.
enum class presence { whole, partial, unknown };

/// Loads one plane of an operand. What lies beyond `limit` is not read, and becomes `outside`.
template <class Map, presence Present, class Memory, class T>
MFMAFRAG_DEVICE registers<Map, sizeof(T)> load_plane(const Memory& source, unsigned wave, coordinate limit,
                                                     [[maybe_unused]] T outside) {
  const Memory memory = detail::checked(source, limit, access_use::load);
  if constexpr (Present == presence::whole) {
    return detail::load_whole<Map>(memory, wave);
  } else if constexpr (Present == presence::partial) {
    return detail::load_within<Map>(memory, wave, limit, outside);
  } else {
    constexpr coordinate all = Map::value.extents();
    return limit == all ? detail::load_whole<Map>(memory, wave)
                        : detail::load_within<Map>(memory, wave, limit, outside);
  }
}

template <class Map, presence Present, int Granule = 1, class Memory, int Words>
MFMAFRAG_DEVICE void store_plane(const Memory& destination, unsigned wave, coordinate limit, const words<Words>& held) {
  const Memory memory = detail::checked(destination, limit, access_use::store);
  constexpr coordinate all = Map::value.extents();
  if constexpr (Present != presence::partial) {
    if (Present == presence::whole || limit == all) return detail::store_whole<Map>(memory, wave, held);
  }
  if constexpr (Present != presence::whole) detail::store_within<Map, Granule>(memory, wave, limit, held);
}

}  // namespace mfmafrag::detail
