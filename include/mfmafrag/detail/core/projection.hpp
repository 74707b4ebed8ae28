// The layouts of one value for each row, or each column, of a matrix.
#pragma once

#include "map.hpp"

namespace mfmafrag::detail {

/// What the lanes that share a row or column hold of its value.
enum class sharing {
  copies,  // The same value.
  parts,   // One part each: they are numbered along the other axis.
};

MFMAFRAG_CONSTEXPR digits project(const digits& list, axis kept, sharing shared) {
  digits result;
  for (const digit& each : list) {
    if (each.along != other(kept)) {
      result.append(each);
    } else if (shared == sharing::parts) {
      result.append({each.extent, each.along, result.size(each.along)});
    } else {
      result.append(copies(each.extent));
    }
  }
  return result;
}

/// Each lane has a slot for each of the rows or columns of which `Map` gives it elements.
template <class Map, axis Kept, sharing Shared = sharing::copies>
struct projected_map {
  static constexpr layout value = {Map::value.element.only(Kept), project(Map::value.lane, Kept, Shared),
                                   project(Map::value.wave, Kept, sharing::copies)};
};

/// For each slot of `Map`, the slot of its row or column in the projection.
template <class Map, axis Kept>
MFMAFRAG_CONSTEXPR auto projected_slots() {
  constexpr digits all = Map::value.element, kept = all.only(Kept);
  array<int, slots_of<Map>> slots = {};
  for (int i = 0; i < slots_of<Map>; ++i) slots[i] = kept.index_of(all.locate(i));
  return slots;
}

}  // namespace mfmafrag::detail
