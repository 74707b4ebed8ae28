// Prefill: the forward pass of attention, softmax(scale Q K^T) V, whose scores never leave the registers.
// docs/attention.md explains the method and gives its speed.
#pragma once

#include "softmax.hpp"
#include "starts.hpp"

namespace attention {

/// How a target's registers and LDS are spent.
struct plan {
  int waves;
  int step_keys;   ///< Whose scores are in registers at once.
  int stage_keys;  ///< That are copied to LDS at once.
  bool q_in_lds;   ///< Q has no room in registers beside the output.
  int rows;        ///< The queries of a wave.

  [[nodiscard]] __host__ __device__ constexpr int block_queries() const { return waves * rows; }
  [[nodiscard]] __host__ __device__ constexpr int lds_bytes(int head_size) const {
    return (4 * stage_keys + (q_in_lds ? block_queries() : 0)) * head_size * 2;
  }
};

__host__ __device__ constexpr plan plan_for(target gpu, int head_size) {
  const int keys = 4096 / head_size;
  if (gpu.is_nvidia()) return head_size > 128 ? plan{4, 16, 32, true, 16} : plan{4, keys, 64, head_size > 64, 32};
  if (gpu.wave_size == 64 && gpu.has_mfma()) {
    // Half of gfx908's registers take only sums.
    if (gpu.isa == instruction_set::cdna1)
      return head_size > 128 ? plan{4, 16, 16, true, 16} : plan{8, keys, keys, false, 16};
    if (head_size > 128) return {8, 32, 32, false, 16};
    return {8, 64, 64, false, 32};
  }
  if (head_size > 128) return {4, 16, 16, true, 16};
  // gfx11's duplicates double the registers of A and B.
  return {8, gpu.duplicates_inputs() ? keys / 2 : keys, keys, false, 16};
}

template <int HeadSize>
constexpr int threads_for = lanes * plan_for(current_target(), HeadSize).waves;

/// The block's head, among those of all entries of the batch.
inline __device__ int head_of_block() { return blockIdx.z * gridDim.x + blockIdx.x; }

/// The tokens of that head.
template <class T>
struct sequence {
  const T *q, *k, *v;
  T* out;
  unsigned* log_sums;
  int queries;
  bool is_valid = true;  ///< Or else its keys cannot be found.
  mask seen;

  __device__ explicit sequence(const problem& p) : queries(p.queries) {
    const int head = head_of_block() % p.heads;
    int batch = head_of_block() / p.heads, first_query = 0, first_key = 0, keys = p.keys;
    if (p.query_starts != nullptr) {
      const token_span of_queries = queries_of(p, batch), of_keys = keys_of(p, batch);
      first_query = of_queries.first, queries = of_queries.count;
      first_key = of_keys.first, keys = of_keys.count;
      is_valid = of_keys.is_valid && keys <= most_keys;
      batch = 0;
    }
    const int kv_head = head / (p.heads / p.kv_heads);
    q = address<T>(p.q, batch, head, first_query), out = address<T>(p.out, batch, head, first_query);
    k = address<T>(p.k, batch, kv_head, first_key), v = address<T>(p.v, batch, kv_head, first_key);
    log_sums = p.log_sums.data != nullptr ? address(p.log_sums, batch, head, first_query) : nullptr;
    seen = {keys, p.aligned_to_last_key ? keys - queries : 0, p.causal, p.window};
  }
};

/// One wave's part in a block, which takes some queries of one head through the keys that they see.
template <class T, int HeadSize>
class prefill {
  static constexpr int waves = plan_for(current_target(), HeadSize).waves, threads = waves * lanes;
  static constexpr int rows = plan_for(current_target(), HeadSize).rows;
  static constexpr int step = plan_for(current_target(), HeadSize).step_keys;
  static constexpr int stage_keys = plan_for(current_target(), HeadSize).stage_keys;
  static constexpr bool q_in_lds = plan_for(current_target(), HeadSize).q_in_lds;
  using softmax = running_softmax<T, rows, step, HeadSize>;
  using q_part = typename softmax::q_part;
  using k_part = typename softmax::k_part;
  using v_part = typename softmax::v_part;
  using score_tile = typename softmax::score_tile;
  using weight_tile = typename softmax::weight_tile;
  using k_tile = shared_tile<k_part, HeadSize, stage_keys>;
  using v_tile = shared_tile<v_part, stage_keys, HeadSize>;
  static constexpr int k_parts = HeadSize / k_depth;
  /// For gfx908, clang 18 makes an illegal instruction of the sums that turns carry round their loops.
  static constexpr bool takes_turns = current_target().has_mfma() && current_target().isa != instruction_set::cdna1;
  struct key_plan : stream_plan<threads, stage_keys, 2> {
    static constexpr bool peels_ends = takes_turns;  // The first stage has no values, and the last no keys.
  };

