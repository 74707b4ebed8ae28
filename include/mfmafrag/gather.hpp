/// @file
/// Loading and storing a fragment whose rows, or columns, lie anywhere: a paged cache, an expert's tokens.
///
/// `address_of(i)` returns the pointer to the fragment's row or column `i`, whose elements are adjacent, or
/// that pointer through `aligned_to`; for a gather it may be a packed, scaled or sparse one. Each lane calls it once
/// for each of its own rows or columns (and each array of scaled or sparse data), and never for one out of bounds. In
/// all else these behave as `load_matrix_sync` and `store_matrix_sync`, whatever the fragment's own memory layout.
#pragma once

#include "memory.hpp"

namespace mfmafrag {

/// The address of a row or column that may be missing; see `or_zeros`.
///
/// @tparam Pointer  Plain, or what `aligned_to` gave.
template <class Pointer>
struct optional_line {
  Pointer address;        ///< Where it starts, if it exists.
  bool exists;            ///< Whether it does.
  long long skipped = 0;  ///< The elements that `+` has moved on by.

  /// Moves on by a number of elements. A missing line stays missing.
  MFMAFRAG_CONSTEXPR optional_line operator+(long long count) const { return {address, exists, skipped + count}; }
};

/// For an `address_of` to return where rows or columns can be missing, as with padding tokens or unmapped pages. A
/// missing one is not read, and is all zeros, in gathers, `start_copy` and `find_lines`. A scatter drops it. This takes
/// no branch, and two or three instructions for each of a lane's rows.
///
/// @param address  Any pointer that `address_of` could return by itself.
/// @param exists   Whether the line is there.
template <class Pointer>
MFMAFRAG_HOST_DEVICE optional_line<Pointer> or_zeros(Pointer address, bool exists) {
  return {address, exists};
}

/// The same, for a line that is missing if its address is null. Add any offset to the result, not to the address.
template <class Pointer>
MFMAFRAG_HOST_DEVICE optional_line<Pointer> or_zeros(Pointer address) {
  return {address, detail::checked_pointer<Pointer>::template start<0>(address).address != nullptr};
}

/// Loads row `i` from `address_of(i)`. Given `bounds`, the rest is not read, and becomes `outside`.
/// @param frag        A gather fills it, and a scatter stores it.
/// @param address_of  Takes a row's or a column's number in the fragment, and returns a pointer to its first element.
/// @param part        `bounds`, or one of their simpler kinds; the whole fragment unless given.
/// @param outside     Any number; zero unless given.
template <class Fragment, class AddressOf, class Bounds = detail::unbounded, class Value = detail::zero_outside>
MFMAFRAG_DEVICE void gather_rows(Fragment& frag, AddressOf address_of, Bounds part = {}, Value outside = {}) {
  detail::load<row_major>(frag, detail::gathered_lines<AddressOf>{address_of}, part, outside);
}

/// Loads column `i` from `address_of(i)`. Given `bounds`, the rest is not read, and becomes `outside`.
template <class Fragment, class AddressOf, class Bounds = detail::unbounded, class Value = detail::zero_outside>
MFMAFRAG_DEVICE void gather_cols(Fragment& frag, AddressOf address_of, Bounds part = {}, Value outside = {}) {
  detail::load<col_major>(frag, detail::gathered_lines<AddressOf>{address_of}, part, outside);
}

/// Stores row `i` to `address_of(i)`, within `bounds` if given. A null address drops the row. Rows must not overlap.
template <class AddressOf, class Fragment, class Bounds = detail::unbounded>
MFMAFRAG_DEVICE void scatter_rows(AddressOf address_of, const Fragment& frag, Bounds part = {}) {
  detail::store<row_major>(detail::gathered_lines<AddressOf>{address_of, /*may_be_null=*/true}, frag, part);
}

/// Stores column `i` to `address_of(i)`, within `bounds` if given. A null address drops the column. Columns must not
/// overlap.
template <class AddressOf, class Fragment, class Bounds = detail::unbounded>
MFMAFRAG_DEVICE void scatter_cols(AddressOf address_of, const Fragment& frag, Bounds part = {}) {
  detail::store<col_major>(detail::gathered_lines<AddressOf>{address_of, /*may_be_null=*/true}, frag, part);
}

}  // namespace mfmafrag
