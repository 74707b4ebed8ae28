// Frozen: a program written against release 0.1. Never edit it; if it fails, mend the library.
// Arrays that a user has stored: the encoders still write these bytes, and kernels still read them as these values.
#define MFMAFRAG_SOFTWARE_FALLBACK  // For the targets that lack scaled or sparse products.

#include <mfmafrag/encode.hpp>
#include <mfmafrag/packed.hpp>
#include <mfmafrag/scaled.hpp>
#include <mfmafrag/sparse.hpp>

#include "expect.hpp"

using namespace mfmafrag;
using bytes = std::vector<unsigned char>;
using reals = std::vector<float>;

// Multiplies a row of A by the 32 x 32 identity.
template <class A, class B, class Sum, class PointerA, class PointerB>
__global__ void read_row(PointerA row, PointerB identity, float* values) {
  fragment<matrix_a, 1, 32, 32, A, row_major> a;
  fragment<matrix_b, 1, 32, 32, B, col_major> b;
  fragment<accumulator, 1, 32, 32, Sum, row_major> sum = {};
  load_matrix_sync(a, row, 32);
  load_matrix_sync(b, identity, 32);
  mma_sync(sum, a, b, sum);
  store_matrix_sync(values, sum, 32);
}

template <class T>
T* on_device(const std::vector<T>& values) {
  T* copy = nullptr;
  EXPECT(hipMallocManaged(&copy, values.size() * sizeof(T)) == hipSuccess);
  std::copy(values.begin(), values.end(), copy);
  return copy;
}

template <class A, class B, class Sum, class PointerA, class PointerB>
reals read_by_kernel(PointerA row, PointerB identity) {
  float* values = on_device(reals(32));
  hipLaunchKernelGGL((read_row<A, B, Sum, PointerA, PointerB>), dim3(1), dim3(64), 0, nullptr, row, identity, values);
  EXPECT(hipDeviceSynchronize() == hipSuccess);
  return {values, values + 32};
}

// Makes a row of 32 values, or its bytes, from those of its first 8.
template <class T>
std::vector<T> four_times(const std::vector<T>& part) {
  std::vector<T> whole;
  for (int i = 0; i < 4; ++i) whole.insert(whole.end(), part.begin(), part.end());
  return whole;
}

template <class T>
bool is_stored_as(const reals& values, const bytes& stored) {
  return pack<T>(values) == stored && unpack<T>(stored) == values;
}

int main() {
  EXPECT(is_stored_as<uint4_t>({1, 15}, {0xf1}));
  EXPECT(is_stored_as<float4_e2m1_t>({0.5, -6}, {0xf1}));
  EXPECT(is_stored_as<float6_e3m2_t>({0.0625, 1, -28, 2}, {0x01, 0xf3, 0x43}));
  EXPECT(is_stored_as<float8_t>({1, -448}, {0x38, 0xfe}) && is_stored_as<float8_fnuz_t>({1, -240}, {0x40, 0xff}));
  EXPECT(is_stored_as<bfloat8_t>({1, -57344}, {0x3c, 0xfb}) && is_stored_as<bfloat8_fnuz_t>({1, -57344}, {0x40, 0xff}));

  reals identity(32 * 32);
  for (int i = 0; i < 32; ++i) identity[33 * i] = 1;

  const reals integers = four_times<float>({1, 2, -3, 4, 7, -8, 0, -1});
  const bytes nibbles = four_times<unsigned char>({0x21, 0x4d, 0x87, 0xf0});
  EXPECT(is_stored_as<int4_t>(integers, nibbles));
  EXPECT(read_by_kernel<int4_t, int4_t, int>(packed_pointer<int4_t>{on_device(nibbles)},
                                             packed_pointer<int4_t>{on_device(pack<int4_t>(identity))}) == integers);

  using fp6 = float6_e2m3_t;
  const reals block = four_times<float>({0.5, 4, -30, 8, 0, 1, 16, -6});
  const scaled_array<fp6> quantized = {four_times<unsigned char>({0x01, 0xf2, 0x43, 0x80, 0x80, 0xb1}), {129}};
  EXPECT(quantize<fp6>(block).codes == quantized.codes && quantize<fp6>(block).scales == quantized.scales);
  EXPECT(dequantize(quantized) == block && is_refused([] { quantize<fp6>(reals(31)); }));
  const scaled_array<fp6> ones = quantize<fp6>(identity);
  EXPECT(read_by_kernel<scaled<fp6>, scaled<fp6>, float>(
             scaled_pointer<fp6>{on_device(quantized.codes), on_device(quantized.scales)},
             scaled_pointer<fp6>{on_device(ones.codes), on_device(ones.scales)}) == block);

  using halves = std::vector<float16_t>;
  const reals dense = four_times<float>({0, 1, 0, 2, 0, 0, 3, 0});
  const sparse_array<float> kept = {four_times<float>({1, 2, 0, 3}), four_times<unsigned char>({0b10'00'11'01})};
  EXPECT(compress(dense, 32).values == kept.values && compress(dense, 32).indices == kept.indices);
  EXPECT(is_refused([] { compress(reals(8, 1), 8); }));
  EXPECT(
      read_by_kernel<sparse<float16_t>, float16_t, float>(
          sparse_pointer<float16_t>{on_device(halves(kept.values.begin(), kept.values.end())), on_device(kept.indices)},
          on_device(identity)) == dense);
}
