// The GEMM kernel for Hopper.
//
// A block stays on its multiprocessor and does one piece of work after another. Two warps, the producers,
// have the copy engine fill a ring of stages with boxes of A and B. One or two warpgroups, the consumers,
// each multiply 64 rows of A by all of B. The producers run ahead, into the next piece too. This division of labour is
// that of CUTLASS's warp-specialised kernels.
#pragma once

#include "consumer.hpp"

namespace mfmafrag::detail::hopper {

inline constexpr int most_threads = 3 * warpgroup_warps * 32;

/// A warp that fetches the block's slice of each stage of A, or of B.
template <class Facts, bool Grouped, bool IsA>
MFMAFRAG_DEVICE void produce(const gemm_job& job, const tensor_map& map, ring at) {
  constexpr bool along_k = IsA ? Facts::a_along_k : Facts::b_along_k;
  const operand_feed& feed = IsA ? job.a : job.b;
  const coordinate rank = job.rank();
  const int line = (IsA ? rank.col : rank.row) * feed.slice_lines,
            offset = (IsA ? 0 : job.a.bytes) + line * swizzled_line_bytes;
  const bool is_shared = (IsA ? job.cluster.col : job.cluster.row) > 1;  // By both blocks of the cluster.
  work_piece piece = first_piece<Grouped>(job);
  bool has_followed = Grouped;
  for (int index = blockIdx.y; index < job.work.pieces(); index += gridDim.y) {
    if (index != static_cast<int>(blockIdx.y)) piece = job.work.piece<Grouped>(index);
    if (!piece.exists()) continue;
    const coordinate corner = turned<Facts::swapped>(piece.corner) + job.tile_offset();
    const int side = IsA ? corner.row : corner.col, batch = piece.batch * feed.batch_step;
    MFMAFRAG_NO_UNROLL
    for (int k = piece.k_begin; k < piece.k_begin + piece.k_count;
         k += Facts::depth, at.advance(), has_followed = true) {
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
  }
  // The block must outlive the arrivals of the other at its barriers.
  if (job.cluster_size == 1 || !IsA) return;
  for (int stage = 0; stage < job.stages; ++stage, at.advance()) at.empty().wait_or_trap(at.parity ^ 1);
}

/// Launched with a cluster along x and clusters along y. Its bound on threads tells the host whether it was
/// compiled with wgmma.
template <class Facts, class Output, class Scales>
__global__ void __launch_bounds__(has_wgmma ? most_threads : 1, 1)
    gemm_kernel(const __grid_constant__ gemm_job job, const __grid_constant__ Output output,
                const __grid_constant__ tensor_maps maps, const __grid_constant__ Scales scales) {
  if constexpr (has_wgmma) {
    extern __shared__ unsigned char shared_memory[];
    const auto start = static_cast<unsigned>(__cvta_generic_to_shared(shared_memory));
    const ring first(job, start + -start % swizzle_period_bytes);
    // The shuffle shows the compiler that the index, and so every descriptor, is the same in all lanes.
    const int warp = __shfl_sync(~0U, static_cast<int>(threadIdx.x / 32), 0);

    if (warp < (job.has_d_map ? 3 : 2) && is_elected_lane()) prefetch(maps.of[warp]);
    // A warp initialises one barrier at a time, so the consumers share the work. The producers go ahead.
    if (warp < job.consumer_warps && is_elected_lane()) {
      MFMAFRAG_NO_UNROLL
      for (int stage = warp; stage < job.stages; stage += job.consumer_warps) {
        barrier{first.full().address + stage * 2 * barrier::bytes}.initialise(2);
        barrier{first.empty().address + stage * 2 * barrier::bytes}.initialise(job.consumer_warps * job.cluster_size);
      }
    }
    publish_barriers();
    arrive_in_cluster();

    // Each thread starts with 168 registers, too few for 128 sums and the output held back.
    if (warp >= job.consumer_warps) {
      shrink_registers<40>();
      if (warp == job.consumer_warps) produce<Facts, Output::is_grouped, true>(job, maps.of[tensor_maps::a], first);
      if (warp == job.consumer_warps + 1)
        produce<Facts, Output::is_grouped, false>(job, maps.of[tensor_maps::b], first);
      if (warp > job.consumer_warps + 1) wait_for_cluster(0);
    } else {
      grow_registers<232>();
      consumer<Facts, Output, Scales>(job, maps.of[tensor_maps::d], first, warp).run(output, scales);
    }
  } else {
    __trap();
  }
}

}  // namespace mfmafrag::detail::hopper
