// A kernel that goes through most of the API with each of HIP's half types. It is only compiled: by hipRTC,
// under PyTorch's flags and under each language standard.
#include <rocwmma/rocwmma_transforms.hpp>

#ifdef ALL_HEADERS
#include ALL_HEADERS
#endif

using namespace rocwmma;

template <class T>
ROCWMMA_DEVICE void square(T* data) {
  fragment<matrix_a, 16, 16, 16, T, row_major> a;
  fragment<accumulator, 16, 16, 16, T> sum;
  load_matrix_sync(a, data, 16);
  fill_fragment(sum, 0.5);
  mma_sync(sum, a, apply_transpose(a), sum);
  a = apply_fragment<decltype(a)>(sum);
  a.x[0] = convert<T>(convert<float>(a.x[0] + a.x[1]) * 2);
  store_matrix_sync(data, apply_data_layout<col_major>(a), 16);
}

extern "C" ROCWMMA_KERNEL void square_each(float16_t* a, hfloat16_t* b, bfloat16_t* c) {
  square(a);
  square(b);
  square(c);
}
