// Hopper's main loop, in each of its widths, clusters and layouts.
#include "products.hpp"

using namespace products;

namespace {

void hopper_or_skip() {
  if (support::device_or_skip().architecture != "sm_90") SKIP("the GPU is not a Hopper");
}

/// Tries every so many of the choices for a few shapes, each of which has several patches.
template <class Input, class LayoutA, class LayoutB, class Output, class LayoutD>
void check_choices(int every) {
  hopper_or_skip();
  int seen = 0;
  for (problem size : {problem{270, 531, 400}, problem{5, 300, 1100}, problem{70, 131, 1}}) {
    for (const gemm_choice& choice : gemm_choices({size.m, size.n, size.k}, matrix_view<Input, LayoutA>(nullptr, 0),
                                                  matrix_view<Input, LayoutB>(nullptr, 0))) {
      if (choice.path != gemm_path::hopper || seen++ % every != 0) continue;
      size.choice = choice;
      size.has_workspace = true;
      CHECK(check_gemm<default_tiles, Input, LayoutA, LayoutB, Output, LayoutD>(size) == gemm_path::hopper);
    }
  }
  CHECK(seen > 30);
}

}  // namespace

TEST_CASE("16-bit operands, along K and across it") {
  check_choices<bfloat16_t, row_major, col_major, float16_t, row_major>(5);
  check_choices<float16_t, col_major, row_major, float16_t, col_major>(3);
}

TEST_CASE("bytes") {
  check_choices<int8_t, row_major, col_major, int, row_major>(7);
  check_choices<float8_t, row_major, col_major, float16_t, row_major>(7);
}

TEST_CASE("a block does several pieces of work, and the last round is split") {
  hopper_or_skip();
  const auto check = check_gemm<default_tiles, bfloat16_t, row_major, col_major, float16_t, row_major>;
  CHECK(check({2049, 3001, 70}) == gemm_path::hopper);
  CHECK(check({1100, 1300, 320, true, {gemm_path::hopper, 64, 80, 2, 1, 3}, true}) == gemm_path::hopper);
  CHECK(check({70, 131, 0}) == gemm_path::wave_level);
}
