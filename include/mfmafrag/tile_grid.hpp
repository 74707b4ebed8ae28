/// @file
/// Which tile of a result each block or job computes, so that those which run together share their inputs in the cache.
#pragma once

#include "tile_order.hpp"
#include "tiles.hpp"
#include "view_output.hpp"

namespace mfmafrag {

/// The tiles that cover a result, in the order that suits a target. Make it on the host, and pass it to the kernel.
class tile_grid {
 public:
  /// Covers a result.
  ///
  /// @param m, n   Its size. There must be fewer than 2^31 tiles, or `count` is negative.
  /// @param sizes  Only the workgroup's `m` and `n` matter.
  /// @param gpu    What `device_target` gave.
  MFMAFRAG_CONSTEXPR tile_grid(int m, int n, tile_sizes sizes, target gpu)
      : m_(m),
        n_(n),
        tile_{sizes.m, sizes.n},
        grid_(m > 0 && n > 0 ? indexing::tiles_covering(m, n, tile_) : detail::coordinate{}),
        order_(gpu, grid_.col),
        rows_left_(order_.rows_left(grid_.row)) {}

  /// How many tiles there are.
  [[nodiscard]] MFMAFRAG_CONSTEXPR int count() const {
    return 1LL * grid_.row * grid_.col < 1LL << 31 ? grid_.row * grid_.col : -1;
  }

  /// Where a tile starts, and how much of the result there is from there on.
  ///
  /// @param index  Below `count`.
  [[nodiscard]] MFMAFRAG_DEVICE output_place place(int index) const {
    const detail::coordinate at = order_.tile_of(tile_order::number_for(index, count()), grid_.row, rows_left_);
    return output_place{0, 0, bounds(m_, n_)}.from(at.row * tile_.row, at.col * tile_.col);
  }

 private:
  int m_, n_;
  detail::coordinate tile_, grid_;
  tile_order order_;
  detail::divisor rows_left_;
};

}  // namespace mfmafrag
