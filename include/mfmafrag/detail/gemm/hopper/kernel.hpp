// The GEMM kernel for Hopper.
//
// A block stays on its multiprocessor and does one piece of work after another. One warp, the producer,
// has the copy engine fill a ring of stages with boxes of A and B. One or two warpgroups, the consumers,
// each multiply 64 rows of A by all of B. The producer runs ahead, into the next piece too. This division of labour is
// that of CUTLASS's warp-specialised kernels.
#pragma once

#include "finish.hpp"

namespace mfmafrag::detail::hopper {

inline constexpr int most_threads = 3 * warpgroup_warps * 32;

template <class A, class B>
struct operand_facts {
  static constexpr number_format a = format_of<typename A::element_type>, b = format_of<typename B::element_type>;
  static constexpr bool a_along_k = A::layout == mem_row_major, b_along_k = B::layout == mem_col_major;
  static constexpr int depth = 8 * swizzled_line_bytes / bits_of(a);
  /// wgmma keeps only about 14 bits of a sum of fp8 products (DeepSeek-V3's report, 3.5.2). So each stage's sums start
  /// anew, and are added to the total in f32, as in cuBLAS's default mode.
  static constexpr bool promotes = bits_of(a) == 8 && !is_integer(a);
  using sum = sum_type_of<a>;

  template <int Count>
  static MFMAFRAG_DEVICE void start(sum (&sums)[Count], unsigned of_a, unsigned of_b, int width, bool accumulate) {
    start_batch<a, b, a_along_k, b_along_k, descriptor_step<a_along_k>, descriptor_step<b_along_k>>(
        sums, operand_at(of_a), operand_at(of_b), width, accumulate);
  }
};

/// Starts to fetch the block's slice of a stage of A or B, whose first line along M or N is `side`.
template <bool LinesAlongK>
MFMAFRAG_DEVICE void fetch(const operand_feed& feed, unsigned to, int side, int k, int batch, int slice,
                           unsigned short sharers, barrier landed) {
  const int line = slice * feed.slice_lines;
  MFMAFRAG_NO_UNROLL
  for (int box = 0; box < (LinesAlongK ? 1 : feed.boxes); ++box) {
    const coordinate at = LinesAlongK ? coordinate{side + line, k, batch * feed.batch_step}
                                      : coordinate{k + line, side + box * square_side, batch * feed.batch_step};
    const unsigned address = to + box * square_bytes + line * swizzled_line_bytes;
    if ((sharers & (sharers - 1)) == 0) {
      load_box(address, feed.map, at, landed);
    } else {
      multicast_box(address, feed.map, at, landed, sharers);
    }
  }
}

template <class Facts, bool Grouped>
MFMAFRAG_DEVICE void produce(const gemm_job& job, ring at) {
  const coordinate rank = job.rank();
  const auto same_rows = static_cast<unsigned short>((1 | (job.cluster.col - 1) << job.cluster.row) << rank.row);
  const auto same_cols = static_cast<unsigned short>((2 * job.cluster.row - 1) << rank.col * job.cluster.row);
  for (int index = blockIdx.y; index < job.work.pieces(); index += gridDim.y) {
    const work_piece piece = job.work.piece<Grouped>(index);
    if (!Grouped && index == blockIdx.y) follow_previous_kernel();
    if (!piece.exists()) continue;
    const coordinate corner = piece.corner + job.tile_offset();
    MFMAFRAG_NO_UNROLL
    for (int k = piece.k_begin; k < piece.k_begin + piece.k_count; k += Facts::depth, at.advance()) {
      at.empty().wait_or_trap(at.parity ^ 1);
      if (is_elected_lane()) {
        at.full().arrive_expecting(job.stage_bytes());
        fetch<Facts::b_along_k>(job.b, at.b(), corner.col, k, piece.batch, rank.row, same_cols, at.full());
        fetch<Facts::a_along_k>(job.a, at.a(), corner.row, k, piece.batch, rank.col, same_rows, at.full());
      }
    }
  }
  // The block must outlive the arrivals of the others at its barriers.
  if (job.cluster_size() == 1) return;
  for (int stage = 0; stage < job.stages; ++stage, at.advance()) at.empty().wait_or_trap(at.parity ^ 1);
}

/// A consumer warp.
template <class Facts, class Output>
class consumer {
 public:
  MFMAFRAG_DEVICE consumer(const gemm_job& job, ring at, int warp)
      : job_(job), at_(at), warp_(warp), deferred_(job.d, at.buffers() + warp * piece_buffers * piece_bytes) {}

  MFMAFRAG_DEVICE void run(const Output& output) {
    for (int index = blockIdx.y; index < job_.work.pieces(); index += gridDim.y) {
      const work_piece piece = job_.work.piece<Output::is_grouped>(index);
      if (!Output::is_grouped && index == blockIdx.y) follow_previous_kernel();
      if (!piece.exists()) continue;
      const int steps = divide_up(piece.k_count, Facts::depth);
      const coordinate offset = job_.tile_offset() + coordinate{warp_ * piece_rows, 0};
      if (!output.contains(piece, piece.corner + job_.tile_offset() + coordinate{warpgroup() * wgmma_rows, 0})) {
        let_pass(steps);
        continue;
      }
      if constexpr (Facts::promotes) {
        multiply_and_promote(steps);
      } else {
        multiply(steps);
      }
      hopper::finish_rows(job_, output, piece, sums_, offset, deferred_);
      if constexpr (Facts::promotes) deferred_.store_all();  // It has no registers to hold them.
    }
    if constexpr (!Facts::promotes) deferred_.store_all();
    wait_for_stores<0>();
  }

