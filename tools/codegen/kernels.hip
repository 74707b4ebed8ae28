// The kernels of the code-quality report. They are written for rocWMMA 2.x, which compiles this very file,
// as mfmafrag does through its compat path. Names end in the layouts of A and B: n is column-major, t is row-major.
#include <hip/hip_runtime.h>
#include <rocwmma/rocwmma.hpp>
#include <rocwmma/rocwmma_transforms.hpp>

using namespace rocwmma;

#if defined(__GFX9__)
constexpr uint32_t lanes = 64;
#else
constexpr uint32_t lanes = 32;
#endif

template <class Layout>
__device__ size_t at(uint32_t row, uint32_t col, uint32_t ld) {
  return __is_same(Layout, row_major) ? size_t(row) * ld + col : size_t(col) * ld + row;
}

// One wave multiplies a strip of A by a strip of B, straight from global memory.
template <uint32_t M, uint32_t N, uint32_t K, class In, class Acc, class LayoutA, class LayoutB>
__device__ void strip(const In* a, const In* b, Acc* d, uint32_t depth, uint32_t ld) {
  fragment<matrix_a, M, N, K, In, LayoutA> fa;
  fragment<matrix_b, M, N, K, In, LayoutB> fb;
  fragment<accumulator, M, N, K, Acc, row_major> sum;
  fill_fragment(sum, Acc(0));
#pragma nounroll
  for (uint32_t k = 0; k < depth; k += K) {
    load_matrix_sync(fa, a + at<LayoutA>(blockIdx.x * M, k, ld), ld);
    load_matrix_sync(fb, b + at<LayoutB>(k, blockIdx.y * N, ld), ld);
    mma_sync(sum, fa, fb, sum);
  }
  store_matrix_sync(d + at<row_major>(blockIdx.x * M, blockIdx.y * N, ld), sum, ld);
}

// Four waves stage a 128x128x32 step through LDS together, then each multiplies its 64x64 quarter.
template <class LayoutA, class LayoutB>
__device__ void staged(const float16_t* a, const float16_t* b, float* d, uint32_t depth, uint32_t ld) {
  constexpr uint32_t block = 128, wave = 64, step = 32;
  using together = fragment_scheduler::coop_row_major_2d<2 * lanes, 2>;
  __shared__ __attribute__((aligned(16))) float16_t lds_a[block * step], lds_b[block * step];
  const uint32_t row = threadIdx.x / lanes * wave, col = threadIdx.y * wave;
  fragment<accumulator, wave, wave, step, float, row_major> sum;
  fill_fragment(sum, 0.0f);
#pragma nounroll
  for (uint32_t k = 0; k < depth; k += step) {
    fragment<matrix_a, block, block, step, float16_t, LayoutA, together> block_a;
    fragment<matrix_b, block, block, step, float16_t, LayoutB, together> block_b;
    load_matrix_sync(block_a, a + at<LayoutA>(blockIdx.x * block, k, ld), ld);
    load_matrix_sync(block_b, b + at<LayoutB>(k, blockIdx.y * block, ld), ld);
    store_matrix_sync(lds_a, apply_data_layout<row_major>(block_a), step);
    store_matrix_sync(lds_b, apply_data_layout<col_major>(block_b), step);
    synchronize_workgroup();
    fragment<matrix_a, wave, wave, step, float16_t, row_major> fa;
    fragment<matrix_b, wave, wave, step, float16_t, col_major> fb;
    load_matrix_sync(fa, lds_a + row * step, step);
    load_matrix_sync(fb, lds_b + col * step, step);
    mma_sync(sum, fa, fb, sum);
    synchronize_workgroup();
  }
  store_matrix_sync(d + at<row_major>(blockIdx.x * block + row, blockIdx.y * block + col, ld), sum, ld);
}

