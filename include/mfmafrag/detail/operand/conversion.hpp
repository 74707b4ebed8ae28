// Converts a lane's elements to another type, two at a time where the target has an instruction for that.
// Every route gives what `convert_value` gives, but for the sign and payload of a NaN.
#pragma once

#include "../../types.hpp"
#include "../device/relayout.hpp"
#include "widen.hpp"

namespace mfmafrag::detail {

/// Through `float`, which must hold `From` exactly.
template <class To, class From>
MFMAFRAG_DEVICE void convert_pair(To* to, const From* from) {
  array<float, 2> wide;
  if constexpr (widens_pairs<format_of<From>>) {
    unsigned short bytes;
    detail::copy_bytes(&bytes, from, sizeof(bytes));
    wide = detail::widen_pair<format_of<From>>(bytes);
  } else {
    wide = {{detail::exact_value(from[0]), detail::exact_value(from[1])}};
  }
  if constexpr (narrows_pairs<format_of<To>>) {
    const unsigned pair = detail::narrow_pair<format_of<To>>(wide[0], wide[1]);
    detail::copy_bytes(to, &pair, 2 * sizeof(To));
  } else {
    to[0] = mfmafrag::convert_value<To>(wide[0]);
    to[1] = mfmafrag::convert_value<To>(wide[1]);
  }
}

template <class To, class From, int Count>
MFMAFRAG_DEVICE void convert_each(To (&to)[Count], const From (&from)[Count]) {
  constexpr bool in_pairs = format_of<To> != format_of<From> &&
                            is_same<decltype(detail::exact_value(from[0])), float> &&
                            (widens_pairs<format_of<From>> || narrows_pairs<format_of<To>>);
  if constexpr (in_pairs) {
    MFMAFRAG_UNROLL
    for (int i = 0; i + 1 < Count; i += 2) detail::convert_pair(to + i, from + i);
  }
  MFMAFRAG_UNROLL
  for (int i = in_pairs ? Count / 2 * 2 : 0; i < Count; ++i) to[i] = mfmafrag::convert_value<To>(from[i]);
}

template <class To, class From, int Count>
MFMAFRAG_DEVICE void convert_elements(To (&to)[Count], const From (&from)[Count]) {
  if constexpr (bits_of(format_of<From>) == 8 && widens_codes<format_of<From>, format_of<To>>) {
    detail::widen_codes<format_of<From>>(to, detail::to_words(from));
  } else {
    detail::convert_each(to, from);
  }
}

/// Whole registers change their order for free, and parts of one do not. So values that are about to be
/// packed first take the order that the next step wants, `Wanted`, whose lanes are those of `Map`.
template <class To, class From, class Map, class Wanted>
using converted_map = conditional<(sizeof(To) < 4 && sizeof(From) >= 4), Wanted, Map>;

/// Converts the elements that `Map` holds, and leaves them as `Ordered` holds them.
template <class Map, class Ordered, class To, class From>
MFMAFRAG_DEVICE void convert_in_order(To (&to)[slots_of<Ordered>], const From (&from)[slots_of<Map>]) {
  if constexpr (is_same<Map, Ordered>) {
    detail::convert_elements(to, from);
  } else {
    From ordered[slots_of<Ordered>];
    detail::from_words(ordered, detail::reorder<Map, Ordered, sizeof(From)>(detail::to_words(from)));
    detail::convert_elements(to, ordered);
  }
}

}  // namespace mfmafrag::detail
