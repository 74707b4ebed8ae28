/// @file
/// The order in which blocks take a result's tiles. `tile_grid` is the short way to use it.
///
/// Blocks that run at the same time should take a compact patch, because 8 x 8 tiles read 8 strips of A and 8 of B
/// through the L2 cache, where a row of 64 tiles reads 65 strips. So the result is cut into bands a few tiles high, and
/// blocks go down each column of a band in turn. This is the grouped order of Triton's matmul tutorial; the handling of
/// chiplets follows HipKittens.
#pragma once

#include "indexing.hpp"
#include "tuning.hpp"

namespace mfmafrag {

/// The bands of a grid of tiles. Make it on the host, and pass it to the kernel.
class tile_order {
 public:
  /// The order that suits a target.
  ///
  /// @param gpu          What `device_target` gave.
  /// @param across       The grid's width, in tiles.
  /// @param blocks_stay  Whether each block takes one tile after another. A band then starts where the last one ended,
  ///                     and finds its B still in the cache.
  MFMAFRAG_CONSTEXPR tile_order(target gpu, int across, bool blocks_stay = false)
      : across_(across),
        alternates_(blocks_stay),
        height_(blocks_stay ? 8 : detail::tuning_for(gpu.isa).order.band_height),
        in_band_(height_ * across) {}

  /// The grid's width.
  [[nodiscard]] MFMAFRAG_CONSTEXPR int across() const { return across_; }

  /// How many rows of tiles are left after the whole bands.
  ///
  /// @param down  The grid's height.
  [[nodiscard]] MFMAFRAG_CONSTEXPR unsigned rows_left(unsigned down) const { return down - down / height_ * height_; }

  /// The number of the tile that a block should take. The hardware deals blocks in turn to its chiplets, each with an
  /// L2 cache of its own. This gives each chiplet a run of 32, and the runs are neighbours in the cache that all share.
  ///
  /// @tparam Family  Leave it out.
  /// @param block    Its index in the launch.
  /// @param count    All blocks.
  template <instruction_set Family = detail::current_isa>
  static MFMAFRAG_CONSTEXPR unsigned number_for(unsigned block, unsigned count) {
    constexpr unsigned chiplets = detail::tuning_for(Family).order.chiplets, run = 32, round = chiplets * run;
    if (chiplets == 1 || block >= count / chiplets * chiplets) return block;
    const unsigned first = block / round * round, place = block % round;
    const unsigned length = count - first < round ? (count - first) / chiplets : run;
    return first + place % chiplets * length + place / chiplets;
  }

  /// A tile's row and column in the grid.
  ///
  /// @param number  The tile's.
  /// @param down    The grid's height.
  /// @param left    `rows_left(down)`: an `unsigned`, or for speed a `divisor` of it.
  template <class Count>
  [[nodiscard]] MFMAFRAG_CONSTEXPR indexing::coordinate tile_of(unsigned number, unsigned down, Count left) const {
    const unsigned band = number / in_band_, place = number - band * in_band_, top = band * height_;
    const Count own_height = down - top < height_ ? left : Count(height_);
    const unsigned col = place / own_height;
    const bool leftwards = alternates_ && band % 2 != 0;
    return {static_cast<int>(top + place - col * own_height), static_cast<int>(leftwards ? across_ - 1 - col : col)};
  }

 private:
  int across_;
  bool alternates_;
  indexing::divisor height_, in_band_;
};

}  // namespace mfmafrag
