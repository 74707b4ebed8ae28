// GPTQ's and AWQ's arrays are read in their own bit order.
#include <mfmafrag/checkpoints.hpp>
#include <mfmafrag/encode.hpp>

#include <catch2/matchers/catch_matchers_string.hpp>
#include <support/test.hpp>

using namespace mfmafrag;
using Catch::Matchers::ContainsSubstring;
using bytes = std::vector<unsigned char>;
using words = std::vector<std::int32_t>;

namespace {

words signed_words(const std::vector<std::uint32_t>& values) { return {values.begin(), values.end()}; }

/// Input i of output j has the code i + j, modulo 16.
void check_codes(const quantized_weights& weights, int k) {
  const std::vector<float> codes = unpack<uint4_t>(weights.codes);
  REQUIRE(codes.size() == static_cast<std::size_t>(k) * 8);
  for (int i = 0; i < k * 8; ++i) CHECK(codes[i] == static_cast<float>((i % k + i / k) % 16));
}

words gptq_codes() {
  return signed_words({0x76543210, 0x87654321, 0x98765432, 0xa9876543, 0xba987654, 0xcba98765, 0xdcba9876, 0xedcba987,
                       0xfedcba98, 0x0fedcba9, 0x10fedcba, 0x210fedcb, 0x3210fedc, 0x43210fed, 0x543210fe, 0x6543210f});
}

}  // namespace

TEST_CASE("GPTQ packs inputs, and its first format stores zero points less one") {
  const words zeros = signed_words({0x76543210, 0xfedcba98});
  const quantized_weights weights =
      from_gptq({16, 8, 8}, gptq_codes(), zeros, {0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1});
  check_codes(weights, 16);
  CHECK(weights.zero_points == bytes{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 0});
  CHECK(from_gptq({16, 8, -1}, gptq_codes(), {0x76543210}, {}, gptq_format::gptq_v2).zero_points ==
        bytes{0, 1, 2, 3, 4, 5, 6, 7});
}

TEST_CASE("GPTQ's 8-bit codes are bytes") {
  const quantized_weights weights =
      from_gptq({4, 4, -1, 8}, signed_words({0xf3020100, 0x07060504, 0, 0x01000000}), {0x7f020100}, {});
  CHECK(weights.codes == bytes{0, 1, 2, 0xf3, 4, 5, 6, 7, 0, 0, 0, 0, 0, 0, 0, 1});
  CHECK(weights.zero_points == bytes{1, 2, 3, 128});
}

TEST_CASE("AWQ packs the even outputs and then the odd ones") {
  std::vector<std::uint32_t> rows;
  for (std::uint32_t i = 0; i < 8; ++i) rows.push_back(0x75316420 + i * 0x11111111);
  const quantized_weights weights = from_awq({8, 8, 8}, signed_words(rows), signed_words({0xfdb9eca8}));
  check_codes(weights, 8);
  CHECK(weights.zero_points == bytes{8, 9, 10, 11, 12, 13, 14, 15});
}

TEST_CASE("layers that cannot be read are refused by name") {
  const words reordered = {0, 1, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1};
  CHECK_THROWS_WITH(from_gptq({16, 8, 8}, gptq_codes(), words(2), reordered), ContainsSubstring("desc_act"));
  CHECK_THROWS_WITH(from_gptq({16, 8, 8}, gptq_codes(), words(2), {0}), ContainsSubstring("g_idx must have"));
  CHECK_THROWS_WITH(from_gptq({16, 8, 8, 3}, gptq_codes(), words(2), {}), ContainsSubstring("4 or 8 bits"));
  CHECK_THROWS_WITH(from_gptq({16, 8, 8}, gptq_codes(), words(1), {}), ContainsSubstring("qzeros must have 2"));
  CHECK_THROWS_WITH(from_awq({16, 8, 8}, words(15), words(2)), ContainsSubstring("qweight must have 16"));
  CHECK_THROWS_WITH(from_awq({16, 12, 8}, words(24), words(3)), ContainsSubstring("multiples of 8"));
  CHECK_THROWS_WITH(from_awq({16, 8, 0}, words(16), words(2)), ContainsSubstring("positive"));
}
