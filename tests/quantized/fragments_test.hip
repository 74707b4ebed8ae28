// Loads that dequantise, and the product of 8-bit and 4-bit integers.
#include "operands.hpp"

using namespace quantized;

namespace {

/// Each block copies one fragment of the values, with a row for each line.
template <class Fragment, class View>
__global__ void copy_values(View view, int lines, int k, float* out) {
  constexpr bool is_a = View::layout == mem_row_major;
  const int row = blockIdx.x * Fragment::rows, col = blockIdx.y * Fragment::cols;
  const bounds part((is_a ? lines : k) - row, (is_a ? k : lines) - col);
  Fragment values;
  if (part.rows >= int{Fragment::rows} && part.cols >= int{Fragment::cols}) {
    load_matrix_sync(values, view.from(row, col));
  } else {
    load_matrix_sync(values, view.from(row, col), part);
  }
  const int ld = is_a ? gridDim.y * Fragment::cols : gridDim.x * Fragment::rows;
  store_matrix_sync(matrix_view<float, typename Fragment::layout_type>(out, ld).from(row, col), values);
}

/// Beyond the matrix, and in a last fragment that is all outside it, the values are zero.
template <class Fragment, class Make>
void check_load(Make make) {
  const int wave_size = support::device_or_skip().wave_size;
  constexpr bool is_a = std::is_same_v<typename Fragment::layout_type, row_major>;
  constexpr int lines = 75, k = 330, height = is_a ? Fragment::rows : Fragment::cols, depth = Fragment::k;
  constexpr int down = lines / height + 2, along = k / depth + 1;
  const auto source = make(extent{lines, k, 1, 6});
  const support::device_matrix<float> out(down * height, along * depth);
  const auto kernel = copy_values<Fragment, decltype(source.view)>;
  hipLaunchKernelGGL(kernel, is_a ? dim3(down, along) : dim3(along, down), dim3(wave_size), 0, nullptr, source.view,
                     lines, k, out.data());
  matrix expected(out.rows(), out.columns());
  for (int i = 0; i < lines; ++i) {
    for (int j = 0; j < k; ++j)
      expected(i, j) = convert_value<float>(convert_value<typename Fragment::element_type>(source.values(i, j)));
  }
  CHECK(support::mismatches(out.to_host(), expected) == "");
}

template <int K, class A, class B>
__global__ void multiply(A a, B b, int* out) {
  fragment<matrix_a, 16, 32, K, typename A::element_type, row_major> left;
  fragment<matrix_b, 16, 32, K, typename B::element_type, col_major> right;
  fragment<accumulator, 16, 32, K, int, row_major> sums = {};
  load_matrix_sync(left, a);
  load_matrix_sync(right, b);
  mma_sync(sums, left, right, sums);
  store_matrix_sync(out, sums, 32);
}

template <int K, class A, class B>
void check_product() {
  const int wave_size = support::device_or_skip().wave_size;
  const auto a = plain<A, row_major>({16, K});
  const auto b = plain<B, col_major>({32, K, 1, 0, 2});
  const support::device_matrix<int> out(16, 32);
  const auto kernel = multiply<K, decltype(a.view), decltype(b.view)>;
  hipLaunchKernelGGL(kernel, dim3(1), dim3(wave_size), 0, nullptr, a.view, b.view, out.data());
  CHECK(support::mismatches(out.to_host(),
                            support::reference_gemm(a.values, support::transposed(b.values), {16, 32})) == "");
}

}  // namespace

TEST_CASE("a load applies each block's scale and zero point") {
  check_load<fragment<matrix_b, 16, 32, 128, float16_t, col_major>>(
      with_blocks<uint4_t, col_major, 1, 32, float16_t, true>);
  check_load<fragment<matrix_b, 16, 16, 32, bfloat16_t, col_major>>(
      with_blocks<uint4_t, col_major, 1, 128, bfloat16_t, true, col_major>);
  check_load<fragment<matrix_a, 48, 16, 64, bfloat16_t, row_major>>(
      with_blocks<uint8_t, row_major, 1, whole_side, float, true>);
  check_load<fragment<matrix_a, 8, 16, 16, float, row_major>>(with_blocks<uint4_t, row_major, 4, 8, float, true>);
  check_load<fragment<matrix_b, 16, 32, 64, float16_t, col_major>>(with_blocks<float8_t, col_major, 64, 128>);
}

TEST_CASE("8-bit integers multiply 4-bit ones") {
  check_product<128, int8_t, int4_t>();
  check_product<64, uint8_t, uint4_t>();
  check_product<32, int4_t, uint8_t>();
}
