// The host helpers, against bytes worked out from the formats' definitions.
#include <mfmafrag/encode.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <support/matrix.hpp>

#include "reference.hpp"

namespace {

using namespace mfmafrag;
using bytes = std::vector<unsigned char>;
using floats = std::vector<float>;
using Catch::Matchers::ContainsSubstring;

floats block_of(floats first) {
  first.resize(32);
  return first;
}

template <class T>
void check_quantize(const reference::format& format) {
  INFO(name_of(format_of<T>));
  support::random_numbers random(format.codes() + format.bias);
  for (int trial = 0; trial < 40; ++trial) {
    const auto magnitude = static_cast<int>(random.integer(-90, 120));
    floats values(32);
    float largest = 0;
    for (float& value : values) {
      value = static_cast<float>(std::ldexp(random.real(-1, 1), magnitude - static_cast<int>(random.integer(0, 12))));
      largest = std::fmax(largest, std::fabs(value));
    }
    const int exponent = std::ilogb(largest) - std::ilogb(format.largest);
    floats expected;
    for (const float value : values)
      expected.push_back(static_cast<float>(std::ldexp(format.round(std::ldexp(value, -exponent)), exponent)));

    const scaled_array<T> array = quantize<T>(values);
    REQUIRE(array.scales == bytes(1, exponent + 127));
    REQUIRE(dequantize(array) == expected);
  }
}

}  // namespace

TEST_CASE("codes are packed from the lowest bit up") {
  CHECK(pack<int4_t>(floats{1, -2, 7, -8, 3}) == bytes{0xe1, 0x87, 0x03});
  CHECK(pack<uint4_t>(floats{-1, 99, 2.5F, 3.5F}) == bytes{0xf0, 0x42});
  CHECK(pack<float4_e2m1_t>(floats{0.5F, -6}) == bytes{0xf1});
  CHECK(pack<float6_e2m3_t>(floats{0.125F, 1, -7.5F, -0.0F}) == bytes{0x01, 0xf2, 0x83});
  CHECK(pack<float8_t>(floats{1, -448}) == bytes{0x38, 0xfe});
  CHECK(unpack<int4_t>({0xe1, 0x87}) == floats{1, -2, 7, -8});
}

TEST_CASE("every 6-bit code survives at each of its four places in three bytes") {
  std::vector<int> codes;
  floats values;
  for (int i = 0; i < 256; ++i) {
    codes.push_back((i + i / 64) % 64);
    values.push_back(static_cast<float>(reference::e3m2.decode(codes.back())));
  }
  CHECK(pack<float6_e3m2_t>(values) == reference::pack_codes(codes, 6));
  CHECK(unpack<float6_e3m2_t>(reference::pack_codes(codes, 6)) == values);
}

TEST_CASE("quantize follows the Microscaling specification") {
  check_quantize<float8_t>(reference::e4m3);
  check_quantize<bfloat8_t>(reference::e5m2);
  check_quantize<float6_e2m3_t>(reference::e2m3);
  check_quantize<float6_e3m2_t>(reference::e3m2);
  check_quantize<float4_e2m1_t>(reference::e2m1);
}

TEST_CASE("quantize at the ends of the range") {
  using fp4 = float4_e2m1_t;
  CHECK(dequantize(quantize<fp4>(block_of({15.9F, 1, 0.5F}))) == block_of({12, 1, 0}));
  CHECK(dequantize(quantize<fp4>(block_of({0x1p-128F}))) == block_of({0x1p-128F}));
  CHECK(dequantize(quantize<fp4>(block_of({0x1.8p127F}))) == block_of({0x1.8p127F}));
  CHECK(quantize<fp4>(block_of({})).scales == bytes{0});
  CHECK(quantize<fp4>(std::vector<double>(32, 1e300)).scales == bytes{254});
  for (const float special : {NAN, INFINITY, -INFINITY}) {
    const scaled_array<fp4> array = quantize<fp4>(block_of({1, special, 2}));
    CHECK(array.scales == bytes{255});
    CHECK(std::isnan(dequantize(array)[0]));
  }
  CHECK_THROWS_WITH(quantize<fp4>(floats(33)), ContainsSubstring("whole blocks of 32"));
  CHECK_THROWS_WITH(dequantize(scaled_array<fp4>{bytes(16), bytes(2)}), ContainsSubstring("one scale"));
}

TEST_CASE("compress keeps two rising indices a group") {
  const sparse_array<float> array = compress(floats{0, 5, 0, 6, 0, 0, 0, 7, 0, 0, 0, 0, 8, -0.0F, 9, 0}, 8);
  CHECK(array.values == floats{5, 6, 0, 7, 0, 0, 8, 9});
  CHECK(array.indices == bytes{0b11'00'11'01, 0b10'00'01'00});
}

TEST_CASE("compress refuses what is not 2:4, and says where") {
  floats dense(3 * 16);
  dense[2 * 16 + 12] = dense[2 * 16 + 13] = 1;
  dense[2 * 16 + 15] = NAN;
  CHECK_THROWS_WITH(compress(dense, 16), ContainsSubstring("row 2, group 3 has 3 non-zeros"));
  for (const std::size_t cols : {0, 12, 32})
    CHECK_THROWS_WITH(compress(dense, cols), ContainsSubstring("multiple of 8"));
}
