// A workgroup's copy of one plane from global memory into a shared tile. It is started, and later finished. Layouts
// here are oriented so that a row is adjacent in memory, and `Map` says which chunks each thread copies.
#pragma once

#include "../plan/copy_layout.hpp"
#include "guarded.hpp"
#include "tile_transfer.hpp"

namespace mfmafrag::detail {

/// A copy that waits in registers, between the loads of `start` and the stores of `finish`.
template <class T, class Format, class Map>
struct staged_copy {
  static constexpr int direct_accesses = 0;
  T* data;
  registers<Map, sizeof(T)> held;

  /// Asks a gather for this lane's rows, ahead of `start`.
  template <class Memory>
  static MFMAFRAG_DEVICE auto find(const Memory& source) {
    using addresses = addresses_of<plan_for<Map, Memory, access_use::load>>;
    return with_rows_found<addresses>(source, fixed_origin{detail::lane_origin<addresses>(wave_in_block())}, plenty);
  }

  template <class Memory>
  MFMAFRAG_DEVICE void start(const Memory& source) {
    held = detail::load_whole<Map>(source, wave_in_block());
  }
  template <class Plane, class Memory>
  MFMAFRAG_DEVICE void start(const Memory& source, coordinate limit) {
    held = detail::load_within<Map>(source, wave_in_block(), limit, Plane::filler());
  }
  /// A thread's elements belong at the places that `interleaved_map` names. Interleaving only shuffles each block
  /// within itself, so once the threads have traded them, each can store whole chunks at the places that `Map` names.
  MFMAFRAG_DEVICE void finish() const {
    using block = tile_block<T, Format, Format::alignment, Map>;
    detail::store_planned<plan_for<Map, block, access_use::store>, interleaved_map<Map, Format>>(block{{data, {}}},
                                                                                                 wave_in_block(), held);
  }
};

/// A copy of `Rows` of a tile that is not interleaved, a unit at a time, for lines that allow no wider access. Each
/// unit has a register to itself, so that nothing waits for a load before `finish`.
template <int Threads, class T, class Format, int Rows = Format::height>
struct unit_copy {
  static_assert(Format::depth == 1);
  struct map {
    static constexpr layout value = copy_layout(wave_size, larger(Threads / wave_size, 1), {Rows, Format::width}, 1, 1);
  };
  int top = 0;
  words<divide_up(sizeof(T), 4)> held[slots_of<map>];

  template <class Plane, class Memory>
  MFMAFRAG_DEVICE void start(const Memory& source, coordinate limit) {
    constexpr auto offsets = slot_offsets<map>();
    const coordinate origin = detail::lane_origin<map>(wave_in_block()) + coordinate{top, 0};
    const int rows_left = origin.col < limit.col ? limit.row - origin.row : 0;
    const auto address_of = detail::from_own_start(source, origin);
    MFMAFRAG_UNROLL
    for (int i = 0; i < slots_of<map>; ++i) {
      const coordinate offset = offsets.items[i];
      held[i] = filled_words<divide_up(sizeof(T), 4), Plane::filler_byte>();
      if (offset.row < rows_left && (offset.col == 0 || offset.col < limit.col - origin.col))
        held[i] = detail::load_bytes<sizeof(T), sizeof(T)>(address_of(offset));
    }
  }

  /// Were the tile's address kept beside the units, nvcc would forget that it is in shared memory.
  MFMAFRAG_DEVICE void finish(T* data) const {
    constexpr auto offsets = slot_offsets<map>();
    const tile_block<T, Format, Format::alignment, map> block = {{data, {top, 0}}};
    MFMAFRAG_UNROLL
    for (int i = 0; i < slots_of<map>; ++i)
      detail::store_bytes<sizeof(T), sizeof(T)>(block(detail::lane_origin<map>(wave_in_block()), offsets.items[i]),
                                                held + i);
  }
};

/// Such a copy of a whole tile, some rows at a time. At once, it could take more registers than the loop that it
/// serves.
template <int Threads, class Plane, class Format, class T, class Memory>
MFMAFRAG_DEVICE void copy_units(T* data, const Memory& source, coordinate limit) {
  // With a single trip, all addresses would be worked out ahead of the caller's loop, and kept in registers.
  constexpr int at_once = 1 << bit_position(smaller(even_part(Format::height) / 2, 16 * Threads / Format::width));
  unit_copy<Threads, T, Format, at_once> part;
  MFMAFRAG_NO_UNROLL
  for (part.top = 0; part.top < Format::height; part.top += at_once) {
    part.template start<Plane>(source, limit);
    part.finish(data);
  }
}

/// A copy that passes no register.
///
/// The hardware puts a wave's chunks side by side, so a lane cannot choose where its chunk lands. It chooses which
/// chunk to fetch: the one that the swizzle puts there. A swizzle is its own inverse, so the lane finds that chunk by
/// swizzling its place. HipKittens swizzles its global addresses likewise.
template <class T, class Format, class Map>
struct async_copy {
  /// How many direct copies a lane issues, unless its bounds need branches.
  static constexpr int direct_accesses = slots_of<Map> / Format::chunk;
  T* data;

