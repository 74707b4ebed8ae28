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

enum class tile_class { large, medium, small_side, thin, deep };  // Only quantised products have the last.

MFMAFRAG_CONSTEXPR tile_sizes tuned_sizes(instruction_set isa, number_format format, tile_class size) {
  const int bits = bits_of(format);
  const gemm_tuning tuning = family_of(isa).tuning;
  const tuned_tiles all = tuning.tiles;
  const tuned_tile of_32_bits = format == number_format::f32 ? all.of_f32 : all.of_xf32;
  const tuned_tile large = bits <= 8    ? all.of_8_bits
                           : bits == 16 ? all.of_16_bits
                           : bits == 32 ? of_32_bits
                                        : all.of_f64;
  const tuned_tile lesser = size == tile_class::medium ? tuning.lesser.medium
                            : size == tile_class::thin ? tuning.lesser.thin
                                                       : tuning.lesser.small_side;
  const tuned_tile tile = size == tile_class::large || lesser.m * lesser.n >= large.m * large.n ? large : lesser;
  return {tile.m, tile.n, tile.depth_bytes * 8 / bits, tile.wave_m, tile.wave_n, tile.stages};
}

/// One of a family's tiles, as a `Tiles` type.
template <tile_class Size>
struct tuned {
  static MFMAFRAG_CONSTEXPR tile_sizes sizes(target gpu, number_format format) {
    return tuned_sizes(gpu.isa, format, Size);
  }
};

MFMAFRAG_CONSTEXPR int stage_bytes(tile_sizes sizes, number_format format) {
  return (sizes.m + sizes.n) * sizes.k * bits_of(format) / 8;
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
MFMAFRAG_CONSTEXPR coordinate largest_piece(target gpu, number_format input) {
  return {gpu.is_nvidia() ? 64 : 32, gpu.wave_size == 64 && bits_of(input) < 64 ? 64 : 32};
}

}  // namespace detail
}  // namespace mfmafrag
