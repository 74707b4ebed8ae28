// The GEMM that samples/stream writes from public calls, beside the library's own.
#include <hip/hip_runtime.h>

#include <samples/stream/gemm.hpp>

#include "our_gemm.hpp"

namespace benchmark {

void stream_table(report& out) {
  out.begin_table("stream", "a kernel of the user's own, on the stream", short_turns);
  const auto of = problem_of<bfloat16_t, row_major, col_major>;
  for (const problem& shape : {of(2048, 2048, 2048, 1), of(4096, 4096, 4096, 1), of(8192, 8192, 8192, 1),
                               of(3000, 7168, 5120, 1), of(16384, 4096, 1024, 1)}) {
    const workload work(shape);
    const auto launch = [&] {
      const char* fault = stream_gemm::launch(shape.m, shape.n, shape.k, {work.a<bfloat16_t>(), shape.lda()},
                                              {work.b<bfloat16_t>(), shape.ldb()}, {work.d<bfloat16_t>(), shape.ldd()});
      if (fault != nullptr) throw std::runtime_error(fault);
    };
    out.add_row(work, {{"the sample", launch}, our_gemm<bfloat16_t, row_major, col_major>(work)});
  }
}

}  // namespace benchmark
