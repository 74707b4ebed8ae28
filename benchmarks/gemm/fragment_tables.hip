// mfmafrag against nvcuda::wmma.
#include <cuda_runtime.h>

#include "fragment_kernels.hpp"
#include "report.hpp"

namespace benchmark {
namespace {

using kernel_type = void (*)(int, const __half*, int, const __half*, int, __half*, int);

contender launcher(const char* name, const workload& work, kernel_type kernel, dim3 grid, dim3 block,
                   int shared_bytes) {
  support::check(hipFuncSetAttribute(kernel, hipFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
  return {name, [=, &work] {
            hipLaunchKernelGGL(kernel, grid, block, shared_bytes, nullptr, work.shape.k, work.a<__half>(),
                               work.shape.lda(), work.b<__half>(), work.shape.ldb(), work.d<__half>(),
                               work.shape.ldd());
          }};
}

}  // namespace

void simple_table(report& out) {
  out.begin_table("simple", "one 16x16 tile a warp, from global memory", long_turns);
  for_each_layout([&](auto a, auto b) {
    using A = decltype(a);
    using B = decltype(b);
    constexpr int n = 4096;
    const workload work(problem_of<__half, A, B>(n, n, n));
    const dim3 grid(n / 16 / simple_warps, n / 16), block(32, simple_warps);
    out.add_row(work, {launcher("nvcuda::wmma", work, simple_hgemm<on_wmma, A, B>, grid, block, 0),
                       launcher("mfmafrag", work, simple_hgemm<on_mfmafrag, A, B>, grid, block, 0)});
  });
}

void tiled_table(report& out) {
  out.begin_table("tiled", "one kernel with padded shared tiles on both libraries, and our GEMM kept to mma.sync",
                  long_turns);
  for (const int n : {4096, 8192}) {
    for_each_layout([&](auto a, auto b) {
      using A = decltype(a);
      using B = decltype(b);
      const workload work(problem_of<__half, A, B>(n, n, n));
      const dim3 grid(n / tiled::cols, n / tiled::rows), block(tiled::threads);
      constexpr int bytes = tiled::stages * sizeof(tiled::stage<A, B>);
      out.add_row(work, {launcher("nvcuda::wmma", work, tiled::hgemm<on_wmma, A, B>, grid, block, bytes),
                         launcher("mfmafrag", work, tiled::hgemm<on_mfmafrag, A, B>, grid, block, bytes),
                         wave_level_gemm(work)});
    });
  }
}

}  // namespace benchmark
