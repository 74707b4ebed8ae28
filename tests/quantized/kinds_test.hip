// gemm with scaled bytes, MX and a sparse A.
#define MFMAFRAG_SOFTWARE_FALLBACK  // Not every target multiplies fp8, or a sparse A.
#include "products.hpp"

using namespace quantized;

namespace {

#if defined(__gfx942__) && !defined(__HIP__)
using fp8 = float8_fnuz_t;
#else
using fp8 = float8_t;
#endif

}  // namespace

TEST_CASE("bytes with a scale for each block") {
  check_products<some_tiles<128>>(with_blocks<fp8, row_major, 1, 128, float, false, col_major>,
                                  with_blocks<fp8, col_major, 128, 128>, 1);
  check_experts<some_tiles<64>>(with_blocks<int8_t, row_major, 32, 128>, with_blocks<int8_t, col_major, 128, 128>);
}

TEST_CASE("bytes with a scale for each tensor, row or column") {
  using tiles = fixed_tiles<32, 64, 64, 32, 32>;
  check_products<tiles>(with_blocks<int8_t, row_major, 1, whole_side>, with_blocks<int8_t, col_major, 1, whole_side>,
                        1);
#ifdef ALL_TILES
  check_experts<tiles>(with_blocks<fp8, row_major, whole_side, whole_side>,
                       with_blocks<fp8, col_major, whole_side, whole_side>);
#endif
}

TEST_CASE("batches may share their scales, but must say so") {
  support::device_or_skip();
  const support::device_buffer<int8_t> codes(std::vector<int8_t>{2, 3});
  const support::device_buffer<float> scale(std::vector<float>{0.5F}), d(2);
  const matrix_view<const float, row_major> shared(scale.data(), 1);
  const auto a = with_scales<1, whole_side>(matrix_view<const int8_t, row_major>(codes.data(), 1), shared);
  const auto b = with_scales<whole_side, 1>(matrix_view<const int8_t, col_major>(codes.data(), 1), shared);
  const auto reason_for = [&](decltype(b) right) -> std::string {
    return batched_gemm<fixed_tiles<32, 64, 64, 32, 32>>({2, 1, 1, 1}, 1, 1, 1, a.with_stride(0), right,
                                                         matrix_view<float, row_major>(d.data(), 1))
        .reason;
  };
  CHECK(reason_for(b).rfind("B has a stride and its scales have none", 0) == 0);
  CHECK(reason_for(b.with_stride(-1)) == "the stride of B's scales is negative");
  REQUIRE(reason_for(b.with_stride(0)) == "");
  CHECK(d.to_host() == std::vector<float>{1, 2.25F});
}

TEST_CASE("MX operands") {
  check_products<some_tiles<128>>(mx<float4_e2m1_t, row_major>, mx<float4_e2m1_t, col_major>, 32);
  check_experts<some_tiles<128>>(mx<float8_t, row_major>, mx<float4_e2m1_t, col_major>);
#ifdef ALL_TILES
  check_products<some_tiles<128>>(mx<float8_t, row_major>, mx<float6_e2m3_t, col_major>, 32);
  check_products<some_tiles<128>>(plain<bfloat16_t, row_major>, mx<float4_e2m1_t, col_major>, 32);
#endif
}

TEST_CASE("a sparse A") {
  check_products<some_tiles<64>>(two_of_four<float16_t>, plain<float16_t, col_major>, 8);
#ifdef ALL_TILES
  check_products<some_tiles<128>>(two_of_four<int8_t>, plain<int8_t, col_major>, 8);
#endif
}
