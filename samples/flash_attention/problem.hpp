// What the attention kernel is asked to compute. This is plain C++, for host code that no GPU compiler sees.
#pragma once

#include <cstdint>
#include <initializer_list>

namespace attention {

/// Batch x heads x tokens x head size, of 16-bit floats. Strides count elements, and the last one is 1.
struct tensor {
  void* data;
  std::int64_t batch_stride;
  std::int64_t head_stride;
  unsigned token_stride;
};

struct problem {
  tensor q, k, v, out;
  int batch;
  int heads;     ///< Of Q and the output.
  int kv_heads;  ///< Each serves heads / kv_heads consecutive heads of Q.
  int queries;
  int keys;
  float scale;
  bool causal;  ///< Query i sees keys 0 to i.
};

/// Whether tokens start on multiples of 16 bytes, do not overlap, and are near enough for 32-bit offsets.
inline bool is_addressable(const tensor& in, int head_size) {
  return reinterpret_cast<std::uintptr_t>(in.data) % 16 == 0 &&
         (in.batch_stride | in.head_stride | in.token_stride) % 8 == 0 &&
         in.token_stride >= static_cast<unsigned>(head_size) && in.token_stride < 1 << 24;
}

/// Why the kernel cannot take the problem; null if it can.
inline const char* fault_in(const problem& p, int head_size) {
  if (p.batch < 0 || p.heads < 0 || p.queries < 0) return "a size is negative";
  if (p.keys < 1) return "there must be at least one key";
  if (std::int64_t{p.batch} * p.heads > 1'000'000 || p.queries > 8'000'000 || p.keys > 1'000'000'000) {
    return "a launch is limited to a million heads in all, eight million queries and a billion keys";
  }
  if (p.kv_heads <= 0 || p.heads % p.kv_heads != 0) return "the heads of K and V must divide those of Q";
  if (!(p.scale > 0)) return "the scale must be positive";
  for (const tensor& each : {p.q, p.k, p.v, p.out}) {
    if (!is_addressable(each, head_size)) {
      return "tokens must start on multiples of 16 bytes, from a head's size to 2^24 elements apart";
    }
  }
  return nullptr;
}

}  // namespace attention
