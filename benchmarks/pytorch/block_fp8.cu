// gemm of block-scaled fp8 behind a C function, for block_fp8.py. The scales lie as torch._scaled_mm wants them.
#include <mfmafrag/quantized_gemm.hpp>

using namespace mfmafrag;

namespace {

constexpr int block = 128;
using scale_view = matrix_view<const float, col_major>;

auto activations(int m, int k, const float8_t* codes, const float* scales) {
  return with_scales<1, block>(matrix_view<const float8_t, row_major>(codes, k), scale_view(scales, m));
}

auto weights(int k, const float8_t* codes, const float* scales) {
  return with_scales<block, block>(matrix_view<const float8_t, col_major>(codes, k), scale_view(scales, k / block));
}

}  // namespace

extern "C" size_t workspace_size(int m, int n, int k) {
  return gemm_workspace_size({m, n, k}, activations(m, k, nullptr, nullptr), weights(k, nullptr, nullptr));
}

extern "C" int launch(int m, int n, int k, const float8_t* a, const float* of_a, const float8_t* b, const float* of_b,
                      bfloat16_t* d, void* workspace, cudaStream_t stream) {
  const gemm_options options = {workspace, workspace_size(m, n, k)};
  return gemm(m, n, k, activations(m, k, a, of_a), weights(k, b, of_b), matrix_view<bfloat16_t, row_major>(d, n),
              no_epilogue(), stream, options)
      .error;
}
