// A wave_tile on a stream, as in a kernel of the user's: jobs of different lengths, and on Hopper several to a block.
#include <mfmafrag/launch.hpp>
#include <mfmafrag/output.hpp>
#include <mfmafrag/quantized_stream.hpp>
#include <mfmafrag/tile_grid.hpp>

#include <random>

#include <tests/workgroup/products.hpp>

using namespace products;

namespace {

/// All of K, or a whole number of stages, which may be none.
MFMAFRAG_HOST_DEVICE int length_at(int row, int col, int k, tile_sizes sizes) {
  const int kind = (row / sizes.m + 2 * (col / sizes.n)) % 4;
  return kind % 2 == 0 ? k : k / sizes.k / (kind + 1) * sizes.k;
}

template <class T, class Layout>
__device__ auto a_from(const mapped_matrix<T, Layout>& a, output_place at) {
  return rows_of(a.from(at.row, 0));
}
template <class T, class Layout>
__device__ auto b_from(const mapped_matrix<T, Layout>& b, output_place at) {
  return columns_of(b.from(0, at.col));
}
template <class View>
__device__ auto a_from(const View& a, output_place at) {
  return rows_of(a.from(at.row, 0), at.part.rows);
}
template <class View>
__device__ auto b_from(const View& b, output_place at) {
  return columns_of(b.from(0, at.col), at.part.cols);
}

template <class A, class B, class Tiles>
__global__ void __launch_bounds__((wave_tile<A, B, Tiles>::threads))
    multiply(tile_grid tiles, int k, MFMAFRAG_IN_PLACE A a, MFMAFRAG_IN_PLACE B b, matrix_view<float, row_major> d) {
  using tile_sums = wave_tile<A, B, Tiles>;
  const auto describe = [&](int tile) {
    const output_place at = tiles.place(tile);
    return stream_job(length_at(at.row, at.col, k, tile_sums::sizes), a_from(a, at), b_from(b, at));
  };
  kernel_storage<typename tile_sums::stream>().run_jobs(tiles.count(), describe, [&](int tile, auto run) {
    tile_sums sums;
    run([&](auto step, const auto& of_a, const auto& of_b) { return sums.read(step, of_a, of_b); },
        [&](auto step, const auto& operands) { sums.multiply(step, operands); });
    sums.for_each_fragment(
        [&](auto& part, int row, int col) { to_view(d).store(part, tiles.place(tile).from(row, col)); });
  });
}

template <class Tiles, class A, class B>
void check_product(const A& device_a, const B& device_b, const support::matrix& a, const support::matrix& b) {
  using tile_sums = wave_tile<A, B, Tiles>;
  const int m = a.rows(), n = b.columns(), k = b.rows();
  const target gpu = device_target();
  const tile_sizes sizes = tile_sums::sizes_on(gpu);
  const support::device_matrix<float> d(m, n, place(mem_row_major, m, n, true));
  const tile_grid tiles(m, n, sizes, gpu);
  const int blocks = gpu.isa == instruction_set::sm90 ? 2 : blocks_for_jobs(tiles.count());
  support::check(launch_kernel(multiply<A, B, Tiles>,
                               {blocks, tile_sums::threads_on(gpu), tile_sums::stream_bytes_on(gpu)}, nullptr, tiles, k,
                               device_a, device_b, view_of<row_major>(d)));
  support::matrix expected(m, n);
  for (int i = 0; i < m; ++i) {
    for (int j = 0; j < n; ++j) {
      for (int at = length_at(i, j, k, sizes) - 1; at >= 0; --at) expected(i, j) += a(i, at) * b(at, j);
    }
  }
  CAPTURE(m, n, k);
  CHECK(support::mismatches(d.to_host(), expected) == "");
}

template <class T, class LayoutA, class LayoutB, bool Mapped, class Tiles = stream_tiles>
void check_dense(int seed) {
  support::device_or_skip();
  std::mt19937 random(seed);
  for (const int longest : {70, 420}) {
    const int m = 260 + static_cast<int>(random() % 99), n = 260 + static_cast<int>(random() % 99);
    const int k = longest - static_cast<int>(random() % 64);
    const support::matrix a = small_integers(m, k, seed), b = small_integers(k, n, seed + 1);
    const bool aligned = Mapped || longest > 100;
    const support::device_matrix<T> device_a(a, place(layout_of<LayoutA>, m, k, aligned)),
        device_b(b, place(layout_of<LayoutB>, k, n, aligned));
    if constexpr (Mapped) {
      check_product<Tiles>(map_matrix(view_of<LayoutA>(device_a), m, k), map_matrix(view_of<LayoutB>(device_b), k, n),
                           a, b);
    } else {
      check_product<Tiles>(view_of<LayoutA>(device_a), view_of<LayoutB>(device_b), a, b);
    }
  }
}

/// Two products into the same sums, with no barrier of the user's between them.
template <class TileSums, class A, class B>
__global__ void __launch_bounds__(TileSums::threads)
    add_twice(bounds size, int k, A a, B b, matrix_view<float, row_major> d) {
  auto& stream = kernel_storage<typename TileSums::stream>();
  TileSums sums;
  for (int i = 0; i < 2; ++i) sums.add(stream, stream_job(k, rows_of(a, size.rows), columns_of(b, size.cols)));
  store_sums(d, sums, stream, {0, 0, size});
}

using mapped_rows = mapped_matrix<float16_t, row_major>;
using mapped_columns = mapped_matrix<float16_t, col_major>;
using whole_rows = wave_tile<mapped_rows, mapped_columns, fixed_tiles<128, 128, 64, 32, 128>>;

/// On Hopper the stream holds the next job's stages while this one's sums are stored.
__global__ void __launch_bounds__(whole_rows::threads)
    sum_runs(tile_grid tiles, MFMAFRAG_IN_PLACE mapped_rows a, MFMAFRAG_IN_PLACE mapped_columns b,
             matrix_view<float, row_major> d) {
  const auto describe = [&](int tile) {
    return stream_job(a.cols, a_from(a, tiles.place(tile)), b_from(b, tiles.place(tile)));
  };
  auto& stream = kernel_storage<whole_rows::stream>();
  stream.run_jobs(tiles.count(), describe, [&](int tile, auto run) {
    whole_rows sums;
    run([&](auto step, const auto& of_a, const auto& of_b) { return sums.read(step, of_a, of_b); },
        [&](auto step, const auto& operands) { sums.multiply(step, operands); });
    store_sums(run_sums<128>(d), sums, stream, tiles.place(tile));
  });
}

}  // namespace

