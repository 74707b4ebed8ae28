/// @file
/// Loading and storing fragments, in global memory or LDS.
///
/// Only the fragment's own elements are touched, and they must span less than 4 GiB, or the access faults.
/// A wave can load what it has stored at once; other waves need `synchronize_workgroup` first.
#pragma once

#include "detail/operand/load.hpp"
#include "detail/operand/store.hpp"
#include "matrix_view.hpp"

namespace mfmafrag {

/// Loads a fragment from memory in the fragment's layout.
/// @param frag  Gets the elements.
/// @param data  Points to the fragment's first element, in global memory or LDS: a plain pointer, one from
///              `aligned_to`, or a packed, scaled or sparse one. Elements of another type are converted as by
///              `convert_value`.
/// @param ld    The leading dimension: the distance in elements from one row to the next, or from one column to the
///              next if col_major. 0 repeats one row or column.
template <class Fragment, class Pointer>
MFMAFRAG_DEVICE void load_matrix_sync(Fragment& frag, Pointer data, detail::leading_dimension ld) {
  detail::load<typename Fragment::layout_type>(frag, detail::lines_at(data, ld), detail::unbounded());
}

/// Loads a fragment from memory in the given layout.
/// @param layout  `mem_row_major` or `mem_col_major`.
template <class Fragment, class Pointer>
MFMAFRAG_DEVICE void load_matrix_sync(Fragment& frag, Pointer data, detail::leading_dimension ld, layout_t layout) {
  if (layout == mem_row_major) return detail::load<row_major>(frag, detail::lines_at(data, ld), detail::unbounded());
  detail::load<col_major>(frag, detail::lines_at(data, ld), detail::unbounded());
}

/// Loads the part of a fragment that is within bounds. The rest is not read, and becomes `outside`.
/// @param part     The rows and columns that exist, counted from the fragment's first element.
/// @param outside  Any number; zero unless given.
template <class Fragment, class Pointer, class Value = detail::zero_outside>
MFMAFRAG_DEVICE void load_matrix_sync(Fragment& frag, Pointer data, detail::leading_dimension ld, bounds part,
                                      Value outside = {}) {
  detail::load<typename Fragment::layout_type>(frag, detail::lines_at(data, ld), part, outside);
}

/// Loads the part of a fragment that is within bounds, from memory in the given layout.
template <class Fragment, class Pointer, class Value = detail::zero_outside>
MFMAFRAG_DEVICE void load_matrix_sync(Fragment& frag, Pointer data, detail::leading_dimension ld, layout_t layout,
                                      bounds part, Value outside = {}) {
  if (layout == mem_row_major) return detail::load<row_major>(frag, detail::lines_at(data, ld), part, outside);
  detail::load<col_major>(frag, detail::lines_at(data, ld), part, outside);
}

/// Loads the part of a fragment that is within `row_bounds`, `col_bounds` or `loose_bounds`, with no branch.
template <class Fragment, class Pointer, detail::bounded How>
MFMAFRAG_DEVICE void load_matrix_sync(Fragment& frag, Pointer data, detail::leading_dimension ld,
                                      detail::simple_bounds<How> part) {
  detail::load<typename Fragment::layout_type>(frag, detail::lines_at(data, ld), part);
}

/// The same, from memory in the given layout.
template <class Fragment, class Pointer, detail::bounded How>
MFMAFRAG_DEVICE void load_matrix_sync(Fragment& frag, Pointer data, detail::leading_dimension ld, layout_t layout,
                                      detail::simple_bounds<How> part) {
  if (layout == mem_row_major) return detail::load<row_major>(frag, detail::lines_at(data, ld), part);
  detail::load<col_major>(frag, detail::lines_at(data, ld), part);
}

/// The same, from the start of a view.
template <class Fragment, class T, class Layout, detail::bounded How>
MFMAFRAG_DEVICE void load_matrix_sync(Fragment& frag, matrix_view<T, Layout> view, detail::simple_bounds<How> part) {
  detail::load<Layout>(frag, detail::lines_at(view.data, view.ld), part);
}

/// Loads a fragment from the start of a view, in the view's layout. Given `bounds`, the rest is not read, and becomes
/// `outside`.
template <class Fragment, class T, class Layout, class Value = detail::zero_outside>
MFMAFRAG_DEVICE void load_matrix_sync(Fragment& frag, matrix_view<T, Layout> view, bounds part, Value outside = {}) {
  detail::load<Layout>(frag, detail::lines_at(view.data, view.ld), part, outside);
}

/// Loads a fragment from the start of a view, in the view's layout.
/// @param view  Stands for `data`, `ld` and the layout.
template <class Fragment, class T, class Layout>
MFMAFRAG_DEVICE void load_matrix_sync(Fragment& frag, matrix_view<T, Layout> view) {
  detail::load<Layout>(frag, detail::lines_at(view.data, view.ld), detail::unbounded());
}

/// Stores a fragment to memory in the fragment's layout.
/// @param data  Where the fragment's first element goes, in global memory or LDS: a plain pointer, or one from
///              `aligned_to`.
/// @param frag  Its elements are converted to those of `data` as by `convert_value`.
/// @param ld    The leading dimension: the distance in elements from one row to the next, or from one column to the
///              next if col_major.
template <class Pointer, class Fragment>
MFMAFRAG_DEVICE void store_matrix_sync(Pointer data, const Fragment& frag, detail::leading_dimension ld) {
  detail::store<typename Fragment::layout_type>(detail::lines_at(data, ld), frag, detail::unbounded());
}

/// Stores a fragment to memory in the given layout.
/// @param layout  `mem_row_major` or `mem_col_major`.
template <class Pointer, class Fragment>
MFMAFRAG_DEVICE void store_matrix_sync(Pointer data, const Fragment& frag, detail::leading_dimension ld,
                                       layout_t layout) {
  detail::store(detail::lines_at(data, ld), frag, layout, detail::unbounded());
}

/// Stores the part of a fragment that is within bounds.
/// @param part  The rows and columns that exist, counted from the fragment's first element.
template <class Pointer, class Fragment>
MFMAFRAG_DEVICE void store_matrix_sync(Pointer data, const Fragment& frag, detail::leading_dimension ld, bounds part) {
  detail::store<typename Fragment::layout_type>(detail::lines_at(data, ld), frag, part);
}

/// Stores the part of a fragment that is within bounds, to memory in the given layout.
template <class Pointer, class Fragment>
MFMAFRAG_DEVICE void store_matrix_sync(Pointer data, const Fragment& frag, detail::leading_dimension ld,
                                       layout_t layout, bounds part) {
  detail::store(detail::lines_at(data, ld), frag, layout, part);
}

/// Stores a fragment to the start of a view, in the view's layout.
/// @param view  Stands for `data`, `ld` and the layout.
template <class T, class Layout, class Fragment>
MFMAFRAG_DEVICE void store_matrix_sync(matrix_view<T, Layout> view, const Fragment& frag) {
  detail::store<Layout>(detail::lines_at(view.data, view.ld), frag, detail::unbounded());
}

/// Stores the part of a fragment that is within bounds to the start of a view, in the view's layout.
template <class T, class Layout, class Fragment>
MFMAFRAG_DEVICE void store_matrix_sync(matrix_view<T, Layout> view, const Fragment& frag, bounds part) {
  detail::store<Layout>(detail::lines_at(view.data, view.ld), frag, part);
}

}  // namespace mfmafrag
