// What becomes of a product's sums, whichever main loop made them: partial ones go to the workspace, and whole ones to
// the output.
#pragma once

#include "../../gemm_options.hpp"
#include "../../tile_output.hpp"
#include "../../tiles.hpp"
#include "chosen_rows.hpp"
#include "work.hpp"

namespace mfmafrag::detail {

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

/// An output, and what a kernel needs to place sums in it. `File` gives each source file kernels of its own. Otherwise
/// the linker could keep those of a file that was built for another target.
template <class Output, bool Grouped, class File>
struct gemm_output {
  using output_type = Output;
  static constexpr bool is_grouped = Grouped;
  static constexpr int run = Output::run;

  Output to;
  long long stride;
  row_indices scatter;
  int n;

  /// Whether a fragment has any part in the product. No other may be stored.
  [[nodiscard]] MFMAFRAG_DEVICE bool contains(const patch_place& patch, coordinate at) const {
    return at.row < patch.end_row && at.col < n;
  }

  [[nodiscard]] MFMAFRAG_DEVICE basic_output_place<Grouped> place(const patch_place& patch, coordinate at) const {
    return {at.row, at.col, bounds(patch.end_row - at.row, n - at.col), patch.batch, stride, scatter};
  }
};

/// `offset` places the fragment in its patch.
template <class Sums>
MFMAFRAG_DEVICE void store_partial(const work_plan& work, const work_piece& piece, const Sums& sums,
                                   coordinate offset) {
  detail::store_whole<map_of<Sums>>(work.partial<typename Sums::element_type>(piece.slot, offset), 0,
                                    detail::to_words(sums.x));
}

template <class Sums>
struct slices_of {
  const Sums& sums;

  MFMAFRAG_DEVICE auto operator()(int index) const {
    return mfmafrag::get_slice<Sums::rows, widest_slice>(sums, 0, index);
  }
};

/// Stores a fragment of a piece of work's sums, which has whole runs: to its slot if they are partial, and else to the
/// output.
template <class Output, class Sums>
MFMAFRAG_DEVICE void deliver(const work_plan& work, const Output& output, const work_piece& piece, const Sums& sums,
                             coordinate offset) {
  const coordinate at = piece.corner + offset;
  if (!output.contains(piece, at)) return;
  if (piece.slot >= 0) return detail::store_partial(work, piece, sums, offset);
  if constexpr (Sums::cols > widest_slice) {
    static_assert(Sums::cols == Output::run);
    detail::store_run<widest_slice>(output.to, slices_of<Sums>{sums}, output.place(piece, at));
  } else {
    output.to.store(sums, output.place(piece, at));
  }
}

/// A workgroup's sums, as `store_sums` takes them. `Shape` has the `sizes` and the `threads`.
template <class Shape, class Sums, class ForEach>
struct tile_sums {
  static constexpr tile_sizes sizes = Shape::sizes;
  static constexpr int threads = Shape::threads;
  using sum_fragment = Sums;
  ForEach for_each_fragment;
};

template <class Shape, class Sums, class ForEach>
MFMAFRAG_DEVICE tile_sums<Shape, Sums, ForEach> sums_of_tile(ForEach for_each_fragment) {
  return {for_each_fragment};
}

/// Delivers all of a workgroup's sums. `tile` and `shared` are as for `store_sums`.
template <class Output, class Tile, class Storage>
MFMAFRAG_DEVICE void deliver_tile(const work_plan& work, const Output& output, const work_piece& piece, Tile& tile,
                                  [[maybe_unused]] Storage& shared) {
  using sums_type = typename Tile::sum_fragment;
  if constexpr (sums_type::cols % Output::run == 0) {
    tile.for_each_fragment(
        [&](const sums_type& sums, int row, int col) { detail::deliver(work, output, piece, sums, {row, col}); });
  } else if (piece.slot >= 0) {
    tile.for_each_fragment([&](const sums_type& sums, int row, int col) {
      if (output.contains(piece, piece.corner + coordinate{row, col}))
        detail::store_partial(work, piece, sums, {row, col});
    });
  } else {
    mfmafrag::store_sums(output.to, tile, shared, output.place(piece, piece.corner));
  }
}

}  // namespace mfmafrag::detail
