// The tuned GEMM in f16 and bf16, with f32 sums. Usage: perf_hgemm [M N K]
#include "perf_gemm.hpp"

using namespace mfmafrag;

int main(int argc, char** argv) {
  const perf::sizes size = perf::parse_sizes(argc, argv);
  support::device_or_exit();
  // D is rounded to 11 bits, or to 8.
  return perf::run_layouts<float16_t, float16_t>("f16", size, 1.5F, -0.5F, {1e-5 * size.k, 0x1p-10}) |
         perf::run_layouts<bfloat16_t, bfloat16_t>("bf16", size, 1.5F, -0.5F, {1e-5 * size.k, 0x1p-7});
}
