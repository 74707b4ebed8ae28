// The one path of every store of a fragment. Only dense matrices, of one plane, are stored.
#pragma once

#include "await.hpp"
#include "load.hpp"

namespace mfmafrag::detail {

/// The counterpart of `load`.
template <class Layout, class Lines, class Fragment, class Bounds>
MFMAFRAG_DEVICE void store(const Lines& lines, const Fragment& frag, Bounds part) {
  using view = oriented<Fragment, Layout>;
  using element = typename Fragment::element_type;
  using stored = typename Lines::element;
  using only_plane = first_plane<stored>;
  using memory = decltype(lines.template memory_of<only_plane>());
  static_assert(!is_encoded<stored>, "mfmafrag: 4-bit, scaled and sparse data is only read; encode.hpp makes it");
  static_assert(is_encoded<stored> || is_same<typename memory::element, stored>,
                "mfmafrag: the pointer is const in a store; cast it");
  detail::refuse_bytes_as_floats<stored, element>();
  if (!Fragment::schedule_type::takes_part()) return;
  detail::await_products<Fragment>();

  using own = oriented_map<Fragment, Layout>;
  using map = converted_map<stored, element, own, addresses_of<plan_for<own, memory, access_use::partial>>>;
  registers<map, sizeof(stored)> held;
  if constexpr (format_of<stored> == format_of<element>) {
    held = detail::to_words(frag.x);
  } else {
    stored elements[Fragment::num_elements];
    detail::convert_in_order<own, map>(elements, frag.x);
    held = detail::to_words(elements);
  }

  synchronize_wave();  // Other lanes may have yet to read what this one overwrites.
  // Unqualified, so that a tile's own overload is found.
  store_plane<map, presence_of<own, only_plane, view, Bounds>>(
      lines.template memory_of<only_plane>(), Fragment::schedule_type::wave_index(), view::limit(part), held);
  synchronize_wave();
}

}  // namespace mfmafrag::detail
