// A GEMM of two MXFP4 matrices: 4-bit floats, of which every 32 along K share a power of two.
// gfx950 and gfx1250 have an instruction for it. The macro lets other targets multiply the values as bf16.
#define MFMAFRAG_SOFTWARE_FALLBACK
#include <hip/hip_runtime.h>

#include <mfmafrag/encode.hpp>
#include <mfmafrag/mfmafrag.hpp>
#include <mfmafrag/scaled.hpp>

#include <support/device_matrix.hpp>
#include <support/summing_error.hpp>

using namespace mfmafrag;
using fp4 = float4_e2m1_t;

constexpr int tile = 32;
constexpr int depth = 128;

// A (m x k) and D (m x n) are row-major, and B (k x n) is column-major. A block is one wave.
__global__ void __launch_bounds__(64) mxfp4_gemm(int n, int k, scaled_pointer<fp4> a, scaled_pointer<fp4> b, float* d) {
  const int row = blockIdx.y * tile;
  const int column = blockIdx.x * tile;

  fragment<matrix_a, tile, tile, depth, scaled<fp4>, row_major> a_tile;
  fragment<matrix_b, tile, tile, depth, scaled<fp4>, col_major> b_tile;
  fragment<accumulator, tile, tile, depth, float, row_major> sum;
  fill_fragment(sum, 0);
  for (int step = 0; step < k; step += depth) {
    load_matrix_sync(a_tile, aligned_to<16>(a + (row * k + step)), k);
    load_matrix_sync(b_tile, aligned_to<16>(b + (column * k + step)), k);
    mma_sync(sum, a_tile, b_tile, sum);
  }
  store_matrix_sync(d + row * n + column, sum, n);
}

/// Rounds `lines`, which have K along their rows, to MXFP4, and returns their encoding.
scaled_array<fp4> round_to_mxfp4(support::matrix& lines) {
  scaled_array<fp4> encoded = quantize<fp4>(std::vector(lines.begin(), lines.end()));
  const std::vector<float> rounded = dequantize(encoded);
  std::copy(rounded.begin(), rounded.end(), lines.begin());
  return encoded;
}

int main() {
  constexpr int m = 64, n = 96, k = 256;
  const int wave_size = support::device_or_exit().wave_size;
  const bool native = is_native<scaled<fp4>, scaled<fp4>, float>(device_target());
  std::printf("Multiplying %s\n", native ? "with the block-scaled instruction" : "as bf16");

  support::matrix a = support::random_matrix<float>(m, k, 1, -1.05, 1.05);
  support::matrix b_columns = support::random_matrix<float>(n, k, 2, -4.2, 4.2);
  const scaled_array<fp4> a_encoded = round_to_mxfp4(a), b_encoded = round_to_mxfp4(b_columns);
  const support::device_buffer<unsigned char> a_codes(a_encoded.codes), a_scales(a_encoded.scales);
  const support::device_buffer<unsigned char> b_codes(b_encoded.codes), b_scales(b_encoded.scales);
  const scaled_pointer<fp4> device_a = {a_codes.data(), a_scales.data()};
  const scaled_pointer<fp4> device_b = {b_codes.data(), b_scales.data()};
  const support::device_matrix<float> d(m, n);

  hipLaunchKernelGGL(mxfp4_gemm, dim3(n / tile, m / tile), dim3(wave_size), 0, nullptr, n, k, device_a, device_b,
                     d.data());

  // A float holds every sum of these few bits. No value of A exceeds 1, and none of B exceeds 4.
  return support::verify(d.to_host(), support::reference_gemm(a, support::transposed(b_columns), support::matrix(m, n)),
                         support::exact_sum_tolerance(16, k, 4 * k));
}
