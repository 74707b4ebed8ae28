// The tuned kernels, for check_main_loop.py: once with both operands adjacent along K, and once with neither and a
// costly epilogue.
#include <mfmafrag/gemm.hpp>
#include <mfmafrag/vector.hpp>

using namespace mfmafrag;

#ifndef INPUT
#define INPUT float16_t
#define OUTPUT float16_t
#endif

struct bias_and_gelu {
  const float* bias;

  template <class Sums>
  __device__ auto operator()(const Sums& sums, int /*row*/, int col, bounds part) const {
    per_col<Sums, float> offsets;
    load_vector(offsets, bias + col, part.cols);
    const auto gelu = [](auto sum, float offset) {
      const float x = static_cast<float>(sum) + offset;
      return x / (1 + __expf(-1.5957691F * (x + 0.044715F * x * x * x)));
    };
    return map_elements(gelu, sums, offsets);
  }
};

gemm_status adjacent(int size, matrix_view<const INPUT, row_major> a, matrix_view<const INPUT, col_major> b,
                     matrix_view<OUTPUT, row_major> d) {
  return gemm(size, size, size, a, b, d);
}

gemm_status strided(int size, matrix_view<const INPUT, col_major> a, matrix_view<const INPUT, row_major> b,
                    matrix_view<OUTPUT, row_major> d, const float* bias) {
  return gemm(size, size, size, a, b, d, bias_and_gelu{bias});
}
