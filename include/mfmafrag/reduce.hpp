/// @file
/// Reducing each row, or each column, of a fragment to one value. Padding and duplicates never count.
///
/// Sums, maxima and minima are `float`, `double` or 32-bit integers, whichever holds the elements. Integer
/// sums wrap. Maxima and minima pass over NaN, as `fmax` does. A vector is a matrix of one row or
/// column, so `col_max(row_max(frag))` is the greatest of all, which every lane holds as `x[0]`.
#pragma once

#include "arithmetic.hpp"
#include "detail/device/runs.hpp"

namespace mfmafrag {
namespace detail {

template <>
inline constexpr char symbol_of<arithmetic<'+'>> = '+';

/// As `combine_lanes`, for a row or column of `Fragment` that ends before its lanes do.
///
/// Lanes that hold nothing but padding are passed over, so no value has to stand in for them. None could for a
/// maximum: -ffast-math knows neither NaN nor infinity.
template <class Fragment, axis Along, int Bit = 1, class T, class Combine>
MFMAFRAG_DEVICE T reduce_lanes(T value, Combine combine) {
  using map = map_of<Fragment>;
  constexpr int lanes = map::value.lane.mask_of(Along);
  if constexpr (Bit > lanes) {
    return value;
  } else if constexpr ((lanes & Bit) == 0) {
    return detail::reduce_lanes<Fragment, Along, 2 * Bit>(value, combine);
  } else {
    const auto both = detail::with_partner<lanes, Bit>(value);

    // The two groups of lanes have each been combined. The upper one starts further along, and may be all padding.
    constexpr int length = Along == axis::row ? Fragment::rows : Fragment::cols;
    if (detail::locate<map, &layout::lane>(lane_id() / Bit * Bit | Bit).on(Along) >= length) {
      value = !has_lane_swap<Bit> && (lane_id() & Bit) != 0 ? both[1] : both[0];
    } else {
      value = combine(both[0], both[1]);
    }
    return detail::reduce_lanes<Fragment, Along, 2 * Bit>(value, combine);
  }
}

/// An integer keeps its bits, as it would on its way into `combine`: ~0 is all ones in an `unsigned` too.
template <class T, class Identity>
MFMAFRAG_DEVICE T identity_as(Identity identity) {
  if constexpr (!is_floating<T> && !is_floating<Identity>) return static_cast<T>(identity);
  if constexpr (is_floating<T> || is_floating<Identity>) return mfmafrag::convert_value<T>(identity);
}

/// Likewise an element, unless it would lose bits.
template <class T, class Element>
MFMAFRAG_DEVICE T element_as(Element element) {
  if constexpr (sizeof(T) >= sizeof(Element)) return detail::identity_as<T>(element);
  if constexpr (sizeof(T) < sizeof(Element)) return mfmafrag::convert_value<T>(element);
}

/// `identity` reaches the result only as the part of a lane that holds nothing but padding.
template <axis Kept, sharing Shared, class Fragment, class Identity, class Combine>
MFMAFRAG_DEVICE auto reduce(const Fragment& frag, Identity identity, Combine combine) {
  // The identity's own type would make integers of a sum that starts at `0`.
  using T = decltype(combine(identity, widened<element_of<Fragment>>()));
  using map = map_of<Fragment>;
  static_assert(Fragment::schedule_type::waves == 1,
                "mfmafrag: a reduction needs a fragment that one wave holds; store a cooperative one to LDS "
                "and load each wave's rows from there");
  detail::check_whole_wave();
  detail::await_products<Fragment>();
  constexpr auto offsets = slot_offsets<map>();
  constexpr auto slots = projected_slots<map, Kept>();
  const lane_positions<Fragment> position;
  vector_of<Fragment, Kept, T, Shared> result = {};
  MFMAFRAG_UNROLL
  for (int i = 0; i < Fragment::num_elements; ++i) {
    const bool is_padding = position(offsets.items[i]).is_padding;
    T& line = result.x[slots.items[i]];
    if (offsets.items[i].on(other(Kept)) == 0) {
      line = is_padding ? detail::identity_as<T>(identity) : detail::element_as<T>(frag.x[i]);
    } else if (!is_padding) {
      line = combine(line, detail::element_as<T>(frag.x[i]));
    }
  }
  constexpr int lanes = map::value.lane.mask_of(other(Kept));
  constexpr int length = Kept == axis::row ? Fragment::cols : Fragment::rows;
  if constexpr (Shared == sharing::copies && map::value.lane.locate(lanes).on(other(Kept)) < length) {
    detail::combine_lanes<lanes>(result.x, combine);
  } else if constexpr (Shared == sharing::copies) {
    MFMAFRAG_UNROLL
    for (T& line : result.x) line = detail::reduce_lanes<Fragment, other(Kept)>(line, combine);
  }
  return result;
}

template <class Combine, axis Kept, class Fragment>
MFMAFRAG_DEVICE auto reduce_by(const Fragment& frag) {
  return detail::reduce<Kept, sharing::copies>(frag, widened<element_of<Fragment>>(), Combine());
}

/// A run divides the fragment, so it is all padding or has none.
template <unsigned Rows, unsigned Cols, class Fragment, class Combine, class Identity = widened<element_of<Fragment>>>
MFMAFRAG_DEVICE auto reduce_runs(const Fragment& frag, Combine combine, Identity identity = {}) {
  using T = decltype(combine(identity, widened<element_of<Fragment>>()));
  using runs = per_block<Fragment, Rows, Cols, T>;
  detail::check_whole_wave();
  detail::await_products<Fragment>();
  typename runs::type result;
  detail::combine_blocks<map_of<Fragment>, runs::rows, runs::cols>(
      result.x, [&](int i) { return detail::element_as<T>(frag.x[i]); }, combine);
  return result;
}

}  // namespace detail

/// The `per_row` of each row's elements, converted to the type that `combine` returns and combined by it in
/// any order. `identity` must leave any value unchanged. Integers are converted as C++ converts arguments.
///
/// @param frag      A fragment or a vector.
/// @param identity  Where each reduction starts, such as 0 for a sum.
/// @param combine   Takes two values and returns one, in any order and grouping.
template <class Fragment, class Identity, class Combine>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto reduce_rows(const Fragment& frag, Identity identity, Combine combine) {
  return detail::reduce<detail::axis::row, detail::sharing::copies>(frag, identity, combine);
}

/// As `reduce_rows`, for each column.
template <class Fragment, class Identity, class Combine>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto reduce_cols(const Fragment& frag, Identity identity, Combine combine) {
  return detail::reduce<detail::axis::col, detail::sharing::copies>(frag, identity, combine);
}

/// Each row's sum, as a `per_row`.
/// @param frag  A fragment, a vector or a partial reduction.
template <class Fragment>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto row_sum(const Fragment& frag) {
  return detail::reduce_by<detail::arithmetic<'+'>, detail::axis::row>(frag);
}

/// Each row's maximum, as a `per_row`.
template <class Fragment>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto row_max(const Fragment& frag) {
  return detail::reduce_by<detail::extreme<true>, detail::axis::row>(frag);
}

/// Each row's minimum, as a `per_row`.
template <class Fragment>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto row_min(const Fragment& frag) {
  return detail::reduce_by<detail::extreme<false>, detail::axis::row>(frag);
}

/// Each column's sum, as a `per_col`.
template <class Fragment>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto col_sum(const Fragment& frag) {
  return detail::reduce_by<detail::arithmetic<'+'>, detail::axis::col>(frag);
}

/// Each column's maximum, as a `per_col`.
template <class Fragment>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto col_max(const Fragment& frag) {
  return detail::reduce_by<detail::extreme<true>, detail::axis::col>(frag);
}

/// Each column's minimum, as a `per_col`.
template <class Fragment>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto col_min(const Fragment& frag) {
  return detail::reduce_by<detail::extreme<false>, detail::axis::col>(frag);
}

/// A `T` for each `Run` adjacent elements of each row: a fragment with 1 / `Run` of the columns, which is loaded and
/// stored as any other. The maps and the operators repeat each value along its run, which moves nothing.
///
/// @tparam Fragment  The one whose runs these are.
/// @tparam Run       A power of two that divides the fragment's width.
template <class Fragment, unsigned Run, class T = typename Fragment::element_type>
using per_row_run = typename detail::per_block<Fragment, 1, Run, T>::type;

/// As `per_row_run`, for each `Run` adjacent elements of each column of a `Fragment`.
template <class Fragment, unsigned Run, class T = typename Fragment::element_type>
using per_col_run = typename detail::per_block<Fragment, Run, 1, T>::type;

/// The same for each `Run` adjacent elements of a row, as a `per_row_run`.
/// @tparam Run  A power of two that divides the fragment's width.
template <unsigned Run, class Fragment, class Identity, class Combine>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto reduce_rows(const Fragment& frag, Identity identity, Combine combine) {
  return detail::reduce_runs<1, Run>(frag, combine, identity);
}

/// The sum of each `Run` adjacent elements of a row, as a `per_row_run`.
/// @tparam Run  A power of two that divides the fragment's width.
template <unsigned Run, class Fragment>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto row_sum(const Fragment& frag) {
  return detail::reduce_runs<1, Run>(frag, detail::arithmetic<'+'>());
}

/// The maximum of each `Run` adjacent elements of a row, as a `per_row_run`.
/// @tparam Run  A power of two that divides the fragment's width.
template <unsigned Run, class Fragment>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto row_max(const Fragment& frag) {
  return detail::reduce_runs<1, Run>(frag, detail::extreme<true>());
}

/// The minimum of each `Run` adjacent elements of a row, as a `per_row_run`.
/// @tparam Run  A power of two that divides the fragment's width.
template <unsigned Run, class Fragment>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto row_min(const Fragment& frag) {
  return detail::reduce_runs<1, Run>(frag, detail::extreme<false>());
}

/// The same for each `Run` adjacent elements of a column, as a `per_col_run`.
/// @tparam Run  A power of two that divides the fragment's height.
template <unsigned Run, class Fragment, class Identity, class Combine>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto reduce_cols(const Fragment& frag, Identity identity, Combine combine) {
  return detail::reduce_runs<Run, 1>(frag, combine, identity);
}

/// The sum of each `Run` adjacent elements of a column, as a `per_col_run`.
/// @tparam Run  A power of two that divides the fragment's height.
template <unsigned Run, class Fragment>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto col_sum(const Fragment& frag) {
  return detail::reduce_runs<Run, 1>(frag, detail::arithmetic<'+'>());
}

/// The maximum of each `Run` adjacent elements of a column, as a `per_col_run`.
/// @tparam Run  A power of two that divides the fragment's height.
template <unsigned Run, class Fragment>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto col_max(const Fragment& frag) {
  return detail::reduce_runs<Run, 1>(frag, detail::extreme<true>());
}

/// The minimum of each `Run` adjacent elements of a column, as a `per_col_run`.
/// @tparam Run  A power of two that divides the fragment's height.
template <unsigned Run, class Fragment>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto col_min(const Fragment& frag) {
  return detail::reduce_runs<Run, 1>(frag, detail::extreme<false>());
}

/// A `T` for each row of a `Fragment` in each lane that shares it: a reduction that has moved nothing between lanes.
///
/// It is a matrix with a column for each such lane. A loop can add these up, or scale them by a `per_row`,
/// and pay for the lane moves once, in the `row_sum` or `row_max` that finishes it.
template <class Fragment, class T = typename Fragment::element_type>
using partial_per_row = detail::vector_of<Fragment, detail::axis::row, T, detail::sharing::parts>;

/// As `partial_per_row`, for each column.
template <class Fragment, class T = typename Fragment::element_type>
using partial_per_col = detail::vector_of<Fragment, detail::axis::col, T, detail::sharing::parts>;

/// The `partial_per_row` that `reduce_rows` would go on to combine.
/// @param frag, identity, combine  As for `reduce_rows`.
template <class Fragment, class Identity, class Combine>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto partial_reduce_rows(const Fragment& frag, Identity identity, Combine combine) {
  return detail::reduce<detail::axis::row, detail::sharing::parts>(frag, identity, combine);
}

/// The `partial_per_col` that `reduce_cols` would go on to combine.
template <class Fragment, class Identity, class Combine>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto partial_reduce_cols(const Fragment& frag, Identity identity, Combine combine) {
  return detail::reduce<detail::axis::col, detail::sharing::parts>(frag, identity, combine);
}

namespace this_wave {

/// The sum of all lanes' values, in a fixed order. All lanes must call it together, and each gets the result.
/// @param value  This lane's: a `float`, a `double` or an `int`, which wraps.
template <class T>
MFMAFRAG_DEVICE T sum(T value) {
  static_assert(detail::is_same<T, float> || detail::is_same<T, double> || detail::is_same<T, int>,
                "mfmafrag: this_wave::sum takes a float, a double or an int");
  detail::check_whole_wave();
  T values[] = {value};
  detail::combine_lanes<detail::wave_size - 1>(values, detail::arithmetic<'+'>());
  return values[0];
}

}  // namespace this_wave

}  // namespace mfmafrag
