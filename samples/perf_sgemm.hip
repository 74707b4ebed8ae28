// The tuned GEMM in f32. Usage: perf_sgemm [M N K]

// RDNA's and NVIDIA's matrix cores lack f32. With this, it compiles for them too, and is slow there.
#define MFMAFRAG_SOFTWARE_FALLBACK

#include "perf_gemm.hpp"

int main(int argc, char** argv) {
  const perf::sizes size = perf::parse_sizes(argc, argv);
  support::device_or_exit();
  return perf::run_layouts<float, float>("f32", size, 1.5F, -0.5F, {1e-6 * size.k});
}
