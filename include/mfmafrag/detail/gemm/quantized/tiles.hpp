// What a quantised product multiplies once its codes are widened, and the tiles that suit it.
#pragma once

#include "../../../scaled.hpp"
#include "../../../sparse.hpp"
#include "../../operand/tile.hpp"
#include "../choice.hpp"
#include "scales.hpp"

namespace mfmafrag::detail {

template <class Element>
struct stored_as {
  using value = Element;
  static constexpr bool is_scaled = false, is_sparse = false;
};
template <class T>
struct stored_as<scaled<T>> : stored_as<T> {
  static constexpr bool is_scaled = true;
};
template <class T>
struct stored_as<sparse<T>> : stored_as<T> {
  static constexpr bool is_sparse = true;
};

/// In a stage that is deeper than 256, a team of waves has the same part of D, and each takes 128 of K.
MFMAFRAG_CONSTEXPR int team_of(tile_sizes sizes) { return sizes.k > 256 ? sizes.k / 128 : 1; }
MFMAFRAG_CONSTEXPR int all_waves_of(tile_sizes sizes) { return sizes.waves() * team_of(sizes); }

/// `ViewA` and `ViewB` are the views of the codes.
template <class ViewA, class ViewB, class ScalesA, class ScalesB>
struct quantized_product {
  using a_view = ViewA;
  using b_view = ViewB;
  using a_scales = ScalesA;
  using b_scales = ScalesB;
  using a_stored = typename ViewA::element_type;
  using b_stored = typename ViewB::element_type;
  static constexpr number_format a_format = format_of<typename stored_as<a_stored>::value>,
                                 b_format = format_of<typename stored_as<b_stored>::value>;
  static constexpr bool is_mx = stored_as<a_stored>::is_scaled, is_sparse = stored_as<a_stored>::is_sparse;
  /// Whether B is weights that take A's type on their way out of LDS.
  static constexpr bool widens_b = !is_mx && !is_sparse && bits_of(b_format) < bits_of(a_format) &&
                                   (bits_of(a_format) == 16 || (is_integer(a_format) && is_integer(b_format)));
  static constexpr bool scales_in_loop = ScalesA::in_loop || ScalesB::in_loop;
  /// The longest stretch of K over which no scale changes.
  static constexpr int period =
      smaller(ScalesA::in_loop ? ScalesA::depth : plenty, ScalesB::in_loop ? ScalesB::depth : plenty);

  static_assert(ViewA::layout == mem_row_major && (ViewB::layout == mem_col_major || is_sparse),
                "mfmafrag: a quantised product has K along memory, so A is row_major and B is col_major");
  static_assert(
      bits_of(a_format) <= 16 && bits_of(b_format) <= larger(bits_of(a_format), 8),
      "mfmafrag: in a quantised product A has 16 bits or fewer, and B is the narrower; for narrow weights as A, "
      "compute the transposed product into a col_major D");
  static_assert(
      !ScalesA::has_zero_points && (!ScalesB::has_zero_points || widens_b),
      "mfmafrag: zero points are for a B that is narrower than A; otherwise take them off the sums in an epilogue");

  static_assert(!stored_as<b_stored>::is_scaled || a_format != number_format::f16,
                "mfmafrag: MX weights have a wider range than float16_t; multiply them by bfloat16_t");

  using sum_type = conditional<is_integer(a_format) && !scales_in_loop, int, float>;

  static MFMAFRAG_CONSTEXPR bool is_native_mx(target gpu) { return is_mx && is_native<a_stored, b_stored, float>(gpu); }

  /// A stage is whole chunks of every line's codes, whole words of its scales, and whole instructions.
  static constexpr int least_depth = is_mx || stored_as<b_stored>::is_scaled ? 128
                                     : is_sparse                             ? 512 / bits_of(a_format)
                                                                             : 32;

  static MFMAFRAG_CONSTEXPR int lds_bytes(tile_sizes sizes) {
    const int periods = sizes.k / smaller(period, sizes.k / team_of(sizes));
    const int of_a = ScalesA::in_loop ? 4 : 0, of_b = (ScalesB::in_loop ? 4 : 0) + (ScalesB::has_zero_points ? 4 : 0),
              unused = 64;
    return sizes.stages * (bytes_in_planes(planes_of<a_stored>(), {sizes.m, sizes.k}) +
                           bytes_in_planes(planes_of<b_stored>(), {sizes.n, sizes.k}) +
                           periods * (sizes.m * of_a + sizes.n * of_b) + unused);
  }
};

/// A wave's tile is tall and narrow where it widens B, since each code then serves many rows. It holds its sums twice
/// where scales change along K. A stage is as deep as the tile's share of LDS allows, up to 256. The deep tile
/// is for few tokens and a small layer: it fills the chip with no second kernel, and no workspace.
template <class Product, tile_class Size>
struct quantized_tiles {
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
