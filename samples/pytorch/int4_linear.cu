// A 4-bit linear layer behind C functions. mfmafrag_int4.py builds this once for each ELEMENT and GROUP that it meets.
#include <hip/hip_runtime.h>

#include <string>

#include <mfmafrag/quantized_gemm.hpp>

using namespace mfmafrag;

namespace {

#ifdef ELEMENT
using element = ELEMENT;
constexpr int group = GROUP;
#else
using element = bfloat16_t;
constexpr int group = 128;
#endif

using rows = matrix_view<const element, row_major>;

auto weights_of(int n, int k, const unsigned char* codes, const element* scales, const unsigned char* zero_points) {
  return with_scales<group, 1>(matrix_view<packed_pointer<uint4_t>, col_major>({codes}, k), rows(scales, n),
                               zero_points);
}

struct add_bias {
  const element* bias;

  template <class Sums>
  __device__ void operator()(Sums& sums, int /*row*/, int col, bounds part) const {
    if (bias == nullptr) return;
    per_col<Sums> offsets;
    load_vector(offsets, bias + col, part.cols);
    sums += offsets;
  }
};

}  // namespace

extern "C" size_t int4_workspace_size(int m, int n, int k) {
  return gemm_workspace_size({m, n, k}, rows(nullptr, 0), weights_of(0, 0, nullptr, nullptr, nullptr));
}

/// Returns null, or else what is wrong.
extern "C" const char* int4_linear(int m, int n, int k, const element* input, const unsigned char* codes,
                                   const element* scales, const unsigned char* zero_points, const element* bias,
                                   element* output, void* workspace, hipStream_t stream) {
  const gemm_options options = {workspace, int4_workspace_size(m, n, k)};
  const gemm_status status = gemm(m, n, k, rows(input, k), weights_of(n, k, codes, scales, zero_points),
                                  matrix_view<element, row_major>(output, n), add_bias{bias}, stream, options);
  if (status.error == hipSuccess) return nullptr;
  thread_local std::string fault;
  fault = std::string(status.reason) + " (" + hipGetErrorString(status.error) + ")";
  return fault.c_str();
}
