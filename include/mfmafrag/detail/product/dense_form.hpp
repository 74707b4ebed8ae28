// A form tells a `wave_tile` which fragments and tiles a product of two kinds of operand has. This is that of plain
// elements; quantized_form.hpp has the other.
#pragma once

#include "../../product_tile.hpp"
#include "../../tiles.hpp"
#include "../schedule/turns.hpp"

namespace mfmafrag::detail {

/// The depth of the fragments that a stage is read as. It is the least that fills an instruction and loads 16 bytes a
/// lane.
MFMAFRAG_CONSTEXPR int slice_depth(target gpu, int bytes, int stage_depth) {
  const auto of_lane = static_cast<int>(family_of(gpu.isa).slice);
  const int depth = gpu.duplicates_inputs() ? 16 : gpu.wave_size * of_lane / 16 / bytes;
  return smaller(depth, even_part(stage_depth));
}

/// A wave holds its sums in fragments of this size at most, so that an epilogue has the registers for one more.
MFMAFRAG_CONSTEXPR coordinate largest_sums(target gpu, number_format input) {
  return {gpu.is_nvidia() ? 64 : 32, gpu.wave_size == 64 && bits_of(input) < 64 ? 64 : 32};
}

MFMAFRAG_CONSTEXPR bool is_whole_waves(tile_sizes sizes) {
  return smaller(smaller(sizes.m, sizes.n), smaller(smaller(sizes.wave_m, sizes.wave_n), sizes.k)) > 0 &&
         sizes.m % sizes.wave_m == 0 && sizes.n % sizes.wave_n == 0 && sizes.wave_m % 16 == 0 && sizes.wave_n % 16 == 0;
}

MFMAFRAG_CONSTEXPR bool is_dense_tile(tile_sizes sizes, number_format format) {
  return is_whole_waves(sizes) && sizes.k * bits_of(format) % 256 == 0;
}

// `gemm` says these too, before it makes any kernel.
#define MFMAFRAG_WRONG_DENSE_TILE                                                                 \
  "mfmafrag: a workgroup's tile is whole waves' tiles, whose sides are multiples of 16, and its " \
  "depth is a multiple of 32 bytes"
#define MFMAFRAG_WRONG_QUANTIZED_TILE                                                                    \
  "mfmafrag: a quantised product's tile is whole waves' tiles, whose sides are multiples of 16. It has " \
  "two stages or more, whose depth is 32, 64, 128 or 256; at least 64 for sparse data, and 128 for MX"

template <class ViewA, class ViewB, class Tiles, bool MayGroup>
struct dense_form {
  using a_element = typename ViewA::element_type;
  using b_element = typename ViewB::element_type;
  static constexpr number_format format = format_of<a_element>;
  static constexpr int bytes = sizeof(a_element);
  static constexpr tile_sizes sizes = Tiles::sizes(current_target(), format);
  static_assert(is_dense_tile(sizes, format), MFMAFRAG_WRONG_DENSE_TILE);

 private:
  template <class Use, class T, class Layout, int Rows, int Cols>
  using trial = shared_tile<fragment<Use, 16, 16, 16, T, Layout>, Rows, Cols>;
  /// Whether the waves lie one below the other, in groups of four, and Hopper could read both tiles by itself.
  static MFMAFRAG_CONSTEXPR bool suits_groups() {
    if constexpr (MayGroup && is_nvidia(current_isa) && bytes <= 2 && format == format_of<b_element>) {
      return sizes.wave_n == sizes.n && sizes.waves() % group_waves == 0 &&
             suits_engine<trial<matrix_a, a_element, typename ViewA::layout_type, sizes.m, sizes.k>>() &&
             suits_engine<trial<matrix_b, b_element, typename ViewB::layout_type, sizes.k, sizes.n>>() &&
             is_native<a_element, b_element, sum_type_of<format>>(find_target("sm_90"));
    } else {
      return false;
    }
  }
  static constexpr bool has_product_tiles = suits_groups();
  template <class Fragment, int Rows, int Cols>
  using tile = conditional<has_product_tiles, product_tile<Fragment, Rows, Cols>, shared_tile<Fragment, Rows, Cols>>;

  static constexpr bool transposes = has_transposing_loads(current_isa) && bytes <= 2 &&
                                     (ViewA::layout == mem_col_major || ViewB::layout == mem_row_major);
  using schedule = conditional<transposes, fragment_scheduler::plain_tiles, fragment_scheduler::default_schedule>;
  static constexpr coordinate largest = largest_sums(current_target(), format);

