// Times mfmafrag's GEMM kernels beside the vendor's BLAS, and verifies each. docs/timings.md has the method.
#include <algorithm>
#include <cstdio>
#include <map>
#include <string>
#include <vector>

#include "report.hpp"

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(benchmark::report&)> tables = {
#ifndef __HIP__
      {"simple", benchmark::simple_table}, {"tiled", benchmark::tiled_table},
#endif
      {"gemm", benchmark::gemm_table},     {"stream", benchmark::stream_table},
      {"sizes", benchmark::sizes_table},   {"fused", benchmark::fused_table}};

  const std::vector<std::string> chosen(argv + 1, argv + argc);
  for (const std::string& name : chosen) {
    if (tables.count(name) != 0) continue;
    std::fprintf(stderr, "Usage: %s [TABLE...]\nThe tables are:", argv[0]);
    for (const auto& table : tables) std::fprintf(stderr, " %s", table.first.c_str());
    std::fprintf(stderr, "\n");
    return 2;
  }

  support::device_or_exit();
  benchmark::report out("gemm.csv");
  for (const auto& [name, run] : tables) {
    if (chosen.empty() || std::count(chosen.begin(), chosen.end(), name) != 0) run(out);
  }
  std::printf("\n%s. The figures are in gemm.csv.\n", out.all_right() ? "Every result is right" : "FAILED");
  return out.all_right() ? 0 : 1;
}
