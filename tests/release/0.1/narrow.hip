// Frozen: a program written against release 0.1. Never edit it; if it fails, mend the library.
// Packed, scaled and sparse operands.
#define MFMAFRAG_SOFTWARE_FALLBACK  // For the targets that lack some of them.

#include <mfmafrag/packed.hpp>
#include <mfmafrag/scaled.hpp>
#include <mfmafrag/sparse.hpp>

#include <type_traits>

namespace narrow {
using namespace mfmafrag;
using std::is_same_v;

static_assert(is_same_v<int4_t, narrow_integer<number_format::i4>> && format_of<uint4_t> == number_format::u4);
static_assert(int4_t(-3).bits == 13 && int4_t(13) == -3 && uint4_t(29) == 13 && sizeof(int4_t) == 1);
static_assert(format_of<float4_e2m1_t> == number_format::fp4 && format_of<float6_e2m3_t> == number_format::fp6);
static_assert(format_of<float6_e3m2_t> == number_format::bf6 && scale_block == 32);
static_assert(is_native<scaled<float4_e2m1_t>, scaled<float8_t>, float>(find_target("gfx950")));
static_assert(is_native<sparse<float16_t>, float16_t, float>(find_target("gfx942")));
static_assert(is_native<int4_t, uint4_t, int>(find_target("gfx1100")));

template <class A, class B, class Sum, class PointerA, class PointerB>
__device__ void multiply(PointerA a_data, PointerB b_data, Sum* result) {
  using a_type = fragment<matrix_a, 16, 16, 128, A, row_major>;
  static_assert(is_same_v<typename a_type::use_type, matrix_a> && is_same_v<typename a_type::element_type, A>);
  static_assert(is_same_v<typename a_type::layout_type, row_major>);
  static_assert(is_same_v<typename a_type::schedule_type, fragment_scheduler::default_schedule>);
  static_assert(a_type::m == 16 && a_type::n == 16 && a_type::k == 128 && a_type::rows == 16 && a_type::cols == 128);
  a_type a;
  fragment<matrix_b, 16, 16, 128, B, col_major> b;
  fragment<accumulator, 16, 16, 128, Sum, row_major> sum = {};
  load_matrix_sync(a, aligned_to<16>(a_data), 256);
  load_matrix_sync(a, a_data + 128, 256, bounds(8, 64));
  load_matrix_sync(b, b_data, 256);
  mma_sync(sum, a, b, sum);
  store_matrix_sync(result, sum, 16);
}

__global__ void kernel(const unsigned char* bytes, const float16_t* halves, int* integers, float* reals) {
  const packed_pointer<int4_t, 1> packed = {bytes};
  multiply<int4_t, uint4_t>(packed, packed_pointer<uint4_t>{packed.bytes}, integers);
  multiply<float16_t, float16_t>(packed_pointer<float4_e2m1_t>{bytes}, halves, reals);
  const scaled_pointer<float6_e2m3_t, 1> blocks = {bytes, bytes};
  multiply<scaled<float6_e2m3_t>, scaled<float8_t>>(blocks, scaled_pointer<float8_t>{blocks.codes, blocks.scales},
                                                    reals);
  const sparse_pointer<float16_t, 2> kept = {halves, bytes};
  multiply<sparse<float16_t>, float16_t>(sparse_pointer<float16_t>{kept.values, kept.indices}, halves, reals);
}

}  // namespace narrow
