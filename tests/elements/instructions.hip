// Kernels whose assembly shows what an operation costs. CMakeLists.txt says what each may contain.
#include <mfmafrag/mfmafrag.hpp>

using namespace mfmafrag;

namespace {

template <class Use, class T, class Schedule = fragment_scheduler::default_schedule>
using tile = fragment<Use, 32, 32, 32, T, row_major, Schedule>;

/// Operands come as each lane's registers, so that all lane traffic is the chain's own.
template <class Schedule>
__device__ void chain(tile<matrix_a, float16_t, Schedule>* a, tile<matrix_b, float16_t, Schedule>* b,
                      tile<accumulator, float, Schedule>* sum) {
  const unsigned lane = threadIdx.x;
  tile<accumulator, float, Schedule> first = {}, second = {};
  mma_sync(first, a[lane], b[lane], first);
  if constexpr (__is_same(Schedule, fragment_scheduler::chained_as_a)) {
    mma_sync(second, apply_fragment<tile<matrix_a, float16_t, Schedule>>(first), b[lane], second);
  } else {
    mma_sync(second, a[lane], apply_fragment<tile<matrix_b, float16_t, Schedule>>(first), second);
  }
  sum[lane] = second;
}

using as_a = fragment_scheduler::chained_as_a;
using as_b = fragment_scheduler::chained_as_b;
using sums = tile<accumulator, float>;

}  // namespace

extern "C" {

__global__ void chain_as_a(tile<matrix_a, float16_t, as_a>* a, tile<matrix_b, float16_t, as_a>* b,
                           tile<accumulator, float, as_a>* sum) {
  chain(a, b, sum);
}

__global__ void chain_as_b(tile<matrix_a, float16_t, as_b>* a, tile<matrix_b, float16_t, as_b>* b,
                           tile<accumulator, float, as_b>* sum) {
  chain(a, b, sum);
}

__global__ void reduce_each_row(sums* sum, per_row<sums>* out) { out[threadIdx.x] = row_sum(sum[threadIdx.x]); }

__global__ void reduce_each_col(sums* sum, per_col<sums>* out) { out[threadIdx.x] = col_max(sum[threadIdx.x]); }

__global__ void local_mask_and_scale(sums* sum, per_row<sums>* scale, per_col<sums>* bias) {
  const unsigned lane = threadIdx.x;
  sum[lane] = map_with_coordinates([](float value, int row, int col) { return col <= row ? value : 0.0F; },
                                   sum[lane] * scale[lane] + bias[lane]);
}

__global__ void __launch_bounds__(64) local_slices(fragment<accumulator, 16, 128, 16, float>* sum, int from) {
  auto wide = sum[threadIdx.x];
  set_slice(wide, 0, 1 - from, get_slice<16, 64>(wide, 0, from) * 2);
  sum[threadIdx.x] = wide;
}

__global__ void convert_all(sums* sum, float16_t* halves, bfloat16_t* brains, float8_t* ocp, float8_fnuz_t* fnuz) {
  const sums values = sum[threadIdx.x];
  store_matrix_sync(halves, values, 32);
  store_matrix_sync(brains, values, 32);
  store_matrix_sync(ocp, values, 32);
  store_matrix_sync(fnuz, values, 32);
}

__global__ void load_within_bounds(const float16_t* in, int rows, int cols, tile<matrix_a, float16_t>* out) {
  tile<matrix_a, float16_t> frag;
  load_matrix_sync(frag, in, 1024, bounds(rows, cols));
  out[threadIdx.x] = frag;
}

__global__ void reduce_products(fragment<matrix_a, 16, 16, 16, float16_t>* a,
                                fragment<matrix_b, 16, 16, 16, float16_t>* b, float* out) {
  fragment<accumulator, 16, 16, 16, float> sum = {};
  mma_sync(sum, a[threadIdx.x], b[threadIdx.x], sum);
  store_vector(out, row_max(sum));
}

__global__ void local_gate(fragment<accumulator, 16, 128, 16, float, row_major>* sum, float* out) {
  const auto [gate, up] = alternate_cols(sum[threadIdx.x]);
  store_matrix_sync(out, gate * up, 64);
}

__global__ void local_runs_and_outer(sums* sum, per_row_run<sums, 8>* scales, per_row<sums>* left,
                                     per_col<sums>* right) {
  const unsigned lane = threadIdx.x;
  sum[lane] = sum[lane] * scales[lane] + outer_product<sums>(left[lane], right[lane]);
}

__global__ void counted_vector(const float* in, const float16_t* halves, int count, per_row<sums>* out) {
  per_row<sums> first, second;
  load_vector(first, in, count);
  load_vector(second, halves, count, 1);
  out[threadIdx.x] = first + second;
}

__global__ void shift_bytes(tile<matrix_a, unsigned char>* bytes) {
  bytes[threadIdx.x] =
      map_elements([](unsigned char value) -> unsigned char { return value >> 4; }, bytes[threadIdx.x]);
}

__global__ void add_atomically(sums* sum, float* floats, float16_t* halves, bfloat16_t* brains) {
  const sums values = sum[threadIdx.x];
  atomic_add_matrix(floats, values, 32);
  atomic_add_matrix(aligned_to<4>(halves), values, 32);
  atomic_add_matrix(aligned_to<4>(brains), values, 32);
}
}
