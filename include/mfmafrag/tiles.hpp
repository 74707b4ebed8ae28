/// @file
/// The sizes of a workgroup's tile of a product, and those that suit each target.
#pragma once

#include "detail/core/format.hpp"
#include "tuning.hpp"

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

MFMAFRAG_CONSTEXPR int stage_bytes(tile_sizes sizes, number_format format) {
  return (sizes.m + sizes.n) * sizes.k * bits_of(format) / 8;
}

}  // namespace detail

/// One of the tiles that `gemm` chooses among. A quantised product's `wave_tile` gets its own of the same class.
///
/// @tparam Class  Which.
template <tile_class Class>
struct tuned_tiles {
  /// The sizes of a dense product for `gpu`, and the `format` of A.
  static MFMAFRAG_CONSTEXPR tile_sizes sizes(target gpu, number_format format) {
    const int bits = bits_of(format);
    const detail::tuning all = detail::tuning_for(gpu.isa);
    const detail::tuned_tile of_32_bits = format == number_format::f32 ? all.large.of_f32 : all.large.of_xf32;
    const detail::tuned_tile large = bits <= 8    ? all.large.of_8_bits
                                     : bits == 16 ? all.large.of_16_bits
                                     : bits == 32 ? of_32_bits
                                                  : all.large.of_f64;
    const detail::tuned_tile lesser = Class == tile_class::medium       ? all.lesser.medium
                                      : Class == tile_class::small_side ? all.lesser.small_side
                                                                        : all.lesser.thin;
    const auto tile = Class == tile_class::large || lesser.m * lesser.n >= large.m * large.n ? large : lesser;
    return {tile.m, tile.n, tile.depth * 8 / bits, tile.wave_m, tile.wave_n, tile.stages};
  }
};

/// The tile sizes that suit each target and element type, multiplied by `mma_sync` on every target. `sizes` gives those
/// for large products; `gemm` also has smaller ones to choose from.
struct wave_level_tiles {
  /// The sizes for `gpu`, and the `format` of A. A type of your own with this member serves too. It must
  /// give all NVIDIA targets the same sizes, and all that can run one generic AMD build the same but for `k`
  /// and `stages`.
  static MFMAFRAG_CONSTEXPR tile_sizes sizes(target gpu, number_format format) {
    return tuned_tiles<tile_class::large>::sizes(gpu, format);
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
  /// The sizes for `gpu`, and the `format` of A.
  static MFMAFRAG_CONSTEXPR tile_sizes sizes(target gpu, number_format format) {
    const int bits = bits_of(format);
    const bool is_float8 = bits == 8 && !detail::is_integer(format);  // Its sums are held twice.
    const tile_sizes of_hopper = {128, is_float8 ? 128 : 256, 1024 / bits,
                                  16,  is_float8 ? 128 : 256, is_float8 ? 6 : 4};
    const bool fits = detail::stage_bytes(of_hopper, format) * of_hopper.stages < gpu.lds_bytes();
    return gpu.is_nvidia() && bits <= 16 && fits ? of_hopper : default_tiles::sizes(gpu, format);
  }
};

namespace detail {

/// Whether the library chooses these `Tiles`' sizes, and in which class.
template <class Tiles>
struct tuned_as {
  static constexpr bool is_tuned =
      is_same<Tiles, default_tiles> || is_same<Tiles, wave_level_tiles> || is_same<Tiles, stream_tiles>;
  static constexpr tile_class size = tile_class::large;
};
template <tile_class Class>
struct tuned_as<tuned_tiles<Class>> {
  static constexpr bool is_tuned = true;
  static constexpr tile_class size = Class;
};

}  // namespace detail

}  // namespace mfmafrag
