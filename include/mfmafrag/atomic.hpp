/// @file
/// Adding a fragment or a vector to memory, each element atomically, so that any waves may add to the same matrix.
///
/// Memory holds `float`, `double`, 32-bit integers, f16 or bf16, and elements are first converted to that as by
/// `convert_value`. Each addition is the runtime's own `atomicAdd`, or for 16-bit floats as good as one: relaxed, among
/// the threads of one device, and right in fine-grained memory unless `-munsafe-fp-atomics` is given. Hardware may
/// take subnormal floats for zero. The other arguments are those of `store_matrix_sync`.
#pragma once

#include "detail/operand/add.hpp"
#include "vector.hpp"

namespace mfmafrag {

/// Adds a fragment to a matrix in the fragment's layout.
///
/// @param data  The matrix's first element. 16-bit floats are added in pairs where a pair starts on a multiple of 4
///              bytes; `aligned_to<4>` saves asking.
/// @param frag  What is added.
/// @param ld    The leading dimension.
/// @param part  The `bounds` of what exists, if not all does.
template <class Pointer, class Fragment, class Bounds = detail::unbounded, class = detail::if_bounds<Bounds>>
MFMAFRAG_DEVICE void atomic_add_matrix(Pointer data, const Fragment& frag, detail::leading_dimension ld,
                                       Bounds part = {}) {
  detail::add_atomically<typename Fragment::layout_type>(detail::lines_at(data, ld), frag, part);
}

/// The same, in the given layout.
///
/// @param layout  `mem_row_major` or `mem_col_major`.
template <class Pointer, class Fragment, class Bounds = detail::unbounded>
MFMAFRAG_DEVICE void atomic_add_matrix(Pointer data, const Fragment& frag, detail::leading_dimension ld,
                                       layout_t layout, Bounds part = {}) {
  if (layout == mem_row_major) return detail::add_atomically<row_major>(detail::lines_at(data, ld), frag, part);
  detail::add_atomically<col_major>(detail::lines_at(data, ld), frag, part);
}

/// The same, to the start of a view.
///
/// @param view  In place of `data` and `ld`.
template <class T, class Layout, class Fragment, class Bounds = detail::unbounded, class = detail::if_bounds<Bounds>>
MFMAFRAG_DEVICE void atomic_add_matrix(matrix_view<T, Layout> view, const Fragment& frag, Bounds part = {}) {
  detail::add_atomically<Layout>(detail::lines_at(view.data, view.ld), frag, part);
}

/// Adds each row where `scatter_rows` would store it. Here rows may share an address.
///
/// @param address_of  Gives the pointer to row `i`, or null to drop it.
/// @param frag        What is added.
/// @param part        The `bounds` of what exists, if not all does.
template <class AddressOf, class Fragment, class Bounds = detail::unbounded>
MFMAFRAG_DEVICE void atomic_add_rows(AddressOf address_of, const Fragment& frag, Bounds part = {}) {
  detail::add_atomically<row_major>(detail::gathered_lines<AddressOf>{address_of, /*may_be_null=*/true}, frag, part);
}

/// Adds a vector to adjacent elements.
///
/// @param data    The first of them.
/// @param values  A `per_row` or a `per_col`.
/// @param count   How many exist, if not all do.
template <class Pointer, class Vector, class Count = detail::unbounded>
MFMAFRAG_DEVICE void atomic_add_vector(Pointer data, const Vector& values, Count count = {}) {
  detail::add_atomically<typename Vector::layout_type>(detail::lines_at(data, 0), values,
                                                       detail::vector_bounds<Vector>(count));
}

}  // namespace mfmafrag
