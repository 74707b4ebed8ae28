// The tuned GEMM in f64. Usage: perf_dgemm [M N K]

// gfx908's and RDNA's matrix cores lack f64. With this, it compiles for them too, and is slow there.
#define MFMAFRAG_SOFTWARE_FALLBACK

#include "perf_gemm.hpp"

int main(int argc, char** argv) {
  const perf::sizes size = perf::parse_sizes(argc, argv);
  support::device_or_exit();
  return perf::run_layouts<double, double>("f64", size, 1.5, -0.5, {1e-14 * size.k});
}
