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
template <class ViewA, class ViewB, number_format OfA = format_of<typename ViewA::element_type>,
          number_format OfB = format_of<typename ViewB::element_type>>
inline constexpr bool takes =
    (bits_of(OfA) == 16 && OfA == OfB) ||
    (ViewA::layout == mem_row_major && ViewB::layout == mem_col_major &&
     ((is_byte_float(OfA) && is_byte_float(OfB)) || (bits_of(OfA) == 8 && is_integer(OfA) && OfA == OfB)));

/// Swapped, a warp has only so many of D's columns.
constexpr bool may_swap(int run) { return run <= piece_rows; }

/// With scales, the operands are never swapped, and no batch of a tile's columns lies in two blocks.
template <class ViewA, class ViewB, bool HasScales = false>
struct offers {
  template <class Visit>
  static void for_each(const gemm_setting& setting, const Visit& visit) {
    const auto [m, n, k, count, is_grouped] = setting.shape;
    // Sizes are rounded up to whole tiles in an int.
    if (setting.gpu.isa != instruction_set::sm90 || k == 0 || larger(larger(m, n), k) > plenty) return;
    for_each_tile<operand_facts<ViewA, ViewB, false>>(setting, visit);
    if constexpr (!HasScales) {
      if (may_swap(setting.run)) for_each_tile<operand_facts<ViewA, ViewB, true>>(setting, visit);
    }
  }

 private:
  /// A narrow wgmma waits for shared memory, and a step takes a while however narrow it is. A lone warpgroup has nobody
  /// to fill its gaps, least of all while it adds fp8's sums. See estimate.hpp for where the numbers come from.
  template <class Facts>
  static float matrix_cycles(int rows, int cols, int cluster_blocks) {
    const bool is_alone = rows == wgmma_rows;
    const int percent = Facts::promotes && is_alone && cols > widest_tile / 2 ? 164 : 100;
    const int of_step = rows / wgmma_rows * larger(2 * cols * percent / 100, wgmma_rows + cols) + (is_alone ? 20 : 0);
    return overlapped(static_cast<float>(of_step), static_cast<float>(174 + 24 * cluster_blocks), 0.2F) / Facts::depth;
  }

  /// D's rows are stored best as the copy engine's long lines, or if they are integers by neighbouring warps. Columns
  /// beyond the whole pieces go a few at a time. A gate needs more columns for a piece, and makes none if swapped.
  template <class Facts>
  static float fixed_cycles(coordinate tile, int cluster_blocks, int narrowing) {
    const int for_each_1000_sums = Facts::swapped ? 139 * narrowing : is_integer(Facts::a) ? 182 : 85;
    const int beyond = tile.col % (Facts::swapped ? piece_cols : piece_cols * narrowing);
    const int storing = 2 * tile.col + tile.row * tile.col * for_each_1000_sums / 1000 +
                        (beyond == 0 ? 0 : 600 + (Facts::swapped ? 0 : 27 * beyond));
    return static_cast<float>(1450 + 200 * cluster_blocks + storing);
  }

  /// Only a ring's worth of stages can be on its way, and a stage that two blocks share waits for the slower.
  static float waiting_cycles(const gemm_setting& setting, coordinate tile, coordinate cluster) {
    const int bytes = (smaller(tile.row, setting.shape.m) + smaller(tile.col, setting.shape.n)) * setting.bytes();
    return static_cast<float>(bytes) / 150 * (cluster.col > 1 ? 1.44F : cluster.row > 1 ? 1.2F : 1);
  }

  template <class Facts, class Visit>
  static void for_each_tile(const gemm_setting& setting, const Visit& visit) {
    const coordinate size = turned<Facts::swapped>({setting.shape.m, setting.shape.n});
    const int width_unit = larger(Facts::b_along_k ? width_step : square_side, setting.run);
    const coordinate clusters[] = {{1, 1}, {2, 1}, {1, 2}};
    for (int rows = wgmma_rows; rows <= 2 * wgmma_rows && rows - wgmma_rows < size.row; rows += wgmma_rows) {
      for (int cols = width_unit; cols <= widest_tile && cols - width_unit < size.col; cols += width_unit) {
        if (HasScales && cols != even_part(cols)) continue;
        for (const coordinate cluster : clusters) {
          const int blocks = cluster.row * cluster.col;
          if ((cluster.row > 1 && size.row <= rows) || (cluster.col > 1 && size.col <= cols) || blocks > setting.units)
            continue;
          const coordinate tile = turned<Facts::swapped>({rows, cols}), in_d = turned<Facts::swapped>(cluster);
          visit(tile_offer{gemm_path::hopper, tile, in_d, Facts::swapped, 1, matrix_cycles<Facts>(rows, cols, blocks),
                           fixed_cycles<Facts>({smaller(rows, size.row), cols}, blocks, setting.narrowing),
                           waiting_cycles(setting, tile, in_d)});
        }
      }
    }
  }
};

/// `lines` is how many the tile needs along M or N, of a matrix that has `side`, and `sharers` the blocks that need
/// them.
template <bool LinesAlongK, class View>
bool describe_feed(operand_feed& feed, tensor_map& map, View matrix, long long stride, int count, int side, int k,
                   int lines, int sharers) {
  constexpr int bytes = sizeof(*matrix.data), depth = swizzled_line_bytes / bytes;
  lines = smaller(lines, round_up(side, LinesAlongK ? period_lines * sharers : square_side));
  feed.boxes = LinesAlongK ? 1 : lines / square_side;
  feed.slice_lines = (LinesAlongK ? lines : depth) / sharers;
  feed.bytes = lines * swizzled_line_bytes;
  feed.batch_step = stride == 0 ? 0 : 1;
  const coordinate size = {LinesAlongK ? side : k, LinesAlongK ? k : side, stride == 0 ? 1 : count};
  return describe(map, matrix.data, bytes, matrix.ld, stride, size, {feed.slice_lines, depth});
}

