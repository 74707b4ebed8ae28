// The one path of every atomic addition of a fragment to memory.
#pragma once

#include "../plan/run_layout.hpp"
#include "await.hpp"
#include "load.hpp"

namespace mfmafrag::detail {

/// Tells bounds from the other arguments that may stand in their place.
template <class Bounds>
using if_bounds = decltype(bounds(*pointer_to<conditional<is_same<Bounds, unbounded>, bounds, Bounds>>()));

/// Gives the next bit of the lanes to `bit`, if there is one and nothing else has it.
MFMAFRAG_CONSTEXPR void give_to_lanes(layout& map, digit bit, int lanes) {
  const bool is_free = map.element.mask_of(bit) + map.lane.mask_of(bit) + map.wave.mask_of(bit) == 0;
  if (is_free && bit.along != axis::none && map.lane.size() < lanes) map.lane.append(bit);
}

/// Memory takes atomics a cache line at a time, so adjacent lanes take adjacent runs of `run` columns. Lanes hold
/// duplicates only if there are too few runs.
MFMAFRAG_CONSTEXPR layout coalesced(const layout& map, int run) {
  const coordinate size = map.extents();
  layout result = {{cols(run, 1)}, {}, map.wave};
  const int lanes = map.lane.size();
  for (int stride = run; stride < smaller(even_part(size.col), 16 * run); stride *= 2)
    give_to_lanes(result, cols(2, stride), lanes);
  // The other lanes keep what they have if they can, which saves moves.
  for (int mask = result.lane.size(); mask < lanes; mask *= 2) give_to_lanes(result, map.lane.bit(mask), lanes);
  for (int stride = 1; stride < even_part(size.row); stride *= 2) give_to_lanes(result, rows(2, stride), lanes);
  for (int stride = 1; stride < even_part(size.col); stride *= 2) give_to_lanes(result, cols(2, stride), lanes);
  result.lane.append(copies(lanes / result.lane.size()));
  cover(result, axis::col, size.col);
  cover(result, axis::row, size.row);
  return result;
}

template <class Map, int Bytes>
struct coalesced_map {
  static constexpr bool has_pairs = Map::value.extent(axis::col) % 2 == 0 && Map::value.wave.mask_of(cols(2, 1)) == 0;
  static constexpr int run = Bytes == 2 && has_pairs ? 2 : 1;
  static constexpr layout value = coalesced(Map::value, run);
};

/// Adds `Count` adjacent 16-bit floats, for want of an instruction. The first swap fails unless they are zero, and
/// tells what they are.
template <int Count, class T>
MFMAFRAG_DEVICE void add_by_swapping(T* address, const T* terms) {
  using bits = conditional<Count == 2, unsigned, unsigned short>;
  for (bits seen = 0;;) {
    auto sums = detail::bit_cast<array<T, Count>>(seen);
    MFMAFRAG_UNROLL
    for (int i = 0; i < Count; ++i)
      sums[i] = mfmafrag::convert_value<T>(detail::exact_value(sums[i]) + detail::exact_value(terms[i]));
    const bits found = atomicCAS(reinterpret_cast<bits*>(address), seen, detail::bit_cast<bits>(sums));
    if (found == seen) return;
    seen = found;
  }
}

/// Adds the first `count` of `Run` elements, which is at least one.
template <int Run, int Alignment, class T>
MFMAFRAG_DEVICE void add_run(T* address, const T* terms, [[maybe_unused]] int count) {
  if constexpr (sizeof(T) > 2) {
    atomicAdd(address, terms[0]);
  } else {
    if constexpr (Run == 2) {
      if (count >= 2 && (Alignment >= 4 || reinterpret_cast<size_t>(address) % 4 == 0)) {
        if constexpr (adds_pairs_atomically<format_of<T>>) {
          return detail::add_pair_atomically<format_of<T>>(
              address, detail::bit_cast<unsigned>(array<T, 2>{{terms[0], terms[1]}}));
        } else {
          return detail::add_by_swapping<2>(address, terms);
        }
      }
      if (count >= 2) detail::add_by_swapping<1>(address + 1, terms + 1);
    }
    detail::add_by_swapping<1>(address, terms);
  }
}

template <class T, class Element, class Unit>
MFMAFRAG_CONSTEXPR bool can_add() {
  constexpr bool types =
      !is_encoded<T> && !is_encoded<Element> && sizeof(T) >= 2 && format_of<T> != number_format::xf32;
  static_assert(types,
                "mfmafrag: an atomic addition takes an ordinary fragment, and memory of float, double, 32-bit "
                "integers, f16 or bf16");
  static_assert(!types || is_same<Unit, T>, "mfmafrag: the pointer is const in an atomic addition; cast it");
  return types && is_same<Unit, T>;
}

/// As `store`.
template <class Layout, class Lines, class Fragment, class Bounds>
MFMAFRAG_DEVICE void add_atomically(const Lines& lines, const Fragment& frag, Bounds part) {
  using T = typename Lines::element;
  using destination = decltype(lines.template memory_of<first_plane<T>>());
  if constexpr (can_add<T, typename Fragment::element_type, typename destination::element>()) {
    using view = oriented<Fragment, Layout>;
    using own = oriented_map<Fragment, Layout>;
    using map = coalesced_map<own, sizeof(T)>;
    using ordered = converted_map<T, typename Fragment::element_type, own, first_order<own, map, sizeof(T)>>;
    if (!Fragment::schedule_type::takes_part()) return;
    detail::await_products<Fragment>();
    T converted[slots_of<ordered>], terms[slots_of<map>];
    detail::convert_in_order<own, ordered>(converted, frag.x);
    detail::from_words(terms, detail::relayout<ordered, map, sizeof(T)>(detail::to_words(converted)));

    constexpr bool is_whole = presence_of<map, first_plane<T>, view, Bounds> == presence::whole;
    constexpr unsigned copying_lanes = map::value.lane.mask_of(axis::none);
    constexpr unsigned copying_waves = map::value.wave.mask_of(axis::none);
    constexpr auto offsets = slot_offsets<map, map::run>();
    const unsigned wave = Fragment::schedule_type::wave_index();
    const coordinate limit = view::limit(part), origin = detail::lane_origin<map>(wave);
    const auto memory =
        with_rows_found<map>(detail::checked(lines.template memory_of<first_plane<T>>(), limit, access_use::store),
                             fixed_origin{origin}, limit.col > 0 ? limit.row : 0);
    synchronize_wave();
    if (((lane_id() & copying_lanes) | (wave & copying_waves)) == 0) {
      MFMAFRAG_UNROLL
      for (int i = 0; i < slots_of<map> / map::run; ++i) {
        const coordinate offset = offsets.items[i], at = origin + offset;
        const int count = is_whole ? map::run : at.row < limit.row ? limit.col - at.col : 0;
        if (count <= 0 || is_dropped(memory, offset)) continue;
        detail::add_run<map::run, destination::alignment>(memory(origin, offset), terms + i * map::run, count);
      }
    }
    synchronize_wave();
  }
}

}  // namespace mfmafrag::detail
