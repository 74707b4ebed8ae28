/// @file
/// Taking and setting the sub-tiles of a fragment.
///
/// A fragment divides into a grid of equal slices. A slice's height is the fragment's own or a power of two
/// of at least 16 (32 under `block_32x32`), and likewise its width. On NVIDIA a slice only renames
/// registers. AMD interleaves the tiles within each 64 rows or columns, so a cut finer than that moves
/// elements between lanes.
#pragma once

#include "detail/operand/derived_fragment.hpp"
#include "transform.hpp"

namespace mfmafrag {

/// The type of a `Rows` x `Cols` slice of a `Fragment`.
template <class Fragment, unsigned Rows, unsigned Cols>
using slice_t =
    detail::resized<Fragment, Rows, Cols, typename detail::derivation<typename Fragment::schedule_type>::origin>;

namespace detail {

MFMAFRAG_DEVICE void require_slice(int place, int count) {
  if (place >= 0 && place < count) return;
  check(!unknown_truth(), "mfmafrag: there is no such slice; its place is counted in slices, not in elements");
  stop_at_absent_slice(place);
}

/// The whole matrix, held as one slice after another, down the rows first.
template <class Fragment, class Slice>
struct slice_grid {
  static constexpr int down = Fragment::rows / Slice::rows, across = Fragment::cols / Slice::cols;

  static MFMAFRAG_CONSTEXPR bool divides(int whole, int part) {
    constexpr int least = arrangement_of<Fragment> == arrangement::tiles_32x32 ? 32 : 16;
    return part == whole || (whole % part == 0 && part == even_part(part) && part >= least);
  }
  static_assert(divides(Fragment::rows, Slice::rows) && divides(Fragment::cols, Slice::cols),
                "mfmafrag: a slice's height must be the fragment's own, or divide it and be a power of two of "
                "at least 16 (32 under block_32x32); likewise its width");
  static_assert(!Fragment::schedule_type::cooperative,
                "mfmafrag: a cooperative fragment has no slices; load the part as a fragment of its own");

  static MFMAFRAG_CONSTEXPR layout stacked(layout map) {
    map.element.append(rows(down, Slice::rows));
    map.element.append(cols(across, Slice::cols));
    return map;
  }
  struct map {
    static constexpr layout value = stacked(map_of<Slice>::value);
  };
  using slices = array<Slice, down * across>;
  static constexpr bool moves_lanes = !(map_of<Fragment>::value.lane == map::value.lane);

  static MFMAFRAG_DEVICE slices split(const Fragment& frag) {
    if constexpr (moves_lanes) detail::await_products<Fragment>();
    return detail::bit_cast<slices>(
        detail::relayout<map_of<Fragment>, map, bytes_of<Fragment>>(detail::to_words(frag.x)));
  }
  static MFMAFRAG_DEVICE void join(Fragment& frag, const slices& all) {
    detail::from_words(frag.x, detail::relayout<map, map_of<Fragment>, bytes_of<Fragment>>(
                                   detail::bit_cast<registers<map, bytes_of<Fragment>>>(all)));
  }
  static MFMAFRAG_DEVICE int index(int row, int col) {
    detail::check_same_in_all_lanes(row, col);
    require_slice(row, down);
    require_slice(col, across);
    // Otherwise `split` waits, or registers are only renamed.
    if (!moves_lanes && !is_constant(col * down + row)) detail::await_products<Fragment>();
    return col * down + row;
  }
};

/// By selecting values: a branch would be folded into a run-time index, which puts registers in scratch.
template <class T, int Count>
MFMAFRAG_DEVICE void assign_if(bool condition, T (&to)[Count], const T (&from)[Count]) {
  auto kept = detail::to_words(to);
  const auto offered = detail::to_words(from);
  MFMAFRAG_UNROLL
  for (int i = 0; i < divide_up(sizeof(to), 4); ++i) {
    const unsigned old_word = kept[i], new_word = offered[i];
    kept[i] = condition ? new_word : old_word;
  }
  detail::from_words(to, kept);
}

}  // namespace detail

/// The slice whose first element is at (`row` * Rows, `col` * Cols).
///
/// Constant indices, such as an unrolled loop's, cost nothing. Others select among the registers. A slice that the
/// fragment does not have is a compile error at constant indices, and otherwise stops the kernel.
///
/// @tparam Rows, Cols  A slice's size, which divides the fragment's.
/// @param frag         The whole fragment.
/// @param row, col     Counted in slices, from 0.
template <unsigned Rows, unsigned Cols, class Fragment>
[[nodiscard]] MFMAFRAG_DEVICE slice_t<Fragment, Rows, Cols> get_slice(const Fragment& frag, int row, int col) {
  using grid = detail::slice_grid<Fragment, slice_t<Fragment, Rows, Cols>>;
  const int wanted = grid::index(row, col);
  const auto all = grid::split(frag);
  auto slice = all[0];
  MFMAFRAG_UNROLL
  for (int i = 1; i < grid::down * grid::across; ++i) detail::assign_if(i == wanted, slice.x, all[i].x);
  return slice;
}

/// Replaces the slice that `get_slice` would return, converting `slice` as by `apply_fragment`.
/// @param slice  A fragment, whose size is that of a slice.
template <class Fragment, class Slice>
MFMAFRAG_DEVICE void set_slice(Fragment& frag, int row, int col, const Slice& slice) {
  using expected = slice_t<Fragment, Slice::rows, Slice::cols>;
  using grid = detail::slice_grid<Fragment, expected>;
  const int wanted = grid::index(row, col);
  const auto converted = mfmafrag::apply_fragment<expected>(slice);
  auto all = grid::split(frag);
  MFMAFRAG_UNROLL
  for (int i = 0; i < grid::down * grid::across; ++i) detail::assign_if(i == wanted, all[i].x, converted.x);
  grid::join(frag, all);
}

}  // namespace mfmafrag
