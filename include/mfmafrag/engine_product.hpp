/// @file
/// Hopper's fastest schedule for a plain product, whose tile is chosen at the launch. You say which jobs there are, and
/// where their sums go. It needs nvcc; for one source on all targets, use a `wave_tile` on a stream.
#pragma once

#include "job_output.hpp"
#include "launch.hpp"
#include "mapped.hpp"

#if (defined(MFMAFRAG_NVIDIA) && !defined(MFMAFRAG_RUNTIME_COMPILATION)) || defined(MFMAFRAG_READ_FOR_DOCS)
#include "detail/schedule/producer/producer.hpp"
#include "detail/schedule/producer/setup.hpp"

namespace mfmafrag {

/// What the tiles of an `engine_product` may be. All sizes are as `wgmma` has them: swapped, its rows are D's columns.
///
/// @tparam OfA, OfB  batched_view types.
/// @tparam Swapped   Whether A is the instruction's second operand. That suits a product with few rows.
template <class OfA, class OfB, bool Swapped = false>
class engine_traits {
  using operands = detail::hopper::engine_operands<OfA, OfB>;
  using facts = typename operands::template facts<Swapped>;

 public:
  /// Whether it multiplies such operands: of one 16-bit type in any layout; or with K along their lines, 8-bit floats
  /// or one type of 8-bit integer.
  static constexpr bool exists = operands::are_taken && !(Swapped && operands::have_scales);
  /// Whether the sums are 8-bit floats', which pass through registers after each stage.
  static constexpr bool promotes = facts::promotes;
  /// The K of a stage.
  static constexpr int depth = facts::depth;
  /// The longest run that the output may have.
  static constexpr int longest_run = Swapped ? detail::hopper::piece_rows : detail::hopper::widest_tile;

  /// Whether a `tile` of that size is possible for an output with that `run`. It has 64 rows or 128, and up to 256
  /// columns in steps of 16, or of 64 if K is across the lines of the second operand.
  static constexpr bool has_tile(indexing::coordinate tile, int run) {
    using namespace detail::hopper;
    const int step = detail::larger(facts::b_along_k ? width_step : square_side, run);
    // No batch of columns lies in two blocks of scales.
    return (tile.row == wgmma_rows || tile.row == 2 * wgmma_rows) && tile.col > 0 && tile.col <= widest_tile &&
           tile.col % step == 0 && run <= longest_run &&
           (!operands::have_scales || tile.col == detail::even_part(tile.col));
  }
};

/// What `engine_product::launch` returns.
struct [[nodiscard]] engine_status {
  launch_error error;            ///< The runtime's.
  const char* reason = nullptr;  ///< If this is not null, nothing was launched, and it says why.
};

/// A product for Hopper's copy engine and `wgmma`. Make it on the host. It is a kernel's last parameter,
/// `MFMAFRAG_IN_PLACE`, and `run` is the kernel's whole body.
///
/// A block stays on its multiprocessor. Two of its warps only fetch, and run ahead into the next job. Two blocks may
/// form a cluster, and share what both need. A 16-bit result leaves by the engine during the next job.
///
/// @tparam OfA, OfB, Swapped  As for `engine_traits`.
/// @tparam Result             A `job_output`.
template <class OfA, class OfB, class Result, bool Swapped = false>
class engine_product {
  using operands = detail::hopper::engine_operands<OfA, OfB>;
  using facts = typename operands::template facts<Swapped>;
  using traits = engine_traits<OfA, OfB, Swapped>;
  static_assert(traits::exists && Result::run <= traits::longest_run,
                "mfmafrag: engine_product takes one 16-bit type, or 8-bit types with a row_major A and a col_major B; "
                "swapped, its output's run is 16 at most");

 public:
  /// For the kernel's `__launch_bounds__(threads, 1)`. By this, `launch` learns whether it was built for `sm_90a`.
  static constexpr int threads = detail::hopper::has_wgmma ? detail::hopper::most_threads : 1;

