/// @file
/// What the fragments of packed.hpp, scaled.hpp and sparse.hpp have in common. Include one of those.
#pragma once

#include "arch/encoded_layout.hpp"
#include "memory.hpp"
#include "mma.hpp"

namespace mfmafrag::detail {

/// An operand whose registers are not an array of elements. It can be loaded and multiplied, nothing else.
template <class Use, unsigned M, unsigned N, unsigned K, class T, class Layout, class Schedule>
struct encoded_fragment {
  static constexpr bool is_a = is_same<Use, matrix_a>;
  static_assert(is_a ? is_same<Layout, row_major> : is_same<Use, matrix_b> && is_same<Layout, col_major>,
                "mfmafrag: 4-bit, scaled and sparse data is packed along K, so such a fragment is a "
                "row_major matrix_a or a col_major matrix_b");
  static_assert(!Schedule::cooperative,
                "mfmafrag: a 4-bit, scaled or sparse fragment cannot be cooperative; move its bytes as a "
                "fragment of uint8_t");

  using use_type = Use;
  using element_type = T;
  using layout_type = Layout;
  using schedule_type = Schedule;

  static constexpr unsigned m = M, n = N, k = K;
  static constexpr unsigned rows = is_a ? M : K, cols = is_a ? K : N;
};

/// The layout of an ordinary A, or of B transposed, that has `Lines` rows of `K` elements.
template <class Use, int Lines, int K, class T, class Schedule>
using lines_map = conditional<is_same<Use, matrix_a>, map_for<matrix_a, Lines, K, T, void, Schedule>,
                              transposed_map<map_for<matrix_b, K, Lines, T, void, Schedule>>>;

/// The lines and the elements along each that a load may read. The data cannot end within a `Unit`.
template <class Fragment, int Unit, class Bounds>
MFMAFRAG_DEVICE coordinate packed_limit(Bounds part, unsigned ld) {
  const coordinate limit = oriented<Fragment, typename Fragment::layout_type, void>::limit(part);
  check(ld % Unit == 0 && limit.col % Unit == 0,
        "mfmafrag: the leading dimension and the bound along it must be multiples of 2 for 4-bit data, 32 "
        "for scaled data and 8 for sparse data");
  return limit;
}

/// Loads one array of an operand. Whatever lies beyond `limit`, padding included, becomes `outside`.
template <class Map, int Alignment, class T>
MFMAFRAG_DEVICE registers<Map, sizeof(T)> load_array(const T* data, unsigned pitch, coordinate limit, T outside = {},
                                                     unsigned wave = 0) {
  constexpr int height = Map::value.extent(axis::row), width = Map::value.extent(axis::col);
  const strided_rows<const T, Alignment> memory = {data, pitch};
  detail::check_access(memory, limit, false);
  if (limit == coordinate{height, width}) return detail::load_whole<Map>(memory, wave);
  return detail::load_within<Map>(memory, wave, limit, outside);
}

}  // namespace mfmafrag::detail
