// WMMA kernels as they are often written for clang: __fp16 in ext_vector_type, a family macro of the kernel's
// own, cvt_pkrtz and OPSEL.
#include <support/test.hpp>

#if defined(__gfx1100__)
#define __GFX11__ 1
#elif defined(__gfx1201__)
#define __GFX12__ 1
#endif

namespace {

#ifdef __GFX11__
constexpr int slots = 16;
#else
constexpr int slots = 8;
#endif

using half_pair = __fp16 __attribute__((ext_vector_type(2)));
using operand = __fp16 __attribute__((ext_vector_type(slots)));

// All three matrices are 16 x 16. A and D are row-major, B is column-major.
__global__ void multiply(const float* a, const float* b, float* d) {
  const unsigned line = threadIdx.x % 16;
  const unsigned group = threadIdx.x / 16;
  const unsigned first = 16 * line + slots * group % 16;
  operand a_values;
  operand b_values;
  for (int k = 0; k < slots; k += 2) {
    const half_pair pair = __builtin_amdgcn_cvt_pkrtz(a[first + k], a[first + k + 1]);
    a_values[k] = pair.x;
    a_values[k + 1] = pair.y;
    b_values[k] = b[first + k];
    b_values[k + 1] = b[first + k + 1];
  }
  operand sums = {};
#ifdef __GFX11__
  sums = __builtin_amdgcn_wmma_f16_16x16x16_f16_w32(a_values, b_values, sums, true);
  for (int slot = 0; slot < 8; ++slot) d[16 * (2 * slot + group) + line] = sums[2 * slot + 1];
#else
  sums = __builtin_amdgcn_wmma_f16_16x16x16_f16_w32_gfx12(a_values, b_values, sums);
  for (int slot = 0; slot < 8; ++slot) d[16 * (8 * group + slot) + line] = sums[slot];
#endif
}

}  // namespace

TEST_CASE("a product on ext_vector_type operands") {
  using namespace support;
  const matrix a = random_matrix<_Float16>(16, 16, /*seed=*/1);
  const matrix b = random_matrix<_Float16>(16, 16, /*seed=*/2);
  const device_matrix<float> device_a(a, fenced(order::row_major));
  const device_matrix<float> device_b(b, fenced(order::col_major));
  const device_matrix<float> device_d(16, 16, fenced(order::row_major));
  hipLaunchKernelGGL(multiply, 1, 32, 0, nullptr, device_a.data(), device_b.data(), device_d.data());
  CHECK(mismatches(device_d.to_host(), reference_gemm(a, b, matrix(16, 16)), {1e-3, 1e-3}) == "");
}

#ifdef __GFX12__
TEST_CASE("pointers may carry an address space") {
  using shorts = short __attribute__((vector_size(16)));
  alignas(16) static const short source[8] = {0, 1, 2, 3, 4, 5, 6, 7};
  short first_elements[32] = {};
  const auto kernel = [&] {
    const auto address = (__attribute__((address_space(1))) shorts*)source;
    first_elements[threadIdx.x] = __builtin_amdgcn_global_load_tr_b128_v8i16(address)[0];
  };
  hipLaunchKernelGGL(kernel, 1, 32, 0, nullptr);
  CHECK(first_elements[13] == 5);
}
#endif
