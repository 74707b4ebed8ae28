// What prefill and decoding share: which keys a query sees, and a softmax that takes the keys a step at a time.
#pragma once

#include <hip/hip_runtime.h>

#include <cfloat>
#include <climits>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include <mfmafrag/mfmafrag.hpp>
#include <mfmafrag/stream.hpp>

#include "problem.hpp"

namespace attention {

using namespace mfmafrag;

constexpr int lanes = current_target().wave_size;
constexpr float log2_of_e = 1.44269504F;

/// -ffast-math lets the compiler assume that no float is infinite or NaN. So a key that is not seen has the lowest
/// finite score, and the results that must be infinite or NaN are stored as integers.
constexpr float unseen = -FLT_MAX;
constexpr unsigned minus_infinity_bits = 0xff800000, nan_bits = 0x7fc00000;
constexpr std::uint16_t narrow_nan_bits = 0x7fff;  // In both f16 and bf16.

/// A head is taken in parts, so that little of K and V is in registers at once. gfx11's duplicates double their size,
/// and gfx950's transposing loads suit a V that is one instruction wide.
constexpr int k_depth = current_target().duplicates_inputs() ? 16 : 32;
constexpr int v_width = current_target().has_mfma() && current_target().has_transposing_loads() ? 16 : k_depth;

template <class T>
__device__ T* address(const tensor& in, int batch, int head, std::int64_t token) {
  return static_cast<T*>(in.data) + batch * in.batch_stride + head * in.head_stride + token * in.token_stride;
}

/// So many tokens of a head as a source: they are the columns of K's tile, and the rows of V's.
template <class Layout, class T>
__device__ auto tokens_from(const T* first, const tensor& in, int count) {
  return lines_of(aligned_to<16>(matrix_view<const T, Layout>(first, in.token_stride)), count);
}

/// Of a float's bits.
inline __device__ unsigned* address(const per_query& in, int batch, int head, int query) {
  return reinterpret_cast<unsigned*>(in.data) + batch * in.batch_stride + head * in.head_stride + query;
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

  /// Makes the other scores `unseen`. The first column is `key`, and `query_of` gives each row's query.
  template <class Scores, class QueryOf>
  __device__ void apply(Scores& scores, int key, QueryOf query_of) const {
    const mask rest = {keys - key, offset - key, causal, window};
    const per_row<Scores, int> rows = {};
    const auto first = map_with_coordinates([&](int, int row, int) { return rest.first_key(query_of(row)); }, rows);
    const auto end = map_with_coordinates([&](int, int row, int) { return rest.end_key(query_of(row)); }, rows);
    const auto hide = [](float score, int from, int to, int, int col) {
      return col >= from && col < to ? score : unseen;
    };
    scores = map_with_coordinates(hide, scores, first, end);
  }
};

inline __device__ unsigned log_sum_bits(float peak, float total, float scale) {
  return total == 0 ? minus_infinity_bits : __float_as_uint(peak * scale + log2f(total) / log2_of_e);
}

/// One element of what `running_softmax` holds, for joining the sums over different keys.
struct weighted_sum {
  float peak, total, out;

  static __device__ weighted_sum none() { return {unseen, 0, 0}; }

  __device__ void add(const weighted_sum& other, float scale) {
    const float raised = fmaxf(peak, other.peak);
    const float own = fast_exp2((peak - raised) * scale * log2_of_e),
                others = fast_exp2((other.peak - raised) * scale * log2_of_e);
    *this = {raised, total * own + other.total * others, out * own + other.out * others};
  }
};

/// For one wave's `Rows` queries, the sums so far of the keys' weights, and of the weights times `Columns` of V.
///
/// A key's weight is exp(scale * (score - peak)), times `unit`. Any peak gives the same softmax, so it moves to a
/// step's greatest score only when the weights leave their range. Most steps then exchange nothing between lanes, and
/// rescale nothing. The peak of f16 weights moves down too: many keys that are each too light for f16 can outweigh a
/// heavy one.
///
/// Q has the type `T`, and K and V are stored as `Stored`.
template <class T, int Rows, int Keys, int Columns, class Stored = T>
class running_softmax {
  /// With either scheduler the scores become the A of the product with V where they are.
  using scheduler = std::conditional_t<sizeof(Stored) == 1, fragment_scheduler::chained_as_a_from_bytes,
                                       fragment_scheduler::chained_as_a>;
  /// An 8-bit float widens to f16 in fewer instructions than to bf16, and the weights fit either.
  using value = std::conditional_t<sizeof(Stored) == 1, float16_t, T>;

