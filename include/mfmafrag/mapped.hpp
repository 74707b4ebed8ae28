/// @file
/// A matrix that the host has described to the GPU's copy engine. Hopper then fills a stream's tiles at one thread's
/// request. On other targets it is a view that knows its size.
#pragma once

#include "source.hpp"
#include "target.hpp"

#if defined(MFMAFRAG_NVIDIA) && !defined(MFMAFRAG_RUNTIME_COMPILATION)
#include "detail/isa/nvidia/hopper/describe.hpp"
#elif defined(MFMAFRAG_NVIDIA)
#include "detail/isa/nvidia/hopper/tensor_copy.hpp"
#endif

#ifdef MFMAFRAG_NVIDIA
#define MFMAFRAG_IN_PLACE const __grid_constant__
#else
/// Put this before the type of a kernel's parameter that is, or holds, a `mapped_matrix`. The engine reads it there.
#define MFMAFRAG_IN_PLACE const
#endif

namespace mfmafrag {
namespace detail {

/// The engine copies boxes of so many lines of 128 bytes, so that one description serves all tiles.
inline constexpr int box_lines = 64;

/// A mapped matrix from an element on.
template <class Mapped>
struct mapped_part {
  const Mapped* whole;
  coordinate corner;
};

template <class Mapped, bool OwnsRows>
struct mapped_source : mapped_part<Mapped> {
  using mapped_part<Mapped>::whole;
  using mapped_part<Mapped>::corner;

  template <int Threads, class Tile>
  MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto feed(int part) const {
    const view_source<decltype(whole->view), OwnsRows> plain = {
        whole->view.from(corner.row, corner.col), OwnsRows ? whole->rows - corner.row : whole->cols - corner.col};
    return plain.template feed<Threads, Tile>(part);
  }
};

/// All targets hold a source to what the engine needs.
template <class Source>
MFMAFRAG_DEVICE void require_of_source(const Source& /*source*/, int /*length*/, int /*depth*/) {}
template <class Mapped, bool OwnsRows>
MFMAFRAG_DEVICE void require_of_source(const mapped_source<Mapped, OwnsRows>& source, int length, int depth) {
  const Mapped& whole = *source.whole;
  const int along_line = Mapped::layout == mem_row_major ? source.corner.col : source.corner.row;
  const int left = OwnsRows ? whole.cols - source.corner.col : whole.rows - source.corner.row;
#ifdef MFMAFRAG_NVIDIA
  require(hopper::is_in_place(whole.map),
          "mfmafrag: a mapped matrix must be a kernel's parameter that is MFMAFRAG_IN_PLACE");
#endif
  require(whole.reason == nullptr, "mfmafrag: map_matrix refused this matrix; see its reason");
  require((source.corner.row | source.corner.col) >= 0 &&
              along_line * sizeof(typename Mapped::element_type) % chunk_bytes == 0,
          "mfmafrag: a source must start within a mapped matrix, at a multiple of 16 bytes along its lines");
  require(length == left || (length < left && length % depth == 0),
          "mfmafrag: a stream over a mapped matrix ends where that does, or within it after a whole stage");
}

}  // namespace detail

/// An input matrix of a stream. `map_matrix` makes one on the host; pass it to a kernel `MFMAFRAG_IN_PLACE`.
///
/// @tparam T       A plain element type.
/// @tparam Layout  row_major or col_major.
template <class T, class Layout>
struct mapped_matrix {
  using element_type = detail::remove_const<T>;  ///< The type of its elements.
  using layout_type = Layout;                    ///< row_major or col_major.

  static constexpr layout_t layout = matrix_view<const T, Layout>::layout;  ///< The layout, as a value.
  static_assert(bits_of(format_of<element_type>) == 8 * sizeof(T),
                "mfmafrag: only plain elements can be mapped; give narrow data to rows_of or columns_of as a view");

  matrix_view<const T, Layout> view;  ///< Where it lies.
  int rows;                           ///< Its height.
  int cols;                           ///< Its width.
  const char* reason;                 ///< Null, or why it could not be mapped. A kernel that uses it then stops.
#ifdef MFMAFRAG_NVIDIA
  detail::hopper::tensor_map map = {};  ///< @private
#endif

  /// The part that starts at a `row` and a `col`, for `rows_of` or `columns_of`. Along a line, that is a multiple of 16
  /// bytes.
  [[nodiscard]] MFMAFRAG_DEVICE detail::mapped_part<mapped_matrix> from(int row, int col) const {
    return {this, {row, col}};
  }
};

#ifndef MFMAFRAG_RUNTIME_COMPILATION
/// Describes a matrix, in a microsecond or so. Look at the result's `reason`.
///
/// @param view        The matrix, in device memory. Its lines must start on multiples of 16 bytes.
/// @param rows, cols  Its size: at least 1 each.
template <class T, class Layout>
mapped_matrix<detail::remove_const<T>, Layout> map_matrix(matrix_view<T, Layout> view, int rows, int cols) {
  mapped_matrix<detail::remove_const<T>, Layout> mapped = {{view.data, view.ld}, rows, cols, nullptr};
  const detail::coordinate size = {view.layout == mem_row_major ? rows : cols,
                                   view.layout == mem_row_major ? cols : rows};
  mapped.reason = rows < 1 || cols < 1                        ? "a mapped matrix needs a row and a column"
                  : view.data == nullptr                      ? "the matrix is null"
                  : view.ld < static_cast<unsigned>(size.col) ? "the leading dimension is less than a line's length"
                  : !view.is_aligned_to(detail::chunk_bytes)
                      ? "a mapped matrix's lines must start on multiples of 16 bytes"
                      : nullptr;
#ifdef MFMAFRAG_NVIDIA
  if (mapped.reason == nullptr && sizeof(T) <= 2 && detail::capability_of(detail::current_device()) >= 90 &&
      !detail::hopper::describe(mapped.map, view.data, sizeof(T), view.ld, 0, {size.row, size.col, 1},
                                {detail::box_lines, static_cast<int>(detail::engine_line_bytes / sizeof(T))}))
    mapped.reason = "the driver refused to describe the matrix";
#endif
  return mapped;
}
#endif

/// The rows of a mapped matrix, as `rows_of` gives those of a view. A stream over them ends where the matrix does, or
/// after a whole stage.
///
/// @param part  What `mapped_matrix::from` gave.
template <class Mapped>
MFMAFRAG_DEVICE detail::mapped_source<Mapped, true> rows_of(detail::mapped_part<Mapped> part) {
  return {part};
}

/// The columns of a mapped matrix.
///
/// @param part  What `mapped_matrix::from` gave.
template <class Mapped>
MFMAFRAG_DEVICE detail::mapped_source<Mapped, false> columns_of(detail::mapped_part<Mapped> part) {
  return {part};
}

}  // namespace mfmafrag
