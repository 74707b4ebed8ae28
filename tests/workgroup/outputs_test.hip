// gemm's outputs, in each tile and with K cut.
#include "outputs.hpp"

using namespace outputs;

TEST_CASE("a gate halves the columns") {
  support::device_or_skip();
  check_batches<gated_case<view_case<bfloat16_t>>>(1, {37, 150, 272});
  check_batches<gated_case<view_case<bfloat16_t>>>(2, {5, 66, 40, /*aligned=*/false});
}

TEST_CASE("a gate before blocks of 128 needs a run that is wider than any fragment") {
  support::device_or_skip();
  check_groups<epilogue_case<gated_case<quantized_case<128, float8_t, col_major>>>>({70, 300, 136}, true, true);
}

TEST_CASE("rows are summed beside another result") {
  support::device_or_skip();
  check_batches<beside_case<view_case<float16_t>, row_sums_case<64>>>(2, {35, 150, 136});
}
