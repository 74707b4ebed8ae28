// A quantised linear layer: int8 inputs, exact int32 sums, and an output that is scaled back to int8.
#include <hip/hip_runtime.h>

#include <mfmafrag/mfmafrag.hpp>

#include <cmath>
#include <cstdint>
#include <support/device_matrix.hpp>

using namespace mfmafrag;

constexpr int tile = 32;

// The input (m x k) and the output (m x n) are row-major, and the weights (k x n) column-major.
// A block is one wave.
__global__ void i8gemm(int n, int k, const std::int8_t* input, const std::int8_t* weights, float scale,
                       std::int8_t* output) {
  const int row = blockIdx.y * tile;
  const int column = blockIdx.x * tile;

  fragment<matrix_a, tile, tile, tile, std::int8_t, row_major> input_tile;
  fragment<matrix_b, tile, tile, tile, std::int8_t, col_major> weight_tile;
  fragment<accumulator, tile, tile, tile, std::int32_t> sum;
  fill_fragment(sum, 0);
  for (int step = 0; step < k; step += tile) {
    load_matrix_sync(input_tile, input + row * k + step, k);
    load_matrix_sync(weight_tile, weights + column * k + step, k);
    mma_sync(sum, input_tile, weight_tile, sum);
  }

  // convert_value rounds to nearest even and saturates.
  fragment<accumulator, tile, tile, tile, std::int8_t, row_major> result;
  for (int i = 0; i < sum.num_elements; ++i) result.x[i] = convert_value<std::int8_t>(scale * sum.x[i]);
  store_matrix_sync(output + row * n + column, result, n);
}

int main() {
  constexpr int m = 64, n = 96, k = 128;
  constexpr float scale = 1.0F / 1024;  // A power of two, so that the host's result is exactly the device's.
  const int wave_size = support::device_or_exit().wave_size;

  const support::matrix input = support::random_matrix<std::int8_t>(m, k, 1, -128, 127);
  const support::matrix weights = support::random_matrix<std::int8_t>(k, n, 2, -128, 127);
  const support::device_matrix<std::int8_t> device_input(input), device_output(m, n);
  const support::device_matrix<std::int8_t> device_weights(weights, {support::order::col_major});

  hipLaunchKernelGGL(i8gemm, dim3(n / tile, m / tile), dim3(wave_size), 0, nullptr, n, k, device_input.data(),
                     device_weights.data(), scale, device_output.data());

  support::matrix expected = support::reference_gemm(input, weights, support::matrix(m, n), scale);
  for (double& value : expected) value = std::fmin(std::fmax(std::nearbyint(value), -128), 127);
  return support::verify(device_output.to_host(), expected);
}
