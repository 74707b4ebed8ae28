// Each macro selects one mistake, which must not compile.
#include <mfmafrag/packed.hpp>
#include <mfmafrag/scaled.hpp>
#include <mfmafrag/shared_tile.hpp>
#include <mfmafrag/sparse.hpp>

using namespace mfmafrag;
using fp4 = float4_e2m1_t;

template <class T, int K = 64>
using a_of = fragment<matrix_a, 16, 16, K, T, row_major>;
template <class T>
using b_of = fragment<matrix_b, 16, 16, 64, T, col_major>;

template <class A, class B, class Sum = float, class... Mode>
__device__ void multiply(Mode... mode) {
  fragment<accumulator, 16, 16, 64, Sum> sum = {};
  mma_sync(sum, a_of<A>(), b_of<B>(), sum, mode...);
}

template <class Fragment, class Pointer>
__device__ void load() {
  Fragment tile;
  load_matrix_sync(tile, Pointer(), 64);
}

__global__ void kernel() {
#if defined(no_scaled_instruction)
  multiply<scaled<fp4>, scaled<fp4>>();
#elif defined(no_sparse_instruction)
  multiply<sparse<float16_t>, float16_t>();
#elif defined(scaled_by_plain)
  multiply<scaled<float8_t>, float8_t>();
#elif defined(int4_by_halves)
  multiply<int4_t, float16_t, float>();
#elif defined(saturating_floats)
  multiply<float16_t, float16_t>(saturating());
#elif defined(sparse_b)
  b_of<sparse<float16_t>>();
#elif defined(sparse_floats)
  a_of<sparse<float>>();
#elif defined(short_sparse)
  a_of<sparse<float16_t>, 16>();
#elif defined(scaled_fnuz)
  a_of<scaled<float8_fnuz_t>>();
#elif defined(part_of_a_block)
  a_of<scaled<fp4>, 48>();
#elif defined(odd_depth)
  a_of<int4_t, 15>();
#elif defined(packed_across_k)
  fragment<matrix_a, 16, 16, 64, int4_t, col_major>();
#elif defined(cooperative_int4)
  fragment<matrix_a, 16, 16, 64, int4_t, row_major, fragment_scheduler::coop_row_major_2d<128, 1>>();
#elif defined(int4_from_bytes)
  fragment<matrix_a, 16, 16, 64, int4_t, row_major, fragment_scheduler::chained_as_a_from_bytes>();
#elif defined(plain_pointer)
  load<a_of<int4_t>, const unsigned char*>();
#elif defined(filled)
  a_of<int4_t> tile;
  fill_fragment(tile, 1);
#elif defined(other_sign)
  load<a_of<int4_t>, packed_pointer<uint4_t>>();
#elif defined(other_format)
  load<a_of<scaled<fp4>>, scaled_pointer<float8_t>>();
#elif defined(dense_fragment)
  load<a_of<float16_t>, sparse_pointer<float16_t>>();
#elif defined(byte_tile)
  __shared__ shared_tile<a_of<unsigned char>, 16, 64> bytes;
  a_of<scaled<fp4>> tile;
  load_matrix_sync(tile, bytes, 0, 0);
#elif defined(narrow_store)
  store_matrix_sync(packed_pointer<int4_t>(), a_of<float16_t>(), 64);
#elif defined(short_lines)
  store_matrix_sync(writable_scaled_pointer<float8_t>(), fragment<accumulator, 32, 16, 16, float, row_major>(), 64);
#elif defined(scaled_doubles)
  store_matrix_sync(writable_scaled_pointer<float8_t>(), a_of<double>(), 64);
#elif defined(recoded_store)
  store_matrix_sync(writable_packed_pointer<uint4_t>(), a_of<int4_t>(), 64);
#endif
}
