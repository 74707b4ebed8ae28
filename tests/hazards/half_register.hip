// A product is narrowed to f16, and used at once.
#include <hip/hip_runtime.h>

#include <mfmafrag/types.hpp>

using namespace mfmafrag;

__global__ void narrow_and_square(const float* in, float16_t* out, float scale) {
  const auto narrow = convert_value<float16_t>(in[threadIdx.x] * scale);
  out[threadIdx.x] = narrow * narrow;
}
