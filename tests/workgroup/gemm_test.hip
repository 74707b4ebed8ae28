// gemm and workgroup_product against a reference. The inputs are small integers, so a float holds every sum.
#include <mfmafrag/gemm.hpp>
#include <mfmafrag/mfmafrag.hpp>

#include <support/test.hpp>

using namespace mfmafrag;

namespace {

/// Adds a number that tells every element from its neighbours, and from one that the epilogue met twice.
struct add_position {
  int m;
  int n;

  template <class Sums>
  __device__ void operator()(Sums& sums, int row, int col, bounds part) const {
    const int wrong_bounds = part.rows == m - row && part.cols == n - col ? 0 : 100;
    using T = typename Sums::element_type;
    sums = map_with_coordinates(
        [&](T sum, int i, int j) { return sum + T((row + i) % 13 + 3 * ((col + j) % 11) + wrong_bounds); }, sums);
  }
};

struct dequantize {
  template <class Sums>
  __device__ auto operator()(const Sums& sums, int /*row*/, int /*col*/, bounds /*part*/) const {
    return map_elements([](int sum) { return static_cast<float>(sum) / 4; }, sums);
  }
};

struct problem {
  int m;
  int n;
  int k;
  bool aligned = true;  // Whether all rows or columns start on multiples of 16 bytes.
};

support::matrix small_integers(int rows, int cols, int seed) {
  return support::random_matrix<int>(rows, cols, seed, -2, 2);
}

/// Padding and fences are poison, which shows in the result if it is read.
support::placement place(layout_t layout, int rows, int cols, bool aligned) {
  const bool by_rows = layout == mem_row_major;
  const int padding = aligned ? 16 + (-(by_rows ? cols : rows) & 15) : 1;
  return support::fenced(by_rows ? support::order::row_major : support::order::col_major, padding, aligned ? 0 : 1);
}

template <class Layout, class T>
matrix_view<T, Layout> view_of(const support::device_matrix<T>& matrix) {
  return matrix_view<T, Layout>(matrix.data(), matrix.leading_dimension());
}

template <class Layout>
constexpr layout_t layout_of = matrix_view<float, Layout>::layout;

template <class Tiles, class Input, class LayoutA, class LayoutB, class Output, class LayoutD>
gemm_path check_gemm(problem size) {
  const auto [m, n, k, aligned] = size;
  const int stored_k = k == 0 ? 1 : k;
  const support::matrix a = small_integers(m, stored_k, m), b = small_integers(stored_k, n, n);
  const support::device_matrix<Input> device_a(a, place(layout_of<LayoutA>, m, stored_k, aligned));
  const support::device_matrix<Input> device_b(b, place(layout_of<LayoutB>, stored_k, n, aligned));
  const support::device_matrix<Output> device_d(m, n, place(layout_of<LayoutD>, m, n, aligned));
  const gemm_status status = gemm<Tiles>(m, n, k, view_of<LayoutA>(device_a), view_of<LayoutB>(device_b),
                                         view_of<LayoutD>(device_d), add_position{m, n});
  support::check(status.error);

  support::matrix positions(m, n);
  for (int i = 0; i < m; ++i) {
    for (int j = 0; j < n; ++j) positions(i, j) = i % 13 + 3 * (j % 11);
  }
  CAPTURE(size.m, size.n, size.k, size.aligned);
  const support::matrix expected = support::rounded<Output>(support::reference_gemm(a, b, positions, k == 0 ? 0 : 1));
  const double largest = 4.0 * k + 42;  // The epilogue adds up to 42, and rounds too.
  CHECK(support::mismatches(device_d.to_host(), expected,
                            support::exact_sum_tolerance(8 * sizeof(Input), k, largest)) == "");
  return status.path;
}

using small_tiles = fixed_tiles<64, 64, 64, 16, 32, 3>;  // Eight waves, so that on CDNA half of them lag.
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

}  // namespace

TEST_CASE("the tuned tiles multiply whole tiles, edges and a ragged K") {
  support::device_or_skip();
  const auto check = check_gemm<default_tiles, float16_t, col_major, row_major, float16_t, row_major>;
  check({261, 256, 203});
  CHECK(check({256, 259, 67, false}) == gemm_path::wave_level);
}

