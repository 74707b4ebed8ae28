// A cross-section of the device headers, for every compiler. It includes nothing that hipRTC or NVRTC lacks.
#include <mfmafrag/instructions.hpp>
#include <mfmafrag/mfmafrag.hpp>
#include <mfmafrag/workgroup.hpp>

using namespace mfmafrag;

extern "C" __global__ void one_tile(const float16_t* a, const float16_t* b, float* d) {
  fragment<matrix_a, 16, 16, 16, float16_t, row_major> left;
  fragment<matrix_b, 16, 16, 16, float16_t, col_major> right;
  fragment<accumulator, 16, 16, 16, float, row_major> sum = {};
  load_matrix_sync(left, a, 16);
  load_matrix_sync(right, b, 16);
  mma_sync(sum, left, right, sum);
  store_matrix_sync(d, sum, 16);
}

// Accesses of every width, and the conversion instructions.
template <class T, class Sum>
__device__ void convert_and_square(void* data, unsigned ld) {
  if constexpr (is_native<T, T, Sum>()) {
    fragment<matrix_a, 16, 16, 32, T, col_major> a;
    fragment<accumulator, 16, 16, 32, Sum, row_major> sum = {};
    load_matrix_sync(a, static_cast<const T*>(data), ld);
    mma_sync(sum, a, apply_transpose(a), sum);
    store_matrix_sync(static_cast<T*>(data), sum, ld);
  }
}

extern "C" __global__ void __launch_bounds__(64) each_type(void* data, unsigned ld) {
  convert_and_square<bfloat16_t, bfloat16_t>(data, ld);
  convert_and_square<float8_t, float>(data, ld);
  convert_and_square<bfloat8_fnuz_t, float>(data, ld);
  convert_and_square<signed char, int>(data, ld);
  convert_and_square<xfloat32_t, float>(data, ld);
  convert_and_square<double, double>(data, ld);
}

extern "C" __global__ void __launch_bounds__(64) convert_bytes(float8_t* bytes, float* floats, unsigned ld) {
  fragment<accumulator, 32, 32, 16, float, col_major> values;
  load_matrix_sync(values, bytes, ld);
  store_matrix_sync(floats, values, ld, bounds(20, 30));
  load_matrix_sync(values, floats + ld, ld);
  store_matrix_sync(bytes, apply_data_layout<row_major>(values), ld);
}

extern "C" __global__ void __launch_bounds__(64) softmax(float* data, unsigned ld, float* total) {
  fragment<accumulator, 16, 32, 16, float, row_major> values;
  load_matrix_sync(values, data, ld);
  if (any_element([](float value) { return value > 80; }, values)) {
    values = map_elements([](float value, float most) { return value - most; }, values, row_max(values));
  }
  values = map_with_coordinates([](float value, int row, int col) { return col > row ? 0 : fast_exp2(value); }, values);
  for_each_element([&](float value, int /*row*/, int col) { total[col] = value; }, col_sum(values));
  store_matrix_sync(data, values, ld);
}

#if defined(__gfx1201__) && !defined(MFMAFRAG_WAVE64)
extern "C" __global__ void constant_sum(bfloat16_t* data) {
  using instruction = instructions::wmma_bf16_16x16x16_bf16_w32_gfx12;
  a_operand<instruction> a;
  b_operand<instruction> b;
  load_operand(a, data, {16, 1});
  load_operand(b, data, {16, 1});
  store_operand(data, execute(a, b, c_operand<instruction>()), {16, 1});
}
#endif

// Shared tiles, their copies and the pipeline.
using view = matrix_view<const float16_t, row_major>;
struct product_type : workgroup_product<view, view, fixed_tiles<64, 64, 32, 32, 32>> {};

extern "C" __global__ void __launch_bounds__(256) through_lds(view a, view b, int k, float* d) {
  __shared__ product_type::storage shared;
  product_type product;
  product.multiply(shared, a, b, bounds(64, 64), k);
  product.for_each_fragment([&](product_type::sum_fragment& sums, int row, int col) {
    store_matrix_sync(d + row * 64 + col, sums, 64, mem_row_major);
  });
}
