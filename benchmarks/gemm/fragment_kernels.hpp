// Two f16 kernels for NVIDIA GPUs, each one source for both mfmafrag and nvcuda::wmma. The sizes are
// multiples of the tiles, and the matrices are packed.
#pragma once

#include <cuda_pipeline.h>
#include <mma.h>

#include <mfmafrag/mfmafrag.hpp>

#include <type_traits>

#include "workload.hpp"

namespace benchmark {

// The libraries' functions have the same names, and are found through their arguments.
struct on_mfmafrag {
  template <typename Layout>
  using a = mfmafrag::fragment<mfmafrag::matrix_a, 16, 16, 16, __half, Layout>;
  template <typename Layout>
  using b = mfmafrag::fragment<mfmafrag::matrix_b, 16, 16, 16, __half, Layout>;
  template <typename T>
  using accumulator = mfmafrag::fragment<mfmafrag::accumulator, 16, 16, 16, T>;
  static constexpr auto mem_row_major = mfmafrag::mem_row_major;

  template <typename T>
  __device__ static auto aligned(T* pointer) {
    return mfmafrag::aligned_to<16>(pointer);
  }
};

struct on_wmma {
  template <typename Layout>
  using layout = std::conditional_t<is_row_major<Layout>, nvcuda::wmma::row_major, nvcuda::wmma::col_major>;
  template <typename Layout>
  using a = nvcuda::wmma::fragment<nvcuda::wmma::matrix_a, 16, 16, 16, __half, layout<Layout>>;
  template <typename Layout>
  using b = nvcuda::wmma::fragment<nvcuda::wmma::matrix_b, 16, 16, 16, __half, layout<Layout>>;
  template <typename T>
  using accumulator = nvcuda::wmma::fragment<nvcuda::wmma::accumulator, 16, 16, 16, T>;
  static constexpr auto mem_row_major = nvcuda::wmma::mem_row_major;

  /// nvcuda::wmma always assumes aligned memory.
  template <typename T>
  __device__ static T* aligned(T* pointer) {
    return pointer;
  }
};

template <typename Layout>
__device__ int offset_of(int row, int col, int ld) {
  return is_row_major<Layout> ? row * ld + col : col * ld + row;
}

template <typename Library, typename Sums>
__device__ void store_as_half(__half* d, const Sums& sums, int ld) {
  typename Library::template accumulator<__half> result;
#pragma unroll
  for (int i = 0; i < result.num_elements; ++i) result.x[i] = __float2half(sums.x[i]);
  store_matrix_sync(Library::aligned(d), result, ld, Library::mem_row_major);
}

inline constexpr int simple_warps = 4;

/// As samples/simple_hgemm: each warp computes a 16x16 tile, straight from global memory.
template <typename Library, typename LayoutA, typename LayoutB>
__global__ void simple_hgemm(int k, const __half* a, int lda, const __half* b, int ldb, __half* d, int ldd) {
  const int row = blockIdx.y * 16;
  const int col = (blockIdx.x * simple_warps + threadIdx.y) * 16;
  typename Library::template a<LayoutA> a_tile;
  typename Library::template b<LayoutB> b_tile;
  typename Library::template accumulator<float> sums;
  fill_fragment(sums, 0.0F);
  for (int step = 0; step < k; step += 16) {
    load_matrix_sync(a_tile, Library::aligned(a + offset_of<LayoutA>(row, step, lda)), lda);
    load_matrix_sync(b_tile, Library::aligned(b + offset_of<LayoutB>(step, col, ldb)), ldb);
    mma_sync(sums, a_tile, b_tile, sums);
  }
  store_as_half<Library>(d + row * ldd + col, sums, ldd);
}

namespace tiled {

inline constexpr int rows = 128, cols = 256, depth = 64, stages = 3;
inline constexpr int warp_tile = 64;  ///< Each warp's part is this square.
inline constexpr int threads = rows / warp_tile * (cols / warp_tile) * 32;

/// A tile in shared memory, in the layout of its matrix. 16 bytes after each line avoid bank conflicts.
template <int Rows, int Cols, typename Layout>
struct padded_tile {
  static constexpr int lines = is_row_major<Layout> ? Rows : Cols;
  static constexpr int length = is_row_major<Layout> ? Cols : Rows;
  static constexpr int run = 8;
  static constexpr int ld = length + run;
  alignas(32) __half values[lines * ld];

  __device__ const __half* at(int row, int col) const { return values + offset_of<Layout>(row, col, ld); }

  __device__ void copy_async(const __half* source, int source_ld) {
    const int first_line = threadIdx.x / (length / run), along = threadIdx.x % (length / run) * run;
#pragma unroll
    for (int line = 0; line < lines; line += threads / (length / run)) {
      __pipeline_memcpy_async(values + (first_line + line) * ld + along,
                              source + (first_line + line) * source_ld + along, run * sizeof(__half));
    }
  }
};

template <typename LayoutA, typename LayoutB>
struct stage {
  padded_tile<rows, depth, LayoutA> a;
  padded_tile<depth, cols, LayoutB> b;
};

/// 128x256x64 tiles, through three stages of cp.async into padded shared memory.
template <typename Library, typename LayoutA, typename LayoutB>
__global__ void __launch_bounds__(threads)
    hgemm(int k, const __half* a, int lda, const __half* b, int ldb, __half* d, int ldd) {
  extern __shared__ __align__(32) unsigned char memory[];
  auto* ring = reinterpret_cast<stage<LayoutA, LayoutB>*>(memory);
  const int row = blockIdx.y * rows, col = blockIdx.x * cols, steps = k / depth;
  const int warp = threadIdx.x / 32;
  const int warp_row = warp / (cols / warp_tile) * warp_tile, warp_col = warp % (cols / warp_tile) * warp_tile;

  const auto fetch = [&](int step) {
    if (step < steps) {
      ring[step % stages].a.copy_async(a + offset_of<LayoutA>(row, step * depth, lda), lda);
      ring[step % stages].b.copy_async(b + offset_of<LayoutB>(step * depth, col, ldb), ldb);
    }
    __pipeline_commit();
  };

  constexpr int count = warp_tile / 16;
  typename Library::template accumulator<float> sums[count * count];
#pragma unroll
  for (auto& each : sums) fill_fragment(each, 0.0F);

  for (int step = 0; step < stages - 1; ++step) fetch(step);
  for (int step = 0; step < steps; ++step) {
    __pipeline_wait_prior(stages - 2);
    __syncthreads();
    fetch(step + stages - 1);
    const auto& ready = ring[step % stages];
#pragma unroll
    for (int inner = 0; inner < depth; inner += 16) {
      typename Library::template a<LayoutA> a_tiles[count];
      typename Library::template b<LayoutB> b_tiles[count];
#pragma unroll
      for (int i = 0; i < count; ++i) {
        load_matrix_sync(a_tiles[i], Library::aligned(ready.a.at(warp_row + 16 * i, inner)), ready.a.ld);
        load_matrix_sync(b_tiles[i], Library::aligned(ready.b.at(inner, warp_col + 16 * i)), ready.b.ld);
      }
#pragma unroll
      for (int i = 0; i < count * count; ++i) mma_sync(sums[i], a_tiles[i / count], b_tiles[i % count], sums[i]);
    }
  }

  __half* corner = d + (row + warp_row) * ldd + col + warp_col;
#pragma unroll
  for (int i = 0; i < count * count; ++i)
    store_as_half<Library>(corner + 16 * (i / count * ldd + i % count), sums[i], ldd);
}

}  // namespace tiled
}  // namespace benchmark
