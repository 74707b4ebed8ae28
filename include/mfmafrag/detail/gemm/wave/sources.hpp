// Where a workgroup's strip of A or B comes from, and how a stage of it gets into a shared tile.
//
// A source has two ways to copy. `start` is the main loop's and has no branch; `reach` says how much of K it can serve.
// `copy_within` or `start_within` serves the rest.
#pragma once

#include "../../../pipeline.hpp"

namespace mfmafrag::detail {

/// A tile of A is `side` x `depth`, and one of B `depth` x `side`.
template <class Tile>
struct strip_of {
  static constexpr bool is_a = is_same<typename Tile::fragment_type::use_type, matrix_a>;
  static constexpr bool lines_along_k = is_a == is_same<typename Tile::layout_type, row_major>;
  static constexpr int side = is_a ? Tile::rows : Tile::cols;
  static constexpr int depth = is_a ? Tile::cols : Tile::rows;
  static constexpr int chunk = chunk_bytes / sizeof(typename Tile::element_type);

  template <class Bounds>
  static MFMAFRAG_DEVICE Bounds sized(int along_side, int along_k) {
    return is_a ? Bounds(along_side, along_k) : Bounds(along_k, along_side);
  }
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

/// Whether a stage of an operand spans less than a load reaches. Gathered rows lie anywhere.
template <class Tile, class Gathered>
MFMAFRAG_DEVICE bool is_in_reach(const Gathered& /*a*/, bounds /*part*/) {
  return true;
}
template <class Tile, class T, class Layout>
MFMAFRAG_DEVICE bool is_in_reach(matrix_view<T, Layout> view, bounds part) {
  const auto rows = detail::lines_for_tile<Tile>(view).template memory_of<first_plane<typename Tile::element_type>>();
  return rows.within(oriented<Tile, Layout>::limit(part), guarded_reach).is_in_reach;
}

/// The first `count` rows of a view of A, or columns of one of B. The caller has found them in reach: `gemm` on the
/// host, and `workgroup_product` by `is_in_reach`.
template <int Threads, class Tile, class View>
struct strided_source {
  using strip = strip_of<Tile>;
  /// Whether the main loop's copies gain from aligned lines, and so count on them.
  static constexpr bool needs_alignment = has_async_copy || (has_transposing_global_load && !strip::lines_along_k &&
                                                             sizeof(typename Tile::element_type) == 2);
  View view;
  int count;

  /// How much of K the main loop may take, in whole stages.
  [[nodiscard]] MFMAFRAG_DEVICE int reach(int k) const {
    if (count <= 0 || (needs_alignment && !detail::is_aligned_to_chunks(view))) return 0;
    // A chunk that hangs over the edge reads into the lines that follow, so the last few cannot have one.
    if (!strip::lines_along_k && count < strip::side && count % strip::chunk != 0) k = larger(k - strip::chunk, 0);
    return k / strip::depth * strip::depth;
  }

  /// Starts the stage at `k` of a main loop that stops at `end`. A pipeline also asks for stages beyond that, and gets
  /// the last one again. So the bounds never change, and cost the loop no instruction.
  MFMAFRAG_DEVICE auto start(Tile& tile, int k, int end) const {
    constexpr int alignment = needs_alignment ? chunk_bytes : least_alignment<typename View::element_type>;
    const View stage = from(smaller(k, end - strip::depth));
    auto lines = detail::lines_at(aligned_to<alignment>(stage.data), stage.ld);
    lines.was_measured = true;
    return detail::copy_to_tile<Threads>(tile, lines, strip::template sized<loose_bounds>(count, plenty));
  }

  MFMAFRAG_DEVICE void copy_within(Tile& tile, int k, int end) const {
    const auto part = strip::template sized<bounds>(count, end - k);
    if constexpr (current_family.global_memory == global_addressing::sectors) {  // Only aligned loads can be wide.
      if (detail::is_aligned_to_chunks(view)) {
        return mfmafrag::finish_copies(
            mfmafrag::start_copy<Threads>(tile, mfmafrag::aligned_to<chunk_bytes>(from(k)), part));
      }
    }
    detail::copy_unaligned<Threads>(tile, detail::lines_for_tile<Tile>(from(k)), part,
                                    planes_of<typename Tile::element_type>());
  }

