// The tuned GEMM in int8, with exact int32 sums. Usage: perf_i8gemm [M N K]
#include "perf_gemm.hpp"

int main(int argc, char** argv) {
  const perf::sizes size = perf::parse_sizes(argc, argv);
  support::device_or_exit();
  return perf::run_layouts<int8_t, int32_t>("i8", size, 2, -3);
}
