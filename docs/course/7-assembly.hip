// One product, with A in each memory layout. The results are the same, and the machine code is not.
#include <hip/hip_runtime.h>

#include <mfmafrag/mfmafrag.hpp>
#include <support/device_matrix.hpp>

using namespace mfmafrag;

template <class LayoutA>
__global__ void __launch_bounds__(64) multiply(const float16_t* a, unsigned ld, const float16_t* b, float* d) {
  fragment<matrix_a, 16, 16, 32, float16_t, LayoutA> left;
  fragment<matrix_b, 16, 16, 32, float16_t, col_major> right;
  fragment<accumulator, 16, 16, 32, float, col_major> sum = {};
  load_matrix_sync(left, a, ld);
  load_matrix_sync(right, b, 32);
  mma_sync(sum, left, right, sum);
  store_matrix_sync(d, sum, 16);
}

template <class LayoutA>
int run(support::order order_of_a) {
  const support::matrix a = support::random_matrix<float16_t>(16, 32, 1);
  const support::matrix b = support::random_matrix<float16_t>(32, 16, 2);
  const support::device_matrix<float16_t> device_a(a, {order_of_a}), device_b(b, {support::order::col_major});
  const support::device_matrix<float> d(16, 16, {support::order::col_major});
  hipLaunchKernelGGL(multiply<LayoutA>, dim3(1), dim3(support::current_device().wave_size), 0, nullptr, device_a.data(),
                     device_a.leading_dimension(), device_b.data(), d.data());
  return support::verify(d.to_host(), support::reference_gemm(a, b, {16, 16}), {1e-3});
}

int main() {
  support::device_or_exit();
  return run<row_major>(support::order::row_major) | run<col_major>(support::order::col_major);
}
