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

/// How a target's registers and LDS are spent.
struct plan {
  int waves;       ///< Each takes 32 queries, or 16 where AMD's 32 lanes would not hold more.
  int step_keys;   ///< Whose scores are in registers at once.
  int stage_keys;  ///< That are copied to LDS at once.
  bool q_in_lds;   ///< Q has no room in registers beside the output.
};

__host__ __device__ constexpr plan plan_for(target gpu, int head_size) {
  const int keys = 4096 / head_size;
  if (gpu.is_nvidia()) return {4, keys, 64, head_size > 64};
  const bool has_duplicates = gpu.duplicates_inputs();  // They double the registers of A and B.
  return {gpu.wave_size == 64 ? 4 : 8, has_duplicates ? keys / 2 : keys, keys, false};
}

constexpr int lanes = current_target().wave_size, waves = plan_for(current_target(), 64).waves;
constexpr int threads = lanes * waves, rows = block_queries / waves;

/// The scores become the A of the product with V.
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
  constexpr plan tuned = plan_for(current_target(), HeadSize);
  constexpr int step = tuned.step_keys, stage = tuned.stage_keys, part = 32, parts = HeadSize / part;
  using q_part = tile<matrix_a, step, part, T>;
  using k_part = tile<matrix_b, step, part, T, col_major>;
  using v_part = tile<matrix_b, part, step, T>;
  using score_tile = tile<accumulator, step, part, float>;
  HIP_DYNAMIC_SHARED(uint4, lds)
  auto* k_tiles = reinterpret_cast<shared_tile<k_part, HeadSize, stage>*>(lds);
  auto* v_tiles = reinterpret_cast<shared_tile<v_part, stage, HeadSize>*>(k_tiles + 2);
  auto* q_tiles = reinterpret_cast<shared_tile<q_part, rows, HeadSize>*>(v_tiles + 2);

  const int index = blockIdx.z * gridDim.x + blockIdx.x;
  const int batch = index / p.heads, head = index % p.heads, kv_head = head / (p.heads / p.kv_heads);
  if (batch >= p.batch) return;
  const int block_row = (gridDim.y - 1 - blockIdx.y) * block_queries;
  const int first_row = block_row + threadIdx.y * rows;
  const int seen_by_any = p.causal ? min(p.keys, block_row + block_queries) : p.keys;
  const int seen_by_all = p.causal ? min(p.keys, block_row + 1) : p.keys;
  const bounds own_rows(p.queries - first_row, HeadSize);

  q_part q[parts];
  if constexpr (tuned.q_in_lds) {
    for (int wave = 0; wave < waves; ++wave) {
      const int row = block_row + wave * rows;
      finish_copies(start_copy<threads>(q_tiles[wave], address<T>(p.q, batch, head, row), p.q.token_stride,
                                        bounds(p.queries - row, HeadSize)));
    }
  } else {
#pragma unroll
    for (int i = 0; i < parts; ++i) {
      load_matrix_sync(q[i], address<T>(p.q, batch, head, first_row, i * part), p.q.token_stride, own_rows);
    }
  }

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

  // A key's weight is 2^(scale * score - shift). The matrix cores sum the weights too, as a product with
  // ones.
  const float scale = p.scale * 1.44269504F;
  // gfx90a's MFMA flushes subnormals, so there the weights are lifted to the top of f16's range.
  constexpr float lift = current_target().flushes_f16_subnormals() ? 7 : 0;
  const auto exponent = [=](float score, float by) { return fmaf(score, scale, -by); };
  const auto greater = [](float a, float b) { return fmaxf(a, b); };
  tile<accumulator, part, step, float> out[parts] = {};
  tile<accumulator, 1, step, float> total = {};
  tile<matrix_b, 1, step, T> ones;
  per_row<score_tile> shift;
  fill_fragment(ones, 1);
  fill_fragment(shift, -3e38F);  // Finite, so that a score of minus infinity gives 0 and not NaN.

  for (int first_key = 0; first_key < seen_by_any; first_key += stage) {
    const int ready = stages.wait();
    const auto next_k = copy_k(first_key + stage);
    const auto next_v = copy_v(first_key + stage);
#pragma unroll 1  // Two steps at once would spill.
    for (int j = 0; j < stage / step; ++j) {
      const int key = first_key + j * step;
      score_tile scores = {};
#pragma unroll
      for (int i = 0; i < parts; ++i) {
        k_part k;
        load_matrix_sync(k, k_tiles[ready], i, j);
        if constexpr (tuned.q_in_lds) load_matrix_sync(q[i], q_tiles[threadIdx.y], 0, i);
        mma_sync(scores, q[i], k, scores);
      }
      if (key + step > seen_by_all) {
        const auto last_col = [&](float, int row, int) {
          return min(p.causal ? first_row + row : p.keys, p.keys - 1) - key;
        };
        const auto mask = [](float score, int last, int, int col) { return col <= last ? score : -INFINITY; };
        scores = map_with_coordinates(mask, scores, map_with_coordinates(last_col, shift));
      }

      // Any shift gives the same softmax. So it moves up to the rows' maxima only when a weight would pass
      // 2^8, and most steps neither exchange maxima between lanes nor rescale.
      const auto peaks = partial_reduce_rows(scores, -INFINITY, greater);
      if (any_element([&](float peak, float by) { return exponent(peak, by) > 8 + lift; }, peaks, shift)) {
        const auto raised = map_elements(greater, row_max(peaks) * scale - lift, shift);
        const auto decay = map_elements([](float x) { return fast_exp2(x); }, shift - raised);
        shift = raised;
        total *= decay;
#pragma unroll
        for (auto& sums : out) sums *= decay;
      }

      const auto weigh = [&](float score, float by) { return fast_exp2(exponent(score, by)); };
      const auto weights = apply_fragment<tile<matrix_a, part, step, T>>(map_elements(weigh, scores, shift));
      mma_sync(total, weights, ones, total);
#pragma unroll
      for (int i = 0; i < parts; ++i) {
        v_part v;
        load_matrix_sync(v, v_tiles[ready], j, i);
        mma_sync(out[i], weights, v, out[i]);
      }
    }
    stages.submit(next_k, next_v);
  }

  // A row with no finite score has no weight at all, and stays zero.
  const auto inverse = map_elements([](float sum) { return sum == 0 ? 0 : 1 / sum; }, row_sum(total));
#pragma unroll
  for (int i = 0; i < parts; ++i) {
    if constexpr (tuned.q_in_lds) {
      store_matrix_sync(q_tiles[threadIdx.y], apply_fragment<q_part>(out[i] * inverse), 0, i);
    } else {
      store_matrix_sync(address<T>(p.out, batch, head, first_row, i * part), out[i] * inverse, p.out.token_stride,
                        own_rows);
    }
  }
  if constexpr (tuned.q_in_lds) {  // From Q's place in LDS, the output leaves in whole cache lines.
    fragment<matrix_a, rows, 1, HeadSize, T, row_major, fragment_scheduler::coop_row_major_2d<lanes, 1>> lines;
    load_matrix_sync(lines, q_tiles[threadIdx.y], 0, 0);
    store_matrix_sync(address<T>(p.out, batch, head, first_row), lines, p.out.token_stride, own_rows);
  }
}

}  // namespace attention
