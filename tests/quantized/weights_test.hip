// gemm with weights that are narrower than the activations.
#include <catch2/matchers/catch_matchers_string.hpp>

#include "products.hpp"

using namespace quantized;
using Catch::Matchers::StartsWith;

TEST_CASE("4-bit weights in groups, with zero points, on every tile") {
  check_products<default_tiles>(plain<bfloat16_t, row_major>, with_blocks<uint4_t, col_major, 1, 128, bfloat16_t, true>,
                                2);
}

TEST_CASE("groups of 32 and 64, and whole channels") {
  check_products<some_tiles<64>>(plain<float16_t, row_major>,
                                 with_blocks<uint4_t, col_major, 1, 32, float16_t, true, col_major>, 2);
  check_products<some_tiles<128>>(plain<bfloat16_t, row_major>,
                                  with_blocks<uint8_t, col_major, 1, whole_side, float, true>, 1);
#ifdef ALL_TILES
  check_products<some_tiles<32>>(plain<float16_t, row_major>, with_blocks<int4_t, col_major, 1, 64, float16_t>, 2);
  check_products<some_tiles<64>>(plain<float16_t, row_major>, with_blocks<uint8_t, col_major, 1, 64, float16_t, true>,
                                 1);
  check_products<some_tiles<64>>(plain<bfloat16_t, row_major>, plain<float8_t, col_major>, 1);
#endif
}

TEST_CASE("int8 activations by 4-bit experts") {
  check_experts<some_tiles<128>>(with_blocks<int8_t, row_major, 1, whole_side>,
                                 with_blocks<uint4_t, col_major, 1, 128, float16_t, true>);
}

TEST_CASE("arguments that make no quantised product are invalid") {
  support::device_or_skip();
  const auto a = plain<float16_t, row_major>({4, 128});
  const auto b = with_blocks<uint4_t, col_major, 1, 32, float16_t, true, col_major>({8, 128});
  const support::device_buffer<float> out(4 * 8);
  const auto reason_for = [&](auto change, int k = 128) -> std::string {
    auto view = b.view;
    change(view);
    const strided_batches one = {1, 0, 0, 0};
    return batched_gemm<some_tiles<64>>(one, 4, 8, k, a.view, view, matrix_view<float, row_major>(out.data(), 8))
        .reason;
  };
  const auto nothing = [](auto& /*view*/) {};
  CHECK(reason_for(nothing) == "");
  CHECK(reason_for(nothing, 0) == "");
  CHECK(out.to_host() == std::vector<float>(out.size()));
  CHECK(reason_for([](auto& view) { view = view.from(32, 0); }, 96) == "");
  CHECK(reason_for([](auto& view) { view = view.from(16, 0); }, 96) ==
        "B does not start where a block of its scales does");
  CHECK_THAT(reason_for(nothing, 127), StartsWith("K, and the leading dimension, stride and first element of B"));
  CHECK_THAT(reason_for([](auto& view) { view.codes.ld = 129; }), StartsWith("K, and the leading dimension"));
  CHECK_THAT(reason_for([](auto& view) { view.scales.ld = 3; }),
             StartsWith("the leading dimension of B's scales is less"));
  CHECK(reason_for([](auto& view) { view.scales.data = nullptr; }) == "the pointer to B's scales is null");
  CHECK(reason_for([](auto& view) { view.zero_points = nullptr; }) == "the pointer to B's zero points is null");
  CHECK(reason_for([&](auto& view) { view.scales.data = reinterpret_cast<float16_t*>(out.data()); }) ==
        "D overlaps B's scales");
  support::synchronize();
}
