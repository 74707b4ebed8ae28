// The product of fragments without a matrix instruction, for any layouts: a sum of outer products, for each
// of which a lane fetches the elements of A and B in its own rows and columns.
#pragma once

#include "../core/map.hpp"
#include "lanes.hpp"

namespace mfmafrag::detail {

/// The distinct offsets along one axis of a lane's slots, and likewise of the lanes.
template <class Map, axis Along>
struct axis_map {
  static constexpr layout value = {Map::value.element.only(Along), Map::value.lane.only(Along)};
};

/// For each slot of `Outer` and each of `Inner`, the slot of `Map` that holds their combined offset.
template <class Map, class Outer, class Inner>
MFMAFRAG_CONSTEXPR auto slots_at() {
  constexpr digits element = Map::value.element, outer = Outer::value.element, inner = Inner::value.element;
  array<array<int, slots_of<Inner>>, slots_of<Outer>> slots = {};
  for (int i = 0; i < slots_of<Outer>; ++i) {
    for (int j = 0; j < slots_of<Inner>; ++j) slots[i][j] = element.index_of(outer.locate(i) + inner.locate(j));
  }
  return slots;
}

/// The elements in the `step`-th K slot of the lanes at `origin`, for each of `Lines`.
template <class Map, class Steps, class Lines, class Value>
MFMAFRAG_DEVICE array<Value, slots_of<Lines>> fetch_line(const Value* held, coordinate origin, int step) {
  constexpr auto offsets = slot_offsets<Lines>();
  constexpr auto slots = slots_at<Map, Steps, Lines>();
  array<Value, slots_of<Lines>> line;
  MFMAFRAG_UNROLL
  for (int i = 0; i < slots_of<Lines>; ++i) {
    const unsigned source = detail::index_of<Map, &layout::lane>(origin + offsets[i]);
    auto bits = detail::bit_cast<words<sizeof(Value) / 4>>(held[slots[step][i]]);
    for (unsigned& word : bits.items) word = detail::read_lane(word, source);
    line[i] = detail::bit_cast<Value>(bits);
  }
  return line;
}

/// sum += A B. Integers come as `unsigned`, so that they wrap.
template <class MapA, class MapB, class MapSum, class Value>
MFMAFRAG_DEVICE void multiply_in_software(Value* sum, const Value* a, const Value* b) {
  using own_rows = axis_map<MapSum, axis::row>;
  using own_cols = axis_map<MapSum, axis::col>;
  using steps = axis_map<MapA, axis::col>;
  constexpr auto slots = slots_at<MapSum, own_rows, own_cols>();
  constexpr unsigned groups = steps::value.lane.size();
  const coordinate origin = detail::lane_origin<MapSum>();

  for (unsigned group = 0; group < groups; ++group) {
    const int k = detail::locate<steps, &layout::lane>(group).col;
    MFMAFRAG_UNROLL
    for (int step = 0; step < slots_of<steps>; ++step) {
      const auto column = detail::fetch_line<MapA, steps, own_rows>(a, {origin.row, k}, step);
      const auto row = detail::fetch_line<MapB, transposed_map<steps>, own_cols>(b, {k, origin.col}, step);
      MFMAFRAG_UNROLL
      for (int i = 0; i < slots_of<own_rows>; ++i) {
        MFMAFRAG_UNROLL
        for (int j = 0; j < slots_of<own_cols>; ++j) sum[slots[i][j]] += column[i] * row[j];
      }
    }
  }
}

}  // namespace mfmafrag::detail
