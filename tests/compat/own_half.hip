// With HIP_NO_HALF a program defines hfloat16_t, and what belongs to __half, itself. It is only compiled.
#define HIP_NO_HALF
#include <rocwmma/internal/types.hpp>

namespace rocwmma {
using hfloat16_t = float16_t;
}

#include <rocwmma/rocwmma_transforms.hpp>

template <>
struct std::numeric_limits<__half> {};

using namespace rocwmma;
static_assert(ROCWMMA_NO_HALF && is_same_v<hfloat16_t, _Float16>);

__global__ void square(hfloat16_t* data) {
  fragment<matrix_a, 16, 16, 16, hfloat16_t, row_major> a;
  fragment<accumulator, 16, 16, 16, hfloat16_t> sum = {};
  load_matrix_sync(a, data, 16);
  mma_sync(sum, a, apply_transpose(a), sum);
  store_matrix_sync(data, sum, 16, mem_row_major);
}
