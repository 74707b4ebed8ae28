// One kernel for each kind of product, whose assembly CMakeLists.txt checks. Each is empty where its
// product is not native, and nothing here falls back.
#include <mfmafrag/mfmafrag.hpp>
#include <mfmafrag/packed.hpp>
#include <mfmafrag/scaled.hpp>
#include <mfmafrag/sparse.hpp>

using namespace mfmafrag;
using byte = unsigned char;

template <class A, class B, class Sum, int K, class PointerA, class PointerB, class... Mode>
__device__ void multiply(PointerA a, PointerB b, Sum* c, unsigned ld, Mode... mode) {
  if constexpr (is_native<A, B, Sum>()) {
    fragment<matrix_a, 32, 32, K, A, row_major> a_tile;
    fragment<matrix_b, 32, 32, K, B, col_major> b_tile;
    fragment<accumulator, 32, 32, K, Sum, row_major> sum;
    load_matrix_sync(a_tile, a, ld);
    load_matrix_sync(b_tile, b, ld);
    load_matrix_sync(sum, c, ld);
    mma_sync(sum, a_tile, b_tile, sum, mode...);
    store_matrix_sync(c, sum, ld);
  }
}

__global__ void unsigned_bytes(const byte* a, const signed char* b, int* c, unsigned ld) {
  multiply<byte, signed char, int, 32>(a, b, c, ld, saturating());
}

__global__ void four_bits(packed_pointer<int4_t> a, packed_pointer<uint4_t> b, int* c, unsigned ld) {
  multiply<int4_t, uint4_t, int, 32>(a, b, c, ld);
}

__global__ void mixed_scaled(scaled_pointer<float6_e2m3_t> a, scaled_pointer<bfloat8_t> b, float* c, unsigned ld) {
  multiply<scaled<float6_e2m3_t>, scaled<bfloat8_t>, float, 128>(a, b, c, ld);
}

__global__ void sparse_halves(sparse_pointer<bfloat16_t> a, const bfloat16_t* b, float* c, unsigned ld) {
  multiply<sparse<bfloat16_t>, bfloat16_t, float, 64>(a, b, c, ld);
}

__global__ void sparse_bytes(sparse_pointer<byte> a, const signed char* b, int* c, unsigned ld) {
  multiply<sparse<byte>, signed char, int, 128>(a, b, c, ld);
}

__global__ void __launch_bounds__(64) quantize_sums(const float* in, byte* codes, byte* scales, unsigned ld) {
  fragment<accumulator, 16, 64, 16, float, row_major> sum;
  load_matrix_sync(sum, in, ld);
  store_matrix_sync(writable_scaled_pointer<float4_e2m1_t>{codes, scales}, sum, ld);
  store_matrix_sync(writable_scaled_pointer<float8_t>{codes, scales} + 64, sum, ld);
  store_matrix_sync(writable_scaled_pointer<bfloat8_t>{codes, scales} + 128, sum, ld);
}
