// C -= A transpose(B) in f64: the update at the heart of a blocked Cholesky or LU factorisation.

// Only gfx90a, gfx942, gfx950 and NVIDIA have f64 matrix cores. With this, the others compute it slowly.
#define MFMAFRAG_SOFTWARE_FALLBACK

#include <hip/hip_runtime.h>

#include <mfmafrag/mfmafrag.hpp>

#include <support/device_matrix.hpp>

using namespace mfmafrag;

constexpr int tile = 16;
constexpr int depth = 4;  // The K of one f64 instruction.

// A (m x k), B (n x k) and C (m x n) are row-major. A block is one wave.
__global__ void dgemm(int n, int k, const double* a, const double* b, double* c) {
  const int row = blockIdx.y * tile;
  const int column = blockIdx.x * tile;

  fragment<matrix_a, tile, tile, depth, double, row_major> a_tile;
  fragment<matrix_b, tile, tile, depth, double, col_major> b_tile;  // B's rows are its transpose's columns.
  fragment<accumulator, tile, tile, depth, double> sum;
  load_matrix_sync(sum, c + row * n + column, n, mem_row_major);
  for (int step = 0; step < k; step += depth) {
    load_matrix_sync(a_tile, a + row * k + step, k);
    load_matrix_sync(b_tile, b + column * k + step, k);
    for (double& element : a_tile.x) element = -element;
    mma_sync(sum, a_tile, b_tile, sum);
  }
  store_matrix_sync(c + row * n + column, sum, n, mem_row_major);
}

int main() {
  constexpr int m = 64, n = 48, k = 20;
  const int wave_size = support::device_or_exit().wave_size;

  const support::matrix a = support::random_matrix<double>(m, k, 1);
  const support::matrix b = support::random_matrix<double>(n, k, 2);
  const support::matrix c = support::random_matrix<double>(m, n, 3);
  const support::device_matrix<double> device_a(a), device_b(b), device_c(c);

  hipLaunchKernelGGL(dgemm, dim3(n / tile, m / tile), dim3(wave_size), 0, nullptr, n, k, device_a.data(),
                     device_b.data(), device_c.data());
  return support::verify(device_c.to_host(), support::reference_gemm(a, support::transposed(b), c, -1), {1e-13});
}
