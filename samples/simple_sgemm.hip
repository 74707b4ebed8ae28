// C += A B in f32, for any sizes, with column-major matrices as in BLAS. Each wave computes a 32x32 tile.

// RDNA's and NVIDIA's matrix cores lack f32. With this, the kernel compiles for them too, and is slow there.
#define MFMAFRAG_SOFTWARE_FALLBACK

#include <hip/hip_runtime.h>

#include <mfmafrag/mfmafrag.hpp>

#include <support/device_matrix.hpp>

using namespace mfmafrag;

constexpr int tile = 32;
constexpr int depth = 8;

// A block is one wave. Beyond its `bounds`, a load gives zeros and a store writes nothing.
__global__ void sgemm(int m, int n, int k, const float* a, const float* b, float* c) {
  const int row = blockIdx.x * tile;
  const int column = blockIdx.y * tile;

  fragment<matrix_a, tile, tile, depth, float, col_major> a_tile;
  fragment<matrix_b, tile, tile, depth, float, col_major> b_tile;
  fragment<accumulator, tile, tile, depth, float, col_major> sum;
  load_matrix_sync(sum, c + column * m + row, m, bounds(m - row, n - column));
  for (int step = 0; step < k; step += depth) {
    load_matrix_sync(a_tile, a + step * m + row, m, bounds(m - row, k - step));
    load_matrix_sync(b_tile, b + column * k + step, k, bounds(k - step, n - column));
    mma_sync(sum, a_tile, b_tile, sum);
  }
  store_matrix_sync(c + column * m + row, sum, m, bounds(m - row, n - column));
}

int main() {
  constexpr int m = 70, n = 45, k = 21;
  const int wave_size = support::device_or_exit().wave_size;
  std::printf("f32 on matrix cores: %s\n", is_native<float, float, float>(device_target()) ? "yes" : "no");

  const support::matrix a = support::random_matrix<float>(m, k, 1);
  const support::matrix b = support::random_matrix<float>(k, n, 2);
  const support::matrix c = support::random_matrix<float>(m, n, 3);
  const support::placement by_columns = {support::order::col_major};
  const support::device_matrix<float> device_a(a, by_columns), device_b(b, by_columns), device_c(c, by_columns);

  const dim3 grid((m + tile - 1) / tile, (n + tile - 1) / tile);
  hipLaunchKernelGGL(sgemm, grid, dim3(wave_size), 0, nullptr, m, n, k, device_a.data(), device_b.data(),
                     device_c.data());
  return support::verify(device_c.to_host(), support::reference_gemm(a, b, c), {1e-5});
}
