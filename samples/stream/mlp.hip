// A two-layer perceptron, Y = silu(X W1 + b1) W2 + b2, in one kernel. The stream goes along the hidden layer, which
// exists only in registers, a part at a time: each part is the result of one product and the A of the next.
#include <hip/hip_runtime.h>

#include <cmath>

#include <mfmafrag/mfmafrag.hpp>
#include <mfmafrag/output.hpp>
#include <mfmafrag/stream.hpp>

#include <support/device_matrix.hpp>

using namespace mfmafrag;

constexpr int width = 64;  // Of the input and the output.
constexpr int part = 64;   // Of the hidden layer, in a stage.
constexpr int waves = 8, wave_rows = 16;

template <class Use, int N, int K, class T, class Layout = row_major>
using chained = fragment<Use, wave_rows, N, K, T, Layout, fragment_scheduler::chained_as_a>;
using weights = matrix_view<const float16_t, col_major>;  // As a PyTorch Linear keeps them.

using plan = plan_for_waves<waves, part, /*Stages=*/2>;
using stages = stage_stream<plan, product_tile<chained<matrix_b, part, width, float16_t, col_major>>,  // W1.
                            shared_values<float, part>,                                                // b1.
                            product_tile<chained<matrix_b, width, part, float16_t, col_major>>>;       // W2.

// X and Y are tokens x width, and row-major. `tokens` and `hidden` are any positive numbers.
__global__ void __launch_bounds__(plan::threads) mlp(int tokens, int hidden, const float16_t* x, weights w1,
                                                     const float* b1, weights w2, const float* b2, float16_t* y) {
  this_wave::begin_kernel();
  const int top = (static_cast<int>(blockIdx.x) * waves + this_wave::index()) * wave_rows;
  const row_bounds own(tokens - top);
  chained<matrix_a, part, width, float16_t> input;
  load_matrix_sync(input, aligned_to<16>(x) + 1LL * top * width, width, own);
  chained<accumulator, width, part, float> output = {};

  const auto job = stream_job(hidden, rows_of(w1, width), values_of(b1, hidden), columns_of(w2, width));
  kernel_storage<stages>().run(job, [&](auto /*step*/, const auto& up, const auto& biases, const auto& down) {
    chained<accumulator, part, width, float> sums = {};
    add_product(sums, input, read_operand(up));
    per_col<decltype(sums)> bias;
    load_vector(bias, biases);
    const auto active = map_elements(silu_gate(), sums + bias);
    add_product(output, apply_fragment<chained<matrix_a, width, part, float16_t>>(active), read_operand(down));
  });

  per_col<decltype(output)> bias;
  load_vector(bias, b2);
  store_matrix_sync(aligned_to<16>(y) + 1LL * top * width, output + bias, width, own);
}

// X W + b.
support::matrix linear(const support::matrix& x, const support::matrix& w, const support::matrix& b) {
  return support::reference_gemm(x, w, support::reference_gemm({x.rows(), 1, 1}, b, {x.rows(), w.columns()}));
}

int main() {
  constexpr int tokens = 139, hidden = 200, block_rows = waves * wave_rows;
  support::device_or_exit();
  const support::matrix x = support::random_matrix<float16_t>(tokens, width, 1),
                        w1 = support::random_matrix<float16_t>(width, hidden, 2, -0.5, 0.5),
                        w2 = support::random_matrix<float16_t>(hidden, width, 3, -0.2, 0.2),
                        b1 = support::random_matrix<float>(1, hidden, 4),
                        b2 = support::random_matrix<float>(1, width, 5);
  const support::placement by_columns = {support::order::col_major};
  const support::device_matrix<float16_t> device_x(x), device_w1(w1, by_columns), device_w2(w2, by_columns),
      device_y(tokens, width, support::fenced(support::order::row_major));
  const support::device_matrix<float> device_b1(b1), device_b2(b2);

  const launch_shape shape = {(tokens + block_rows - 1) / block_rows, plan::threads_on(device_target()),
                              sizeof(stages)};
  support::check(launch_kernel(mlp, shape, nullptr, tokens, hidden, device_x.data(), weights(device_w1.data(), width),
                               device_b1.data(), weights(device_w2.data(), hidden), device_b2.data(), device_y.data()));

  support::matrix active = linear(x, w1, b1);
  for (double& value : active) value /= 1 + std::exp(-value);
  // The hidden layer and Y are rounded to f16's 11 bits.
  return support::verify(device_y.to_host(), linear(active, w2, b2), {2e-3, 0x1p-10});
}
