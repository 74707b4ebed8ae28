// The one path of every load into a fragment: fetch each plane, and then make the fragment of them.
#pragma once

#include "conversion.hpp"
#include "lines.hpp"

namespace mfmafrag::detail {

/// In place of a load's `outside`: what is out of bounds becomes zero.
struct zero_outside {};

template <class Stored, class Element>
MFMAFRAG_CONSTEXPR void refuse_bytes_as_floats() {
  constexpr number_format stored = format_of<Stored>, held = format_of<Element>;
  static_assert(bits_of(stored) != 8 || bits_of(held) != 8 || is_integer(stored) == is_integer(held),
                "mfmafrag: these bytes would be converted as integers, not taken as 8-bit floats' codes; cast the "
                "pointer to the fragment's element type");
}

/// How a fragment of dense elements reads a matrix of `Stored`: the layout in which it wants each plane, and how
/// the planes then give each of its slots a value. `Map` is the fragment's own layout, oriented.
template <class Stored, class Map>
struct reading {
  using maps = type_list<Map>;

  template <class To>
  static MFMAFRAG_DEVICE void read(To (&slots)[slots_of<Map>], unsigned /*wave*/,
                                   const registers<Map, sizeof(Stored)>& held) {
    Stored elements[slots_of<Map>];
    detail::from_words(elements, held);
    detail::convert_elements(slots, elements);
  }
};

/// An encoded fragment holds its planes as they are stored.
template <class Fragment, class Layout, class Stored, bool = is_encoded<typename Fragment::element_type>>
struct wanted_maps {
  static_assert(is_same<typename Fragment::element_type, Stored>,
                "mfmafrag: a 4-bit, scaled or sparse fragment loads from a packed_pointer, scaled_pointer or "
                "sparse_pointer to its own element type, or from a shared tile of such fragments");
  static_assert(is_same<Layout, typename Fragment::layout_type>,
                "mfmafrag: a 4-bit, scaled or sparse fragment loads only from memory in its own layout");
  using type = typename Fragment::plane_maps;
};
template <class Fragment, class Layout, class Stored>
struct wanted_maps<Fragment, Layout, Stored, false> {
  static_assert(oriented<Fragment, Layout>::width % encoding<Stored>::granule == 0,
                "mfmafrag: two 4-bit values share a byte and 32 scaled ones a scale, so the fragment's lines must "
                "have a length that is a multiple of that");
  using type = typename reading<Stored, oriented_map<Fragment, Layout>>::maps;
};

/// Whether the part of a plane that `Map` covers, padding and all, is there to be read or written.
template <class Map, class Plane, class View, class Bounds>
inline constexpr presence presence_of =
    !(Plane::units(View::limit(unbounded())) == Map::value.extents()) ? presence::partial
    : is_same<Bounds, unbounded>                                      ? presence::whole
                                                                      : presence::unknown;

/// What a plane reads as beyond the bounds.
template <class Plane, class Element, class Value>
MFMAFRAG_DEVICE typename Plane::unit filler_for([[maybe_unused]] Value outside) {
  if constexpr (is_same<Value, zero_outside>) {
    return Plane::filler();
  } else {
    return mfmafrag::convert_value<typename Plane::unit>(mfmafrag::convert_value<Element>(outside));
  }
}

template <class Map, class Fragment, class Value>
MFMAFRAG_DEVICE void fill_outside(Fragment& frag, unsigned wave, coordinate limit, Value outside) {
  constexpr coordinate all = Map::value.extents();
  if (limit == all) return;
  const auto element = mfmafrag::convert_value<typename Fragment::element_type>(outside);
  constexpr auto offsets = slot_offsets<Map>();
  const coordinate origin = detail::lane_origin<Map>(wave);
  MFMAFRAG_UNROLL
  for (int i = 0; i < Fragment::num_elements; ++i) {
    const coordinate at = origin + offsets[i];
    if (at.row >= limit.row || at.col >= limit.col) frag.x[i] = element;
  }
}

/// Makes a fragment of the planes that hold a matrix of `Stored`.
template <class Layout, class Stored, class Fragment, class Value, class... Held>
MFMAFRAG_DEVICE void assemble(Fragment& frag, [[maybe_unused]] unsigned wave, [[maybe_unused]] coordinate limit,
                              [[maybe_unused]] Value outside, const Held&... held) {
  using element = typename Fragment::element_type;
  if constexpr (is_encoded<element>) {
    frag = {{}, held...};
  } else if constexpr (format_of<Stored> == format_of<element>) {
    detail::from_words(frag.x, held...);
  } else {
    using map = oriented_map<Fragment, Layout>;
    reading<Stored, map>::read(frag.x, wave, held...);
    // It need not survive a trip through the stored type.
    if constexpr (!is_same<Value, zero_outside>) detail::fill_outside<map>(frag, wave, limit, outside);
  }
}

template <class Layout, class Fragment, class Plane, class Map, class Bounds, class Memory, class Value>
MFMAFRAG_DEVICE auto fetch_plane(const Memory& memory, unsigned wave, coordinate limit,
                                 [[maybe_unused]] Value outside) {
  using view = oriented<Fragment, Layout>;
  constexpr presence present = presence_of<Map, Plane, view, Bounds>;
  constexpr guard kind = guard_of<Layout, Bounds>;
  if constexpr (kind != guard::none && present == presence::unknown && is_same<Value, zero_outside>) {
    return detail::load_whole<Map>(detail::guarded<kind, Plane::units(view::width), Plane::filler_byte>(memory, limit),
                                   wave);
  } else {
    // Unqualified, so that a tile's own overload is found.
    return load_plane<Map, present>(memory, wave, limit,
                                    detail::filler_for<Plane, typename Fragment::element_type>(outside));
  }
}

template <class Layout, class Fragment, class Lines, class Bounds, class Value, class... Planes, class... Maps>
MFMAFRAG_DEVICE void load_planes(Fragment& frag, const Lines& lines, Bounds part, Value outside,
                                 type_list<Planes...> /*planes*/, type_list<Maps...> /*maps*/) {
  const coordinate limit = oriented<Fragment, Layout>::limit(part);
  const unsigned wave = Fragment::schedule_type::wave_index();
  detail::check_granule<typename Lines::element>(limit.col);
  detail::assemble<Layout, typename Lines::element>(
      frag, wave, limit, outside,
      detail::fetch_plane<Layout, Fragment, Planes, Maps, Bounds>(lines.template memory_of<Planes>(), wave,
                                                                  Planes::units(limit), outside)...);
}

/// `Lines` is `strided_lines`, `gathered_lines` or `tile_lines`, whose matrix has the memory layout `Layout`.
template <class Layout, class Fragment, class Lines, class Bounds, class Value = zero_outside>
MFMAFRAG_DEVICE void load(Fragment& frag, const Lines& lines, Bounds part, Value outside = {}) {
  using stored = typename Lines::element;
  using maps = typename wanted_maps<Fragment, Layout, stored>::type;
  static_assert(is_same<Value, zero_outside> || !is_encoded<stored>,
                "mfmafrag: what is out of bounds in 4-bit, scaled or sparse data is always zero; leave the value out");
  detail::refuse_layout<Value>();
  detail::refuse_bytes_as_floats<stored, typename Fragment::element_type>();
  if (!Fragment::schedule_type::takes_part()) return;
  detail::load_planes<Layout>(frag, lines, part, outside, planes_of<stored>(), maps());
}

}  // namespace mfmafrag::detail
