// Verifies and times rival kernels on one workload after another, and prints the tables.
#pragma once

#include <fstream>
#include <functional>
#include <string>
#include <vector>

#include "workload.hpp"

namespace benchmark {

struct contender {
  std::string name;
  std::function<void()> launch;  ///< Puts one product on the default stream.
};

/// How contenders take turns. A turn is `seconds` untimed, for the clock to settle, and `seconds` timed.
struct pace {
  int rounds;
  double seconds;
};
/// For kernels that run at about the same clock, which drifts by several percent within a second.
inline constexpr pace short_turns = {11, 0.012};
/// For unlike kernels. The clock takes a tenth of a second to find a kernel's power limit, so in a short turn
/// a frugal kernel would run at a hungry one's clock, and the hungry one above its own.
inline constexpr pace long_turns = {7, 0.1};

class report {
 public:
  /// Prints to the standard output, and writes every figure to a CSV file.
  explicit report(const std::string& csv_path);

  /// The rows of a table have the same contenders.
  void begin_table(const std::string& name, const std::string& title, pace turns);
  /// The vendor's BLAS takes part too, and the others' speeds are given as multiples of its.
  void add_row(const workload& work, std::vector<contender> contenders);

  bool all_right() const { return all_right_; }

 private:
  std::ofstream csv_;
  std::string table_;
  pace turns_ = short_turns;
  bool needs_header_ = false;
  bool all_right_ = true;
};

/// The same kernels on mfmafrag and on nvcuda::wmma. NVIDIA only.
void simple_table(report& out);
void tiled_table(report& out);
/// The workgroup-level GEMM.
void gemm_table(report& out);
void sizes_table(report& out);
void fused_table(report& out);
/// The sample that is written on the stream.
void stream_table(report& out);

/// The workgroup-level GEMM of an f16 workload, kept to the instructions of a single wave.
contender wave_level_gemm(const workload& work);

}  // namespace benchmark
