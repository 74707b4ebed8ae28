// Converts a lane's elements to another type, two at a time where the target has an instruction for that.
// Every route gives what `convert_value` gives, but for the sign and payload of a NaN.
#pragma once

#include "../../types.hpp"
#include "../device/relayout.hpp"
#include "widen.hpp"

namespace mfmafrag::detail {

/// A float as an integer of 8 bits or fewer, in the lowest bits, without a branch. Adding 1.5 * 2^23 leaves it there,
/// rounded.
template <number_format Format>
MFMAFRAG_DEVICE unsigned integer_code(float value) {
  constexpr float lowest = is_unsigned(Format) ? 0 : -(1 << (bits_of(Format) - 1));
  constexpr float highest = lowest + (1 << bits_of(Format)) - 1;
  return detail::bit_cast<unsigned>(fminf(fmaxf(is_nan(value) ? 0 : value, lowest), highest) + 0x1.8p23F);
}

template <class T>
inline constexpr bool is_byte_integer = is_integer(format_of<T>) && bits_of(format_of<T>) == 8;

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
  } else if constexpr (is_byte_integer<To>) {
    to[0] = static_cast<To>(detail::integer_code<format_of<To>>(wide[0]));
    to[1] = static_cast<To>(detail::integer_code<format_of<To>>(wide[1]));
  } else {
    to[0] = mfmafrag::convert_value<To>(wide[0]);
    to[1] = mfmafrag::convert_value<To>(wide[1]);
  }
}

template <class To, class From, int Count>
MFMAFRAG_DEVICE void convert_each(To (&to)[Count], const From (&from)[Count]) {
  constexpr bool in_pairs = format_of<To> != format_of<From> &&
                            is_same<decltype(detail::exact_value(from[0])), float> &&
                            (widens_pairs<format_of<From>> || narrows_pairs<format_of<To>> || is_byte_integer<To>);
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

/// The upper halves of floats. `ToNearest` first adds half of bf16's last place, and as a float, which keeps NaN and
/// the infinities as they are.
template <bool ToNearest, class To, int Count>
MFMAFRAG_DEVICE void cut_to_bf16(To (&to)[Count], const float (&from)[Count]) {
  const auto raised = [&](int i) {
    const float value = from[smaller(i, Count - 1)];
    return ToNearest ? fmaf(detail::bit_cast<float>(detail::bit_cast<unsigned>(value) & 0xff800000), 0x1p-8F, value)
                     : value;
  };
  words<divide_up(Count, 2)> pairs;
  MFMAFRAG_UNROLL
  for (int i = 0; i < Count; i += 2) pairs[i / 2] = upper_halves(raised(i), raised(i + 1));
  detail::from_words(to, pairs);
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