TEST_CASE("waves that share out K add a second product to the first") {
  support::device_or_skip();
  const target gpu = device_target();
  constexpr int m = 9, n = 16, k = 1100;
  using a_view = matrix_view<float16_t, row_major>;
  using b_view = matrix_view<int8_t, col_major>;
  using tile_sums = wave_tile<a_view, b_view, tuned_tiles<tile_class::deep>>;
  const support::matrix a = small_integers(m, k, 1), b = small_integers(k, n, 2);
  const support::device_matrix<float16_t> device_a(a, place(mem_row_major, m, k, true));
  const support::device_matrix<int8_t> device_b(b, place(mem_col_major, k, n, true));
  const support::device_matrix<float> d(m, n, place(mem_row_major, m, n, true));
  support::check(launch_kernel(add_twice<tile_sums, a_view, b_view>,
                               {1, tile_sums::threads_on(gpu), tile_sums::stream_bytes_on(gpu)}, nullptr, bounds(m, n),
                               k, view_of<row_major>(device_a), view_of<col_major>(device_b), view_of<row_major>(d)));
  support::matrix expected(m, n);
  for (int i = 0; i < m * n * k; ++i) expected(i % m, i / m % n) += 2 * a(i % m, i / m / n) * b(i / m / n, i / m % n);
  CHECK(support::mismatches(d.to_host(), expected) == "");
}

TEST_CASE("an output with a long run leaves the next job's stages alone") {
  support::device_or_skip();
  const target gpu = device_target();
  constexpr int m = 150, n = 200, k = 136;
  const support::matrix a = small_integers(m, k, 1), b = small_integers(k, n, 2);
  const support::device_matrix<float16_t> device_a(a, place(mem_row_major, m, k, true)),
      device_b(b, place(mem_col_major, k, n, true));
  const support::device_matrix<float> d(m, 2, place(mem_row_major, m, 2, true));
  const tile_grid tiles(m, n, whole_rows::sizes_on(gpu), gpu);
  const int blocks = gpu.isa == instruction_set::sm90 ? 1 : blocks_for_jobs(tiles.count());
  support::check(launch_kernel(sum_runs, {blocks, whole_rows::threads_on(gpu), whole_rows::stream_bytes_on(gpu)},
                               nullptr, tiles, map_matrix(view_of<row_major>(device_a), m, k),
                               map_matrix(view_of<col_major>(device_b), k, n), view_of<row_major>(d)));
  support::matrix expected(m, 2);
  for (int i = 0; i < m * n * k; ++i) expected(i % m, i / m % n / 128) += a(i % m, i / m / n) * b(i / m / n, i / m % n);
  CHECK(support::mismatches(d.to_host(), expected) == "");
}

