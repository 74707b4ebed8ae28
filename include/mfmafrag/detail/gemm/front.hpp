// What every product goes through on the host: validation, the choice of main loop and tile, and the launches.
#pragma once

#include "add_partials.hpp"
#include "choice.hpp"
#include "wave/kernel.hpp"

#ifdef MFMAFRAG_NVIDIA
#include "hopper/launch.hpp"
#endif

namespace mfmafrag::detail {

struct no_offers {
  template <class Visit>
  static void for_each(const gemm_setting& /*setting*/, const Visit& /*visit*/) {}
};

/// The main loops that may multiply dense views of these types. Hopper's may yet decline a product.
template <class Tiles, class A, class B>
struct dense_loops {
  static constexpr number_format format = format_of<typename A::element_type>;
  static constexpr int a_bits = bits_of(format), b_bits = a_bits;
  static constexpr tile_sizes sizes = Tiles::sizes(current_target(), format);
  using sum_type = sum_type_of<format>;
  using wave = wave_offers<tile_options<Tiles>>;
#ifdef MFMAFRAG_NVIDIA
  static constexpr bool has_hopper = is_same<Tiles, default_tiles> && hopper::takes<A, B>;
  using preferred = conditional<has_hopper, hopper::offers<A, B>, no_offers>;
  [[nodiscard]] hopper::no_scales hopper_scales() const { return {}; }
#else
  using preferred = no_offers;
#endif

  template <class Problem, class Output>
  void launch(const Problem& problem, const work_plan& work, const Output& output, target gpu,
              stream_type stream) const {
    detail::launch_wave_level(tile_options<Tiles>(), problem, work, output, gpu, stream);
  }
};

/// Its wave size is 0 if there is no device.
template <class Loops>
gemm_setting setting_for(gemm_shape shape) {
  return {shape, Loops::format, target_for_tiles(), compute_units(), Loops::a_bits, Loops::b_bits};
}

/// Enough for whichever loop takes the product.
inline size_t workspace_bytes(const gemm_setting& setting, const gemm_decision& one, const gemm_decision& other) {
  const auto bytes = [&](const gemm_decision& decision) {
    return decision.splits > 1 ? detail::workspace_bytes(setting, decision.offer, decision.splits) : 0;
  };
  return bytes(one) < bytes(other) ? bytes(other) : bytes(one);
}

inline bool has_work(const gemm_shape& shape) { return shape.m > 0 && shape.n > 0 && shape.k >= 0 && shape.count > 0; }

template <class Loops>
size_t workspace_size(gemm_shape shape, const gemm_choice& choice) {
  const gemm_setting setting = setting_for<Loops>(shape);
  if (!has_work(shape) || setting.units == 0) return 0;
  return workspace_bytes(setting, decide_once<typename Loops::preferred>(setting, choice, true),
                         decide_once<typename Loops::wave>(setting, choice, true));
}

template <class Loops, class Problem, class Epilogue>
gemm_status run_gemm(const Loops& loops, const Problem& problem, const Epilogue& epilogue, stream_type stream,
                     const gemm_options& options) {
  constexpr tile_sizes sizes = Loops::sizes;
  constexpr int longest_side = larger(larger(sizes.m, sizes.n), larger(sizes.k, longest_tuned_side));
  constexpr gemm_status refused = {invalid_value, gemm_path::none};
  if (!detail::is_valid(problem, longest_side, options)) return refused;
  if (!has_work(problem.shape)) return {{}, gemm_path::none};
  if (const auto earlier = last_error(); earlier != error_type()) return {earlier, gemm_path::none};
  const gemm_setting setting = setting_for<Loops>(problem.shape);
  if (setting.units == 0) return {last_error(), gemm_path::none};

  const bool may_split = options.workspace != nullptr;
  const gemm_decision preferred = decide_once<typename Loops::preferred>(setting, options.choice, may_split),
                      wave = decide_once<typename Loops::wave>(setting, options.choice, may_split);
  if (options.workspace_bytes < workspace_bytes(setting, preferred, wave)) return refused;

  const gemm_output<decltype(problem.d), Epilogue, Problem::is_grouped> output = {
      problem.d, problem.d_stride, problem.scatter, problem.shape.n, epilogue};
  const auto finish = [&](const work_plan& work, gemm_path path) -> gemm_status {
    error_type error = last_error();
    if (error == error_type() && work.split > 0) {
      detail::launch_add_partials<typename Loops::sum_type>(work, output, setting.gpu.wave_size, stream);
      error = last_error();
    }
    return {error, error == error_type() ? path : gemm_path::none};
  };
#ifdef MFMAFRAG_NVIDIA
  if constexpr (Loops::has_hopper) {
    if (preferred.offer.path != gemm_path::none) {
      const work_plan work =
          detail::plan_work(problem, setting, preferred.offer, preferred.splits, hopper::order, options.workspace);
      if (hopper::try_launch(problem, loops.hopper_scales(), work, preferred.offer, output, setting.units, stream))
        return finish(work, gemm_path::hopper);
    }
  }
#endif
  if (wave.offer.path == gemm_path::none) return refused;
  const work_plan work = detail::plan_work(problem, setting, wave.offer, wave.splits,
                                           family_of(setting.gpu.isa).tuning.order, options.workspace);
  loops.launch(problem, work, output, setting.gpu, stream);
  return finish(work, gemm_path::wave_level);
}

/// Whether both are plain views, and B's elements are as wide as A's.
template <class A, class B>
inline constexpr bool is_dense_product = false;
template <class A, class LayoutA, class B, class LayoutB>
inline constexpr bool is_dense_product<matrix_view<A, LayoutA>, matrix_view<B, LayoutB>> =
    !is_encoded<typename matrix_view<A, LayoutA>::element_type> &&
    !is_encoded<typename matrix_view<B, LayoutB>::element_type> &&
    sizeof(typename matrix_view<A, LayoutA>::element_type) <= sizeof(typename matrix_view<B, LayoutB>::element_type);

/// Takes a call to its loops. quantized_gemm.hpp has the one for products that are not dense.
template <class Tiles, class A, class B, bool Dense = is_dense_product<A, B>>
struct gemm_front {
  static_assert(Dense,
                "mfmafrag: for operands that are packed, scaled or sparse, or a B narrower than A, include "
                "<mfmafrag/quantized_gemm.hpp>");
  using loops = dense_loops<Tiles, A, B>;

  template <class Problem, class Epilogue>
  static gemm_status run(const Problem& problem, const Epilogue& epilogue, stream_type stream,
                         const gemm_options& options) {
    return detail::run_gemm(loops(), problem, epilogue, stream, options);
  }
};

}  // namespace mfmafrag::detail
