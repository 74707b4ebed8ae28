// The last kernel of a product whose output has `row_sums`: it adds up the sums of each row's runs, always in the same
// order.
#pragma once

#include <cstddef>
#include <type_traits>

#include <mfmafrag/launch.hpp>
#include <mfmafrag/run_outputs.hpp>
#include "work.hpp"

namespace mfmafrag::library_kernels {

inline constexpr int waves_adding_runs = 4;

struct summed_rows {
  gemm_shape shape;
  const int* group_sizes;
  row_indices scatter;
  int runs;
  long long stride;

  /// Those that belong to a group, if there are groups. A whole wave calls this.
  [[nodiscard]] MFMAFRAG_DEVICE unsigned written() const {
    if (!shape.is_grouped) return shape.m;
    unsigned rows = 0;
    for (unsigned group = this_wave::lane(); group < static_cast<unsigned>(shape.count); group += lanes) {
      rows += larger(group_sizes[group], 0);
      if (rows > static_cast<unsigned>(shape.m)) rows = shape.m;
    }
    return this_wave::read(running_sum(rows, shape.m), lanes - 1);
  }
};

/// A wave takes a row at a time.
template <class T, class File>
__global__ void __launch_bounds__(waves_adding_runs* lanes)
    add_runs(summed_rows rows, matrix_view<T, row_major> parts, T* totals) {
  this_wave::begin_kernel();
  follow_previous_kernel();
  const std::size_t written = rows.written(), all = written * (rows.shape.is_grouped ? 1 : rows.shape.count);
  for (std::size_t i = blockIdx.x * waves_adding_runs + this_wave::index(); i < all;
       i += gridDim.x * waves_adding_runs) {
    const int row = rows.scatter.chosen(static_cast<int>(i % written));
    if (row < 0) continue;
    const std::size_t line = i / written * rows.stride + row;
    // Integers wrap.
    std::conditional_t<std::is_integral_v<T>, unsigned, T> own = 0;
    for (int run = this_wave::lane(); run < rows.runs; run += lanes) own += *parts.from(line, run).data;
    const T sum = this_wave::sum(static_cast<T>(own));
    if (this_wave::lane() == 0) totals[line] = sum;
  }
}

template <class File, class Output, class Problem>
launch_error launch_add_runs(const Output& /*output*/, int /*cols*/, long long /*stride*/, const Problem& /*problem*/,
                             target /*gpu*/, launch_stream /*stream*/) {
  return {};
}

/// The output was given `cols` columns, at that `stride`.
template <class File, int Run, class T, class Problem>
launch_error launch_add_runs(const row_sums_output<Run, T>& output, int cols, long long stride, const Problem& problem,
                             target gpu, launch_stream stream) {
  const long long all = 1LL * problem.shape.m * (problem.shape.is_grouped ? 1 : problem.shape.count);
  constexpr long long most_blocks = 4096;
  const auto blocks =
      static_cast<int>(all < most_blocks * waves_adding_runs ? (all - 1) / waves_adding_runs + 1 : most_blocks);
  const summed_rows rows = {problem.shape, problem.group_sizes, problem.scatter, (cols - 1) / Run + 1, stride};
  return mfmafrag::launch_kernel(add_runs<T, File>, {blocks, waves_adding_runs * gpu.wave_size, 0, true}, stream, rows,
                                 output.parts, output.totals);
}

}  // namespace mfmafrag::library_kernels
