// Takes a warp's 16 rows of sums, as wide as the tile is, to the workspace or to the output.
#pragma once

#include "ring.hpp"

namespace mfmafrag::detail::hopper {

/// `Columns` of a warp's sums, from the column `first` on, which must be known at compile time.
template <int Columns, class Sums>
MFMAFRAG_DEVICE auto columns_of(const Sums& sums, int first) {
  warp_sums<Columns, typename Sums::element_type> part;
  MFMAFRAG_UNROLL
  for (int i = 0; i < Columns / 2; ++i) part.x[i] = sums.x[first / 2 + i];
  return part;
}

/// This moves no register.
template <bool Swapped, class Sums>
MFMAFRAG_DEVICE auto as_part_of_d(const Sums& sums) {
  using map = conditional<Swapped, transposed_map<map_of<Sums>>, map_of<Sums>>;
  return detail::rearranged<part_of_d<Swapped, Sums::cols, typename Sums::element_type>, map>(sums.x);
}

/// Whether the copy engine can store the part of D that ends before `end`, and touch nothing else. It stops at the
/// edges of D, but not at those of a group, and only at the end of a granule.
template <class Route, bool Grouped>
MFMAFRAG_DEVICE bool engine_can_store(const engine_plan& plan, int n, const tile_place& patch, coordinate end) {
  using layout_type = typename Route::layout_type;
  constexpr int narrowing = Route::last::narrowing;
  const int length = in_lines<layout_type>({plan.m, n / narrowing}).col;
  return plan.has_d_map && (!Grouped || end.row <= patch.end_row) &&
         (length % (granule_bytes / stored_bytes) == 0 ||
          in_lines<layout_type>({end.row, end.col / narrowing}).col <= length);
}

/// Delivers the columns from `first` to `width` without the copy engine. The loops are rolled, to keep the code short.
/// What is left after the whole pieces goes in narrow fragments, so that the output sees no column of another tile.
/// The tile is whole runs, so one that passes `width` passes the end of the product too.
template <bool Swapped, class Output, class Sums>
MFMAFRAG_DEVICE void deliver_columns(const Output& output, const product_job& job, const Sums& sums, coordinate offset,
                                     int first, int width) {
  constexpr int wide = larger(piece_cols, Output::run), step = larger(width_step, Output::run);
  MFMAFRAG_NO_UNROLL
  for (int col = first; col < width; col += wide) {
    auto held = columns_of<wide>(sums, 0);
    MFMAFRAG_UNROLL
    for (int each = wide; each < widest_tile; each += wide) {
      if (each == col) held = columns_of<wide>(sums, each);
    }
    if (step == wide || col + wide <= width) {
      output.store(job, as_part_of_d<Swapped>(held), offset + turned<Swapped>({0, col}));
      if (wide == widest_tile) break;
    } else if constexpr (step < wide) {
      MFMAFRAG_NO_UNROLL
      for (int narrow = col; narrow < width; narrow += step) {
        output.store(job, as_part_of_d<Swapped>(columns_of<step>(held, 0)), offset + turned<Swapped>({0, narrow}));
        MFMAFRAG_UNROLL
        for (int i = step / 2; i < wide / 2; ++i) held.x[i - step / 2] = held.x[i];
      }
    }
  }
}

/// `offset` places the warp's sums in the patch. Every 16 columns of their `width` have a part in D, unless none has.
template <bool Swapped, class Output, class Sums, class Deferred>
MFMAFRAG_DEVICE void finish_rows(const engine_plan& plan, const Output& output, const product_job& job,
                                 const Sums& sums, coordinate offset, int width, Deferred& deferred) {
  using route = engine_route<Output, Swapped>;
  constexpr int span = route::span;
  const coordinate corner = job.corner + offset;
  if (!output.contains(job, corner)) width = 0;
  int by_engine = route::exists && job.slot < 0 ? width / span : 0;
  while (by_engine > 0 && !engine_can_store<route, Output::is_grouped>(
                              plan, output.n, job, corner + turned<Swapped>({piece_rows, by_engine * span})))
    --by_engine;
  hopper::deliver_columns<Swapped>(output, job, sums, offset, by_engine * span, width);

  if constexpr (route::exists) {
    deferred.begin({corner.row, corner.col / route::last::narrowing, Output::is_grouped ? 0 : job.batch}, by_engine);
    MFMAFRAG_UNROLL
    for (int i = 0; i < Deferred::pieces; ++i) {
      words<Deferred::piece_words> narrow = {};
      if (i < by_engine) {
        const auto values = route::last::values(output.to, as_part_of_d<Swapped>(columns_of<span>(sums, i * span)),
                                                output.place(job, corner + turned<Swapped>({0, i * span})));
        narrow = detail::to_words(apply_fragment<part_of_d<Swapped, piece_cols, typename route::element>>(values).x);
      }
      deferred.hold(i, narrow);
    }
  }
}

}  // namespace mfmafrag::detail::hopper
