/// @file
/// Loading and storing fragments, in global memory or LDS.
///
/// `data` is a pointer to the matrix's first element, or that pointer through `aligned_to`. Its elements
/// may have another type than the fragment's, and are then converted as by `convert_value`. A load also takes a
/// `packed_pointer`, `scaled_pointer` or `sparse_pointer`, and a store a `writable_packed_pointer` or
/// `writable_scaled_pointer`. A `matrix_view` stands for `data`, `ld` and the layout.
/// `ld`, the leading dimension, is the distance in elements between rows (row-major) or columns.
/// Only the fragment's own elements are touched, and they must span less than 4 GiB, or the access faults.
/// A wave can load what it has stored at once; other waves need `synchronize_workgroup` first.
#pragma once

#include "detail/operand/load.hpp"
#include "detail/operand/store.hpp"
#include "matrix_view.hpp"

namespace mfmafrag {

/// Loads a fragment from memory in the fragment's layout. An `ld` of 0 repeats one row or column.
template <class Fragment, class Pointer>
MFMAFRAG_DEVICE void load_matrix_sync(Fragment& frag, Pointer data, detail::leading_dimension ld) {
  detail::load<typename Fragment::layout_type>(frag, detail::lines_at(data, ld), detail::unbounded());
}

/// Loads a fragment from memory in the given layout.
template <class Fragment, class Pointer>
MFMAFRAG_DEVICE void load_matrix_sync(Fragment& frag, Pointer data, detail::leading_dimension ld, layout_t layout) {
  if (layout == mem_row_major) return detail::load<row_major>(frag, detail::lines_at(data, ld), detail::unbounded());
  detail::load<col_major>(frag, detail::lines_at(data, ld), detail::unbounded());
}

/// Loads the part of a fragment that is within bounds. The rest is not read, and becomes `outside`.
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
template <class Fragment, class T, class Layout>
MFMAFRAG_DEVICE void load_matrix_sync(Fragment& frag, matrix_view<T, Layout> view) {
  detail::load<Layout>(frag, detail::lines_at(view.data, view.ld), detail::unbounded());
}

/// Stores a fragment to memory in the fragment's layout.
template <class Pointer, class Fragment>
MFMAFRAG_DEVICE void store_matrix_sync(Pointer data, const Fragment& frag, detail::leading_dimension ld) {
  detail::store<typename Fragment::layout_type>(detail::lines_at(data, ld), frag, detail::unbounded());
}

/// Stores a fragment to memory in the given layout.
template <class Pointer, class Fragment>
MFMAFRAG_DEVICE void store_matrix_sync(Pointer data, const Fragment& frag, detail::leading_dimension ld,
                                       layout_t layout) {
  detail::store(detail::lines_at(data, ld), frag, layout, detail::unbounded());
}

/// Stores the part of a fragment that is within bounds.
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
