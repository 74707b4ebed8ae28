// Each macro makes one mistake, which must not compile.
#ifdef missing_header
#include <mfmafrag/gemm.hpp>
#else
#include <mfmafrag/quantized_gemm.hpp>
#endif

using namespace mfmafrag;

template <class T>
using rows = matrix_view<const T, row_major>;
template <class T>
using columns = matrix_view<const T, col_major>;

template <class A, class B>
gemm_status multiply(A a, B b) {
  return gemm<fixed_tiles<16, 16, 64, 16, 16>>(1, 1, 64, a, b, matrix_view<float, row_major>(nullptr, 1));
}

gemm_status misuse() {
  [[maybe_unused]] const rows<float16_t> halves(nullptr, 64);
  [[maybe_unused]] const columns<int8_t> bytes(nullptr, 64);
#if defined(weights_across_k)
  return multiply(halves, rows<int8_t>(nullptr, 64));
#elif defined(weights_as_a)
  return multiply(with_scales<1, 128>(rows<int8_t>(nullptr, 64), halves), columns<float16_t>(nullptr, 64));
#elif defined(short_groups)
  return multiply(halves, with_scales<16, 1>(bytes, halves));
#elif defined(signed_zero_points)
  return multiply(halves, with_scales<64, 1>(bytes, halves, nullptr));
#elif defined(zero_points_of_a)
  return multiply(with_scales<1, 64>(rows<uint8_t>(nullptr, 64), halves, nullptr), bytes);
#elif defined(mx_by_f16)
  return multiply(halves, matrix_view<scaled_pointer<float4_e2m1_t>, col_major>({}, 64));
#elif defined(odd_blocks)
  return multiply(halves, with_scales<96, 1>(bytes, halves));
#else
  return multiply(halves, bytes);
#endif
}
