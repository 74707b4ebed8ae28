/// @file
/// Which matrix element a lane's `x[i]` is.
#pragma once

#include "fragment.hpp"

namespace mfmafrag {

/// Where in its matrix one of a lane's elements is. Each matrix element is held by exactly one `x[i]` that
/// is neither padding nor a duplicate.
struct element_position {
  int row;            ///< Counted from the fragment's first row.
  int col;            ///< Counted from the fragment's first column.
  bool is_padding;    ///< It is no part of the matrix, and its value is unspecified.
  bool is_duplicate;  ///< A lower lane holds the same element, as in A and B on gfx11. They must stay equal.
};

namespace detail {

/// The positions of the running lane's slots. All that is not a compile-time constant is worked out once.
template <class Fragment>
class lane_positions {
 public:
  MFMAFRAG_DEVICE lane_positions() : origin_(detail::lane_origin<map>(schedule::wave_index())) {}

  MFMAFRAG_DEVICE element_position operator()(coordinate offset) const {
    const int row = origin_.row + offset.row, col = origin_.col + offset.col;
    const bool outside = (padded_rows && row >= height) || (padded_cols && col >= width);
    return {row, col, outside || !schedule::takes_part(), duplicate_};
  }

 private:
  using map = map_of<Fragment>;
  using schedule = typename Fragment::schedule_type;
  static constexpr int height = Fragment::rows, width = Fragment::cols;
  static constexpr bool padded_rows = map::value.extent(axis::row) != height;
  static constexpr bool padded_cols = map::value.extent(axis::col) != width;
  static constexpr unsigned copying_lanes = map::value.lane.mask_of(axis::none);
  static constexpr unsigned copying_waves = map::value.wave.mask_of(axis::none);

  coordinate origin_;
  bool duplicate_ = ((lane_id() & copying_lanes) | (schedule::wave_index() & copying_waves)) != 0;
};

}  // namespace detail

/// The position of `frag.x[i]` in the running lane.
///
/// In an unrolled loop, the row and the column are each one register plus a constant.
///
/// @param i  From 0 to `num_elements - 1`.
template <class Fragment>
MFMAFRAG_DEVICE element_position position_of(const Fragment& /*frag*/, unsigned i) {
  return detail::lane_positions<Fragment>()(detail::locate<detail::map_of<Fragment>, &detail::layout::element>(i));
}

}  // namespace mfmafrag
