// Lane moves, and what a layout says about the running lane.
#pragma once

#include "../core/layout.hpp"
#include "vendor.hpp"

namespace mfmafrag::detail {

/// Transposes a 2x2 matrix of registers and lanes that differ in the bit `Mask`: the lower lane ends up with
/// both lanes' `low`, and the upper lane with both `high`, each in lane order.
template <int Mask>
MFMAFRAG_DEVICE void swap_with_partner(unsigned& low, unsigned& high) {
  if constexpr (has_lane_swap<Mask>) {
    swap_in_one_instruction<Mask>(low, high);
  } else if constexpr (has_own_swap<Mask>) {
    swap_by_moves<Mask>(low, high);
  } else {
    const bool upper = (lane_id() & Mask) != 0;
    const unsigned received = read_partner<Mask>(upper ? low : high);
    low = upper ? received : low;
    high = upper ? high : received;
  }
}

/// Transposes the words of 4 / `Bytes` neighbouring lanes, as a square of pieces that have `Bytes` each.
template <int Bytes, int Mask = 1>
MFMAFRAG_DEVICE unsigned transpose_words(unsigned word) {
  if constexpr (Bytes == 4) {
    return word;
  } else {
    constexpr unsigned of_lower = Bytes == 1 ? 0x06020400 : 0x05040100, of_upper = Bytes == 1 ? 0x03070105 : 0x03020706;
    const unsigned selector = (lane_id() & Mask) != 0 ? of_upper : of_lower;
    return detail::transpose_words<2 * Bytes, 2 * Mask>(permute_with_partner<Mask>(word, selector));
  }
}

/// The thread's index, and the wave's, in a block of any shape.
MFMAFRAG_DEVICE unsigned thread_in_block() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}
MFMAFRAG_DEVICE unsigned wave_in_block() { return thread_in_block() / wave_size; }

/// `digits::locate` for a run-time index, as straight-line shifts and masks. A `Map` is a type that carries
/// a layout as its static member `value`.
template <class Map, digits layout::* Part, int Position = 0>
MFMAFRAG_DEVICE coordinate locate(unsigned index) {
  constexpr digit next = (Map::value.*Part).list[Position];
  if constexpr (next.extent == 1) {
    return {};
  } else {
    const int distance = static_cast<int>(index % next.extent) * next.stride;
    coordinate at = detail::locate<Map, Part, Position + 1>(index / next.extent);
    if constexpr (next.along == axis::row) at.row += distance;
    if constexpr (next.along == axis::col) at.col += distance;
    if constexpr (next.along == axis::block) at.block += distance;
    return at;
  }
}

/// `digits::index_of` for a run-time coordinate.
template <class Map, digits layout::* Part, int Position = 0>
MFMAFRAG_DEVICE unsigned index_of(coordinate at) {
  constexpr digit next = (Map::value.*Part).list[Position];
  if constexpr (next.extent == 1) {
    return 0;
  } else {
    unsigned index = detail::index_of<Map, Part, Position + 1>(at) * next.extent;
    if constexpr (next.along != axis::none) {
      index += static_cast<unsigned>(at.on(next.along)) / next.stride % next.extent;
    }
    return index;
  }
}

/// Where the running lane's slot 0 is.
template <class Map>
MFMAFRAG_DEVICE coordinate lane_origin(unsigned wave_index = 0) {
  return detail::locate<Map, &layout::lane>(lane_id()) + detail::locate<Map, &layout::wave>(wave_index);
}

}  // namespace mfmafrag::detail
