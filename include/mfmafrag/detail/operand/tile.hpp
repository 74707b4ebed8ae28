// A shared tile as planes. They follow each other in its storage, and each has the order that suits its reader.
#pragma once

#include "../device/tile_copy.hpp"
#include "engine_tile.hpp"
#include "load.hpp"

namespace mfmafrag::detail {

/// The bytes that the first `count` planes take, in a tile of `size` lines and elements.
template <class... Planes>
MFMAFRAG_CONSTEXPR int bytes_in_planes(type_list<Planes...> /*planes*/, coordinate size,
                                       int count = sizeof...(Planes)) {
  const int bytes[] = {size.row * Planes::bytes(size.col)...};
  int total = 0;
  for (int i = 0; i < count; ++i) total += round_up(bytes[i], chunk_bytes);
  return total;
}

/// `Fragment` may be void.
template <class Fragment>
MFMAFRAG_CONSTEXPR bool divides_tile([[maybe_unused]] unsigned height, [[maybe_unused]] unsigned width) {
  if constexpr (is_same<Fragment, void>) {
    return true;
  } else {
    return height % Fragment::rows == 0 && width % Fragment::cols == 0;
  }
}

/// Stands for a tile's fragment where `Fragment` will load and convert elements of another type.
template <class Fragment, class Stored>
struct converting_reader : Fragment {
  using element_type = Stored;
};

template <class Reader>
struct loading_fragment {
  using type = Reader;
};
template <class Fragment, class Stored>
struct loading_fragment<converting_reader<Fragment, Stored>> : loading_fragment<Fragment> {};
template <class Fragment>
struct loading_fragment<product_reader<Fragment>> : loading_fragment<Fragment> {};

/// How a fragment reads one plane of a tile.
template <class Tile, class Plane, class Fragment>
struct plane_reader {
  using layout_type = typename Tile::layout_type;
  using map = typename list_item<Plane::index,
                                 typename wanted_maps<Fragment, layout_type, typename Tile::element_type>::type>::type;
  static constexpr bool k_down_columns =
      !Fragment::schedule_type::cooperative &&
      is_same<typename Fragment::use_type, conditional<is_same<layout_type, col_major>, matrix_a, matrix_b>>;
};
template <class Tile, class Plane>
struct plane_reader<Tile, Plane, void> {
  using map = no_map;
  static constexpr bool k_down_columns = false;
};

template <class Tile, class Plane>
struct plane_in_tile {
  using reader = typename loading_fragment<typename Tile::fragment_type>::type;
  using element = typename Tile::element_type;
  using view = oriented<Tile, typename Tile::layout_type>;
  using unit = typename Plane::unit;
  using map = typename plane_reader<Tile, Plane, reader>::map;
  using second = plane_reader<Tile, Plane, typename Tile::second_fragment_type>;
  static constexpr bool k_down_columns = plane_reader<Tile, Plane, reader>::k_down_columns;
  /// Narrow data is staged in tuned loops, which have no room for narrow stores.
  static constexpr bool may_split =
      !is_encoded<element> &&
      (is_same<reader, typename Tile::fragment_type> || is_same<product_reader<reader>, typename Tile::fragment_type>);
  /// A lane wants a scale from each of several adjacent rows. Interleaved they are one read, but only for fragments as
  /// deep as the tile, and only the library's own tiles are sure to have no other reader.
  static constexpr bool scales_down_columns =
      !is_same<reader, typename Tile::fragment_type> && Plane::index > 0 &&
      map::value.run(axis::col) == 1 && map::value.extent(axis::col) == Plane::units(view::width) &&
      is_encoded<typename reader::element_type>;
  using format =
      conditional<has_engine_format<Tile>, engine_format<view::height, view::width, sizeof(unit)>,
                  tile_format<map, k_down_columns || scales_down_columns, view::height, Plane::units(view::width),
                              sizeof(unit), may_split, typename second::map, second::k_down_columns>>;

