// Which tile of D each block computes.
//
// Blocks that run at the same time should take a compact patch of D, because a patch of 8 x 8 tiles reads 8 strips
// of A and 8 of B through the L2 cache, where a row of 64 tiles reads 65 strips. So D is cut into bands a few tiles
// high, and blocks go down each column of a band in turn. This is the grouped order of Triton's matmul tutorial; the
// handling of chiplets follows HipKittens.
#pragma once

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

/// The tile, in a grid of `tiles`, that has the number `block`, once that has been renumbered for chiplets.
MFMAFRAG_CONSTEXPR coordinate tile_of_block(block_order order, unsigned block, coordinate tiles) {
  const unsigned band_height = order.band_height;
  const unsigned band = block / (band_height * tiles.col), place = block % (band_height * tiles.col);
  const unsigned height = smaller(band_height, tiles.row - band * band_height);
  const auto col = static_cast<int>(place / height);
  const bool leftwards = order.bands == band_direction::alternating && band % 2 != 0;
  return {static_cast<int>(band * band_height + place % height), leftwards ? tiles.col - 1 - col : col};
}

}  // namespace mfmafrag::detail
