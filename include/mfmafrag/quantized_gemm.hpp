/// @file
/// Lets `gemm`, `batched_gemm` and `grouped_gemm` take narrow weights, views with scales, MX and a sparse A.
#pragma once

#include "detail/gemm/quantized/loops.hpp"
#include "detail/gemm/quantized/operands.hpp"
#include "detail/gemm/quantized_refusals.hpp"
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

  static constexpr bool is_dense = operand_rules<ViewA, ViewB>::takes_dense_loops;
  template <int Run>
  using loops = conditional<is_dense, dense_loops<Tiles, a_codes, b_codes, Run>,
                            quantized_loops<Tiles, quantized_product<a_codes, b_codes, a_scales, b_scales>, Run>>;

  template <class File, class Problem>
  static gemm_status run(const Problem& whole, stream_type stream, const gemm_options& options) {
    using loops_type = loops<decltype(whole.d)::run>;
    if (const char* reason = detail::fault_in(whole, options, longest_side<loops_type>)) return refusal(reason);
    [[maybe_unused]] const a_scales of_a = a_parts::scales(whole.a, whole.gather);
    [[maybe_unused]] const b_scales of_b = b_parts::scales(whole.b, {});
    loops_type chosen = {};
    if constexpr (!is_dense) chosen = {of_a, of_b};
    const a_codes a = a_parts::codes(whole.a);
    const b_codes b = b_parts::codes(whole.b);
    if constexpr (a_scales::afterwards || b_scales::afterwards) {
      const scaling_epilogue<a_scales, b_scales> scaling = {of_a, of_b, whole.shape.k};
      return detail::run_gemm<File>(chosen, whole.with(a, b, mfmafrag::with_epilogue(scaling, whole.d)), stream,
                                    options);
    } else {
      return detail::run_gemm<File>(chosen, whole.with(a, b, whole.d), stream, options);
    }
  }
};

}  // namespace mfmafrag::detail
