// A linear layer whose 4-bit weights come from a GPTQ checkpoint.
#include <hip/hip_runtime.h>

#include <mfmafrag/checkpoints.hpp>
#include <mfmafrag/quantized_gemm.hpp>

#include <support/device_matrix.hpp>

using namespace mfmafrag;

int main() {
  constexpr int m = 5, n = 96, k = 512, group = 128;
  support::device_or_exit();

  // Random words stand in for the checkpoint's arrays.
  support::matrix qweight = support::random_matrix<int>(k / 8, n, 1, -2e9, 2e9);
  support::matrix qzeros = support::random_matrix<int>(k / group, n / 8, 2, -2e9, 2e9);
  const support::matrix scales = support::random_matrix<float16_t>(k / group, n, 3, 0.01, 0.1);
  const quantized_weights layer = from_gptq({k, n, group}, std::vector<int32_t>(qweight.begin(), qweight.end()),
                                            std::vector<int32_t>(qzeros.begin(), qzeros.end()), /*g_idx=*/{});

  const support::matrix input = support::random_matrix<float16_t>(m, k, 4);
  const support::device_buffer<unsigned char> codes(layer.codes), zero_points(layer.zero_points);
  const support::device_matrix<float16_t> device_input(input), device_scales(scales);
  const support::device_matrix<float> output(m, n);

  const auto weights =
      with_scales<group, 1>(matrix_view<packed_pointer<uint4_t>, col_major>({codes.data()}, k),
                            matrix_view<const float16_t, row_major>(device_scales.data(), n), zero_points.data());
  support::check(gemm(m, n, k, matrix_view<const float16_t, row_major>(device_input.data(), k), weights,
                      matrix_view<float, row_major>(output.data(), n))
                     .error);

  // GPTQ stores each word of zero points less 0x11111111.
  const auto nibble = [](double word, int index) { return static_cast<int64_t>(word) >> index % 8 * 4 & 15; };
  support::matrix values(k, n);
  for (int i = 0; i < k; ++i) {
    for (int j = 0; j < n; ++j) {
      const int64_t code = nibble(qweight(i / 8, j), i), zero = nibble(qzeros(i / group, j / 8) + 0x11111111, j);
      values(i, j) = static_cast<double>(code - zero) * scales(i / group, j);
    }
  }
  return support::verify(output.to_host(), support::reference_gemm(input, values, {m, n}), {1e-2});
}