 public:
  static constexpr bool by_groups = has_product_tiles && has_group_products;
  static constexpr bool leaves_products = by_groups && !needs_promotion(format);
  static constexpr waves_run waves = waves_run::apart;
  static constexpr int team = 1;
  /// The size of a fragment of sums, and the depth of the operands' fragments.
  static constexpr int height = by_groups ? 16 : smaller(even_part(sizes.wave_m), largest.row);
  static constexpr int width = smaller(even_part(sizes.wave_n), by_groups ? 64 : largest.col);
  static constexpr int depth = slice_depth(current_target(), bytes, sizes.k);
  /// The K of one of the stream's slices.
  static constexpr int slice = by_groups ? sizes.k : depth;
  static constexpr int parts =
      can_take_turns(sizes.waves() * wave_size, sizes.stages, 2) && sizes.wave_m / height % 2 == 0 ? 2 : 1;
  /// Where WMMA cannot overlap other instructions, reading further ahead only takes registers.
  static constexpr bool reads_in_order = current_family.overlap == coexecution::never && sizes.stages == 2;

  using a_fragment = fragment<matrix_a, height, width, depth, a_element, typename ViewA::layout_type, schedule>;
  using b_fragment = fragment<matrix_b, height, width, depth, b_element, typename ViewB::layout_type, schedule>;
  using running_sums = fragment<accumulator, height, width, depth, sum_type_of<format>, void, schedule>;
  using slice_sums = running_sums;
  using sum_fragment = running_sums;
  using a_tile = tile<a_fragment, sizes.m / parts, sizes.k>;
  using b_tile = tile<b_fragment, sizes.k, sizes.n>;

  static MFMAFRAG_DEVICE a_fragment read_a(const a_tile& a, int down, int along_k) {
    a_fragment loaded;
    mfmafrag::load_matrix_sync(loaded, a, down, along_k);
    return loaded;
  }

  static MFMAFRAG_DEVICE b_fragment read_b(const b_tile& b, int along_k, int across) {
    b_fragment loaded;
    mfmafrag::load_matrix_sync(loaded, b, along_k, across);
    return loaded;
  }

  /// `add(to)` adds the slice's products to an array like `sums`.
  template <int Count, class PlaceOf, class Add>
  static MFMAFRAG_DEVICE void add_slice(running_sums (&sums)[Count], const a_tile& /*a*/, const b_tile& /*b*/,
                                        int /*slice*/, PlaceOf /*place_of*/, Add add) {
    add(sums);
  }

  /// Lends running sums to a function that takes a `sum_fragment`. It gets a copy: given the original, LLVM widens its
  /// loads into the next fragment, and then keeps both in scratch.
  template <class Function>
  static MFMAFRAG_DEVICE void lend(running_sums& sums, Function function) {
    sum_fragment lent = sums;
    function(lent);
    sums = lent;
  }
};

/// Whether both are plain, and B's elements are as wide as A's.
template <class ViewA, class ViewB, class = void>
inline constexpr bool is_dense_product = false;
template <class ViewA, class ViewB>
inline constexpr bool is_dense_product<
    ViewA, ViewB, decltype(void(sizeof(typename ViewA::element_type) + sizeof(typename ViewB::element_type)))> =
    !is_encoded<typename ViewA::element_type> && !is_encoded<typename ViewB::element_type> &&
    sizeof(typename ViewA::element_type) <= sizeof(typename ViewB::element_type);

/// What the host needs to know of a product too. quantized_form.hpp has the one for operands that are not dense.
template <class ViewA, class ViewB, bool Dense = is_dense_product<ViewA, ViewB>>
struct product_of {
  static_assert(Dense,
                "mfmafrag: for operands that are packed, scaled or sparse, or a B narrower than A, include "
                "<mfmafrag/quantized_stream.hpp>");
  static constexpr number_format a_format = format_of<typename ViewA::element_type>, b_format = a_format;
  static constexpr int a_bits = bits_of(a_format), least_depth = 256 / a_bits;
  static constexpr bool widens_b = false;
  using sum_type = sum_type_of<a_format>;
  template <class Tiles, bool MayGroup>
  using form = dense_form<ViewA, ViewB, Tiles, MayGroup>;

  static MFMAFRAG_CONSTEXPR bool widens_both(target /*gpu*/) { return false; }
  template <class Tiles>
  static MFMAFRAG_CONSTEXPR tile_sizes sizes(target gpu) {
    return Tiles::sizes(gpu, a_format);
  }
  static MFMAFRAG_CONSTEXPR int waves(tile_sizes sizes) { return sizes.waves(); }
  static MFMAFRAG_CONSTEXPR int lds_bytes(tile_sizes sizes) { return stage_bytes(sizes, a_format) * sizes.stages; }
};

}  // namespace mfmafrag::detail
