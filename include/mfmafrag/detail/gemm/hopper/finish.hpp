// Takes a warp's 16 rows of sums, as wide as the tile is, to the workspace or through the epilogue to D.
#pragma once

#include "job.hpp"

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
template <class Output>
MFMAFRAG_DEVICE bool engine_can_store(const gemm_job& job, const patch_place& patch, coordinate end) {
  using layout_type = typename Output::layout_type;
  const int length = in_lines<layout_type>({job.work.m, job.work.n}).col;
  return job.has_d_map && (!Output::is_grouped || end.row <= patch.end_row) &&
         (length % (granule_bytes / stored_bytes) == 0 || in_lines<layout_type>(end).col <= length);
}

/// Delivers the columns from `first` to `width` without the copy engine. The loops are rolled, to keep the code short.
/// What is left after the whole pieces goes in narrow fragments, so that the epilogue sees no column of another tile.
template <bool Swapped, class Output, class Sums>
MFMAFRAG_DEVICE void deliver_columns(const gemm_job& job, const Output& output, const work_piece& piece,
                                     const Sums& sums, coordinate offset, int first, int width) {
  MFMAFRAG_NO_UNROLL
  for (int col = first; col < width; col += piece_cols) {
    auto held = columns_of<piece_cols>(sums, 0);
    MFMAFRAG_UNROLL
    for (int each = piece_cols; each < widest_tile; each += piece_cols) {
      if (each == col) held = columns_of<piece_cols>(sums, each);
    }
    if (col + piece_cols <= width) {
      auto part = as_part_of_d<Swapped>(held);
      detail::deliver(job.work, output, piece, part, offset + turned<Swapped>({0, col}));
      continue;
    }
    MFMAFRAG_NO_UNROLL
    for (int narrow = col; narrow < width; narrow += width_step) {
      auto part = as_part_of_d<Swapped>(columns_of<width_step>(held, 0));
      detail::deliver(job.work, output, piece, part, offset + turned<Swapped>({0, narrow}));
      MFMAFRAG_UNROLL
      for (int i = width_step / 2; i < piece_cols / 2; ++i) held.x[i - width_step / 2] = held.x[i];
    }
  }
}

/// `offset` places the warp's sums in the patch. Every 16 columns of their `width` have a part in D, unless none has.
template <bool Swapped, class Output, class Sums, class Deferred>
MFMAFRAG_DEVICE void finish_rows(const gemm_job& job, const Output& output, const work_piece& piece, const Sums& sums,
                                 coordinate offset, int width, Deferred& deferred) {
  const coordinate corner = piece.corner + offset;
  if (!output.contains(piece, corner)) width = 0;
  int by_engine = engine_stores<Output> && piece.slot < 0 ? width / piece_cols : 0;
  while (by_engine > 0 &&
         !engine_can_store<Output>(job, piece, corner + turned<Swapped>({piece_rows, by_engine * piece_cols})))
    --by_engine;
  hopper::deliver_columns<Swapped>(job, output, piece, sums, offset, by_engine * piece_cols, width);

  if constexpr (engine_stores<Output>) {
    deferred.begin(corner + coordinate{0, 0, Output::is_grouped ? 0 : piece.batch}, by_engine);
    MFMAFRAG_UNROLL
    for (int i = 0; i < Deferred::pieces; ++i) {
      words<Deferred::piece_words> narrow = {};
      if (i < by_engine) {
        auto part = as_part_of_d<Swapped>(columns_of<piece_cols>(sums, i * piece_cols));
        const auto values = output.finished(part, piece, corner + turned<Swapped>({0, i * piece_cols}));
        narrow = detail::to_words(apply_fragment<part_of_d<Swapped, piece_cols, typename Output::element>>(values).x);
      }
      deferred.hold(i, narrow);
    }
  }
}

}  // namespace mfmafrag::detail::hopper
