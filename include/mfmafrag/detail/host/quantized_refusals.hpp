// What refusals.hpp needs to know of products that are not dense.
#pragma once

#include "quantized_operands.hpp"
#include "refusals.hpp"

namespace mfmafrag::detail {

/// What can be known of an operand before its scales have been found acceptable.
template <class View, bool IsA>
struct operand_outline {
  using codes = View;
  static constexpr bool has_scales = false, has_zero_points = false;
  static constexpr int depth = whole_side;
};
template <class Codes, class Scales, int Rows, int Cols, bool HasZeroPoints, bool IsA>
struct operand_outline<quantized_view<Codes, Scales, Rows, Cols, HasZeroPoints>, IsA> {
  using codes = Codes;
  static constexpr bool has_scales = true, has_zero_points = HasZeroPoints;
  static constexpr int depth = IsA ? Cols : Rows;
};

template <class ViewA, class ViewB>
struct operand_rules<ViewA, ViewB, false> {
  using of_a = operand_outline<ViewA, true>;
  using of_b = operand_outline<ViewB, false>;
  using a_stored = typename of_a::codes::element_type;
  using b_stored = typename of_b::codes::element_type;
  using types = stored_pair<a_stored, b_stored>;
  static constexpr number_format a = types::a_format, b = types::b_format;
  static constexpr bool is_mx = types::is_mx, is_sparse = types::is_sparse, widens_b = types::widens_b;

  static constexpr bool is_depth(int depth) { return depth == whole_side || (depth >= 32 && depth <= 256); }

  static constexpr misuse misuse_of_types() {
    if (ViewA::layout != mem_row_major || (ViewB::layout != mem_col_major && !is_sparse))
      return misuse::k_across_memory;
    if (bits_of(a) > 16 || bits_of(b) > larger(bits_of(a), 8)) return misuse::wider_b;
    if (of_a::has_zero_points || (of_b::has_zero_points && !widens_b)) return misuse::zero_points;
    if (stored_as<b_stored>::is_scaled && a == number_format::f16) return misuse::mx_by_f16;
    if (!is_depth(of_a::depth) || !is_depth(of_b::depth)) return misuse::scales_depth;
    const bool multiplies = widens_b ? bits_of(b) > 0 && !stored_as<b_stored>::is_sparse
                                     : product<a_stored, b_stored>::sums_into(sum_format_of(a));
    return multiplies ? misuse::none : misuse::no_product;
  }

  /// MX falls back on bf16, and 4-bit integers on bytes.
  static constexpr misuse misuse_of_instruction() {
    if constexpr (is_sparse) return misuse_of_target<sparse_products, a, b>(misuse::no_sparse_instruction);
    constexpr number_format first = is_mx ? number_format::bf16 : is_integer(a) ? number_format::i8 : a;
    constexpr number_format second = is_mx || widens_b || is_integer(a) ? first : b;
    if constexpr (!is_sparse) return misuse_of_target<dense_instructions, first, second>(misuse::no_instruction);
  }

  template <class Product, class Tiles, int Run>
  static constexpr misuse misuse_of_tiles() {
    if constexpr (!library_kernels::leaves_choice<Tiles>) {
      const tile_sizes sizes = Product::template sizes<Tiles>(current_target());
      if (!is_quantized_tile<Tiles>(sizes, Product::least_depth)) return misuse::quantized_tile_shape;
      return misuse_of_size(sizes, Product::lds_bytes(sizes), Run);
    } else {
      return Run <= library_kernels::narrowest_fragment ||
                     fits_lds(library_kernels::wave_offers_for<Product, Tiles, Run>::most_lds_bytes(current_target()))
                 ? misuse::none
                 : misuse::run_too_wide_for_lds;
    }
  }

  /// Dense codes whose scales all wait for the epilogue take the dense loops.
  static constexpr bool takes_dense_loops = is_dense_product<typename of_a::codes, typename of_b::codes> &&
                                            of_a::depth == whole_side && of_b::depth == whole_side &&
                                            !of_a::has_zero_points && !of_b::has_zero_points;
  using sum_type = conditional<of_a::has_scales || of_b::has_scales, float, sum_type_of<a>>;

  template <class Tiles, int Run>
  static constexpr misuse find() {
    if constexpr (!is_valid_part<ViewA> || !is_valid_part<ViewB>) {
      return misuse::already_said;
    } else if constexpr (takes_dense_loops) {
      return operand_rules<typename of_a::codes, typename of_b::codes>::template find<Tiles, Run>();
    } else if constexpr (misuse_of_types() != misuse::none) {
      return misuse_of_types();
    } else {
      using operands = gemm_operands<ViewA, ViewB>;
      using whole = typename library_kernels::gemm_inputs<typename operands::of_a, typename operands::of_b>::product;
      return first_of(misuse_of_instruction(), misuse_of_tiles<whole, Tiles, Run>());
    }
  }
};

}  // namespace mfmafrag::detail
