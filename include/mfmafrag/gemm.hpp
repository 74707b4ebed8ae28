/// @file
/// A whole matrix product with a fused epilogue, launched from the host. Not for hipRTC, where a kernel of
/// your own uses workgroup.hpp.
#pragma once

#include "detail/gemm/output.hpp"
#include "detail/gemm/problem.hpp"
#include "detail/gemm/wave/kernel.hpp"
#include "target.hpp"
#include "workgroup.hpp"

#ifdef MFMAFRAG_NVIDIA
#include "detail/gemm/hopper/launch.hpp"
#endif

namespace mfmafrag {

/// The epilogue that leaves the sums as they are.
struct no_epilogue {
  /// An epilogue changes `sums` in place, or returns an accumulator of the same shape and any element type.
  /// `sums` is an accumulator of any shape, at (`row`, `col`) of D, and `part` says how much of D there is
  /// from there on. One whole wave calls it, so it must not synchronise the workgroup.
  template <class Fragment>
  MFMAFRAG_DEVICE void operator()([[maybe_unused]] Fragment& sums, [[maybe_unused]] int row, [[maybe_unused]] int col,
                                  [[maybe_unused]] bounds part) const {}
};

/// Which instructions a product was launched with.
enum class gemm_path {
  none,        ///< Nothing was launched: D is empty, or there was an error.
  wave_level,  ///< Fragments and `mma_sync`.
  hopper,      ///< `wgmma` and the tensor copy engine.
};

/// What `gemm` returns.
struct [[nodiscard]] gemm_status {
  detail::error_type error;  ///< A `hipError_t`, or under nvcc a `cudaError_t`.
  gemm_path path;            ///< What was launched.
};

/// Launches D = epilogue(A B) on the current device, where A is m x k and B is k x n.
///
/// Any sizes work; operands whose rows or columns start on multiples of 16 bytes are fastest.
/// The sums have `workgroup_product::sum_type`, and are converted to D's as by `convert_value`.
///
/// These are invalid values: a size that is negative or does not fit an `int`; a null or misaligned pointer to a
/// matrix that has elements; a leading dimension that is too small, or makes a tile's lines (256 at least) span more
/// than 4 GiB; a D that shares an element's bytes with A or B. An error that the runtime still holds from an earlier
/// call is returned, with nothing launched. Errors of the kernel itself appear at the next synchronisation.
///
/// @tparam Tiles    default_tiles, wave_level_tiles or fixed_tiles.
/// @tparam A, B, D  matrix_view types.
/// @tparam Epilogue A trivially copyable type like no_epilogue.
template <class Tiles = default_tiles, class A, class B, class D, class Epilogue = no_epilogue>
gemm_status gemm(detail::matrix_extent m, detail::matrix_extent n, detail::matrix_extent k, A a, B b, D d,
                 const Epilogue& epilogue = {}, detail::stream_type stream = nullptr) {
  constexpr tile_sizes sizes = Tiles::sizes(current_target(), format_of<typename A::element_type>);
  constexpr int longest_side =
      detail::larger(detail::larger(sizes.m, sizes.n), detail::larger(sizes.k, detail::longest_tuned_side));
  const detail::gemm_problem<A, B, D> problem = {a, b, d, m, n, k};
  if (!detail::is_valid(problem, longest_side)) return {detail::invalid_value, gemm_path::none};
  if (problem.m == 0 || problem.n == 0) return {{}, gemm_path::none};
  if (const auto earlier = detail::last_error(); earlier != detail::error_type()) return {earlier, gemm_path::none};

  const detail::gemm_output<D, Epilogue> output = {d, m, n, epilogue};
  const auto launched = [](gemm_path path) {
    const detail::error_type error = detail::last_error();
    return gemm_status{error, error == detail::error_type() ? path : gemm_path::none};
  };
#ifdef MFMAFRAG_NVIDIA
  if constexpr (detail::is_same<Tiles, default_tiles> && detail::hopper::takes<A, B>) {
    if (detail::hopper::try_launch(problem, output, stream)) return launched(gemm_path::hopper);
  }
#endif
  const target gpu = detail::target_for_tiles();
  if (gpu.wave_size == 0) return launched(gemm_path::none);
  detail::launch_wave_level<Tiles>(problem, output, gpu, stream);
  return launched(gemm_path::wave_level);
}

}  // namespace mfmafrag
