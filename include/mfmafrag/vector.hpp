/// @file
/// Vectors with a value for each row, or each column, of a fragment: a bias, scales, the rows' maxima.
///
/// A lane holds the values of just the rows or columns of which it holds elements, so applying a vector to
/// its fragment moves nothing. `fill_fragment`, `position_of`, `print_fragment`, the maps and the arithmetic
/// operators take vectors too.
#pragma once

#include "detail/core/projection.hpp"
#include "detail/operand/counted_load.hpp"
#include "memory.hpp"

namespace mfmafrag {

/// The type behind `per_row`, `per_col` and their partial forms. Name it through those, which choose its
/// `Use`, `Length` and `Schedule`.
template <class Use, unsigned Length, class T, class Schedule>
struct fragment_vector {
  static_assert(bits_of(format_of<T>) == 8 * sizeof(T),
                "mfmafrag: a vector's values must have an element type, such as float or int");

  using use_type = Use;            ///< Unspecified.
  using element_type = T;          ///< The type of `x[i]`.
  using schedule_type = Schedule;  ///< The fragment's scheduler.
  /// The layout in which its values are adjacent.
  using layout_type = detail::conditional<Use::kept == detail::axis::row, col_major, row_major>;

  /// Its height as a matrix: 1 for a `per_col`.
  static constexpr unsigned rows = Use::kept == detail::axis::row ? Length : Use::map::value.extent(detail::axis::row);
  /// Its width as a matrix: 1 for a `per_row`.
  static constexpr unsigned cols = Use::kept == detail::axis::col ? Length : Use::map::value.extent(detail::axis::col);
  /// The values in each lane, duplicates and padding included. It depends on the target.
  static constexpr int num_elements = detail::slots_of<typename Use::map>;

  T x[num_elements];  ///< This lane's values.

  /// `x[i]`.
  MFMAFRAG_DEVICE T& operator[](unsigned i) { return x[i]; }
  /// `x[i]`.
  MFMAFRAG_DEVICE const T& operator[](unsigned i) const { return x[i]; }
};

namespace detail {

/// In place of a fragment's use.
template <class Map, axis Kept, sharing Shared>
struct vector_use {
  using map = projected_map<Map, Kept, Shared>;
  static constexpr axis kept = Kept;
};

template <class Vector, class Map, axis Kept, sharing Shared>
struct map_source<Vector, vector_use<Map, Kept, Shared>> {
  using type = projected_map<Map, Kept, Shared>;
};

/// Drops the arguments that make no difference along `Kept`, so that more fragments share a vector type.
template <class Fragment, axis Kept, class Use = typename Fragment::use_type>
struct vector_source {
  using schedule = typename Fragment::schedule_type;
  using usual = map_for<Use, Kept == axis::row ? Fragment::rows : 1, Kept == axis::col ? Fragment::cols : 1,
                        conditional<is_same<Use, accumulator>, float, typename Fragment::element_type>, void, schedule>;
  using type = conditional<schedule::cooperative, map_of<Fragment>,
                           typename order_of<schedule>::template vector_map<Fragment, Kept, usual>>;
};
template <class Vector, axis Kept, class Map, axis Own, sharing Shared>
struct vector_source<Vector, Kept, vector_use<Map, Own, Shared>> {
  using type = conditional<Kept == Own, Map, projected_map<Map, Own, Shared>>;
};

template <class Fragment, axis Kept, class T, sharing Shared = sharing::copies>
using vector_of = fragment_vector<
    vector_use<typename vector_source<Fragment, Kept>::type, Kept, Shared>,
    Kept == axis::row ? Fragment::rows : Fragment::cols, T,
    conditional<Fragment::schedule_type::cooperative, typename Fragment::schedule_type, native_schedule<Fragment>>>;

/// The axis along which a whole vector's values differ; none for any other type.
template <class Operand>
inline constexpr axis vector_axis = axis::none;
template <class Map, axis Kept, unsigned Length, class T, class Schedule>
inline constexpr axis vector_axis<fragment_vector<vector_use<Map, Kept, sharing::copies>, Length, T, Schedule>> = Kept;

template <class Vector>
MFMAFRAG_DEVICE auto vector_bounds(unbounded all) {
  static_assert(vector_axis<Vector> != axis::none,
                "mfmafrag: load_vector and store_vector take a per_row or a per_col; reduce partial results "
                "first, and use load_matrix_sync and store_matrix_sync for fragments");
  return all;
}
template <class Vector, class Count>
MFMAFRAG_DEVICE bounds vector_bounds(Count count) {
  detail::vector_bounds<Vector>(unbounded());
  return vector_axis<Vector> == axis::row ? bounds(count, 1) : bounds(1, count);
}

}  // namespace detail

/// A `T` for each row of a `Fragment`. Accumulators of one M and scheduler share this type.
template <class Fragment, class T = typename Fragment::element_type>
using per_row = detail::vector_of<Fragment, detail::axis::row, T>;

/// A `T` for each column of a `Fragment`. Accumulators of one N and scheduler share this type.
template <class Fragment, class T = typename Fragment::element_type>
using per_col = detail::vector_of<Fragment, detail::axis::col, T>;

/// Loads a vector from adjacent elements, which are converted as by `convert_value`.
/// @param values  A `per_row` or a `per_col`.
/// @param data    Points to the first row's or column's value, in global memory or LDS.
template <class Vector, class Pointer>
MFMAFRAG_DEVICE void load_vector(Vector& values, Pointer data) {
  detail::load_line(values, detail::lines_at(data, 0), detail::vector_bounds<Vector>(detail::unbounded()));
}

/// Loads a vector's first `count` values, counted as by `bounds`. The rest are not read, and become
/// `outside`.
///
/// @param outside  Any number; zero unless given.
template <class Vector, class Pointer, class Count, class Value = detail::zero_outside>
MFMAFRAG_DEVICE void load_vector(Vector& values, Pointer data, Count count, Value outside = {}) {
  detail::load_line(values, detail::lines_at(data, 0), detail::vector_bounds<Vector>(count), outside);
}

/// Stores a vector, or its first `count` values, to adjacent elements.
/// @param count  How many values exist in memory; all unless given.
template <class Pointer, class Vector, class Count = detail::unbounded>
MFMAFRAG_DEVICE void store_vector(Pointer data, const Vector& values, Count count = {}) {
  detail::store<typename Vector::layout_type>(detail::lines_at(data, 0), values, detail::vector_bounds<Vector>(count));
}

}  // namespace mfmafrag
