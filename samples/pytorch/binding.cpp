// Registers the attention kernels as operators in torch.ops.mfmafrag.
#include <ATen/core/Tensor.h>
#include <ATen/ops/empty.h>
#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/csrc/autograd/autograd_not_implemented_fallback.h>
#include <torch/library.h>

#include <algorithm>
#include <climits>
#include <optional>
#include <tuple>

#include "launch.hpp"

namespace {

void require_no(const char* fault) { TORCH_CHECK(fault == nullptr, "attention: ", fault); }

/// What is too large or too small for an int stays so for the kernel, which refuses it.
int saturated(int64_t count) { return static_cast<int>(std::clamp<int64_t>(count, INT_MIN, INT_MAX)); }

int size_of(const at::Tensor& in, int axis) { return saturated(in.size(axis)); }

/// PyTorch leaves the stride of an axis of one element arbitrary.
attention::tensor describe(const at::Tensor& in) {
  const auto stride = [&](int axis) { return in.size(axis) > 1 ? in.stride(axis) : in.size(3); };
  return {in.data_ptr(), stride(0), stride(1), static_cast<unsigned>(saturated(stride(2)))};
}

const char* fault_in(const at::Tensor& in, bool is_cache) {
  if (in.stride(3) != 1 && in.numel() > 0) return "a token's elements must be adjacent";
  return attention::fault_in(describe(in), size_of(in, 3), static_cast<int>(in.element_size()), is_cache);
}

/// The tensor itself if the kernel can address it, and else a copy.
at::Tensor addressable(const at::Tensor& in) {
  return fault_in(in, false) == nullptr ? in : in.clone(at::MemoryFormat::Contiguous);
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
  require_no(attention::fault_in_head_size(query.size(3)));
}

/// They are few, so any that are not adjacent along the last axis are copied.
at::Tensor integers(const at::Tensor& in, const at::Tensor& query, int axes, const char* name) {
  TORCH_CHECK(in.scalar_type() == at::kInt, "attention: ", name, " must be int32, not ", in.scalar_type());
  TORCH_CHECK(in.device() == query.device(), "attention: ", name, " must be on the query's device");
  TORCH_CHECK(in.dim() == axes, "attention: ", name, " must have ", axes == 1 ? "one axis" : "two axes");
  const bool rows_overlap = axes == 2 && in.stride(0) > 0 && in.stride(0) < in.size(1);
  return in.stride(-1) == 1 && !rows_overlap ? in : in.contiguous();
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
  at::Tensor of_queries, of_keys;
  if (query_starts || key_starts) {
    TORCH_CHECK(query_starts && key_starts, "attention: uneven lengths need both arrays of starts");
    TORCH_CHECK(p.batch == 1, "attention: uneven lengths need all tokens in one entry of the batch");
    of_queries = integers(*query_starts, q, 1, "query_starts"), of_keys = integers(*key_starts, q, 1, "key_starts");
    TORCH_CHECK(of_queries.numel() > 0 && of_queries.numel() == of_keys.numel(),
                "attention: query_starts and key_starts must each have one entry more than there are sequences");
    TORCH_CHECK(most_queries >= 0, "attention: most_queries is negative");
    p.query_starts = of_queries.const_data_ptr<int>(), p.key_starts = of_keys.const_data_ptr<int>();
    p.query_tokens = p.queries, p.key_tokens = p.keys, p.spoils_padding = true;
    p.batch = saturated(of_queries.numel() - 1), p.queries = std::min(saturated(most_queries), p.query_tokens);
  }
  require_no(attention::launch_any(p, q.scalar_type() == at::kBFloat16, size_of(q, 3), q.get_device(),
                                   c10::cuda::getCurrentCUDAStream().stream()));
  return {made.out, made.log_sums};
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
  const attention::cache_type cache = type_of_cache(k, query);
  for (const at::Tensor& each : {k, v}) {
    const char* fault = fault_in(each, true);
    TORCH_CHECK(fault == nullptr, "attention: the cache is never copied, so ", fault);
  }

  const c10::cuda::CUDAGuard on_device(query.device());
  const at::Tensor q = addressable(query);
  const at::Tensor table = integers(block_table, q, 2, "block_table"), keys = integers(lengths, q, 1, "lengths");
  TORCH_CHECK(table.size(0) == q.size(0) && keys.size(0) == q.size(0), "attention: there are ", q.size(0),
              " sequences, but ", table.size(0), " rows of block_table and ", keys.size(0), " lengths");
  const results made(q);
  const attention::decoding p = {describe(q),
                                 describe(made.out),
                                 describe(k),
                                 describe(v),
                                 size_of(q, 0),
                                 size_of(q, 1),
                                 size_of(k, 1),
                                 size_of(q, 2),
                                 keys.const_data_ptr<int>(),
                                 std::min(saturated(table.size(1) * k.size(2)), attention::most_keys),
                                 table.const_data_ptr<int>(),
                                 q.size(0) > 1 ? table.stride(0) : 0,
                                 size_of(k, 2),
                                 static_cast<float>(scale),
                                 causal,
                                 saturated(window),
                                 made.describe_log_sums(),
                                 static_cast<float>(k_scale),
                                 static_cast<float>(v_scale),
                                 size_of(k, 0)};
  const int cache_bytes = static_cast<int>(k.element_size());
  require_no(attention::fault_in(p, size_of(q, 3), cache_bytes));  // Before the sizes decide a workspace.
  const int splits = attention::splits_for(p, attention::compute_units_of(q.get_device()), cache_bytes);
  const auto floats = static_cast<int64_t>(attention::workspace_floats(p, size_of(q, 3), splits));
  const at::Tensor workspace = at::empty({floats}, made.log_sums.options());
  require_no(attention::launch_any(p, q.scalar_type() == at::kBFloat16, cache, size_of(q, 3), splits,
                                   workspace.mutable_data_ptr<float>(), q.get_device(),
                                   c10::cuda::getCurrentCUDAStream().stream()));
  return {made.out, made.log_sums};
}

}  // namespace

TORCH_LIBRARY(mfmafrag, library) {
  library.def(
      "prefill(Tensor query, Tensor key, Tensor value, bool causal, float scale, bool aligned_to_last_key, int window, "
      "Tensor? query_starts, Tensor? key_starts, int most_queries) -> (Tensor, Tensor)");
  library.def(
      "decode(Tensor query, Tensor key_cache, Tensor value_cache, Tensor block_table, Tensor lengths, bool causal, "
      "float scale, int window, float k_scale, float v_scale) -> (Tensor, Tensor)");
}

TORCH_LIBRARY_IMPL(mfmafrag, CUDA, library) {
  library.impl("prefill", &prefill);
  library.impl("decode", &decode);
}

// Without these, a backward pass would only warn, and go on as if the results did not depend on the inputs.
TORCH_LIBRARY_IMPL(mfmafrag, Autograd, library) {
  library.impl("prefill", torch::autograd::autogradNotImplementedFallback());
  library.impl("decode", torch::autograd::autogradNotImplementedFallback());
}
