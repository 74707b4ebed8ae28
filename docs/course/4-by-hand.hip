// One 16x16x16 product on the bare instruction of each family. A and D are row-major, B is column-major.
#include <hip/hip_runtime.h>

#include <support/device_matrix.hpp>

using half4 = _Float16 __attribute__((vector_size(8)));
using half8 = _Float16 __attribute__((vector_size(16)));
using half16 = _Float16 __attribute__((vector_size(32)));
using floats4 = float __attribute__((vector_size(16)));
using floats8 = float __attribute__((vector_size(32)));

__global__ void multiply([[maybe_unused]] const _Float16* a, [[maybe_unused]] const _Float16* b,
                         [[maybe_unused]] float* d) {
  [[maybe_unused]] const int line = threadIdx.x % 16, group = threadIdx.x / 16;
#if defined(__GFX9__)
  half4 row = {}, column = {};
  for (int i = 0; i < 4; ++i) {
    row[i] = a[line * 16 + 4 * group + i];
    column[i] = b[line * 16 + 4 * group + i];
  }
  const floats4 sum = __builtin_amdgcn_mfma_f32_16x16x16f16(row, column, floats4{}, 0, 0, 0);
  for (int i = 0; i < 4; ++i) d[(4 * group + i) * 16 + line] = sum[i];
#elif defined(__GFX11__)
  half16 row = {}, column = {};
  for (int k = 0; k < 16; ++k) {
    row[k] = a[line * 16 + k];
    column[k] = b[line * 16 + k];
  }
  constexpr bool opsel = true;
  const half16 sum = __builtin_amdgcn_wmma_f16_16x16x16_f16_w32(row, column, half16{}, opsel);
  for (int i = 0; i < 8; ++i) d[(2 * i + group) * 16 + line] = static_cast<float>(sum[2 * i + opsel]);
#elif defined(__GFX12__)
  half8 row = {}, column = {};
  for (int i = 0; i < 8; ++i) {
    row[i] = a[line * 16 + 8 * group + i];
    column[i] = b[line * 16 + 8 * group + i];
  }
  const floats8 sum = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(row, column, floats8{});
  for (int i = 0; i < 8; ++i) d[(8 * group + i) * 16 + line] = sum[i];
#endif
}

int main() {
  const int wave_size = support::device_or_exit().wave_size;
  const support::matrix a = support::random_matrix<_Float16>(16, 16, 1);
  const support::matrix b = support::random_matrix<_Float16>(16, 16, 2);
  const support::device_matrix<_Float16> device_a(a), device_b(b, {support::order::col_major});
  const support::device_matrix<float> d(16, 16);
  hipLaunchKernelGGL(multiply, dim3(1), dim3(wave_size), 0, nullptr, device_a.data(), device_b.data(), d.data());
  return support::verify(d.to_host(), support::reference_gemm(a, b, {16, 16}), {0.01});
}
