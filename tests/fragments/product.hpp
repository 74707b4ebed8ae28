// D = A B + C with one tile a wave, and its comparison with a product in double.
#pragma once

#include <mfmafrag/mfmafrag.hpp>
#include <support/test.hpp>

namespace product {

using mfmafrag::layout_t;

/// Kernels take untyped operands, so that all have one signature.
struct operand {
  void* data;
  unsigned ld;
  layout_t layout;

  template <class T>
  __device__ T* at(unsigned row, unsigned col) const {
    return static_cast<T*>(data) + (layout == mfmafrag::mem_row_major ? row * ld + col : col * ld + row);
  }
};

struct problem {
  operand a, b, c, d;
  unsigned tiles_down, tiles_across, depth;
};

template <class Fragment>
__device__ __forceinline__ void load(Fragment& frag, const operand& from, unsigned row, unsigned col) {
  const auto* data = from.at<typename Fragment::element_type>(row, col);
  if constexpr (std::is_void_v<typename Fragment::layout_type>) {
    load_matrix_sync(frag, data, from.ld, from.layout);
  } else {
    load_matrix_sync(frag, data, from.ld);
  }
}

template <class Fragment>
__device__ __forceinline__ void store(const operand& to, const Fragment& frag, unsigned row, unsigned col) {
  auto* data = to.at<typename Fragment::element_type>(row, col);
  if constexpr (std::is_void_v<typename Fragment::layout_type>) {
    store_matrix_sync(data, frag, to.ld, to.layout);
  } else {
    store_matrix_sync(data, frag, to.ld);
  }
}

constexpr int most_threads = 1024;

/// Blocks have up to 16 waves, or 4 if that would leave a wave too few registers.
template <class Sum>
constexpr int thread_limit = Sum::rows * Sum::cols <= 512 && Sum::k <= 32 ? most_threads : most_threads / 4;

template <class A, class B, class Sum>
__device__ __forceinline__ void multiply_tile(const problem& p) {
  const unsigned thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  const unsigned tile =
      (blockIdx.x * blockDim.x * blockDim.y * blockDim.z + thread) / mfmafrag::current_target().wave_size;
  if (tile >= p.tiles_down * p.tiles_across) return;
  const unsigned row = tile % p.tiles_down * Sum::rows, col = tile / p.tiles_down * Sum::cols;

  Sum sum;
  load(sum, p.c, row, col);
  for (unsigned k = 0; k < p.depth; k += Sum::k) {
    A a;
    B b;
    load(a, p.a, row, k);
    load(b, p.b, k, col);
    mma_sync(sum, a, b, sum);
  }
  store(p.d, sum, row, col);
}

template <class A, class B, class Sum>
__global__ void __launch_bounds__(thread_limit<Sum>) multiply(problem p) {
  multiply_tile<A, B, Sum>(p);
}

/// One of the eight combinations of the layouts of A, B and C/D is a number with these bits.
constexpr int a_by_cols = 1, b_by_cols = 2, sum_by_cols = 4, layout_combinations = 8;

/// How one product is run.
struct setup {
  int layouts = 0;
  int padding = 0;       // Of the leading dimensions.
  int misalignment = 0;  // Of the first elements.
  dim3 block = dim3(0);  // In threads; one wave if not set.
  int tiles = 2;         // Down; there is one more across.
};

/// Hardware does not sum as IEEE 754 would: it may truncate, flush f16 subnormals, and keep only 14 bits of
/// an fp8 sum. A wrong layout errs by about 1.
inline support::tolerance tolerance_for(mfmafrag::number_format input, mfmafrag::number_format sum, int depth) {
  using format = mfmafrag::number_format;
  const double between_roundings = sum == format::f16 ? support::products_per_f16_rounding() : 16;
  const double rounded_often = (depth / between_roundings + 2) * __builtin_sqrt(depth);
  if (sum == format::f64) return {depth * 0x1p-48};
  if (sum == format::f16) return {rounded_often * 0x1p-11};
  if (sum == format::bf16) return {rounded_often * 0x1p-8};
  if (sum != format::f32) return {};
  return {bits_of(input) == 8 ? depth * 0x1p-11 : depth * 0x1p-18 + 0x1p-13};
}

template <class T>
support::matrix random_values(int rows, int cols, int seed) {
  const double high = !std::is_integral_v<T> ? 1 : std::is_signed_v<T> ? 127 : 255;
  return support::random_matrix<T>(rows, cols, seed, !std::is_integral_v<T> ? -1 : high - 255, high);
}

inline support::placement placement_for(const setup& how, int bit) {
  const support::order major = (how.layouts & bit) != 0 ? support::order::col_major : support::order::row_major;
  return support::fenced(major, how.padding, how.misalignment);
}

template <class T>
operand operand_for(const support::device_matrix<T>& matrix, const setup& how, int bit) {
  return {matrix.data(), static_cast<unsigned>(matrix.leading_dimension()),
          (how.layouts & bit) != 0 ? mfmafrag::mem_col_major : mfmafrag::mem_row_major};
}

/// Runs a kernel whose waves take tiles of m x n x k, and says what is wrong with its result.
template <class A, class B, class Sum>
std::string errors(void (*kernel)(problem), int m, int n, int k, const setup& how) {
  const int wave_size = support::current_device().wave_size;
  const int rows = how.tiles * m, cols = (how.tiles + 1) * n, depth = 2 * k, seed = m + 3 * n + 7 * k + how.layouts;
  const support::matrix a = random_values<A>(rows, depth, seed), b = random_values<B>(depth, cols, seed + 1000);
  const support::matrix c = random_values<Sum>(rows, cols, seed + 2000);
  const support::device_matrix<A> device_a(a, placement_for(how, a_by_cols));
  const support::device_matrix<B> device_b(b, placement_for(how, b_by_cols));
  const support::device_matrix<Sum> device_c(c, placement_for(how, sum_by_cols));
  const support::device_matrix<Sum> device_d(rows, cols, placement_for(how, sum_by_cols));
  const auto tiles = static_cast<unsigned>(how.tiles);
  const problem p = {operand_for(device_a, how, a_by_cols),
                     operand_for(device_b, how, b_by_cols),
                     operand_for(device_c, how, sum_by_cols),
                     operand_for(device_d, how, sum_by_cols),
                     tiles,
                     tiles + 1,
                     static_cast<unsigned>(depth)};

  const dim3 block = how.block.x == 0 ? dim3(wave_size) : how.block;
  const unsigned waves = block.x * block.y * block.z / wave_size;
  hipLaunchKernelGGL(kernel, dim3((tiles * (tiles + 1) + waves - 1) / waves), block, 0, nullptr, p);

  support::matrix expected = support::reference_gemm(a, b, c);
  if constexpr (std::is_integral_v<Sum>) {
    for (double& value : expected) value = static_cast<Sum>(static_cast<long long>(value));  // Wraps.
  }
  return support::mismatches(device_d.to_host(), expected,
                             tolerance_for(mfmafrag::format_of<A>, mfmafrag::format_of<Sum>, depth));
}

/// Checks a kernel that takes its layouts at run time: in all eight, half of them with odd strides.
template <class A, class B, class Sum>
void check_layouts(void (*kernel)(problem), int m, int n, int k, int tiles = 2) {
  support::device_or_skip();
  for (int layouts = 0; layouts < layout_combinations; ++layouts) {
    const int odd = __builtin_popcount(layouts) % 2;
    INFO(m << "x" << n << "x" << k << ", " << name_of(mfmafrag::format_of<A>) << " by "
           << name_of(mfmafrag::format_of<B>) << " into " << name_of(mfmafrag::format_of<Sum>) << ", layouts "
           << layouts);
    CHECK(errors<A, B, Sum>(kernel, m, n, k, {layouts, 3 * odd, odd, dim3(0), tiles}) == "");
  }
}

template <unsigned M, unsigned N, unsigned K, class A, class B, class Sum,
          class Schedule = mfmafrag::fragment_scheduler::default_schedule>
void check_shape(int tiles = 2) {
  using mfmafrag::fragment;
  check_layouts<A, B, Sum>(multiply<fragment<mfmafrag::matrix_a, M, N, K, A, void, Schedule>,
                                    fragment<mfmafrag::matrix_b, M, N, K, B, void, Schedule>,
                                    fragment<mfmafrag::accumulator, M, N, K, Sum, void, Schedule>>,
                           M, N, K, tiles);
}

}  // namespace product
