// What prefill and decoding share: which keys a query sees, and a softmax that takes the keys a step at a time.
#pragma once

#include <hip/hip_runtime.h>

#include <cfloat>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include <mfmafrag/mfmafrag.hpp>

#include "problem.hpp"

namespace attention {

using namespace mfmafrag;

constexpr int lanes = current_target().wave_size;
constexpr float log2_of_e = 1.44269504F;

/// A head is taken in parts, so that little of K and V is in registers at once. gfx11's duplicates double their size,
/// and gfx950's transposing loads suit a V that is one instruction wide.
constexpr int k_depth = current_target().duplicates_inputs() ? 16 : 32;
constexpr int v_width = current_target().has_mfma() && current_target().has_transposing_loads() ? 16 : k_depth;

template <class T>
__device__ T* address(const tensor& in, int batch, int head, std::int64_t token) {
  return static_cast<T*>(in.data) + batch * in.batch_stride + head * in.head_stride + token * in.token_stride;
}

inline __device__ float* address(const per_query& in, int batch, int head, int query) {
  return in.data + batch * in.batch_stride + head * in.head_stride + query;
}

/// Query i sees the keys from `first_key(i)` up to `end_key(i)`. Neither falls as i rises.
struct mask {
  int keys;
  int offset;  ///< The position of query 0.
  bool causal;
  int window;

  [[nodiscard]] __device__ int first_key(int query) const {
    return window > 0 && query + offset >= window ? query + offset - window + 1 : 0;
  }
  [[nodiscard]] __device__ int end_key(int query) const {
    return causal ? min(max(query + offset + 1, 0), keys) : keys;
  }

  /// Whether one of these queries does not see one of these keys.
  [[nodiscard]] __device__ bool hides_any(int query, int query_count, int key, int key_count) const {
    return min(key - first_key(query + query_count - 1), end_key(query) - key - key_count) < 0;
  }

  /// Makes the other scores minus infinity. The first column is `key`, and `query_of` gives each row's query.
  template <class Scores, class QueryOf>
  __device__ void apply(Scores& scores, int key, QueryOf query_of) const {
    const mask rest = {keys - key, offset - key, causal, window};
    const per_row<Scores, int> rows = {};
    const auto first = map_with_coordinates([&](int, int row, int) { return rest.first_key(query_of(row)); }, rows);
    const auto end = map_with_coordinates([&](int, int row, int) { return rest.end_key(query_of(row)); }, rows);
    const auto hide = [](float score, int from, int to, int, int col) {
      return col >= from && col < to ? score : -INFINITY;
    };
    scores = map_with_coordinates(hide, scores, first, end);
  }
};

/// gfx90a's MFMA flushes subnormals, so there the weights are lifted by 2^7, towards the top of f16's range.
constexpr float lift = current_target().flushes_f16_subnormals() ? 7 : 0;

inline __device__ float log_sum(float peak, float total, float scale) {
  return total == 0 ? -INFINITY : peak * scale + (log2f(total) - lift) / log2_of_e;
}

/// One element of what `running_softmax` holds, for joining the sums over different keys.
struct weighted_sum {
  float peak, total, out;

  static __device__ weighted_sum none() { return {-FLT_MAX, 0, 0}; }

  __device__ void add(const weighted_sum& other, float scale) {
    const float raised = fmaxf(peak, other.peak);
    const float own = fast_exp2((peak - raised) * scale * log2_of_e),
                others = fast_exp2((other.peak - raised) * scale * log2_of_e);
    *this = {raised, total * own + other.total * others, out * own + other.out * others};
  }
};

/// For one wave's `Rows` queries, the sums so far of the keys' weights, and of the weights times `Columns` of V.
///
/// A key's weight is exp(scale * (score - peak)), times a constant. Any peak gives the same softmax, so it moves up to
/// the row's greatest score only when a weight would reach 2^8. Most steps then exchange nothing between lanes, and
/// rescale nothing.
///
/// Q has the type `T`, and K and V are stored as `Stored`.
template <class T, int Rows, int Keys, int Columns, class Stored = T>
class running_softmax {
  /// With either scheduler the scores become the A of the product with V where they are.
  using scheduler = std::conditional_t<sizeof(Stored) == 1, fragment_scheduler::chained_as_a_from_bytes,
                                       fragment_scheduler::chained_as_a>;
  /// An 8-bit float widens to f16 in fewer instructions than to bf16, and the weights fit either.
  using value = std::conditional_t<sizeof(Stored) == 1, float16_t, T>;

