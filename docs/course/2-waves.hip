// Each wave adds up the positive values of one row.
#include <hip/hip_runtime.h>

#include <support/device_matrix.hpp>

__global__ void sum_positive(int cols, const float* in, float* sums) {
  const int lane = threadIdx.x;
  const float* row = in + blockIdx.x * cols;  // The same in all lanes: scalar registers.

  float sum = 0;  // Different in each lane: a vector register.
  for (int col = lane; col < cols; col += warpSize) {
    if (row[col] > 0) sum += row[col];  // The lanes diverge here.
  }
  for (int distance = warpSize / 2; distance > 0; distance /= 2) sum += __shfl_xor(sum, distance);
  if (lane == 0) sums[blockIdx.x] = sum;
}

int main() {
  constexpr int rows = 8, cols = 300;
  const int wave_size = support::device_or_exit().wave_size;
  support::matrix values = support::random_matrix<float>(rows, cols, 1);
  const support::device_matrix<float> in(values), sums(rows, 1);
  hipLaunchKernelGGL(sum_positive, dim3(rows), dim3(wave_size), 0, nullptr, cols, in.data(), sums.data());

  for (double& value : values) value = value > 0 ? value : 0;
  return support::verify(sums.to_host(), support::reference_gemm(values, {cols, 1, 1}, {rows, 1}), {1e-4});
}
