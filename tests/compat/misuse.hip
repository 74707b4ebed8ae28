// What rocWMMA 1's functions refuse.
#include <rocwmma/rocwmma_coop.hpp>
#include <rocwmma/rocwmma_transforms.hpp>

using namespace rocwmma;

__global__ void misuse(float* data) {
#if defined(NO_LAYOUT)
  fragment<accumulator, 16, 16, 16, float> frag;
#elif defined(SCHEDULER)
  fragment<accumulator, 16, 16, 16, float, row_major, fragment_scheduler::coop_row_major_2d<64, 2> > frag;
#else
  fragment<accumulator, 16, 16, 16, float, row_major> frag;
#endif
  load_matrix_coop_sync<2>(frag, data, 16, threadIdx.y);
#ifdef TRANSPOSED_SUMS
  store_matrix_coop_sync<2>(data, applyTranspose(frag), 16, threadIdx.y);
#endif
}
