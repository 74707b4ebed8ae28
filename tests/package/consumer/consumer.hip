// Uses each of the package's three include paths: the library's, rocWMMA's and the emulator's.
#include <hip/hip_runtime.h>

#include <mfmafrag/mfmafrag.hpp>
#include <rocwmma/rocwmma.hpp>

__global__ void multiply_constants(float* product) {
  using namespace mfmafrag;
  fragment<matrix_a, 16, 16, 16, float16_t, row_major> a;
  fragment<matrix_b, 16, 16, 16, float16_t, col_major> b;
  fragment<accumulator, 16, 16, 16, float> sum;
  fill_fragment(a, 2);
  fill_fragment(b, 3);
  fill_fragment(sum, 1);
  mma_sync(sum, a, b, sum);
  store_matrix_sync(product, sum, 16, mem_row_major);
}

int main() {
  float values[16 * 16];
  float* product = nullptr;
  if (hipMalloc(&product, sizeof values) != hipSuccess) return 1;
  hipLaunchKernelGGL(multiply_constants, dim3(1), dim3(mfmafrag::device_target().wave_size), 0, nullptr, product);
  if (hipMemcpy(values, product, sizeof values, hipMemcpyDeviceToHost) != hipSuccess) return 1;
  if (hipFree(product) != hipSuccess) return 1;
  for (const float value : values) {
    if (value != 16 * 2 * 3 + 1) return 1;
  }
  return 0;
}
