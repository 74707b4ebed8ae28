/// @file
/// A pointer, a leading dimension and a layout, as the workgroup level takes them.
#pragma once

#include "fragment.hpp"

namespace mfmafrag {

/// A matrix in global memory.
///
/// @tparam T       The element type, const for an input.
/// @tparam Layout  row_major or col_major.
template <class T, class Layout>
struct matrix_view {
  static_assert(detail::is_same<Layout, row_major> || detail::is_same<Layout, col_major>,
                "mfmafrag: a matrix_view is row_major or col_major");
  using element_type = detail::remove_const<T>;  ///< `T` without const.
  using layout_type = Layout;                    ///< row_major or col_major.

  /// The layout, as a value.
  static constexpr layout_t layout = detail::is_same<Layout, row_major> ? mem_row_major : mem_col_major;

  T* data;      ///< The first element.
  unsigned ld;  ///< The leading dimension.

  /// From its first element and its leading dimension.
  MFMAFRAG_CONSTEXPR matrix_view(T* first, unsigned leading_dimension) : data(first), ld(leading_dimension) {}

  /// The part of the matrix that starts at an element.
  [[nodiscard]] MFMAFRAG_HOST_DEVICE matrix_view from(detail::size_t row, detail::size_t col) const {
    return {data + (layout == mem_row_major ? row * ld + col : col * ld + row), ld};
  }

  /// Whether every row, or every column if col_major, starts on a multiple of `bytes`.
  [[nodiscard]] MFMAFRAG_HOST_DEVICE bool is_aligned_to(detail::size_t bytes) const {
    return (reinterpret_cast<detail::size_t>(data) | ld * sizeof(T)) % bytes == 0;
  }
};

}  // namespace mfmafrag