 public:
  static constexpr int block_queries = waves * rows;

  struct storage {
    stage_stream<key_plan, k_tile, v_tile> stream;
    shared_tile<q_part, rows, HeadSize> q[waves];  ///< There only if `q_in_lds`.
  };
  static_assert(sizeof(storage::stream) == 4 * stage_keys * HeadSize * sizeof(T), "plan::lds_bytes counts on this");

  __device__ prefill(const problem& p, const sequence<T>& own, int block_row, storage& shared)
      : p_(p),
        own_(own),
        shared_(shared),
        block_row_(block_row),
        first_row_(block_row + wave_ * rows),
        sums_(p.scale) {}

  __device__ void attend() {
    const int last_row = min(block_row_ + block_queries, own_.queries) - 1;
    const int first = own_.seen.first_key(block_row_), count = own_.seen.end_key(last_row) - first;
    if (count <= 0) return;
    load_queries();
    const auto keys = tokens_from<col_major>(token(own_.k, p_.k, first).address, p_.k, count);
    const auto values = tokens_from<row_major>(token(own_.v, p_.v, first).address, p_.v, count);
    if constexpr (takes_turns) {
      attend_in_turns(stream_job(count + step, keys, values.delayed(1)), first, count);
    } else {
      shared_.stream.run(stream_job(count, keys, values), [&](auto at, const k_tile& k, const v_tile& v) {
        // Two steps at once would spill.
        MFMAFRAG_NO_UNROLL
        for (int j = 0; j < stage_keys / step; ++j) add_values(weigh(score(k, j), first + at.k + j * step), v, j);
      });
    }
  }

  __device__ void store() {
    const sequence<T> own(p_);  // Found again, so that its addresses take no registers in the loop.
    const auto total = sums_.total();
    if (own.log_sums != nullptr) {
      const auto log_of = [&](float peak, float sum) { return log_sum_bits(peak, sum / softmax::unit, p_.scale); };
      store_vector(own.log_sums + first_row_, map_elements(log_of, sums_.peak, total), own.queries - first_row_);
    }
    const auto inverse = map_elements([](float sum) { return sum == 0 ? 0 : 1 / sum; }, total);
    MFMAFRAG_UNROLL
    for (int i = 0; i < softmax::v_parts; ++i) {
      if constexpr (q_in_lds) {
        store_matrix_sync(shared_.q[wave_], apply_fragment<q_part>(sums_.out[i] * inverse), 0, i);
      } else {
        store_matrix_sync(token(own.out + i * v_width, p_.out, first_row_), sums_.out[i] * inverse, p_.out.token_stride,
                          own_rows());
      }
    }
    if constexpr (q_in_lds) {  // From Q's place in LDS, the output leaves in whole cache lines.
      fragment<matrix_a, rows, 1, HeadSize, T, row_major, fragment_scheduler::coop_col_slice_2d<lanes, waves>> lines;
      load_matrix_sync(lines, shared_.q[wave_], 0, 0);
      store_matrix_sync(token(own.out, p_.out, first_row_), lines, p_.out.token_stride, own_rows());
    }
  }

 private:
  template <class Element>
  static __device__ auto token(Element* first, const tensor& in, std::int64_t index) {
    return aligned_to<16>(first + index * in.token_stride);
  }

  [[nodiscard]] __device__ bounds own_rows() const { return {own_.queries - first_row_, HeadSize}; }

  /// The stream's first step waits for the copies too.
  __device__ void load_queries() {
    if constexpr (q_in_lds) {
      for (int wave = 0; wave < waves; ++wave) {
        const int row = block_row_ + wave * rows;
        finish_copies(start_copy<threads>(shared_.q[wave], token(own_.q, p_.q, row), p_.q.token_stride,
                                          row_bounds(own_.queries - row)));
      }
    } else {
      MFMAFRAG_UNROLL
      for (int i = 0; i < k_parts; ++i)
        load_matrix_sync(q_[i], token(own_.q + i * k_depth, p_.q, first_row_), p_.q.token_stride, own_rows());
    }
  }

