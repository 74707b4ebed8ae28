// A feed is a source that knows its tile and the block's size, and so how to get a stage into LDS.
//
// `start` is the main loop's copy, and has no branch; `reach` says how much of K it can serve. A feed that `has_tail`
// serves the rest by `copy_within`, or by `start_within` if the registers can hold a stage.
#pragma once

#include "../../pipeline.hpp"

namespace mfmafrag::detail {

/// A block owns `side` rows of a matrix, or columns, and a stage is `depth` of the other axis, which is called K.
template <class Tile, bool OwnsRows>
struct strip_of {
  static constexpr bool lines_along_k = OwnsRows == is_same<typename Tile::layout_type, row_major>;
  static constexpr int side = OwnsRows ? Tile::rows : Tile::cols;
  static constexpr int depth = OwnsRows ? Tile::cols : Tile::rows;
  static constexpr int chunk = chunk_bytes / sizeof(typename Tile::element_type);

  template <class Bounds>
  static MFMAFRAG_DEVICE Bounds sized(int along_side, int along_k) {
    return OwnsRows ? Bounds(along_side, along_k) : Bounds(along_k, along_side);
  }

  template <class View>
  static MFMAFRAG_DEVICE View from(View view, int along_side, int along_k) {
    return OwnsRows ? view.from(along_side, along_k) : view.from(along_k, along_side);
  }

  /// Where a part of the strip starts. If nothing is left for it, the first part serves again.
  static MFMAFRAG_DEVICE int start_of(int part, int count) { return part * side < count ? part * side : 0; }

  /// A ring asks for stages beyond `end` too, and gets the last one again. So the bounds never change, and cost the
  /// loop no instruction.
  static MFMAFRAG_DEVICE int existing(int k, int end) { return smaller(k, end - depth); }
};

/// The alignment that any pointer to such elements has.
template <class Element>
inline constexpr int least_alignment = sizeof(typename first_plane<Element>::unit);

/// Whether all of a view's planes would keep the promise of `aligned_to<16>`.
template <class View, class... Planes>
MFMAFRAG_DEVICE bool is_aligned_to_chunks(View view, type_list<Planes...> /*planes*/) {
  auto data = aligned_to<chunk_bytes>(view.data);
  using traits = pointer_traits<decltype(data)>;
  return (((reinterpret_cast<size_t>(traits::template start<Planes::index>(data).address) |
            Planes::units(view.ld) * sizeof(typename Planes::unit)) %
               decltype(traits::template start<Planes::index>(data))::alignment ==
           0) &&
          ...);
}
template <class View>
MFMAFRAG_DEVICE bool is_aligned_to_chunks(View view) {
  return detail::is_aligned_to_chunks(view, planes_of<typename View::element_type>());
}

/// The copy of a stage whose lines may or may not be aligned. If they are it is direct, and needs no finishing.
template <int Threads, class Tile>
struct copy_if_unaligned {
  using plane = first_plane<typename Tile::element_type>;
  using place = plane_in_tile<Tile, plane>;
  unit_copy<Threads, typename plane::unit, typename place::format> units;
  bool has_units = false;

  template <class View>
  MFMAFRAG_DEVICE void start(Tile& tile, View view, bounds part) {
    const coordinate limit = place::view::limit(part);
    has_units = !detail::is_aligned_to_chunks(view) || limit.col % place::format::chunk != 0;
    if (has_units) {
      units.template start<plane>(detail::lines_for_tile<Tile>(view).template memory_of<plane>(), limit);
    } else {
      mfmafrag::start_copy<Threads>(tile, mfmafrag::aligned_to<chunk_bytes>(view), part).finish();
    }
  }

  MFMAFRAG_DEVICE void finish(Tile& tile) const {
    if (has_units) units.finish(place::start(tile.storage));
  }
};

/// The first `count` rows of a view, or columns.
template <int Threads, class Tile, class View, bool OwnsRows>
struct strided_feed {
  using strip = strip_of<Tile, OwnsRows>;
  static constexpr int depth = strip::depth;
  static constexpr bool has_tail = true;
  /// Whether the main loop's copies gain from aligned lines, and so count on them.
  static constexpr bool needs_alignment = has_async_copy || (has_transposing_global_load && !strip::lines_along_k &&
                                                             sizeof(typename Tile::element_type) == 2);
  View view;
  int count;

  /// How much of K the main loop may take, in whole stages.
  [[nodiscard]] MFMAFRAG_DEVICE int reach(int k) const {
    const auto lines =
        detail::lines_for_tile<Tile>(view).template memory_of<first_plane<typename Tile::element_type>>();
    const coordinate limit = oriented<Tile, typename Tile::layout_type>::limit(strip::template sized<bounds>(count, k));
    require(lines.within(limit, guarded_reach).is_in_reach,
            "mfmafrag: a stage of a source must span less than 4 GiB by 64 KiB; gather rows that lie further apart");
    if (count <= 0 || (needs_alignment && !detail::is_aligned_to_chunks(view))) return 0;
    // A chunk that hangs over the edge reads into the lines that follow, so the last few cannot have one.
    if (!strip::lines_along_k && count < strip::side && count % strip::chunk != 0) k = larger(k - strip::chunk, 0);
    return k / strip::depth * strip::depth;
  }

