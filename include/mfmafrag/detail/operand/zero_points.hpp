// A load that takes zero points off unsigned codes. Widening subtracts a constant anyway, so they cost little or
// nothing.
#pragma once

#include "encoded_fragment.hpp"

namespace mfmafrag::detail {

/// Whether each two slots hold neighbours along a line, and the codes widen a register at a time.
template <class Fragment, class Layout, class Stored>
inline constexpr bool widens_in_pairs =
    widens_codes<format_of<Stored>, format_of<typename Fragment::element_type>> &&
    oriented_map<Fragment, Layout>::value.element.bit(1) == cols(2, 1) && Fragment::num_elements % 2 == 0;

/// As `load`, less `zero_point_of(slot)`, which is the same for two neighbours along a line.
template <class Layout, class Fragment, class Lines, class Bounds, class ZeroPointOf>
MFMAFRAG_DEVICE void load_less_zero_points(Fragment& frag, const Lines& lines, Bounds part, ZeroPointOf zero_point_of) {
  using stored = typename Lines::element;
  using codes = first_plane<stored>;
  using map = typename list_item<0, typename wanted_maps<Fragment, Layout, stored>::type>::type;
  static_assert(!device_pass || widens_in_pairs<Fragment, Layout, stored>);
  const coordinate limit = oriented<Fragment, Layout>::limit(part);
  detail::check_granule<stored>(limit.col);
  const auto held = detail::fetch_plane<Layout, Fragment, codes, map, Bounds>(
      lines.template memory_of<codes>(), Fragment::schedule_type::wave_index(), codes::units(limit), zero_outside());
  detail::widen_codes<format_of<stored>>(frag.x, held, zero_point_of);
}

}  // namespace mfmafrag::detail
