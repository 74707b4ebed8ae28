// The smallest kernel that shows which instruction a target gets.
#include <mfmafrag/mfmafrag.hpp>

using namespace mfmafrag;

__global__ void __launch_bounds__(64) one_tile(const float16_t* a, const float16_t* b, float* d) {
  fragment<matrix_a, 16, 16, 32, float16_t, row_major> left;
  fragment<matrix_b, 16, 16, 32, float16_t, col_major> right;
  fragment<accumulator, 16, 16, 32, float, row_major> sum;
  fill_fragment(sum, 0);
  load_matrix_sync(left, a, 32);
  load_matrix_sync(right, b, 32);
  mma_sync(sum, left, right, sum);
  store_matrix_sync(d, sum, 16);
}
