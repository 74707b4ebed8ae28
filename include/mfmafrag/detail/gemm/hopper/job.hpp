// What the Hopper kernel is told at its launch. One kernel serves every tile, so the sizes are values, not types.
#pragma once

#include "../work.hpp"
#include "output.hpp"

namespace mfmafrag::detail::hopper {

/// How a block fetches its share of A or B. The blocks of a cluster that need the same lines each read a slice of them,
/// and send it to all.
struct operand_feed {
  CUtensorMap map;
  int boxes;
  int slice_lines;
  int bytes;       // Of a stage.
  int batch_step;  // 0 if all batches share one matrix.
};

struct gemm_job {
  operand_feed a;
  operand_feed b;
  CUtensorMap d;
  bool has_d_map;
  work_plan work;
  coordinate tile;
  coordinate cluster;
  int stages;

  [[nodiscard]] MFMAFRAG_CONSTEXPR int cluster_size() const { return cluster.row * cluster.col; }
  [[nodiscard]] MFMAFRAG_CONSTEXPR int consumer_warps() const { return tile.row / piece_rows; }

  // Shared memory holds the stages, the output's buffers, and two barriers a stage. A wgmma always reads 64 rows of A.
  // If fewer were fetched it reads on into what follows, for sums that nobody uses.
  [[nodiscard]] MFMAFRAG_CONSTEXPR int stage_bytes() const { return a.bytes + b.bytes; }
  [[nodiscard]] MFMAFRAG_CONSTEXPR int buffers_offset() const { return stages * stage_bytes(); }
  [[nodiscard]] MFMAFRAG_CONSTEXPR int barriers_offset() const {
    return buffers_offset() + consumer_warps() * piece_buffers * piece_bytes;
  }
  [[nodiscard]] MFMAFRAG_CONSTEXPR int shared_bytes() const {
    return swizzle_period_bytes + barriers_offset() + 2 * stages * barrier::bytes;
  }

  /// The running block's place in its cluster, whose sides are 1 or 2 blocks.
  [[nodiscard]] MFMAFRAG_DEVICE coordinate rank() const {
    const auto index = static_cast<int>(blockIdx.x);
    return {index & (cluster.row - 1), index >> (cluster.row - 1)};
  }
  /// From a patch's corner to that of the running block's tile. At an edge, that may lie outside D.
  [[nodiscard]] MFMAFRAG_DEVICE coordinate tile_offset() const {
    return {rank().row * tile.row, rank().col * tile.col};
  }
};

/// A thread's position in the ring of stages.
class ring {
 public:
  MFMAFRAG_DEVICE ring(const gemm_job& job, unsigned memory) : job_(job), memory_(memory) {}

  int stage = 0;
  int parity = 0;  // Of the number of whole laps.

  MFMAFRAG_DEVICE void advance() {
    if (++stage == job_.stages) {
      stage = 0;
      parity ^= 1;
    }
  }

  [[nodiscard]] MFMAFRAG_DEVICE unsigned a() const { return memory_ + stage * job_.stage_bytes(); }
  [[nodiscard]] MFMAFRAG_DEVICE unsigned b() const { return a() + job_.a.bytes; }
  [[nodiscard]] MFMAFRAG_DEVICE unsigned buffers() const { return memory_ + job_.buffers_offset(); }
  /// The stage's boxes have landed.
  [[nodiscard]] MFMAFRAG_DEVICE barrier full() const {
    return {memory_ + job_.barriers_offset() + stage * 2 * barrier::bytes};
  }
  /// Every consumer warp of the cluster has done with them.
  [[nodiscard]] MFMAFRAG_DEVICE barrier empty() const { return {full().address + barrier::bytes}; }

 private:
  const gemm_job& job_;
  unsigned memory_;
};

}  // namespace mfmafrag::detail::hopper
