// A tile with two readers gives both the same matrix, and chained products read it along either axis.
#include "tiles.hpp"

using namespace tile_tests;

namespace {

template <class Tile, class T = typename Tile::element_type>
__global__ void read_twice(const T* in, int ld, T* first, T* second) {
  static_assert(bank_conflict_degree<typename Tile::fragment_type, Tile> == 1);
  static_assert(bank_conflict_degree<typename Tile::second_fragment_type, Tile> == 1);
  __shared__ Tile tile;
  finish_copies(start_copy<threads>(tile, aligned_to<16>(in), ld));
  wait_for_copies();
  write_out<typename Tile::fragment_type>(tile, first);
  write_out<typename Tile::second_fragment_type>(tile, second);
}

template <class First, class Second, int Rows, int Cols>
void check_readers() {
  using T = typename First::element_type;
  constexpr bool by_rows = std::is_same_v<typename First::layout_type, row_major>;
  const dim3 shape = block();
  const support::matrix values = support::random_matrix<T>(Rows, Cols, Rows + Cols, 1, 127);
  const support::device_matrix<T> in(values, {by_rows ? support::order::row_major : support::order::col_major});
  const support::device_matrix<T> first(Rows, Cols), second(Rows, Cols);
  hipLaunchKernelGGL((read_twice<shared_tile<First, Rows, Cols, Second>>), dim3(1), shape, 0, nullptr, in.data(),
                     in.leading_dimension(), first.data(), second.data());
  CAPTURE(Rows, Cols, sizeof(T), by_rows);
  CHECK(support::mismatches(first.to_host(), values) == "");
  CHECK(support::mismatches(second.to_host(), values) == "");
}

constexpr int side = 64;

/// X X X, with one tile as every A and every B.
template <class Schedule, bool AsA>
__global__ void __launch_bounds__(threads) cube(const float16_t* in, float* out) {
  using a_type = a_fragment<float16_t, row_major, side, side, Schedule>;
  using b_type = b_fragment<float16_t, row_major, side, side, Schedule>;
  using sums = fragment<accumulator, side, side, side, float, row_major, Schedule>;
  __shared__ shared_tile<a_type, side, side, b_type> tile;
  finish_copies(start_copy<threads>(tile, aligned_to<16>(in), side));
  wait_for_copies();
  a_type a;
  b_type b;
  load_matrix_sync(a, tile, 0, 0);
  load_matrix_sync(b, tile, 0, 0);
  sums square = {};
  mma_sync(square, a, b, square);
  if constexpr (AsA) {
    a = apply_fragment<a_type>(square);
  } else {
    b = apply_fragment<b_type>(square);
  }
  sums result = {};
  mma_sync(result, a, b, result);
  if (threadIdx.y == 0) store_matrix_sync(out, result, side);
}

void check_cube(void (*kernel)(const float16_t*, float*)) {
  const dim3 shape = block();
  const support::matrix values = support::random_matrix<int>(side, side, 7, -3, 3), zero(side, side);
  const support::device_matrix<float16_t> in(values);
  const support::device_matrix<float> out(side, side);
  hipLaunchKernelGGL(kernel, dim3(1), shape, 0, nullptr, in.data(), out.data());
  const support::matrix square = support::reference_gemm(values, values, zero);
  CHECK(support::mismatches(out.to_host(), support::reference_gemm(square, values, zero)) == "");
}

}  // namespace

TEST_CASE("two readers along one axis") {
  check_readers<a_fragment<float16_t, row_major, 64, 32>, a_fragment<float16_t, row_major, 16, 32>, 64, 128>();
  check_readers<b_fragment<float16_t, col_major, 16, 16>, b_fragment<float16_t, col_major, 32, 64>, 64, 96>();
}

TEST_CASE("two readers along different axes") {
  check_readers<a_fragment<float16_t, row_major, 32, 32>, b_fragment<float16_t, row_major, 64, 32>, 64, 128>();
  check_readers<a_fragment<std::int8_t, col_major, 32, 32>, b_fragment<std::int8_t, col_major, 16, 32>, 64, 32>();
  check_readers<b_fragment<float, row_major, 32, 16>, a_fragment<float, row_major, 16, 16>, 32, 64>();
}

TEST_CASE("a chain of products reads one tile as A and as B") {
  check_cube(cube<fragment_scheduler::chained_as_a_from_tiles, true>);
  check_cube(cube<fragment_scheduler::chained_as_b_from_tiles, false>);
}
