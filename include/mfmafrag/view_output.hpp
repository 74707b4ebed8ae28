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

  /// The matrix's row that stands for a `row` of the product, or `otherwise` if its index names none.
  [[nodiscard]] MFMAFRAG_DEVICE int chosen(int row, int otherwise = -1) const {
    if (index == nullptr) return row;
    const int own = index[row];
    return static_cast<unsigned>(own) < static_cast<unsigned>(rows) ? own : otherwise;
  }
};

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
  long long stride = 0;      ///< In elements, from one batch's result to the next. Scattered rows share one result.
  row_indices scatter = {};  ///< Row i of the product goes to this row of the result, if there is one.

  /// Whether the product has an element here.
  [[nodiscard]] MFMAFRAG_DEVICE bool exists() const { return part.rows > 0 && part.cols > 0; }

  /// The place that is `down` rows and `across` columns further on.
  [[nodiscard]] MFMAFRAG_DEVICE basic_output_place from(int down, int across) const {
    return {row + down, col + across, bounds(part.rows - down, part.cols - across), batch, stride, scatter};
  }

  /// The row of the result to which the accumulator's row `i` goes, or -1 if it goes to none.
  [[nodiscard]] MFMAFRAG_DEVICE int destination(int i) const {
    return i >= part.rows ? -1 : Scatters ? scatter.chosen(row + i) : row + i;
  }
};

using output_place = basic_output_place<false>;    ///< `{row, col, bounds(m - row, n - col)}`.
using scattered_place = basic_output_place<true>;  ///< What `grouped_gemm` gives its output.

namespace detail {

template <class View>
inline constexpr bool is_writable = false;
template <class T, class Layout>
inline constexpr bool is_writable<matrix_view<T, Layout>> =
    is_same<typename pointer_traits<typename matrix_view<T, Layout>::pointer>::element,
            typename matrix_view<T, Layout>::element_type> &&
    (is_encoded<typename matrix_view<T, Layout>::element_type> ? is_same<Layout, row_major>
                                                               : bits_of(format_of<T>) == 8 * sizeof(T));

/// @cond
#define MFMAFRAG_UNWRITABLE_RESULT                                                                     \
  "mfmafrag: a result is a matrix_view of an element type that is not const, or a row_major one of a " \
  "writable_scaled_pointer or a writable_packed_pointer"
/// @endcond

/// The format of a view's elements, if they are plain and can be written.
template <class View>
inline constexpr number_format written_format = number_format::none;
template <class T, class Layout>
inline constexpr number_format written_format<matrix_view<T, Layout>> =
    is_writable<matrix_view<T, Layout>> ? format_of<T> : number_format::none;

inline constexpr int longest_run = 256;
MFMAFRAG_CONSTEXPR bool is_run(int columns) {
  return columns > 0 && columns <= longest_run && columns == even_part(columns);
}

/// Whether `x[i]` may be another element than in an accumulator that a user would declare.
template <class Sums>
inline constexpr bool has_unusual_order = !is_same<typename Sums::schedule_type, native_schedule<Sums>> ||
                                          is_same<typename Sums::schedule_type, fragment_scheduler::chained_as_b>;

template <class Sums, class T = typename Sums::element_type>
using usual_sums = fragment<accumulator, Sums::rows, Sums::cols, Sums::k, T>;

/// The place in a result that has one column for every `Columns` of the product, the last of which may be fewer.
template <unsigned Columns, class Place>
MFMAFRAG_DEVICE Place narrowed(Place at) {
  at.col /= Columns;
  at.part.cols = (at.part.cols + Columns - 1) / Columns;
  return at;
}

/// What a fragment's rows and columns count from. Scattered rows count from the result's first.
template <class View, class Place>
MFMAFRAG_DEVICE View origin_in(View result, const Place& at) {
  if (Place::scatters) return result.from(0, at.col);
  return View(result.data + at.batch * at.stride, result.ld).from(at.row, at.col);
}

/// Stores one element of a fragment, if it has a place in the result.
template <class View, class Place>
struct element_store {
  View origin;
  const Place& at;

  template <class T>
  MFMAFRAG_DEVICE void operator()(T value, int row, int col) const {
    if (row >= at.part.rows || col >= at.part.cols) return;
    const int line = Place::scatters ? at.destination(row) : row;
    if (Place::scatters && line < 0) return;
    *origin.from(line, col).data = mfmafrag::convert_value<typename View::element_type>(value);
  }
};

/// For values of which no two in a lane are adjacent in memory.
template <class View, class Values, class Place>
MFMAFRAG_DEVICE void store_apart(View result, const Values& values, const Place& at) {
  mfmafrag::for_each_element(element_store<View, Place>{detail::origin_in(result, at), at}, values);
}

/// Where only aligned stores can be wide, others are rare. Unrolled, they would be half of what there is to compile.
template <class View, class Sums, class Place>
MFMAFRAG_DEVICE void store_one_by_one(View origin, const Sums& sums, const Place& at) {
  constexpr int at_once = smaller(even_part(Sums::num_elements), 4);
  typename View::element_type converted[Sums::num_elements];
  detail::convert_elements(converted, sums.x);
  MFMAFRAG_NO_UNROLL
  for (int first = 0; first < Sums::num_elements; first += at_once) {
    MFMAFRAG_UNROLL
    for (int i = first; i < first + at_once; ++i) {
      const element_position own = mfmafrag::position_of(sums, i);
      if (!own.is_padding) element_store<View, Place>{origin, at}(converted[i], own.row, own.col);
    }
  }
}

/// The `address_of` of a scatter, for a fragment that starts at the product's row `top`.
template <class View>
struct scattered_rows {
  View origin;
  row_indices scatter;
  int top;

