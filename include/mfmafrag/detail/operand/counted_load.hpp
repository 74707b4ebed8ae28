// Loads the first values of a vector without a branch for each, so that the load can stand in a main loop.
#pragma once

#include "load.hpp"

namespace mfmafrag::detail {

/// One row's elements before `count`, and zeros.
template <class Map, class Memory>
MFMAFRAG_DEVICE auto load_first(const Memory& memory, unsigned wave, int count) {
  constexpr int bytes = sizeof(typename Memory::element);
  const coordinate origin = detail::lane_origin<Map>(wave);
  // A descriptor's range is checked for each word of a wide load, but not for the parts of a word.
  using plan = chosen_plan < Map, bytes, address_space::tile, bytes<4 ? bytes : 16, access_use::partial>;
  if constexpr (row_buffer::exists && current_family.global_memory == global_addressing::descriptors) {
    if (buffer_for<Memory>::reaches(memory.base)) {
      const auto buffer = buffer_for<Memory>::first_of(memory.base, count, bytes, origin);
      return detail::load_each<plan, Map, bytes>(
          [&](coordinate offset) { return buffer.template load<width_of<plan> * bytes>(offset); });
    }
  }
  if (!has_predicates && count == 0) return registers<Map, bytes>();
  using singly = chosen_plan<Map, bytes, address_space::tile, bytes, access_use::partial>;
  return detail::load_each<singly, Map, bytes>([&](coordinate offset) {
    const int col = origin.col + offset.col;
    words<divide_up(bytes, 4)> held = {};
    if constexpr (has_predicates) {
      if (col < count) held = detail::load_bytes<bytes, bytes>(memory(origin, offset));
    } else {  // The last value stands in for those beyond it.
      const auto found = detail::load_bytes<bytes, bytes>(memory({0, smaller(col, count - 1)}, {}));
      MFMAFRAG_UNROLL
      for (int i = 0; i < divide_up(bytes, 4); ++i) held[i] = col < count ? found[i] : 0;
    }
    return held;
  });
}

/// As `load`, for a matrix of one line.
template <class Vector, class Lines, class Bounds, class Value = zero_outside>
MFMAFRAG_DEVICE void load_line(Vector& values, const Lines& line, Bounds part, Value outside = {}) {
  using order = typename Vector::layout_type;
  using view = oriented<Vector, order>;
  using map = oriented_map<Vector, order>;
  using stored = typename Lines::element;
  if constexpr (is_encoded<stored> || presence_of<map, first_plane<stored>, view, Bounds> == presence::whole) {
    detail::load<order>(values, line, part, outside);
  } else {
    detail::refuse_layout<Value>();
    detail::refuse_bytes_as_floats<stored, typename Vector::element_type>();
    if (!Vector::schedule_type::takes_part()) return;
    const coordinate limit = view::limit(part);
    const unsigned wave = Vector::schedule_type::wave_index();
    const auto memory = detail::checked(line.template memory_of<first_plane<stored>>(), limit, access_use::load);
    detail::assemble<order, stored>(values, wave, limit, zero_outside(),
                                    detail::load_first<map>(memory, wave, limit.col));
    if constexpr (!is_same<Value, zero_outside>) {
      constexpr auto offsets = slot_offsets<map>();
      const int first = detail::lane_origin<map>(wave).col;
      const auto filler = mfmafrag::convert_value<typename Vector::element_type>(outside);
      MFMAFRAG_UNROLL
      for (int i = 0; i < Vector::num_elements; ++i) {
        const auto value = values.x[i];
        values.x[i] = first + offsets.items[i].col < limit.col ? value : filler;
      }
    }
  }
}

}  // namespace mfmafrag::detail