// As attention applies its weights: B stays in registers, and each wave takes many small strided fragments of A, from
// an address that depends on its index, into f16 sums.
template <uint32_t Height, uint32_t Width>
__device__ void unrolled(const float16_t* a, const float16_t* b, float16_t* d, uint32_t depth, uint32_t ld) {
  constexpr uint32_t steps = 8, across = Width / 16, down = Height / 64;
  fragment<matrix_b, 16, 16, 16, float16_t, col_major> fb[steps][across];
#pragma unroll
  for (uint32_t i = 0; i < steps * across; ++i) {
    load_matrix_sync(fb[i / across][i % across], b + at<col_major>(i / across * 16, i % across * 16, ld), ld);
  }
  fragment<accumulator, 16, 16, 16, float16_t, row_major> sums[down][across];
#pragma unroll
  for (uint32_t i = 0; i < down * across; ++i) fill_fragment(sums[i / across][i % across], float16_t(0));
#pragma nounroll
  for (uint32_t k = 0; k < depth; k += 16 * steps) {
#pragma unroll
    for (uint32_t i = 0; i < down * steps; ++i) {
      fragment<matrix_a, 16, 16, 16, float16_t, col_major> fa;
      load_matrix_sync(fa, a + at<col_major>(threadIdx.y * 16, k + i % steps * 16, ld) + i / steps * 64, ld);
#pragma unroll
      for (uint32_t j = 0; j < across; ++j) mma_sync(sums[i / steps][j], fa, fb[i % steps][j], sums[i / steps][j]);
    }
  }
#pragma unroll
  for (uint32_t i = 0; i < down * across; ++i) {
    store_matrix_sync(d + at<row_major>(i / across * 64 + threadIdx.y * 16, i % across * 16, ld),
                      sums[i / across][i % across], ld);
  }
}

#define KERNEL(name, threads, In, Acc, ...)                                                                        \
  extern "C" __global__ void __launch_bounds__(threads)                                                            \
      name(const In* __restrict__ a, const In* __restrict__ b, Acc* __restrict__ d, uint32_t depth, uint32_t ld) { \
    __VA_ARGS__(a, b, d, depth, ld);                                                                               \
  }
#define STRIPS(name, M, N, K, In, Acc)                                             \
  KERNEL(name##_nn, lanes, In, Acc, strip<M, N, K, In, Acc, col_major, col_major>) \
  KERNEL(name##_nt, lanes, In, Acc, strip<M, N, K, In, Acc, col_major, row_major>) \
  KERNEL(name##_tn, lanes, In, Acc, strip<M, N, K, In, Acc, row_major, col_major>) \
  KERNEL(name##_tt, lanes, In, Acc, strip<M, N, K, In, Acc, row_major, row_major>)

STRIPS(f16_16x16x16, 16, 16, 16, float16_t, float)
STRIPS(f16_64x64x32, 64, 64, 32, float16_t, float)
STRIPS(bf16_32x32x32, 32, 32, 32, bfloat16_t, float)
STRIPS(i8_32x32x64, 32, 32, 64, int8_t, int32_t)
KERNEL(staged_nn, 4 * lanes, float16_t, float, staged<col_major, col_major>)
KERNEL(staged_nt, 4 * lanes, float16_t, float, staged<col_major, row_major>)
KERNEL(staged_tn, 4 * lanes, float16_t, float, staged<row_major, col_major>)
KERNEL(staged_tt, 4 * lanes, float16_t, float, staged<row_major, row_major>)
KERNEL(unrolled_128x32, 4 * lanes, float16_t, float16_t, unrolled<128, 32>)
KERNEL(unrolled_256x16, 4 * lanes, float16_t, float16_t, unrolled<256, 16>)
KERNEL(f16_16x16x256_nt, lanes, float16_t, float, strip<16, 16, 256, float16_t, float, col_major, row_major>)
KERNEL(f16_32x32x128_nt, lanes, float16_t, float, strip<32, 32, 128, float16_t, float, col_major, row_major>)
KERNEL(i8_16x16x256_nt, lanes, int8_t, int32_t, strip<16, 16, 256, int8_t, int32_t, col_major, row_major>)
