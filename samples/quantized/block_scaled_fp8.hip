// fp8 activations with a scale for each 1 x 128, by fp8 weights with one for each 128 x 128, as in DeepSeek-V3.
// The macro lets this compile for the targets that multiply the other kind of fp8, or neither.
#define MFMAFRAG_SOFTWARE_FALLBACK
#include <hip/hip_runtime.h>

#include <mfmafrag/quantized_gemm.hpp>

#include <support/device_matrix.hpp>

using namespace mfmafrag;

template <class Fp8>
int multiply() {
  constexpr int m = 40, n = 256, k = 384, block = 128;
  support::matrix a = support::random_matrix<Fp8>(m, k, 1), b = support::random_matrix<Fp8>(k, n, 2);
  const support::matrix of_a = support::random_matrix<float>(m, k / block, 3, 0.5, 1);
  const support::matrix of_b = support::random_matrix<float>(k / block, n / block, 4, 0.5, 1);
  const support::device_matrix<Fp8> a_codes(a), b_codes(b, {support::order::col_major});
  const support::device_matrix<float> a_scales(of_a), b_scales(of_b), d(m, n);

  using scales = matrix_view<const float, row_major>;
  const auto activations =
      with_scales<1, block>(matrix_view<const Fp8, row_major>(a_codes.data(), k), scales(a_scales.data(), k / block));
  const auto weights = with_scales<block, block>(matrix_view<const Fp8, col_major>(b_codes.data(), k),
                                                 scales(b_scales.data(), n / block));
  support::check(gemm(m, n, k, activations, weights, matrix_view<float, row_major>(d.data(), n)).error);

  for (int l = 0; l < k; ++l) {
    for (int i = 0; i < m; ++i) a(i, l) *= of_a(i, l / block);
    for (int j = 0; j < n; ++j) b(l, j) *= of_b(l / block, j / block);
  }
  return support::verify(d.to_host(), support::reference_gemm(a, b, {m, n}), {2e-2});
}

int main() {
  support::device_or_exit();
  return is_native<float8_fnuz_t, float8_fnuz_t, float>(device_target()) ? multiply<float8_fnuz_t>()
                                                                         : multiply<float8_t>();
}
