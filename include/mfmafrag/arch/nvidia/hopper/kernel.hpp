// The GEMM kernel for Hopper.
//
// A block stays on its multiprocessor and computes one tile of D after another. One thread, the producer,
// has the copy engine fill a ring of stages with boxes of A and B. One or two warpgroups, the consumers,
// each multiply a box of A by all of B's. The producer runs ahead, into the next tile too. The blocks of a
// cluster need the same boxes of B: each reads its share and sends it to all.
#pragma once

#include "../../../detail/layout.hpp"
#include "output.hpp"
#include "wgmma.hpp"

namespace mfmafrag::detail::hopper {

template <number_format Input, bool ARowMajor, bool BRowMajor, number_format Output, bool DRowMajor>
struct gemm_types {
  static constexpr number_format input = Input;
  static constexpr number_format output = Output;
  static constexpr bool a_row_major = ARowMajor;
  static constexpr bool b_row_major = BRowMajor;
  static constexpr bool d_row_major = DRowMajor;
  static constexpr bool narrow_output = Output == number_format::f16 || Output == number_format::bf16;
};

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

/// The patches of D. They are numbered down the columns of a band, and bands run right and left in turn, so
/// that the patches in work at one time form a square and share their operands in the L2 cache.
struct patch_grid {
  static constexpr int band_rows = 8;
  int rows;
  int cols;

  [[nodiscard]] MFMAFRAG_CONSTEXPR int size() const { return rows * cols; }

  /// The first element of this block's tile of a patch. At the edge, it may lie below D.
  template <class Shape>
  [[nodiscard]] MFMAFRAG_DEVICE coordinate corner(unsigned patch) const {
    const int band = patch / (band_rows * cols);
    const unsigned in_band = patch % (band_rows * cols);
    const unsigned height = smaller(band_rows, rows - band * band_rows);
    const int row = band * band_rows + in_band % height;
    const int col = band % 2 == 0 ? in_band / height : cols - 1 - in_band / height;
    return {(row * Shape::cluster_size + static_cast<int>(blockIdx.x)) * Shape::rows, col * Shape::cols};
  }
};

struct gemm_arguments {
  CUtensorMap a;
  CUtensorMap b;
  CUtensorMap d;
  bool has_d_map;
  int m;
  int n;
  int steps;  ///< Boxes along K.
  patch_grid patches;

  /// Whether the copy engine can store the part of D that ends at (row, col) and touch nothing else.
  template <bool RowMajor>
  [[nodiscard]] MFMAFRAG_DEVICE bool engine_can_store(int row, int col) const {
    const int length = in_lines<RowMajor>(m, n).along;
    return has_d_map && (length % (granule_bytes / element_bytes) == 0 || in_lines<RowMajor>(row, col).along <= length);
  }
};

/// A thread's position in the ring of stages.
template <class Shape>
struct ring {
  unsigned memory;
  int stage = 0;
  int parity = 0;

  [[nodiscard]] MFMAFRAG_DEVICE unsigned a() const { return memory + stage * Shape::stage_bytes; }
  [[nodiscard]] MFMAFRAG_DEVICE unsigned b() const { return a() + Shape::a_boxes * box_bytes; }
  /// The stage's boxes have landed.
  [[nodiscard]] MFMAFRAG_DEVICE barrier full() const {
    return {memory + Shape::barriers_offset + stage * barrier::bytes};
  }
  /// Every consumer warp of the cluster has done with them.
  [[nodiscard]] MFMAFRAG_DEVICE barrier empty() const { return {full().address + Shape::stages * barrier::bytes}; }

