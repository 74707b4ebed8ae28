// A product behind a branch and in a loop, in a kernel that has begun as gfx1250 needs only if BEGUN is defined.
#include <mfmafrag/mfmafrag.hpp>

using namespace mfmafrag;

__global__ void multiply(const float16_t* inputs, float* d, int k) {
#ifdef BEGUN
  this_wave::begin_kernel();
#endif
  if (d == nullptr) return;
  fragment<matrix_a, 16, 16, 32, float16_t, row_major> a;
  fragment<accumulator, 16, 16, 32, float, row_major> sum = {};
  for (int i = 0; i < k; i += 32) {
    load_matrix_sync(a, inputs + i, k);
    mma_sync(sum, a, apply_transpose(a), sum);
  }
  store_matrix_sync(d, sum, 16);
}
