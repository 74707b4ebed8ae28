// A GEMM written on the builtins, with no library. hipcc compiles the same source.
#include <support/test.hpp>

namespace {

using half4 = _Float16 __attribute__((vector_size(8)));
using half8 = _Float16 __attribute__((vector_size(16)));
using half16 = _Float16 __attribute__((vector_size(32)));
using float_x4 = float __attribute__((vector_size(16)));
using float_x8 = float __attribute__((vector_size(32)));

template <class Vector>
__device__ Vector load(const _Float16* source) {
  Vector values;
  __builtin_memcpy(&values, source, sizeof(values));
  return values;
}

// One wave computes 16 x 16 of D. A is row-major, B and D column-major.
__global__ void gemm([[maybe_unused]] const _Float16* a, [[maybe_unused]] const _Float16* b, [[maybe_unused]] float* d,
                     [[maybe_unused]] int size) {
#ifdef __HIP_DEVICE_COMPILE__
  const unsigned line = threadIdx.x % 16;
  const unsigned group = threadIdx.x / 16;
  const unsigned first_row = 16 * (blockIdx.y * blockDim.y + threadIdx.y);
  a += (first_row + line) * size;
  b += (16 * blockIdx.x + line) * size;
  d += (16 * blockIdx.x + line) * size + first_row;
#if defined(__GFX9__)
  float_x4 sums{};
  for (int k = 0; k < size; k += 16) {
    sums = __builtin_amdgcn_mfma_f32_16x16x16f16(load<half4>(a + k + 4 * group), load<half4>(b + k + 4 * group), sums,
                                                 0, 0, 0);
  }
  for (int slot = 0; slot < 4; ++slot) d[4 * group + slot] = sums[slot];
#elif defined(__GFX11__)
  float_x8 sums{};
  for (int k = 0; k < size; k += 16)
    sums = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(load<half16>(a + k), load<half16>(b + k), sums);
  for (int slot = 0; slot < 8; ++slot) d[2 * slot + group] = sums[slot];
#else
  float_x8 sums{};
  for (int k = 0; k < size; k += 16) {
    sums = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(load<half8>(a + k + 8 * group),
                                                            load<half8>(b + k + 8 * group), sums);
  }
  for (int slot = 0; slot < 8; ++slot) d[8 * group + slot] = sums[slot];
#endif
#endif
}

}  // namespace

TEST_CASE("a GEMM on vector_size operands") {
  using namespace support;
  const device_info device = device_or_skip();
  constexpr int size = 64;
  const matrix a = random_matrix<_Float16>(size, size, /*seed=*/1);
  const matrix b = random_matrix<_Float16>(size, size, /*seed=*/2);
  const device_matrix<_Float16> device_a(a, fenced(order::row_major));
  const device_matrix<_Float16> device_b(b, fenced(order::col_major));
  const device_matrix<float> device_d(size, size, fenced(order::col_major));
  hipLaunchKernelGGL(gemm, dim3(size / 16, size / 32), dim3(device.wave_size, 2), 0, nullptr, device_a.data(),
                     device_b.data(), device_d.data(), size);
  CHECK(mismatches(device_d.to_host(), reference_gemm(a, b, matrix(size, size)), {1e-4, 1e-4}) == "");
}
