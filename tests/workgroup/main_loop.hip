// The tuned kernel, for check_main_loop.py: once with both operands adjacent along K, and once with neither.
#include <mfmafrag/gemm.hpp>

using namespace mfmafrag;

#ifndef INPUT
#define INPUT float16_t
#define OUTPUT float16_t
#endif

gemm_status adjacent(int size, matrix_view<const INPUT, row_major> a, matrix_view<const INPUT, col_major> b,
                     matrix_view<OUTPUT, row_major> d) {
  return gemm(size, size, size, a, b, d);
}

gemm_status strided(int size, matrix_view<const INPUT, col_major> a, matrix_view<const INPUT, row_major> b,
                    matrix_view<OUTPUT, row_major> d) {
  return gemm(size, size, size, a, b, d);
}
