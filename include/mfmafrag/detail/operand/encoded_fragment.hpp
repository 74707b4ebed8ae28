// What the fragments of packed.hpp, scaled.hpp and sparse.hpp have in common.
#pragma once

#include "../../narrow_types.hpp"
#include "../plan/encoded_layout.hpp"
#include "load.hpp"

namespace mfmafrag::detail {

/// An operand whose registers are not an array of elements. It can be loaded, stored and multiplied, nothing else.
/// A fragment that derives from it has a member for each plane, in order, and lists their layouts as `plane_maps`.
/// If it can be stored, `with_planes(visit)` calls `visit` with those members.
template <class Use, unsigned SizeM, unsigned SizeN, unsigned SizeK, class T, class Layout, class Schedule>
struct encoded_fragment {
  static constexpr bool is_a = is_same<Use, matrix_a>;
  static_assert(is_a ? is_same<Layout, row_major> : is_same<Use, matrix_b> && is_same<Layout, col_major>,
                "mfmafrag: 4-bit, scaled and sparse data is packed along K, so such a fragment is a "
                "row_major matrix_a or a col_major matrix_b");
  static_assert(!Schedule::cooperative,
                "mfmafrag: a 4-bit, scaled or sparse fragment cannot be cooperative; share it through a "
                "shared_tile and start_copy");
  static_assert(!is_same<Schedule, fragment_scheduler::chained_as_a_from_bytes>,
                "mfmafrag: chained_as_a_from_bytes is for fragments of plain elements; use the default scheduler");
  static_assert(!is_same<Schedule, fragment_scheduler::chained_as_a_from_tiles> &&
                    !is_same<Schedule, fragment_scheduler::chained_as_b_from_tiles>,
                "mfmafrag: the schedulers from_tiles are for fragments of plain elements; use the default one");

  using use_type = Use;
  using element_type = T;
  using layout_type = Layout;
  using schedule_type = Schedule;

  static constexpr unsigned m = SizeM, n = SizeN, k = SizeK;
  static constexpr unsigned rows = is_a ? SizeM : SizeK, cols = is_a ? SizeK : SizeN;
};

/// The layout of an ordinary A, or of B transposed, that has `Lines` rows of `SizeK` elements.
template <class Use, int Lines, int SizeK, class T, class Schedule>
using lines_map = conditional<is_same<Use, matrix_a>, map_for<matrix_a, Lines, SizeK, T, void, Schedule>,
                              transposed_map<map_for<matrix_b, SizeK, Lines, T, void, Schedule>>>;

template <class Map, int Bits>
struct bytes_map {
  static constexpr layout value = in_bytes(Map::value, Bits);
};

/// The code for each slot of `Map`, from the bytes that `bytes_map` holds.
template <class T, class Map, int Words>
MFMAFRAG_DEVICE array<T, slots_of<Map>> codes_in(const words<Words>& bytes, unsigned wave) {
  constexpr int bits = bits_of(format_of<T>), group = 8 / even_part(bits);  // So many codes fill whole bytes.
  constexpr auto offsets = slot_offsets<Map>();
  constexpr auto slots = group_slots<Map, group>();
  const int first = detail::lane_origin<Map>(wave).col % group;  // Lanes may share a group.
  array<T, slots_of<Map>> codes;
  MFMAFRAG_UNROLL
  for (int i = 0; i < slots_of<Map>; ++i) {
    const unsigned of_group = detail::field_at<group * bits>(bytes, slots[i]);
    codes[i] = detail::from_code<T>(of_group >> bits * (first + offsets[i].col % group));
  }
  return codes;
}

/// The same codes, converted. Where each byte's nibbles belong to neighbouring slots, whole registers are widened.
template <class T, class Map, class To, int Words>
MFMAFRAG_DEVICE void convert_codes(To (&slots)[slots_of<Map>], const words<Words>& bytes,
                                   [[maybe_unused]] unsigned wave) {
  if constexpr (widens_codes<format_of<T>, format_of<To>> && Map::value.element.bit(1) == cols(2, 1) &&
                slots_of<Map> % 2 == 0) {
    detail::widen_codes<format_of<T>>(slots, bytes);
  } else {
    detail::convert_elements(slots, detail::codes_in<T, Map>(bytes, wave).items);
  }
}

}  // namespace mfmafrag::detail