  /// The range, as exponents of 2: a step's greatest weight stays within `reach` of `middle`, and the peak's is `lift`.
  /// bf16 needs no lower limit. gfx90a's MFMA flushes subnormals, so its range ends well above those of f16.
  static constexpr bool is_f16 = std::is_same_v<value, float16_t>;
  static constexpr bool flushes = is_f16 && current_target().flushes_f16_subnormals();
  static constexpr int lift = flushes ? 9 : is_f16 ? 6 : 0;
  static constexpr float middle = flushes ? 5 : 0, reach = flushes ? 10 : is_f16 ? 14 : 8;

 public:
  static constexpr float unit = 1 << lift;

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
    fill_fragment(peak, unseen);
    fill_fragment(shift_, 0);
  }

  /// The weights of the next keys. Those of the keys before must have been added to `out` and the total.
  __device__ weight_tile weigh(score_tile scores) {
    const auto exponent = [this](float score, float by) { return fmaf(score, scale_, by); };
    const auto peaks = partial_reduce_rows(scores, unseen, [](float a, float b) { return fmaxf(a, b); });
    const auto is_out_of_range = [&](float greatest, float by) {
      if constexpr (is_f16) return fabsf(exponent(greatest, by) - middle) >= __int_as_float(limit_);
      if constexpr (!is_f16) return __float_as_int(exponent(greatest, by)) >= limit_;
    };
    if (__builtin_expect(any_element(is_out_of_range, peaks, shift_), 0)) {
      // One lane's weights may be too low, or masked, while its row's are not.
      const row_values greatest = row_max(peaks);
      const auto must_move = [&](float top, float by) { return top != unseen && is_out_of_range(top, by); };
      if (!is_f16 || any_element(must_move, greatest, shift_)) follow(scores, greatest);
    }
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
  /// A weight usually takes one multiply-add: scale * score + shift. But the shift is rounded, and where the peak is
  /// far from zero that error would swamp the exponent. Then every step comes here, to subtract the peak exactly.
  __device__ void follow(score_tile& scores, const row_values& greatest) {
    const row_values moved = next_peak(greatest);
    const auto factor = map_elements([this](float drop) { return fast_exp2(drop * scale_); }, peak - moved);
    peak = moved;
    total_ *= factor;
    MFMAFRAG_UNROLL
    for (out_part& sums : out) sums *= factor;
    const auto is_far = [this](float top) { return !(fabsf(top * scale_) < 1024); };
    const auto far_part = [&](float top) { return is_far(top) && top != unseen ? top : 0; };
    const bool any_is_far = any_element(is_far, peak);
    // The branch spares nvcc some spills. AMD's compiler can put a wait for the next keys into it.
    if (any_is_far || !current_target().is_nvidia()) scores -= map_elements(far_part, peak);
    limit_ = any_is_far ? always : __float_as_int(reach);
    shift_ = map_elements([&](float top) { return lift - (is_far(top) ? 0 : top * scale_); }, peak);
  }

  /// It comes down only for weights near the range's end or beyond, so that it soon settles, and only while f32 has
  /// room for the sums to grow as much. The keys that it then passes over each weigh less than 2^-66 of the total.
  [[nodiscard]] __device__ row_values next_peak(const row_values& greatest) const {
    const auto raised = map_elements([](float a, float b) { return fmaxf(a, b); }, greatest, peak);
    if constexpr (!is_f16) return raised;
    const auto lowered = [this](float high, float low, float sum) {
      const float drop = (high - low) * scale_;
      const bool has_room = sum < fast_exp2(72 - drop);
      return lift - drop < middle - reach + 4 && has_room ? low : high;
    };
    return map_elements(lowered, raised, greatest, total());
  }

  /// As an integer it is below the bits of every float, and as a float it is zero.
  static constexpr int always = INT_MIN;

  float scale_;
  row_values shift_;
  int limit_ = always;  // The bits of the exponent from which a step needs `follow`.
  tile<accumulator, Rows, 1, Keys, float> total_ = {};
};

}  // namespace attention
