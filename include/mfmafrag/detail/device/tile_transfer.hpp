// Loads from a shared tile and stores to it, in the order that plan/tile_layout.hpp has chosen. Layouts here are
// oriented so that a row is adjacent in memory.
#pragma once

#include "../plan/tile_layout.hpp"
#include "transfer.hpp"

namespace mfmafrag::detail {

/// The byte offset of an interleaved coordinate before the swizzle.
template <class Format>
MFMAFRAG_DEVICE unsigned plain_offset(coordinate at) {
  return detail::index_of<Format, &layout::element>(at) * Format::bytes;
}

template <class Format>
MFMAFRAG_DEVICE unsigned swizzled_offset(coordinate at) {
  constexpr swizzle swizzled = Format::swizzled;
  const unsigned offset = detail::plain_offset<Format>(at);
  return offset ^ swizzled.flips_of<swizzled.size()>(offset);
}

/// The swizzled offset of the sum of two coordinates that share no bit, from the swizzled offset of each.
///
/// That is their XOR. But where the swizzle flips nothing they still share no bit, and there XOR is addition, which
/// an instruction does for free if `fixed` is a constant. Under flips of 0x70, a `fixed` of 0x1020 becomes
/// (varying ^ 0x20) + 0x1000, and all accesses that have the same 0x20 share one address register.
template <class Format>
MFMAFRAG_DEVICE unsigned offset_of_both(unsigned varying, unsigned fixed) {
  constexpr unsigned flipped = Format::swizzled.all_flips();
  return (varying ^ (fixed & flipped)) + (fixed & ~flipped);
}

/// One plane of a tile, from the corner of a block on. The block's rows start on multiples of `Alignment` bytes.
template <class T, class Format, int Alignment = Format::alignment>
struct tile_plane {
  using element = T;
  static constexpr int alignment = Alignment;
  static constexpr address_space space = address_space::tile;
  T* data;
  coordinate corner;

  /// Right for any layout, at the price of swizzling each address in full.
  MFMAFRAG_DEVICE T* operator()(coordinate origin, coordinate offset) const {
    return at(detail::swizzled_offset<Format>(corner + origin + offset), 0);
  }

  [[nodiscard]] MFMAFRAG_DEVICE T* at(unsigned varying_bytes, unsigned fixed_bytes) const {
    using byte = conditional<is_same<T, remove_const<T>>, char, const char>;
    return reinterpret_cast<T*>(reinterpret_cast<byte*>(data) + varying_bytes + fixed_bytes);
  }
};

/// A `tile_plane` whose block `Map` covers exactly, and whose addresses therefore cost next to nothing.
template <class T, class Format, int Alignment, class Map>
struct tile_block : tile_plane<T, Format, Alignment> {
  /// A place has three parts, which share no bit and are swizzled apart as in `offset_of_both`: the lane's origin,
  /// which never changes; the block's corner, which is the same in all lanes; and the access's offset within the block,
  /// which is a constant. A block 48 long counts as three of 16, since only those start on bits of their own.
  MFMAFRAG_DEVICE T* operator()(coordinate origin, coordinate offset) const {
    constexpr unsigned flipped = Format::swizzled.all_flips();
    constexpr int height = even_part(Map::value.extent(axis::row));
    constexpr int width = even_part(Map::value.extent(axis::col));
    const coordinate within = {offset.row % height, offset.col % width};
    const coordinate block = {offset.row - within.row, offset.col - within.col};
    const unsigned of_lane = detail::swizzled_offset<Format>(origin),
                   of_block = detail::swizzled_offset<Format>(this->corner + block),
                   of_access = detail::swizzled_offset<Format>(within);
    return this->at((of_lane ^ (of_block & flipped) ^ (of_access & flipped)) + (of_block & ~flipped),
                    of_access & ~flipped);
  }
};

/// As transfer.hpp's, for a tile. Only a fragment's padding lies beyond `limit`.
template <class Map, presence Present, class T, class Format, int Alignment, class Unit>
MFMAFRAG_DEVICE registers<Map, sizeof(T)> load_plane(const tile_plane<T, Format, Alignment>& plane, unsigned wave,
                                                     [[maybe_unused]] coordinate limit, [[maybe_unused]] Unit outside) {
  using map = interleaved_map<Map, Format>;
  using plan = plan_for<map, tile_plane<T, Format, Alignment>, access_use::load>;
  if constexpr (Present != presence::whole) {
    return detail::load_within<map>(plane, wave, limit, outside);
  } else if constexpr (Map::value.permutes_bits()) {
    return detail::load_planned<plan, map>(tile_block<T, Format, Alignment, Map>{plane}, wave);
  } else {
    return detail::load_planned<plan, map>(plane, wave);
  }
}

template <class Map, presence Present, int Granule = 1, class T, class Format, int Alignment, int Words>
MFMAFRAG_DEVICE void store_plane(const tile_plane<T, Format, Alignment>& plane, unsigned wave,
                                 [[maybe_unused]] coordinate limit, const words<Words>& held) {
  using map = interleaved_map<Map, Format>;
  using block = tile_block<T, Format, Alignment, Map>;
  using plan = plan_for<map, block, access_use::store>;
  if constexpr (Present != presence::whole) {
    detail::store_within<map, Granule>(plane, wave, limit, held);
  } else if constexpr (Map::value.permutes_bits()) {
    detail::store_planned<plan, map>(block{plane}, wave, held);
  } else {
    detail::store_planned<plan, map>(plane, wave, held);
  }
}

}  // namespace mfmafrag::detail
