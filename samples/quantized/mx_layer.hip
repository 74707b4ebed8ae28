// MXFP8 activations by MXFP4 weights. gfx950 and gfx1250 multiply them as they are, and other targets widen them.
#include <hip/hip_runtime.h>

#include <mfmafrag/encode.hpp>
#include <mfmafrag/quantized_gemm.hpp>

#include <support/device_matrix.hpp>

using namespace mfmafrag;

/// A matrix with K along its rows: on the device, and rounded on the host.
template <class T>
struct mx_matrix {
  support::matrix values;
  scaled_array<T> encoded = quantize<T>(std::vector(values.begin(), values.end()));
  support::device_buffer<unsigned char> codes{encoded.codes}, scales{encoded.scales};

  explicit mx_matrix(support::matrix lines) : values(std::move(lines)) {
    const std::vector<float> rounded = dequantize(encoded);
    std::copy(rounded.begin(), rounded.end(), values.begin());
  }

  template <class Layout>
  [[nodiscard]] matrix_view<scaled_pointer<T>, Layout> view() const {
    return {{codes.data(), scales.data()}, values.columns()};
  }
};

int main() {
  constexpr int m = 40, n = 96, k = 512;
  support::device_or_exit();
  const mx_matrix<float8_t> a(support::random_matrix<float>(m, k, 1));
  const mx_matrix<float4_e2m1_t> b(support::random_matrix<float>(n, k, 2));
  const support::device_matrix<float> d(m, n);

  support::check(
      gemm(m, n, k, a.view<row_major>(), b.view<col_major>(), matrix_view<float, row_major>(d.data(), n)).error);
  return support::verify(d.to_host(), support::reference_gemm(a.values, support::transposed(b.values), {m, n}), {2e-2});
}
