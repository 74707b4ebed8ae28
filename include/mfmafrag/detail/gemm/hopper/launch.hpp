// The host's side of the Hopper GEMM: whether it applies, the tiles that it offers, and its launch.
#pragma once

#include "../choice.hpp"
#include "kernel.hpp"

namespace mfmafrag::detail::hopper {

/// Blocks stay, so a band that starts where the last one ended finds its B still in the cache.
inline constexpr block_order order = {/*height=*/8, band_direction::alternating, /*chiplet_count=*/1};

MFMAFRAG_CONSTEXPR bool is_byte_float(number_format format) {
  return format == number_format::fp8 || format == number_format::bf8;
}

/// Whether this main loop multiplies views of these types. wgmma transposes only 16-bit operands.
template <class A, class B, number_format OfA = format_of<typename A::element_type>,
          number_format OfB = format_of<typename B::element_type>>
inline constexpr bool takes =
    (bits_of(OfA) == 16 && OfA == OfB) ||
    (A::layout == mem_row_major && B::layout == mem_col_major &&
     ((is_byte_float(OfA) && is_byte_float(OfB)) || (bits_of(OfA) == 8 && is_integer(OfA) && OfA == OfB)));

template <class A, class B>
struct offers {
  template <class Visit>
  static void for_each(const gemm_setting& setting, const Visit& visit) {
    using facts = operand_facts<A, B>;
    const auto [m, n, k, count, is_grouped] = setting.shape;
    // Sizes are rounded up to whole tiles in an int.
    if (setting.gpu.isa != instruction_set::sm90 || k == 0 || larger(larger(m, n), k) > plenty) return;
    const int width_unit = facts::b_along_k ? width_step : square_side;
    for (int rows = wgmma_rows; rows <= 2 * wgmma_rows && rows - wgmma_rows < m; rows += wgmma_rows) {
      for (int cols = width_unit; cols <= widest_tile && cols - width_unit < n; cols += width_unit) {
        const float reading = (wgmma_rows + cols) * setting.bytes() / 128.0F,
                    multiplying = cols * setting.bytes() / 64.0F;
        for (const coordinate cluster : {coordinate{1, 1}, {2, 1}, {1, 2}, {2, 2}}) {
          if ((cluster.row > 1 && m <= rows) || (cluster.col > 1 && n <= cols) ||
              cluster.row * cluster.col > setting.units)
            continue;
          visit(tile_offer{gemm_path::hopper,
                           {rows, cols},
                           cluster,
                           1,
                           rows / wgmma_rows * greater(reading, multiplying),
                           500.0F + 2 * cols});
        }
      }
    }
  }
};

/// `lines` is how many the tile needs along M or N, of a matrix that has `side`, and `sharers` the blocks that need
/// them.
template <bool LinesAlongK, class View>
bool describe_feed(operand_feed& feed, View matrix, long long stride, int count, int side, int k, int lines,
                   int sharers) {
  constexpr int bytes = sizeof(*matrix.data), depth = swizzled_line_bytes / bytes;
  lines = smaller(lines, round_up(side, LinesAlongK ? period_lines * sharers : square_side));
  feed.boxes = LinesAlongK ? 1 : lines / square_side;
  feed.slice_lines = (LinesAlongK ? lines : depth) / sharers;
  feed.bytes = lines * swizzled_line_bytes;
  feed.batch_step = stride == 0 ? 0 : 1;
  const coordinate size = {LinesAlongK ? side : k, LinesAlongK ? k : side, stride == 0 ? 1 : count};
  return describe(feed.map, matrix.data, bytes, matrix.ld, stride, size, {feed.slice_lines, depth});
}

/// Launches the product, whose errors `last_error` then reports. False, with nothing launched, if the device is not
/// running code for sm_90a or its copy engine cannot take A or B.
template <class Problem, class Output>
bool try_launch(const Problem& problem, const work_plan& work, const tile_offer& offer, const Output& output, int units,
                cudaStream_t stream) {
  using facts = operand_facts<decltype(problem.a), decltype(problem.b)>;
  const auto kernel = gemm_kernel<decltype(problem.a), decltype(problem.b), Output>;
  cudaFuncAttributes compiled = {};
  if (problem.gather.index != nullptr || cudaFuncGetAttributes(&compiled, kernel) != cudaSuccess ||
      compiled.maxThreadsPerBlock < most_threads) {
    return false;
  }

  const auto [m, n, k, count, is_grouped] = problem.shape;
  gemm_job job = {{}, {}, {}, false, work, offer.tile, offer.cluster, 0};
  if (!describe_feed<facts::a_along_k>(job.a, problem.a, problem.a_stride, count, m, k, offer.tile.row,
                                       offer.cluster.col) ||
      !describe_feed<facts::b_along_k>(job.b, problem.b, problem.b_stride, count, n, k, offer.tile.col,
                                       offer.cluster.row)) {
    return false;
  }
  using d_layout = typename Output::layout_type;
  job.has_d_map =
      engine_stores<Output> && problem.scatter.index == nullptr &&
      describe(job.d, problem.d.data, stored_bytes, problem.d.ld, problem.d_stride,
               in_lines<d_layout>({m, n, is_grouped ? 1 : count}), in_lines<d_layout>({piece_rows, piece_cols}));

  constexpr int most_stages = 32;
  const int room = family_of(instruction_set::sm90).lds.bytes - static_cast<int>(compiled.sharedSizeBytes);
  job.stages = smaller((room - job.shared_bytes()) / (job.stage_bytes() + 2 * barrier::bytes), most_stages);
  if (job.stages < 2) return false;

  cudaLaunchAttribute attributes[2] = {overlap_attribute(compiled), {}};
  attributes[1].id = cudaLaunchAttributeClusterDimension;
  attributes[1].val.clusterDim = {static_cast<unsigned>(job.cluster_size()), 1, 1};
  const dim3 grid(job.cluster_size(), smaller(units / job.cluster_size(), work.pieces()));
  const dim3 block((job.consumer_warps() + warpgroup_warps) * 32);
  const cudaLaunchConfig_t launch = {grid, block, static_cast<size_t>(job.shared_bytes()), stream, attributes, 2};
  cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                       room);  // The same in all threads of the host.
  cudaLaunchKernelEx(&launch, kernel, job, output);
  return true;
}

}  // namespace mfmafrag::detail::hopper
