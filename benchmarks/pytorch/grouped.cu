// grouped_gemm behind a C function, for grouped.py.
#include <mfmafrag/gemm.hpp>

using namespace mfmafrag;

namespace {

using a_view = matrix_view<const bfloat16_t, row_major>;
using b_view = matrix_view<const bfloat16_t, col_major>;

}  // namespace

extern "C" size_t workspace_size(int count, int m, int n, int k) {
  return gemm_workspace_size({row_groups{count, nullptr, 0}, m, n, k}, a_view(nullptr, 0), b_view(nullptr, 0));
}

extern "C" int launch(int count, int m, int n, int k, const int* sizes, const bfloat16_t* a, const bfloat16_t* b,
                      bfloat16_t* d, void* workspace, cudaStream_t stream) {
  const row_groups groups = {count, sizes, 1LL * n * k};
  const gemm_options options = {workspace, workspace_size(count, m, n, k)};
  return grouped_gemm(groups, m, n, k, a_view(a, k), b_view(b, k), matrix_view<bfloat16_t, row_major>(d, n),
                      no_epilogue(), stream, options)
      .error;
}