  MFMAFRAG_DEVICE void advance() {
    if (++stage < Shape::stages) return;
    stage = 0;
    parity ^= 1;
  }
};

template <class Types, class Shape>
MFMAFRAG_DEVICE void produce(const gemm_arguments& job, ring<Shape> at) {
  constexpr unsigned short all_ranks = (1 << Shape::cluster_size) - 1;
  for (int patch = blockIdx.y; patch < job.patches.size(); patch += gridDim.y) {
    const coordinate corner = job.patches.corner<Shape>(patch);
    for (int k = 0; k < job.steps * box_size; k += box_size, at.advance()) {
      at.empty().wait_or_trap(at.parity ^ 1);
      at.full().arrive_expecting(Shape::stage_bytes);
      MFMAFRAG_UNROLL
      for (int box = 0; box < Shape::a_boxes; ++box) {
        const line_point from = in_lines<Types::a_row_major>(corner.row + box * box_size, k);
        load_box(at.a() + box * box_bytes, job.a, from, at.full());
      }
      MFMAFRAG_UNROLL
      for (int first = 0; first < Shape::b_boxes; first += Shape::cluster_size) {
        const int box = first + blockIdx.x;
        const line_point from = in_lines<Types::b_row_major>(k, corner.col + box * box_size);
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
template <class Types, int Columns>
MFMAFRAG_DEVICE void multiply_stage(warp_sums<Columns>& sums, unsigned a, unsigned b, bool accumulate) {
  constexpr bool a_along_k = Types::a_row_major;
  constexpr bool b_along_k = !Types::b_row_major;
  begin_batch();
  MFMAFRAG_UNROLL
  for (int k = 0; k < box_size; k += wgmma_depth) {
    wgmma<Types::input, Columns, a_along_k, b_along_k>(sums, operand<a_along_k>(a, k), operand<b_along_k>(b, k),
                                                       accumulate || k > 0);
  }
  end_batch();
}

/// The epilogue takes this many columns at a time, which leaves it the registers to load as many more.
inline constexpr int finish_cols = 128;

/// Passes a warp's rows through the epilogue and on to be stored.
template <class Types, class Finish, int Count, class Output>
MFMAFRAG_DEVICE void finish_rows(const gemm_arguments& job, const Finish& finish, const array<float, Count>& sums,
                                 coordinate corner, Output& output) {
  output.begin(corner);
  MFMAFRAG_UNROLL
  for (int offset = 0; offset < 2 * Count; offset += finish_cols) {
    typename Finish::template accumulator<finish_cols> part;
    MFMAFRAG_UNROLL
    for (int i = 0; i < part.num_elements; ++i) part.x[i] = sums[offset / 2 + i];
    const int row = corner.row, col = corner.col + offset;
    const bool inside = row < job.m && col < job.n;
    const bool by_engine =
        Types::narrow_output && job.engine_can_store<Types::d_row_major>(row + piece_rows, col + finish_cols);
    if (inside) finish(part, row, col);
    if (inside && !by_engine) finish.store(part, row, col);
    if constexpr (Types::narrow_output) output.hold(part, offset, inside && by_engine);
  }
}

template <class Types, class Shape, class Finish>
MFMAFRAG_DEVICE void consume(const gemm_arguments& job, const Finish& finish, ring<Shape> at, int warp) {
  const int lane = static_cast<int>(threadIdx.x % 32);
  const auto release = [&](barrier empty) {
    if (lane < Shape::cluster_size) empty.arrive_in_block(lane);
  };
  deferred_output<Types::output, Types::d_row_major, Shape::cols> output(
      job.d, at.memory + Shape::buffers_offset + warp * piece_buffers * piece_bytes, lane);
  const unsigned a_offset = warp / warpgroup_warps * box_bytes;
  warp_sums<Shape::cols> sums = {};

  for (int patch = blockIdx.y; patch < job.patches.size(); patch += gridDim.y) {
    const coordinate corner = job.patches.corner<Shape>(patch);
    barrier in_use = at.empty();
    const auto multiply = [&](bool accumulate) {
      at.full().wait(at.parity);
      multiply_stage<Types, Shape::cols>(sums, at.a() + a_offset, at.b(), accumulate);
      wait_for_batches<1>();
      if (accumulate) release(in_use);
      in_use = at.empty();
      at.advance();
    };
    MFMAFRAG_UNROLL
    for (int step = 0; step < output.pieces; ++step) {
      if (step == 0 || step < job.steps) multiply(step > 0);
      output.store(step);
    }
    MFMAFRAG_NO_UNROLL
    for (int step = output.pieces; step < job.steps; ++step) multiply(true);
    wait_for_sums<Shape::cols>(sums);
    release(in_use);

    finish_rows<Types>(job, finish, sums, {corner.row + warp * piece_rows, corner.col}, output);
  }
  output.flush();
}

/// Launched with a cluster along x and clusters along y. Its bound on threads tells the host whether it was
/// compiled with wgmma.
template <class Types, class Shape, class Finish>
__global__ void __launch_bounds__(has_wgmma ? Shape::threads : 1, 1)
    gemm_kernel(const __grid_constant__ gemm_arguments job, const __grid_constant__ Finish finish) {
  if constexpr (has_wgmma) {
    extern __shared__ unsigned char shared_memory[];
    const auto start = static_cast<unsigned>(__cvta_generic_to_shared(shared_memory));
    const ring<Shape> first{start + -start % swizzle_period_bytes};
    // The shuffle shows the compiler that the index, and so every descriptor, is the same in all lanes.
    const int warp = __shfl_sync(~0U, static_cast<int>(threadIdx.x / 32), 0);

    if (threadIdx.x < Shape::stages) {
      const ring<Shape> own{first.memory, static_cast<int>(threadIdx.x)};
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
      if (warp == Shape::consumer_warps && is_elected_lane()) produce<Types>(job, first);
    } else {
      if constexpr (move_registers) grow_registers<232>();
      consume<Types>(job, finish, first, warp);
    }
  } else {
    __trap();
  }
}

}  // namespace mfmafrag::detail::hopper
