// The main loops that may take a product.
#pragma once

#include "add_partials.hpp"
#include "choice.hpp"
#include "kernel.hpp"

#ifdef MFMAFRAG_NVIDIA
#include "hopper.hpp"
#endif

namespace mfmafrag::library_kernels {

struct no_offers {
  template <class Visit>
  static void for_each(const gemm_setting& /*setting*/, const Visit& /*visit*/) {}
};

/// What came of a launch. If there is a reason, the product was refused and nothing was launched.
struct gemm_launch {
  launch_error error;
  gemm_path path;
  const char* reason = nullptr;
};

/// `OfA` and `OfB` are as for `gemm_inputs`, and `Run` is the output's.
template <class Tiles, class OfA, class OfB, int Run>
struct gemm_loops {
  using inputs = gemm_inputs<OfA, OfB>;
  using product = typename inputs::product;
  using wave = wave_offers_for<product, Tiles, Run>;
#ifdef MFMAFRAG_NVIDIA
  static constexpr bool has_hopper = std::is_same_v<Tiles, default_tiles> && engine_traits<OfA, OfB>::exists;
  using preferred = std::conditional_t<has_hopper, hopper_offers<OfA, OfB>, no_offers>;
#else
  using preferred = no_offers;
#endif

  /// Of any tile that may be chosen.
  static constexpr int longest_side() {
    const tile_sizes own = Tiles::sizes(current_target(), product::is_dense ? product::a_format : number_format::f16);
    return larger(larger(own.m, own.n), larger(own.k, longest_tuned_side));
  }

  /// The output makes one column of D from `narrowing`. A quantised product's K is cut as that of bytes is, at
  /// multiples of 256, where every block of scales ends.
  static gemm_setting setting_for(gemm_shape shape, target gpu, int units, int narrowing) {
    const number_format format = product::is_dense ? product::a_format : number_format::fp8;
    return {shape, format, gpu, units, product::a_bits, product::b_bits, Run, narrowing};
  }

  static gemm_decisions decide(const gemm_setting& setting, const gemm_choice& choice, bool may_split) {
    return decide_once<preferred, wave, wave_offers_for<product, Tiles>>(setting, choice, may_split);
  }

  /// Launches the preferred loop, or if that declines the other; and then, if K was cut, the kernel that adds up.
  template <class File, class Problem>
  static gemm_launch launch(const Problem& problem, const gemm_setting& setting, const gemm_options& options,
                            launch_stream stream) {
    const gemm_decisions decided = decide(setting, options.choice, options.workspace != nullptr);
    if (decided.fault_in_choice != nullptr) return refused(decided.fault_in_choice);
    if (options.workspace_bytes < decided.workspace_bytes()) {
      return refused(options.workspace == nullptr ? "the choice cuts K, so it needs a workspace"
                                                  : "the workspace is smaller than gemm_workspace_size says");
    }

    const inputs operands = {problem.a, problem.b, problem.gather};
    const auto result_for = [&](const work_plan& work) {
      return job_output<decltype(problem.d), Problem::is_grouped>{problem.d,         problem.shape.n,  work.patch,
                                                                  options.workspace, problem.d_stride, problem.scatter};
    };
    const auto finish = [&](launch_error error, const gemm_decision& by, const work_plan& work) {
      if (error == launch_error() && work.split > 0)
        error = launch_add_partials<typename product::sum_type, File>(work, result_for(work), setting.gpu, stream);
      return gemm_launch{error, by.offer.path};
    };
#ifdef MFMAFRAG_NVIDIA
    if constexpr (has_hopper) {
      if (const gemm_decision& first = decided.preferred; first.exists()) {
        const work_plan work = plan_work(setting, problem.group_sizes, first.offer, first.splits);
        const engine_status status =
            library_kernels::launch_hopper<File>(work, operands, result_for(work), first.offer, stream);
        if (status.reason == nullptr) return finish(status.error, first, work);
        if (!decided.wave.exists()) return refused(status.reason);
      }
    }
#endif
    if (!decided.wave.exists()) {
      return refused(options.choice.path == gemm_path::hopper
                         ? "Hopper's loop needs m, n and k from 1 to 2^30, and fewer than 2^31 tiles"
                         : "the product has 2^31 tiles or more; launch it in parts");
    }
    const work_plan work = plan_work(setting, problem.group_sizes, decided.wave.offer, decided.wave.splits);
    return finish(
        library_kernels::launch_wave_level<File>(wave(), work, operands, result_for(work), setting.gpu, stream),
        decided.wave, work);
  }

 private:
  static gemm_launch refused(const char* reason) { return {{}, gemm_path::none, reason}; }
};

}  // namespace mfmafrag::library_kernels
