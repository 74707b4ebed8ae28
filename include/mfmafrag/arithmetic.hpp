/// @file
/// `+`, `-`, `*` and `/`, element by element, on the operands that `map_elements` takes.
///
/// Elements are widened to `float`, `double` or a 32-bit integer, whose overflow wraps. The result has the
/// operands' element type, to which it is converted as by `convert_value`, or the widened type if theirs
/// differ. A plain value adopts the other operand's type, except that an integer with a float gives `float`.
/// Integer division is undefined where C++'s is.
#pragma once

#include "elementwise.hpp"

namespace mfmafrag {
namespace detail {

template <class T>
using widened = decltype(detail::exact_value(T()));

/// A plain value may have any type that converts to a number. It is an integer if it has a remainder.
template <class T, class = void>
inline constexpr bool is_floating = true;
template <class T>
inline constexpr bool is_floating<T, decltype(void(T() % 1))> =
    format_of<T> != number_format::none && !is_integer(format_of<T>);

/// `exact_value` makes a `double` of a 64-bit integer, which would then not wrap.
template <class Wide, class T>
MFMAFRAG_DEVICE Wide widen(T value) {
  if constexpr (is_floating<T>) return static_cast<Wide>(detail::exact_value(value));
  if constexpr (!is_floating<T>) return static_cast<Wide>(value);
}

template <char Symbol>
struct arithmetic {
  template <class T>
  MFMAFRAG_DEVICE T operator()(T a, T b) const {
    using wrapping = conditional<is_floating<T>, T, unsigned>;
    const auto left = static_cast<wrapping>(a), right = static_cast<wrapping>(b);
    if constexpr (Symbol == '+') return static_cast<T>(left + right);
    if constexpr (Symbol == '-') return static_cast<T>(left - right);
    if constexpr (Symbol == '*') return static_cast<T>(left * right);
    if constexpr (Symbol == '/') return a / b;
  }
};

/// The element type that `Operand` brings to an operation with `Other`.
template <class Operand, class Other>
using element_beside =
    conditional<kind_of<Operand> != operand_kind::value, element_of<Operand>,
                conditional<is_floating<Operand> && !is_floating<element_of<Other>>, float, element_of<Other>>>;

template <class Left, class Right>
struct arithmetic_types {
  using left = element_beside<Left, Right>;
  using right = element_beside<Right, Left>;
  using wide = decltype(widened<left>() + widened<right>());
  using result = conditional<format_of<left> == format_of<right>, left, wide>;
};

template <class Left, class Right>
using arithmetic_result = result_of<typename arithmetic_types<Left, Right>::result, Left, Right>;

template <class T, char Symbol, class Left, class Right>
MFMAFRAG_DEVICE result_of<T, Left, Right> combine(const Left& a, const Right& b) {
  using wide = typename arithmetic_types<Left, Right>::wide;
  return detail::map_into<result_of<T, Left, Right>>(
      [](element_position /*at*/, element_of<Left> left, element_of<Right> right) {
        return arithmetic<Symbol>()(detail::widen<wide>(left), detail::widen<wide>(right));
      },
      a, b);
}

template <char Symbol, class Left, class Right>
MFMAFRAG_DEVICE Left& combine_in_place(Left& a, const Right& b) {
  static_assert(kind_of<Left> >= kind_of<Right>, "mfmafrag: the result does not fit the left operand; swap the two");
  const auto result = detail::combine<element_of<Left>, Symbol>(a, b);
  MFMAFRAG_UNROLL
  for (int i = 0; i < Left::num_elements; ++i) a.x[i] = result.x[i];
  return a;
}

template <class... Operands>
using unless_plain_values = char[((kind_of<Operands> != operand_kind::value) || ...) ? 1 : -1];

}  // namespace detail

/// @cond
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is an operator.
#define MFMAFRAG_OPERATOR(symbol)                                                                        \
  template <class Left, class Right, class = detail::unless_plain_values<Left, Right>>                   \
  [[nodiscard]] MFMAFRAG_DEVICE detail::arithmetic_result<Left, Right> operator symbol(const Left& a,    \
                                                                                       const Right& b) { \
    return detail::combine<typename detail::arithmetic_types<Left, Right>::result, #symbol[0]>(a, b);    \
  }                                                                                                      \
  template <class Left, class Right, class = detail::unless_plain_values<Left>>                          \
  MFMAFRAG_DEVICE Left& operator symbol## = (Left & a, const Right& b) {                                 \
    return detail::combine_in_place<#symbol[0]>(a, b);                                                   \
  }
// NOLINTEND(bugprone-macro-parentheses)
MFMAFRAG_OPERATOR(+)
MFMAFRAG_OPERATOR(-)
MFMAFRAG_OPERATOR(*)
MFMAFRAG_OPERATOR(/)
#undef MFMAFRAG_OPERATOR
/// @endcond

/// The `Fragment` whose element (i, j) is `of_rows[i] * of_cols[j]`. See `outer_map`.
///
/// @tparam Fragment  The result.
/// @param of_rows  A `per_row` of the fragment's height.
/// @param of_cols  A `per_col` of its width.
template <class Fragment, class OfRows, class OfCols>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE Fragment outer_product(const OfRows& of_rows, const OfCols& of_cols) {
  using wide = typename detail::arithmetic_types<OfRows, OfCols>::wide;
  return mfmafrag::outer_map<Fragment>(
      of_rows, of_cols, [](detail::element_of<OfRows> left, detail::element_of<OfCols> right) {
        return detail::arithmetic<'*'>()(detail::widen<wide>(left), detail::widen<wide>(right));
      });
}

/// Negates each element.
/// @param operand  A fragment or a vector.
template <class Operand, class = detail::unless_plain_values<Operand>>
[[nodiscard]] MFMAFRAG_DEVICE detail::arithmetic_result<Operand, int> operator-(const Operand& operand) {
  return operand * -1;
}

}  // namespace mfmafrag