  /// Describes the matrices to the engine.
  ///
  /// @param m, k    A's size: from 1 to 2^30.
  /// @param count   Of batches or groups.
  /// @param a, b    Their lines start on multiples of 16 bytes.
  /// @param result  Its `patch` is the tile; or for a cluster, twice that in one direction.
  /// @param tile    The rows and columns of D that a block computes; see `engine_traits::has_tile`.
  engine_product(int m, int k, int count, const OfA& a, const OfB& b, const Result& result, indexing::coordinate tile)
      : result_(result), scales_(operands::scales(a, b)) {
    const indexing::coordinate own = detail::hopper::turned<Swapped>(tile);
    reason_ = !traits::has_tile(own, Result::run)
                  ? "Hopper's loop has no such tile"
                  : detail::hopper::describe_product<facts>(plan_, maps_, {m, k, count}, operands::codes(a),
                                                            operands::codes(b), result, tile);
  }

  /// Launches `kernel(arguments..., *this)` on the current device, as a `launch_shape` that `follows`.
  ///
  /// @param kernel     It calls `run`.
  /// @param jobs       How many there are.
  /// @param stream     Where it runs.
  /// @param arguments  The kernel's other ones.
  template <class... Parameters, class... Arguments>
  engine_status launch(void (*kernel)(Parameters...), int jobs, launch_stream stream, const Arguments&... arguments) {
    cudaFuncAttributes compiled = {};
    if (const launch_error error = cudaFuncGetAttributes(&compiled, kernel); error != cudaSuccess) return {error};
    if (compiled.maxThreadsPerBlock != detail::hopper::most_threads)
      return {{}, "Hopper's loop needs code built for sm_90a"};
    if (reason_ != nullptr) return {{}, reason_};
    if (jobs < 0 || jobs > detail::hopper::most_jobs) return {{}, "the count of jobs is negative, or nearly 2^31"};
    if (!detail::hopper::fit_stages(plan_, compiled))
      return {{}, "the epilogue's own shared memory leaves too little for Hopper's loop"};
    plan_.jobs = jobs;
    if (jobs == 0) return {};
    return {detail::hopper::launch_clusters(kernel, plan_, compiled, stream, arguments..., *this)};
  }

  /// Does this block's share of the jobs. All threads call it, and do nothing before or after.
  ///
  /// A job's stretch of K is not empty, and is whole stages unless it ends with K. Its first column is a multiple of 16
  /// and of the output's run. Its `end_row` is m, but for groups. The kernel fails if one is otherwise.
  ///
  /// @tparam ReadsMemory  False promises that `describe` reads only the kernel's parameters. It is then first called
  ///                      while the kernel before this one is still running.
  /// @param describe      `describe(i)` returns the i-th `product_job`. Each whole warp calls it in its own time.
  template <bool ReadsMemory = true, class Describe>
  MFMAFRAG_DEVICE void run([[maybe_unused]] Describe describe) const {
    if constexpr (detail::hopper::has_wgmma) {
      detail::hopper::run_roles<facts>(plan_, maps_, detail::hopper::job_list<Describe, ReadsMemory>{describe}, result_,
                                       scales_);
    } else {
      stop_kernel();
    }
  }

 private:
  detail::hopper::engine_plan plan_ = {};
  Result result_;
  typename operands::scales_type scales_;
  const char* reason_ = nullptr;
  detail::hopper::tensor_maps maps_ = {};  // Last, so that the numbers take few lines of the constant cache.
};

}  // namespace mfmafrag
#else
namespace mfmafrag {

template <class OfA, class OfB, class Result, bool Swapped = false>
class engine_product {
  static_assert(sizeof(OfA) == 0,
                "mfmafrag: engine_product is Hopper's own schedule, and needs nvcc; use a wave_tile on a stream");
};

}  // namespace mfmafrag
#endif