 private:
  using deferred_type = deferred_output<typename Output::layout_type>;

  [[nodiscard]] MFMAFRAG_DEVICE int warpgroup() const { return warp_ / warpgroup_warps; }
  [[nodiscard]] MFMAFRAG_DEVICE unsigned own_a() const { return at_.a() + warpgroup() * square_bytes; }

  MFMAFRAG_DEVICE void release(barrier empty) const {
    const auto lane = static_cast<int>(lane_id());
    if (lane < job_.cluster_size()) empty.arrive_in_block(lane);
  }

  /// For a warpgroup whose rows are all outside D.
  MFMAFRAG_DEVICE void let_pass(int steps) {
    MFMAFRAG_NO_UNROLL
    for (int step = 0; step < steps; ++step, at_.advance()) {
      at_.full().wait(at_.parity);
      __syncwarp();
      release(at_.empty());
    }
  }

  /// One batch runs while the next is started, and the last tile's rows leave behind the first ones.
  MFMAFRAG_DEVICE void multiply(int steps) {
    static_assert(map_of<decltype(sums_)>::value == wgmma_warp_layout(widest_tile));
    barrier in_use = at_.empty();
    const auto step = [&](bool accumulate) {
      at_.full().wait(at_.parity);
      Facts::start(sums_.x, own_a(), at_.b(), job_.tile.col, accumulate);
      wait_for_batches<1>();
      if (accumulate) release(in_use);
      in_use = at_.empty();
      at_.advance();
    };
    MFMAFRAG_NO_UNROLL
    for (int i = 0; i < larger(steps, deferred_type::pieces); ++i) {
      if (i < steps) step(i > 0);
      if (engine_stores<Output> && i < deferred_type::pieces) {
        MFMAFRAG_UNROLL
        for (int piece = 0; piece < deferred_type::pieces; ++piece) {
          if (piece == i) deferred_.store(piece);
        }
      }
    }
    wait_for_sums(sums_.x);
    release(in_use);
  }

  /// There are registers for half a tile's sums beside the totals. While one warpgroup adds, the other multiplies.
  MFMAFRAG_DEVICE void multiply_and_promote(int steps) {
    constexpr int half = widest_tile / 2;
    sums_ = {};
    warp_sums<half, float> fresh = {};
    // Shown a constant, ptxas gives each width's sums registers of their own, runs out, and serialises the wgmmas.
    const bool never = job_.stages == 0;
    MFMAFRAG_NO_UNROLL
    for (int step = 0; step < steps; ++step, at_.advance()) {
      at_.full().wait(at_.parity);
      MFMAFRAG_UNROLL
      for (int first = 0; first < widest_tile; first += half) {
        if (first >= job_.tile.col) continue;
        Facts::start(fresh.x, own_a(), at_.b() + first * swizzled_line_bytes, smaller(job_.tile.col - first, half),
                     never);
        wait_for_sums(fresh.x);
        if (first + half >= job_.tile.col) release(at_.empty());
        MFMAFRAG_UNROLL
        for (int i = 0; i < half / 2; ++i) sums_.x[first / 2 + i] += fresh.x[i];
      }
    }
  }

  const gemm_job& job_;
  ring at_;
  int warp_;
  deferred_type deferred_;
  warp_sums<widest_tile, typename Facts::sum> sums_ = {};
};

/// Launched with a cluster along x and clusters along y. Its bound on threads tells the host whether it was
/// compiled with wgmma.
template <class A, class B, class Output>
__global__ void __launch_bounds__(has_wgmma ? most_threads : 1, 1)
    gemm_kernel(const __grid_constant__ gemm_job job, const __grid_constant__ Output output) {
  if constexpr (has_wgmma) {
    extern __shared__ unsigned char shared_memory[];
    const auto start = static_cast<unsigned>(__cvta_generic_to_shared(shared_memory));
    const ring first(job, start + -start % swizzle_period_bytes);
    // The shuffle shows the compiler that the index, and so every descriptor, is the same in all lanes.
    const int warp = __shfl_sync(~0U, static_cast<int>(threadIdx.x / 32), 0);

    if (static_cast<int>(threadIdx.x) < job.stages) {
      ring own = first;
      own.stage = static_cast<int>(threadIdx.x);
      own.full().initialise(1);
      own.empty().initialise(job.consumer_warps() * job.cluster_size());
    }
    if (warp == job.consumer_warps() && is_elected_lane()) {
      prefetch(job.a.map);
      prefetch(job.b.map);
      if (job.has_d_map) prefetch(job.d);
    }
    publish_barriers();
    // Without groups, each role finds its first piece of work before it waits.
    if constexpr (Output::is_grouped) follow_previous_kernel();

    // Each thread starts with 168 registers, too few for 128 sums and the output held back.
    if (warp >= job.consumer_warps()) {
      shrink_registers<40>();
      if (warp == job.consumer_warps()) produce<operand_facts<A, B>, Output::is_grouped>(job, first);
    } else {
      grow_registers<232>();
      consumer<operand_facts<A, B>, Output>(job, first, warp).run(output);
    }
  } else {
    __trap();
  }
}

}  // namespace mfmafrag::detail::hopper
