// Addresses in a shared tile, and a workgroup's copies into one. Layouts here are oriented so that a row is
// adjacent in memory.
#pragma once

#include "tile_layout.hpp"
#include "transfer.hpp"

#ifdef MFMAFRAG_NVIDIA
#include "nvidia/async_copy.hpp"
#else
#include "amd/async_copy.hpp"
#endif

namespace mfmafrag::detail {

/// The byte offset of a packed coordinate before the swizzle.
template <class Format>
MFMAFRAG_DEVICE unsigned plain_offset(coordinate at) {
  return detail::index_of<Format, &layout::element>(at) * Format::bytes;
}

template <class Format>
MFMAFRAG_DEVICE unsigned swizzled_offset(coordinate at) {
  constexpr swizzle swizzled = Format::swizzled;
  const unsigned offset = detail::plain_offset<Format>(at);
  return offset ^ swizzled.flips_of(offset);
}

/// A block of a tile, as memory for `load_planned` and `store_planned`. `Map` covers the block.
template <class T, class Format, class Map>
struct tile_block {
  using element = T;
  static constexpr int alignment = chunk_bytes;
  T* data;
  coordinate corner;

  /// The swizzle is linear over GF(2), so the parts of a coordinate that share no bit are swizzled apart.
  /// Only their few flipped bits need XOR. The rest are added, and end up in the instruction's immediate.
  MFMAFRAG_DEVICE T* operator()(coordinate origin, coordinate offset) const {
    constexpr unsigned flipped = Format::swizzled.all_flips();
    constexpr int height = even_part(Map::value.extent(axis::row));
    constexpr int width = even_part(Map::value.extent(axis::col));
    const coordinate within = {offset.row % height, offset.col % width};
    const coordinate block = {offset.row - within.row, offset.col - within.col};
    const unsigned of_lane = detail::swizzled_offset<Format>(origin),
                   of_block = detail::swizzled_offset<Format>(corner + block),
                   of_access = detail::swizzled_offset<Format>(within);
    const unsigned varying = (of_lane ^ (of_block & flipped) ^ (of_access & flipped)) + (of_block & ~flipped);
    using byte = conditional<is_same<T, remove_const<T>>, char, const char>;
    return reinterpret_cast<T*>(reinterpret_cast<byte*>(data) + varying + (of_access & ~flipped));
  }
};

/// Stores a block that `Map` holds, unpacked.
template <class Format, class Map, class T, int Words>
MFMAFRAG_DEVICE void store_block(T* data, coordinate corner, unsigned wave, const words<Words>& held) {
  using map = packed_map<Map, Format>;
  detail::store_planned<plain_plan<map, sizeof(T), chunk_bytes>, map>(tile_block<T, Format, Map>{data, corner}, wave,
                                                                      held);
}

template <class Format, class Map, class T>
MFMAFRAG_DEVICE registers<Map, sizeof(T)> load_block(const T* data, coordinate corner, unsigned wave) {
  using map = packed_map<Map, Format>;
  return detail::load_planned<shared_plan<map, sizeof(T)>, map>(tile_block<const T, Format, Map>{data, corner}, wave);
}

/// The wave's index in a block of any shape.
MFMAFRAG_DEVICE unsigned wave_in_block() {
  return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) / wave_size;
}

/// A copy that waits in registers. Packed, they hold the tile's chunks at the places that `Map` names.
template <class T, class Format, class Map>
struct staged_copy {
  T* data;
  registers<Map, sizeof(T)> held;

  template <class Memory>
  MFMAFRAG_DEVICE void start(const Memory& source) {
    held = detail::load_whole<Map>(source, wave_in_block());
  }
  template <class Memory>
  MFMAFRAG_DEVICE void start(const Memory& source, coordinate limit) {
    using bits = typename list_item<bit_position(sizeof(T)),
                                    type_list<unsigned char, unsigned short, unsigned, unsigned long long>>::type;
    held = detail::load_within<Map>(source, wave_in_block(), limit, detail::bit_cast<T>(bits{0}));
  }
  MFMAFRAG_DEVICE void finish() const {
    detail::store_planned<plain_plan<Map, sizeof(T), chunk_bytes>, packed_map<Map, Format>>(
        tile_block<T, Format, Map>{data, {}}, wave_in_block(), held);
  }
};

/// A copy that passes no register. A wave's chunks land side by side, so the swizzle, which is its own
/// inverse, is applied to the source.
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
  template <class Memory>
  MFMAFRAG_DEVICE void start(const Memory& source, coordinate limit) {
    if constexpr (async_copy_fills) {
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
    edge.start(source, limit);
    edge.finish();
  }
  MFMAFRAG_DEVICE void finish() const {}

 private:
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

template <class Format, class Map, class Memory>
inline constexpr bool copies_async =
    has_async_copy && Memory::alignment >= chunk_bytes && Format::depth == 1 && Map::value.lane.size(axis::none) == 1;

template <class T, class Format, int Threads, class Memory,
          class Map = copy_map<Format, Threads, widest_access<Memory>>>
using copy_for =
    conditional<copies_async<Format, Map, Memory>, async_copy<T, Format, Map>, staged_copy<T, Format, Map>>;

}  // namespace mfmafrag::detail