  /// Starts the stage at `k` of a main loop that stops at `end`.
  MFMAFRAG_DEVICE auto start(Tile& tile, int k, int end) const {
    return detail::copy_to_tile<Threads>(tile, lines_from<needs_alignment>(strip::existing(k, end)),
                                         strip::template sized<loose_bounds>(count, plenty));
  }

  MFMAFRAG_DEVICE void copy_within(Tile& tile, int k, int end) const {
    // What the main loop has made of the count would otherwise be kept for this, in vector registers.
    const auto part = strip::template sized<bounds>(static_cast<int>(uniform(opaque(count))), end - k);
    if constexpr (current_family.global_memory == global_addressing::sectors) {  // Only aligned loads can be wide.
      if (detail::is_aligned_to_chunks(view))
        return mfmafrag::finish_copies(detail::copy_to_tile<Threads>(tile, lines_from<true>(k), part));
    }
    detail::copy_unaligned<Threads>(tile, lines_from<false>(k), part, planes_of<typename Tile::element_type>());
  }

  /// The registers in which `start_within` holds a stage, or `plenty` where it does not exist.
  static MFMAFRAG_CONSTEXPR int registers_within() {
    using place = plane_in_tile<Tile, first_plane<typename Tile::element_type>>;
    const bool exists = current_family.global_memory == global_addressing::sectors && place::format::depth == 1 &&
                        !is_encoded<typename Tile::element_type>;
    return exists ? Tile::rows * Tile::cols / Threads * divide_up(sizeof(typename Tile::element_type), 4) : plenty;
  }

  /// As `copy_within`, for plain elements, but it leaves the copy to be finished. It copies nothing at `end`.
  MFMAFRAG_DEVICE auto start_within(Tile& tile, int k, int end) const {
    copy_if_unaligned<Threads, Tile> copy;
    if (k < end) copy.start(tile, from(k), strip::template sized<bounds>(count, end - k));
    return copy;
  }

 private:
  [[nodiscard]] MFMAFRAG_DEVICE View from(int k) const { return strip::from(view, 0, k); }

  template <bool Aligned>
  MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto lines_from(int k) const {
    constexpr int alignment = Aligned ? chunk_bytes : least_alignment<typename View::element_type>;
    auto lines = detail::lines_at(aligned_to<alignment>(from(k).data), view.ld);
    lines.was_measured = true;  // By `reach`.
    return lines;
  }
};

/// `count` lines that lie anywhere, from `first` on. `plain` gives their pointers with no promise of alignment. `found`
/// is what `find_lines` made of them, or for encoded elements a function that finds them anew for each stage.
template <int Threads, class Tile, class Plain, class Found, bool OwnsRows>
struct gathered_feed {
  using strip = strip_of<Tile, OwnsRows>;
  static_assert(strip::lines_along_k, "mfmafrag: gathered rows need a row_major matrix, and columns a col_major one");
  static constexpr int depth = strip::depth;
  static constexpr bool has_tail = true;
  Plain plain;
  int first, count;
  bool is_fast;  // Whether there is a line, and all are aligned as `found` promises.
  Found found;

  static MFMAFRAG_CONSTEXPR int registers_within() { return plenty; }

  [[nodiscard]] MFMAFRAG_DEVICE int reach(int k) const { return is_fast ? k / depth * depth : 0; }

  MFMAFRAG_DEVICE auto start(Tile& tile, int k, int end) const {
    const int at = strip::existing(k, end);
    if constexpr (!is_encoded<typename Tile::element_type>) {
      return mfmafrag::start_copy<Threads>(tile, found + at);
    } else {
      return mfmafrag::start_copy<Threads>(
          tile, [&](int line) { return found(line) + at; }, conditional<OwnsRows, row_bounds, col_bounds>(plenty));
    }
  }

  MFMAFRAG_DEVICE void copy_within(Tile& tile, int k, int end) const {
    const auto line = [&](int i) { return plain(first + i) + k; };
    detail::copy_unaligned<Threads>(tile, gathered_lines<decltype(line)>{line},
                                    strip::template sized<bounds>(count, end - k),
                                    planes_of<typename Tile::element_type>());
  }
};

/// What a feed needs beside `start`, if that keeps to all bounds by itself.
template <class Feed, int Depth>
struct complete_feed {
  static constexpr int depth = Depth;
  static constexpr bool has_tail = false;

  static MFMAFRAG_CONSTEXPR int registers_within() { return plenty; }

  [[nodiscard]] MFMAFRAG_DEVICE int reach(int k) const { return round_up(k, Depth); }

  /// For a tail that another feed needs.
  template <class Tile>
  MFMAFRAG_DEVICE void copy_within(Tile& tile, int k, int /*end*/) const {
    mfmafrag::finish_copies(static_cast<const Feed&>(*this).start_at(tile, k));
  }

  template <class Tile>
  MFMAFRAG_DEVICE auto start(Tile& tile, int k, int end) const {
    return static_cast<const Feed&>(*this).start_at(tile, smaller(k, end - Depth));
  }
};

/// Copies that a function of the user's starts.
template <class Tile, class Function, bool OwnsRows>
struct function_feed : complete_feed<function_feed<Tile, Function, OwnsRows>, strip_of<Tile, OwnsRows>::depth> {
  Function function;
  int first;

  MFMAFRAG_DEVICE auto start_at(Tile& tile, int k) const {
    return function(tile, OwnsRows ? first : k, OwnsRows ? k : first);
  }
};

}  // namespace mfmafrag::detail
