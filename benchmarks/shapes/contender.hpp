// mfmafrag's side of the comparison, for one element type. Each type has a source of its own, so that they compile at
// once.
#pragma once

#include <hip/hip_runtime.h>

#include <mfmafrag/gemm.hpp>

#include <vector>

namespace benchmark {

/// D = A B, where A and D are row-major, B is column-major, and all are packed.
struct product {
  int m, n, k;
  const void* a;
  const void* b;
  void* d;
};

struct contender {
  mfmafrag::number_format input, output;
  mfmafrag::gemm_status (*launch)(const product&, hipStream_t, const mfmafrag::gemm_options&);
  std::vector<mfmafrag::gemm_choice> (*choices)(const product&);
  std::size_t (*workspace_size)(const product&, const mfmafrag::gemm_choice&);
};

template <class Input, class Output>
contender contender_for() {
  using namespace mfmafrag;
  using a_view = matrix_view<const Input, row_major>;
  using b_view = matrix_view<const Input, col_major>;
  return {format_of<Input>, format_of<Output>,
          [](const product& p, hipStream_t stream, const gemm_options& options) {
            return gemm(p.m, p.n, p.k, a_view(static_cast<const Input*>(p.a), p.k),
                        b_view(static_cast<const Input*>(p.b), p.k),
                        matrix_view<Output, row_major>(static_cast<Output*>(p.d), p.n), no_epilogue(), stream, options);
          },
          [](const product& p) { return gemm_choices({p.m, p.n, p.k}, a_view(nullptr, 0), b_view(nullptr, 0)); },
          [](const product& p, const gemm_choice& choice) {
            return gemm_workspace_size({p.m, p.n, p.k}, a_view(nullptr, 0), b_view(nullptr, 0), choice);
          }};
}

contender bf16_contender();
contender fp8_contender(bool fnuz);
contender int8_contender();

}  // namespace benchmark
