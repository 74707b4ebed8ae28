/// @file
/// Lets `gemm`, `batched_gemm` and `grouped_gemm` take narrow weights, views with scales, MX and a sparse A.
#pragma once

#include "detail/gemm/quantized/kernel.hpp"
#include "gemm.hpp"

namespace mfmafrag::detail {

template <class Tiles, class A, class B>
struct gemm_front<Tiles, A, B, false> {
  using a_parts = operand_parts<A, true>;
  using b_parts = operand_parts<B, false>;
  using a_codes = typename a_parts::codes_type;
  using b_codes = typename b_parts::codes_type;
  using a_scales = typename a_parts::scales_type;
  using b_scales = typename b_parts::scales_type;

  /// Dense codes whose scales all wait for the epilogue take the dense loops.
  static constexpr bool is_dense = is_dense_product<a_codes, b_codes> && !a_scales::in_loop && !b_scales::in_loop &&
                                   !a_scales::has_zero_points && !b_scales::has_zero_points;
  using loops = conditional<is_dense, dense_loops<Tiles, a_codes, b_codes>,
                            quantized_loops<Tiles, quantized_product<a_codes, b_codes, a_scales, b_scales>>>;

  template <class D, bool Grouped, class Epilogue>
  static gemm_status run(const gemm_problem<A, B, D, Grouped>& whole, const Epilogue& epilogue, stream_type stream,
                         const gemm_options& options) {
    const auto [m, n, k, count, is_grouped] = whole.shape;
    if (m < 0 || n < 0 || count < 0 || whole.d_stride < 0 || whole.scatter.rows < 0)
      return {invalid_value, gemm_path::none};
    const written_memory written = detail::written_by(whole, options);
    if (!is_reachable(written.d.first, 1)) return {invalid_value, gemm_path::none};
    const a_parts a(whole.a, {rows_with(whole.gather, m), k}, whole.a_stride != 0 ? count : 1, whole.gather, written);
    const b_parts b(whole.b, {k, n}, whole.b_stride != 0 ? count : 1, {}, written);
    if (!a.is_valid || !b.is_valid) return {invalid_value, gemm_path::none};

    const gemm_problem<a_codes, b_codes, D, Grouped> problem = {
        whole.shape,    a.codes,        b.codes,           whole.d,      whole.a_stride,
        whole.b_stride, whole.d_stride, whole.group_sizes, whole.gather, whole.scatter};
    loops chosen = {};
    if constexpr (!is_dense) chosen = {a.scales, b.scales};
    if constexpr (a_scales::afterwards || b_scales::afterwards) {
      return detail::run_gemm(chosen, problem,
                              scaling_epilogue<a_scales, b_scales, Epilogue>{a.scales, b.scales, k, epilogue}, stream,
                              options);
    } else {
      return detail::run_gemm(chosen, problem, epilogue, stream, options);
    }
  }
};

}  // namespace mfmafrag::detail
