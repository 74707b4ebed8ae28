// Combining the elements of each run of a row or column, within a lane and then between lanes.
#pragma once

#include "../plan/run_layout.hpp"
#include "lanes.hpp"

namespace mfmafrag::detail {

template <bool Greater>
struct extreme {
  template <class T>
  MFMAFRAG_DEVICE T operator()(T a, T b) const {
    if constexpr (is_same<T, float>) {
      return Greater ? fmaxf(a, b) : fminf(a, b);
    } else if constexpr (is_same<T, double>) {
      return Greater ? fmax(a, b) : fmin(a, b);
    } else {
      return (a < b) == Greater ? b : a;
    }
  }
};

/// What `combine_neighbours` calls a function, if it knows it.
template <class Combine>
inline constexpr char symbol_of = 0;
template <bool Greater>
inline constexpr char symbol_of<extreme<Greater>> = Greater ? '>' : '<';

/// The values of two groups of lanes that differ in `Bit`. The lanes that differ in the lower bits of `Lanes` agree.
/// Where `has_lane_swap`, the lower group's comes first; elsewhere the lane's own does.
template <int Lanes, int Bit, class T>
MFMAFRAG_DEVICE array<T, 2> with_partner(T value) {
  // Once four lanes agree, any of the next four will do, and CDNA reaches the mirror image in one move.
  constexpr int partner = Bit == 4 && Lanes % 4 == 3 ? 7 : Bit;
  T first[1] = {value}, second[1];
  auto own = detail::to_words(first), others = own;
  MFMAFRAG_UNROLL
  for (int i = 0; i < divide_up(sizeof(T), 4); ++i) {
    if constexpr (has_lane_swap<Bit>) {
      swap_with_partner<Bit>(own[i], others[i]);
    } else {
      others[i] = read_partner<partner>(own[i]);
    }
  }
  detail::from_words(first, own);
  detail::from_words(second, others);
  return {{first[0], second[0]}};
}

/// `combine_lanes` for one value, and the bits from `Bit` up.
template <int Lanes, int Bit, class T, class Combine>
MFMAFRAG_DEVICE T combine_from_bit(T value, [[maybe_unused]] Combine combine) {
  if constexpr ((Lanes & Bit) != 0) {
    const auto both = detail::with_partner<Lanes, Bit>(value);
    value = combine(both[0], both[1]);
  }
  if constexpr (2 * Bit <= Lanes) value = detail::combine_from_bit<Lanes, 2 * Bit>(value, combine);
  return value;
}

/// Combines the values of the lanes that differ only in the bits of `Lanes`. Each of them gets the results.
template <int Lanes, class T, int Count, class Combine>
MFMAFRAG_DEVICE void combine_lanes(T (&values)[Count], Combine combine) {
  constexpr int neighbours = smaller(even_part(Lanes + 1), 16);
  constexpr bool fused =
      combines_neighbours<symbol_of<Combine>> && is_same<T, float> && Count % 4 == 0 && neighbours >= 4;
  if constexpr (fused) {
    MFMAFRAG_UNROLL
    for (int i = 0; i < Count; i += 4) detail::combine_neighbours<symbol_of<Combine>, neighbours>(values + i);
  }
  MFMAFRAG_UNROLL
  for (T& value : values) value = detail::combine_from_bit<Lanes, fused ? neighbours : 1>(value, combine);
}

/// Combines each block of `Rows` x `Cols` elements into its slot of `coarse_map`. `element(i)` gives slot i's.
template <class Map, int Rows, int Cols, class T, int Count, class Element, class Combine>
MFMAFRAG_DEVICE void combine_blocks(T (&blocks)[Count], Element element, Combine combine) {
  constexpr auto offsets = slot_offsets<Map>();
  constexpr auto slots = coarse_slots<Map, Rows, Cols>();
  MFMAFRAG_UNROLL
  for (int i = 0; i < slots_of<Map>; ++i) {
    T& block = blocks[slots.items[i]];
    if (offsets.items[i].row % Rows == 0 && offsets.items[i].col % Cols == 0) {
      block = element(i);
    } else {
      block = combine(block, element(i));
    }
  }
  constexpr int lanes =
      coarse_map<Map, Rows, Cols>::value.lane.mask_of(axis::none) & ~Map::value.lane.mask_of(axis::none);
  detail::combine_lanes<lanes>(blocks, combine);
}

}  // namespace mfmafrag::detail