  MFMAFRAG_DEVICE typename View::pointer operator()(int row) const {
    const int chosen = scatter.chosen(top + row);
    return chosen < 0 ? typename View::pointer{} : origin.from(chosen, 0).data;
  }
};

template <class View, class Sums, class Place>
MFMAFRAG_DEVICE void store_lines(View origin, const Sums& sums, [[maybe_unused]] const Place& at, bounds part) {
  if constexpr (Place::scatters) {
    mfmafrag::scatter_rows(scattered_rows<View>{origin, at.scatter, at.row}, sums, part);
  } else {
    mfmafrag::store_matrix_sync(origin, sums, part);
  }
}

}  // namespace detail

/// The output that converts the sums as `store_matrix_sync` does, and stores them to a matrix. `to_view` makes one.
///
/// Any trivially copyable type with a `run` and a `store` like these is an output too.
///
/// @tparam View  A matrix_view that is not const. A row_major one of a `writable_scaled_pointer` quantises to MX.
template <class View>
struct view_output {
  /// The columns that the output must see together: a power of two, up to 256. Each accumulator that it is given starts
  /// on a multiple of this, and is a multiple of it wide.
  static constexpr int run = detail::encoding<typename View::element_type>::granule;

  View view;  ///< The whole result.

  /// Stores the part of an accumulator that is within `at.part`. A whole wave calls it, and no other need do so.
  ///
  /// @param sums  An accumulator of any size and element type.
  /// @param at    Where it lies. `Place` is `output_place` or `scattered_place`.
  template <class Sums, class Place = output_place>
  MFMAFRAG_DEVICE void store(const Sums& sums, const Place& at) const {
    static_assert(detail::is_writable<View>, MFMAFRAG_UNWRITABLE_RESULT);
    [[maybe_unused]] const View origin = detail::origin_in(view, at);
    if constexpr (Place::scatters && !by_rows) {
      detail::store_apart(view, sums, at);
    } else if constexpr (detail::current_family.global_memory != detail::global_addressing::sectors) {
      detail::store_lines(origin, sums, at, at.part);
    } else if constexpr (run == 1 && !detail::is_same<typename Sums::schedule_type, detail::native_schedule<Sums>>) {
      store(mfmafrag::apply_fragment<detail::usual_sums<Sums, typename View::element_type>>(sums), at);
    } else if (origin.is_aligned_to(16) && at.part.cols >= int{Sums::cols} &&
               (by_rows || at.part.rows >= int{Sums::rows})) {
      detail::store_lines(aligned_to<16>(origin), sums, at, row_bounds(by_rows ? at.part.rows : detail::plenty));
    } else if constexpr (run == 1) {
      detail::store_one_by_one(origin, sums, at);
    } else {
      detail::store_lines(origin, sums, at, at.part);
    }
  }

#ifndef MFMAFRAG_RUNTIME_COMPILATION
  /// Optional. Tells `gemm`'s `output_checker` what the output writes, and returns a reason to refuse it, or null.
  ///
  /// @param checker  It has the columns and the stride that the output will be given.
  template <class Checker>
  [[nodiscard]] const char* check(const Checker& checker) const {
    return checker.writes(view, checker.cols, checker.stride);
  }
#endif

 private:
  static constexpr bool by_rows = View::layout == mem_row_major;
};

/// The output that stores to `view`. Wherever a call takes an output, a view stands for this.
///
/// @param view  The whole result.
template <class T, class Layout>
MFMAFRAG_HOST_DEVICE view_output<matrix_view<T, Layout>> to_view(matrix_view<T, Layout> view) {
  return {view};
}

namespace detail {

template <class Output>
struct output_for {
  using type = Output;
};
template <class T, class Layout>
struct output_for<matrix_view<T, Layout>> {
  using type = view_output<matrix_view<T, Layout>>;
};

/// An output, or the one that a view stands for. Either is made of its argument by braces.
template <class Output>
using as_output = typename output_for<Output>::type;

/// 1 for what is no output, so that the call which takes it is the first to say so.
template <class Output, class = void>
inline constexpr int run_of = 1;
template <class Output>
inline constexpr int run_of<Output, decltype(void(Output::run))> = Output::run;

/// False for a view or an output of ours that has refused its arguments, and has said why.
template <class Output, class = void>
inline constexpr bool is_valid_part = true;
template <class Output>
inline constexpr bool is_valid_part<Output, decltype(void(Output::is_valid))> = Output::is_valid;

}  // namespace detail

}  // namespace mfmafrag
