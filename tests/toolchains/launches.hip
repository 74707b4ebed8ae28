// The kernels that are launched for the user: the tuned GEMM, and the attention sample. And the host's headers.
#include <hip/hip_runtime.h>

#include <mfmafrag/catalogue.hpp>
#include <mfmafrag/checkpoints.hpp>
#include <mfmafrag/encode.hpp>
#include <mfmafrag/quantized_gemm.hpp>
#include <samples/flash_attention/launch.hpp>

using namespace mfmafrag;

gemm_status multiply(int size, matrix_view<const float16_t, row_major> a, matrix_view<const float16_t, row_major> b,
                     matrix_view<float16_t, row_major> d) {
  return gemm(size, size, size, a, b, d);
}

gemm_status multiply_narrow(int size, matrix_view<const float16_t, row_major> a, packed_pointer<uint4_t> codes,
                            matrix_view<float16_t, row_major> d) {
  const auto b = with_scales<64, 1>(matrix_view<packed_pointer<uint4_t>, col_major>(codes, size), a, codes.bytes);
  return gemm<fixed_tiles<16, 32, 64, 16, 16>>(size, size, size, with_scales<1, whole_side>(a, a), b, d);
}

const char* attend(const attention::problem& problem) {
  return attention::launch<bfloat16_t, 64>(problem, device_target(), nullptr);
}
