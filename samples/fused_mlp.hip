// A two-layer perceptron, Y = silu(X W1 + b1) W2 + b2, in one kernel. The hidden layer exists only in
// registers, a part at a time: each part is the result of one product and the A of the next.
#include <hip/hip_runtime.h>

#include <cmath>

#include <mfmafrag/mfmafrag.hpp>

#include <support/device_matrix.hpp>

using namespace mfmafrag;

constexpr int width = 64;  // Of the input and the output.
constexpr int rows = 16;   // That a wave takes.
constexpr int part = 32;   // Of the hidden layer.

template <class Use, int N, int K, class T, class Layout = row_major>
using tile = fragment<Use, rows, N, K, T, Layout, fragment_scheduler::chained_as_a>;

// X and Y (tokens x width) are row-major. The weights are column-major, as a PyTorch Linear keeps them.
// `tokens` and `hidden` may be anything. A block is one wave.
__global__ void __launch_bounds__(64) fused_mlp(int tokens, int hidden, const float16_t* x, const float16_t* w1,
                                                const float* b1, const float16_t* w2, const float* b2, float16_t* y) {
  const int row = blockIdx.x * rows;
  tile<matrix_a, part, width, float16_t> input;
  load_matrix_sync(input, aligned_to<16>(x + row * width), width, bounds(tokens - row, width));
  tile<accumulator, width, part, float> output = {};

  for (int unit = 0; unit < hidden; unit += part) {
    tile<matrix_b, part, width, float16_t, col_major> up;
    tile<matrix_b, width, part, float16_t, col_major> down;
    tile<accumulator, part, width, float> sums = {};
    per_col<decltype(sums)> bias;
    load_matrix_sync(up, aligned_to<16>(w1 + unit * width), width, bounds(width, hidden - unit));
    load_matrix_sync(down, w2 + unit, hidden, bounds(hidden - unit, width));
    load_vector(bias, b1 + unit, hidden - unit);

    mma_sync(sums, input, up, sums);
    const auto active = map_elements([](float v) { return v / (1 + fast_exp2(-1.442695F * v)); }, sums + bias);
    mma_sync(output, apply_fragment<tile<matrix_a, width, part, float16_t>>(active), down, output);
  }

  per_col<decltype(output)> bias;
  load_vector(bias, b2);
  store_matrix_sync(aligned_to<16>(y + row * width), output + bias, width, bounds(tokens - row, width));
}

// X W + b.
support::matrix linear(const support::matrix& x, const support::matrix& weights, const support::matrix& bias) {
  const support::matrix ones(x.rows(), 1, 1), zeros(x.rows(), weights.columns());
  return support::reference_gemm(x, weights, support::reference_gemm(ones, bias, zeros));
}

int main() {
  constexpr int tokens = 75, hidden = 171;
  const int wave_size = support::device_or_exit().wave_size;

  const support::matrix x = support::random_matrix<float16_t>(tokens, width, 1);
  const support::matrix w1 = support::random_matrix<float16_t>(width, hidden, 2, -0.5, 0.5);
  const support::matrix w2 = support::random_matrix<float16_t>(hidden, width, 3, -0.2, 0.2);
  const support::matrix b1 = support::random_matrix<float>(1, hidden, 4);
  const support::matrix b2 = support::random_matrix<float>(1, width, 5);
  const support::placement by_columns = {support::order::col_major};
  const support::device_matrix<float16_t> device_x(x), device_w1(w1, by_columns), device_w2(w2, by_columns);
  const support::device_matrix<float> device_b1(b1), device_b2(b2);
  const support::device_matrix<float16_t> device_y(tokens, width, support::fenced(support::order::row_major));

  hipLaunchKernelGGL(fused_mlp, dim3((tokens + rows - 1) / rows), dim3(wave_size), 0, nullptr, tokens, hidden,
                     device_x.data(), device_w1.data(), device_b1.data(), device_w2.data(), device_b2.data(),
                     device_y.data());

  support::matrix active = linear(x, w1, b1);
  for (double& value : active) value /= 1 + std::exp(-value);
  // The hidden layer and Y are rounded to f16's 11 bits.
  return support::verify(device_y.to_host(), linear(active, w2, b2), {2e-3, 0x1p-10});
}
