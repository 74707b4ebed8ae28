// The tiles that the wave-level kernel offers for a product, and what each costs. `Product` is a `product_traits`.
#pragma once

#include <type_traits>

#include <mfmafrag/product_traits.hpp>
#include "division.hpp"

namespace mfmafrag::library_kernels {

/// Every fragment of sums has whole runs of this many columns.
inline constexpr int narrowest_fragment = 16;
/// No side of a tuned tile is longer. Nor is its depth, unless its waves share out K.
inline constexpr int longest_tuned_side = 256;

template <class Tiles>
inline constexpr bool leaves_choice = std::is_same_v<Tiles, default_tiles> || std::is_same_v<Tiles, wave_level_tiles>;

/// `Tiles`, made as wide as a run. The waves keep their own tiles while they can, and stand side by side rather than
/// one above the other.
template <class Tiles, int Run, class Product>
struct widened_tiles {
  static MFMAFRAG_CONSTEXPR tile_sizes sizes(target gpu, number_format /*format*/) {
    tile_sizes tile = Product::template sizes<Tiles>(gpu);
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
    while (Product::lds_bytes(tile) > room && tile.stages > 2) --tile.stages;
    while (Product::lds_bytes(tile) > room && tile.k > Product::least_depth) tile.k /= 2;
    return tile;
  }
};

/// On NVIDIA, the blocks that a multiprocessor must have the registers for; or 0, which leaves that to ptxas. Left so,
/// it takes all that it may for a quantised tile. But a thin one waits for memory, and needs company.
template <class Product, class Tiles>
inline constexpr int least_blocks = 0;
template <class Product, tile_class Class>
inline constexpr int least_blocks<Product, tuned_tiles<Class>> = Product::is_dense || !current_target().is_nvidia() ? 0
                                                                 : Class == tile_class::thin                        ? 4
                                                                 : Class == tile_class::deep                        ? 2
                                                                                                                    : 1;

/// See estimate.hpp for where the numbers come from.
template <class Product>
MFMAFRAG_OUT_OF_LINE tile_offer wave_offer(tile_sizes sizes, target gpu) {
  const unit_rates rates = rates_of(gpu);
  const auto sums = static_cast<float>(sizes.m * sizes.n), depth = static_cast<float>(sizes.k);
  const float bytes = Product::widens_both(gpu) ? 2 : Product::a_bits / 8.0F;
  const float multiplying = sums * bytes / 2 / static_cast<float>(rates.products);
  const int in_lds = gpu.lds_bytes() / Product::lds_bytes(sizes), of_wave = sizes.wave_m + sizes.wave_n;
  const auto offer = [&](int resident, float matrix_cycles, float fixed_cycles, float step_cycles) {
    return tile_offer{
        gemm_path::wave_level, {sizes.m, sizes.n}, {1, 1}, false, larger(smaller(in_lds, resident), 1), matrix_cycles,
        fixed_cycles,          step_cycles / depth};
  };
  if constexpr (Product::is_dense) {
    const float reading = static_cast<float>(sizes.waves() * of_wave) * bytes / static_cast<float>(rates.lds_bytes);
    const bool fills_registers = sizes.waves() >= 8 && sizes.wave_m * sizes.wave_n >= 4096;
    return offer(fills_registers ? 1 : 4, multiplying + reading / 2, 1000 + 0.17F * sums, 590);
  } else {
    // About three instructions for two codes, of which a compute unit does 64 a cycle. With two stages, a step is no
    // shorter than a load's way from memory.
    const int widened = sizes.waves() * (Product::widens_both(gpu) ? 2 * of_wave
                                         : Product::widens_b       ? sizes.wave_n
                                                                   : 0);
    return offer(sizes.m > 64 ? 1 : 16 / Product::waves(sizes), multiplying + 1.5F * static_cast<float>(widened) / 64,
                 2000 + 0.1F * sums, 1400);
  }
}

/// Each option is a `Tiles` type.
template <class Product, class... Options>
struct wave_offers {
  template <class Visit>
  static void for_each(const gemm_setting& setting, const Visit& visit) {
    coordinate last;
    for (const tile_sizes& sizes : {Product::template sizes<Options>(setting.gpu)...}) {
      if (last == coordinate{sizes.m, sizes.n}) continue;
      last = {sizes.m, sizes.n};
      visit(wave_offer<Product>(sizes, setting.gpu));
    }
  }

  static constexpr int most_lds_bytes(target gpu) {
    int most = 0;
    ((most = larger(most, Product::lds_bytes(Product::template sizes<Options>(gpu)))), ...);
    return most;
  }
};

template <class Product, int Run, tile_class... Classes>
using tuned_offers = wave_offers<Product, std::conditional_t<(Run <= narrowest_fragment), tuned_tiles<Classes>,
                                                             widened_tiles<tuned_tiles<Classes>, Run, Product>>...>;

/// All of a family's tiles, each as wide as the output's run; or the one that the user has fixed.
template <class Product, class Tiles, int Run = 1, class Is = tile_class>
using wave_offers_for = std::conditional_t<
    !leaves_choice<Tiles>, wave_offers<Product, Tiles>,
    std::conditional_t<
        Product::is_dense, tuned_offers<Product, Run, Is::large, Is::medium, Is::small_side, Is::thin>,
        std::conditional_t<Product::widens_b, tuned_offers<Product, Run, Is::large, Is::medium, Is::thin, Is::deep>,
                           tuned_offers<Product, Run, Is::large, Is::medium, Is::thin>>>>;

}  // namespace mfmafrag::library_kernels
