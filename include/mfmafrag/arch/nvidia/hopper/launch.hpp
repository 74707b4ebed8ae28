// The host's side of the Hopper GEMM: whether it applies, with which tiles, and its launch.
#pragma once

#include "kernel.hpp"

namespace mfmafrag::detail::hopper {

/// D = A B, where A is m x k and B is k x n.
struct gemm_problem {
  matrix_memory a;
  matrix_memory b;
  matrix_memory d;
  int m;
  int n;
  int k;
};

/// Large tiles move the least data. Small ones keep every multiprocessor busy on small and thin problems.
using large_tiles = tile_shape<128, 256, 4, 2>;
using small_tiles = tile_shape<64, 128, 8, 1>;

template <class Shape>
constexpr patch_grid patches_of(const gemm_problem& problem) {
  return {divide_up(problem.m, Shape::rows * Shape::cluster_size), divide_up(problem.n, Shape::cols)};
}

/// How many tiles the busiest block computes.
template <class Shape>
constexpr int rounds(const gemm_problem& problem, int multiprocessors) {
  return divide_up(patches_of<Shape>(problem).size(), multiprocessors / Shape::cluster_size);
}

template <class Types, class Shape, class Finish>
bool try_tiles(const gemm_problem& problem, const Finish& finish, int multiprocessors, cudaStream_t stream) {
  constexpr size_t shared_limit = 227 * 1024;
  const auto kernel = gemm_kernel<Types, Shape, Finish>;
  cudaFuncAttributes compiled = {};
  if (cudaFuncGetAttributes(&compiled, kernel) != cudaSuccess || compiled.maxThreadsPerBlock < Shape::threads ||
      compiled.sharedSizeBytes + Shape::shared_bytes > shared_limit) {
    return false;
  }

  const auto& [a, b, d, m, n, k] = problem;
  gemm_arguments job = {{}, {}, {}, false, m, n, divide_up(k, box_size), patches_of<Shape>(problem)};
  if (!describe(job.a, a, in_lines<Types::a_row_major>(m, k), {box_size, box_size}) ||
      !describe(job.b, b, in_lines<Types::b_row_major>(k, n), {box_size, box_size})) {
    return false;
  }
  job.has_d_map = Types::narrow_output && describe(job.d, d, in_lines<Types::d_row_major>(m, n),
                                                   in_lines<Types::d_row_major>(piece_rows, piece_cols));

  cudaLaunchAttribute attributes[2] = {};
  attributes[0].id = cudaLaunchAttributeClusterDimension;
  attributes[0].val.clusterDim = {Shape::cluster_size, 1, 1};
  attributes[1].id = cudaLaunchAttributeProgrammaticStreamSerialization;  // See wait_for_previous_kernel.
  attributes[1].val.programmaticStreamSerializationAllowed = 1;
  const dim3 grid(Shape::cluster_size, smaller(multiprocessors / Shape::cluster_size, job.patches.size()));
  const cudaLaunchConfig_t launch = {grid, dim3(Shape::threads), Shape::shared_bytes, stream, attributes, 2};
  cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, Shape::shared_bytes);
  cudaLaunchKernelEx(&launch, kernel, job, finish);
  return true;
}

/// Launches the product, whose errors `cudaGetLastError` then reports. False, with nothing launched, if the
/// device is not running code for sm_90a or its copy engine cannot take A or B.
///
/// `Finish::accumulator<Columns>` is a fragment of 16 rows. For each that starts inside D, a warp calls
/// `finish(sums, row, col)`, which may change the sums, and then `finish.store(sums, row, col)` unless the
/// copy engine stores them.
template <class Types, class Finish>
bool try_gemm(const gemm_problem& problem, const Finish& finish, cudaStream_t stream) {
  constexpr int longest = 1 << 30;  // Sizes are rounded up to whole tiles in an int.
  if (larger(larger(problem.m, problem.n), problem.k) > longest) return false;
  int device = 0;
  int multiprocessors = 0;
  if (cudaGetDevice(&device) != cudaSuccess ||
      cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device) != cudaSuccess ||
      multiprocessors < large_tiles::cluster_size) {
    return false;
  }
  // A small tile is a quarter of the work, but takes two fifths of the time.
  if (2 * rounds<small_tiles>(problem, multiprocessors) < 5 * rounds<large_tiles>(problem, multiprocessors)) {
    return try_tiles<Types, small_tiles>(problem, finish, multiprocessors, stream);
  }
  return try_tiles<Types, large_tiles>(problem, finish, multiprocessors, stream);
}

}  // namespace mfmafrag::detail::hopper
