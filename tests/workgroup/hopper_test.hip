// Hopper's main loop on 16-bit operands.
#include "hopper_choices.hpp"

using namespace products;

TEST_CASE("16-bit operands, along K and across it") {
  check_choices<bfloat16_t, row_major, col_major, float16_t, row_major>(5);
  check_choices<float16_t, col_major, row_major, float16_t, col_major>(3);
}

TEST_CASE("a block does several jobs, and the last round is split") {
  hopper_or_skip();
  const auto check = check_gemm<default_tiles, bfloat16_t, row_major, col_major, float16_t, row_major>;
  CHECK(check({2049, 3001, 70}) == gemm_path::hopper);
  CHECK(check({1100, 1300, 320, true, {gemm_path::hopper, 64, 80, 2, 1, 3}, true}) == gemm_path::hopper);
  CHECK(check({70, 131, 0}) == gemm_path::wave_level);
}

TEST_CASE("a choice of Hopper's for a large product serves a small one") {
  using rows = matrix_view<float16_t, row_major>;
  using columns = matrix_view<float16_t, col_major>;
  check_smaller_products<library_kernels::hopper_offers<batched_view<rows>, batched_view<columns>>>(
      find_target("sm_90"));
  hopper_or_skip();
  int seen = 0;
  for (const gemm_choice& choice : gemm_choices({1000, 531, 1100}, rows(nullptr, 0), columns(nullptr, 0))) {
    if (choice.path != gemm_path::hopper || seen++ % 29 != 0) continue;
    for (const int m : {1, 65, 129}) {
      CHECK(check_gemm<default_tiles, float16_t, row_major, col_major, float16_t, row_major>(
                {m, 531, 1100, true, choice, true, 1000}) == gemm_path::hopper);
    }
  }
  CHECK(seen > 30);
}
