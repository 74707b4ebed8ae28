// D = alpha A B + beta C, with f16 matrices and f32 sums. Each wave computes one 16x16 tile of D.
#include <hip/hip_runtime.h>

#include <mfmafrag/mfmafrag.hpp>

#include <support/device_matrix.hpp>

using namespace mfmafrag;

constexpr int tile = 16;

// A (m x k), C and D (m x n) are row-major, and B (k x n) is column-major. The sizes are multiples of the
// tile. A block has one wave for each threadIdx.y.
__global__ void hgemm(int n, int k, float alpha, const float16_t* a, const float16_t* b, float beta, const float16_t* c,
                      float16_t* d) {
  const int row = blockIdx.y * tile;
  const int column = (blockIdx.x * blockDim.y + threadIdx.y) * tile;
  if (column >= n) return;

  fragment<matrix_a, tile, tile, tile, float16_t, row_major> a_tile;
  fragment<matrix_b, tile, tile, tile, float16_t, col_major> b_tile;
  fragment<accumulator, tile, tile, tile, float> sum;
  fill_fragment(sum, 0);
  for (int step = 0; step < k; step += tile) {
    load_matrix_sync(a_tile, a + row * k + step, k);
    load_matrix_sync(b_tile, b + column * k + step, k);
    mma_sync(sum, a_tile, b_tile, sum);
  }

  // x[i] is the same matrix element in every accumulator of one shape, whatever its type.
  fragment<accumulator, tile, tile, tile, float16_t, row_major> result;
  load_matrix_sync(result, c + row * n + column, n);
  for (int i = 0; i < result.num_elements; ++i) {
    result.x[i] = static_cast<float16_t>(alpha * sum.x[i] + beta * static_cast<float>(result.x[i]));
  }
  store_matrix_sync(d + row * n + column, result, n);
}

int main() {
  constexpr int m = 128, n = 96, k = 64, waves = 4;
  constexpr float alpha = 1.5F, beta = -0.5F;
  const int wave_size = support::device_or_exit().wave_size;

  const support::matrix a = support::random_matrix<float16_t>(m, k, 1);
  const support::matrix b = support::random_matrix<float16_t>(k, n, 2);
  const support::matrix c = support::random_matrix<float16_t>(m, n, 3);
  const support::device_matrix<float16_t> device_a(a), device_b(b, {support::order::col_major});
  const support::device_matrix<float16_t> device_c(c), device_d(m, n);

  const dim3 grid((n / tile + waves - 1) / waves, m / tile);
  hipLaunchKernelGGL(hgemm, grid, dim3(wave_size, waves), 0, nullptr, n, k, alpha, device_a.data(), device_b.data(),
                     beta, device_c.data(), device_d.data());

  // D is rounded to f16's 11 bits.
  return support::verify(device_d.to_host(), support::reference_gemm(a, b, c, alpha, beta), {1e-3, 0x1p-10});
}
