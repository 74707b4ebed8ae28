// A transformer's feed-forward layer in two kernels. The first applies SwiGLU and quantises its result to int8 before
// it stores anything, and the second takes that as its A.
#include <hip/hip_runtime.h>

#include <mfmafrag/quantized_gemm.hpp>

#include <cmath>

#include <support/device_matrix.hpp>

using namespace mfmafrag;

template <class T>
using rows = matrix_view<T, row_major>;
template <class T>
using columns = matrix_view<T, col_major>;
constexpr int tokens = 40, width = 64, hidden = 192, block = 32;

// The columns of `gate_and_up` alternate: a gate, then its value.
gemm_status feed_forward(rows<float16_t> x, columns<float16_t> gate_and_up, rows<int8_t> codes, rows<float> scales,
                         columns<int8_t> down, rows<float> y) {
  const gemm_status first =
      gemm(tokens, 2 * hidden, width, x, gate_and_up, gated(silu_gate(), quantized_to<block>(codes, scales)));
  if (first.error != hipSuccess) return first;
  return gemm(tokens, width, hidden, with_scales<1, block>(codes, scales), down, y);
}

int main() {
  support::device_or_exit();
  const support::matrix x = support::random_matrix<float16_t>(tokens, width, 1),
                        gate_and_up = support::random_matrix<float16_t>(width, 2 * hidden, 2, -0.25, 0.25),
                        down = support::random_matrix<int8_t>(hidden, width, 3, -1, 1);
  const support::device_matrix<float16_t> device_x(x), device_gate_and_up(gate_and_up, {support::order::col_major});
  const support::device_matrix<int8_t> codes(tokens, hidden), device_down(down, {support::order::col_major});
  const support::device_matrix<float> scales(tokens, hidden / block), y(tokens, width);
  support::check(feed_forward({device_x.data(), width}, {device_gate_and_up.data(), width}, {codes.data(), hidden},
                              {scales.data(), hidden / block}, {device_down.data(), hidden}, {y.data(), width})
                     .error);

  const support::matrix both = support::reference_gemm(x, gate_and_up, {tokens, 2 * hidden});
  support::matrix active(tokens, hidden);
  for (int i = 0; i < tokens; ++i) {
    for (int j = 0; j < hidden; ++j)
      active(i, j) = both(i, 2 * j) / (1 + std::exp(-both(i, 2 * j))) * both(i, 2 * j + 1);
  }
  return support::verify(y.to_host(), support::reference_gemm(active, down, {tokens, width}), {0.5});
}
