// A target that the library does not know. Each barrier here follows writes to LDS, some in the loop's last trip.
#define MFMAFRAG_SOFTWARE_FALLBACK
#include <mfmafrag/gemm.hpp>

using namespace mfmafrag;

gemm_status multiply(int size, matrix_view<const float16_t, row_major> a, matrix_view<float, row_major> d) {
  return gemm<fixed_tiles<32, 32, 16, 16, 16>>(size, size, size, a, a, d);
}

__global__ void rotate(float* values, int turns) {
  __shared__ float shared[2][256];
  shared[0][threadIdx.x] = values[threadIdx.x];
  for (int i = 0; i < turns; ++i) {
    synchronize_workgroup();
    shared[(i + 1) % 2][threadIdx.x] = values[threadIdx.x] = shared[i % 2][(threadIdx.x + 100) % 256];
  }
}
