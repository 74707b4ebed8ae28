// Decoding: a few queries of each sequence attend to a paged cache. Memory sets its speed, so each small block streams
// a piece of the keys by itself, and a second kernel merges the pieces. docs/attention.md explains the method.
#pragma once

#include <algorithm>
#include <cstring>

#include "softmax.hpp"

namespace attention {

/// The rows of a fragment, and the keys of a step. No page is shorter, so a step touches two at most.
constexpr int decode_tile = 16;

/// The queries of all heads that share one head of K and V. Row r is query r / group of the group's head r % group.
struct query_rows {
  int group, count;

  __host__ __device__ explicit query_rows(const decoding& p) : group(p.heads / p.kv_heads), count(group * p.queries) {}
  [[nodiscard]] __host__ __device__ int tiles() const { return (count - 1) / decode_tile + 1; }
  [[nodiscard]] __device__ int query(int row) const { return row / group; }
  [[nodiscard]] __device__ int head(int kv_head, int row) const { return kv_head * group + row % group; }
};

/// How one sequence's keys are dealt out. Only the device knows its length, so a captured graph serves for any.
struct pieces {
  bool is_valid;
  mask seen;
  int first, length, count;

  __device__ pieces(const decoding& p, int batch, int splits) {
    is_valid = p.lengths[batch] >= 0 && p.lengths[batch] <= p.longest;
    const int keys = is_valid ? p.lengths[batch] : 0;
    seen = {keys, keys - p.queries, p.causal, p.window};
    first = seen.first_key(0);
    length = max(((keys - first) / splits / decode_tile + 1) * decode_tile, shortest_piece);
    count = (keys - first + length - 1) / length;
  }
};

/// What the pieces leave for the merge: each row's peak, total and unnormalised output.
struct partial_sums {
  static constexpr float spoiled = -1;  ///< The total of a piece that needs a page outside the cache.

  int splits;
  float *out, *peaks, *totals;

  [[nodiscard]] __device__ std::int64_t index(const decoding& p, int batch, int kv_head, int piece, int row) const {
    return ((std::int64_t{batch} * p.kv_heads + kv_head) * splits + piece) * query_rows(p).count + row;
  }
};

/// Where one wave has too few registers for a head, several share the copies and the columns of the output.
__host__ __device__ constexpr int decode_waves(target gpu, int head_size) {
  return gpu.wave_size == 64 ? 1 : gpu.is_nvidia() ? (head_size + 127) / 128 : head_size / 64;
}

template <int HeadSize>
constexpr int decode_threads = lanes * decode_waves(current_target(), HeadSize);

/// One wave's part in a block, which takes a tile of rows through a piece of the keys.
template <class T, class Cache, int HeadSize>
class decoder {
  static constexpr int threads = decode_threads<HeadSize>, columns = HeadSize * lanes / threads,
                       k_parts = HeadSize / k_depth;
  using softmax = running_softmax<T, decode_tile, decode_tile, columns, Cache>;
  template <int N, int K, class Layout>
  using cached = typename softmax::template tile<matrix_b, decode_tile, N, K, Cache, Layout>;
  using q_part = typename softmax::q_part;
  /// A third stage pays where copies pass no registers, and LDS has room for it beside many other waves.
  static constexpr int stages = current_target().is_nvidia() && HeadSize * sizeof(Cache) <= 256 ? 3 : 2;
  static constexpr bool q_in_lds = current_target().duplicates_inputs() && HeadSize > 128;

 public:
  using k_tile = shared_tile<cached<decode_tile, k_depth, col_major>, HeadSize, decode_tile>;
  using v_tile = shared_tile<cached<v_width, decode_tile, row_major>, decode_tile, HeadSize>;

  struct storage {
    stage_stream<stream_plan<threads, decode_tile, stages>, k_tile, v_tile> stream;
    shared_tile<q_part, decode_tile, q_in_lds ? HeadSize : k_depth> q;
  };

