// Times gemm's outputs against the plain product of the same operands: benchmarks/run outputs [M N K]
#include <hip/hip_runtime.h>

#include <mfmafrag/gemm.hpp>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <vector>

#include <support/device_matrix.hpp>
#include <support/timing.hpp>

using namespace mfmafrag;

namespace {

template <class T>
using rows = matrix_view<T, row_major>;

std::vector<bfloat16_t> random_values(std::size_t count, int seed, double largest) {
  support::random_numbers random(seed);
  std::vector<bfloat16_t> values(count);
  for (bfloat16_t& value : values) value = static_cast<float>(random.real(-largest, largest));
  return values;
}

struct contender {
  const char* name;
  std::function<gemm_status()> launch;
  std::vector<double> seconds = {};
};

}  // namespace

int main(int count, char** words) {
  const auto size = [&](int i, int usual) {
    return count == 4 ? static_cast<int>(std::strtol(words[i], nullptr, 10)) : usual;
  };
  const int m = size(1, 4096), n = size(2, 24576), k = size(3, 4096);
  if ((count != 1 && count != 4) || m < 1 || n < 2 || n % 2 != 0 || k < 1) {
    std::fprintf(stderr, "Give no arguments, or M, N and K: all positive, and N even.\n");
    return 2;
  }
  const support::device_info device = support::device_or_exit();
  const std::size_t height = m, width = n;
  const int runs = (n - 1) / 64 + 1;
  const support::device_buffer<bfloat16_t> a(random_values(height * k, 1, 1)), b(random_values(width * k, 2, 0.05)),
      d(height * n);
  const support::device_buffer<int8_t> codes(height * n / 2);
  const support::device_buffer<float> of_runs(height * runs), totals(height);
  const auto into = [&](auto output) {
    return [&, output] {
      return gemm(m, n, k, rows<bfloat16_t>(a.data(), k), matrix_view<bfloat16_t, col_major>(b.data(), k), output);
    };
  };
  const rows<bfloat16_t> whole(d.data(), n);
  const rows<float> per_run(of_runs.data(), runs);
  const silu_gate silu;
  std::vector<contender> all = {{"plain", into(whole)},
                                {"SwiGLU", into(gated(silu, rows<bfloat16_t>(d.data(), n / 2)))},
                                {"SwiGLU, to int8 in blocks of 128",
                                 into(gated(silu, quantized_to<128>(rows<int8_t>(codes.data(), n / 2), per_run)))},
                                {"plain, with row sums", into(beside(whole, row_sums(totals.data(), per_run)))}};

  constexpr int rounds = 15;  // They take turns, so that all meet the same clock.
  for (int round = 0; round < rounds; ++round) {
    for (contender& each : all)
      each.seconds.push_back(support::seconds_per_launch(20, [&] { support::check(each.launch().error); }));
  }
  std::printf("bf16, %d x %d x %d, on %s\n\n| Output | Median, in microseconds | Over plain |\n|---|---|---|\n", m, n,
              k, device.name.c_str());
  for (contender& each : all) {
    std::sort(each.seconds.begin(), each.seconds.end());
    std::printf("| %s | %.1f | %.3f |\n", each.name, 1e6 * each.seconds[rounds / 2],
                each.seconds[rounds / 2] / all[0].seconds[rounds / 2]);
  }
}
