// Layouts that follow from a fragment's own by runs of adjacent columns: one element for each run, or each run within
// one lane.
#pragma once

#include "access_plan.hpp"
#include "encoded_layout.hpp"

namespace mfmafrag::detail {

/// `Map`, turned if need be so that what runs along an axis runs along the columns. Its slots stay as they are.
template <axis Along, class Map>
using along_cols = conditional<Along == axis::col, Map, transposed_map<Map>>;

/// The layout of the blocks of `Rows` x `Cols` elements. Lanes that hold parts of one block all get it.
template <class Map, int Rows, int Cols>
struct coarse_map {
  static constexpr layout value = grouped(grouped(Map::value, Cols).transposed(), Rows).transposed();
};

/// For each slot of `Map`, the slot of `coarse_map` that holds its block.
template <class Map, int Rows, int Cols>
MFMAFRAG_CONSTEXPR auto coarse_slots() {
  constexpr digits blocks = coarse_map<Map, Rows, Cols>::value.element;
  constexpr auto offsets = slot_offsets<Map>();
  array<int, slots_of<Map>> slots = {};
  for (int i = 0; i < slots_of<Map>; ++i) slots[i] = blocks.index_of({offsets[i].row / Rows, offsets[i].col / Cols});
  return slots;
}

/// The lowest bit of the slots that steps along an axis by `least` or more. Its axis is none if there is no such bit.
MFMAFRAG_CONSTEXPR digit lowest_bit(const digits& element, axis along, int least) {
  digit found = copies(2);
  for (const digit& each : element) {
    const int stride = larger(each.stride, least);
    const bool is_bit = each.along == along && each.stride * each.extent % (2 * stride) == 0;
    if (is_bit && (found.along == axis::none || stride < found.stride)) found = {2, along, stride};
  }
  return found;
}

/// The nearest layout in which every `run` slots are adjacent columns. A bit of the lanes that steps within a run
/// trades places with a bit of the slots: a further column if there is one, which keeps each lane's rows as they are.
MFMAFRAG_CONSTEXPR layout with_whole_runs(const layout& map, int run) {
  layout result = {map.element, {}, map.wave};
  for (int mask = 1; mask < map.lane.size(); mask *= 2) {
    digit bit = map.lane.bit(mask);
    if (bit.along == axis::col && bit.stride < run) {
      bit = lowest_bit(result.element, axis::col, run);
      if (bit.along == axis::none) bit = lowest_bit(result.element, axis::row, 1);
      result.element = without(result.element, bit);
    }
    result.lane.append(bit);
  }
  result.element = leading_with({cols(run, 1)}, result.element);
  return result;
}

/// `Run` is cut down to what divides the columns.
template <class Map, int Run>
struct whole_runs_map {
  static constexpr layout value = with_whole_runs(Map::value, smaller(Run, even_part(Map::value.extent(axis::col))));
};

}  // namespace mfmafrag::detail
