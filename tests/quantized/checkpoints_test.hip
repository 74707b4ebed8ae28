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

/// Packs each row into words, as GPTQ does, and takes `less` off each.
support::matrix in_words(const support::matrix& fields, int bits, std::uint32_t less = 0) {
  const int in_word = 32 / bits;
  support::matrix packed(fields.rows(), (fields.columns() - 1) / in_word + 1);
  for (int i = 0; i < packed.rows(); ++i) {
    for (int j = 0; j < packed.columns(); ++j) {
      std::uint32_t word = 0;
      for (int field = 0; field < in_word && j * in_word + field < fields.columns(); ++field)
        word |= static_cast<std::uint32_t>(fields(i, j * in_word + field)) << field * bits;
      packed(i, j) = static_cast<std::int32_t>(word - less);
    }
  }
  return packed;
}

template <class T>
std::vector<T> by_rows(support::matrix values) {
  return {values.begin(), values.end()};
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

TEST_CASE("a zero point of 0 has borrowed from the next in its word, and from no other word") {
  CHECK(from_gptq({8, 16, -1}, words(16), signed_words({0x06fff7fe, 0x77777777}), {}).zero_points ==
        bytes{15, 0, 9, 0, 1, 1, 8, 1, 8, 8, 8, 8, 8, 8, 8, 8});
  CHECK(from_gptq({4, 8, -1, 8}, words(8), signed_words({0xff7efeff, 0x7f7f7f7f}), {}).zero_points ==
        bytes{0, 0, 128, 0, 128, 128, 128, 128});
}

TEST_CASE("GPTQ layers of any size are read as they were written") {
  support::random_numbers random(1);
  const auto any = [&](int least, int most) { return static_cast<int>(random.integer(least, most)); };
  for (int round = 0; round < 200; ++round) {
    const int bits = round % 2 == 0 ? 4 : 8, k = any(1, 40) * 8 / bits, n = any(1, 30);
    const int group_size = round % 5 == 0 ? -1 : any(1, 50), length = group_size < 0 ? k : group_size;
    const bool is_v2 = round % 3 == 0;
    CAPTURE(bits, k, n, group_size, is_v2);
    support::matrix codes(n, k), zeros((k - 1) / length + 1, n);
    for (double& code : codes) code = any(0, (1 << bits) - 1);
    for (double& zero : zeros) zero = any(-2, 2) & ((1 << bits) - 1);  // Those that borrow and carry.
    words g_idx;
    for (int i = 0; i < k; ++i) g_idx.push_back(i / length);

    const std::uint32_t ones = bits == 4 ? 0x11111111 : 0x01010101;
    const quantized_weights weights =
        from_gptq({k, n, group_size, bits}, by_rows<std::int32_t>(support::transposed(in_words(codes, bits))),
                  by_rows<std::int32_t>(in_words(zeros, bits, is_v2 ? 0 : ones)), g_idx,
                  is_v2 ? gptq_format::gptq_v2 : gptq_format::gptq);
    CHECK(weights.codes == (bits == 4 ? pack<uint4_t>(by_rows<float>(codes)) : by_rows<unsigned char>(codes)));
    CHECK(weights.zero_points == by_rows<unsigned char>(zeros));
  }
}

TEST_CASE("AWQ packs the even outputs and then the odd ones") {
  std::vector<std::uint32_t> rows;
  for (std::uint32_t i = 0; i < 8; ++i) rows.push_back(0x75316420 + i * 0x11111111);
  const quantized_weights weights = from_awq({8, 8, 8}, signed_words(rows), signed_words({0xfdb9eca8}));
  check_codes(weights, 8);
  CHECK(weights.zero_points == bytes{8, 9, 10, 11, 12, 13, 14, 15});
  rows.resize(6);
  check_codes(from_awq({6, 8, 4}, signed_words(rows), words(2)), 6);
}

TEST_CASE("layers that cannot be read are refused by name") {
  const words reordered = {0, 1, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1};
  CHECK_THROWS_WITH(from_gptq({16, 8, 8}, gptq_codes(), words(2), reordered), ContainsSubstring("desc_act"));
  CHECK_THROWS_WITH(from_gptq({16, 8, 8}, gptq_codes(), words(2), words(16)), ContainsSubstring("only zeros"));
  CHECK_THROWS_WITH(from_gptq({16, 8, 4}, gptq_codes(), words(4), reordered), ContainsSubstring("group size"));
  CHECK_THROWS_WITH(from_gptq({15, 8, 8}, gptq_codes(), words(2), {}), ContainsSubstring("must be even"));
  CHECK_THROWS_WITH(from_gptq({16, 8, 8}, gptq_codes(), words(2), {0}), ContainsSubstring("g_idx must have"));
  CHECK_THROWS_WITH(from_gptq({16, 8, 8, 3}, gptq_codes(), words(2), {}), ContainsSubstring("4 or 8 bits"));
  CHECK_THROWS_WITH(from_gptq({16, 8, 8}, gptq_codes(), words(1), {}), ContainsSubstring("qzeros must have 2"));
  CHECK_THROWS_WITH(from_awq({16, 8, 8}, words(15), words(2)), ContainsSubstring("qweight must have 16"));
  CHECK_THROWS_WITH(from_awq({16, 12, 8}, words(24), words(3)), ContainsSubstring("multiples of 8"));
  CHECK_THROWS_WITH(from_awq({16, 8, 0}, words(16), words(2)), ContainsSubstring("positive"));
}
