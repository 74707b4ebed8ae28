// Registers the attention kernels as operators in torch.ops.mfmafrag.
#include <ATen/core/Tensor.h>
#include <ATen/ops/empty.h>
#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/library.h>

#include <algorithm>
#include <climits>
#include <optional>
#include <tuple>

#include "launch.hpp"

namespace {

/// What is too large for an int stays too large for the kernel, which refuses it.
int saturated(int64_t count) { return static_cast<int>(std::min<int64_t>(count, INT_MAX)); }

int size_of(const at::Tensor& in, int axis) { return saturated(in.size(axis)); }

/// PyTorch leaves the stride of an axis of one element arbitrary.
attention::tensor describe(const at::Tensor& in) {
  const auto stride = [&](int axis) { return in.size(axis) > 1 ? in.stride(axis) : in.size(3); };
  return {in.data_ptr(), stride(0), stride(1), static_cast<unsigned>(saturated(stride(2)))};
}

bool is_addressable(const at::Tensor& in) {
  return in.stride(3) == 1 &&
         attention::is_addressable(describe(in), size_of(in, 3), static_cast<int>(in.element_size()));
}

/// The tensor itself if the kernel can address it, and else a copy.
at::Tensor addressable(const at::Tensor& in) {
  return is_addressable(in) ? in : in.clone(at::MemoryFormat::Contiguous);
}

void check_heads(const at::Tensor& query, const at::Tensor& key, const at::Tensor& value) {
  TORCH_CHECK(query.scalar_type() == at::kHalf || query.scalar_type() == at::kBFloat16,
              "attention: the type must be float16 or bfloat16");
  for (const at::Tensor& each : {query, key, value}) {
    TORCH_CHECK(each.dim() == 4, "attention: the axes must be batch, heads, tokens and head size");
    TORCH_CHECK(each.device() == query.device() && each.size(3) == query.size(3),
                "attention: query, key and value must agree in device and head size");
  }
  TORCH_CHECK(key.sizes() == value.sizes() && key.scalar_type() == value.scalar_type(),
              "attention: key and value must have the same shape and type");
}

const int* integers(const at::Tensor& in, const at::Tensor& query, int axes, int64_t rows, const char* name) {
  TORCH_CHECK(in.scalar_type() == at::kInt && in.device() == query.device() && in.dim() == axes && in.size(0) == rows &&
                  (in.stride(-1) == 1 || in.size(-1) <= 1),
              "attention: ", name, " must be int32 on the query's device, with ", axes, " axes, ", rows,
              " along the first, and the last contiguous");
  return in.const_data_ptr<int>();
}

struct results {
  at::Tensor out, log_sums;

  explicit results(const at::Tensor& q)
      : out(at::empty(q.sizes(), q.options())),
        log_sums(at::empty(q.sizes().slice(0, 3), q.options().dtype(at::kFloat))) {}

