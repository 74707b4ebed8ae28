// The forward pass of attention, softmax(scale Q K^T) V, whose scores never leave the registers.
// docs/attention.md explains the method and gives its speed.
#pragma once

#include <hip/hip_runtime.h>

#include <cmath>
#include <cstdint>

#include <mfmafrag/mfmafrag.hpp>

#include "problem.hpp"

namespace attention {

using namespace mfmafrag;

constexpr int block_queries = 128;

/// A wave takes 32 queries, or 16 on AMD's 32-lane waves, whose registers would not hold more.
__host__ __device__ constexpr int waves_on(target gpu) {
  return gpu.wave_size == 64 || gpu.isa >= instruction_set::sm80 ? 4 : 8;
}

constexpr int waves = waves_on(current_target());
constexpr int threads = waves * current_target().wave_size;
constexpr int rows = block_queries / waves;

template <class Use, int N, int K, class T, class Layout = row_major>
using tile = fragment<Use, rows, N, K, T, Layout, fragment_scheduler::chained_as_a>;

template <class T>
__device__ auto address(const tensor& in, int batch, int head, std::int64_t token, int column = 0) {
  return aligned_to<16>(static_cast<T*>(in.data) + batch * in.batch_stride + head * in.head_stride +
                        token * in.token_stride + column);
}

/// A block takes 128 queries of one head, and goes through the keys a step at a time.
template <class T, int HeadSize>
__global__ void __launch_bounds__(threads, 2) forward(problem p) {
  // A head is taken in parts, so that little of K and V is in registers at once.
  constexpr int step = 4096 / HeadSize, part = 32, parts = HeadSize / part;
  using q_part = tile<matrix_a, step, part, T>;
  using k_part = tile<matrix_b, step, part, T, col_major>;
  using v_part = tile<matrix_b, part, step, T>;
  using score_tile = tile<accumulator, step, part, float>;
  __shared__ shared_tile<k_part, HeadSize, step> k_tiles[2];
  __shared__ shared_tile<v_part, step, HeadSize> v_tiles[2];

  // Later queries see more keys when causal, so their blocks go first.
  const int batch = blockIdx.z, head = blockIdx.y, kv_head = head / (p.heads / p.kv_heads);
  const int block_row = (gridDim.x - 1 - blockIdx.x) * block_queries;
  const int first_row = block_row + threadIdx.y * rows;
  const int seen_by_any = p.causal ? min(p.keys, block_row + block_queries) : p.keys;
  const int seen_by_all = p.causal ? min(p.keys, block_row + 1) : p.keys;
  const bounds own_rows(p.queries - first_row, part);

  pipeline<2> stages;
  const auto copy_k = [&](int key) {
    return start_copy<threads>(k_tiles[stages.next()], address<T>(p.k, batch, kv_head, key), p.k.token_stride,
                               bounds(HeadSize, seen_by_any - key));
  };
  const auto copy_v = [&](int key) {
    return start_copy<threads>(v_tiles[stages.next()], address<T>(p.v, batch, kv_head, key), p.v.token_stride,
                               bounds(seen_by_any - key, HeadSize));
  };
  stages.submit(copy_k(0), copy_v(0));

  q_part q[parts];
#pragma unroll
  for (int i = 0; i < parts; ++i) {
    load_matrix_sync(q[i], address<T>(p.q, batch, head, first_row, i * part), p.q.token_stride, own_rows);
  }

  // A key's weight is 2^(scale * score - shift). `out` and `total` sum the weighted values and the weights.
  const float scale = p.scale * 1.44269504F;
  tile<accumulator, part, step, float> out[parts] = {};
  partial_per_row<score_tile> total = {};
  per_row<score_tile> shift;
  fill_fragment(shift, -3e38F);  // Finite, so that a score of minus infinity gives 0 and not NaN.
  const auto exponent = [=](float score, float by) { return fmaf(score, scale, -by); };
  const auto greater = [](float a, float b) { return fmaxf(a, b); };

  for (int key = 0; key < seen_by_any; key += step) {
    const int ready = stages.wait();
    const auto next_k = copy_k(key + step);
    const auto next_v = copy_v(key + step);

    score_tile scores = {};
#pragma unroll
    for (int i = 0; i < parts; ++i) {
      k_part k;
      load_matrix_sync(k, k_tiles[ready], i, 0);
      mma_sync(scores, q[i], k, scores);
    }
    if (key + step > seen_by_all) {
      const auto last_seen = map_with_coordinates(
          [&](float, int row, int) { return min(p.causal ? first_row + row : p.keys, p.keys - 1) - key; },
          shift);
      scores = map_with_coordinates(
          [](float score, int last, int, int col) { return col <= last ? score : -INFINITY; }, scores,
          last_seen);
    }

    // Any shift gives the same softmax. So it moves up to the rows' maxima only when a weight would pass
    // 2^8, and most steps neither exchange maxima between lanes nor rescale.
    const auto peaks = partial_reduce_rows(scores, -INFINITY, greater);
    if (any_element([&](float peak, float by) { return exponent(peak, by) > 8; }, peaks, shift)) {
      const auto raised = map_elements(greater, row_max(peaks) * scale, shift);
      const auto decay = map_elements([](float x) { return fast_exp2(x); }, shift - raised);
      shift = raised;
      total *= decay;
#pragma unroll
      for (auto& sums : out) sums *= decay;
    }
    const auto weights =
        map_elements([&](float score, float by) { return fast_exp2(exponent(score, by)); }, scores, shift);
    total += partial_reduce_rows(weights, 0.0F, [](float a, float b) { return a + b; });

    const auto narrow_weights = apply_fragment<tile<matrix_a, part, step, T>>(weights);
#pragma unroll
    for (int i = 0; i < parts; ++i) {
      v_part v;
      load_matrix_sync(v, v_tiles[ready], 0, i);
      mma_sync(out[i], narrow_weights, v, out[i]);
    }
    stages.submit(next_k, next_v);
  }

  // A row with no finite score has no weight at all, and stays zero.
  const auto inverse = map_elements([](float sum) { return sum == 0 ? 0 : 1 / sum; }, row_sum(total));
#pragma unroll
  for (int i = 0; i < parts; ++i) {
    store_matrix_sync(address<T>(p.out, batch, head, first_row, i * part), out[i] * inverse,
                      p.out.token_stride, own_rows);
  }
}

/// Starts the kernel. Returns null, or else what is wrong.
template <class T, int HeadSize>
const char* launch(const problem& p, target gpu, hipStream_t stream) {
  if (const char* fault = fault_in(p, HeadSize)) return fault;
  if (p.batch == 0 || p.heads == 0 || p.queries == 0) return nullptr;
  const dim3 grid((p.queries - 1) / block_queries + 1, p.heads, p.batch), block(gpu.wave_size, waves_on(gpu));
  hipLaunchKernelGGL(HIP_KERNEL_NAME(forward<T, HeadSize>), grid, block, 0, stream, p);
  const hipError_t status = hipGetLastError();
  return status == hipSuccess ? nullptr : hipGetErrorString(status);
}

}  // namespace attention
