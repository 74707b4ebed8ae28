// The workgroup-level GEMM, through the public interface.
#include <hip/hip_runtime.h>

#include "our_gemm.hpp"

namespace benchmark {

void gemm_table(report& out) {
  out.begin_table("gemm", "the workgroup-level GEMM", short_turns);
  for (const int n : {4096, 8192}) {
    for_each_type([&](auto value) {
      for_each_layout([&](auto a, auto b) {
        using T = decltype(value);
        const workload work(problem_of<T, decltype(a), decltype(b)>(n, n, n));
        out.add_row(work, {our_gemm<T, decltype(a), decltype(b)>(work)});
      });
    });
  }
}

void sizes_table(report& out) {
  out.begin_table("sizes", "the workgroup-level GEMM on small, large, ragged and thin products", short_turns);
  const auto of = problem_of<float16_t, row_major, col_major>;
  for (const problem& shape : {of(1024, 1024, 1024, 1), of(2048, 2048, 2048, 1), of(16384, 16384, 16384, 1),
                               of(4097, 4095, 4099, 1), of(4097, 4095, 4099, 8), of(64, 8192, 8192, 1)}) {
    const workload work(shape);
    out.add_row(work, {our_gemm<float16_t, row_major, col_major>(work)});
  }
}

void fused_table(report& out) {
  out.begin_table("fused", "bias and GELU as an epilogue, against BLAS followed by an element-wise kernel",
                  short_turns);
  for (const int n : {4096, 8192}) {
    for_each_type([&](auto value) {
      using T = decltype(value);
      const workload work(problem_of<T, row_major, col_major>(n, n, n), /*fused=*/true);
      out.add_row(work, {our_gemm<T, row_major, col_major>(work, "mfmafrag::gemm", bias_and_gelu{work.bias()})});
    });
  }
}

#ifndef __HIP__
contender wave_level_gemm(const workload& work) {
  contender found;
  for_each_layout([&](auto a, auto b) {
    if (is_row_major<decltype(a)> == work.shape.a_row_major && is_row_major<decltype(b)> == work.shape.b_row_major) {
      found = our_gemm<float16_t, decltype(a), decltype(b), wave_level_tiles>(work, "wave-level gemm");
    }
  });
  return found;
}
#endif

}  // namespace benchmark
