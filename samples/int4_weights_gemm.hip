// A linear layer with 4-bit weights. Each group of 64 weights along K has an f16 scale, and the weights
// become f16 only in registers, so they take a quarter of the memory traffic on every target.
#include <hip/hip_runtime.h>

#include <mfmafrag/arithmetic.hpp>
#include <mfmafrag/encode.hpp>
#include <mfmafrag/mfmafrag.hpp>
#include <mfmafrag/packed.hpp>

#include <support/device_matrix.hpp>

using namespace mfmafrag;

constexpr int tile = 32;
constexpr int group = 64;

// The input (m x k), the scales (k / group x n) and the output (m x n) are row-major, and the weights (k x n)
// column-major. A block is one wave.
__global__ void __launch_bounds__(64)
    int4_weights_gemm(int n, int k, const float16_t* input, packed_pointer<int4_t> weights, const float16_t* scales,
                      float* output) {
  const int row = blockIdx.y * tile;
  const int column = blockIdx.x * tile;

  fragment<matrix_a, tile, tile, group, float16_t, row_major> input_tile;
  fragment<matrix_b, tile, tile, group, float16_t, col_major> weight_tile;
  per_col<decltype(weight_tile), float16_t> group_scales;
  fragment<accumulator, tile, tile, group, float, row_major> sum;
  fill_fragment(sum, 0);
  for (int step = 0; step < k; step += group) {
    load_matrix_sync(input_tile, aligned_to<16>(input + row * k + step), k);
    load_matrix_sync(weight_tile, aligned_to<16>(weights + (column * k + step)), k);
    load_vector(group_scales, scales + step / group * n + column);
    mma_sync(sum, input_tile, weight_tile * group_scales, sum);
  }
  store_matrix_sync(output + row * n + column, sum, n);
}

int main() {
  constexpr int m = 64, n = 96, k = 256;
  const int wave_size = support::device_or_exit().wave_size;

  const support::matrix input = support::random_matrix<float16_t>(m, k, 1);
  const support::matrix scales = support::random_matrix<float16_t>(k / group, n, 2, 0.02, 0.2);
  support::matrix codes = support::random_matrix<int>(n, k, 3, -8, 7);  // A row for each column of weights.
  const support::device_matrix<float16_t> device_input(input), device_scales(scales);
  const support::device_buffer<unsigned char> device_weights(pack<int4_t>(std::vector(codes.begin(), codes.end())));
  const support::device_matrix<float> device_output(m, n);

  hipLaunchKernelGGL(int4_weights_gemm, dim3(n / tile, m / tile), dim3(wave_size), 0, nullptr, n, k,
                     device_input.data(), packed_pointer<int4_t>{device_weights.data()}, device_scales.data(),
                     device_output.data());

  support::matrix weights(k, n);
  for (int i = 0; i < k; ++i) {
    for (int j = 0; j < n; ++j) weights(i, j) = codes(j, i) * scales(i / group, j);
  }
  const support::matrix expected =
      support::reference_gemm(input, support::rounded<float16_t>(weights), support::matrix(m, n));
  return support::verify(device_output.to_host(), expected, {1e-3});
}
