// What every product goes through on the host: validation, the choice of main loop and tile, and the launches.
#pragma once

#include "add_partials.hpp"
#include "choice.hpp"
#include "validation.hpp"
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
template <class Tiles, class ViewA, class ViewB>
struct dense_loops {
  static constexpr number_format format = format_of<typename ViewA::element_type>;
  static constexpr int a_bits = bits_of(format), b_bits = a_bits;
  static constexpr tile_sizes sizes = Tiles::sizes(current_target(), format);
  using sum_type = sum_type_of<format>;
  using wave = wave_offers<tile_options<Tiles>>;
#ifdef MFMAFRAG_NVIDIA
  static constexpr bool has_hopper = is_same<Tiles, default_tiles> && hopper::takes<ViewA, ViewB>;
  using preferred = conditional<has_hopper, hopper::offers<ViewA, ViewB>, no_offers>;
  [[nodiscard]] hopper::no_scales hopper_scales() const { return {}; }
#else
  using preferred = no_offers;
#endif

  template <class Problem, class Output>
  error_type launch(const Problem& problem, const work_plan& work, const Output& output, target gpu,
                    stream_type stream) const {
    return detail::launch_wave_level(tile_options<Tiles>(), batched(problem.a, problem.a_stride),
                                     batched(problem.b, problem.b_stride), problem.gather, work, output, gpu, stream);
  }
};

/// Its wave size is 0 if there is no device.
template <class Loops, class File>
gemm_setting setting_for(gemm_shape shape) {
  return {shape, Loops::format, target_for_tiles<File>(), compute_units(), Loops::a_bits, Loops::b_bits};
}

inline bool has_work(const gemm_shape& shape) { return shape.m > 0 && shape.n > 0 && shape.k >= 0 && shape.count > 0; }

template <class Loops>
gemm_decisions decisions_for(const gemm_setting& setting, const gemm_choice& choice, bool may_split) {
  return decide_once<typename Loops::preferred, typename Loops::wave>(setting, choice, may_split);
}

template <class Loops, class File>
size_t workspace_size(gemm_shape shape, const gemm_choice& choice) {
  const gemm_setting setting = setting_for<Loops, File>(shape);
  return has_work(shape) && setting.units > 0 ? decisions_for<Loops>(setting, choice, true).workspace_bytes() : 0;
}

/// Of any tile that may be chosen.
template <class Loops>
inline constexpr int longest_side =
    larger(larger(Loops::sizes.m, Loops::sizes.n), larger(Loops::sizes.k, longest_tuned_side));

inline gemm_status refusal(const char* reason) { return {invalid_value, gemm_path::none, reason}; }

/// Takes the error from the runtime too, or the next product would find it there.
inline gemm_status failure(error_type error, const char* reason) {
  (void)last_error();
  return {error, gemm_path::none, reason};
}

/// Follows a main loop's launch with that of the second kernel, if K was cut.
template <class Sum, class Output>
gemm_status finish_gemm(error_type error, gemm_path path, const work_plan& work, const Output& output, target gpu,
                        stream_type stream) {
  if (error == error_type() && work.split > 0)
    error = detail::launch_add_partials<Sum>(work, output, gpu.wave_size, stream);
  return error == error_type() ? gemm_status{error, path} : failure(error, "the runtime did not launch the kernel");
}

/// The arguments are valid.
template <class File, class Loops, class Problem, class Epilogue>
gemm_status run_gemm(const Loops& loops, const Problem& problem, const Epilogue& epilogue, stream_type stream,
                     const gemm_options& options) {
  using sum_type = typename Loops::sum_type;
  if (!has_work(problem.shape)) return {{}, gemm_path::none};
  if (const auto earlier = last_error(); earlier != error_type())
    return failure(earlier, "the runtime still held an error from an earlier call");
  const gemm_setting setting = setting_for<Loops, File>(problem.shape);
  if (setting.units == 0) return failure(last_error(), "there is no device");

  const auto decisions = decisions_for<Loops>(setting, options.choice, options.workspace != nullptr);
  [[maybe_unused]] const auto& [preferred, wave, fault_in_choice] = decisions;
  if (fault_in_choice != nullptr) return refusal(fault_in_choice);
  if (options.workspace_bytes < decisions.workspace_bytes()) {
    return refusal(options.workspace == nullptr ? "the choice cuts K, so it needs a workspace"
                                                : "the workspace is smaller than gemm_workspace_size says");
  }

  const gemm_output<decltype(problem.d), Epilogue, Problem::is_grouped, File> output = {
      problem.d, problem.d_stride, problem.scatter, problem.shape.n, epilogue};
#ifdef MFMAFRAG_NVIDIA
  if constexpr (Loops::has_hopper) {
    if (preferred.exists()) {
      const work_plan work =
          detail::plan_work(problem, setting, preferred.offer, preferred.splits, hopper::order, options.workspace);
      const auto [error, declined] =
          hopper::try_launch(problem, loops.hopper_scales(), work, preferred.offer, output, setting.units, stream);
      if (declined == nullptr)
        return finish_gemm<sum_type>(error, gemm_path::hopper, work, output, setting.gpu, stream);
      if (!wave.exists()) return refusal(declined);
    }
  }
#endif
  if (!wave.exists()) {
    return refusal(options.choice.path == gemm_path::hopper
                       ? "a choice of Hopper's loop needs m, n and k from 1 to 2^30, and fewer than 2^31 tiles"
                       : "the product has 2^31 tiles or more; launch it in parts");
  }
  const work_plan work = detail::plan_work(problem, setting, wave.offer, wave.splits,
                                           family_of(setting.gpu.isa).tuning.order, options.workspace);
  return finish_gemm<sum_type>(loops.launch(problem, work, output, setting.gpu, stream), gemm_path::wave_level, work,
                               output, setting.gpu, stream);
}

/// Takes a call to its loops. quantized_gemm.hpp has the one for products that are not dense.
template <class Tiles, class ViewA, class ViewB, bool Dense = is_dense_product<ViewA, ViewB>>
struct gemm_front {
  static_assert(Dense,
                "mfmafrag: for operands that are packed, scaled or sparse, or a B narrower than A, include "
                "<mfmafrag/quantized_gemm.hpp>");
  using loops = dense_loops<Tiles, ViewA, ViewB>;

  template <class File, class Problem, class Epilogue>
  static gemm_status run(const Problem& problem, const Epilogue& epilogue, stream_type stream,
                         const gemm_options& options) {
    if (const char* reason = detail::fault_in(problem, options, longest_side<loops>)) return refusal(reason);
    return detail::run_gemm<File>(loops(), problem, epilogue, stream, options);
  }
};

}  // namespace mfmafrag::detail
