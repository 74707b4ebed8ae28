// What differs between targets in a workgroup's product: tile sizes, how waves hide latency, block order.
#pragma once

#include "../detail/format.hpp"
#include "../detail/layout.hpp"
#include "targets.hpp"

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

/// The host launches by the device's target, while the code may have been built for gfx9-4-generic or for an
/// older NVIDIA chip. Such targets must agree in all but `k`, and NVIDIA's in that too.
MFMAFRAG_CONSTEXPR tile_sizes tuned_sizes(instruction_set isa, number_format format) {
  const int line = 128 * 8 / bits_of(format);  // The elements in a cache line.
  const bool is_double = format == number_format::f64;
  if (is_nvidia(isa) && format != number_format::f32) {  // 96 KiB, which the smallest chips have too.
    if (is_double) return {128, 64, line, 32, 32, 4};
    if (bits_of(format) == 8) return {128, 128, line, 64, 32, 3};  // A packed copy needs registers.
    return {128, 256, line, 64, 64, 2};
  }
  if (is_mfma(isa) && isa != instruction_set::cdna1) {
    // Two waves a SIMD, each with 128 registers of sums. Before gfx950 this takes all the LDS there is.
    const int k = isa == instruction_set::cdna4 && bits_of(format) <= 16 ? line : line / 2;
    return is_double ? tile_sizes{256, 128, k, 64, 64, 2} : tile_sizes{256, 256, k, 128, 64, 2};
  }
  const bool in_software = isa <= instruction_set::portable || (is_mfma(isa) ? is_double : bits_of(format) > 16);
  if (in_software) return {64, 64, line / 2, 32, 32, 2};
  if (isa == instruction_set::rdna4) return {128, 128, line / 2, 64, 64, 2};
  if (isa == instruction_set::gfx1250) return {128, 128, line, 64, 64, 2};
  return {256, 128, line / 2, 64, 64, 2};  // gfx908 and gfx11 are short of registers, so more waves share a copy.
}

/// The depth of the fragments that a stage is read as: the least that fills an instruction and loads 16 bytes
/// a lane. On gfx950 it is a whole stage, since the compiler makes a read of LDS wait for the copies that
/// were started before it.
MFMAFRAG_CONSTEXPR int slice_depth(target gpu, int bytes, int stage_depth) {
  int depth = (gpu.wave_size == 64 ? 64 : 32) / bytes;
  if (gpu.isa == instruction_set::cdna4 || gpu.isa == instruction_set::gfx1250) depth *= 2;
  if (gpu.isa == instruction_set::rdna3) depth = 16;
  return smaller(depth, even_part(stage_depth));
}

/// A wave holds its sums in pieces of this size at most, so that an epilogue has the registers for one more.
MFMAFRAG_CONSTEXPR coordinate largest_piece(target gpu) {
  return {is_nvidia(gpu.isa) ? 64 : 32, gpu.wave_size == 64 ? 64 : 32};
}

/// A wave that lags multiplies, after each barrier, what it read before it, and so has work at once.
enum class lagging_waves {
  none,        // RDNA runs enough workgroups to fill the gap.
  upper_half,  // CDNA's SIMDs hold one wave of each half, and one multiplies while the other reads.
  all,         // NVIDIA has the registers to read one slice while it multiplies another.
};

MFMAFRAG_CONSTEXPR lagging_waves lagging_on(instruction_set isa, int waves) {
  if (is_nvidia(isa)) return lagging_waves::all;
  return is_mfma(isa) && waves >= 8 ? lagging_waves::upper_half : lagging_waves::none;
}

/// The tile, in a grid of `tiles`, that a block computes. Blocks that run together get a compact patch,
/// which shares rows of A and columns of B in the L2 cache.
MFMAFRAG_CONSTEXPR coordinate tile_of_block(instruction_set isa, unsigned block, coordinate tiles) {
  // MI300 and MI350 deal blocks in turn to eight chiplets, each with an L2 cache of its own. Each is given
  // a run of 32, and the runs are neighbours for the sake of the cache that all share.
  constexpr unsigned chiplets = 8, run = 32, round = chiplets * run;
  const bool has_chiplets = isa >= instruction_set::cdna_generic && isa <= instruction_set::cdna4;
  const unsigned count = tiles.row * tiles.col;
  if (has_chiplets && block < count / chiplets * chiplets) {
    const unsigned first = block / round * round, place = block % round;
    const unsigned length = count - first < round ? (count - first) / chiplets : run;
    block = first + place % chiplets * length + place / chiplets;
  }
  const unsigned band_height = has_chiplets ? 4 : is_nvidia(isa) ? 16 : 8;
  const unsigned band = block / (band_height * tiles.col), place = block % (band_height * tiles.col);
  const unsigned height = smaller(band_height, tiles.row - band * band_height);
  return {static_cast<int>(band * band_height + place % height), static_cast<int>(place / height)};
}

}  // namespace detail
}  // namespace mfmafrag
