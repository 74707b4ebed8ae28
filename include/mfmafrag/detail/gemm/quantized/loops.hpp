// The main loops that may take a quantised product.
#pragma once

#include "../../../quantized_stream.hpp"
#include "../front.hpp"
#include "tiles.hpp"

namespace mfmafrag::detail {

/// An operand of all batches, as `batched_view` is, whose scales or zero points the main loop needs.
template <class View, class Scales, bool IsA>
struct batched_with_scales {
  using operand = codes_and_scales<View, typename Scales::of_one, IsA>;
  batched_view<View> codes;
  Scales scales;

  [[nodiscard]] MFMAFRAG_DEVICE operand in_batch(int batch) const {
    return {codes.in_batch(batch), scales.in_batch(batch), 0, 0};
  }
};

template <bool IsA, class View, class Scales>
auto with_own_scales(batched_view<View> codes, [[maybe_unused]] const Scales& scales) {
  if constexpr (Scales::in_loop || Scales::has_zero_points) {
    return batched_with_scales<View, Scales, IsA>{codes, scales};
  } else {
    return codes;
  }
}

/// What `dense_loops` is for dense products.
template <class Tiles, class Product, int Run>
struct quantized_loops {
  /// As for bytes, K is cut at multiples of 256, where every block of scales ends.
  static constexpr number_format format = number_format::fp8;
  static constexpr int a_bits = bits_of(Product::a_format) / (Product::is_sparse ? 2 : 1),
                       b_bits = bits_of(Product::b_format);
  static constexpr tile_sizes sizes = Tiles::sizes(current_target(), number_format::f16);
  using sum_type = typename Product::sum_type;
  using options = holding_runs<quantized_options<Product, Tiles>, Run, Product>;
  using wave = quantized_offers<Product, options>;
  using usual_wave = quantized_offers<Product, quantized_options<Product, Tiles>>;
  using a_scales = typename Product::a_scales;
  using b_scales = typename Product::b_scales;
#ifdef MFMAFRAG_NVIDIA
  static constexpr bool has_hopper = is_same<Tiles, default_tiles> && hopper::is_byte_float(Product::a_format) &&
                                     hopper::is_byte_float(Product::b_format) &&
                                     is_dense_product<typename Product::a_view, typename Product::b_view> &&
                                     hopper::takes_scales<a_scales, b_scales>;
  using preferred =
      conditional<has_hopper, hopper::offers<typename Product::a_view, typename Product::b_view, true>, no_offers>;
  [[nodiscard]] hopper::both_scales<a_scales, b_scales> hopper_scales() const { return {of_a, of_b}; }
#else
  using preferred = no_offers;
#endif

  a_scales of_a;
  b_scales of_b;

  template <class Problem, class Output>
  error_type launch(const Problem& problem, const work_plan& work, const Output& output, target gpu,
                    stream_type stream) const {
    return detail::launch_wave_level(options(),
                                     detail::with_own_scales<true>(batched(problem.a, problem.a_stride), of_a),
                                     detail::with_own_scales<false>(batched(problem.b, problem.b_stride), of_b),
                                     problem.gather, work, output, gpu, stream);
  }
};

}  // namespace mfmafrag::detail
