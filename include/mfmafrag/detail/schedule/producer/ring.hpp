// The producer's ring of stages, and what it is told at its launch. One kernel serves every tile, so the sizes are
// values, not types.
#pragma once

#include "output.hpp"

namespace mfmafrag::detail::hopper {

/// How a block fetches its share of A or B. The blocks of a cluster that need the same lines each read a slice of them,
/// and send it to all.
struct operand_feed {
  int boxes;
  int slice_lines;
  int bytes;       // Of a stage.
  int batch_step;  // 0 if all batches share one matrix.
};

struct tensor_maps {
  enum { a, b, d };
  tensor_map of[3];
};

/// `a`, `b`, `tile` and `cluster` are as the kernel multiplies them, swapped or not. The rest is in terms of D.
struct engine_plan {
  operand_feed a;
  operand_feed b;
  bool has_d_map;
  int m, k, jobs;
  coordinate tile;
  coordinate cluster;
  int cluster_size;
  int consumer_warps;

  // Shared memory holds the stages, the output's buffers, and two barriers a stage. A wgmma always reads 64 rows of A.
  // If fewer were fetched it reads on into what follows, for sums that nobody uses.
  int stages;
  int stage_bytes;
  int buffers_offset;
  int barriers_offset;

  /// The running block's place in its cluster, which has one block or two.
  [[nodiscard]] MFMAFRAG_DEVICE coordinate rank() const {
    const auto index = static_cast<int>(blockIdx.x);
    return {index & (cluster.row - 1), index >> (cluster.row - 1)};
  }
  /// From a patch's corner to that of the running block's tile. At an edge, that may lie outside D.
  [[nodiscard]] MFMAFRAG_DEVICE coordinate tile_offset() const {
    return {rank().row * tile.row, rank().col * tile.col};
  }
};

/// A thread's position in the ring of stages. It moves by additions, which keeps a step short.
class ring {
 public:
  MFMAFRAG_DEVICE ring(const engine_plan& plan, unsigned memory)
      : plan_(plan), memory_(memory), address_(memory), full_(memory + plan.barriers_offset) {}

  int parity = 0;  // Of the number of whole laps.

  MFMAFRAG_DEVICE void advance() {
    address_ += plan_.stage_bytes;
    const bool wraps = address_ == buffers();
    address_ = wraps ? memory_ : address_;
    full_ = wraps ? memory_ + plan_.barriers_offset : full_ + 2 * barrier::bytes;
    parity ^= wraps ? 1 : 0;
  }

  [[nodiscard]] MFMAFRAG_DEVICE unsigned memory() const { return memory_; }
  [[nodiscard]] MFMAFRAG_DEVICE unsigned address() const { return address_; }
  [[nodiscard]] MFMAFRAG_DEVICE unsigned buffers() const { return memory_ + plan_.buffers_offset; }
  /// The stage's boxes have landed.
  [[nodiscard]] MFMAFRAG_DEVICE barrier full() const { return {full_}; }
  /// Every consumer warp of the cluster has done with them.
  [[nodiscard]] MFMAFRAG_DEVICE barrier empty() const { return {full_ + barrier::bytes}; }

 private:
  const engine_plan& plan_;
  unsigned memory_, address_, full_;
};

template <class Describe, bool ReadsMemory>
struct job_list {
  static constexpr bool reads_memory = ReadsMemory;
  Describe describe;

  /// The running block's first job. It is found while the barriers are made ready, and this waits for them. It waits
  /// for the kernel before this one only if that may write what `describe` reads.
  [[nodiscard]] MFMAFRAG_DEVICE product_job first() const {
    if constexpr (ReadsMemory) follow_previous_kernel();
    const product_job job = describe(static_cast<int>(blockIdx.y));
    wait_for_cluster(job.corner.row + job.corner.col + job.k_count);
    return job;
  }
};

}  // namespace mfmafrag::detail::hopper
