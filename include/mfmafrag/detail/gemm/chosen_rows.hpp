// The rows of A that a grouped product's indices choose. The indices come from the device, where no argument
// check can see them, and a router gives -1 to a token that it drops.
#pragma once

#include "../../elementwise.hpp"
#include "../../gemm_options.hpp"
#include "../../vector.hpp"
#include "../operand/lines.hpp"

namespace mfmafrag::detail {

/// The first row of A stands in for one that it lacks, and `absent_rows` clears the sums afterwards. So no main loop
/// needs a row of zeros in each encoding, or an instruction to keep to it as K advances.
MFMAFRAG_DEVICE int row_to_read(row_indices gather, int row) { return chosen_row(gather, row, 0); }

/// Those rows of a workgroup's tile that A lacks. A whole wave makes it, before the main loop, whose own look at the
/// indices then hides this one's wait.
template <int TileRows>
class absent_rows {
 public:
  /// The tile starts at the product's row `top`, and its group ends before `end`.
  MFMAFRAG_DEVICE absent_rows(row_indices gather, int top, int end) : gather_(gather), top_(top), last_(end - top - 1) {
    if (gather.index == nullptr) return;
    bool lacks = false;
    MFMAFRAG_UNROLL
    for (int first = 0; first < TileRows; first += wave_size) lacks |= is_absent(first + static_cast<int>(lane_id()));
    any_ = any_lane(lacks);
  }

  /// `first` is the tile's row at which `sums` starts.
  template <class Sums>
  MFMAFRAG_DEVICE void clear(Sums& sums, int first) const {
    if (!any_) return;
    const auto absent = map_with_coordinates(
        [&](int /*nothing*/, int row, int /*col*/) -> int { return is_absent(first + row); }, per_row<Sums, int>{});
    sums = map_elements([](auto sum, int clears) { return clears ? 0 : sum; }, sums, absent);
  }

 private:
  [[nodiscard]] MFMAFRAG_DEVICE bool is_absent(int row) const {
    return !names_a_row(gather_, gather_.index[top_ + smaller(row, last_)]);
  }

  row_indices gather_;
  int top_, last_;
  bool any_ = false;
};

}  // namespace mfmafrag::detail
