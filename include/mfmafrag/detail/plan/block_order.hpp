// Which tile of D each block computes.
//
// Blocks that run at the same time should take a compact patch of D, because a patch of 8 x 8 tiles reads 8 strips
// of A and 8 of B through the L2 cache, where a row of 64 tiles reads 65 strips. So D is cut into bands a few tiles
// high, and blocks go down each column of a band in turn. This is the grouped order of Triton's matmul tutorial; the
// handling of chiplets follows HipKittens.
#pragma once

#include "../core/divisor.hpp"
#include "../isa/families.hpp"

namespace mfmafrag::detail {

/// How many tiles of `size` cover an m x n matrix that is not empty.
MFMAFRAG_CONSTEXPR coordinate tiles_covering(int m, int n, coordinate size) {
  return {(m - 1) / size.row + 1, (n - 1) / size.col + 1};
}

/// The hardware deals blocks in turn to its chiplets, each with an L2 cache of its own. This renumbers them so that
/// each chiplet gets a run of 32, and the runs are neighbours for the sake of the cache that all share.
MFMAFRAG_CONSTEXPR unsigned in_runs_for_chiplets(unsigned block, unsigned count, unsigned chiplets) {
  constexpr unsigned run = 32;
  const unsigned round = chiplets * run;
  if (chiplets == 1 || block >= count / chiplets * chiplets) return block;
  const unsigned first = block / round * round, place = block % round;
  const unsigned length = count - first < round ? (count - first) / chiplets : run;
  return first + place % chiplets * length + place / chiplets;
}

/// The bands of a grid that is `cols` tiles wide.
struct tile_bands {
  int cols;
  band_direction direction;
  divisor height, tiles;  // Of a whole band.

  MFMAFRAG_CONSTEXPR tile_bands(block_order order, int across)
      : cols(across), direction(order.bands), height(order.band_height), tiles(order.band_height * across) {}

  /// The tile that has the number `block`, once that has been renumbered for chiplets. After the whole bands, the
  /// grid's `rows` have `rows_left`, which is an `unsigned` or a `divisor`.
  template <class Count>
  [[nodiscard]] MFMAFRAG_CONSTEXPR coordinate tile_of(unsigned block, unsigned rows, Count rows_left) const {
    const unsigned band = block / tiles, place = block - band * tiles, top = band * height;
    const Count own_height = rows - top < height ? rows_left : Count(height);
    const unsigned col = place / own_height;
    const bool leftwards = direction == band_direction::alternating && band % 2 != 0;
    return {static_cast<int>(top + place - col * own_height), static_cast<int>(leftwards ? cols - 1 - col : col)};
  }
};

}  // namespace mfmafrag::detail
