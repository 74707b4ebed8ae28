// softmax(Q K^T / sqrt(head)) V for one head, with a wave for each 16 queries. All matrices are row-major,
// and the number of tokens is a multiple of 16.
#include <hip/hip_runtime.h>

#include <cfloat>
#include <cmath>
#include <mfmafrag/mfmafrag.hpp>
#include <support/device_matrix.hpp>

using namespace mfmafrag;

constexpr int head = 32, tile = 16;

template <class Use, int M, int N, int K, class T, class Layout = row_major>
using chained = fragment<Use, M, N, K, T, Layout, fragment_scheduler::chained_as_a>;

__global__ void attention(int tokens, const float16_t* q, const float16_t* k, const float16_t* v, float* out) {
  chained<matrix_a, tile, tile, head, float16_t> queries;
  chained<matrix_b, tile, tile, head, float16_t, col_major> keys;  // Row-major K is column-major K^T.
  chained<matrix_b, tile, head, tile, float16_t> values;
  chained<accumulator, tile, tile, head, float> scores;
  chained<accumulator, tile, head, tile, float> result = {};
  per_row<decltype(scores)> highest, total = {};
  fill_fragment(highest, -FLT_MAX);  // Not minus infinity, which -ffast-math assumes away.

  load_matrix_sync(queries, q + blockIdx.x * tile * head, head);
  for (int first = 0; first < tokens; first += tile) {
    load_matrix_sync(keys, k + first * head, head);
    fill_fragment(scores, 0);
    mma_sync(scores, queries, keys, scores);
    scores /= sqrtf(head);

    const auto exp_below = [](float x, float top) { return expf(x - top); };
    const auto raised = map_elements([](float a, float b) { return fmaxf(a, b); }, highest, row_max(scores));
    const auto weights = map_elements(exp_below, scores, raised);
    const auto shrink = map_elements(exp_below, highest, raised);
    highest = raised;
    total = total * shrink + row_sum(weights);

    load_matrix_sync(values, v + first * head, head);
    mma_sync(result, apply_fragment<chained<matrix_a, tile, head, tile, float16_t>>(weights), values, result * shrink);
  }
  store_matrix_sync(out + blockIdx.x * tile * head, result / total, head);
}

int main() {
  constexpr int tokens = 64;
  const int wave_size = support::device_or_exit().wave_size;
  const auto random = [](int seed) { return support::random_matrix<float16_t>(tokens, head, seed, -2, 2); };
  const support::matrix q = random(1), k = random(2), v = random(3);
  const support::device_matrix<float16_t> device_q(q), device_k(k), device_v(v);
  const support::device_matrix<float> out(tokens, head);
  hipLaunchKernelGGL(attention, dim3(tokens / tile), dim3(wave_size), 0, nullptr, tokens, device_q.data(),
                     device_k.data(), device_v.data(), out.data());

  support::matrix weights = support::reference_gemm(q, support::transposed(k), {tokens, tokens}, 1 / std::sqrt(head));
  for (double& weight : weights) weight = std::exp(weight);
  const support::matrix totals = support::reference_gemm(weights, {tokens, 1, 1}, {tokens, 1});
  for (int i = 0; i < tokens; ++i) {
    for (int j = 0; j < tokens; ++j) weights(i, j) /= totals(i, 0);
  }
  return support::verify(out.to_host(), support::reference_gemm(weights, v, {tokens, head}), {5e-3});
}
