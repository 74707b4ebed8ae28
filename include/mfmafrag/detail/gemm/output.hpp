// What becomes of a product's sums, whichever main loop made them: the epilogue, and the store.
#pragma once

#include "../../elementwise.hpp"
#include "../../memory.hpp"
#include "../plan/tile_layout.hpp"

namespace mfmafrag::detail {

template <class Result, class Sums>
MFMAFRAG_CONSTEXPR bool can_stand_for() {
  if constexpr (kind_of<Result> != operand_kind::matrix) {
    return false;
  } else {
    return Result::rows == Sums::rows && Result::cols == Sums::cols && !Result::schedule_type::cooperative;
  }
}

template <class D, class Epilogue>
struct gemm_output {
  using element = typename D::element_type;
  using layout_type = typename D::layout_type;

  D d;
  int m;
  int n;
  Epilogue epilogue;

  /// Whether a fragment whose first element is at `corner` has any part in D. No other may be finished or stored.
  [[nodiscard]] MFMAFRAG_DEVICE bool contains(coordinate corner) const { return corner.row < m && corner.col < n; }

  /// The fragment that the epilogue returns, or else the sums that it has changed.
  template <class Sums>
  MFMAFRAG_DEVICE auto finished(Sums& sums, coordinate corner) const {
    const bounds part(m - corner.row, n - corner.col);
    if constexpr (is_same<decltype(epilogue(sums, corner.row, corner.col, part)), void>) {
      epilogue(sums, corner.row, corner.col, part);
      return sums;
    } else {
      auto result = epilogue(sums, corner.row, corner.col, part);
      static_assert(can_stand_for<decltype(result), Sums>(),
                    "mfmafrag: an epilogue returns nothing, or a fragment that has the rows and columns of the sums "
                    "and is not cooperative; store anything else from within the epilogue");
      return result;
    }
  }

  template <class Fragment>
  MFMAFRAG_DEVICE void store(const Fragment& values, coordinate corner) const {
    const auto to = d.from(corner.row, corner.col);
    const bounds part(m - corner.row, n - corner.col);
    if constexpr (current_family.global_memory == global_addressing::sectors) {
      if (d.is_aligned_to(chunk_bytes) && part.rows >= int{Fragment::rows} && part.cols >= int{Fragment::cols}) {
        return mfmafrag::store_matrix_sync(aligned_to<chunk_bytes>(to), values);
      }
    }
    mfmafrag::store_matrix_sync(to, values, part);
  }
};

}  // namespace mfmafrag::detail
