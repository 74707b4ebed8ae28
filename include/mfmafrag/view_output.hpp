/// @file
/// What an output is, where its sums lie, and the output that stores them to a matrix. output.hpp has all the others.
#pragma once

#include "elementwise.hpp"
#include "gather.hpp"
#include "memory.hpp"

namespace mfmafrag {

/// A choice of a matrix's rows, by their numbers.
struct row_indices {
  const int* index = nullptr;  ///< In device memory: one for each row of the product. Null takes the rows in order.
  int rows = 0;                ///< The rows that the matrix has. Any other index, such as -1, names no row.
};

namespace detail {

MFMAFRAG_DEVICE bool names_a_row(row_indices rows, int index) {
  return static_cast<unsigned>(index) < static_cast<unsigned>(rows.rows);
}

/// The row of a matrix that stands for a row of the product, or `otherwise` if its index names none.
MFMAFRAG_DEVICE int chosen_row(row_indices rows, int row, int otherwise = -1) {
  if (rows.index == nullptr) return row;
  const int chosen = rows.index[row];
  return names_a_row(rows, chosen) ? chosen : otherwise;
}

}  // namespace detail

/// Where an accumulator lies in a product. Name it as `output_place` or `scattered_place`.
///
/// @tparam Scatters  Whether rows may go elsewhere. It is part of the type, so that other stores pay nothing for it.
template <bool Scatters>
struct basic_output_place {
  static constexpr bool scatters = Scatters;  ///< Whether `scatter` counts.

  int row;                   ///< The product's row at which the accumulator starts.
  int col;                   ///< Its column.
  bounds part;               ///< How much of the product there is from there on. The sums beyond it are unspecified.
  int batch = 0;             ///< The number of the batch or group.
  long long stride = 0;      ///< In elements, from one batch's result to the next.
  row_indices scatter = {};  ///< Row i of the product goes to this row of the result, if there is one.

  /// Whether the product has an element here.
  [[nodiscard]] MFMAFRAG_DEVICE bool exists() const { return part.rows > 0 && part.cols > 0; }

  /// The place so many rows further down, and columns further across.
  [[nodiscard]] MFMAFRAG_DEVICE basic_output_place from(int down, int across) const {
    return {row + down, col + across, bounds(part.rows - down, part.cols - across), batch, stride, scatter};
  }

  /// The row of the result to which the accumulator's row `i` goes, or -1 if it goes to none.
  [[nodiscard]] MFMAFRAG_DEVICE int destination(int i) const {
    return i >= part.rows ? -1 : Scatters ? detail::chosen_row(scatter, row + i) : row + i;
  }
};

using output_place = basic_output_place<false>;    ///< `{row, col, bounds(m - row, n - col)}`.
using scattered_place = basic_output_place<true>;  ///< What `grouped_gemm` gives its output.

/// The output that converts the sums as by `convert_value`, and stores them to a matrix. `to_view` makes one.
///
/// Any trivially copyable type with a `run` and a `store` like these is an output too.
///
/// @tparam View  A matrix_view of plain elements that are not const.
template <class View>
struct view_output {
  /// The columns that the output must see together: a power of two, up to 256. Each accumulator that it is given starts
  /// on a multiple of this, and is a multiple of it wide.
  static constexpr int run = 1;

  View view;  ///< The whole result.

  /// Stores the part of an accumulator that is within `at.part`. A whole wave calls it, and no other need do so.
  template <class Sums, class Place = output_place>
  MFMAFRAG_DEVICE void store(const Sums& sums, const Place& at) const {
    const View to = View(view.data + at.batch * at.stride, view.ld).from(Place::scatters ? 0 : at.row, at.col);
    constexpr bool by_rows = View::layout == mem_row_major;
    if constexpr (Place::scatters && !by_rows) {
      mfmafrag::for_each_element(element_store<Place>{to, at}, sums);
    } else if constexpr (detail::current_family.global_memory != detail::global_addressing::sectors) {
      store_to(to, sums, at, at.part);
    } else if (to.is_aligned_to(16) && at.part.cols >= int{Sums::cols} &&
               (by_rows || at.part.rows >= int{Sums::rows})) {
      store_to(aligned_to<16>(to), sums, at, row_bounds(by_rows ? at.part.rows : detail::plenty));
    } else {
      store_one_by_one(element_store<Place>{to, at}, sums);
    }
  }

#ifndef MFMAFRAG_RUNTIME_COMPILATION
  /// Optional. Tells `gemm`'s `output_checker` what the output writes, and returns a reason to refuse it, or null.
  template <class Checker>
  const char* check(const Checker& checker) const {
    return checker.writes(view, checker.cols, checker.stride);
  }
#endif

 private:
  using element = typename View::element_type;

  template <class Place>
  struct element_store {
    View to;
    const Place& at;

    template <class T>
    MFMAFRAG_DEVICE void operator()(T value, int row, int col) const {
      if (row >= at.part.rows || col >= at.part.cols) return;
      const int line = Place::scatters ? at.destination(row) : row;
      if (!Place::scatters || line >= 0) *to.from(line, col).data = mfmafrag::convert_value<element>(value);
    }
  };

  template <class Part>
  struct scattered_rows {
    Part to;
    row_indices scatter;
    int top;

    MFMAFRAG_DEVICE typename Part::pointer operator()(int row) const {
      const int chosen = detail::chosen_row(scatter, top + row);
      return chosen < 0 ? typename Part::pointer{} : to.from(chosen, 0).data;
    }
  };

  template <class Part, class Sums, class Place>
  static MFMAFRAG_DEVICE void store_to(Part to, const Sums& sums, [[maybe_unused]] const Place& at, bounds part) {
    if constexpr (Place::scatters) {
      mfmafrag::scatter_rows(scattered_rows<Part>{to, at.scatter, at.row}, sums, part);
    } else {
      mfmafrag::store_matrix_sync(to, sums, part);
    }
  }

  /// Where only aligned stores can be wide, others are rare. Unrolled, they would be half of what there is to compile.
  template <class Store, class Sums>
  static MFMAFRAG_DEVICE void store_one_by_one(const Store& store_element, const Sums& sums) {
    constexpr int at_once = detail::smaller(detail::even_part(Sums::num_elements), 4);
    element converted[Sums::num_elements];
    detail::convert_elements(converted, sums.x);
    MFMAFRAG_NO_UNROLL
    for (int first = 0; first < Sums::num_elements; first += at_once) {
      MFMAFRAG_UNROLL
      for (int i = first; i < first + at_once; ++i) {
        const element_position own = mfmafrag::position_of(sums, i);
        if (!own.is_padding) store_element(converted[i], own.row, own.col);
      }
    }
  }
};

/// The output that stores to `view`. Wherever a call takes an output, a view stands for this.
template <class T, class Layout>
MFMAFRAG_HOST_DEVICE view_output<matrix_view<T, Layout>> to_view(matrix_view<T, Layout> view) {
  return {view};
}

}  // namespace mfmafrag
