/// @file
/// Calling a function for the elements of one fragment, or of several.
///
/// An operand is a fragment, a vector or a plain value. The first fragment, or else the first vector, gives
/// the shape. Other fragments need the same rows and columns. Vectors, plain values and the values of runs are repeated
/// to fill them. Elements move between lanes only for an operand of another use or scheduler, or for an A or B
/// whose elements have another size. The function is never called for padding. A map calls it for each of
/// gfx11's duplicates too, and they must get the same value.
#pragma once

#include "coordinates.hpp"
#include "detail/operand/derived_fragment.hpp"
#include "transform.hpp"
#include "vector.hpp"

namespace mfmafrag {
namespace detail {

/// In the order in which they give the result its shape.
enum class operand_kind { value, vector, partial_vector, runs, matrix };

template <class Operand, class = void>
struct operand_traits {
  static constexpr operand_kind kind = operand_kind::value;
  using element = Operand;
};
template <class Fragment>
struct operand_traits<Fragment, decltype(void(Fragment::k), void(typename Fragment::schedule_type()))> {
  using from = derivation<typename Fragment::schedule_type>;
  static constexpr operand_kind kind = from::run_rows * from::run_cols > 1 ? operand_kind::runs : operand_kind::matrix;
  using element = typename Fragment::element_type;
  static_assert(bits_of(format_of<element>) == 8 * sizeof(element),
                "mfmafrag: packed, scaled and sparse fragments are only multiplied and stored; load the values into a "
                "fragment of a plain element type to compute with them");
  template <class T>
  using with = fragment<typename Fragment::use_type, Fragment::m, Fragment::n, Fragment::k, T,
                        typename Fragment::layout_type, typename Fragment::schedule_type>;
};
template <class Use, unsigned Length, class Element, class Schedule>
struct operand_traits<fragment_vector<Use, Length, Element, Schedule>, void> {
  template <class T>
  using with = fragment_vector<Use, Length, T, Schedule>;
  static constexpr operand_kind kind =
      vector_axis<with<Element>> == axis::none ? operand_kind::partial_vector : operand_kind::vector;
  using element = Element;
};

template <class Operand>
inline constexpr operand_kind kind_of = operand_traits<Operand>::kind;
template <class Operand>
using element_of = typename operand_traits<Operand>::element;

template <class First, class... Rest>
struct shape_among {
  static_assert(kind_of<First> != operand_kind::value, "mfmafrag: one operand must be a fragment or a vector");
  using type = First;
};
template <class First, class Second, class... Rest>
struct shape_among<First, Second, Rest...>
    : shape_among<conditional<(kind_of<Second> > kind_of<First>), Second, First>, Rest...> {};

template <class... Operands>
using shape_of = typename shape_among<Operands...>::type;

template <class T, class... Operands>
using result_of = typename operand_traits<shape_of<Operands...>>::template with<T>;

/// How many of the shape's rows and columns each element of a fragment fills: more than one if it stands for a run.
template <class Shape, class Operand>
MFMAFRAG_CONSTEXPR coordinate repeats() {
  using run = derivation<typename Operand::schedule_type>;
  using own = derivation<typename Shape::schedule_type>;
  if (Operand::rows == Shape::rows && Operand::cols == Shape::cols) return {1, 1};
  return {larger(run::run_rows / own::run_rows, 1), larger(run::run_cols / own::run_cols, 1)};
}

template <class Shape, class Operand>
MFMAFRAG_CONSTEXPR bool fills() {
  constexpr axis kept = vector_axis<Operand>;
  constexpr coordinate each = repeats<Shape, Operand>();
  return (kept == axis::col || Operand::rows * each.row == Shape::rows) &&
         (kept == axis::row || Operand::cols * each.col == Shape::cols) &&
         (kept != axis::none || kind_of<Operand> == kind_of<Shape> || kind_of<Operand> == operand_kind::runs);
}

/// For each slot of `Map`, the slot that fills it.
template <class Map, axis Kept, int Rows, int Cols>
MFMAFRAG_CONSTEXPR auto slots_filled_from() {
  if constexpr (Kept != axis::none) {
    return projected_slots<Map, Kept>();
  } else if constexpr (Rows * Cols > 1) {
    return coarse_slots<Map, Rows, Cols>();
  } else {
    array<int, slots_of<Map>> slots = {};
    for (int i = 0; i < slots_of<Map>; ++i) slots[i] = i;
    return slots;
  }
}

/// The compiler does to a whole register what a map does to each of its bytes, such as a shift and a mask, if it sees
/// them taken out of a word and put into one.
template <bool InWords, class T, int Count>
MFMAFRAG_DEVICE void copy_elements(T (&to)[Count], const T (&from)[Count]) {
  if constexpr (InWords && sizeof(T) == 1 && Count % 4 == 0) {
    const auto whole = detail::to_words(from);
    MFMAFRAG_UNROLL
    for (int i = 0; i < Count; ++i) to[i] = detail::bit_cast<T>(static_cast<unsigned char>(whole[i / 4] >> i % 4 * 8));
  } else {
    MFMAFRAG_UNROLL
    for (int i = 0; i < Count; ++i) to[i] = from[i];
  }
}

/// The operand's element for each of the running lane's slots in `Shape`.
template <class Shape, bool InWords = false, class Operand>
MFMAFRAG_DEVICE array<element_of<Operand>, Shape::num_elements> spread(const Operand& operand) {
  using T = element_of<Operand>;
  array<T, Shape::num_elements> values;
  if constexpr (kind_of<Operand> == operand_kind::value) {
    MFMAFRAG_UNROLL
    for (T& value : values.items) value = operand;
  } else {
    static_assert(fills<Shape, Operand>(),
                  "mfmafrag: the operands' shapes differ. Fragments need the same rows and columns, a per_row "
                  "their rows and a per_col their columns; reduce partial results before applying them");
    static_assert(is_same<usual_schedule<Shape>, usual_schedule<Operand>> ||
                      !(Shape::schedule_type::cooperative || Operand::schedule_type::cooperative),
                  "mfmafrag: the same waves must hold all operands; give them one scheduler");
    constexpr axis kept = vector_axis<Operand>;
    constexpr coordinate each = repeats<Shape, Operand>();
    using wanted = conditional<
        kept != axis::none, projected_map<map_of<Shape>, kept>,
        conditional<each == coordinate{1, 1}, map_of<Shape>, coarse_map<map_of<Shape>, each.row, each.col>>>;
    T held[slots_of<wanted>];
    if constexpr (map_of<Operand>::value == wanted::value) {
      detail::copy_elements<InWords>(held, operand.x);
    } else {
      detail::from_words(held, detail::relayout<map_of<Operand>, wanted, sizeof(T)>(detail::to_words(operand.x)));
    }
    constexpr auto slots = slots_filled_from<map_of<Shape>, kept, each.row, each.col>();
    MFMAFRAG_UNROLL
    for (int i = 0; i < Shape::num_elements; ++i) values.items[i] = held[slots.items[i]];
  }
  return values;
}

/// Calls `visit(slot, position, value...)` for each slot that is not padding.
template <class Shape, class Visit, class... Values>
MFMAFRAG_DEVICE void visit_slots(Visit visit, const Values&... values) {
  constexpr auto offsets = slot_offsets<map_of<Shape>>();
  const lane_positions<Shape> position;
  MFMAFRAG_UNROLL
  for (int i = 0; i < Shape::num_elements; ++i) {
    const element_position at = position(offsets.items[i]);
    if (!at.is_padding) visit(i, at, values.items[i]...);
  }
}

/// Whether a map had better be done where its operands are, so that it is the narrower results that change lanes.
template <class Result, class Shape>
MFMAFRAG_CONSTEXPR bool moves_results() {
  return bytes_of<Result> < bytes_of<Shape> && !(map_of<Result>::value.lane == map_of<Shape>::value.lane) &&
         kind_of<Shape> == operand_kind::matrix && !Shape::schedule_type::cooperative;
}

/// The `Result` whose elements are `function(position, element...)`, converted as by `convert_value`.
template <class Result, class Function, class... Operands>
MFMAFRAG_DEVICE Result map_into(Function function, const Operands&... operands) {
  using T = element_of<Result>;
  using shape = conditional<moves_results<Result, shape_of<Operands...>>(), shape_of<Operands...>, Result>;
  constexpr int count = shape::num_elements;
  // Floats are narrowed in pairs, but not to f16: one at a time, the compiler may do the arithmetic itself in f16.
  constexpr bool narrows = is_same<decltype(function(element_position(), element_of<Operands>()...)), float> &&
                           sizeof(T) < 4 && format_of<T> != number_format::f16;
  // See `copy_elements`. nvcc does better without.
  constexpr bool in_words = !narrows && sizeof(T) == 1 && count % 4 == 0 && !is_nvidia(current_isa);
  detail::await_products<Operands...>();
  conditional<narrows, float, conditional<in_words, unsigned, T>> found[in_words ? count / 4 : count] = {};
  detail::visit_slots<shape>(
      [&](int i, element_position at, const element_of<Operands>&... values) {
        const auto value = mfmafrag::convert_value<conditional<narrows, float, T>>(function(at, values...));
        if constexpr (in_words)
          found[i / 4] |= static_cast<unsigned>(detail::bit_cast<unsigned char>(value)) << i % 4 * 8;
        if constexpr (!in_words) found[i] = value;
      },
      detail::spread<shape, in_words>(operands)...);

  T held[count];
  if constexpr (in_words) {
    detail::from_words(held, detail::to_words(found));
  } else {
    detail::convert_each(held, found);
  }
  Result result;
  if constexpr (in_words || !is_same<shape, Result>) {
    detail::from_words(result.x, detail::relayout<map_of<shape>, map_of<Result>, sizeof(T)>(detail::to_words(held)));
  } else {
    detail::copy_elements<false>(result.x, held);
  }
  return result;
}

}  // namespace detail

/// The fragment, or vector, of `function(element...)`. Its element type is the one that `function` returns.
/// @param function  Takes one element of each operand.
/// @param operands  Fragments of one shape, their vectors, or plain values.
template <class Function, class... Operands>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto map_elements(Function function, const Operands&... operands) {
  using T = decltype(function(detail::element_of<Operands>()...));
  return detail::map_into<detail::result_of<T, Operands...>>(
      [&](element_position /*at*/, const detail::element_of<Operands>&... values) { return function(values...); },
      operands...);
}

/// The fragment, or vector, of `function(element..., row, col)`.
template <class Function, class... Operands>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto map_with_coordinates(Function function, const Operands&... operands) {
  using T = decltype(function(detail::element_of<Operands>()..., 0, 0));
  return detail::map_into<detail::result_of<T, Operands...>>(
      [&](element_position at, const detail::element_of<Operands>&... values) {
        return function(values..., at.row, at.col);
      },
      operands...);
}

/// The `Fragment` whose element (i, j) is `function(of_rows[i], of_cols[j])`, converted as by `convert_value`. With the
/// fragment's own vectors, nothing moves between lanes.
///
/// @tparam Fragment  The result.
/// @param of_rows   A `per_row` of the fragment's height.
/// @param of_cols   A `per_col` of its width.
/// @param function  Combines a row's value and a column's.
template <class Fragment, class OfRows, class OfCols, class Function>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE Fragment outer_map(const OfRows& of_rows, const OfCols& of_cols, Function function) {
  static_assert(detail::vector_axis<OfRows> == detail::axis::row && detail::vector_axis<OfCols> == detail::axis::col,
                "mfmafrag: an outer product takes a per_row and then a per_col");
  return detail::map_into<Fragment>([&](element_position /*at*/, detail::element_of<OfRows> left,
                                        detail::element_of<OfCols> right) { return function(left, right); },
                                    of_rows, of_cols);
}

/// Calls `function(element..., row, col)` for each element in just one lane, as atomic updates need.
template <class Function, class... Operands>
MFMAFRAG_DEVICE void for_each_element(Function function, const Operands&... operands) {
  using shape = detail::shape_of<Operands...>;
  detail::await_products<Operands...>();
  detail::visit_slots<shape>(
      [&](int /*slot*/, element_position at, const detail::element_of<Operands>&... values) {
        if (!at.is_duplicate) function(values..., at.row, at.col);
      },
      detail::spread<shape>(operands)...);
}

/// Whether `predicate(element...)` holds anywhere. All lanes get the same answer, so they may branch on it.
/// @param predicate  Takes one element of each operand, and returns a `bool`.
template <class Predicate, class... Operands>
[[nodiscard]] MFMAFRAG_DEVICE bool any_element(Predicate predicate, const Operands&... operands) {
  using shape = detail::shape_of<Operands...>;
  static_assert(shape::schedule_type::waves == 1,
                "mfmafrag: any_element needs a fragment that one wave holds, not a cooperative one");
  detail::check_whole_wave();
  detail::await_products<Operands...>();
  bool found = false;
  detail::visit_slots<shape>([&](int /*slot*/, element_position /*at*/,
                                 const detail::element_of<Operands>&... values) { found |= predicate(values...); },
                             detail::spread<shape>(operands)...);
  return detail::any_lane(found);
}

/// Two to the power `x` in one instruction, for softmax and activations. It is off by at most two units in
/// the last place, and results below 2^-126 are zero.
///
/// @param x  The exponent.
MFMAFRAG_DEVICE float fast_exp2(float x) { return detail::approximate_exp2(x); }

}  // namespace mfmafrag