TEST_CASE("any sizes and leading dimensions work") {
  support::device_or_skip();
  const auto check = check_gemm<small_tiles, bfloat16_t, row_major, col_major, float, col_major>;
  for (const int k : {0, 1, 64, 128, 192, 257}) CHECK(check({64, 64, k}) == gemm_path::wave_level);
  check({1, 1, 1, false});
  support::random_numbers random(8);
  for (int trial = 0; trial < 8; ++trial) {
    const auto size = [&](int most) { return static_cast<int>(random.integer(1, most)); };
    check({size(150), size(150), size(300), trial % 2 == 0});
  }
}

TEST_CASE("a kernel of the user's own adds products") {
  const int wave_size = support::device_or_skip().wave_size;
  const support::matrix a = small_integers(64, 208, 1), b = small_integers(208, 64, 2);
  const support::device_matrix<int8_t> device_a(a), device_b(b);
  const support::device_matrix<int> device_d(64, 64);
  hipLaunchKernelGGL(multiply_twice, dim3(1), dim3(16, wave_size / 4), 0, nullptr, view_of<row_major>(device_a),
                     view_of<row_major>(device_b), 208, device_d.data());
  CHECK(support::mismatches(device_d.to_host(), support::reference_gemm(a, b, {64, 64}, 2)) == "");
}

TEST_CASE("an epilogue may return a fragment of another type") {
  support::device_or_skip();
  const support::matrix a = small_integers(40, 50, 1), b = small_integers(50, 30, 2);
  const support::device_matrix<int8_t> device_a(a), device_b(b, {support::order::col_major});
  const support::device_matrix<float> device_d(40, 30);
  support::check(gemm<fixed_tiles<32, 16, 32, 16, 16>>(40, 30, 50, view_of<row_major>(device_a),
                                                       view_of<col_major>(device_b), view_of<row_major>(device_d),
                                                       dequantize())
                     .error);
  CHECK(support::mismatches(device_d.to_host(), support::reference_gemm(a, b, {40, 30}, 0.25)) == "");
}

TEST_CASE("an empty product launches nothing, and an impossible one is refused") {
  const auto launch = [](int m, int n, int k, unsigned lda, unsigned ldd) {
    const gemm_status status = gemm<small_tiles>(m, n, k, matrix_view<bfloat16_t, row_major>(nullptr, lda),
                                                 matrix_view<bfloat16_t, col_major>(nullptr, 8),
                                                 matrix_view<float, col_major>(nullptr, ldd), add_position{m, n});
    CHECK(status.path == gemm_path::none);
    return status.error == hipSuccess;
  };
  CHECK(launch(0, 8, 8, 8, 8));
  CHECK(launch(8, 0, 8, 8, 8));
  CHECK_FALSE(launch(8, 8, -1, 8, 8));
  CHECK_FALSE(launch(8, 8, 8, 7, 8));
  CHECK_FALSE(launch(8, 8, 8, 8, 7));
  CHECK_FALSE(launch(8, 8, 8, 1U << 29, 8));
}

TEST_CASE("every tile has one block, and a chiplet's blocks share rows and columns") {
  for (const instruction_set isa : {instruction_set::cdna3, instruction_set::rdna4, instruction_set::sm90}) {
    for (const detail::coordinate tiles : {detail::coordinate{1, 1}, {3, 5}, {17, 16}, {1, 300}, {37, 29}}) {
      support::matrix blocks(tiles.row, tiles.col);
      for (int block = 0; block < tiles.row * tiles.col; ++block) {
        const detail::coordinate tile = detail::tile_of_block(detail::family_of(isa).tuning.order, block, tiles);
        REQUIRE((tile.row < tiles.row && tile.col < tiles.col));
        ++blocks(tile.row, tile.col);
      }
      CHECK(support::mismatches(blocks, {tiles.row, tiles.col, 1}) == "");
    }
  }
  for (int block = 0; block < 256; block += 8) {  // The first chiplet's first 32.
    const detail::coordinate tile =
        detail::tile_of_block(detail::family_of(instruction_set::cdna3).tuning.order, block, {32, 32});
    CHECK((tile.row < 4 && tile.col < 8));
  }
}

#ifdef __CUDACC__
TEST_CASE("Hopper takes aligned operands") {
  if (support::device_or_skip().architecture != "sm_90") SKIP("the GPU is not a Hopper");
  const auto check = check_gemm<default_tiles, float16_t, col_major, row_major, float16_t, row_major>;
  for (const int k : {1, 70, 131, 320}) {
    CHECK(check({2049, 3001, k}) == gemm_path::hopper);  // Large tiles, in clusters.
    CHECK(check({70, 131, k}) == gemm_path::hopper);
  }
  CHECK(check({70, 131, 0}) == gemm_path::wave_level);
}
#endif