/// The launch's error, or else why this loop cannot take the product and nothing was launched.
struct attempt {
  cudaError_t error;
  const char* declined = nullptr;
};

template <class Facts, class Problem, class Scales, class Output>
attempt try_kernel(const Problem& problem, const Scales& scales, const work_plan& work, const tile_offer& offer,
                   const Output& output, int units, cudaStream_t stream) {
  const auto kernel = gemm_kernel<Facts, Output, Scales>;
  cudaFuncAttributes compiled = {};
  if (const cudaError_t error = cudaFuncGetAttributes(&compiled, kernel); error != cudaSuccess) return {error};
  if (compiled.maxThreadsPerBlock < most_threads) return {{}, "a choice of Hopper's loop needs code built for sm_90a"};

  const auto [m, n, k, count, is_grouped] = problem.shape;
  gemm_job job = {{}, {}, false, work, turned<Facts::swapped>(offer.tile), turned<Facts::swapped>(offer.cluster), 0, 0,
                  0,  0,  0,     0};
  job.cluster_size = job.cluster.row * job.cluster.col;
  job.consumer_warps = job.tile.row / piece_rows;
  tensor_maps maps = {};
  operand_feed &of_a = Facts::swapped ? job.b : job.a, &of_b = Facts::swapped ? job.a : job.b;
  tensor_map &map_of_a = maps.of[Facts::swapped ? tensor_maps::b : tensor_maps::a],
             &map_of_b = maps.of[Facts::swapped ? tensor_maps::a : tensor_maps::b];
  if (!describe_feed<decltype(problem.a)::layout == mem_row_major>(of_a, map_of_a, problem.a, problem.a_stride, count,
                                                                   m, k, offer.tile.row, offer.cluster.col) ||
      !describe_feed<decltype(problem.b)::layout == mem_col_major>(of_b, map_of_b, problem.b, problem.b_stride, count,
                                                                   n, k, offer.tile.col, offer.cluster.row)) {
    return {{}, "a choice of Hopper's loop needs the rows (or columns) of A and B aligned to 16 bytes"};
  }
  if constexpr (engine_route<Output, Facts::swapped>::exists) {
    using route = engine_route<Output, Facts::swapped>;
    using d_layout = typename route::layout_type;
    const auto d = route::last::of(problem.d).view;
    job.has_d_map = problem.scatter.index == nullptr &&
                    describe(maps.of[tensor_maps::d], d.data, stored_bytes, d.ld, problem.d_stride,
                             in_lines<d_layout>({m, n / route::last::narrowing, is_grouped ? 1 : count}),
                             in_lines<d_layout>(turned<Facts::swapped>({piece_rows, piece_cols})));
  }

  constexpr int most_stages = 32;
  const int room = family_of(instruction_set::sm90).lds.bytes - static_cast<int>(compiled.sharedSizeBytes);
  const int buffer_bytes = job.consumer_warps * piece_buffers * piece_bytes;
  job.stage_bytes = job.a.bytes + job.b.bytes;
  job.stages =
      smaller((room - swizzle_period_bytes - buffer_bytes) / (job.stage_bytes + 2 * barrier::bytes), most_stages);
  if (job.stages < 2 || job.stages * job.stage_bytes < job.consumer_warps * widest_tile / piece_cols * piece_bytes)
    return {{}, "the epilogue's own shared memory leaves too little for this choice of Hopper's loop"};
  job.buffers_offset = job.stages * job.stage_bytes;
  job.barriers_offset = job.buffers_offset + buffer_bytes;
  const size_t shared_bytes = swizzle_period_bytes + job.barriers_offset + job.stages * 2 * barrier::bytes;

  cudaLaunchAttribute attributes[2] = {overlap_attribute(compiled), {}};
  attributes[1].id = cudaLaunchAttributeClusterDimension;
  attributes[1].val.clusterDim = {static_cast<unsigned>(job.cluster_size), 1, 1};
  const dim3 grid(job.cluster_size, smaller(units / job.cluster_size, work.pieces()));
  const dim3 block((job.consumer_warps + warpgroup_warps) * 32);
  // Clusters start more slowly, though they be of one block.
  const cudaLaunchConfig_t launch = {grid, block, shared_bytes, stream, attributes, job.cluster_size > 1 ? 2U : 1U};
  // `room` is the same in all threads of the host.
  const cudaError_t error = cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, room);
  return {error != cudaSuccess ? error : cudaLaunchKernelEx(&launch, kernel, job, output, maps, scales)};
}

template <class ViewA, class ViewB, class Output, bool Grouped, class Scales, class... More>
attempt try_launch(const gemm_problem<ViewA, ViewB, Output, Grouped>& problem, const Scales& scales,
                   const work_plan& work, const tile_offer& offer, const More&... more) {
  if (problem.gather.index != nullptr) return {{}, "a choice of Hopper's loop cannot take a gathered A"};
  if constexpr (is_same<Scales, no_scales> && may_swap(Output::run)) {
    if (offer.swapped) return try_kernel<operand_facts<ViewA, ViewB, true>>(problem, scales, work, offer, more...);
  }
  return try_kernel<operand_facts<ViewA, ViewB, false>>(problem, scales, work, offer, more...);
}

}  // namespace mfmafrag::detail::hopper
