// What every product goes through on the host: validation, the choice of main loop and tile, and the launches.
#pragma once

#include "add_partials.hpp"
#include "add_runs.hpp"
#include "choice.hpp"
#include "refusals.hpp"
#include "validation.hpp"
#include "wave/kernel.hpp"
#include "wide_tiles.hpp"

#ifdef MFMAFRAG_NVIDIA
#include "hopper/launch.hpp"
#endif

namespace mfmafrag::detail {

struct no_offers {
  template <class Visit>
  static void for_each(const gemm_setting& /*setting*/, const Visit& /*visit*/) {}
};

/// The main loops that may multiply dense views of these types. Hopper's may yet decline a product.
/// `Run` is the output's.
template <class Tiles, class ViewA, class ViewB, int Run>
struct dense_loops {
  static constexpr number_format format = format_of<typename ViewA::element_type>;
  static constexpr int a_bits = bits_of(format), b_bits = a_bits;
  static constexpr tile_sizes sizes = Tiles::sizes(current_target(), format);
  using sum_type = sum_type_of<format>;
  using options = holding_runs<tile_options<Tiles>, Run, dense_stages<format>>;
  using wave = wave_offers<options>;
  using usual_wave = wave_offers<tile_options<Tiles>>;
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
    return detail::launch_wave_level(options(), batched(problem.a, problem.a_stride),
                                     batched(problem.b, problem.b_stride), problem.gather, work, output, gpu, stream);
  }
};

/// Its wave size is 0 if there is no device.
template <class Loops, class Output, class File>
gemm_setting setting_for(gemm_shape shape) {
  return {shape,         Loops::format, target_for_tiles<File>(), compute_units(),
          Loops::a_bits, Loops::b_bits, run_of<Output>,           last_output<Output>::narrowing};
}

inline bool has_work(const gemm_shape& shape) { return shape.m > 0 && shape.n > 0 && shape.k >= 0 && shape.count > 0; }

template <class Loops>
gemm_decisions decisions_for(const gemm_setting& setting, const gemm_choice& choice, bool may_split) {
  return decide_once<typename Loops::preferred, typename Loops::wave, typename Loops::usual_wave>(setting, choice,
                                                                                                  may_split);
}

template <class Loops, class Output, class File>
size_t workspace_size(gemm_shape shape, const gemm_choice& choice) {
  const gemm_setting setting = setting_for<Loops, Output, File>(shape);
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

/// Follows a main loop's launch with those of the kernels that add up: partial sums if K was cut, and then rows.
template <class Sum, class File, class Problem, class Output>
gemm_status finish_gemm(error_type error, gemm_path path, const Problem& problem, const work_plan& work,
                        const Output& output, target gpu, stream_type stream) {
  if (error == error_type() && work.split > 0)
    error = detail::launch_add_partials<Sum>(work, output, gpu.wave_size, stream);
  detail::for_each_end(problem.d, {problem.shape.n, problem.d_stride},
                       [&](const auto& end, output_extent own) -> const char* {
                         if (error == error_type())
                           error = detail::launch_add_runs<File>(end, own, problem, gpu.wave_size, stream);
                         return nullptr;
                       });
  return error == error_type() ? gemm_status{error, path} : failure(error, "the runtime did not launch the kernel");
}

/// The arguments are valid.
template <class File, class Loops, class Problem>
gemm_status run_gemm(const Loops& loops, const Problem& problem, stream_type stream, const gemm_options& options) {
  using sum_type = typename Loops::sum_type;
  if (!has_work(problem.shape)) return {{}, gemm_path::none};
  if (const auto earlier = last_error(); earlier != error_type())
    return failure(earlier, "the runtime still held an error from an earlier call");
  const gemm_setting setting = setting_for<Loops, decltype(problem.d), File>(problem.shape);
  if (setting.units == 0) return failure(last_error(), "there is no device");

  const auto decisions = decisions_for<Loops>(setting, options.choice, options.workspace != nullptr);
  [[maybe_unused]] const auto& [preferred, wave, fault_in_choice] = decisions;
  if (fault_in_choice != nullptr) return refusal(fault_in_choice);
  if (options.workspace_bytes < decisions.workspace_bytes()) {
    return refusal(options.workspace == nullptr ? "the choice cuts K, so it needs a workspace"
                                                : "the workspace is smaller than gemm_workspace_size says");
  }

  const gemm_output<decltype(problem.d), Problem::is_grouped, File> output = {problem.d, problem.d_stride,
                                                                              problem.scatter, problem.shape.n};
#ifdef MFMAFRAG_NVIDIA
  if constexpr (Loops::has_hopper) {
    if (preferred.exists()) {
      const work_plan work =
          detail::plan_work(problem, setting, preferred.offer, preferred.splits, hopper::order, options.workspace);
      const auto [error, declined] =
          hopper::try_launch(problem, loops.hopper_scales(), work, preferred.offer, output, setting.units, stream);
      if (declined == nullptr)
        return finish_gemm<sum_type, File>(error, gemm_path::hopper, problem, work, output, setting.gpu, stream);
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
  return finish_gemm<sum_type, File>(loops.launch(problem, work, output, setting.gpu, stream), gemm_path::wave_level,
                                     problem, work, output, setting.gpu, stream);
}

/// Takes a call to its loops. quantized_gemm.hpp has the one for products that are not dense.
template <class Tiles, class ViewA, class ViewB, bool Dense = is_dense_product<ViewA, ViewB>>
struct gemm_front {
  template <int Run>
  using loops = dense_loops<Tiles, ViewA, ViewB, Run>;

  template <class File, class Problem>
  static gemm_status run(const Problem& problem, stream_type stream, const gemm_options& options) {
    using chosen = loops<decltype(problem.d)::run>;
    if (const char* reason = detail::fault_in(problem, options, longest_side<chosen>)) return refusal(reason);
    return detail::run_gemm<File>(chosen(), problem, stream, options);
  }
};

/// Any call of the family, with D as the user gave it. Nothing is instantiated for one that is refused. A product that
/// is `Lone` has neither batches nor groups.
template <class Tiles, class File, bool Lone, class ViewA, class ViewB, class ViewD, bool Grouped, class Epilogue>
gemm_status start_gemm([[maybe_unused]] const gemm_problem<ViewA, ViewB, ViewD, Grouped>& given,
                       [[maybe_unused]] const Epilogue& epilogue, [[maybe_unused]] stream_type stream,
                       [[maybe_unused]] const gemm_options& options) {
  constexpr misuse found = misuse_in_call<Tiles, ViewA, ViewB, ViewD, Epilogue, Grouped>();
  using front = gemm_front<Tiles, ViewA, ViewB>;
  if constexpr (found != misuse::none) {
    return detail::refuse<found, gemm_status>();
  } else if constexpr (is_same<Epilogue, no_epilogue>) {
    return front::template run<File>(given.with(given.a, given.b, as_output<ViewD>{given.d}), stream, options);
  } else if constexpr (Lone) {
    const auto output = mfmafrag::with_epilogue(lone_epilogue<Epilogue>{epilogue}, given.d);
    return front::template run<File>(given.with(given.a, given.b, output), stream, options);
  } else {
    return front::template run<File>(given.with(given.a, given.b, mfmafrag::with_epilogue(epilogue, given.d)), stream,
                                     options);
  }
}

}  // namespace mfmafrag::detail
