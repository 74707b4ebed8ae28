// A product of each length, whose sums are read at once.
#ifdef __clang_analyzer__  // clang-tidy does not optimise, which this target refuses.
#define MFMAFRAG_TRUST_COMPILER
#endif

#include <mfmafrag/mfmafrag.hpp>

using namespace mfmafrag;

template <class T, class Sum, unsigned Size, class Schedule = fragment_scheduler::default_schedule>
__global__ void square_product(const T* a, const T* b, Sum* d) {
  fragment<matrix_a, Size, Size, 16, T, row_major, Schedule> left;
  fragment<matrix_b, Size, Size, 16, T, col_major, Schedule> right;
  fragment<accumulator, Size, Size, 16, Sum, row_major, Schedule> sums = {};
  load_matrix_sync(left, a, 16);
  load_matrix_sync(right, b, 16);
  mma_sync(sums, left, right, sums);
  store_matrix_sync(d, sums * sums, Size);
}

template __global__ void square_product<float16_t, float, 16>(const float16_t*, const float16_t*, float*);
template __global__ void square_product<int8_t, int, 32, fragment_scheduler::block_32x32>(const int8_t*, const int8_t*,
                                                                                          int*);
template __global__ void square_product<double, double, 16>(const double*, const double*, double*);
