// Every element type multiplies on every target: natively, or on the portable path.
#define MFMAFRAG_SOFTWARE_FALLBACK

#include <hip/hip_bf16.h>
#ifndef __CUDACC__
#include <hip/hip_bfloat16.h>
#endif

#include "product.hpp"

using namespace mfmafrag;
using product::check_shape;

namespace {

constexpr int long_sum = 1024;

__global__ void __launch_bounds__(64) sum_in_bfloat16(const bfloat16_t* values, float* out) {
  fragment<matrix_a, 16, 16, 128, bfloat16_t, row_major> a;
  fragment<matrix_b, 16, 16, 128, bfloat16_t, col_major> b;
  fragment<accumulator, 16, 16, 128, bfloat16_t, row_major> sum = {};
  MFMAFRAG_NO_UNROLL
  for (int k = 0; k < long_sum; k += 128) {
    load_matrix_sync(a, values + k, long_sum);
    load_matrix_sync(b, values + 16 * long_sum + k, long_sum);
    mma_sync(sum, a, b, sum);
  }
  store_matrix_sync(out, sum, 16);
}

}  // namespace

// An instruction that sums in bf16 would lose 30 to 45% of it.
TEST_CASE("a bf16 accumulator rounds once for each product of fragments") {
  const int lanes = support::device_or_skip().wave_size;
  const support::matrix values = support::random_matrix<bfloat16_t>(32, long_sum, 1, 0, 1);
  const support::device_matrix<bfloat16_t> in(values);
  const support::device_matrix<float> out(16, 16);
  hipLaunchKernelGGL(sum_in_bfloat16, dim3(1), dim3(lanes), 0, nullptr, in.data(), out.data());
  support::matrix expected(16, 16);
  for (int i = 0; i < 16 * 16; ++i) {
    for (int k = 0; k < long_sum; ++k) expected(i / 16, i % 16) += values(i / 16, k) * values(16 + i % 16, k);
  }
  CHECK(support::mismatches(out.to_host(), expected, {0, 8 * 0x1p-8}) == "");
}

TEST_CASE("16-bit floats multiply") {
  check_shape<32, 16, 32, float16_t, float16_t, float>(1);
  check_shape<16, 32, 16, bfloat16_t, bfloat16_t, bfloat16_t>(1);
  check_shape<16, 16, 32, __hip_bfloat16, __hip_bfloat16, float>(1);
#ifndef __CUDACC__
  check_shape<16, 16, 32, hip_bfloat16, hip_bfloat16, float>(1);
#endif
}

TEST_CASE("integers multiply, and an 8-bit result wraps") {
  check_shape<32, 32, 64, std::int8_t, std::int8_t, std::int32_t>(1);
  check_shape<16, 16, 16, std::int8_t, std::int8_t, std::int8_t>(1);
}

TEST_CASE("8-bit floats of both families multiply, whichever the target has") {
  check_shape<16, 16, 32, float8_t, bfloat8_t, float>(1);
  check_shape<16, 16, 32, bfloat8_fnuz_t, float8_fnuz_t, float>(1);
}

TEST_CASE("32- and 64-bit floats multiply") {
  check_shape<32, 16, 4, float, float, float>(1);
  check_shape<16, 16, 8, xfloat32_t, xfloat32_t, float>(1);
  check_shape<32, 32, 8, double, double, double>(1);
}