  template <class Memory>
  static MFMAFRAG_DEVICE auto find(const Memory& source) {
    return with_rows_found<Map>(source, swizzled_origin(), plenty);
  }

  template <class Memory>
  MFMAFRAG_DEVICE void start(const Memory& source) {
    constexpr auto offsets = slot_offsets<Map, Format::chunk>();
    const auto memory = find(source);
    char* const of_wave = detail::destination_of_wave(
        data, detail::plain_offset<Format>(detail::locate<Map, &layout::wave>(wave_in_block())));
    MFMAFRAG_UNROLL
    for (int i = 0; i < direct_accesses; ++i) {
      const coordinate offset = offsets.items[i];
      detail::note_if_repeated<Map>(wave_in_block());
      detail::copy_access(of_wave + detail::plain_offset<Format>(offset), memory, swizzled_origin()(offset), offset);
    }
  }
  template <class Plane, class Memory>
  MFMAFRAG_DEVICE void start(const Memory& source, coordinate limit) {
    if constexpr (has_predicates && Plane::filler_byte == 0) {
      // cp.async could take part of a chunk too, but compute-sanitizer counts that as a read of all of it.
      if (limit.col % Format::chunk == 0) {
        return start(
            guarded_rows<Memory, guard::chunks, Format::width, 0>{source, {limit.col > 0 ? limit.row : 0, limit.col}});
      }
    }
    if constexpr (current_family.global_memory == global_addressing::sectors) {
      detail::copy_units<Map::value.wave.size() * wave_size, Plane, Format>(data, source, limit);
    } else {
      staged_copy<T, Format, Map> edge;
      edge.data = data;
      edge.template start<Plane>(source, limit);
      edge.finish();
    }
  }
  MFMAFRAG_DEVICE void finish() const {}

 private:
  /// With an access's offset, it places the lane's chunk in the source.
  struct swizzled_origin {
    MFMAFRAG_DEVICE coordinate operator()(coordinate offset) const {
      constexpr swizzle swizzled = Format::swizzled;
      const unsigned of_lane = detail::swizzled_offset<Format>(detail::lane_origin<Map>(wave_in_block()));
      return detail::locate<Format, &layout::element>(
          (of_lane ^ swizzled.flips_of<swizzled.size()>(detail::plain_offset<Format>(offset))) / sizeof(T));
    }
  };
};

/// A copy into an interleaved tile whose loads do the interleaving: a lane addresses row r of a block, and gets the
/// column that belongs there.
template <class T, class Format, class Map>
struct transposing_copy {
  static constexpr int direct_accesses = 0;
  T* data;
  registers<Map, sizeof(T)> held;

  template <class Memory>
  static MFMAFRAG_DEVICE auto find(const Memory& source) {
    return with_rows_found<Map>(source, fixed_origin{detail::lane_origin<Map>(wave_in_block())}, plenty);
  }

  template <class Memory>
  MFMAFRAG_DEVICE void start(const Memory& source) {
    const auto memory = find(source);
    const coordinate origin = detail::lane_origin<Map>(wave_in_block());
    held = detail::load_each<plan, Map, sizeof(T)>(
        [&](coordinate offset) { return detail::load_transposed(memory(origin, offset)); });
  }
  MFMAFRAG_DEVICE void finish() const { detail::store_planned<plan, Map>(block{{data, {}}}, wave_in_block(), held); }

 private:
  using block = tile_block<T, Format, Format::alignment, Map>;
  using plan = plan_for<Map, block, access_use::store>;
};

/// A direct copy moves whole, aligned chunks as they are, and a different one in every lane.
template <class Format, class Map, class Memory>
inline constexpr bool copies_async =
    has_async_copy && Memory::alignment >= chunk_bytes && Format::alignment == chunk_bytes && Format::depth == 1 &&
    Map::value.lane.size(axis::none) == 1;

template <class Format, class Memory>
inline constexpr bool copies_transposing =
    has_transposing_global_load && Memory::alignment >= chunk_bytes && Format::alignment == chunk_bytes &&
    suits_transposing_copy({"", current_isa, wave_size}, Format::bytes, Format::depth, Format::width);

/// `Branches` is whether the copy has bounds that need them.
template <class T, class Format, int Threads, class Memory, bool Branches,
          class Map = copy_map<Format, Threads, widest_access(current_isa, Memory::space, Memory::alignment)>>
using copy_for = conditional<
    copies_async<Format, Map, Memory>, async_copy<T, Format, Map>,
    conditional<copies_transposing<Format, Memory> && !Branches,
                transposing_copy<T, Format, transposing_copy_map<Format, Threads>>, staged_copy<T, Format, Map>>>;

}  // namespace mfmafrag::detail
