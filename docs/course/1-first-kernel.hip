// y = alpha x + y, with one thread for each element.
#include <hip/hip_runtime.h>

#include <support/device_matrix.hpp>

__global__ void saxpy(int count, float alpha, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) y[i] = alpha * x[i] + y[i];
}

int main() {
  constexpr int count = 1000, threads = 256;
  support::device_or_exit();
  const support::matrix x = support::random_matrix<float>(1, count, 1);
  const support::matrix y = support::random_matrix<float>(1, count, 2);

  // These call hipMalloc and hipMemcpy. The fence catches a write past the end of y.
  const support::device_matrix<float> device_x(x), device_y(y, support::fenced(support::order::row_major));
  const dim3 grid((count + threads - 1) / threads), block(threads);
  hipLaunchKernelGGL(saxpy, grid, block, 0, nullptr, count, 2.0F, device_x.data(), device_y.data());

  return support::verify(device_y.to_host(), support::reference_gemm({1, 1, 2}, x, y), {1e-6});
}
