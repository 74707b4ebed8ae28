// The kernels that are launched for the user: the tuned GEMM, and the attention sample. And the host's headers.
#include <hip/hip_runtime.h>

#include <mfmafrag/catalogue.hpp>
#include <mfmafrag/encode.hpp>
#include <mfmafrag/gemm.hpp>
#include <samples/flash_attention/launch.hpp>

using namespace mfmafrag;

gemm_status multiply(int size, matrix_view<const float16_t, row_major> a, matrix_view<const float16_t, row_major> b,
                     matrix_view<float16_t, row_major> d) {
  return gemm(size, size, size, a, b, d);
}

const char* attend(const attention::problem& problem) {
  return attention::launch<bfloat16_t, 64>(problem, device_target(), nullptr);
}
