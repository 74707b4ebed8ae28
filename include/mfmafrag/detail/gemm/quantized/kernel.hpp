// The wave-level kernel of a quantised product, which is the same on every target, and its launch.
#pragma once

#include "../front.hpp"
#include "wave_tile.hpp"

namespace mfmafrag::detail {

template <class Product>
struct quantized_inputs {
  gemm_inputs<typename Product::a_view, typename Product::b_view> codes;
  typename Product::a_scales of_a;
  typename Product::b_scales of_b;
};

/// The scales of a stage, on their way to LDS.
template <class OfA, class OfB>
struct held_scales {
  OfA of_a;
  OfB of_b;

  template <class Storage>
  MFMAFRAG_DEVICE void finish(Storage& shared, int stage) const {
    of_a.finish(shared.of_a[stage]);
    of_b.finish(shared.of_b[stage]);
  }
};

/// Adds a piece of work to `wave`. As for dense products, a second loop takes a ragged end of K, and operands that are
/// not aligned.
template <class Wave, class Product, class ViewA>
MFMAFRAG_DEVICE void multiply_quantized(Wave& wave, typename Wave::storage& shared,
                                        const quantized_inputs<Product>& inputs, const ViewA& a,
                                        const work_piece& piece, bounds part) {
  constexpr int threads = Wave::threads, depth = Wave::depth, periods = Wave::periods, own_periods = Wave::own_periods,
                ahead = (Wave::stages - 1) * depth;
  const auto from_a = detail::source_of_a<threads, typename Wave::a_tile>(a, 0, part.rows);
  const strided_source<threads, typename Wave::b_tile, typename Product::b_view> from_b = {
      detail::b_of_piece(inputs.codes, piece), part.cols};
  const scale_source<typename Product::a_scales, threads, Wave::sizes.m, periods, Wave::period> of_a(
      inputs.of_a, piece, piece.corner.row, part.rows);
  const scale_source<typename Product::b_scales, threads, Wave::sizes.n, periods, Wave::period> of_b(
      inputs.of_b, piece, piece.corner.col, part.cols);

  const auto start_scales = [&](unsigned k) {
    return held_scales<decltype(of_a.start(k)), decltype(of_b.start(k))>{of_a.start(k), of_b.start(k)};
  };

  const int most = smaller(piece.k_count, plenty), end = smaller(from_a.reach(most), from_b.reach(most));
  if (end > 0) {
    pipeline<Wave::stages> stages;
    int k = -ahead;
    const auto start_codes = [&](int stage) {
      const auto of_codes = from_b.start(shared.b[stage], k + ahead, end);
      return mfmafrag::join_copies(of_codes, from_a.start(shared.a[stage], k + ahead, end));
    };
    // Scales pass through registers. They are asked for a step before their codes, so that no product waits for them.
    auto next_scales = start_scales(ahead);
    const auto fetch = [&](int stage) {
      next_scales.finish(shared, stage);
      next_scales = start_scales(k + ahead + depth);
      keep_loads_ahead();
      return start_codes(stage);
    };
    MFMAFRAG_NO_UNROLL
    for (; k < 0; k += depth) {
      const auto scales = start_scales(k + ahead);
      const auto codes = start_codes(stages.next());
      scales.finish(shared, stages.next());
      stages.submit(codes);
    }
    MFMAFRAG_NO_UNROLL
    for (; k < end; k += depth) {
      stages.step(fetch, [&](int stage) {
        MFMAFRAG_UNROLL
        for (int i = 0; i < own_periods; ++i)
          wave.template add_period<mixing::ruled_out>(shared, stage, wave.first_period() + i);
      });
    }
    separate_products();
  }
  MFMAFRAG_NO_UNROLL
  for (unsigned k = end; k < static_cast<unsigned>(piece.k_count); k += depth) {
    mfmafrag::wait_for_copies();
    const auto scales = start_scales(k);
    from_a.copy_within(shared.a[0], static_cast<int>(k), piece.k_count);
    from_b.copy_within(shared.b[0], static_cast<int>(k), piece.k_count);
    scales.finish(shared, 0);
    mfmafrag::wait_for_copies();
    MFMAFRAG_NO_UNROLL
    for (int i = wave.first_period();
         i < wave.first_period() + own_periods && k + i * Wave::period < static_cast<unsigned>(piece.k_count); ++i)
      wave.template add_period<usual_mixing>(shared, 0, i);
  }
  finish_products();
  wait_for_copy_groups<0>();
}

template <class Product, class Tiles>
inline constexpr int quantized_threads = all_waves_of(Tiles::sizes(current_target(), Product::a_format)) * wave_size;

/// ptxas takes all the registers that it may. A thin tile waits for memory, and needs company on its compute unit.
template <class Product, class Tiles>
inline constexpr int least_blocks = !is_nvidia(current_isa)                                      ? 1
                                    : is_same<Tiles, quantized_tiles<Product, tile_class::thin>> ? 4
                                    : is_same<Tiles, quantized_tiles<Product, tile_class::deep>> ? 2
                                                                                                 : 1;

template <class Tiles, class Product, class Output>
__global__ void __launch_bounds__((quantized_threads<Product, Tiles>), (least_blocks<Product, Tiles>))
    quantized_kernel(work_plan work, quantized_inputs<Product> inputs, Output output) {
  if constexpr (device_pass) {
    begin_kernel();
    omit_waits_for_sums();  // `finish_products` follows the loop.
    using wave_type = quantized_wave<Product, Tiles, Output::is_grouped>;
    const work_piece piece = piece_of_block<wave_type, Output::is_grouped>(work);
    if (Output::is_grouped && !piece.exists()) return;
    const auto absent = detail::absent_from_a<wave_type, Output::is_grouped>(inputs.codes, piece);
    wave_type wave;
    auto& shared = detail::kernel_storage<typename wave_type::storage>();
    detail::multiply_quantized(wave, shared, inputs, detail::a_of_piece<Output::is_grouped>(inputs.codes, piece), piece,
                               bounds(piece.end_row - piece.corner.row, work.n - piece.corner.col));
    if (!wave.add_up_team(shared)) return;
    MFMAFRAG_UNROLL
    for (int i = 0; i < wave_type::pieces; ++i) {
      auto sums = wave.sums(i);
      if constexpr (Output::is_grouped) absent.clear(sums, wave.place(i).row);
      detail::deliver(work, output, piece, sums, wave.place(i));
    }
  }
}

/// What `dense_loops` is for dense products.
template <class Tiles, class Product>
struct quantized_loops {
  /// As for bytes, K is cut at multiples of 256, where every block of scales ends.
  static constexpr number_format format = number_format::fp8;
  static constexpr int a_bits = bits_of(Product::a_format) / (Product::is_sparse ? 2 : 1),
                       b_bits = bits_of(Product::b_format);
  static constexpr tile_sizes sizes = Tiles::sizes(current_target(), number_format::f16);
  using sum_type = typename Product::sum_type;
  using wave = quantized_offers<Product, quantized_options<Product, Tiles>>;
  using a_scales = typename Product::a_scales;
  using b_scales = typename Product::b_scales;
#ifdef MFMAFRAG_NVIDIA
  static constexpr bool has_hopper = is_same<Tiles, default_tiles> && hopper::is_byte_float(Product::a_format) &&
                                     hopper::is_byte_float(Product::b_format) &&
                                     is_dense_product<typename Product::a_view, typename Product::b_view> &&
                                     hopper::takes_scales<a_scales, b_scales>;
  using preferred =
      conditional<has_hopper, hopper::offers<typename Product::a_view, typename Product::b_view, true>, no_offers>;
  [[nodiscard]] hopper::block_scales<a_scales, b_scales> hopper_scales() const { return {of_a, of_b}; }
#else
  using preferred = no_offers;
#endif

  a_scales of_a;
  b_scales of_b;

  template <class Problem, class Output>
  error_type launch(const Problem& problem, const work_plan& work, const Output& output, target gpu,
                    stream_type stream) const {
    const quantized_inputs<Product> inputs = {
        {problem.a, problem.b, problem.a_stride, problem.b_stride, problem.gather}, of_a, of_b};
    return launch_among(quantized_options<Product, Tiles>(), inputs, work, output, gpu, stream);
  }

 private:
  template <class Output, class... Options>
  static error_type launch_among(type_list<Options...> /*options*/, const quantized_inputs<Product>& inputs,
                                 const work_plan& work, const Output& output, target gpu, stream_type stream) {
    const tile_sizes all[] = {Options::sizes(gpu, Product::a_format)...};
    void (*const kernels[])(work_plan, quantized_inputs<Product>,
                            Output) = {quantized_kernel<Options, Product, Output>...};
    const int i = index_of_patch(all, work.patch);
    return detail::launch_pieces(kernels[i], work, all_waves_of(all[i]) * gpu.wave_size, Product::lds_bytes(all[i]),
                                 stream, inputs, output);
  }
};

}  // namespace mfmafrag::detail
