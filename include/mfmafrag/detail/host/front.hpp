// What every call of `gemm` goes through on the host: its types and arguments are checked, and the kernels launched.
#pragma once

#include <type_traits>

#include <mfmafrag/kernels/gemm/add_runs.hpp>
#include <mfmafrag/kernels/gemm/loops.hpp>
#include "refusals.hpp"
#include "validation.hpp"

namespace mfmafrag::detail {

/// An `int` parameter that is negative if its argument does not fit.
class matrix_extent {
 public:
  constexpr matrix_extent() = default;
  /// Asked about a copy, `leading_dimension` would ask this again.
  template <class Number, class = std::enable_if_t<!is_same<Number, matrix_extent>>,
            class = decltype(leading_dimension(*static_cast<Number*>(nullptr)))>
  constexpr matrix_extent(Number count) : value_(static_cast<int>(leading_dimension(count).value)) {}

  constexpr operator int() const { return value_; }

 private:
  int value_ = 0;
};

/// The epilogue of a product that has no batches, so that a fifth parameter keeps its default.
template <class Epilogue>
struct lone_epilogue {
  Epilogue epilogue;

  template <class Sums>
  MFMAFRAG_DEVICE decltype(auto) operator()(Sums& sums, int row, int col, bounds part) const {
    if constexpr (takes_only<void, const Epilogue, Sums, int, int, bounds>) {
      return epilogue(sums, row, col, part);
    } else {
      return epilogue(sums, row, col, part, 0);
    }
  }
};

/// Gives a problem the operands that the kernels take. quantized_gemm.hpp has the one for products that are not dense.
template <class ViewA, class ViewB, bool Dense = is_dense_product<ViewA, ViewB>>
struct gemm_operands {
  using of_a = batched_view<ViewA>;
  using of_b = batched_view<ViewB>;

  template <class Problem>
  static auto prepare(const Problem& given) {
    return given.with(of_a{given.a, given.a_stride}, of_b{given.b, given.b_stride}, given.d);
  }
};

template <class Tiles, class ViewA, class ViewB, class Output>
using loops_for = library_kernels::gemm_loops<Tiles, typename gemm_operands<ViewA, ViewB>::of_a,
                                              typename gemm_operands<ViewA, ViewB>::of_b, run_of<Output>>;

/// It has no compute units if there is no device.
template <class Loops, class Output, class File>
library_kernels::gemm_setting setting_for(gemm_shape shape) {
  return Loops::setting_for(shape, target_for_tiles<File>(), compute_units(), last_output<Output>::narrowing);
}

inline gemm_status refusal(const char* reason) { return {invalid_value, gemm_path::none, reason}; }

/// Takes the error from the runtime too, or the next product would find it there.
inline gemm_status failure(error_type error, const char* reason) {
  (void)last_error();
  return {error, gemm_path::none, reason};
}

template <class Tiles, class File, class ViewA, class ViewB, class Output, bool Grouped>
gemm_status run_gemm(const gemm_problem<ViewA, ViewB, Output, Grouped>& given, stream_type stream,
                     const gemm_options& options) {
  using loops = loops_for<Tiles, ViewA, ViewB, Output>;
  constexpr int longest_side = loops::longest_side();
  if (const char* reason = detail::fault_in(given, options, longest_side)) return refusal(reason);
  if (!given.shape.has_work()) return {{}, gemm_path::none};
  if (const auto earlier = last_error(); earlier != error_type())
    return failure(earlier, "the runtime still held an error from an earlier call");
  const library_kernels::gemm_setting setting = setting_for<loops, Output, File>(given.shape);
  if (setting.units == 0) return failure(last_error(), "there is no device");

  library_kernels::gemm_launch launched =
      loops::template launch<File>(gemm_operands<ViewA, ViewB>::prepare(given), setting, options, stream);
  if (launched.reason != nullptr) return refusal(launched.reason);
  detail::for_each_end(
      given.d, {given.shape.n, given.d_stride}, [&](const auto& end, output_extent own) -> const char* {
        if (launched.error == error_type())
          launched.error =
              library_kernels::launch_add_runs<File>(end, own.cols, own.stride, given, setting.gpu, stream);
        return nullptr;
      });
  if (launched.error != error_type()) return failure(launched.error, "the runtime did not launch the kernel");
  return {{}, launched.path};
}

/// Any call of the family, with D as the user gave it. Nothing is instantiated for one that is refused. A product that
/// is `Lone` has neither batches nor groups.
template <class Tiles, class File, bool Lone, class ViewA, class ViewB, class ViewD, bool Grouped, class Epilogue>
gemm_status start_gemm([[maybe_unused]] const gemm_problem<ViewA, ViewB, ViewD, Grouped>& given,
                       [[maybe_unused]] const Epilogue& epilogue, [[maybe_unused]] stream_type stream,
                       [[maybe_unused]] const gemm_options& options) {
  constexpr misuse found = misuse_in_call<Tiles, ViewA, ViewB, ViewD, Epilogue, Grouped>();
  if constexpr (found != misuse::none) {
    return detail::refuse<found, gemm_status>();
  } else if constexpr (is_same<Epilogue, no_epilogue>) {
    return detail::run_gemm<Tiles, File>(given.with(given.a, given.b, as_output<ViewD>{given.d}), stream, options);
  } else if constexpr (Lone) {
    const auto output = mfmafrag::with_epilogue(lone_epilogue<Epilogue>{epilogue}, given.d);
    return detail::run_gemm<Tiles, File>(given.with(given.a, given.b, output), stream, options);
  } else {
    const auto output = mfmafrag::with_epilogue(epilogue, given.d);
    return detail::run_gemm<Tiles, File>(given.with(given.a, given.b, output), stream, options);
  }
}

}  // namespace mfmafrag::detail
