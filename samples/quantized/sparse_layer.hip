// A layer whose weights keep two of every four values. Only A can be sparse, so this computes the transposed output:
// the weights are A, and each token is a column of B and of D. The macro lets targets without the instruction expand A.
#define MFMAFRAG_SOFTWARE_FALLBACK
#include <hip/hip_runtime.h>

#include <mfmafrag/encode.hpp>
#include <mfmafrag/quantized_gemm.hpp>

#include <support/device_matrix.hpp>

using namespace mfmafrag;

int main() {
  constexpr int outputs = 96, tokens = 40, k = 256;
  support::device_or_exit();

  support::matrix weights = support::random_matrix<float16_t>(outputs, k, 1);
  for (int i = 0; i < outputs; ++i) {
    for (int j = 0; j < k; j += 2) weights(i, std::fabs(weights(i, j)) < std::fabs(weights(i, j + 1)) ? j : j + 1) = 0;
  }
  const sparse_array<float16_t> compressed = compress(std::vector<float16_t>(weights.begin(), weights.end()), k);
  const support::device_buffer<float16_t> values(compressed.values);
  const support::device_buffer<unsigned char> indices(compressed.indices);
  const support::matrix input = support::random_matrix<float16_t>(k, tokens, 2);
  const support::device_matrix<float16_t> device_input(input, {support::order::col_major});
  const support::device_matrix<float> output(outputs, tokens, {support::order::col_major});

  support::check(gemm(outputs, tokens, k,
                      matrix_view<sparse_pointer<float16_t>, row_major>({values.data(), indices.data()}, k),
                      matrix_view<const float16_t, col_major>(device_input.data(), k),
                      matrix_view<float, col_major>(output.data(), outputs))
                     .error);
  return support::verify(output.to_host(), support::reference_gemm(weights, input, {outputs, tokens}), {1e-2});
}
