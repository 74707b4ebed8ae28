// The one path of every store of a fragment: make the planes of it, and then write each.
#pragma once

#include "await.hpp"
#include "load.hpp"

namespace mfmafrag::detail {

/// The counterpart of `reading`: how a fragment of dense elements becomes the planes of a matrix of `Stored`.
/// `write(slots, put)` calls `put(held...)` with the registers of each plane, in the layouts `maps`.
/// `Map` is the fragment's own layout, oriented, and `Memory` that of the first plane.
template <class Stored, class Element, class Map, class Memory>
struct writing {
  using map = converted_map<Stored, Element, Map, addresses_of<plan_for<Map, Memory, access_use::partial>>>;
  using maps = type_list<map>;

  template <class Put>
  static MFMAFRAG_DEVICE void write(const Element (&slots)[slots_of<Map>], Put put) {
    if constexpr (format_of<Stored> == format_of<Element>) {
      put(detail::to_words(slots));
    } else {
      Stored elements[slots_of<Map>];
      detail::convert_in_order<Map, map>(elements, slots);
      put(detail::to_words(elements));
    }
  }
};

/// Stores a fragment's planes, whose registers have the layouts `Maps`.
template <class Layout, class Fragment, class Maps, class Lines, class Bounds,
          class Planes = planes_of<typename Lines::element>>
struct plane_writer;
template <class Layout, class Fragment, class... Maps, class Lines, class Bounds, class... Planes>
struct plane_writer<Layout, Fragment, type_list<Maps...>, Lines, Bounds, type_list<Planes...>> {
  const Lines& lines;
  Bounds part;

  template <class... Held>
  MFMAFRAG_DEVICE void operator()(const Held&... held) const {
    using view = oriented<Fragment, Layout>;
    constexpr int granule = encoding<typename Lines::element>::granule;
    if constexpr (granule > 1) detail::check_granule<typename Lines::element>(view::limit(part).col);
    synchronize_wave();  // Other lanes may have yet to read what this one overwrites.
    // Unqualified, so that a tile's own overload is found.
    (store_plane<Maps, presence_of<Maps, Planes, view, Bounds>, Planes::units(granule)>(
         lines.template memory_of<Planes>(), Fragment::schedule_type::wave_index(), Planes::units(view::limit(part)),
         held),
     ...);
    synchronize_wave();
  }
};

/// The counterpart of `load`.
template <class Layout, class Lines, class Fragment, class Bounds>
MFMAFRAG_DEVICE void store(const Lines& lines, const Fragment& frag, Bounds part) {
  using element = typename Fragment::element_type;
  using stored = typename Lines::element;
  using memory = decltype(lines.template memory_of<first_plane<stored>>());
  constexpr bool is_writable = is_same<typename memory::element, remove_const<typename memory::element>>;
  constexpr bool as_it_is = is_same<element, stored> && is_same<Layout, typename Fragment::layout_type>;
  constexpr bool has_whole_lines = oriented<Fragment, Layout>::width % encoding<stored>::granule == 0;
  constexpr bool has_waves = !is_encoded<stored> || !Fragment::schedule_type::cooperative;
  static_assert(is_writable || is_encoded<stored>, "mfmafrag: the pointer is const in a store; cast it");
  static_assert(is_writable || !is_encoded<stored>,
                "mfmafrag: what this pointer points to is only read; store through a writable_packed_pointer or a "
                "writable_scaled_pointer, and make sparse data with encode.hpp");
  static_assert(as_it_is || !is_encoded<element>,
                "mfmafrag: a 4-bit or scaled fragment is stored only as its own element type, in its own layout");
  static_assert(has_whole_lines,
                "mfmafrag: two 4-bit values share a byte and 32 scaled ones a scale, so the fragment's lines must "
                "have a length that is a multiple of that");
  static_assert(has_waves, "mfmafrag: 4-bit and scaled data is stored from a fragment that one wave holds");
  detail::refuse_bytes_as_floats<stored, element>();
  if (!Fragment::schedule_type::takes_part()) return;

  if constexpr (is_writable && has_whole_lines && has_waves && !is_encoded<element>) {
    using writer = writing<stored, element, oriented_map<Fragment, Layout>, memory>;
    detail::await_products<Fragment>();
    writer::write(frag.x, plane_writer<Layout, Fragment, typename writer::maps, Lines, Bounds>{lines, part});
  } else if constexpr (is_writable && is_encoded<element> && as_it_is) {
    frag.with_planes(plane_writer<Layout, Fragment, typename Fragment::plane_maps, Lines, Bounds>{lines, part});
  }
}

/// A store in a layout that is known at run time. Packed and scaled data may suit a fragment in just one of the two.
template <class Lines, class Fragment, class Bounds>
MFMAFRAG_DEVICE void store(const Lines& lines, const Fragment& frag, layout_t layout, Bounds part) {
  constexpr int granule = encoding<typename Lines::element>::granule;
  constexpr bool is_free = !is_encoded<typename Fragment::element_type>;
  constexpr bool by_rows = is_free ? Fragment::cols % granule == 0 : is_same<typename Fragment::layout_type, row_major>;
  constexpr bool by_cols = is_free ? Fragment::rows % granule == 0 : !by_rows;
  if constexpr (by_rows && by_cols) {
    if (layout == mem_row_major) return detail::store<row_major>(lines, frag, part);
    detail::store<col_major>(lines, frag, part);
  } else {
    require(layout == (by_cols ? mem_col_major : mem_row_major),
            "mfmafrag: in this layout the fragment's lines are no whole bytes of 4-bit data, or blocks of scaled data");
    detail::store<conditional<by_cols, col_major, row_major>>(lines, frag, part);
  }
}

}  // namespace mfmafrag::detail
