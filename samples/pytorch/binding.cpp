// Registers the attention kernel as the operator torch.ops.mfmafrag.attention.
#include <ATen/core/Tensor.h>
#include <ATen/ops/empty.h>
#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/library.h>

#include <algorithm>
#include <climits>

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

/// The tensor itself if the kernel can address it, and else a copy.
at::Tensor addressable(const at::Tensor& in) {
  const bool fits = in.stride(3) == 1 && attention::is_addressable(describe(in), size_of(in, 3));
  return fits ? in : in.clone(at::MemoryFormat::Contiguous);
}

at::Tensor attend(const at::Tensor& query, const at::Tensor& key, const at::Tensor& value, bool causal, double scale) {
  const at::ScalarType type = query.scalar_type();
  TORCH_CHECK(type == at::kHalf || type == at::kBFloat16, "attention: the type must be float16 or bfloat16");
  for (const at::Tensor& each : {query, key, value}) {
    TORCH_CHECK(each.dim() == 4, "attention: the axes must be batch, heads, tokens and head size");
    TORCH_CHECK(each.scalar_type() == type && each.device() == query.device() && each.size(0) == query.size(0) &&
                    each.size(3) == query.size(3),
                "attention: query, key and value must agree in type, device, batch and head size");
  }
  TORCH_CHECK(key.sizes() == value.sizes(), "attention: key and value must have the same shape");

  const c10::cuda::CUDAGuard on_device(query.device());
  const at::Tensor q = addressable(query), k = addressable(key), v = addressable(value);
  const at::Tensor out = at::empty(q.sizes(), q.options());
  const attention::problem problem = {
      describe(q),   describe(k),   describe(v),   describe(out), size_of(q, 0),
      size_of(q, 1), size_of(k, 1), size_of(q, 2), size_of(k, 2), static_cast<float>(scale),
      causal};
  const char* fault = attention::launch_any(problem, type == at::kBFloat16, size_of(q, 3), q.get_device(),
                                            c10::cuda::getCurrentCUDAStream().stream());
  TORCH_CHECK(fault == nullptr, "attention: ", fault);
  return out;
}

}  // namespace

TORCH_LIBRARY(mfmafrag, library) {
  library.def("attention(Tensor query, Tensor key, Tensor value, bool causal, float scale) -> Tensor");
}

TORCH_LIBRARY_IMPL(mfmafrag, CUDA, library) { library.impl("attention", &attend); }
