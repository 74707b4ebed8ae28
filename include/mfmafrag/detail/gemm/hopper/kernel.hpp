// The GEMM kernel for Hopper.
//
// A block stays on its multiprocessor and computes one tile of D after another. One thread, the producer,
// has the copy engine fill a ring of stages with boxes of A and B. One or two warpgroups, the consumers,
// each multiply a box of A by all of B's. The producer runs ahead, into the next tile too. The blocks of a
// cluster need the same boxes of B: each reads its share and sends it to all. This division of labour is that of
// CUTLASS's warp-specialised kernels.
#pragma once

#include "../../device/ring.hpp"
#include "../block_order.hpp"
#include "output.hpp"

namespace mfmafrag::detail::hopper {

/// A block's tile, the blocks in a cluster, and a block's shared memory: the stages, the output's buffers,
/// then two barriers a stage. A cluster's tiles lie one above the other, and make a patch.
template <int Rows, int Cols, int Stages, int ClusterSize>
struct tile_shape {
  static constexpr int rows = Rows;
  static constexpr int cols = Cols;
  static constexpr int stages = Stages;
  static constexpr int cluster_size = ClusterSize;
  static constexpr int a_boxes = Rows / box_size;
  static constexpr int b_boxes = Cols / box_size;
  static constexpr int consumer_warps = a_boxes * warpgroup_warps;
  static constexpr int threads = (consumer_warps + warpgroup_warps) * 32;

  static constexpr int stage_bytes = (a_boxes + b_boxes) * box_bytes;
  static constexpr int buffers_offset = Stages * stage_bytes;
  static constexpr int barriers_offset = buffers_offset + consumer_warps * piece_buffers * piece_bytes;
  static constexpr int shared_bytes = swizzle_period_bytes + barriers_offset + 2 * Stages * barrier::bytes;
};

struct gemm_arguments {
  CUtensorMap a;
  CUtensorMap b;
  CUtensorMap d;
  bool has_d_map;
  int steps;  ///< Boxes along K.
  coordinate patches;

  [[nodiscard]] MFMAFRAG_CONSTEXPR int patch_count() const { return patches.row * patches.col; }

  /// The first element of this block's tile of a patch. At the edge, it may lie below D.
  template <class Shape>
  [[nodiscard]] MFMAFRAG_DEVICE coordinate corner(unsigned patch) const {
    // Blocks stay, so a band that starts where the last one ended finds its B still in the cache.
    const coordinate at =
        tile_of_block({/*height=*/8, band_direction::alternating, /*chiplet_count=*/1}, patch, patches);
    return {(at.row * Shape::cluster_size + static_cast<int>(blockIdx.x)) * Shape::rows, at.col * Shape::cols};
  }
};

/// A thread's position in the ring of stages.
template <class Shape>
struct ring : ring_position<Shape::stages> {
  using ring_position<Shape::stages>::stage;
  unsigned memory;

