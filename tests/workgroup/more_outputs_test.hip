// The other kinds of output, in the other forms of product.
#include "outputs.hpp"

using namespace outputs;

TEST_CASE("groups are gated, into either layout") {
  support::device_or_skip();
  check_groups<gated_case<view_case<float16_t>>>({70, 274, 136}, false, false);
  check_groups<gated_case<view_case<float16_t>>>({70, 274, 136}, true, true);
  check_groups<gated_case<view_case<float16_t, col_major>>, dense_operands<float16_t>, fixed_tiles<32, 32, 32, 16, 32>>(
      {70, 50, 136}, true, true);
}

TEST_CASE("blocks of int8 have their scales, and the last may be short") {
  support::device_or_skip();
  check_batches<quantized_case<32, int8_t>>(2, {37, 141, 136});
  check_batches<quantized_case<32, int8_t>>(1, {3, 33, 8, /*aligned=*/false});
}

TEST_CASE("MX gets the bytes that the host would give it") {
  support::device_or_skip();
  check_groups<gated_case<mx_case<float4_e2m1_t>>>({70, 320, 136}, false, true);
  check_groups<gated_case<mx_case<float4_e2m1_t>>>({20, 64, 24, /*aligned=*/false}, false, false);
}

TEST_CASE("only the rows of groups are summed, each to its own place") {
  support::device_or_skip();
  check_groups<row_sums_case<16>>({50, 1100, 24}, true, true, 23);
}
