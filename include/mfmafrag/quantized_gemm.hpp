/// @file
/// Lets `gemm`, `batched_gemm` and `grouped_gemm` take narrow weights, views with scales, MX and a sparse A.
#pragma once

#include "detail/gemm/quantized/loops.hpp"
#include "detail/gemm/quantized/operands.hpp"
#include "gemm.hpp"

namespace mfmafrag::detail {

template <class Tiles, class ViewA, class ViewB>
struct gemm_front<Tiles, ViewA, ViewB, false> {
  using a_parts = operand_parts<ViewA, true>;
  using b_parts = operand_parts<ViewB, false>;
  using a_codes = typename a_parts::codes_type;
  using b_codes = typename b_parts::codes_type;
  using a_scales = typename a_parts::scales_type;
  using b_scales = typename b_parts::scales_type;

  /// Dense codes whose scales all wait for the epilogue take the dense loops.
  static constexpr bool is_dense = is_dense_product<a_codes, b_codes> && !a_scales::in_loop && !b_scales::in_loop &&
                                   !a_scales::has_zero_points && !b_scales::has_zero_points;
  using loops = conditional<is_dense, dense_loops<Tiles, a_codes, b_codes>,
                            quantized_loops<Tiles, quantized_product<a_codes, b_codes, a_scales, b_scales>>>;

  template <class File, class ViewD, bool Grouped, class Epilogue>
  static gemm_status run(const gemm_problem<ViewA, ViewB, ViewD, Grouped>& whole, const Epilogue& epilogue,
                         stream_type stream, const gemm_options& options) {
    if (const char* reason = detail::fault_in(whole, options, longest_side<loops>)) return refusal(reason);
    const gemm_problem<a_codes, b_codes, ViewD, Grouped> problem = {
        whole.shape,    a_parts::codes(whole.a), b_parts::codes(whole.b), whole.d,      whole.a_stride,
        whole.b_stride, whole.d_stride,          whole.group_sizes,       whole.gather, whole.scatter};
    [[maybe_unused]] const a_scales of_a = a_parts::scales(whole.a, whole.gather);
    [[maybe_unused]] const b_scales of_b = b_parts::scales(whole.b, {});
    loops chosen = {};
    if constexpr (!is_dense) chosen = {of_a, of_b};
    if constexpr (a_scales::afterwards || b_scales::afterwards) {
      return detail::run_gemm<File>(chosen, problem,
                                    scaling_epilogue<a_scales, b_scales, Epilogue>{of_a, of_b, whole.shape.k, epilogue},
                                    stream, options);
    } else {
      return detail::run_gemm<File>(chosen, problem, epilogue, stream, options);
    }
  }
};

}  // namespace mfmafrag::detail
