// K cut into parts, the workspace, and the choice of tiles.
#include "products.hpp"

using namespace products;

namespace {

using small_tiles = fixed_tiles<32, 64, 32, 32, 32>;
using rows = matrix_view<bfloat16_t, row_major>;
using columns = matrix_view<bfloat16_t, col_major>;

constexpr gemm_choice cut_into(int splits) { return {gemm_path::wave_level, 32, 64, 1, 1, splits}; }

}  // namespace

TEST_CASE("the epilogue sees whole sums, however K is cut") {
  support::device_or_skip();
  const auto check = check_gemm<small_tiles, bfloat16_t, row_major, col_major, float, row_major>;
  support::random_numbers random(14);
  const auto size = [&](int most) { return static_cast<int>(random.integer(1, most)); };
  for (int trial = 0; trial < 6; ++trial)
    check({size(100), size(200), size(900), trial > 0, cut_into(1 + size(5)), true});
  check({17, 20, 5000, true, cut_into(40), true});  // Several waves add each fragment's parts.
  check({17, 20, 600, true, {}, true});
}

TEST_CASE("a split product is the same from run to run, and needs all of its workspace") {
  support::device_or_skip();
  constexpr int m = 20, n = 40, k = 1500;
  const support::device_matrix<bfloat16_t> a(support::random_matrix<bfloat16_t>(m, k, 1)),
      b(support::random_matrix<bfloat16_t>(k, n, 2), {support::order::col_major});
  const std::size_t bytes =
      gemm_workspace_size<small_tiles>({m, n, k}, rows(nullptr, 0), columns(nullptr, 0), cut_into(6));
  REQUIRE(bytes > 0);
  const workspace scratch(bytes);
  const support::device_matrix<float> first(m, n), second(m, n);
  const auto launch = [&](const support::device_matrix<float>& d, const gemm_options& options) {
    return gemm<small_tiles>(m, n, k, view_of<row_major>(a), view_of<col_major>(b), view_of<row_major>(d),
                             add_position{m, n}, nullptr, options);
  };
  const gemm_options enough = scratch.options(cut_into(6));
  support::check(launch(first, enough).error);
  support::check(launch(second, enough).error);
  CHECK(support::mismatches(first.to_host(), second.to_host()) == "");

  const auto reason_for = [&](const gemm_options& options) -> std::string { return launch(first, options).reason; };
  CHECK(reason_for({enough.workspace, bytes - 1, cut_into(6)}) ==
        "the workspace is smaller than gemm_workspace_size says");
  CHECK(reason_for({nullptr, 0, cut_into(6)}) == "the choice cuts K, so it needs a workspace");
}

TEST_CASE("a workspace and a choice for the largest m serve every smaller one") {
  support::device_or_skip();
  constexpr int most = 128, n = 40, k = 700;
  for (const gemm_choice& choice : {gemm_choice(), cut_into(3)}) {
    for (const int m : {1, 33, 96, most})
      check_gemm<small_tiles, bfloat16_t, row_major, col_major, float, row_major>({m, n, k, true, choice, true, most});
  }
}

template <class T>
using offers_for =
    library_kernels::wave_offers_for<product_traits<matrix_view<T, row_major>, matrix_view<T, col_major>>,
                                     default_tiles>;

TEST_CASE("on any card, no smaller product needs more workspace") {
  for (const char* const gpu : {"gfx942", "gfx1201", "sm_90"})
    check_smaller_products<offers_for<bfloat16_t>>(find_target(gpu));
}

TEST_CASE("a product with few rows keeps half of an AMD card's compute units busy") {
  struct card {
    const char* target;
    int units;  // An RX 9070 XT has 32 workgroup processors of two compute units each.
  };
  support::random_numbers random(5);
  for (const card each : {card{"gfx942", 304}, card{"gfx950", 256}, card{"gfx1201", 32}}) {
    for (int trial = 0; trial < 200; ++trial) {
      const auto draw = [&](int least, int most) { return static_cast<int>(random.integer(least, most)); };
      const library_kernels::gemm_shape shape = {draw(1, 96), 256 * draw(5, 112), 512 * draw(7, 28), 1, false};
      const library_kernels::gemm_setting setting = {shape, trial % 2 == 0 ? number_format::bf16 : number_format::i8,
                                                     find_target(each.target), each.units};
      const auto chosen = trial % 2 == 0 ? library_kernels::decide<offers_for<bfloat16_t>>(setting, true)
                                         : library_kernels::decide<offers_for<int8_t>>(setting, true);
      const library_kernels::division cut(setting, chosen.offer, chosen.splits);
      CAPTURE(each.target, shape.m, shape.n, shape.k, chosen.offer.tile.row, chosen.splits);
      CHECK(cut.patches + cut.split * (cut.splits - 1) >= each.units / 2);
    }
  }
}