 public:
  template <class Use, int M, int N, int K, class Element, class Layout = row_major>
  using tile = fragment<Use, M, N, K, Element, Layout, scheduler>;

  static constexpr int v_parts = Columns / v_width;
  using q_part = tile<matrix_a, Rows, Keys, k_depth, T>;
  using k_part = tile<matrix_b, Rows, Keys, k_depth, T, col_major>;
  using v_part = tile<matrix_b, Rows, v_width, Keys, value>;
  using score_tile = tile<accumulator, Rows, Keys, k_depth, float>;
  using weight_tile = tile<matrix_a, Rows, v_width, Keys, value>;
  using out_part = tile<accumulator, Rows, v_width, Keys, float>;
  using row_values = per_row<score_tile>;

  out_part out[v_parts] = {};
  row_values peak;

  __device__ explicit running_softmax(float scale) : scale_(scale * log2_of_e) {
    fill_fragment(peak, -FLT_MAX);  // Finite, so that a score of minus infinity gives 0 and not NaN.
    fill_fragment(shift_, 0);
  }

  /// The weights of the next keys. Those of the keys before must have been added to `out` and the total.
  __device__ weight_tile weigh(score_tile scores) {
    const auto exponent = [this](float score, float by) { return fmaf(score, scale_, -by); };
    const auto peaks = partial_reduce_rows(scores, -INFINITY, [](float a, float b) { return fmaxf(a, b); });
    const auto is_too_high = [&](float greatest, float by) { return exponent(greatest, by) >= limit_; };
    if (__builtin_expect(any_element(is_too_high, peaks, shift_), 0)) raise_peak(scores, row_max(peaks));
    const auto weight = [&](float score, float by) { return fast_exp2(exponent(score, by)); };
    return apply_fragment<weight_tile>(map_elements(weight, scores, shift_));
  }

  /// A product with a column of ones adds up the same rounded weights that multiply V.
  __device__ void add_to_total(const weight_tile& weights) {
    tile<matrix_b, Rows, 1, Keys, value> ones;
    fill_fragment(ones, 1);
    mma_sync(total_, weights, ones, total_);
  }

  /// Of the weights. It is 0 for a row that has seen no finite score.
  [[nodiscard]] __device__ row_values total() const { return row_sum(total_); }

 private:
  /// A weight usually takes one multiply-add: scale * score - shift. But the shift is rounded, and where the peak is
  /// far from zero that error would swamp the exponent. Then every step comes here, to subtract the peak exactly.
  __device__ void raise_peak(score_tile& scores, const row_values& greatest) {
    const auto raised = map_elements([](float a, float b) { return fmaxf(a, b); }, greatest, peak);
    const auto decay = map_elements([this](float drop) { return fast_exp2(drop * scale_); }, peak - raised);
    peak = raised;
    const auto far_peak = map_elements([this](float top) { return fabsf(top * scale_) < 1024 ? 0 : top; }, peak);
    const bool is_far = any_element([](float top) { return top != 0; }, far_peak);
    if (is_far) scores -= far_peak;
    limit_ = is_far ? -INFINITY : 8 + lift;
    shift_ = map_elements([this](float top) { return top * scale_ - lift; }, peak - far_peak);
    total_ *= decay;
    MFMAFRAG_UNROLL
    for (out_part& sums : out) sums *= decay;
  }

  float scale_;
  row_values shift_;
  float limit_ = -INFINITY;  // An exponent that reaches it needs `raise_peak`.
  tile<accumulator, Rows, 1, Keys, float> total_ = {};
};

}  // namespace attention