TEST_CASE("mapped matrices in each layout") {
  check_dense<bfloat16_t, row_major, col_major, true>(1);
  check_dense<float16_t, col_major, row_major, true>(2);
}

TEST_CASE("views, aligned or not") { check_dense<float16_t, row_major, row_major, false>(3); }

TEST_CASE("tiles of the user's own") {
  check_dense<float16_t, row_major, col_major, true, fixed_tiles<128, 96, 64, 32, 96, 2>>(4);
  check_dense<float16_t, row_major, col_major, false, fixed_tiles<128, 128, 32, 64, 32, 4>>(5);
}

#ifdef MFMAFRAG_NVIDIA
TEST_CASE("the other types and widths of wgmma") {
  check_dense<int8_t, row_major, col_major, true>(6);
  check_dense<float8_t, row_major, col_major, true>(7);
  check_dense<float16_t, col_major, row_major, false>(8);
  check_dense<bfloat16_t, row_major, col_major, true, fixed_tiles<256, 192, 64, 32, 192, 3>>(9);
  check_dense<bfloat16_t, col_major, row_major, true, fixed_tiles<128, 128, 128, 32, 128, 2>>(10);
}
#endif

TEST_CASE("scales and zero points come with their codes, whether or not they change along K") {
  support::device_or_skip();
  constexpr int m = 70, n = 150, k = 300, group = 64, groups = 5;
  const support::matrix a = small_integers(m, k, 1), codes = support::random_matrix<int>(k, n, 2, 0, 255);
  const support::matrix of_rows = support::random_matrix<int>(m, 1, 3, 1, 3),
                        of_groups = support::random_matrix<int>(groups, n, 4, 1, 3),
                        zeros = support::random_matrix<int>(groups, n, 5, 0, 255);
  support::matrix scaled_a = a, b = codes;
  for (int at = 0; at < k; ++at) {
    for (int i = 0; i < m; ++i) scaled_a(i, at) *= of_rows(i, 0);
    for (int j = 0; j < n; ++j) b(at, j) = (b(at, j) - zeros(at / group, j)) * of_groups(at / group, j);
  }
  const support::device_matrix<float16_t> device_a(a, place(mem_row_major, m, k, true)), device_of_groups(of_groups);
  const support::device_matrix<uint8_t> device_codes(codes, place(mem_col_major, k, n, true)), device_zeros(zeros);
  const support::device_matrix<float> device_of_rows(of_rows);
  const auto of_a = with_scales<1, whole_side>(view_of<row_major>(device_a), view_of<row_major>(device_of_rows));
  const auto of_b = with_scales<group, 1>(view_of<col_major>(device_codes), view_of<row_major>(device_of_groups),
                                          device_zeros.data());
  check_product<fixed_tiles<32, 64, 128, 16, 32>>(of_a, of_b, scaled_a, b);
  check_product<stream_tiles>(of_a, of_b, scaled_a, b);
}

TEST_CASE("map_matrix says why it refuses a matrix") {
  support::device_or_skip();
  const support::device_buffer<float16_t> memory(1024);
  const auto reason = [](const float16_t* data, int ld, int rows, int cols) {
    const char* text = map_matrix(matrix_view<const float16_t, row_major>(data, ld), rows, cols).reason;
    return std::string(text == nullptr ? "" : text);
  };
  CHECK(reason(memory.data(), 16, 4, 12).empty());
  CHECK(reason(memory.data(), 12, 4, 12).find("multiples of 16 bytes") != std::string::npos);
  CHECK(reason(memory.data() + 1, 16, 4, 12).find("multiples of 16 bytes") != std::string::npos);
  CHECK(reason(memory.data(), 8, 4, 12).find("leading dimension") != std::string::npos);
  CHECK(reason(memory.data(), 16, 0, 12).find("a row and a column") != std::string::npos);
  CHECK(reason(nullptr, 16, 4, 12).find("null") != std::string::npos);
}
