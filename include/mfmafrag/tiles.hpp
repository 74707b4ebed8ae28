/// @file
/// The sizes of a workgroup's tile of a product, and those that suit each target.
#pragma once

#include "detail/core/format.hpp"
#include "detail/isa/targets.hpp"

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

}  // namespace detail

/// The tile sizes that suit each target and element type, multiplied by `mma_sync` on every target. `sizes` gives those
/// for large products; `gemm` also has smaller ones to choose from.
struct wave_level_tiles {
  /// The sizes for `gpu`, and the `format` of A. A type of your own with this member serves too. It must
  /// give all NVIDIA targets the same sizes, and all that can run one generic AMD build the same but for `k`
  /// and `stages`.
  static MFMAFRAG_CONSTEXPR tile_sizes sizes(target gpu, number_format format) {
    return detail::tuned_sizes(gpu.isa, format, detail::tile_class::large);
  }
};

/// As wave_level_tiles, but `gemm` may use Hopper's own instructions, with tiles of their own.
struct default_tiles : wave_level_tiles {};

/// The same `tile_sizes` on every target.
/// @tparam SizeM, SizeN, SizeK, WaveM, WaveN, Stages  The members of `tile_sizes`, in order.
template <int SizeM, int SizeN, int SizeK, int WaveM, int WaveN, int Stages = 2>
struct fixed_tiles {
  /// The template's arguments.
  static MFMAFRAG_CONSTEXPR tile_sizes sizes(target /*gpu*/, number_format /*format*/) {
    return {SizeM, SizeN, SizeK, WaveM, WaveN, Stages};
  }
};

/// The sizes for a `wave_tile` of a large product: as default_tiles, but on Hopper they suit `wgmma`.
struct stream_tiles {
  /// The sizes for a target, and the format of A.
  static MFMAFRAG_CONSTEXPR tile_sizes sizes(target gpu, number_format format) {
    const int bits = bits_of(format);
    const bool is_float8 = bits == 8 && !detail::is_integer(format);  // Its sums are held twice.
    const tile_sizes of_hopper = {128, is_float8 ? 128 : 256, 1024 / bits,
                                  16,  is_float8 ? 128 : 256, is_float8 ? 6 : 4};
    const bool fits = detail::stage_bytes(of_hopper, format) * of_hopper.stages < gpu.lds_bytes();
    return gpu.is_nvidia() && bits <= 16 && fits ? of_hopper : default_tiles::sizes(gpu, format);
  }
};

}  // namespace mfmafrag
