// The layouts of operands that are not plain matrices: packed codes, their scales, and a sparse matrix's
// values and indices. All are oriented as A, with K along the columns, and all follow from the layout of an
// ordinary fragment, so that their products go to ordinary accumulators.
#pragma once

#include "../core/map.hpp"
#include "../isa/operands.hpp"
#include "fragment_layout.hpp"
#include "relayout_plan.hpp"

namespace mfmafrag::detail {

/// The layout of the groups of `size` adjacent columns. Lanes that hold parts of one group all get it.
MFMAFRAG_CONSTEXPR layout grouped(const layout& map, int size) {
  const auto divide = [size](const digits& list, bool keeps_copies) {
    digits result;
    for (const digit& each : list) {
      if (each.along != axis::col) {
        result.append(each);
        continue;
      }
      const int within = smaller(larger(size / each.stride, 1), each.extent);
      if (keeps_copies) result.append(copies(within));
      result.append(cols(each.extent / within, each.stride * within / size));
    }
    return result;
  };
  return {divide(map.element, false), divide(map.lane, true), divide(map.wave, true)};
}

/// The layout of the bytes in which rows of `bits`-wide codes are packed.
MFMAFRAG_CONSTEXPR layout in_bytes(const layout& map, int bits) {
  const int codes = 8 / even_part(bits), bytes = codes * bits / 8;  // Four 6-bit codes fill three bytes.
  const layout whole = grouped(map, codes);
  layout result = {{cols(bytes, 1)}, stretched(whole.lane, 1, bytes), stretched(whole.wave, 1, bytes)};
  const digits runs = stretched(whole.element, 1, bytes);
  for (const digit& each : runs) result.element.append(each);
  return result;
}

template <class Map, int Size>
struct grouped_map {
  static constexpr layout value = grouped(Map::value, Size);
};

/// For each slot of `Map`, the slot of `grouped_map<Map, Size>` that holds its group.
template <class Map, int Size>
MFMAFRAG_CONSTEXPR auto group_slots() {
  constexpr digits groups = grouped_map<Map, Size>::value.element;
  constexpr auto offsets = slot_offsets<Map>();
  array<int, slots_of<Map>> slots = {};
  for (int i = 0; i < slots_of<Map>; ++i) {
    coordinate at = offsets[i];
    at.col /= Size;
    slots[i] = groups.index_of(at);
  }
  return slots;
}

/// Repeats one instruction's operand over `steps` along K, and then over the tiles of rows that `plain` has.
/// That is the order in which `multiply_tiles` reads them.
MFMAFRAG_CONSTEXPR layout tiled_like(const layout& plain, const layout& tile, const digits& steps) {
  const digits row_lanes = plain.lane.only(axis::row);
  const int interleaved = row_lanes.list[0].stride;
  layout map;
  map.lane = stretched(tile.lane, interleaved, 1);
  const digits of_tile = stretched(tile.element, interleaved, 1);
  for (const digit& each : of_tile) {
    if (each.along != axis::none) map.element.append(each);  // Further sets of indices or scales go unused.
  }
  for (const digit& each : steps) map.element.append(each);
  cover(map, axis::row, plain.extent(axis::row));
  return map;
}

/// A scaled instruction's codes or scales, over a depth of `k` codes. K keeps the instruction's own order,
/// because formats of different widths spread it over the lanes differently.
MFMAFRAG_CONSTEXPR layout scaled_layout(const instruction_info& info, operand which, const layout& plain, int k) {
  const layout tile = operand_layout(info, which);
  return tiled_like(plain, tile, {cols(divide_up(k, info.k), tile.extent(axis::col))});
}

/// The rows and lanes of `plain`, with K dealt out to the lanes in whole blocks.
MFMAFRAG_CONSTEXPR layout whole_blocks(const layout& plain, int block, int k) {
  const int groups = plain.lane.size(axis::col);
  layout map = {{cols(block, 1), cols(divide_up(k, block * groups), block * groups)}};
  const digits own_rows = plain.element.only(axis::row);
  for (const digit& each : own_rows) map.element.append(each);
  int stride = block;
  for (const digit& each : plain.lane) {
    map.lane.append(each.along == axis::col ? cols(each.extent, stride) : each);
    if (each.along == axis::col) stride *= each.extent;
  }
  return map;
}

/// A sparse instruction's values or indices. B is an ordinary fragment, whose order of K is not the
/// instruction's, so A's groups of four are reordered to match. `plain_b` is transposed.
MFMAFRAG_CONSTEXPR layout sparse_layout(const instruction_info& info, operand which, const layout& plain_a,
                                        const layout& plain_b) {
  const layout tile_b = layouts_of(info).b.transposed();
  const auto follow_b = [&](const digits& list) {
    digits result;
    for (int mask = 1; mask < list.size(); mask *= 2) {
      digit bit = list.bit(mask);
      if (bit.along == axis::col) {
        const digit dense = cols(2, 2 * bit.stride);
        const int in_lanes = tile_b.lane.mask_of(dense);
        const digit moved =
            in_lanes != 0 ? plain_b.lane.bit(in_lanes) : plain_b.element.bit(tile_b.element.mask_of(dense));
        bit.stride = moved.stride / 2;
      }
      result.append(bit);
    }
    return result;
  };

  layout later = {plain_b.element.only(axis::col)};  // What is left of B after the first instruction.
  for (int mask = 1; mask < tile_b.element.size(); mask *= 2) {
    later.element = without(later.element, plain_b.element.bit(mask));
  }
  const layout tile = operand_layout(info, which);
  return tiled_like(plain_a, {follow_b(tile.element), follow_b(tile.lane)}, grouped(later, 2).element);
}

}  // namespace mfmafrag::detail
