// Quantised operands give their sums to outputs, and take what outputs have quantised.
#include <mfmafrag/quantized_gemm.hpp>

#include "../workgroup/outputs.hpp"

using namespace outputs;

namespace {

#ifdef __gfx942__
using fp8 = float8_fnuz_t;
#else
using fp8 = float8_t;
#endif

/// As `dense_operands`, but each block of B has a scale of 1 or 2.
template <class A, class B, int Depth, int Width>
struct scaled_operands {
  using a_view = matrix_view<A, row_major>;
  using b_view = quantized_view<matrix_view<B, col_major>, matrix_view<float, col_major>, Depth, Width, false>;
  matrix a, b, scales;
  support::device_matrix<A> device_a;
  support::device_matrix<B> device_b;
  support::device_matrix<float> device_scales;

  scaled_operands(int m, int n, int k)
      : a(support::random_matrix<int>(m, k, 1, -1, 1)),
        b(support::random_matrix<int>(k, n, 2, -1, 1)),
        scales(support::random_matrix<int>(Depth == whole_side ? 1 : runs_in(k, Depth), runs_in(n, Width), 3, 1, 2)),
        device_a(a, place(mem_row_major, m, k, true)),
        device_b(b, place(mem_col_major, k, n, true)),
        device_scales(scales, {support::order::col_major}) {
    for (int i = 0; i < k; ++i) {
      for (int j = 0; j < n; ++j) b(i, j) *= scales(i / (Depth == whole_side ? k : Depth), j / Width);
    }
  }
  [[nodiscard]] a_view of_a() const { return view_of<row_major>(device_a); }
  [[nodiscard]] b_view of_b(int n) const {
    return with_scales<Depth, Width>(view_of<col_major>(device_b), view_of<col_major>(device_scales))
        .with_stride(1LL * n / Width * scales.rows());
  }
  [[nodiscard]] long long a_stride(int m) const { return 1LL * m * device_a.leading_dimension(); }
  [[nodiscard]] long long b_stride(int n) const { return 1LL * n * device_b.leading_dimension(); }
};

/// Multiplies a result of 128 columns by the identity.
template <class Identity, class ViewA>
matrix read_by_gemm(int m, ViewA a, Identity identity) {
  const support::device_matrix<float> d(m, 128);
  REQUIRE(std::string(gemm<fixed_tiles<16, 16, 128, 16, 16>>(m, 128, 128, a, identity, view_of<row_major>(d)).reason) ==
          "");
  return d.to_host();
}

}  // namespace

TEST_CASE("narrow weights are gated, in teams of waves too") {
  support::device_or_skip();
  check_batches<gated_case<view_case<bfloat16_t>>, scaled_operands<float16_t, int8_t, 64, 1>>(2, {19, 70, 320});
}

TEST_CASE("tiles for narrow weights are widened to a run") {
  support::device_or_skip();
  check_batches<gated_case<mx_case<float8_t>>, scaled_operands<float16_t, int8_t, 64, 1>>(1, {19, 192, 320});
}

TEST_CASE("scales that hold for all of K come before the output") {
  support::device_or_skip();
  check_groups<gated_case<quantized_case<64, int8_t>>, scaled_operands<int8_t, int8_t, whole_side, 1>>({40, 150, 272},
                                                                                                       true, true);
}

#if !defined(__gfx1100__) && !defined(__gfx90a__)
TEST_CASE("experts of block-scaled fp8 give block-scaled fp8") {
  support::device_or_skip();
  check_groups<gated_case<quantized_case<128, fp8>>, scaled_operands<fp8, fp8, 128, 128>>({40, 384, 272}, false, true,
                                                                                          1);
}
#endif

TEST_CASE("the next product takes a quantised result as its A") {
  support::device_or_skip();
  constexpr int m = 9, n = 128, k = 16;
  const dense_operands<float16_t> operands(m, n, k);
  matrix sums = support::reference_gemm(operands.a, operands.b, {m, n}), identity(n, n);
  for (int i = 0; i < n; ++i) identity(i, i) = 1;
  const quantized_case<32, int8_t, col_major> blocks({m, n});
  const mx_case<float8_t> mx({m, n});
  support::check(gemm<fixed_tiles<16, 32, 16, 16, 32>>(m, n, k, operands.of_a(), operands.of_b(n),
                                                       beside(blocks.output(), mx.output()))
                     .error);

  const support::device_matrix<int8_t> bytes(identity);
  const auto as_a = with_scales<1, 32>(blocks.codes.view(), blocks.scales.view());
  CHECK(support::mismatches(read_by_gemm(m, as_a, view_of<col_major>(bytes)), sums, {k / 254.0}) == "");

  const scaled_array<float8_t> ones = quantize<float8_t>(std::vector<double>(identity.begin(), identity.end()));
  const support::device_buffer<unsigned char> codes(ones.codes), scales(ones.scales);
  const matrix_view<scaled_pointer<float8_t>, col_major> as_b({codes.data(), scales.data()}, n);
  CHECK(support::mismatches(read_by_gemm(m, mx.output(), as_b), sums, {0, 0.13}) == "");
}
