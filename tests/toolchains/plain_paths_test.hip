// The paths that older compilers take give the same results.
#include "missing_builtins.hpp"

#include <mfmafrag/gemm.hpp>
#include <mfmafrag/instructions.hpp>
#include <mfmafrag/mfmafrag.hpp>
#include <support/test.hpp>

using namespace mfmafrag;

#ifdef CLANG_18
static_assert(!instructions::mfma_f32_16x16x32_f16::info.runs_on(current_target()));
#endif

namespace {

__global__ void subtract_row_maxima(float* data, unsigned ld) {
  fragment<accumulator, 32, 32, 16, float, row_major> values;
  load_matrix_sync(values, data, ld);
  if (any_element([](float value) { return value > 0; }, values)) {
    values = map_elements([](float value, float most) { return value - most; }, values, row_max(values));
  }
  store_matrix_sync(data, apply_data_layout<col_major>(values), ld);
}

}  // namespace

TEST_CASE("a GEMM with whole and partial tiles") {
  support::device_or_skip();
  constexpr int m = 80, n = 72, k = 136;
  const support::matrix a = support::random_matrix<signed char>(m, k, 1, -4, 4);
  const support::matrix b = support::random_matrix<signed char>(k, n, 2, -4, 4);
  const support::device_matrix<float16_t> device_a(a), device_b(b);
  const support::device_matrix<float> d(m, n, support::fenced(support::order::row_major));
  using input = matrix_view<const float16_t, row_major>;
  const gemm_status status =
      gemm<fixed_tiles<64, 64, 32, 32, 32>>(m, n, k, input(device_a.data(), k), input(device_b.data(), n),
                                            matrix_view<float, row_major>(d.data(), d.leading_dimension()));
  REQUIRE(status.error == hipSuccess);
  CHECK(support::mismatches(d.to_host(), support::reference_gemm(a, b, support::matrix(m, n))) == "");
}

TEST_CASE("a vote and a reduction") {
  const support::device_info device = support::device_or_skip();
  const support::matrix values = support::random_matrix<signed char>(32, 32, 3, -100, 100);
  const support::device_matrix<float> data(values);
  hipLaunchKernelGGL(subtract_row_maxima, dim3(1), dim3(device.wave_size), 0, nullptr, data.data(), 32U);
  support::matrix expected(32, 32);
  for (int row = 0; row < 32; ++row) {
    double most = values(row, 0);
    for (int col = 0; col < 32; ++col) most = std::max(most, values(row, col));
    for (int col = 0; col < 32; ++col) expected(col, row) = values(row, col) - most;
  }
  CHECK(support::mismatches(data.to_host(), expected) == "");
}
