// Outputs on Hopper, with so many tiles that each block stores one while it multiplies the next.
#include "hopper_choices.hpp"
#include "outputs.hpp"

using namespace outputs;

TEST_CASE("the copy engine stores gated results, up to every edge") {
  hopper_or_skip();
  check_batches<gated_case<view_case<bfloat16_t>>>(1, {2056, 4368, 72}, 37);
  check_batches<gated_case<view_case<bfloat16_t>>>(3, {130, 518, 200}, 2);
  check_batches<epilogue_case<gated_case<view_case<float16_t, col_major>>>>(2, {136, 528, 200}, 3);
}

TEST_CASE("a block quantises and sums tile after tile") {
  hopper_or_skip();
  check_batches<gated_case<quantized_case<128, float8_t>>>(1, {2056, 4368, 72}, 3);
  check_batches<beside_case<view_case<bfloat16_t>, row_sums_case<64>>>(1, {2056, 4368, 72}, 7);
  check_batches<quantized_case<128, int8_t>>(2, {130, 520, 200}, 1);
}
