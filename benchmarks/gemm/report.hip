#include "report.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <stdexcept>

#include <support/timing.hpp>

namespace benchmark {
namespace {

constexpr double short_kernel_seconds = 30e-6;
constexpr int most_short_launches = 150;  // Twice as many must fit in the stream's queue.

__global__ void delay(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}

/// The seconds that a launch takes in one turn, given an estimate of them.
double take_turn(const contender& who, double estimate, pace turns) {
  int launches = std::max(static_cast<int>(turns.seconds / estimate), 2);
  if (estimate < short_kernel_seconds) {
    // The host cannot launch these as fast as they run, so it gets a head start of a few milliseconds.
    launches = most_short_launches;
    hipLaunchKernelGGL(delay, dim3(1), dim3(1), 0, nullptr, 8'000'000LL);
  }
  support::event start, stop;
  for (int i = 0; i < launches; ++i) who.launch();
  start.record();
  for (int i = 0; i < launches; ++i) who.launch();
  stop.record();
  support::synchronize();
  return stop.seconds_since(start) / launches;
}

struct result {
  unsigned wrong_elements = 0;
  double estimate = 0;
  std::vector<double> seconds;  ///< In each round.
};

std::vector<result> compete(const workload& work, const std::vector<contender>& contenders, pace turns) {
  const std::size_t count = contenders.size();
  std::vector<result> results(count);
  for (std::size_t i = 0; i < count; ++i) {
    work.poison();
    contenders[i].launch();
    results[i].wrong_elements = work.wrong_elements();
    results[i].estimate = support::seconds_per_launch(3, contenders[i].launch);
  }
  for (int round = 0; round < turns.rounds; ++round) {
    for (std::size_t turn = 0; turn < count; ++turn) {
      const std::size_t i = round % 2 == 0 ? turn : count - 1 - turn;
      results[i].seconds.push_back(take_turn(contenders[i], results[i].estimate, turns));
    }
  }
  return results;
}

/// The first, second (median) or third quartile.
double quartile(std::vector<double> values, int which) {
  std::sort(values.begin(), values.end());
  return values[((values.size() - 1) * which + 2) / 4];
}

}  // namespace

report::report(const std::string& csv_path) : csv_(csv_path) {
  if (!csv_) throw std::runtime_error("cannot write " + csv_path);
  csv_ << "table,type,layouts,size,kernel,microseconds,tflops,ratio,ratio_q1,ratio_q3,wrong_elements\n";
}

void report::begin_table(const std::string& name, const std::string& title, pace turns) {
  std::printf("\n%s: %s\nTFLOP/s (multiple of %s)\n", name.c_str(), title.c_str(), vendor_name);
  table_ = name;
  turns_ = turns;
  needs_header_ = true;
}

void report::add_row(const workload& work, std::vector<contender> contenders) {
  contenders.insert(contenders.begin(), {vendor_name, [&] { work.launch_vendor(); }});
  if (needs_header_) {
    std::printf("%-5s%-8s%-22s", "type", "A-B", "m x n x k");
    for (const contender& each : contenders) std::printf("%17s", each.name.c_str());
    std::printf("\n");
    needs_header_ = false;
  }

  const problem& shape = work.shape;
  const char* type = mfmafrag::name_of(shape.format);
  const std::string layouts = std::string(shape.a_row_major ? "row" : "col") + (shape.b_row_major ? "-row" : "-col");
  const std::string size = std::to_string(shape.m) + "x" + std::to_string(shape.n) + "x" + std::to_string(shape.k) +
                           (shape.pad_to > 1 ? " padded" : "");
  std::printf("%-5s%-8s%-22s", type, layouts.c_str(), size.c_str());

  const std::vector<result> results = compete(work, contenders, turns_);
  for (std::size_t i = 0; i < results.size(); ++i) {
    // Taken round by round, ratios are free of the clock's drift.
    std::vector<double> ratios = results[0].seconds;
    for (int round = 0; round < turns_.rounds; ++round) ratios[round] /= results[i].seconds[round];
    const double seconds = quartile(results[i].seconds, 2), tflops = shape.operations() / seconds / 1e12;
    if (results[i].wrong_elements == 0) {
      std::printf("%9.1f (%.3f)", tflops, quartile(ratios, 2));
    } else {
      std::printf("%11u WRONG", results[i].wrong_elements);
      all_right_ = false;
    }
    csv_ << table_ << ',' << type << ',' << layouts << ',' << size << ',' << contenders[i].name << ',' << seconds * 1e6
         << ',' << tflops << ',' << quartile(ratios, 2) << ',' << quartile(ratios, 1) << ',' << quartile(ratios, 3)
         << ',' << results[i].wrong_elements << std::endl;
  }
  std::printf("\n");
  std::fflush(stdout);
}

}  // namespace benchmark
