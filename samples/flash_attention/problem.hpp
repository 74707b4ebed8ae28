// What the attention kernel is asked to compute. This is plain C++, for host code that no GPU compiler sees.
#pragma once

#include <algorithm>
#include <climits>
#include <cstddef>
#include <cstdint>

namespace attention {

/// Batch x heads x tokens x head size, of 16-bit floats. Strides count elements, and the last one is 1.
struct tensor {
  void* data;
  std::int64_t batch_stride;
  std::int64_t head_stride;
  unsigned token_stride;
};

constexpr unsigned token_stride_limit = 1 << 24;

/// One float for each query: batch x heads x tokens. Strides count elements, and the last one is 1.
struct per_query {
  float* data = nullptr;
  std::int64_t batch_stride = 0;
  std::int64_t head_stride = 0;
};

/// For the size of something that the device's numbers index. A pointer does not tell it, so a launch needs it.
constexpr int not_given = -1;

constexpr int most_keys = 1'000'000'000, most_heads = 1'000'000;

/// A prefill: many queries, whose keys and values lie in order.
struct problem {
  tensor q, k, v, out;
  int batch;
  int heads;     ///< Of Q and the output.
  int kv_heads;  ///< Each serves heads / kv_heads consecutive heads of Q.
  int queries;
  int keys;
  float scale;
  bool causal;  ///< A query sees no key after its own position.

  /// Query i has the position i + keys - queries, and not i, so that the last query stands at the last key.
  bool aligned_to_last_key = false;
  int window = 0;  ///< Unless it is 0, a query sees only this many keys up to its position, and any later ones.
  per_query log_sums = {};  ///< If given, gets the log of the sum of exp(scale * score) over the keys that are seen.

  /// For uneven lengths, two arrays of batch + 1 numbers on the device. Entry b has the tokens from `starts[b]` up to
  /// `starts[b + 1]`, batch strides are ignored, `keys` is ignored, and `queries` must be at least the longest length.
  const int *query_starts = nullptr, *key_starts = nullptr;

  /// With starts, the tokens that Q and that K have in all. A sequence that lies outside them or ends before it starts
  /// touches no memory of theirs. Its queries get NaN, as do those in several sequences.
  int query_tokens = not_given, key_tokens = not_given;
  /// Whether the queries before the first start and after the last get NaN too. Otherwise they are left as they are,
  /// so that several launches can share one output.
  bool spoils_padding = false;
};

/// A step of decoding: the last few tokens of each sequence attend to a paged cache, which already holds them.
struct decoding {
  tensor q, out;
  tensor k, v;  ///< Pages x heads x tokens of a page x head size, so that the batch stride is that of a page.
  int batch;
  int heads, kv_heads;
  int queries;  ///< Of each sequence.

  const int* lengths;  ///< On the device: each sequence's keys, from 0 to `longest`. Any other length gives NaN.
  int longest;
  const int* block_table;     ///< On the device: the pages of each sequence, in order.
  std::int64_t table_stride;  ///< From one sequence's pages to the next one's; 0 if all have the same.
  int page_size;              ///< In tokens.

