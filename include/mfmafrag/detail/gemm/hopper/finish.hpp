// Takes a warp's 16 rows of sums, as wide as the tile is, to the workspace or through the epilogue to D.
#pragma once

#include "job.hpp"

namespace mfmafrag::detail::hopper {

/// `Columns` of a warp's sums, from the column `first` on, which must be known at compile time.
template <int Columns, class Sum>
MFMAFRAG_DEVICE warp_sums<Columns, Sum> columns_of(const warp_sums<widest_tile, Sum>& sums, int first) {
  warp_sums<Columns, Sum> part;
  MFMAFRAG_UNROLL
  for (int i = 0; i < Columns / 2; ++i) part.x[i] = sums.x[first / 2 + i];
  return part;
}

/// Whether the copy engine can store a piece, and touch nothing else. It stops at the edges of D, but not at those of a
/// group, and only at the end of a granule.
template <class Output>
MFMAFRAG_DEVICE bool engine_can_store(const gemm_job& job, const patch_place& patch, coordinate at) {
  using layout_type = typename Output::layout_type;
  const coordinate end = at + coordinate{piece_rows, piece_cols};
  const int length = in_lines<layout_type>({job.work.m, job.work.n}).col;
  return job.has_d_map && (!Output::is_grouped || end.row <= patch.end_row) &&
         (length % (granule_bytes / stored_bytes) == 0 || in_lines<layout_type>(end).col <= length);
}

/// What is left of the tile's width after its whole pieces goes in narrow fragments, so that the epilogue sees no
/// column of another tile.
template <class Output, class Sum>
MFMAFRAG_DEVICE void finish_remainder(const gemm_job& job, const Output& output, const work_piece& piece,
                                      const warp_sums<widest_tile, Sum>& sums, coordinate offset) {
  constexpr int most = piece_cols - width_step;
  const int first = job.tile.col / piece_cols * piece_cols;
  if (first == job.tile.col) return;
  auto rest = columns_of<most>(sums, 0);
  MFMAFRAG_UNROLL
  for (int col = piece_cols; col < widest_tile; col += piece_cols) {
    if (col == first) rest = columns_of<most>(sums, col);
  }
  MFMAFRAG_NO_UNROLL
  for (int col = first; col < job.tile.col; col += width_step) {
    warp_sums<width_step, Sum> part;
    MFMAFRAG_UNROLL
    for (int i = 0; i < most / 2; ++i) (i < width_step / 2 ? part.x[i] : rest.x[i - width_step / 2]) = rest.x[i];
    detail::deliver(job.work, output, piece, part, offset + coordinate{0, col});
  }
}

/// `offset` places the warp's rows in the patch.
template <class Output, class Sum, class Deferred>
MFMAFRAG_DEVICE void finish_rows(const gemm_job& job, const Output& output, const work_piece& piece,
                                 const warp_sums<widest_tile, Sum>& sums, coordinate offset, Deferred& deferred) {
  hopper::finish_remainder(job, output, piece, sums, offset);
  deferred.begin(piece.corner + offset + coordinate{0, 0, Output::is_grouped ? 0 : piece.batch});
  MFMAFRAG_UNROLL
  for (int i = 0; i < Deferred::pieces; ++i) {
    auto part = columns_of<piece_cols>(sums, i * piece_cols);
    const coordinate within = offset + coordinate{0, i * piece_cols}, at = piece.corner + within;
    words<Deferred::piece_words> narrow = {};
    bool by_engine = false;
    if ((i + 1) * piece_cols <= job.tile.col && output.contains(piece, at)) {
      if (piece.slot >= 0) {
        detail::store_partial(job.work, piece, part, within);
      } else {
        const auto values = output.finished(part, piece, at);
        if constexpr (engine_stores<Output>) {
          by_engine = engine_can_store<Output>(job, piece, at);
          narrow = detail::to_words(apply_fragment<warp_sums<piece_cols, typename Output::element>>(values).x);
        }
        if (!by_engine) output.store(values, piece, at);
      }
    }
    if constexpr (engine_stores<Output>) deferred.hold(i, narrow, by_engine);
  }
}

}  // namespace mfmafrag::detail::hopper
