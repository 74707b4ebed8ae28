// y = A x, with bf16 inputs and f32 sums. A fragment may be one column wide, so the vectors need no padding.
#include <hip/hip_runtime.h>

#include <mfmafrag/mfmafrag.hpp>

#include <support/device_matrix.hpp>

using namespace mfmafrag;

constexpr int height = 16;
constexpr int depth = 32;

// A (m x k) is row-major. A block is one wave, and computes `height` elements of y.
__global__ void gemv(int m, int k, const bfloat16_t* a, const bfloat16_t* x, float* y) {
  const int row = blockIdx.x * height;

  fragment<matrix_a, height, 1, depth, bfloat16_t, row_major> a_tile;
  fragment<matrix_b, height, 1, depth, bfloat16_t, col_major> x_part;
  fragment<accumulator, height, 1, depth, float, col_major> sum;
  fill_fragment(sum, 0);
  for (int step = 0; step < k; step += depth) {
    load_matrix_sync(a_tile, a + row * k + step, k);
    load_matrix_sync(x_part, x + step, k);
    mma_sync(sum, a_tile, x_part, sum);
  }
  store_matrix_sync(y + row, sum, m);
}

int main() {
  constexpr int m = 160, k = 256;
  const int wave_size = support::device_or_exit().wave_size;

  const support::matrix a = support::random_matrix<bfloat16_t>(m, k, 1);
  const support::matrix x = support::random_matrix<bfloat16_t>(k, 1, 2);
  const support::device_matrix<bfloat16_t> device_a(a), device_x(x);
  const support::device_matrix<float> device_y(m, 1);

  hipLaunchKernelGGL(gemv, dim3(m / height), dim3(wave_size), 0, nullptr, m, k, device_a.data(), device_x.data(),
                     device_y.data());
  return support::verify(device_y.to_host(), support::reference_gemm(a, x, support::matrix(m, 1)), {1e-3});
}
