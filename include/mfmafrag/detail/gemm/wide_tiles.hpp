// Tiles for an output whose run is wider than some tuned tile.
#pragma once

#include "../../tiles.hpp"

namespace mfmafrag::detail {

/// Every fragment of sums has whole runs of this many columns.
inline constexpr int narrowest_fragment = 16;

/// What the stages of a dense product need.
template <number_format Format>
struct dense_stages {
  static constexpr int least_depth = 256 / bits_of(Format);
  static MFMAFRAG_CONSTEXPR int lds_bytes(tile_sizes sizes) { return stage_bytes(sizes, Format) * sizes.stages; }
};

/// `Tiles`, made as wide as a run. The waves keep their own tiles while they can, and stand side by side rather than
/// one above the other. `Stages` is like `dense_stages`.
template <class Tiles, int Run, class Stages>
struct widened_tiles {
  static MFMAFRAG_CONSTEXPR tile_sizes sizes(target gpu, number_format format) {
    tile_sizes tile = Tiles::sizes(gpu, format);
    tile.k = smaller(tile.k, longest_tuned_side);  // Deeper ones have waves that end without sums.
    if (tile.n >= Run) return tile;
    for (; tile.n < Run; tile.n *= 2) {
      if (tile.m > tile.wave_m) {
        tile.m /= 2;
      } else if (tile.waves() == 8) {
        tile.wave_n *= 2;
      }
    }
    const int room = smaller(gpu.lds_bytes(), gpu.is_nvidia() ? 96 << 10 : 160 << 10);
    while (Stages::lds_bytes(tile) > room && tile.stages > 2) --tile.stages;
    while (Stages::lds_bytes(tile) > room && tile.k > Stages::least_depth) tile.k /= 2;
    return tile;
  }
};

template <class Options, int Run, class Stages>
struct widened_options;
template <class... Options, int Run, class Stages>
struct widened_options<type_list<Options...>, Run, Stages> {
  // A lone option is the user's own, which has been found wide enough.
  using type = conditional<(Run <= narrowest_fragment || sizeof...(Options) == 1), type_list<Options...>,
                           type_list<widened_tiles<Options, Run, Stages>...>>;
};

/// A list of `Tiles` types, each of which holds whole runs.
template <class Options, int Run, class Stages>
using holding_runs = typename widened_options<Options, Run, Stages>::type;

}  // namespace mfmafrag::detail