  /// `Byte` is const if the tile is.
  template <class Byte>
  static MFMAFRAG_DEVICE auto* start(Byte* storage) {
    if constexpr (checking) {
      check(is_shared(storage), "mfmafrag: a shared_tile must be in LDS; declare it __shared__");
    }
    constexpr int offset = bytes_in_planes(planes_of<element>(), {view::height, view::width}, Plane::index);
    return reinterpret_cast<conditional<is_same<Byte, remove_const<Byte>>, unit, const unit>*>(storage + offset);
  }
};

/// Whether a dense fragment covers whole blocks of a tile's order, and nothing more.
template <class Tile, class Fragment>
MFMAFRAG_CONSTEXPR bool fits_order() {
  if constexpr (is_encoded<typename Tile::element_type> || is_encoded<typename Fragment::element_type>) {
    return true;
  } else {
    using view = oriented<Fragment, typename Tile::layout_type>;
    using format = typename plane_in_tile<Tile, first_plane<typename Tile::element_type>>::format;
    constexpr layout map = oriented_map<Fragment, typename Tile::layout_type>::value;
    return map.extents() == view::limit(unbounded()) && covers_blocks(map, format::depth, format::chunk);
  }
}

/// The lines of one `Fragment`-sized block of a tile, as `load` and `store` take them. `Tile` may be const.
template <class Tile, class Fragment>
class tile_lines {
  using view = oriented<Fragment, typename Tile::layout_type>;
  static_assert(
      !is_encoded<typename Fragment::element_type> ||
          is_same<typename Fragment::element_type, typename Tile::element_type>,
      "mfmafrag: a tile's bytes are swizzled for their own type, and cannot be read as 4-bit, scaled or sparse "
      "data; declare the shared_tile with this fragment, and copy into it from that kind of pointer");
  static_assert(divides_tile<Fragment>(Tile::rows, Tile::cols),
                "mfmafrag: a shared tile's rows and columns must be multiples of the fragment's");
  static_assert(!device_pass || fits_order<remove_const<Tile>, Fragment>(),
                "mfmafrag: this fragment is too small or odd for a shared tile; use multiples of 16, or 32 "
                "for block_32x32, and give a cooperative one an element for each thread");

 public:
  using element = typename Tile::element_type;

  MFMAFRAG_DEVICE tile_lines(Tile& tile, int down, int across)
      : tile_(tile),
        corner_{(view::turned ? across : down) * view::height, (view::turned ? down : across) * view::width} {
    detail::check_same_in_all_lanes(reinterpret_cast<size_t>(&tile), down, across);
    check(static_cast<unsigned>(down) < Tile::rows / Fragment::rows &&
              static_cast<unsigned>(across) < Tile::cols / Fragment::cols,
          "mfmafrag: the shared tile has no such block; count in fragments, not in elements");
  }

  template <class Plane>
  using place = plane_in_tile<remove_const<Tile>, Plane>;
  template <class Plane>
  using memory =
      tile_plane<conditional<is_same<Tile, remove_const<Tile>>, typename Plane::unit, const typename Plane::unit>,
                 typename place<Plane>::format,
                 smaller(place<Plane>::format::alignment, even_part(Plane::bytes(view::width)))>;

  template <class Plane>
  [[nodiscard]] MFMAFRAG_DEVICE memory<Plane> memory_of() const {
    return {place<Plane>::start(tile_.storage), Plane::units(corner_)};
  }

 private:
  Tile& tile_;
  coordinate corner_;
};

template <class Tile, class Fragment, class Plane>
struct conflict_in_plane {
  using format = typename plane_in_tile<Tile, Plane>::format;
  using plan = plan_for<interleaved_map<typename plane_reader<Tile, Plane, Fragment>::map, format>,
                        typename tile_lines<Tile, Fragment>::template memory<Plane>, access_use::load>;
  static constexpr int degree = conflict_degree({"", current_isa, wave_size}, plan::value, format::value.element,
                                                format::swizzled, format::bytes, lds_use::read);
};

template <class Tile, class Fragment, class... Planes>
MFMAFRAG_CONSTEXPR int conflict_in_planes(type_list<Planes...> /*planes*/) {
  int worst = 1;
  if constexpr (device_pass) ((worst = larger(worst, conflict_in_plane<Tile, Fragment, Planes>::degree)), ...);
  return worst;
}

/// The copy of one plane, which may be direct where another's is not.
template <class Plane, class Copy, bool Branches>
struct plane_copy : Copy {
  static constexpr int counted = Branches ? 0 : Copy::direct_accesses;
};

template <class... PlaneCopies>
struct operand_copy : PlaneCopies... {
  /// The direct copies that each lane is sure to issue; and that it did, which is none if this was never started.
  static constexpr int counted = (PlaneCopies::counted + ... + 0);
  int issued = 0;

