// The rows of A that a grouped product's indices choose. The indices come from the device, where no argument
// check can see them, and a router gives -1 to a token that it drops.
#pragma once

#include <mfmafrag/vector.hpp>
#include "work.hpp"

namespace mfmafrag::library_kernels {

/// Those rows of a workgroup's tile that A lacks. Their sums are cleared afterwards, so no main loop needs a row of
/// zeros in each encoding. A whole wave makes it, before the main loop, whose own look at the indices then hides this
/// one's wait.
template <int TileRows>
class absent_rows {
 public:
  /// The tile starts at the product's row `top`, and its group ends before `end`.
  MFMAFRAG_DEVICE absent_rows(row_indices gather, int top, int end) : gather_(gather), top_(top), last_(end - top - 1) {
    if (gather.index == nullptr) return;
    bool lacks = false;
    MFMAFRAG_UNROLL
    for (int first = 0; first < TileRows; first += lanes) lacks |= is_absent(first + this_wave::lane());
    any_ = this_wave::any(lacks);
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
  [[nodiscard]] MFMAFRAG_DEVICE bool is_absent(int row) const { return gather_.chosen(top_ + smaller(row, last_)) < 0; }

  row_indices gather_;
  int top_, last_;
  bool any_ = false;
};

}  // namespace mfmafrag::library_kernels
