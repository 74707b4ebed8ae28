// A workgroup's copy of one plane from global memory into a shared tile. It is started, and later finished. Layouts
// here are oriented so that a row is adjacent in memory, and `Map` says which chunks each thread copies.
#pragma once

#include "tile_transfer.hpp"

namespace mfmafrag::detail {

/// A copy that waits in registers, between the loads of `start` and the stores of `finish`.
template <class T, class Format, class Map>
struct staged_copy {
  T* data;
  registers<Map, sizeof(T)> held;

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

/// A copy that passes no register.
///
/// The hardware puts a wave's chunks side by side, so a lane cannot choose where its chunk lands. It chooses which
/// chunk to fetch: the one that the swizzle puts there. A swizzle is its own inverse, so the lane finds that chunk by
/// swizzling its place. HipKittens swizzles its global addresses likewise.
template <class T, class Format, class Map>
struct async_copy {
  T* data;

  template <class Memory>
  MFMAFRAG_DEVICE void start(const Memory& source) {
    for_each_chunk([&](char* destination, coordinate origin, coordinate offset) {
      if constexpr (row_buffer::loads_to_lds && Memory::strided) {
        buffer_for<Memory>(source.data, source.pitch, sizeof(T), origin).load_to_lds(destination, offset);
      } else {
        detail::copy_chunks_async(destination, source(origin, offset));
      }
    });
  }
  template <class Plane, class Memory>
  MFMAFRAG_DEVICE void start(const Memory& source, coordinate limit) {
    if constexpr (async_copy_fills && Plane::filler_byte == 0) {
      // cp.async could take part of a chunk too, but compute-sanitizer counts that as a read of all of it.
      if (limit.col % Format::chunk == 0) {
        return for_each_chunk([&](char* destination, coordinate origin, coordinate offset) {
          const coordinate at = origin + offset;
          const bool inside = at.row < limit.row && at.col < limit.col;
          const T* from = Memory::strided || inside ? source(origin, offset) : nullptr;
          copy_chunks_async(destination, from, inside ? chunk_bytes : 0);
        });
      }
    }
    staged_copy<T, Format, Map> edge;
    edge.data = data;
    edge.template start<Plane>(source, limit);
    edge.finish();
  }
  MFMAFRAG_DEVICE void finish() const {}

 private:
  /// Calls `copy(where the wave's chunks land, origin, offset)`, where the last two place the lane's chunk in the
  /// source.
  template <class Copy>
  MFMAFRAG_DEVICE void for_each_chunk(Copy copy) {
    constexpr swizzle swizzled = Format::swizzled;
    constexpr auto offsets = slot_offsets<Map, Format::chunk>();
    const unsigned wave = wave_in_block();
    const unsigned of_wave = detail::plain_offset<Format>(detail::locate<Map, &layout::wave>(uniform(wave)));
    const unsigned of_lane = detail::swizzled_offset<Format>(detail::lane_origin<Map>(wave));
    MFMAFRAG_UNROLL
    for (int i = 0; i < slots_of<Map> / Format::chunk; ++i) {
      const unsigned of_access = detail::plain_offset<Format>(offsets.items[i]);
      const unsigned source = (of_lane ^ swizzled.flips_of(of_access)) / sizeof(T);
      copy(reinterpret_cast<char*>(data) + of_wave + of_access, detail::locate<Format, &layout::element>(source),
           offsets.items[i]);
    }
  }
};

/// A direct copy moves whole, aligned chunks as they are, and a different one in every lane.
template <class Format, class Map, class Memory>
inline constexpr bool copies_async =
    has_async_copy && Memory::alignment >= chunk_bytes && Format::alignment == chunk_bytes && Format::depth == 1 &&
    Map::value.lane.size(axis::none) == 1;

template <class T, class Format, int Threads, class Memory,
          class Map = copy_map<Format, Threads, widest_access(current_isa, Memory::space, Memory::alignment)>>
using copy_for =
    conditional<copies_async<Format, Map, Memory>, async_copy<T, Format, Map>, staged_copy<T, Format, Map>>;

}  // namespace mfmafrag::detail
