// Every place where the library moves registers between lanes: loads, changes of layout, reductions and gemm.
#include <mfmafrag/gemm.hpp>
#include <mfmafrag/mfmafrag.hpp>

using namespace mfmafrag;

/// Neighbouring lanes trade the parts of words, and the halves of the wave what each has loaded.
template <class T, class Sum>
__global__ void multiply_across_lines(const T* a, const T* b, Sum* d, unsigned ld) {
  fragment<matrix_a, 32, 32, 32, T, col_major> left;
  fragment<matrix_b, 32, 32, 32, T, row_major> right;
  fragment<accumulator, 32, 32, 32, Sum, row_major> sums = {};
  load_matrix_sync(left, a, ld);
  load_matrix_sync(right, b, ld);
  mma_sync(sums, left, right, sums);
  store_matrix_sync(d, sums, ld);
}

template <class T>
__global__ void transpose_sums(const T* in, float16_t* out) {
  fragment<accumulator, 32, 32, 16, T, row_major> sums;
  load_matrix_sync(sums, in, 32);
  const auto operand = apply_fragment<fragment<matrix_a, 32, 32, 32, float16_t, row_major>>(sums);
  store_matrix_sync(out, operand + operand, 32);
}

template <class T>
__global__ void centre(T* values) {
  fragment<accumulator, 32, 32, 16, T, row_major> sums;
  load_matrix_sync(sums, values, 32);
  store_matrix_sync(values, (sums - row_max(sums)) * (sums - col_sum(sums)) + row_sum(sums), 32);
}

template <auto... Kernels>
const void* const instances[] = {reinterpret_cast<const void*>(Kernels)...};

const void* const* kernels() {
  return instances<multiply_across_lines<float16_t, float>, multiply_across_lines<int8_t, int>, transpose_sums<float>,
                   transpose_sums<float16_t>, centre<float>, centre<int>, centre<double>>;
}

using rows = matrix_view<const float16_t, row_major>;
gemm_status by_rows(int n, rows a, rows b, matrix_view<float, row_major> d) {
  return gemm<fixed_tiles<128, 128, 32, 64, 64>>(n, n, n, a, b, d);
}
