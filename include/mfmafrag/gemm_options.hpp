/// @file
/// What `gemm` takes beyond its matrices, and what it returns.
#pragma once

#include "detail/device/vendor.hpp"
#include "view_output.hpp"

namespace mfmafrag {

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
  /// Why there was an error, such as "D overlaps A"; otherwise empty. The text is never freed.
  const char* reason = "";
};

/// One way to divide a product among a GPU's compute units. `gemm_choices` lists those that there are.
///
/// The default leaves the choice to `gemm`. One that was found by timing holds for that GPU and those element types.
/// It serves a product of any size: where Hopper's tile or cluster is larger than all of D, `gemm` trims it.
struct gemm_choice {
  gemm_path path = gemm_path::none;  ///< The main loop.
  int tile_m = 0;                    ///< The rows of D that a workgroup computes.
  int tile_n = 0;                    ///< Its columns.
  int cluster_m = 1;                 ///< On Hopper, the workgroups one above the other that share their loads of B.
  int cluster_n = 1;                 ///< On Hopper, those side by side that share their loads of A.
  /// The most parts that K is cut into, for those tiles that do not fill a round of all compute units: up to 256. More
  /// than 1 needs a workspace.
  int splits = 1;
  bool swapped = false;  ///< On Hopper, whether A is the instruction's second operand, whose size is the freer.
};

/// A workspace, and a choice of your own.
struct gemm_options {
  /// Device memory for partial sums, aligned to 16 bytes, or null. Its contents do not matter, before or after. Calls
  /// that may run at the same time need one each.
  void* workspace = nullptr;
  detail::size_t workspace_bytes = 0;  ///< Its size: at least what `gemm_workspace_size` says.
  gemm_choice choice = {};             ///< Left as it is, `gemm` chooses.
};

/// Products of one size whose matrices lie a constant distance apart. Strides count elements.
struct strided_batches {
  int count;           ///< How many products.
  long long a_stride;  ///< From one A to the next; 0 if all share one.
  long long b_stride;  ///< From one B to the next; 0 if all share one.
  long long d_stride;  ///< From one D to the next.
};

/// Runs of a product's rows that each have a B of their own, as the experts of a mixture do.
struct row_groups {
  int count;  ///< How many groups.
  /// In device memory: each group's rows, which follow those of the group before. Any may be 0. Rows that are left over
  /// are not written, and a group that would pass the product's last row ends there.
  const int* sizes;
  long long b_stride;        ///< In elements, from one group's B to the next.
  row_indices gather = {};   ///< Row i of the product takes this row of A, or zeros if there is none.
  row_indices scatter = {};  ///< Row i of the product goes to this row of D, if there is one. No two go to one.
};

}  // namespace mfmafrag