  /// The registers in which `start_within` holds a stage, or `plenty` where it does not exist.
  static MFMAFRAG_CONSTEXPR int registers_within() {
    using place = plane_in_tile<Tile, first_plane<typename Tile::element_type>>;
    const bool exists = current_family.global_memory == global_addressing::sectors && place::format::depth == 1;
    return exists ? Tile::rows * Tile::cols / Threads * divide_up(sizeof(typename Tile::element_type), 4) : plenty;
  }

  /// As `copy_within`, for plain elements, but it leaves the copy to be finished. It copies nothing from `end` on.
  MFMAFRAG_DEVICE auto start_within(Tile& tile, unsigned k, int end) const {
    copy_if_unaligned<Threads, Tile> copy;
    const auto at = static_cast<int>(k);
    if (k < static_cast<unsigned>(end)) copy.start(tile, from(at), strip::template sized<bounds>(count, end - at));
    return copy;
  }

 private:
  [[nodiscard]] MFMAFRAG_DEVICE View from(int k) const { return strip::is_a ? view.from(0, k) : view.from(k, 0); }
};

/// Rows of A that lie anywhere. `is_aligned` is whether `address_of` keeps the promise that its pointers' type makes.
template <class AddressOf, class PlainAddressOf = AddressOf>
struct gathered_operand {
  AddressOf address_of;
  PlainAddressOf plain_address_of;
  bool is_aligned;
};

/// `count` rows of a gathered A, from its row `first` on. `found` is what `find_lines` made of them.
template <int Threads, class Tile, class Operand, class Found>
struct gathered_source {
  using strip = strip_of<Tile>;
  static_assert(strip::lines_along_k, "mfmafrag: gathered rows need a row_major A");
  const Operand& operand;
  int first, count;
  Found found;

  static MFMAFRAG_CONSTEXPR int registers_within() { return plenty; }

  [[nodiscard]] MFMAFRAG_DEVICE int reach(int k) const {
    return count > 0 && operand.is_aligned ? k / strip::depth * strip::depth : 0;
  }

  MFMAFRAG_DEVICE auto start(Tile& tile, int k, int end) const {
    const int at = smaller(k, end - strip::depth);
    if constexpr (is_encoded<typename Tile::element_type>) {  // Its rows are found anew for each stage.
      return mfmafrag::start_copy<Threads>(tile, [&](int i) { return found(i) + at; }, row_bounds(plenty));
    } else {
      return mfmafrag::start_copy<Threads>(tile, found + at);
    }
  }

  MFMAFRAG_DEVICE void copy_within(Tile& tile, int k, int end) const {
    const auto row = [&](int i) { return operand.plain_address_of(first + i) + k; };
    detail::copy_unaligned<Threads>(tile, gathered_lines<decltype(row)>{row}, bounds(count, end - k),
                                    planes_of<typename Tile::element_type>());
  }
};

/// The source of A's rows from `first` on, of which there are `count` in all. If none is left, the first ones serve.
template <int Threads, class Tile, class T, class Layout>
MFMAFRAG_DEVICE auto source_of_a(matrix_view<T, Layout> a, int first, int count) {
  const int skipped = first < count ? first : 0;
  return strided_source<Threads, Tile, matrix_view<T, Layout>>{a.from(skipped, 0), count - skipped};
}

template <int Threads, class Tile, class... Functions>
MFMAFRAG_DEVICE auto source_of_a(const gathered_operand<Functions...>& a, int first, int count) {
  const int skipped = first < count ? first : 0;
  const auto existing_row = [&a, skipped, count](int row) { return a.address_of(smaller(skipped + row, count - 1)); };
  using operand_type = gathered_operand<Functions...>;
  if constexpr (is_encoded<typename Tile::element_type>) {
    return gathered_source<Threads, Tile, operand_type, decltype(existing_row)>{a, skipped, count - skipped,
                                                                                existing_row};
  } else {
    decltype(mfmafrag::find_lines<Threads, Tile>(existing_row)) found = {};
    if (count > 0 && a.is_aligned) found = mfmafrag::find_lines<Threads, Tile>(existing_row);
    return gathered_source<Threads, Tile, operand_type, decltype(found)>{a, skipped, count - skipped, found};
  }
}

}  // namespace mfmafrag::detail
