// The quantised products whose machine code check_quantized.py reads. KIND chooses one.
#include <mfmafrag/quantized_gemm.hpp>

using namespace mfmafrag;

namespace kinds {

template <class T>
using rows = matrix_view<T, row_major>;
template <class T>
using columns = matrix_view<T, col_major>;
template <class A, class B>
struct pair {
  A a;
  B b;
};
template <class T, class Code, int Group>
using weights = pair<rows<const T>, quantized_view<columns<Code>, rows<const T>, Group, 1, true>>;
template <class T>
using blocks = pair<quantized_view<rows<const T>, columns<const float>, 1, 128, false>,
                    quantized_view<columns<const T>, columns<const float>, 128, 128, false>>;
template <class T>
using microscaled = pair<rows<scaled_pointer<T>>, columns<scaled_pointer<T>>>;

using int4_bf16 = weights<bfloat16_t, packed_pointer<uint4_t>, 128>;
using int4_f16 = weights<float16_t, packed_pointer<uint4_t>, 32>;
using int8_f16 = weights<float16_t, const uint8_t, 64>;
using block_int8 = blocks<int8_t>;
using block_fp8 = blocks<float8_t>;
using block_fnuz = blocks<float8_fnuz_t>;
using mxfp4 = microscaled<float4_e2m1_t>;
using mxfp8 = microscaled<float8_t>;
using mxfp4_bf16 = pair<rows<const bfloat16_t>, columns<scaled_pointer<float4_e2m1_t>>>;
using sparse_f16 = pair<rows<sparse_pointer<float16_t>>, columns<const float16_t>>;

}  // namespace kinds

#ifndef KIND
#define KIND int4_bf16
#endif

gemm_status multiply(int m, int n, int k, kinds::KIND operands, matrix_view<bfloat16_t, row_major> d) {
  return gemm(m, n, k, operands.a, operands.b, d);
}
