// What becomes of a product's sums, whichever main loop made them: the epilogue, and the store.
#pragma once

#include "../../elementwise.hpp"
#include "../../gather.hpp"
#include "../../gemm_options.hpp"
#include "../../memory.hpp"
#include "../../transform.hpp"
#include "../operand/optional_number.hpp"
#include "../plan/tile_layout.hpp"
#include "chosen_rows.hpp"
#include "work.hpp"

namespace mfmafrag {

/// The epilogue that leaves the sums as they are.
struct no_epilogue {
  /// An epilogue changes `sums` in place, or returns an accumulator of the same shape and any element type.
  /// `sums` is an accumulator of any shape, at (`row`, `col`) of D, and `part` says how much of D there is
  /// from there on; the sums beyond that are zero. One whole wave calls it, so it must not synchronise the workgroup.
  ///
  /// It may take a fifth argument, an `int`: the number of the batch or the group. With groups, `row` counts the
  /// product's rows from the first group's on, before any scattering, and `part` ends with the group.
  template <class Fragment>
  MFMAFRAG_DEVICE void operator()([[maybe_unused]] Fragment& sums, [[maybe_unused]] int row, [[maybe_unused]] int col,
                                  [[maybe_unused]] bounds part) const {}
};

}  // namespace mfmafrag

namespace mfmafrag::detail {

template <class Result, class Sums>
MFMAFRAG_CONSTEXPR bool can_stand_for() {
  if constexpr (kind_of<Result> != operand_kind::matrix) {
    return false;
  } else {
    return Result::rows == Sums::rows && Result::cols == Sums::cols && !Result::schedule_type::cooperative;
  }
}

/// The fragment that an epilogue returns, or else the sums that it has changed.
template <class Epilogue, class Sums>
MFMAFRAG_DEVICE auto apply_epilogue(const Epilogue& epilogue, Sums& sums, coordinate at, bounds part, int batch) {
  if constexpr (is_same<decltype(detail::call_with_optional(batch, epilogue, sums, at.row, at.col, part)), void>) {
    detail::call_with_optional(batch, epilogue, sums, at.row, at.col, part);
    return sums;
  } else {
    auto result = detail::call_with_optional(batch, epilogue, sums, at.row, at.col, part);
    static_assert(can_stand_for<decltype(result), Sums>(),
                  "mfmafrag: an epilogue returns nothing, or a fragment that has the rows and columns of the sums "
                  "and is not cooperative; store anything else from within the epilogue");
    return result;
  }
}

/// The epilogue of a product that has no batches, so that a fifth parameter keeps its default.
template <class Epilogue>
struct lone_epilogue {
  Epilogue epilogue;

  template <class Sums>
  MFMAFRAG_DEVICE decltype(auto) operator()(Sums& sums, int row, int col, bounds part) const {
    if constexpr (takes_only<void, const Epilogue, Sums, int, int, bounds>) {
      return epilogue(sums, row, col, part);
    } else {
      return epilogue(sums, row, col, part, 0);
    }
  }
};

template <class Epilogue>
lone_epilogue<Epilogue> without_batch(const Epilogue& epilogue) {
  return {epilogue};
}
inline no_epilogue without_batch(no_epilogue none) { return none; }

/// Each function takes the patch, and the place in D of a fragment's first element. `File` gives each source file
/// kernels of its own. Otherwise the linker could keep those of a file that was built for another target.
template <class ViewD, class Epilogue, bool Grouped, class File>
struct gemm_output {
  using element = typename ViewD::element_type;
  using layout_type = typename ViewD::layout_type;
  static constexpr bool is_grouped = Grouped;

  ViewD d;
  long long stride;
  row_indices scatter;
  int n;
  Epilogue epilogue;

  /// Whether a fragment has any part in D. No other may be finished or stored.
  [[nodiscard]] MFMAFRAG_DEVICE bool contains(const patch_place& patch, coordinate at) const {
    return at.row < patch.end_row && at.col < n;
  }

  template <class Sums>
  MFMAFRAG_DEVICE auto finished(Sums& sums, const patch_place& patch, coordinate at) const {
    if constexpr (is_same<Epilogue, no_epilogue>) {
      return sums;
    } else if constexpr (is_same<typename Sums::schedule_type, fragment_scheduler::chained_as_b>) {
      // An epilogue may count on `x[i]` being as in a fragment of its own making.
      auto usual = apply_fragment<fragment<accumulator, Sums::m, Sums::n, Sums::k, typename Sums::element_type>>(sums);
      return with_epilogue(usual, patch, at);
    } else {
      return with_epilogue(sums, patch, at);
    }
  }

  template <class Sums>
  MFMAFRAG_DEVICE auto with_epilogue(Sums& sums, const patch_place& patch, coordinate at) const {
    const bounds part(patch.end_row - at.row, n - at.col);
    detail::fill_outside<map_of<Sums>>(sums, 0, oriented<Sums, row_major>::limit(part), 0);
    return detail::apply_epilogue(epilogue, sums, at, part, patch.batch);
  }

  template <class Fragment>
  MFMAFRAG_DEVICE void store(const Fragment& values, const patch_place& patch, coordinate at) const {
    const bounds part(patch.end_row - at.row, n - at.col);
    to_view(d).store(values, basic_output_place<Grouped>{at.row, at.col, part, patch.batch, stride, scatter});
  }
};

/// `offset` places the fragment in its patch.
template <class Sums>
MFMAFRAG_DEVICE void store_partial(const work_plan& work, const work_piece& piece, const Sums& sums,
                                   coordinate offset) {
  detail::store_whole<map_of<Sums>>(work.partial<typename Sums::element_type>(piece.slot, offset), 0,
                                    detail::to_words(sums.x));
}

/// Stores a fragment of a piece of work's sums: to its slot if they are partial, and else through the epilogue to D.
template <class Output, class Sums>
MFMAFRAG_DEVICE void deliver(const work_plan& work, const Output& output, const work_piece& piece, Sums& sums,
                             coordinate offset) {
  const coordinate at = piece.corner + offset;
  if (!output.contains(piece, at)) return;
  if (piece.slot >= 0) return detail::store_partial(work, piece, sums, offset);
  output.store(output.finished(sums, piece, at), piece, at);
}

}  // namespace mfmafrag::detail
