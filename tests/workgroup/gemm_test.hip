// gemm against a reference.
#include "products.hpp"

using namespace products;

namespace {

struct dequantize {
  template <class Sums>
  __device__ auto operator()(const Sums& sums, int /*row*/, int /*col*/, bounds /*part*/) const {
    return map_elements([](int sum) { return static_cast<float>(sum) / 4; }, sums);
  }
};

using small_tiles = fixed_tiles<64, 64, 64, 16, 32, 3>;

template <instruction_set Family>
indexing::coordinate tile_of(int block, indexing::coordinate tiles, bool blocks_stay = false) {
  const tile_order order({"", Family, 64}, tiles.col, blocks_stay);
  return order.tile_of(tile_order::number_for<Family>(block, tiles.row * tiles.col), tiles.row,
                       indexing::divisor(order.rows_left(tiles.row)));
}

}  // namespace

TEST_CASE("each tuned tile multiplies whole tiles, edges and a ragged K") {
  support::device_or_skip();
  const auto check = check_gemm<default_tiles, float16_t, col_major, row_major, float16_t, row_major>;
  int tiles = 0;
  for (const gemm_choice& choice :
       gemm_choices<wave_level_tiles>({261, 256, 203}, matrix_view<float16_t, col_major>(nullptr, 0),
                                      matrix_view<float16_t, row_major>(nullptr, 0))) {
    if (choice.splits > 1) continue;
    CHECK(check({choice.tile_m + 5, choice.tile_n, 203, true, choice}) == gemm_path::wave_level);
    ++tiles;
  }
  CHECK(tiles >= 3);
  CHECK(check({70, 131, 67, false}) == gemm_path::wave_level);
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
  for (const auto place_of :
       {tile_of<instruction_set::cdna3>, tile_of<instruction_set::rdna4>, tile_of<instruction_set::sm90>}) {
    for (const indexing::coordinate tiles : {indexing::coordinate{1, 1}, {3, 5}, {17, 16}, {1, 300}, {37, 29}}) {
      support::matrix blocks(tiles.row, tiles.col);
      for (int block = 0; block < tiles.row * tiles.col; ++block) {
        const indexing::coordinate tile = place_of(block, tiles, tiles.row % 2 != 0 && tiles.col > 16);
        REQUIRE((tile.row < tiles.row && tile.col < tiles.col));
        ++blocks(tile.row, tile.col);
      }
      CHECK(support::mismatches(blocks, {tiles.row, tiles.col, 1}) == "");
    }
  }
  for (int block = 0; block < 256; block += 8) {  // The first chiplet's first 32.
    const indexing::coordinate tile = tile_of<instruction_set::cdna3>(block, {32, 32});
    CHECK((tile.row < 4 && tile.col < 8));
  }
}

TEST_CASE("a divisor gives the exact quotient") {
  support::random_numbers random(5);
  constexpr unsigned most = INT32_MAX;
  for (int trial = 0; trial < 2000; ++trial) {
    const auto by = static_cast<unsigned>(trial < 100 ? trial + 1 : random.integer(1, most >> trial % 31));
    const unsigned multiple = most / by * by;
    for (const unsigned number : {0U, by - 1, by, multiple - 1, multiple, most})
      REQUIRE(number / indexing::divisor(by) == number / by);
  }
}