  __device__ decoder(const decoding& p, storage& shared, int batch, int kv_head, int first_row)
      : p_(p),
        shared_(shared),
        batch_(batch),
        kv_head_(kv_head),
        first_row_(first_row),
        rows_(p),
        sums_(p.scale * p.k_scale) {}

  __device__ void load_queries() {
    const auto from_column = [&](int column) {
      return [this, column](int i) {
        const int row = first_row_ + i;
        return aligned_to<16>(address<const T>(p_.q, batch_, rows_.head(kv_head_, row), rows_.query(row)) + column);
      };
    };
    const row_bounds own(rows_.count - first_row_);
    if constexpr (q_in_lds) {
      finish_copies(start_copy<threads>(shared_.q, from_column(0), own));
    } else {
      MFMAFRAG_UNROLL
      for (int i = 0; i < k_parts; ++i) gather_rows(q_[i], from_column(i * k_depth), own);
    }
  }

  /// Whether the cache has all the pages of these keys. It is asked beforehand, which costs the loop nothing.
  [[nodiscard]] __device__ bool has_pages(int key, int end) const { return table_from(key).has_pages(end - key); }

  __device__ void attend(const mask& seen, int first, int end) {
    page_table table = table_from(first);
    table.is_checked = true;
    const auto keys = tokens_from<col_major>(address<const Cache>(p_.k, 0, kv_head_, 0), p_.k, end - first);
    const auto values = tokens_from<row_major>(address<const Cache>(p_.v, 0, kv_head_, 0), p_.v, end - first);
    shared_.stream.run(
        stream_job(end - first, keys.paged(table, p_.k.batch_stride), values.paged(table, p_.v.batch_stride)),
        [&](auto step, const k_tile& k, const v_tile& v) { use(k, v, seen, first + step.k); });
  }

  __device__ void store(const partial_sums& to, int piece, bool is_valid) const {
    const std::int64_t at = to.index(p_, batch_, kv_head_, piece, first_row_);
    const int count = rows_.count - first_row_;
    if (first_part_ == 0) {
      store_vector(to.peaks + at, sums_.peak, count);
      const auto reported = [&](float total) { return is_valid ? total / softmax::unit : partial_sums::spoiled; };
      store_vector(to.totals + at, map_elements(reported, sums_.total()), count);
    }
    MFMAFRAG_UNROLL
    for (int i = 0; i < softmax::v_parts; ++i)
      store_matrix_sync(aligned_to<16>(to.out + at * HeadSize + (first_part_ + i) * v_width),
                        sums_.out[i] * (1 / softmax::unit), HeadSize, bounds(count, v_width));
  }

 private:
  [[nodiscard]] __device__ page_table table_from(int key) const {
    return {p_.block_table + batch_ * p_.table_stride, p_.page_size, p_.pages, key};
  }

  /// The loads widen a cache of fp8.
  __device__ void use(const k_tile& keys, const v_tile& values, const mask& seen, int key) {
    typename softmax::score_tile scores = {};
    MFMAFRAG_UNROLL
    for (int i = 0; i < k_parts; ++i) {
      typename softmax::k_part k;
      load_matrix_sync(k, keys, i, 0);
      if constexpr (q_in_lds) load_matrix_sync(q_[i], shared_.q, 0, i);
      mma_sync(scores, q_[i], k, scores);
    }
    if (seen.hides_any(0, p_.queries, key, decode_tile))
      seen.apply(scores, key, [&](int row) { return rows_.query(first_row_ + row); });
    const auto weights = sums_.weigh(scores);
    sums_.add_to_total(weights);
    MFMAFRAG_UNROLL
    for (int i = 0; i < softmax::v_parts; ++i) {
      typename softmax::v_part v;
      load_matrix_sync(v, values, 0, first_part_ + i);
      mma_sync(sums_.out[i], weights, v, sums_.out[i]);
    }
  }