  /// Two waves share each SIMD, and one's softmax should run beside the other's products. So a stage has the keys of
  /// one step and the values of the step before. Half the waves weigh before they multiply these, and half after.
  template <class Job>
  __device__ void attend_in_turns(const Job& job, int first, int count) {
    if (wave_ < waves / 2) {
      weight_tile weights;
      const auto add = [&](auto at, const k_tile& /*k*/, const v_tile& v) {
        this_wave::set_priority<2>();
        if (at.k > 0) add_values(weights, v, 0);
      };
      const auto score_and_weigh = [&](auto at, const k_tile& k, const v_tile& /*v*/) {
        if (at.k >= count) return;
        this_wave::set_priority<2>();
        const score_tile scores = score(k, 0);
        this_wave::set_priority<0>();
        weights = weigh(scores, first + at.k);
      };
      // Any earlier, the copies would queue behind the other half's.
      shared_.stream.run(job, around_copies(add, score_and_weigh));
    } else {
      score_tile scores;
      shared_.stream.run(job, [&](auto at, const k_tile& k, const v_tile& v) {
        if (at.k > 0) {
          this_wave::set_priority<0>();
          const weight_tile weights = weigh(scores, first + at.k - step);
          this_wave::set_priority<1>();
          add_values(weights, v, 0);
        }
        if (at.k < count) scores = score(k, 0);
      });
    }
  }

  /// Uses each part of a head, after it has loaded it. Waves that take turns read a quarter of a head ahead. With the
  /// largest heads the compiler must not read ahead by itself, for lack of registers.
  template <class Part, int Parts, class Load, class Use>
  static __device__ void for_each_part(Load load, Use use) {
    constexpr int ahead = takes_turns ? Parts / 4 : 0;
    Part held[Parts];
    MFMAFRAG_UNROLL
    for (int i = -ahead; i < Parts; ++i) {
      if (i + ahead < Parts) load(held[i + ahead], i + ahead);
      if (takes_turns || HeadSize > 128) this_wave::keep_order();
      if (i >= 0) use(held[i], i);
      if (HeadSize > 128 && current_target().duplicates_inputs()) this_wave::keep_order();
    }
  }

  __device__ score_tile score(const k_tile& keys, int j) {
    score_tile scores = {};
    for_each_part<k_part, k_parts>([&](k_part& k, int i) { load_matrix_sync(k, keys, i, j); },
                                   [&](const k_part& k, int i) {
                                     if constexpr (q_in_lds) load_matrix_sync(q_[i], shared_.q[wave_], 0, i);
                                     mma_sync(scores, q_[i], k, scores);
                                   });
    return scores;
  }

  /// Only the steps at the edges of what the wave's queries see are masked.
  __device__ weight_tile weigh(score_tile scores, int key) {
    if (__builtin_expect(own_.seen.hides_any(first_row_, rows, key, step), 0))
      own_.seen.apply(scores, key, [&](int row) { return first_row_ + row; });
    return sums_.weigh(scores);
  }

  __device__ void add_values(const weight_tile& weights, const v_tile& values, int j) {
    for_each_part<v_part, softmax::v_parts>(
        [&](v_part& v, int i) { load_matrix_sync(v, values, j, i); },
        [&](const v_part& v, int i) { mma_sync(sums_.out[i], weights, v, sums_.out[i]); });
    sums_.add_to_total(weights);
  }

  const problem& p_;
  const sequence<T>& own_;
  storage& shared_;
  /// The shuffle shows nvcc too that all lanes agree on it.
  int wave_ = current_target().is_nvidia() ? __shfl(this_wave::index(), 0) : this_wave::index();
  int block_row_, first_row_;
  q_part q_[k_parts];
  softmax sums_;
};

/// Gives NaN to a sequence's queries from `first_row` on.
template <class T>
__device__ void spoil_from(const problem& p, const sequence<T>& own, int first_row, int head_size) {
  for (std::int64_t row = first_row + threadIdx.y * lanes + threadIdx.x; row < own.queries; row += blockDim.y * lanes)
    spoil(own.out + row * p.out.token_stride, head_size, own.log_sums != nullptr ? own.log_sums + row : nullptr);
}

template <class T, int HeadSize>
__global__ void __launch_bounds__(threads_for<HeadSize>, current_target().is_nvidia() ? 2 : 1) forward(problem p) {
  this_wave::begin_kernel();
  this_wave::omit_waits_for_sums();  // Every step reads some, and the tests audit this kernel.
  using block = prefill<T, HeadSize>;
  HIP_DYNAMIC_SHARED(uint4, lds)
  if (head_of_block() >= p.batch * p.heads) return;
  const sequence<T> own(p);
  const int block_row = (gridDim.y - 1 - blockIdx.y) * block::block_queries;
  // The grid has no blocks for the later queries if `p.queries` is less than their sequence's length.
  const int answered = own.is_valid ? block_row + block::block_queries : 0;
  if (blockIdx.y == 0 && answered < own.queries) spoil_from(p, own, answered, HeadSize);
  if (block_row >= own.queries || !own.is_valid) return;

  block wave(p, own, block_row, *reinterpret_cast<typename block::storage*>(lds));
  wave.attend();
  this_wave::finish_products();
  wave.store();
}

}  // namespace attention