  MFMAFRAG_DEVICE void finish() const { (PlaneCopies::finish(), ...); }
};

template <unsigned Threads, class Plane, class Tile, class Memory, class Bounds>
MFMAFRAG_DEVICE auto copy_plane(Tile& tile, const Memory& source, Bounds part) {
  using place = plane_in_tile<Tile, Plane>;
  const coordinate limit = place::view::limit(part);
  detail::check_granule<typename Tile::element_type>(limit.col);

  // A predicated direct copy can fill with zeros only.
  constexpr guard kind =
      has_predicates && Plane::filler_byte != 0 ? guard::none : guard_of<typename Tile::layout_type, Bounds>;
  constexpr bool branches = kind == guard::none && !is_same<Bounds, unbounded>;
  plane_copy<Plane, copy_for<typename Plane::unit, typename place::format, Threads, Memory, branches>, branches> copy;
  copy.data = place::start(tile.storage);
  if constexpr (kind != guard::none) {
    copy.start(detail::guarded<kind, place::format::width, Plane::filler_byte>(source, Plane::units(limit)));
  } else {
    const Memory memory = detail::checked(source, Plane::units(limit), access_use::load);
    if (limit == place::view::limit(unbounded())) {
      copy.start(memory);
    } else if constexpr (branches) {
      copy.template start<Plane>(memory, Plane::units(limit));
    }
  }
  return copy;
}

template <unsigned Threads, class Tile, class Lines, class Bounds, class... Planes>
MFMAFRAG_DEVICE auto copy_planes(Tile& tile, const Lines& lines, Bounds part, type_list<Planes...> /*planes*/) {
  using copy =
      operand_copy<decltype(detail::copy_plane<Threads, Planes>(tile, lines.template memory_of<Planes>(), part))...>;
  return copy{detail::copy_plane<Threads, Planes>(tile, lines.template memory_of<Planes>(), part)..., copy::counted};
}

/// Copies one plane whose lines are not aligned, and finishes that.
template <unsigned Threads, class Plane, class Tile, class Memory>
MFMAFRAG_DEVICE void copy_unaligned_plane(Tile& tile, const Memory& source, bounds part) {
  using place = plane_in_tile<Tile, Plane>;
  if constexpr (current_family.global_memory == global_addressing::sectors && place::format::depth == 1) {
    const coordinate limit = Plane::units(place::view::limit(part));
    detail::copy_units<Threads, Plane, typename place::format>(place::start(tile.storage),
                                                               detail::checked(source, limit, access_use::load), limit);
  } else {
    detail::copy_plane<Threads, Plane>(tile, source, part).finish();
  }
}

template <unsigned Threads, class Tile, class Lines, class... Planes>
MFMAFRAG_DEVICE void copy_unaligned(Tile& tile, const Lines& lines, bounds part, type_list<Planes...> /*planes*/) {
  (detail::copy_unaligned_plane<Threads, Planes>(tile, lines.template memory_of<Planes>(), part), ...);
  close_copy_group();
}

template <class Tile, class View>
MFMAFRAG_DEVICE auto lines_for_tile(View view) {
  static_assert(is_same<typename View::layout_type, typename Tile::layout_type>,
                "mfmafrag: a copy does not transpose; give the shared tile's fragment the view's layout");
  return detail::lines_at(view.data, view.ld);
}

/// Gathered lines of dense elements, whose addresses a thread has asked for ahead of its copies to a `Tile`.
template <unsigned Threads, class Tile, class Found>
struct found_lines {
  using element = typename Tile::element_type;
  Found found;

  /// The lines from an element on that keeps their alignment.
  MFMAFRAG_DEVICE found_lines operator+(long long count) const {
    found_lines moved = *this;
    moved.found.advance(count);
    return moved;
  }

  template <class Plane>
  [[nodiscard]] MFMAFRAG_DEVICE Found memory_of() const {
    return found;
  }
};

template <unsigned Threads, class Tile, class AddressOf>
MFMAFRAG_DEVICE auto find_for_tile(AddressOf& address_of) {
  using element = typename Tile::element_type;
  static_assert(is_same<typename gathered_lines<AddressOf>::element, element> && !is_encoded<element>,
                "mfmafrag: find_lines takes plain elements of the shared tile's type; give others' address_of to "
                "start_copy");
  const auto memory = gathered_lines<AddressOf>{address_of}.template memory_of<first_plane<element>>();
  using format = typename plane_in_tile<Tile, first_plane<element>>::format;
  const auto found = copy_for<element, format, Threads, remove_const<decltype(memory)>, false>::find(memory);
  return found_lines<Threads, Tile, remove_const<decltype(found)>>{found};
}

template <unsigned Threads>
MFMAFRAG_DEVICE void check_threads_of_copy() {
  static_assert(Threads == even_part(Threads) && (!device_pass || Threads >= wave_size),
                "mfmafrag: a copy takes the block's size in threads: whole waves, and a power of two");
  check(blockDim.x * blockDim.y * blockDim.z == Threads,
        "mfmafrag: the block does not have the number of threads that the copy was given");
}

/// Starts a workgroup's copy of `lines`, which are strided, gathered or found, into a tile.
template <unsigned Threads, class Tile, class Lines, class Bounds>
MFMAFRAG_DEVICE auto copy_to_tile(Tile& tile, const Lines& lines, Bounds part) {
  static_assert(is_same<typename Lines::element, typename Tile::element_type>,
                "mfmafrag: a copy does not convert; the source needs the shared tile's element type");
  detail::check_threads_of_copy<Threads>();
  return detail::copy_planes<Threads>(tile, lines, part, planes_of<typename Tile::element_type>());
}

}  // namespace mfmafrag::detail