  const decoding& p_;
  storage& shared_;
  int batch_, kv_head_, first_row_;
  int first_part_ = threads > lanes ? this_wave::index() * softmax::v_parts : 0;
  query_rows rows_;
  q_part q_[k_parts];
  softmax sums_;
};

/// The grid is heads of K times tiles of rows, by pieces, by sequences. Blocks that read the same pages are neighbours.
template <class T, class Cache, int HeadSize>
__global__ void __launch_bounds__(decode_threads<HeadSize>) decode_pieces(decoding p, partial_sums partials) {
  this_wave::begin_kernel();
  this_wave::omit_waits_for_sums();  // Every step reads some, and the tests audit this kernel.
  __shared__ typename decoder<T, Cache, HeadSize>::storage shared;
  const int batch = blockIdx.z, piece = blockIdx.y, tiles = query_rows(p).tiles();
  const pieces dealt(p, batch, partials.splits);
  if (piece >= dealt.count) return;
  const int first = dealt.first + piece * dealt.length, end = first + min(dealt.length, dealt.seen.keys - first);

  decoder<T, Cache, HeadSize> wave(p, shared, batch, blockIdx.x / tiles, blockIdx.x % tiles * decode_tile);
  const bool is_valid = wave.has_pages(first, end);
  if (is_valid) {
    wave.load_queries();
    wave.attend(dealt.seen, first, end);
  }
  this_wave::finish_products();
  wave.store(partials, piece, is_valid);
}

constexpr int merge_threads = 256;

/// A block of the merge has a thread for each of some columns of one row, along x. Where there are many pieces it has
/// several for each, along y.
inline dim3 merge_block(int head_size, int splits) {
  int ways = 1;
  while (ways < 16 && 4 * ways < splits) ways *= 2;
  return dim3(std::min(head_size, merge_threads / ways), ways);
}

/// The grid is heads of K times rows, by stretches of columns, by sequences. Left to aim at eight blocks on a compute
/// unit, nvcc has too few registers to ask for several pieces at once.
template <class T, int HeadSize>
__global__ void __launch_bounds__(merge_threads, 6) merge(decoding p, partial_sums partials) {
  this_wave::begin_kernel();
  const query_rows rows(p);
  const int batch = blockIdx.z, kv_head = blockIdx.x / rows.count, row = blockIdx.x % rows.count;
  const int column = blockIdx.y * blockDim.x + threadIdx.x;
  const pieces dealt(p, batch, partials.splits);
  const float scale = p.scale * p.k_scale;

  weighted_sum own = weighted_sum::none();
  bool is_spoiled = !dealt.is_valid;
  const int ways = blockDim.y;
  for (int first = threadIdx.y; first < dealt.count; first += 4 * ways) {
    weighted_sum four[4];  // All are asked for before the first is needed.
    MFMAFRAG_UNROLL
    for (int i = 0; i < 4; ++i) {
      const std::int64_t at = partials.index(p, batch, kv_head, min(first + i * ways, dealt.count - 1), row);
      four[i] = {partials.peaks[at], partials.totals[at], partials.out[at * HeadSize + column]};
    }
    MFMAFRAG_UNROLL
    for (int i = 0; i < 4; ++i) {
      is_spoiled |= four[i].total == partial_sums::spoiled;
      own.add(first + i * ways < dealt.count ? four[i] : weighted_sum::none(), scale);
    }
  }
  __shared__ weighted_sum all[merge_threads];
  all[threadIdx.y * blockDim.x + threadIdx.x] = own;
  is_spoiled = __syncthreads_or(is_spoiled) != 0;
  if (threadIdx.y != 0) return;
  for (int i = 1; i < ways; ++i) own.add(all[i * blockDim.x + threadIdx.x], scale);

  const int head = rows.head(kv_head, row), query = rows.query(row);
  const T out = convert_value<T>(own.total == 0 ? 0 : own.out / own.total * p.v_scale);
  std::uint16_t bits = narrow_nan_bits;
  if (!is_spoiled) memcpy(&bits, &out, sizeof bits);
  address<std::uint16_t>(p.out, batch, head, query)[column] = bits;
  if (p.log_sums.data != nullptr && column == 0)
    *address(p.log_sums, batch, head, query) = is_spoiled ? nan_bits : log_sum_bits(own.peak, own.total, scale);
}

}  // namespace attention
