// The rows of A and D that a grouped product's indices choose. The indices come from the device, where no argument
// check can see them, and a router gives -1 to a token that it drops.
#pragma once

#include "../../elementwise.hpp"
#include "../../gemm_options.hpp"
#include "../../vector.hpp"
#include "../operand/lines.hpp"

namespace mfmafrag::detail {

MFMAFRAG_DEVICE bool names_a_row(row_indices rows, int index) {
  return static_cast<unsigned>(index) < static_cast<unsigned>(rows.rows);
}

/// The row of a matrix that stands for a row of the product, or `otherwise` if its index names none.
MFMAFRAG_DEVICE int chosen_row(row_indices rows, int row, int otherwise = -1) {
  if (rows.index == nullptr) return row;
  const int chosen = rows.index[row];
  return names_a_row(rows, chosen) ? chosen : otherwise;
}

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

/// The `address_of` of a scatter to D, for a fragment that starts at the product's row `top`.
template <class View>
struct scattered_rows {
  View d;
  row_indices scatter;
  int top;

  MFMAFRAG_DEVICE typename View::pointer operator()(int row) const {
    const int chosen = chosen_row(scatter, top + row);
    return chosen < 0 ? typename View::pointer{} : d.from(chosen, 0).data;
  }
};

}  // namespace mfmafrag::detail
