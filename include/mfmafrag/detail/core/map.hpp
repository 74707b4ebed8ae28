// C++17 has no class-valued template arguments, so a layout reaches a template inside a type, a "map", as
// the static member `value`.
#pragma once

#include "layout.hpp"

namespace mfmafrag::detail {

template <class Map>
inline constexpr int slots_of = Map::value.element.size();

/// One lane's share of a matrix whose elements are `Bytes` wide.
template <class Map, int Bytes>
using registers = words<divide_up(slots_of<Map>* Bytes, 4)>;

template <class Map>
struct transposed_map {
  static constexpr layout value = Map::value.transposed();
};

/// The layout that is a member of another type's `value`.
template <class Carrier, auto Member>
struct member_map {
  static constexpr layout value = Carrier::value.*Member;
};

/// The offsets of slots 0, `Step`, 2 * `Step` and so on from slot 0.
template <class Map, int Step = 1>
MFMAFRAG_CONSTEXPR auto slot_offsets() {
  constexpr digits element = Map::value.element;
  array<coordinate, slots_of<Map> / Step> offsets = {};
  for (int i = 0; i < slots_of<Map> / Step; ++i) offsets[i] = element.locate(i * Step);
  return offsets;
}

template <class T, int Size>
MFMAFRAG_HOST_DEVICE auto to_words(const T (&elements)[Size]) {
  words<divide_up(sizeof(elements), 4)> packed = {};
  detail::copy_bytes(&packed, elements, sizeof(elements));
  return packed;
}

template <class T, int Size>
MFMAFRAG_HOST_DEVICE void from_words(T (&elements)[Size], const words<divide_up(sizeof(T) * Size, 4)>& packed) {
  detail::copy_bytes(elements, &packed, sizeof(elements));
}

}  // namespace mfmafrag::detail
