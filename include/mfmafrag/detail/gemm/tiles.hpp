// The choice of tile: what a family's record makes of an element type.
#pragma once

#include "../core/format.hpp"
#include "../isa/targets.hpp"

namespace mfmafrag {

/// How a workgroup divides a product.
struct tile_sizes {
  int m;       ///< The rows that a workgroup computes.
  int n;       ///< The columns that a workgroup computes.
  int k;       ///< The depth of one stage.
  int wave_m;  ///< The rows that a wave computes.
  int wave_n;  ///< The columns that a wave computes.
  int stages;  ///< How many stages of A and B are in LDS.

  /// The waves in a workgroup.
  [[nodiscard]] MFMAFRAG_CONSTEXPR int waves() const { return m / wave_m * (n / wave_n); }
};

namespace detail {

MFMAFRAG_CONSTEXPR tile_sizes tuned_sizes(instruction_set isa, number_format format) {
  const int bits = bits_of(format);
  const tuned_tiles all = family_of(isa).tuning.tiles;
  const tuned_tile of_32_bits = format == number_format::f32 ? all.of_f32 : all.of_xf32;
  const tuned_tile tile = bits <= 8    ? all.of_8_bits
                          : bits == 16 ? all.of_16_bits
                          : bits == 32 ? of_32_bits
                                       : all.of_f64;
  return {tile.m, tile.n, tile.depth_bytes * 8 / bits, tile.wave_m, tile.wave_n, tile.stages};
}

/// No side of a tuned tile is longer.
inline constexpr int longest_tuned_side = 256;

/// The depth of the fragments that a stage is read as. It is the least that fills an instruction and loads 16 bytes a
/// lane.
MFMAFRAG_CONSTEXPR int slice_depth(target gpu, int bytes, int stage_depth) {
  const auto of_lane = static_cast<int>(family_of(gpu.isa).tuning.slice);
  const int depth = gpu.duplicates_inputs() ? 16 : gpu.wave_size * of_lane / 16 / bytes;
  return smaller(depth, even_part(stage_depth));
}

/// A wave holds its sums in pieces of this size at most, so that an epilogue has the registers for one more.
MFMAFRAG_CONSTEXPR coordinate largest_piece(target gpu) {
  return {gpu.is_nvidia() ? 64 : 32, gpu.wave_size == 64 ? 64 : 32};
}

/// How many tiles the busiest of `workers` computes, if each takes one after another.
MFMAFRAG_CONSTEXPR int rounds_of(coordinate tiles, int workers) { return divide_up(tiles.row * tiles.col, workers); }

/// Large tiles move the least data, and small ones keep every compute unit busy on small and thin products. A small
/// tile is a quarter of the work, but takes two fifths of the time.
MFMAFRAG_CONSTEXPR bool prefers_small_tiles(int small_rounds, int large_rounds) {
  return 2 * small_rounds < 5 * large_rounds;
}

}  // namespace detail
}  // namespace mfmafrag
