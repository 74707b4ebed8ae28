// D = A B. A block computes 64x64 of D, and each of its four waves a quarter. A and D are row-major and B is
// column-major; the sizes are multiples of the tile.
#include <hip/hip_runtime.h>

#include <mfmafrag/mfmafrag.hpp>
#include <support/device_matrix.hpp>

using namespace mfmafrag;

constexpr int block_tile = 64, wave_tile = 32, step = 32;
constexpr int lanes = current_target().wave_size;

__global__ void __launch_bounds__(4 * lanes) gemm(int n, int k, const float16_t* a, const float16_t* b, float* d) {
  constexpr int pitch = step + 8;
  __shared__ __attribute__((aligned(16))) float16_t lds_a[block_tile * pitch], lds_b[block_tile * pitch];
  const int top = blockIdx.y * block_tile, left = blockIdx.x * block_tile;
  const int row = threadIdx.y * wave_tile, col = threadIdx.x / lanes * wave_tile;

  using together = fragment_scheduler::coop_row_major_2d<2 * lanes, 2>;
  fragment<matrix_a, block_tile, block_tile, step, float16_t, row_major, together> block_a;
  fragment<matrix_b, block_tile, block_tile, step, float16_t, col_major, together> block_b;
  fragment<matrix_a, wave_tile, wave_tile, step, float16_t, row_major> wave_a;
  fragment<matrix_b, wave_tile, wave_tile, step, float16_t, col_major> wave_b;
  fragment<accumulator, wave_tile, wave_tile, step, float, row_major> sum;

  fill_fragment(sum, 0);
  for (int done = 0; done < k; done += step) {
    load_matrix_sync(block_a, a + top * k + done, k);
    load_matrix_sync(block_b, b + left * k + done, k);
    store_matrix_sync(lds_a, block_a, pitch);
    store_matrix_sync(lds_b, block_b, pitch);
    synchronize_workgroup();  // The tiles are whole.
    load_matrix_sync(wave_a, lds_a + row * pitch, pitch);
    load_matrix_sync(wave_b, lds_b + col * pitch, pitch);
    mma_sync(sum, wave_a, wave_b, sum);
    synchronize_workgroup();  // The tiles may be overwritten.
  }
  store_matrix_sync(d + (top + row) * n + left + col, sum, n);
}

int main() {
  constexpr int m = 128, n = 192, k = 96;
  const int wave_size = support::device_or_exit().wave_size;
  const support::matrix a = support::random_matrix<float16_t>(m, k, 1);
  const support::matrix b = support::random_matrix<float16_t>(k, n, 2);
  const support::device_matrix<float16_t> device_a(a), device_b(b, {support::order::col_major});
  const support::device_matrix<float> d(m, n);
  hipLaunchKernelGGL(gemm, dim3(n / block_tile, m / block_tile), dim3(2 * wave_size, 2), 0, nullptr, n, k,
                     device_a.data(), device_b.data(), d.data());
  return support::verify(d.to_host(), support::reference_gemm(a, b, {m, n}), {1e-3});
}
