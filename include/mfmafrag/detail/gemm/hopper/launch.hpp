// The host's side of the Hopper GEMM: whether it applies, and its launch.
#pragma once

#include "../tiles.hpp"
#include "kernel.hpp"

namespace mfmafrag::detail::hopper {

using large_tiles = tile_shape<128, 256, 4, 2>;
using small_tiles = tile_shape<64, 128, 8, 1>;

/// Whether this main loop multiplies views of these types.
template <class A, class B, number_format Format = format_of<typename A::element_type>>
inline constexpr bool takes = bits_of(Format) == 8 * element_bytes && Format == format_of<typename B::element_type>;

template <class Shape, class Problem>
coordinate patches_of(const Problem& problem) {
  return tiles_covering(problem.m, problem.n, {Shape::rows * Shape::cluster_size, Shape::cols});
}

/// Describes a view of `size` to the copy engine, which is to move it in boxes.
template <class View>
bool describe_view(CUtensorMap& map, View matrix, coordinate size, coordinate box) {
  using layout_type = typename View::layout_type;
  return describe(map, matrix.data, matrix.ld, in_lines<layout_type>(size), in_lines<layout_type>(box));
}

template <class Shape, class Problem, class Output>
bool try_tiles(const Problem& problem, const Output& output, int multiprocessors, cudaStream_t stream) {
  const auto& [a, b, d, m, n, k] = problem;
  const auto kernel = gemm_kernel<decltype(Problem::a), decltype(Problem::b), Shape, Output>;
  constexpr size_t shared_limit = family_of(instruction_set::sm90).lds.bytes;
  cudaFuncAttributes compiled = {};
  if (cudaFuncGetAttributes(&compiled, kernel) != cudaSuccess || compiled.maxThreadsPerBlock < Shape::threads ||
      compiled.sharedSizeBytes + Shape::shared_bytes > shared_limit) {
    return false;
  }

  gemm_arguments job = {{}, {}, {}, false, divide_up(k, box_size), patches_of<Shape>(problem)};
  if (!describe_view(job.a, a, {m, k}, {box_size, box_size}) ||
      !describe_view(job.b, b, {k, n}, {box_size, box_size})) {
    return false;
  }
  job.has_d_map = engine_stores<Output> && describe_view(job.d, d, {m, n}, {piece_rows, piece_cols});

  cudaLaunchAttribute attributes[2] = {};
  attributes[0].id = cudaLaunchAttributeClusterDimension;
  attributes[0].val.clusterDim = {Shape::cluster_size, 1, 1};
  attributes[1].id = cudaLaunchAttributeProgrammaticStreamSerialization;  // See wait_for_previous_kernel.
  attributes[1].val.programmaticStreamSerializationAllowed = 1;
  const dim3 grid(Shape::cluster_size, smaller(multiprocessors / Shape::cluster_size, job.patch_count()));
  const cudaLaunchConfig_t launch = {grid, dim3(Shape::threads), Shape::shared_bytes, stream, attributes, 2};
  cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, Shape::shared_bytes);
  cudaLaunchKernelEx(&launch, kernel, job, output);
  return true;
}

/// Launches the product, whose errors `last_error` then reports. False, with nothing launched, if the device is not
/// running code for sm_90a or its copy engine cannot take A or B.
template <class Problem, class Output>
bool try_launch(const Problem& problem, const Output& output, cudaStream_t stream) {
  constexpr int longest = 1 << 30;  // Sizes are rounded up to whole tiles in an int.
  const int multiprocessors = compute_units();
  if (larger(larger(problem.m, problem.n), problem.k) > longest || multiprocessors < large_tiles::cluster_size) {
    return false;
  }
  if (prefers_small_tiles(rounds_of(patches_of<small_tiles>(problem), multiprocessors / small_tiles::cluster_size),
                          rounds_of(patches_of<large_tiles>(problem), multiprocessors / large_tiles::cluster_size))) {
    return try_tiles<small_tiles>(problem, output, multiprocessors, stream);
  }
  return try_tiles<large_tiles>(problem, output, multiprocessors, stream);
}

}  // namespace mfmafrag::detail::hopper
