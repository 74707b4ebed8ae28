// What a quantised product multiplies once its codes are widened, and the LDS that it takes.
#pragma once

#include "../../mma.hpp"
#include "../../scaled.hpp"
#include "../../sparse.hpp"
#include "../../tiles.hpp"
#include "../operand/tile.hpp"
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

/// What follows from the element types alone, whether or not they make a product.
template <class ElementA, class ElementB>
struct stored_pair {
  using a_stored = ElementA;
  using b_stored = ElementB;
  static constexpr number_format a_format = format_of<typename stored_as<a_stored>::value>,
                                 b_format = format_of<typename stored_as<b_stored>::value>;
  static constexpr bool is_mx = stored_as<a_stored>::is_scaled, is_sparse = stored_as<a_stored>::is_sparse;
  static constexpr int a_bits = bits_of(a_format) / (is_sparse ? 2 : 1);
  /// Whether B is weights that take A's type on their way out of LDS.
  static constexpr bool widens_b = !is_mx && !is_sparse && bits_of(b_format) < bits_of(a_format) &&
                                   (bits_of(a_format) == 16 || (is_integer(a_format) && is_integer(b_format)));
};

/// `ViewA` and `ViewB` are the views of the codes.
template <class ViewA, class ViewB, class ScalesA, class ScalesB>
struct quantized_product : stored_pair<typename ViewA::element_type, typename ViewB::element_type> {
  using a_view = ViewA;
  using b_view = ViewB;
  using a_scales = ScalesA;
  using b_scales = ScalesB;
  using types = stored_pair<typename ViewA::element_type, typename ViewB::element_type>;
  using a_stored = typename types::a_stored;
  using b_stored = typename types::b_stored;
  using types::a_format, types::b_format, types::is_mx, types::is_sparse, types::widens_b;
  static constexpr bool scales_in_loop = ScalesA::in_loop || ScalesB::in_loop;
  /// The longest stretch of K over which no scale changes.
  static constexpr int period = smaller(ScalesA::period, ScalesB::period);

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
  static MFMAFRAG_CONSTEXPR bool widens_both(target gpu) { return is_mx && !is_native_mx(gpu); }

  /// A stage is whole chunks of every line's codes, whole words of its scales, and whole instructions.
  static constexpr int least_depth = is_mx || stored_as<b_stored>::is_scaled ? 128
                                     : is_sparse                             ? 512 / bits_of(a_format)
                                                                             : 32;

  static MFMAFRAG_CONSTEXPR int waves(tile_sizes sizes) { return sizes.waves() * team_of(sizes); }

  static MFMAFRAG_CONSTEXPR int lds_bytes(tile_sizes sizes) {
    const int periods = sizes.k / smaller(period, sizes.k / team_of(sizes));
    const int of_a = ScalesA::in_loop ? 4 : 0, of_b = (ScalesB::in_loop ? 4 : 0) + (ScalesB::has_zero_points ? 4 : 0),
              unused = 64;
    return sizes.stages * (bytes_in_planes(planes_of<a_stored>(), {sizes.m, sizes.k}) +
                           bytes_in_planes(planes_of<b_stored>(), {sizes.n, sizes.k}) +
                           periods * (sizes.m * of_a + sizes.n * of_b) + unused);
  }

  template <class Tiles>
  static MFMAFRAG_CONSTEXPR tile_sizes sizes(target gpu) {
    return tuned_as<Tiles>::is_tuned ? tuned(gpu, tuned_as<Tiles>::size) : Tiles::sizes(gpu, a_format);
  }

 private:
  static MFMAFRAG_CONSTEXPR tile_sizes tuned(target gpu, tile_class size) {
    const quantized_classes all = tuning_for(gpu.isa).quantized;
    const bool is_deep = size == tile_class::deep && widens_b, is_thin = !is_deep && size >= tile_class::thin;
    const quantized_tiles own = size == tile_class::large ? all.large : is_thin ? all.thin : all.medium;
    const tuned_tile first = is_deep                  ? all.deep
                             : !widens_b              ? own.unwidened
                             : bits_of(b_format) == 4 ? own.of_nibbles
                                                      : own.of_bytes;
    tile_sizes tile = {first.m, first.n, first.depth, first.wave_m, first.wave_n, first.stages};
    // NVIDIA's PTX runs on every later chip, so the smallest decides. Tiles that wait for memory need company.
    const bool shares_unit = is_thin ? team_of(tile) == 1 : is_deep && !gpu.is_nvidia();
    const int room = shares_unit ? 56 << 10 : gpu.is_nvidia() ? 96 << 10 : smaller(gpu.lds_bytes(), 160 << 10);
    while (tile.k > least_depth && lds_bytes(tile) > room) tile.k /= 2;
    return size == tile_class::large && lds_bytes(tile) > room ? tuned(gpu, tile_class::medium) : tile;
  }
};

}  // namespace mfmafrag::detail
