// Arrays that a user has stored: the encoders still write these bytes, and kernels still read them as these values.
// Never change the bytes; if this fails, mend the library.
#define MFMAFRAG_SOFTWARE_FALLBACK  // For the targets that lack scaled or sparse products.

#include <mfmafrag/encode.hpp>
#include <mfmafrag/packed.hpp>
#include <mfmafrag/scaled.hpp>
#include <mfmafrag/sparse.hpp>
#include <mfmafrag/target.hpp>

#include <support/test.hpp>

using namespace mfmafrag;

namespace {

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

template <class A, class B, class Sum, class PointerA, class PointerB>
reals read_by_kernel(PointerA row, PointerB identity) {
  const support::device_buffer<float> values(32);
  const auto kernel = read_row<A, B, Sum, PointerA, PointerB>;
  hipLaunchKernelGGL(kernel, dim3(1), dim3(device_target().wave_size), 0, nullptr, row, identity, values.data());
  return values.to_host();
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

}  // namespace

TEST_CASE("stored arrays keep their meaning") {
  support::device_or_skip();
  const auto on_device = [](const auto& values) { return support::device_buffer(values); };
  CHECK((is_stored_as<uint4_t>({1, 15}, {0xf1})));
  CHECK((is_stored_as<float4_e2m1_t>({0.5, -6}, {0xf1})));
  CHECK((is_stored_as<float6_e3m2_t>({0.0625, 1, -28, 2}, {0x01, 0xf3, 0x43})));
  CHECK((is_stored_as<float8_t>({1, -448}, {0x38, 0xfe}) && is_stored_as<float8_fnuz_t>({1, -240}, {0x40, 0xff})));
  CHECK(
      (is_stored_as<bfloat8_t>({1, -57344}, {0x3c, 0xfb}) && is_stored_as<bfloat8_fnuz_t>({1, -57344}, {0x40, 0xff})));

  reals identity(32 * 32);
  for (int i = 0; i < 32; ++i) identity[33 * i] = 1;

  const reals integers = four_times<float>({1, 2, -3, 4, 7, -8, 0, -1});
  const bytes nibbles = four_times<unsigned char>({0x21, 0x4d, 0x87, 0xf0});
  CHECK((is_stored_as<int4_t>(integers, nibbles)));
  CHECK((read_by_kernel<int4_t, int4_t, int>(packed_pointer<int4_t>{on_device(nibbles).data()},
                                             packed_pointer<int4_t>{on_device(pack<int4_t>(identity)).data()}) ==
         integers));

  using fp6 = float6_e2m3_t;
  const reals block = four_times<float>({0.5, 4, -30, 8, 0, 1, 16, -6});
  const scaled_array<fp6> quantized = {four_times<unsigned char>({0x01, 0xf2, 0x43, 0x80, 0x80, 0xb1}), {129}};
  CHECK((quantize<fp6>(block).codes == quantized.codes && quantize<fp6>(block).scales == quantized.scales));
  CHECK((dequantize(quantized) == block));
  const scaled_array<fp6> ones = quantize<fp6>(identity);
  CHECK((read_by_kernel<scaled<fp6>, scaled<fp6>, float>(
             scaled_pointer<fp6>{on_device(quantized.codes).data(), on_device(quantized.scales).data()},
             scaled_pointer<fp6>{on_device(ones.codes).data(), on_device(ones.scales).data()}) == block));

  using halves = std::vector<float16_t>;
  const reals dense = four_times<float>({0, 1, 0, 2, 0, 0, 3, 0});
  const sparse_array<float> kept = {four_times<float>({1, 2, 0, 3}), four_times<unsigned char>({0b10'00'11'01})};
  CHECK((compress(dense, 32).values == kept.values && compress(dense, 32).indices == kept.indices));
  CHECK((read_by_kernel<sparse<float16_t>, float16_t, float>(
             sparse_pointer<float16_t>{on_device(halves(kept.values.begin(), kept.values.end())).data(),
                                       on_device(kept.indices).data()},
             on_device(identity).data()) == dense));
}