  float scale;
  bool causal = true;  ///< The last query stands at the last key, and none sees a key after its own position.
  int window = 0;
  per_query log_sums = {};
  float k_scale = 1, v_scale = 1;  ///< What the cache's values are to be multiplied by, as for fp8.
  int pages = not_given;           ///< Of the cache. A sequence that needs a page outside it gets NaN.
};

/// Decoding deals a sequence's keys out in pieces, none shorter than this but for the last.
constexpr int shortest_piece = 128;

/// Enough pieces to fill each compute unit about twice. It holds more waves where the cache's elements are bytes.
inline int splits_for(const decoding& p, int compute_units, int cache_bytes = 2) {
  const int waves = (cache_bytes == 1 ? 24 : 16) * compute_units;
  const std::int64_t heads = std::max<std::int64_t>(std::int64_t{p.batch} * p.kv_heads, 1);
  return static_cast<int>(std::max<std::int64_t>(std::min<std::int64_t>(waves / heads, p.longest / shortest_piece), 1));
}

inline std::size_t workspace_floats(const decoding& p, int head_size, int splits) {
  return std::size_t{1} * p.batch * p.heads * p.queries * splits * (head_size + 2);
}

/// Why the kernels cannot address the tokens; null if they can. The tokens of a cache may overlap.
inline const char* fault_in(const tensor& in, int head_size, int element_bytes = 2, bool is_cache = false) {
  if (reinterpret_cast<std::uintptr_t>(in.data) % 16 != 0 ||
      (in.batch_stride | in.head_stride | in.token_stride) * element_bytes % 16 != 0) {
    return "tokens must start on multiples of 16 bytes";
  }
  if (in.token_stride >= token_stride_limit) return "tokens must be less than 2^24 elements apart";
  if (!is_cache && in.token_stride < static_cast<unsigned>(head_size)) return "tokens must not overlap";
  return nullptr;
}

/// A key that is not seen has the lowest float as its score. Any smaller scale could leave it some weight.
inline bool is_usable_scale(float scale) { return scale >= 1e-30F && scale < 1e30F; }

/// The faults that a `problem` and a `decoding` can both have.
template <class Problem>
const char* common_fault_in(const Problem& p, int keys, int head_size) {
  if (p.batch < 0 || p.heads < 0 || p.queries < 0 || keys < 0) return "a size is negative";
  if (p.window < 0) return "the window is negative";
  if (p.heads > most_heads || std::int64_t{p.batch} * p.heads > INT_MAX)
    return "the heads are limited to a million for each sequence, and to 2^31 - 1 in all";
  if (keys > most_keys) return "a sequence is limited to a billion keys";
  if (p.kv_heads <= 0 || p.heads % p.kv_heads != 0) return "the heads of K and V must divide those of Q";
  if (!is_usable_scale(p.scale)) return "the scale must be positive, from 10^-30 to below 10^30";
  if (const char* fault = fault_in(p.q, head_size)) return fault;
  return fault_in(p.out, head_size);
}

/// Why a launch that has work cannot use its tensors; null if it can. An empty tensor may be null.
template <class Problem>
const char* fault_in_pointers(const Problem& p, bool has_queries, bool has_keys, bool uses_batch_stride) {
  if (has_queries && (p.q.data == nullptr || p.out.data == nullptr)) return "Q or the output is null";
  if (has_keys && (p.k.data == nullptr || p.v.data == nullptr)) return "K or V is null";
  const bool repeats =
      (uses_batch_stride && p.batch > 1 && p.out.batch_stride == 0) || (p.heads > 1 && p.out.head_stride == 0);
  return has_queries && repeats ? "the output's entries or heads overlap: a stride is 0" : nullptr;
}

/// Why the kernel cannot take the problem; null if it can.
inline const char* fault_in(const problem& p, int head_size) {
  if ((p.query_starts == nullptr) != (p.key_starts == nullptr)) return "uneven lengths need both arrays of starts";
  if (p.keys < 1 && p.key_starts == nullptr) return "there must be at least one key";
  if (p.query_starts != nullptr && (p.query_tokens < 0 || p.key_tokens < 0))
    return "with starts, set query_tokens and key_tokens to the tokens that Q and K have in all";
  if (p.queries > 8'000'000) return "a sequence is limited to eight million queries";
  if (const char* fault = common_fault_in(p, p.key_starts == nullptr ? p.keys : 0, head_size)) return fault;
  if (const char* fault = fault_in(p.k, head_size)) return fault;
  return fault_in(p.v, head_size);
}

inline const char* fault_in(const decoding& p, int head_size, int cache_bytes) {
  if (const char* fault = common_fault_in(p, p.longest, head_size)) return fault;
  if (p.page_size < 16) return "a page must hold at least 16 tokens";
  if (p.pages < 0) return "set pages to the number that the cache has";
  if (p.table_stride != 0 && p.table_stride < (std::int64_t{p.longest} + p.page_size - 1) / p.page_size)
    return "a row of the block table must have pages for the longest length";
  if (!is_usable_scale(p.scale * p.k_scale))
    return "the scale of K must be positive, and its product with the scale from 10^-30 to below 10^30";
  if (p.batch > 0 && (p.lengths == nullptr || (p.block_table == nullptr && p.longest > 0)))
    return "decoding needs lengths and a block table";
  // The merge has up to 256 threads for each of these along one side of its grid, where HIP allows fewer than 2^32.
  if (p.queries > 256 || p.heads * p.queries >= 1 << 24)
    return "decoding is limited to 256 queries of each sequence, and to fewer than 2^24 over all its heads";
  if (const char* fault = fault_in(p.k, head_size, cache_bytes, true)) return fault;
  return fault_in(p.v, head_size, cache_bytes, true);
}

}  // namespace attention