  [[nodiscard]] MFMAFRAG_DEVICE unsigned a() const { return memory + stage * Shape::stage_bytes; }
  [[nodiscard]] MFMAFRAG_DEVICE unsigned b() const { return a() + Shape::a_boxes * box_bytes; }
  /// The stage's boxes have landed.
  [[nodiscard]] MFMAFRAG_DEVICE barrier full() const {
    return {memory + Shape::barriers_offset + stage * barrier::bytes};
  }
  /// Every consumer warp of the cluster has done with them.
  [[nodiscard]] MFMAFRAG_DEVICE barrier empty() const { return {full().address + Shape::stages * barrier::bytes}; }
};

template <class A, class B, class Shape>
MFMAFRAG_DEVICE void produce(const gemm_arguments& job, ring<Shape> at) {
  constexpr unsigned short all_ranks = (1 << Shape::cluster_size) - 1;
  for (int patch = blockIdx.y; patch < job.patch_count(); patch += gridDim.y) {
    const coordinate corner = job.corner<Shape>(patch);
    for (int k = 0; k < job.steps * box_size; k += box_size, at.advance()) {
      at.empty().wait_or_trap(at.parity ^ 1);
      at.full().arrive_expecting(Shape::stage_bytes);
      MFMAFRAG_UNROLL
      for (int box = 0; box < Shape::a_boxes; ++box) {
        const coordinate from = in_lines<typename A::layout_type>({corner.row + box * box_size, k});
        load_box(at.a() + box * box_bytes, job.a, from, at.full());
      }
      MFMAFRAG_UNROLL
      for (int first = 0; first < Shape::b_boxes; first += Shape::cluster_size) {
        const int box = first + blockIdx.x;
        const coordinate from = in_lines<typename B::layout_type>({k, corner.col + box * box_size});
        if constexpr (Shape::cluster_size == 1) {
          load_box(at.b() + box * box_bytes, job.b, from, at.full());
        } else {
          multicast_box(at.b() + box * box_bytes, job.b, from, at.full(), all_ranks);
        }
      }
    }
  }
  // The block must outlive the arrivals of the others at its barriers.
  for (int stage = 0; stage < Shape::stages; ++stage, at.advance()) at.empty().wait_or_trap(at.parity ^ 1);
}

/// Starts the product of one stage: the box of A at `a` by the boxes of B at `b`.
template <class A, class B, class Sums>
MFMAFRAG_DEVICE void multiply_stage(Sums& sums, unsigned a, unsigned b, bool accumulate) {
  static_assert(map_of<Sums>::value == wgmma_warp_layout(Sums::cols));
  constexpr bool a_along_k = A::layout == mem_row_major;
  constexpr bool b_along_k = B::layout == mem_col_major;
  begin_batch();
  MFMAFRAG_UNROLL
  for (int k = 0; k < box_size; k += wgmma_depth) {
    wgmma<format_of<typename A::element_type>, Sums::cols, a_along_k, b_along_k>(
        sums.x, hopper::operand_at<a_along_k>(a, k), hopper::operand_at<b_along_k>(b, k), accumulate || k > 0);
  }
  end_batch();
}

/// The epilogue takes this many columns at a time, which leaves it the registers to load as many more.
inline constexpr int finish_cols = 128;

/// Whether the copy engine can store the part of D that ends before `end`, and touch nothing else.
template <class Output>
MFMAFRAG_DEVICE bool engine_can_store(const gemm_arguments& job, const Output& output, coordinate end) {
  const int length = in_lines<typename Output::layout_type>({output.m, output.n}).col;
  return job.has_d_map &&
         (length % (granule_bytes / element_bytes) == 0 || in_lines<typename Output::layout_type>(end).col <= length);
}

/// Passes a warp's rows through the epilogue, and on to the copy engine or straight to D.
template <class Output, class Sums, class Deferred>
MFMAFRAG_DEVICE void finish_rows(const gemm_arguments& job, const Output& output, const Sums& sums, coordinate corner,
                                 Deferred& deferred) {
  using part_type = warp_sums<finish_cols>;
  using narrow_type = warp_sums<finish_cols, typename Output::element>;
  deferred.begin(corner);
  MFMAFRAG_UNROLL
  for (int offset = 0; offset < int{Sums::cols}; offset += finish_cols) {
    part_type part;
    MFMAFRAG_UNROLL
    for (int i = 0; i < part.num_elements; ++i) part.x[i] = sums.x[offset / finish_cols * part.num_elements + i];
    const coordinate at = corner + coordinate{0, offset};
    const bool by_engine = engine_stores<Output> && output.contains(at) &&
                           engine_can_store(job, output, at + coordinate{piece_rows, finish_cols});
    words<part.num_elements / 2> narrow = {};
    if (output.contains(at)) {
      const auto values = output.finished(part, at);
      if constexpr (engine_stores<Output>) narrow = detail::to_words(apply_fragment<narrow_type>(values).x);
      if (!by_engine) output.store(values, at);
    }
    if constexpr (engine_stores<Output>) deferred.hold(narrow, offset, by_engine);
  }
}

template <class A, class B, class Shape, class Output>
MFMAFRAG_DEVICE void consume(const gemm_arguments& job, const Output& output, ring<Shape> at, int warp) {
  const int lane = static_cast<int>(threadIdx.x % 32);
  const auto release = [&](barrier empty) {
    if (lane < Shape::cluster_size) empty.arrive_in_block(lane);
  };
  deferred_output<typename Output::layout_type, Shape::cols> deferred(
      job.d, at.memory + Shape::buffers_offset + warp * piece_buffers * piece_bytes);
  const unsigned a_offset = warp / warpgroup_warps * box_bytes;
  warp_sums<Shape::cols> sums = {};

  for (int patch = blockIdx.y; patch < job.patch_count(); patch += gridDim.y) {
    const coordinate corner = job.corner<Shape>(patch);
    barrier in_use = at.empty();
    const auto multiply = [&](bool accumulate) {
      at.full().wait(at.parity);
      multiply_stage<A, B>(sums, at.a() + a_offset, at.b(), accumulate);
      wait_for_batches<1>();
      if (accumulate) release(in_use);
      in_use = at.empty();
      at.advance();
    };
    MFMAFRAG_UNROLL
    for (int step = 0; step < deferred.pieces; ++step) {
      if (step == 0 || step < job.steps) multiply(step > 0);
      deferred.store(step);
    }
    MFMAFRAG_NO_UNROLL
    for (int step = deferred.pieces; step < job.steps; ++step) multiply(true);
    wait_for_sums(sums.x);
    release(in_use);

    finish_rows(job, output, sums, {corner.row + warp * piece_rows, corner.col}, deferred);
  }
  deferred.flush();
}

/// Launched with a cluster along x and clusters along y. Its bound on threads tells the host whether it was
/// compiled with wgmma.
template <class A, class B, class Shape, class Output>
__global__ void __launch_bounds__(has_wgmma ? Shape::threads : 1, 1)
    gemm_kernel(const __grid_constant__ gemm_arguments job, const __grid_constant__ Output output) {
  if constexpr (has_wgmma) {
    extern __shared__ unsigned char shared_memory[];
    const auto start = static_cast<unsigned>(__cvta_generic_to_shared(shared_memory));
    const ring<Shape> first{{}, start + -start % swizzle_period_bytes};
    // The shuffle shows the compiler that the index, and so every descriptor, is the same in all lanes.
    const int warp = __shfl_sync(~0U, static_cast<int>(threadIdx.x / 32), 0);

    if (threadIdx.x < Shape::stages) {
      const ring<Shape> own{{static_cast<int>(threadIdx.x)}, first.memory};
      own.full().initialise(1);
      own.empty().initialise(Shape::consumer_warps * Shape::cluster_size);
    }
    if (warp == Shape::consumer_warps && is_elected_lane()) {
      prefetch(job.a);
      prefetch(job.b);
      if (job.has_d_map) prefetch(job.d);
    }
    publish_barriers();
    wait_for_previous_kernel();

    // Three warpgroups start with 168 registers a thread, too few for 128 sums and the output held back.
    constexpr bool move_registers = Shape::threads == 384 && Shape::cols == 256;
    if (warp >= Shape::consumer_warps) {
      if constexpr (move_registers) shrink_registers<40>();
      if (warp == Shape::consumer_warps && is_elected_lane()) produce<A, B>(job, first);
    } else {
      if constexpr (move_registers) grow_registers<232>();
      consume<A, B>(job, output, first, warp);
    }
  } else {
    __trap();
  }
}

}  // namespace mfmafrag::detail::hopper
