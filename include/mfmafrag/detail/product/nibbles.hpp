// The quickest way from 4-bit integers to 16-bit floats. It gives them too small by a power of two, which a product
// can make up for in its sums.
//
// A byte with a zero above it is a subnormal float, or nearly, whose value is in proportion to the byte. So a nibble
// need only be masked where it lies, and one multiply-add scales it and takes its zero point off. But no float is large
// enough to scale it all the way.
#pragma once

#include "../operand/encoded_fragment.hpp"

namespace mfmafrag::detail {

template <number_format From, number_format To>
inline constexpr bool widens_shrunk =
    always_keeps_subnormal_pairs && bits_of(From) == 4 && is_integer(From) && bits_of(To) == 16;

/// The least subnormal number times the greatest power of two is the inverse of this.
MFMAFRAG_CONSTEXPR float shrinkage(number_format to) { return to == number_format::f16 ? 512 : 64; }

/// The two codes in a register's byte `Byte`, less `zero`.
template <number_format From, number_format To, int Byte>
MFMAFRAG_DEVICE unsigned shrunk_pair(unsigned codes, unsigned zero) {
  constexpr unsigned greatest = To == number_format::f16 ? 0x7800 : 0x7f00,
                     a_sixteenth_of_it = To == number_format::f16 ? 0x6800 : 0x7d00, minus = 0x8000;
  codes ^= own_zero_point<From>::flips;
  const unsigned pair = bytes_as_halves<Byte>(codes & 0x0f0f0f0f, codes & 0xf0f0f0f0);
  return multiply_add_pairs<To>(pair, a_sixteenth_of_it << 16 | greatest,
                                multiply_add_pairs<To>(zero * 0x10001, (minus | greatest) * 0x10001, 0));
}

/// `Map` with each line's slots together, as their codes are in memory.
template <class Map>
struct line_by_line {
  static constexpr layout value = {followed_by(Map::value.element.only(axis::col), Map::value.element.only(axis::row)),
                                   Map::value.lane};
};

/// Loads a col_major B from a tile. `zero_point_of(i)` is that of the lane's i-th column.
template <class Fragment, class Lines, class ZeroPointOf>
MFMAFRAG_DEVICE void load_shrunk(Fragment& frag, const Lines& lines, ZeroPointOf zero_point_of) {
  using codes = first_plane<typename Lines::element>;
  using map = oriented_map<Fragment, col_major>;
  using in_memory = line_by_line<map>;
  constexpr number_format from = format_of<typename Lines::element>, to = format_of<typename Fragment::element_type>;
  constexpr int of_column = map::value.element.size(axis::col);
  static_assert(!device_pass || map::value.run(axis::col) % 8 == 0);

  const auto held = detail::fetch_plane<col_major, Fragment, codes, bytes_map<in_memory, 4>, unbounded>(
      lines.template memory_of<codes>(), 0, codes::units(oriented<Fragment, col_major>::limit(unbounded())),
      zero_outside());
  registers<map, 2> wide;
  MFMAFRAG_UNROLL
  for (int i = 0; i < slots_of<map> / 8; ++i) {
    const unsigned zero = zero_point_of(8 * i / of_column);
    wide[4 * i] = shrunk_pair<from, to, 0>(held[i], zero);
    wide[4 * i + 1] = shrunk_pair<from, to, 1>(held[i], zero);
    wide[4 * i + 2] = shrunk_pair<from, to, 2>(held[i], zero);
    wide[4 * i + 3] = shrunk_pair<from, to, 3>(held[i], zero);
  }
  detail::from_words(frag.x, detail::reorder<in_memory, map, 2>(wide));
}

}  // namespace mfmafrag::detail
