// The tiles that suit a quantised product.
#pragma once

#include "../../product/quantized_product.hpp"
#include "../choice.hpp"
#include "scales.hpp"

namespace mfmafrag::detail {

/// A wave's tile is tall and narrow where it widens B, since each code then serves many rows. It holds its sums twice
/// where scales change along K. A stage is as deep as the tile's share of LDS allows, up to 256. The deep tile
/// is for few tokens and a small layer: it fills the chip with no second kernel, and no workspace.
template <class Product, tile_class Size>
struct quantized_tiles {
  /// ptxas takes all the registers that it may. A thin tile waits for memory, and needs company on its compute unit.
  static constexpr int least_blocks = Size == tile_class::thin ? 4 : Size == tile_class::deep ? 2 : 1;
  static constexpr bool has_teams = Size == tile_class::thin || Size == tile_class::deep;

  static MFMAFRAG_CONSTEXPR tile_sizes sizes(target gpu, number_format format) {
    const bool has_registers = gpu.has_mfma() && gpu.isa != instruction_set::cdna1;
    // An NVIDIA multiprocessor holds four of these. Being small, they share a layer out evenly.
    if (Size == tile_class::thin && gpu.is_nvidia() && Product::widens_b && bits_of(Product::b_format) == 4)
      return {16, 32, 512, 16, 32, 2};
    tile_sizes tile = Size == tile_class::deep   ? tile_sizes{16, 16, 1024, 16, 16, 2}
                      : Size == tile_class::thin ? tile_sizes{16, 128, 256, 16, 32, 2}
                      : Size == tile_class::medium
                          ? tile_sizes{64, 128, 128, Product::widens_b && !gpu.duplicates_inputs() ? 64 : 32, 32, 2}
                      : !has_registers                  ? tile_sizes{128, 128, 128, 64, 32, 2}
                      : !Product::widens_b              ? tile_sizes{256, 128, 256, 64, 64, 2}
                      : bits_of(Product::b_format) == 4 ? tile_sizes{128, 256, 128, 128, 32, 2}
                                                        : tile_sizes{128, 128, 128, 64, 32, 2};
    const bool shares_unit = Size == tile_class::thin || (Size == tile_class::deep && !gpu.is_nvidia());
    const int room = smaller(shares_unit ? 56 << 10 : plenty, lds_for_tiles(gpu));
    while (tile.k > Product::least_depth && Product::lds_bytes(tile) > room) tile.k /= 2;
    if (Size == tile_class::large && Product::lds_bytes(tile) > room)
      return quantized_tiles<Product, tile_class::medium>::sizes(gpu, format);
    return tile;
  }

  /// NVIDIA's PTX runs on every later chip, so the smallest decides.
  static MFMAFRAG_CONSTEXPR int lds_for_tiles(target gpu) {
    return gpu.is_nvidia() ? 96 << 10 : smaller(gpu.lds_bytes(), 160 << 10);
  }
};

template <class Product, tile_class... More>
using tuned_quantized =
    type_list<quantized_tiles<Product, tile_class::large>, quantized_tiles<Product, tile_class::medium>,
              quantized_tiles<Product, tile_class::thin>, quantized_tiles<Product, More>...>;

template <class Product, class Tiles>
using quantized_options =
    conditional<is_same<Tiles, default_tiles> || is_same<Tiles, wave_level_tiles>,
                conditional<Product::widens_b, tuned_quantized<Product, tile_class::deep>, tuned_quantized<Product>>,
                type_list<Tiles>>;

template <class Product, class Options>
struct quantized_offers;
template <class Product, class... Options>
struct quantized_offers<Product, type_list<Options...>> {
  template <class Visit>
  static void for_each(const gemm_setting& setting, const Visit& visit) {
    const family facts = family_of(setting.gpu.isa);
    const bool widens_both = Product::is_mx && !Product::is_native_mx(setting.gpu);
    const float bytes = widens_both ? 2 : bits_of(Product::a_format) / (Product::is_sparse ? 16.0F : 8.0F);
    coordinate last;
    for (const tile_sizes& sizes : {Options::sizes(setting.gpu, Product::a_format)...}) {
      if (last == coordinate{sizes.m, sizes.n}) continue;
      last = {sizes.m, sizes.n};
      const float multiplying = sizes.m * sizes.n * bytes / 2 / facts.tuning.rates.products;
      // About three instructions for two codes, of which a compute unit does 64 a cycle.
      const int widened = sizes.waves() * (widens_both         ? 2 * (sizes.wave_m + sizes.wave_n)
                                           : Product::widens_b ? sizes.wave_n
                                                               : 0);
      const int resident = larger(
          smaller(setting.gpu.lds_bytes() / Product::lds_bytes(sizes), sizes.m > 64 ? 1 : 16 / all_waves_of(sizes)), 1);
      visit(tile_offer{gemm_path::wave_level,
                       {sizes.m, sizes.n},
                       {1, 1},
                       false,
                       resident,
                       multiplying + 1.5F * widened / 64,
                       2000 + 0.1F * static_cast<float>(sizes.m * sizes.n),
                       // With two stages, a step is no shorter than a load's way from memory.
                       1400.0F / static_cast<float>(sizes.k)});
    }
  }
};

}  // namespace mfmafrag::detail
