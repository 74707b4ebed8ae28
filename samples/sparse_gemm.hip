// A GEMM whose A is pruned to two of every four values, and stored in little over half the memory.
// gfx942, gfx950, gfx12 and NVIDIA have an instruction for it. The macro lets other targets expand A.
#define MFMAFRAG_SOFTWARE_FALLBACK
#include <hip/hip_runtime.h>

#include <mfmafrag/encode.hpp>
#include <mfmafrag/mfmafrag.hpp>
#include <mfmafrag/sparse.hpp>

#include <support/device_matrix.hpp>

using namespace mfmafrag;

constexpr int tile = 32;
constexpr int depth = 64;

// A (m x k) and D (m x n) are row-major, and B (k x n) is column-major. A block is one wave.
__global__ void __launch_bounds__(64)
    sparse_gemm(int n, int k, sparse_pointer<float16_t> a, const float16_t* b, float* d) {
  const int row = blockIdx.y * tile;
  const int column = blockIdx.x * tile;

  fragment<matrix_a, tile, tile, depth, sparse<float16_t>, row_major> a_tile;
  fragment<matrix_b, tile, tile, depth, float16_t, col_major> b_tile;
  fragment<accumulator, tile, tile, depth, float, row_major> sum;
  fill_fragment(sum, 0);
  for (int step = 0; step < k; step += depth) {
    load_matrix_sync(a_tile, aligned_to<16>(a + (row * k + step)), k);
    load_matrix_sync(b_tile, aligned_to<16>(b + column * k + step), k);
    mma_sync(sum, a_tile, b_tile, sum);
  }
  store_matrix_sync(d + row * n + column, sum, n);
}

/// Keeps the two largest magnitudes of each four.
support::matrix pruned(support::matrix values) {
  for (double* group = values.begin(); group != values.end(); group += 4) {
    double* order[] = {group, group + 1, group + 2, group + 3};
    std::sort(order, order + 4, [](const double* x, const double* y) { return std::fabs(*x) < std::fabs(*y); });
    *order[0] = *order[1] = 0;
  }
  return values;
}

int main() {
  constexpr int m = 64, n = 96, k = 256;
  const int wave_size = support::device_or_exit().wave_size;
  const bool native = is_native<sparse<float16_t>, float16_t, float>(device_target());
  std::printf("Multiplying with %s instructions\n", native ? "sparse" : "dense");

  support::matrix a = pruned(support::random_matrix<float16_t>(m, k, 1));
  const support::matrix b = support::random_matrix<float16_t>(k, n, 2);
  const sparse_array<float16_t> compressed = compress(std::vector<float16_t>(a.begin(), a.end()), k);
  const support::device_buffer<float16_t> values(compressed.values);
  const support::device_buffer<unsigned char> indices(compressed.indices);
  const sparse_pointer<float16_t> device_a = {values.data(), indices.data()};
  const support::device_matrix<float16_t> device_b(b, {support::order::col_major});
  const support::device_matrix<float> d(m, n);

  hipLaunchKernelGGL(sparse_gemm, dim3(n / tile, m / tile), dim3(wave_size), 0, nullptr, n, k, device_a,
                     device_b.data(), d.data());

  return support::verify(d.to_host(), support::reference_gemm(a, b, support::matrix(m, n)), {1e-3});
}
