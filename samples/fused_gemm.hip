// A linear layer in one kernel: Y = relu(X W + bias), for any sizes and with no vendor's code.
#include <hip/hip_runtime.h>

#include <mfmafrag/gemm.hpp>
#include <mfmafrag/mfmafrag.hpp>

#include <support/device_matrix.hpp>

using namespace mfmafrag;

// Called on accumulator fragments before they are stored. `part` is how much of Y there is from (row, col)
// on.
struct bias_and_relu {
  const float* bias;

  template <class Sums>
  __device__ void operator()(Sums& sums, int /*row*/, int col, bounds part) const {
    per_col<Sums> offsets;
    load_vector(offsets, bias + col, part.cols);
    sums = map_elements([](float sum, float offset) { return fmaxf(sum + offset, 0); }, sums, offsets);
  }
};

int main() {
  constexpr int m = 270, n = 260, k = 136;
  support::device_or_exit();
  const support::matrix x = support::random_matrix<float16_t>(m, k, 1);
  const support::matrix w = support::random_matrix<float16_t>(k, n, 2);
  const support::matrix bias = support::random_matrix<float>(1, n, 3);
  const support::device_matrix<float16_t> device_x(x), device_w(w, {support::order::col_major}), device_y(m, n);
  const support::device_matrix<float> device_bias(bias);

  const gemm_status status =
      gemm(m, n, k, matrix_view<const float16_t, row_major>(device_x.data(), k),
           matrix_view<const float16_t, col_major>(device_w.data(), k),
           matrix_view<float16_t, row_major>(device_y.data(), n), bias_and_relu{device_bias.data()});
  support::check(status.error);

  support::matrix y = support::reference_gemm(x, w, support::reference_gemm(support::matrix(m, 1, 1), bias, {m, n}));
  for (double& value : y) value = value > 0 ? value : 0;
  return support::verify(device_y.to_host(), y, {1e-3, 0x1p-10});
}