  [[nodiscard]] attention::per_query describe_log_sums() const {
    return {log_sums.mutable_data_ptr<float>(), log_sums.stride(0), log_sums.stride(1)};
  }
};

std::tuple<at::Tensor, at::Tensor> prefill(const at::Tensor& query, const at::Tensor& key, const at::Tensor& value,
                                           bool causal, double scale, bool aligned_to_last_key, int64_t window,
                                           const std::optional<at::Tensor>& query_starts,
                                           const std::optional<at::Tensor>& key_starts, int64_t most_queries) {
  check_heads(query, key, value);
  TORCH_CHECK(key.scalar_type() == query.scalar_type() && key.size(0) == query.size(0),
              "attention: query, key and value must agree in type and batch");

  const c10::cuda::CUDAGuard on_device(query.device());
  const at::Tensor q = addressable(query), k = addressable(key), v = addressable(value);
  const results made(q);
  attention::problem p = {
      describe(q),   describe(k),         describe(v),       describe(made.out),      size_of(q, 0),
      size_of(q, 1), size_of(k, 1),       size_of(q, 2),     size_of(k, 2),           static_cast<float>(scale),
      causal,        aligned_to_last_key, saturated(window), made.describe_log_sums()};
  if (query_starts || key_starts) {
    TORCH_CHECK(query_starts && key_starts && p.batch == 1,
                "attention: uneven lengths need both arrays of starts, and all tokens in one entry of the batch");
    p.query_starts = integers(*query_starts, q, 1, query_starts->numel(), "query_starts");
    p.key_starts = integers(*key_starts, q, 1, query_starts->numel(), "key_starts");
    p.batch = saturated(query_starts->numel() - 1), p.queries = saturated(most_queries);
  }
  const char* fault = attention::launch_any(p, q.scalar_type() == at::kBFloat16, size_of(q, 3), q.get_device(),
                                            c10::cuda::getCurrentCUDAStream().stream());
  TORCH_CHECK(fault == nullptr, "attention: ", fault);
  return {made.out, made.log_sums};
}

at::Tensor attend(const at::Tensor& query, const at::Tensor& key, const at::Tensor& value, bool causal, double scale) {
  return std::get<0>(prefill(query, key, value, causal, scale, false, 0, {}, {}, 0));
}

attention::cache_type type_of_cache(const at::Tensor& cache, const at::Tensor& query) {
  if (cache.scalar_type() == at::kFloat8_e4m3fn) return attention::cache_type::fp8;
  if (cache.scalar_type() == at::kFloat8_e4m3fnuz) return attention::cache_type::fp8_fnuz;
  TORCH_CHECK(cache.scalar_type() == query.scalar_type(),
              "attention: the cache must hold the query's type, float8_e4m3fn or float8_e4m3fnuz");
  return attention::cache_type::as_queries;
}

std::tuple<at::Tensor, at::Tensor> decode(const at::Tensor& query, const at::Tensor& k, const at::Tensor& v,
                                          const at::Tensor& block_table, const at::Tensor& lengths, bool causal,
                                          double scale, int64_t window, double k_scale, double v_scale) {
  check_heads(query, k, v);
  TORCH_CHECK(is_addressable(k) && is_addressable(v),
              "attention: the cache is never copied, so each token must be contiguous and on a multiple of 16 bytes");
  const int* table = integers(block_table, query, 2, query.size(0), "block_table");

  const c10::cuda::CUDAGuard on_device(query.device());
  const at::Tensor q = addressable(query);
  const results made(q);
  const attention::decoding p = {describe(q),
                                 describe(made.out),
                                 describe(k),
                                 describe(v),
                                 size_of(q, 0),
                                 size_of(q, 1),
                                 size_of(k, 1),
                                 size_of(q, 2),
                                 integers(lengths, q, 1, q.size(0), "lengths"),
                                 saturated(block_table.size(1) * k.size(2)),
                                 table,
                                 q.size(0) > 1 ? block_table.stride(0) : block_table.size(1),
                                 size_of(k, 2),
                                 static_cast<float>(scale),
                                 causal,
                                 saturated(window),
                                 made.describe_log_sums(),
                                 static_cast<float>(k_scale),
                                 static_cast<float>(v_scale)};
  const int splits =
      attention::splits_for(p, attention::compute_units_of(q.get_device()), static_cast<int>(k.element_size()));
  const auto floats = static_cast<int64_t>(attention::workspace_floats(p, size_of(q, 3), splits));
  const at::Tensor workspace = at::empty({floats}, made.log_sums.options());
  const char* fault = attention::launch_any(p, q.scalar_type() == at::kBFloat16, type_of_cache(k, q), size_of(q, 3),
                                            splits, workspace.mutable_data_ptr<float>(), q.get_device(),
                                            c10::cuda::getCurrentCUDAStream().stream());
  TORCH_CHECK(fault == nullptr, "attention: ", fault);
  return {made.out, made.log_sums};
}

}  // namespace

TORCH_LIBRARY(mfmafrag, library) {
  library.def("attention(Tensor query, Tensor key, Tensor value, bool causal, float scale) -> Tensor");
  library.def(
      "prefill(Tensor query, Tensor key, Tensor value, bool causal, float scale, bool aligned_to_last_key, int window, "
      "Tensor? query_starts, Tensor? key_starts, int most_queries) -> (Tensor, Tensor)");
  library.def(
      "decode(Tensor query, Tensor key_cache, Tensor value_cache, Tensor block_table, Tensor lengths, bool causal, "
      "float scale, int window, float k_scale, float v_scale) -> (Tensor, Tensor)");
}

TORCH_LIBRARY_IMPL(mfmafrag, CUDA, library) {
  library.impl("attention", &attend);
  library.impl("prefill", &prefill);
  library.impl("decode", &decode);
}
