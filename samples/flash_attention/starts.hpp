// Uneven lengths. Their starts are on the device, where the host cannot check them.
#pragma once

#include "softmax.hpp"

namespace attention {

/// A sequence's queries or keys. It has none if they lie outside all the tokens, or end before they start.
struct token_span {
  bool is_valid;
  int first, count;

  __device__ token_span(int start, int end, int tokens)
      : is_valid(0 <= start && start <= end && end <= tokens),
        first(is_valid ? start : 0),
        count(is_valid ? end - start : 0) {}

  [[nodiscard]] __device__ bool holds(int token) const { return first <= token && token < first + count; }
};

inline __device__ token_span queries_of(const problem& p, int batch) {
  return {p.query_starts[batch], p.query_starts[batch + 1], p.query_tokens};
}

inline __device__ token_span keys_of(const problem& p, int batch) {
  return {p.key_starts[batch], p.key_starts[batch + 1], p.key_tokens};
}

/// Gives NaN to one query of one head.
inline __device__ void spoil(void* out, int head_size, unsigned* log_sum) {
  constexpr unsigned pair = narrow_nan_bits * 0x10001U;
  MFMAFRAG_NO_UNROLL
  for (int i = 0; i < head_size / 8; ++i) static_cast<uint4*>(out)[i] = make_uint4(pair, pair, pair, pair);
  if (log_sum != nullptr) *log_sum = nan_bits;
}

constexpr int stray_threads = 256;

/// Follows the prefill, and spoils the queries that are in no sequence, which nothing wrote, or in several, whose
/// blocks raced. The grid is heads, by any number of blocks that share their tokens.
template <class T, int HeadSize>
__global__ void __launch_bounds__(stray_threads) spoil_strays(problem p) {
  this_wave::begin_kernel();
  bool all_valid = true;
  for (std::int64_t batch = threadIdx.x; batch < p.batch; batch += stray_threads)
    all_valid &= queries_of(p, static_cast<int>(batch)).is_valid;
  const bool ascend = __syncthreads_and(all_valid) != 0;
  if (ascend && !p.spoils_padding) return;
  const token_span together(p.query_starts[0], p.query_starts[p.batch], p.query_tokens);

  const unsigned tokens = p.query_tokens;
  for (unsigned next = blockIdx.y * stray_threads + threadIdx.x; next < tokens; next += gridDim.y * stray_threads) {
    const int token = static_cast<int>(next);
    int sequences = ascend && together.holds(token) ? 1 : 0;
    for (int batch = 0; !ascend && batch < p.batch; ++batch) sequences += queries_of(p, batch).holds(token) ? 1 : 0;
    if (sequences == 1) continue;
    spoil(address<T>(p.out, 0, blockIdx.x, token), HeadSize,
          p.log_sums.data != nullptr ? address(p.log_sums, 0, blockIdx.x, token) : nullptr);
  }
}

}  // namespace attention
