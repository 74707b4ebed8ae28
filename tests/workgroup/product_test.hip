// workgroup_product in kernels of a user's own.
#include "products.hpp"

using namespace products;

namespace {

using int8_rows = matrix_view<int8_t, row_major>;

/// D = A B + A B, by two calls on the same storage, in a block of two dimensions.
__global__ void multiply_twice(int8_rows a, int8_rows b, int k, int* d) {
  using product_type = workgroup_product<int8_rows, int8_rows, fixed_tiles<64, 64, 64, 32, 32>>;
  __shared__ product_type::storage shared;
  product_type product;
  MFMAFRAG_NO_UNROLL
  for (int i = 0; i < 2; ++i) product.multiply(shared, a, b, bounds(64, 64), k);
  product.for_each_fragment(
      [&](const auto& sums, int row, int col) { store_matrix_sync(d + row * 64 + col, sums, 64, mem_row_major); });
}

/// Eight waves with two pieces of A each, which on CDNA take turns.
using turning_tiles = fixed_tiles<128, 64, 64, 64, 16>;
constexpr int block_of_k = 128;

/// D = the sum over the blocks of K of (block + 1) A B, where row i of A is row `order[i]` of `a`.
template <class Tiles, class LayoutB>
__global__ void __launch_bounds__(512)
    scale_blocks(int8_rows a, const int* order, matrix_view<int8_t, LayoutB> b, bounds part, int k, int* d) {
  using product_type = workgroup_product<int8_rows, matrix_view<int8_t, LayoutB>, Tiles>;
  __shared__ typename product_type::storage shared;
  product_type product;
  using sums_type = typename product_type::sum_fragment;
  sums_type totals[product_type::fragments] = {};
  const auto row = [&](int i) { return aligned_to<16>(a.from(order[i], 0).data); };
  product.multiply(shared, row, b, part, k, after_each_block<block_of_k>([&](int block) {
                     product.for_each_fragment([&](sums_type& sums, int /*row*/, int /*col*/, int index) {
                       totals[index] += sums * (block + 1);
                       fill_fragment(sums, 0);
                     });
                   }));
  product.for_each_fragment([&](const sums_type& /*sums*/, int top, int left, int index) {
    store_matrix_sync(d + top * part.cols + left, totals[index], part.cols, mem_row_major,
                      bounds(part.rows - top, part.cols - left));
  });
}

template <class Tiles, class LayoutB>
void check_scaled_blocks(int m, int n, int k) {
  const int threads = Tiles::sizes({}, {}).waves() * support::device_or_skip().wave_size;
  const support::matrix a = small_integers(m, k, 1), b = small_integers(k, n, 2);
  support::matrix order(1, m), scaled(m, k);
  for (int i = 0; i < m; ++i) {
    order(0, i) = (7 * i + 3) % m;
    for (int j = 0; j < k; ++j)
      scaled(i, j) = a((7 * i + 3) % m, j) * (j / block_of_k + 1);  // NOLINT(*-integer-division)
  }
  const support::device_matrix<int8_t> device_a(a, place(mem_row_major, m, k, true)),
      device_b(b, place(layout_of<LayoutB>, k, n, true));
  const support::device_matrix<int> device_order(order), d(m, n);
  hipLaunchKernelGGL((scale_blocks<Tiles, LayoutB>), dim3(1), dim3(threads), 0, nullptr, view_of<row_major>(device_a),
                     device_order.data(), view_of<LayoutB>(device_b), bounds(m, n), k, d.data());
  CAPTURE(m, n, k);
  CHECK(support::mismatches(d.to_host(), support::reference_gemm(scaled, b, {m, n})) == "");
}

/// How much of K the main loop takes of a tile that has `count` rows of A.
template <class Layout>
__global__ void reach_of(const float16_t* a, int count, int k, int* reach) {
  using tile = shared_tile<fragment<matrix_a, 32, 32, 32, float16_t, Layout>, 64, 32>;
  *reach = rows_of(matrix_view<const float16_t, Layout>(a, 1024), count).template feed<64, tile>(0).reach(k);
}

}  // namespace

TEST_CASE("a kernel of the user's own adds products") {
  const int wave_size = support::device_or_skip().wave_size;
  const support::matrix a = small_integers(64, 208, 1), b = small_integers(208, 64, 2);
  const support::device_matrix<int8_t> device_a(a), device_b(b);
  const support::device_matrix<int> device_d(64, 64);
  hipLaunchKernelGGL(multiply_twice, dim3(1), dim3(16, wave_size / 4), 0, nullptr, view_of<row_major>(device_a),
                     view_of<row_major>(device_b), 208, device_d.data());
  CHECK(support::mismatches(device_d.to_host(), support::reference_gemm(a, b, {64, 64}, 2)) == "");
}

TEST_CASE("rows may be gathered, and a function sees each block of K") {
  for (const int k : {1, 64, 128, 320, 389}) {
    check_scaled_blocks<turning_tiles, col_major>(k % 128 + 1, 64, k);
    check_scaled_blocks<fixed_tiles<32, 64, 32, 16, 32, 3>, row_major>(29, k % 64 + 1, k);
  }
}

TEST_CASE("turns multiply any sizes") {
  support::device_or_skip();
  support::random_numbers random(13);
  const auto size = [&](int most) { return static_cast<int>(random.integer(1, most)); };
  for (int trial = 0; trial < 6; ++trial) {
    check_gemm<turning_tiles, float16_t, col_major, col_major, float, row_major>(
        {size(200), size(100), size(400), trial > 0});
  }
}

TEST_CASE("a tile at an edge stays in the main loop until the end of K") {
  support::device_or_skip();
  const support::device_buffer<float16_t> a(8);
  const support::device_buffer<int> reach(1);
  const auto reached = [&](auto kernel, int count, int k) {
    hipLaunchKernelGGL(kernel, dim3(1), dim3(1), 0, nullptr, static_cast<const float16_t*>(a.data()), count, k,
                       reach.data());
    return reach.to_host()[0];
  };
  CHECK(reached(reach_of<row_major>, 5, 1000) == 992);
  CHECK(reached(reach_of<row_major>, 5, 1024) == 1024);
  CHECK(reached(reach_of<col_major>, 40, 1024) == 1024);
  CHECK(reached(reach_of<col_major>, 5, 1024) == 992);  // Its last chunks would read past the matrix.
}
