// The form of a quantised product; see dense_form.hpp. Codes stay narrow in LDS, and are widened as fragments load
// them. Scales are applied to sums, never to codes: a wave has fewer sums than it multiplies codes, and nothing is
// rounded to 16 bits.
#pragma once

#include "../../arithmetic.hpp"
#include "../../transform.hpp"
#include "dense_form.hpp"
#include "nibbles.hpp"
#include "quantized_product.hpp"

namespace mfmafrag::detail {

/// NVIDIA's own order would give a lane one byte of 4-bit codes at a time.
using widening_schedule =
    conditional<is_nvidia(current_isa), one_wave<arrangement::long_runs>, fragment_scheduler::default_schedule>;

template <class Tiles>
MFMAFRAG_CONSTEXPR bool is_quantized_tile(tile_sizes sizes, int least_depth) {
  return is_whole_waves(sizes) && sizes.stages >= 2 && sizes.k == even_part(sizes.k) && sizes.k >= least_depth &&
         (sizes.k <= 256 || tuned_as<Tiles>::is_tuned);
}

template <class Product, class Tiles>
class quantized_form {
  using a_stored = typename Product::a_stored;
  using b_stored = typename Product::b_stored;
  using a_scales = typename Product::a_scales;
  using b_scales = typename Product::b_scales;
  static constexpr bool widens_both = Product::widens_both(current_target());
  using a_element = conditional<widens_both, bfloat16_t, a_stored>;
  using b_element = conditional<
      widens_both, bfloat16_t,
      conditional<Product::widens_b, conditional<is_integer(Product::a_format), signed char, a_stored>, b_stored>>;
  static constexpr bool shrinks = Product::widens_b && widens_shrunk<format_of<b_stored>, Product::a_format>;

 public:
  static constexpr tile_sizes sizes = Product::template sizes<Tiles>(current_target());
  static_assert(is_quantized_tile<Tiles>(sizes, Product::least_depth), MFMAFRAG_WRONG_QUANTIZED_TILE);

  static constexpr bool by_groups = false, leaves_products = false, reads_in_order = current_target().has_wmma();
  static constexpr waves_run waves = waves_run::together;
  static constexpr int team = team_of(sizes), parts = 1;
  /// A slice is a period, in which no scale changes.
  static constexpr int slice = smaller(Product::period, sizes.k / team);

 private:
  static MFMAFRAG_CONSTEXPR int depth_for(target gpu) {
    if (Product::is_native_mx(gpu)) return gpu.has_mfma() ? sizes.k : 128;
    const int bytes = widens_both ? 2 : larger(bits_of(Product::a_format) / 8, 1), dense = slice_depth(gpu, bytes, 256);
    const bool wants_runs = Product::is_sparse || widens_both || Product::widens_b;
    return larger(wants_runs && !gpu.duplicates_inputs() ? 128 / bytes / (gpu.has_wmma() ? 2 : 1) : dense,
                  Product::is_sparse ? 64 / bytes : 32);
  }
  static constexpr int largest = Product::is_native_mx(current_target()) && wave_size == 64 ? 64 : 32;

 public:
  static constexpr int depth = smaller(depth_for(current_target()), slice);
  static constexpr int height = smaller(even_part(sizes.wave_m), current_target().duplicates_inputs() ? 16 : largest);
  static constexpr int width = smaller(even_part(sizes.wave_n), largest);

 private:
  using schedule =
      conditional<widens_both || Product::widens_b, widening_schedule, fragment_scheduler::default_schedule>;
  template <class Use, class T, class Layout = void>
  using own = fragment<Use, height, width, depth, T, Layout, schedule>;

  template <class Scales>
  static constexpr bool is_staged = Scales::in_loop || Scales::has_zero_points;
  template <class Codes, class Scales, int Side>
  using tile = conditional<is_staged<Scales>, scaled_tile<Codes, Scales, Side, sizes.k / slice>, Codes>;

 public:
  using a_fragment = own<matrix_a, a_element, row_major>;
  using b_fragment = own<matrix_b, b_element, typename Product::b_view::layout_type>;
  using slice_sums = own<accumulator, conditional<is_integer(Product::a_format), int, float>>;
  using running_sums = own<accumulator, typename Product::sum_type>;
  using sum_fragment = fragment<accumulator, height, width, depth, typename Product::sum_type>;
  using a_codes = shared_tile<converting_reader<a_fragment, a_stored>, sizes.m, sizes.k>;
  using b_codes = shared_tile<converting_reader<b_fragment, b_stored>, sizes.k, sizes.n>;
  using a_tile = tile<a_codes, a_scales, sizes.m>;
  using b_tile = tile<b_codes, b_scales, sizes.n>;

