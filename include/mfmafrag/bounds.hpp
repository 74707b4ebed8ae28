/// @file
/// How a call is told where a matrix ends. `bounds` suits every call; the other kinds spare a loop its branches.
#pragma once

#include "fragment.hpp"

namespace mfmafrag {

/// How much of the matrix there is, counted from the fragment's first element: for a tile at (row, col) of
/// an m x n matrix, `bounds(m - row, n - col)`. Either may exceed the fragment, or be zero or negative.
struct bounds {
  int rows;  ///< The rows that exist.
  int cols;  ///< The columns that exist.

  /// `row_count` and `col_count` are any integers. An unsigned difference that has wrapped round counts as negative.
  template <class Rows, class Cols>
  MFMAFRAG_CONSTEXPR bounds(Rows row_count, Cols col_count) : rows(clamp(row_count)), cols(clamp(col_count)) {}

 private:
  template <class Integer>
  static MFMAFRAG_CONSTEXPR int clamp(Integer count) {
    detail::refuse_layout<Integer>();
    using signed_type = detail::conditional<(sizeof(Integer) > sizeof(int)), long long, int>;
    constexpr signed_type plenty = detail::plenty;
    const auto value = static_cast<signed_type>(count);
    return static_cast<int>(value < 0 ? 0 : value > plenty ? plenty : value);
  }
};

namespace detail {

/// In place of `bounds`: the whole fragment exists.
struct unbounded {};

enum class bounded { in_rows, in_cols, loosely };

/// The base of those bounds for which loads and copies have a path without branches.
template <bounded How>
struct simple_bounds : bounds {
  static constexpr bounded how = How;
  template <class Rows, class Cols>
  MFMAFRAG_CONSTEXPR simple_bounds(Rows row_count, Cols col_count) : bounds(row_count, col_count) {}
};

}  // namespace detail

/// Bounds on the rows alone: all columns exist. A load, a gather or a copy of a row-major matrix then takes no branch,
/// and the rows beyond become zero. Elsewhere, and with a value for what is outside, it acts as `bounds`.
struct row_bounds : detail::simple_bounds<detail::bounded::in_rows> {
  /// `row_count` is any integer, as for `bounds`.
  template <class Rows>
  MFMAFRAG_CONSTEXPR explicit row_bounds(Rows row_count) : simple_bounds(row_count, detail::plenty) {}
};

/// Bounds on the columns alone: what `row_bounds` is, for a column-major matrix.
struct col_bounds : detail::simple_bounds<detail::bounded::in_cols> {
  /// `col_count` is any integer, as for `bounds`.
  template <class Cols>
  MFMAFRAG_CONSTEXPR explicit col_bounds(Cols col_count) : simple_bounds(detail::plenty, col_count) {}
};

/// Bounds on both sides that cost a load or a copy no branch, for edges whose results are thrown away, such as M and
/// N of a product. What lies beyond them gets unspecified values.
///
/// The matrix must have an element, and each row (or column, if col_major) must be readable up to the next multiple
/// of 16 bytes from its start.
struct loose_bounds : detail::simple_bounds<detail::bounded::loosely> {
  /// `row_count` and `col_count` are any integers, as for `bounds`.
  template <class Rows, class Cols>
  MFMAFRAG_CONSTEXPR loose_bounds(Rows row_count, Cols col_count) : simple_bounds(row_count, col_count) {}
};

}  // namespace mfmafrag
