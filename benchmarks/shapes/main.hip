// Times gemm beside the vendor's library on a file of shapes, and verifies each. docs/timings.md has the method.
#include <getopt.h>

#include <cstdio>
#include <fstream>
#include <functional>
#include <iterator>
#include <memory>
#include <sstream>

#include <support/graph.hpp>

#include "operands.hpp"
#include "peer.hpp"
#include "shapes_file.hpp"

namespace benchmark {
namespace {

using mfmafrag::gemm_choice;
using mfmafrag::gemm_path;

constexpr const char* usage =
    "Usage: shapes_benchmark [OPTION...] FILE\n"
    "FILE is a table with the headings m, n, k and perhaps group, between tabs, commas, semicolons or spaces.\n"
    "  --type TYPE     bf16, fp8 or int8; bf16 unless given\n"
    "  --wave-level    keep to the main loop that every target has\n"
    "  --no-workspace  give gemm none\n"
    "  --tune COUNT    time the first COUNT of gemm_choices, list them on stderr, and report the fastest\n";

struct settings {
  std::string type = "bf16";
  bool wave_level = false;
  bool has_workspace = true;
  int tuned = 0;
};

std::string columns_of(const gemm_choice& choice) {
  std::ostringstream text;
  text << (choice.path == gemm_path::hopper ? "hopper" : "wave_level");
  for (const int number :
       {choice.tile_m, choice.tile_n, choice.cluster_m, choice.cluster_n, choice.splits, choice.swapped ? 1 : 0})
    text << '\t' << number;
  return text.str();
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

class comparison {
 public:
  comparison(const settings& asked, const contender& ours, int m, int n, int k, std::size_t cache_bytes)
      : asked_(asked), ours_(ours), data_(ours, m, n, k, cache_bytes), peer_(ours, data_.with_copy(0)) {}

  /// Prints the rest of the shape's line, and returns our speed over the peer's; 0 if the peer does not take the shape.
  double run(const std::string& name) {
    if (peer_.algorithms() == 0) return 0;
    const int algorithm = fastest_algorithm();
    peer_.launch(algorithm, data_.with_copy(0), nullptr);
    data_.expect_this();
    const double peer_error = data_.error();

    const gemm_choice choice = fastest_choice(name);
    // Where gemm would take this choice by itself, it is left to.
    const auto launch = verified(asked_.tuned > 0 || asked_.wave_level ? choice : gemm_choice());
    const double our_error = data_.error();
    const int count = (static_cast<int>(2e-3 / rough_seconds_) / data_.copies + 1) * data_.copies;
    const support::graph graphs[] = {{count, launch}, {count, peer_launch(algorithm)}};
    const int replays = static_cast<int>(turn_seconds / (count * rough_seconds_)) + 1;
    std::vector<double> seconds[2];
    for (int turn = 0; turn < 2 * rounds; ++turn) {
      const int side = (turn + 1) / 2 % 2;  // Each goes first in every other round.
      seconds[side].push_back(graphs[side].seconds_each(replays));
    }
    std::vector<double> ratios(rounds);
    std::transform(seconds[1].begin(), seconds[1].end(), seconds[0].begin(), ratios.begin(), std::divides<>());
    const double ratio = median(ratios);
    std::printf("%s\t%s\t%.2f\t%.2f\t%.3f\t%.3e\t%.3e\t%s\n", name.c_str(), asked_.type.c_str(),
                1e6 * median(seconds[0]), 1e6 * median(seconds[1]), ratio, our_error, peer_error,
                columns_of(choice).c_str());
    std::fflush(stdout);
    return ratio;
  }

 private:
  using launcher = std::function<void(int copy, hipStream_t)>;
  static constexpr int rounds = 15;
  static constexpr double turn_seconds = 4e-3;

  launcher peer_launch(int algorithm) const {
    return [this, algorithm](int copy, hipStream_t stream) { peer_.launch(algorithm, data_.with_copy(copy), stream); };
  }

  /// A short timing, to choose by.
  double briefly(const launcher& launch) const {
    const int count = std::clamp(static_cast<int>(1e-3 / rough_seconds_), std::min(data_.copies, 4), 64);
    return support::graph(count, launch).seconds_each(2);
  }

  int fastest_algorithm() {
    rough_seconds_ = support::seconds_per_launch(2, [&] { peer_launch(0)(0, nullptr); });
    std::vector<double> seconds;
    seconds.reserve(peer_.algorithms());
    for (int i = 0; i < peer_.algorithms(); ++i) seconds.push_back(briefly(peer_launch(i)));
    const auto best = std::min_element(seconds.begin(), seconds.end());
    rough_seconds_ = *best;
    return static_cast<int>(best - seconds.begin());
  }

  /// Throws if the result is wrong.
  launcher verified(const gemm_choice& choice) {
    const std::size_t bytes = asked_.has_workspace ? ours_.workspace_size(data_.with_copy(0), choice) : 0;
    if (bytes > 0 && (!workspace_ || workspace_->bytes() < bytes))
      workspace_ = std::make_unique<support::device_buffer<char>>(bytes);
    const mfmafrag::gemm_options options = {bytes > 0 ? workspace_->data() : nullptr, bytes, choice};
    const launcher launch = [this, options](int copy, hipStream_t stream) {
      support::check(ours_.launch(data_.with_copy(copy), stream, options).error);
    };
    data_.poison();
    launch(0, nullptr);
    if (!data_.is_right()) throw std::runtime_error("a wrong result, with " + columns_of(choice));
    return launch;
  }

  gemm_choice fastest_choice(const std::string& name) {
    std::vector<gemm_choice> choices;
    for (const gemm_choice& choice : ours_.choices(data_.with_copy(0))) {
      const bool is_allowed =
          (asked_.has_workspace || choice.splits == 1) && (!asked_.wave_level || choice.path == gemm_path::wave_level);
      if (is_allowed && static_cast<int>(choices.size()) < std::max(asked_.tuned, 1)) choices.push_back(choice);
    }
    std::vector<double> seconds(choices.size());
    // There and back, since the clock falls as the GPU warms.
    for (std::size_t turn = 0; asked_.tuned > 0 && turn < 2 * choices.size(); ++turn) {
      const std::size_t i = std::min(turn, 2 * choices.size() - 1 - turn);
      seconds[i] += briefly(verified(choices[i])) / 2;
      if (i == turn) continue;
      std::fprintf(stderr, "%s\t%s\t%.2f\t%s\n", name.c_str(), asked_.type.c_str(), 1e6 * seconds[i],
                   columns_of(choices[i]).c_str());
    }
    return choices[std::min_element(seconds.begin(), seconds.end()) - seconds.begin()];
  }

  settings asked_;
  contender ours_;
  operands data_;
  peer peer_;
  double rough_seconds_ = 0;
  std::unique_ptr<support::device_buffer<char>> workspace_;
};

int compare_all(const settings& asked, const std::vector<shape>& shapes) {
  using namespace mfmafrag;
  const bool fnuz = is_native<float8_fnuz_t, float8_fnuz_t, float>(device_target());
  if (asked.type == "fp8" && !fnuz && !is_native<float8_t, float8_t, float>(device_target())) {
    std::fprintf(stderr, "Skipped: this GPU does not multiply fp8\n");
    return support::skipped;
  }
  const contender ours = asked.type == "fp8"    ? fp8_contender(fnuz)
                         : asked.type == "int8" ? int8_contender()
                                                : bf16_contender();
  hipDeviceProp_t device = {};
  support::check(hipGetDeviceProperties(&device, 0));
  // AMD's last cache is larger than the L2 cache that the runtime reports.
  const std::size_t cache_bytes = device_target().is_nvidia() ? device.l2CacheSize : 256 << 20;

  std::printf(
      "group\tm\tn\tk\ttype\tour_us\tpeer_us\tratio\tour_error\tpeer_error\tpath\ttile_m\ttile_n\tcluster_m\tcluster_"
      "n\tsplits\tswapped\n");
  std::vector<double> ratios;
  for (const auto& [group, m, n, k] : shapes) {
    const std::string name = group + '\t' + std::to_string(m) + '\t' + std::to_string(n) + '\t' + std::to_string(k);
    const double ratio = comparison(asked, ours, m, n, k, cache_bytes).run(name);
    if (ratio > 0)
      ratios.push_back(ratio);
    else
      std::fprintf(stderr, "Skipped, since " PEER_NAME " does not take it: %s\n", name.c_str());
  }
  if (ratios.empty()) throw std::runtime_error("no shape was timed");
  double logarithms = 0;
  for (const double ratio : ratios) logarithms += std::log(ratio);
  std::fprintf(stderr, "%s, %s, %zu shapes: %.3f of " PEER_NAME "'s speed as a geometric mean, and %.3f at worst\n",
               device.name, asked.type.c_str(), ratios.size(),
               std::exp(logarithms / static_cast<double>(ratios.size())),
               *std::min_element(ratios.begin(), ratios.end()));
  return 0;
}

}  // namespace
}  // namespace benchmark

int main(int argc, char** argv) try {
  const option options[] = {{"type", required_argument, nullptr, 't'},
                            {"wave-level", no_argument, nullptr, 'w'},
                            {"no-workspace", no_argument, nullptr, 'n'},
                            {"tune", required_argument, nullptr, 'c'},
                            {}};
  benchmark::settings asked;
  int found = 0;
  while ((found = getopt_long(argc, argv, "", options, nullptr)) != -1 && found != '?') {
    if (found == 't') asked.type = optarg;
    if (found == 'w') asked.wave_level = true;
    if (found == 'n') asked.has_workspace = false;
    if (found == 'c') asked.tuned = std::stoi(optarg);
  }
  if (found == '?' || optind + 1 != argc || (asked.type != "bf16" && asked.type != "fp8" && asked.type != "int8")) {
    std::fputs(benchmark::usage, stderr);
    return 2;
  }
  const std::string path = argv[optind];
  std::ifstream text(path);
  if (!text) throw std::runtime_error("cannot open " + path);
  const benchmark::shapes_file file = benchmark::read_shapes({std::istreambuf_iterator<char>(text), {}}, path);
  for (const std::string& name : file.unused_columns) std::fprintf(stderr, "The column %s is not used\n", name.c_str());
  if (const std::string reason = support::why_no_device(); !reason.empty()) {
    std::fprintf(stderr, "Skipped: %s\n", reason.c_str());
    return support::skipped;
  }
  return benchmark::compare_all(asked, file.shapes);
} catch (const std::exception& error) {
  std::fprintf(stderr, "FAILED: %s\n", error.what());
  return 1;
}