  static MFMAFRAG_DEVICE a_fragment read_a(const a_tile& tile, int down, int along_k) {
    a_fragment a;
    mfmafrag::load_matrix_sync(a, codes_of<a_scales>(tile), down, along_k);
    return a;
  }

  static MFMAFRAG_DEVICE b_fragment read_b(const b_tile& tile, int along_k, int across) {
    b_fragment b;
    const b_codes& codes = codes_of<b_scales>(tile);
    [[maybe_unused]] const auto lines = [&] { return tile_lines<const b_codes, b_fragment>(codes, along_k, across); };
    if constexpr (b_scales::has_zero_points) {
      per_col<b_fragment, unsigned> zeros;
      load_vector(zeros, aligned_to<16>(tile.zero_points + static_cast<unsigned>(along_k) / (slice / depth) * sizes.n +
                                        across * width));
      if constexpr (shrinks) {
        detail::load_shrunk(b, lines(), [&](int column) { return zeros.x[column]; });
      } else {
        constexpr auto slots = projected_slots<map_of<b_fragment>, axis::col>();
        detail::load_less_zero_points<col_major>(b, lines(), unbounded(),
                                                 [&, slots](int slot) { return zeros.x[slots[slot]]; });
      }
    } else if constexpr (shrinks) {
      detail::load_shrunk(b, lines(), own_zero_point<Product::b_format>());
    } else {
      mfmafrag::load_matrix_sync(b, codes, along_k, across);
    }
    return b;
  }

  template <int Count, class PlaceOf, class Add>
  static MFMAFRAG_DEVICE void add_slice(running_sums (&sums)[Count], [[maybe_unused]] const a_tile& a,
                                        [[maybe_unused]] const b_tile& b, [[maybe_unused]] int index,
                                        [[maybe_unused]] PlaceOf place_of, Add add) {
    if constexpr (Product::scales_in_loop) {
      const auto add_scaled = [](float sum, typename slice_sums::element_type part, float row, float col) {
        // Left to itself, LLVM pairs the sums that will be stored together, and moves registers for that.
        return opaque(fmaf(static_cast<float>(part), row * col, sum));
      };
      slice_sums unscaled[Count] = {};
      add(unscaled);
      MFMAFRAG_UNROLL
      for (int i = 0; i < Count; ++i) {
        const coordinate at = place_of(i);
        sums[i] = map_elements(
            add_scaled, sums[i], unscaled[i],
            factors<a_scales, per_row<running_sums>, a_scales::lines == whole_side>(a, index * sizes.m + at.row),
            factors<b_scales, per_col<running_sums>, b_scales::spans(width)>(b, index * sizes.n + at.col));
      }
    } else {
      add(sums);
    }
  }

  template <class Function>
  static MFMAFRAG_DEVICE void lend(running_sums& sums, Function function) {
    if constexpr (shrinks) sums *= shrinkage(Product::a_format);
    auto usual = apply_fragment<sum_fragment>(sums);
    function(usual);
    sums = apply_fragment<running_sums>(usual);
    if constexpr (shrinks) sums *= 1 / shrinkage(Product::a_format);
  }

 private:
  template <class Scales, class Tile>
  static MFMAFRAG_DEVICE const auto& codes_of(const Tile& tile) {
    if constexpr (is_staged<Scales>) {
      return tile.codes;
    } else {
      return tile;
    }
  }

  /// The scales of a fragment's rows or columns. One number serves where they are sure to share a block.
  template <class Scales, class Vector, bool Shared, class Tile>
  static MFMAFRAG_DEVICE auto factors([[maybe_unused]] const Tile& tile, [[maybe_unused]] int first) {
    if constexpr (!Scales::in_loop) {
      return 1.0F;
    } else if constexpr (Shared) {
      return tile.scales[first];
    } else {
      Vector values;
      load_vector(values, aligned_to<16>(tile.scales + first));
      return values;
    }
  }
};

template <class ViewA, class ViewB, class OfA = planes_of_operand<ViewA, true>,
          class OfB = planes_of_operand<ViewB, false>>
using quantized_product_of =
    quantized_product<typename OfA::codes, typename OfB::codes, typename OfA::scales, typename OfB::scales>;

template <class ViewA, class ViewB>
struct product_of<ViewA, ViewB, false> : quantized_product_of<ViewA, ViewB> {
  template <class Tiles, bool MayGroup>
  using form = quantized_form<quantized_product_of<ViewA, ViewB>, Tiles>;
};

}  // namespace mfmafrag::detail
