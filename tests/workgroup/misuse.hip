// Each macro selects an epilogue that must not compile.
#include <mfmafrag/gemm.hpp>
#include <mfmafrag/mfmafrag.hpp>

using namespace mfmafrag;

struct other_shape {
  template <class Sums>
  __device__ auto operator()(const Sums& sums, int /*row*/, int /*col*/, bounds /*part*/) const {
#if defined(RETURNS_VECTOR)
    return row_sum(sums);
#elif defined(RETURNS_SLICE)
    return get_slice<16, 16>(sums, 0, 0);
#else
    return sums;
#endif
  }
};

gemm_status launch(matrix_view<float16_t, row_major> matrix, matrix_view<float, row_major> d) {
  return gemm<fixed_tiles<32, 32, 16, 32, 32>>(32, 32, 32, matrix, matrix, d, other_shape());
}
