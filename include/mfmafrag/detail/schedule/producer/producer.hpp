// Hopper's schedule for a plain product, with a producer.
//
// A block stays on its multiprocessor and does one job after another. Two warps, the producers,
// have the copy engine fill a ring of stages with boxes of A and B. One or two warpgroups, the consumers,
// each multiply 64 rows of A by all of B. The producers run ahead, into the next job too. This division of labour is
// that of CUTLASS's warp-specialised kernels.
#pragma once

#include "consumer.hpp"

namespace mfmafrag::detail::hopper {

inline constexpr int most_threads = 3 * warpgroup_warps * 32;

template <class Facts, class Output>
MFMAFRAG_DEVICE bool is_valid(const engine_plan& plan, const product_job& job, const Output& output) {
  const int left = plan.k - job.k_begin;
  return (job.corner.row | job.corner.col | job.k_begin) >= 0 && job.k_count > 0 &&
         (job.k_count == left || (job.k_count < left && job.k_count % Facts::depth == 0)) &&
         job.corner.col % larger(width_step, Output::run) == 0 &&
         (Output::is_grouped ? job.end_row <= plan.m : job.end_row == plan.m) &&
         (job.slot < 0 || output.workspace != nullptr);
}

/// A warp that fetches the block's slice of each stage of A, or of B.
template <class Facts, bool IsA, class Jobs, class Output>
MFMAFRAG_DEVICE void produce(const engine_plan& plan, const tensor_map& map, ring at, const Jobs& jobs,
                             const Output& output) {
  constexpr bool along_k = IsA ? Facts::a_along_k : Facts::b_along_k;
  const operand_feed& feed = IsA ? plan.a : plan.b;
  const coordinate rank = plan.rank();
  const int line = (IsA ? rank.col : rank.row) * feed.slice_lines,
            offset = (IsA ? 0 : plan.a.bytes) + line * swizzled_line_bytes;
  const bool is_shared = (IsA ? plan.cluster.col : plan.cluster.row) > 1;  // By both blocks of the cluster.
  product_job job = jobs.first();
  bool has_followed = Jobs::reads_memory;
  for (int index = blockIdx.y; index < plan.jobs; index += gridDim.y) {
    if (index != static_cast<int>(blockIdx.y)) job = jobs.describe(index);
    if (!job.exists()) continue;
    const coordinate corner = turned<Facts::swapped>(job.corner) + plan.tile_offset();
    const int side = IsA ? corner.row : corner.col, batch = job.batch * feed.batch_step;
    MFMAFRAG_NO_UNROLL
    for (int k = job.k_begin; k < job.k_begin + job.k_count; k += Facts::depth, at.advance(), has_followed = true) {
      at.empty().wait_or_trap(at.parity ^ 1);
      if (!is_elected_lane()) continue;
      at.full().arrive_expecting(feed.bytes);
      if (!has_followed) follow_previous_kernel();  // All else is done while that kernel ends.
      MFMAFRAG_NO_UNROLL
      for (int box = 0; box < (along_k ? 1 : feed.boxes); ++box) {
        const coordinate from =
            along_k ? coordinate{side + line, k, batch} : coordinate{k + line, side + box * square_side, batch};
        const unsigned to = at.address() + offset + box * square_bytes;
        if (is_shared) {
          multicast_box(to, map, from, at.full(), 0b11);
        } else {
          load_box(to, map, from, at.full());
        }
      }
    }
    if (!IsA && !is_valid<Facts>(plan, job, output)) fail_without_trap();
  }
  // The block must outlive the arrivals of the other at its barriers.
  if (plan.cluster_size == 1 || !IsA) return;
  for (int stage = 0; stage < plan.stages; ++stage, at.advance()) at.empty().wait_or_trap(at.parity ^ 1);
}

/// A kernel's whole body.
template <class Facts, class Jobs, class Output, class Scales>
MFMAFRAG_DEVICE void run_roles(const engine_plan& plan, const tensor_maps& maps, const Jobs& jobs, const Output& output,
                               const Scales& scales) {
  extern __shared__ unsigned char shared_memory[];
  const auto start = static_cast<unsigned>(__cvta_generic_to_shared(shared_memory));
  const ring first(plan, start + -start % swizzle_period_bytes);
  // The shuffle shows the compiler that the index, and so every descriptor, is the same in all lanes.
  const int warp = __shfl_sync(~0U, static_cast<int>(threadIdx.x / 32), 0);

  if (warp < (plan.has_d_map ? 3 : 2) && is_elected_lane()) prefetch(maps.of[warp]);
  // A warp initialises one barrier at a time, so the consumers share the work. The producers go ahead.
  if (warp < plan.consumer_warps && is_elected_lane()) {
    MFMAFRAG_NO_UNROLL
    for (int stage = warp; stage < plan.stages; stage += plan.consumer_warps) {
      barrier{first.full().address + stage * 2 * barrier::bytes}.initialise(2);
      barrier{first.empty().address + stage * 2 * barrier::bytes}.initialise(plan.consumer_warps * plan.cluster_size);
    }
  }
  publish_barriers();
  arrive_in_cluster();

  // Each thread starts with 168 registers, too few for 128 sums and the output held back.
  if (warp >= plan.consumer_warps) {
    shrink_registers<40>();
    if (warp == plan.consumer_warps) produce<Facts, true>(plan, maps.of[tensor_maps::a], first, jobs, output);
    if (warp == plan.consumer_warps + 1) produce<Facts, false>(plan, maps.of[tensor_maps::b], first, jobs, output);
    if (warp > plan.consumer_warps + 1) wait_for_cluster(0);
  } else {
    grow_registers<232>();
    consumer<Facts, Output, Scales>(plan, maps.of[tensor_maps::d], first, warp).run(jobs, output, scales);
  }
}

}  // namespace mfmafrag::detail::hopper
