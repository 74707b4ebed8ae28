// The last kernel of a product whose output has `row_sums`: it adds up the sums of each row's runs, always in the same
// order.
#pragma once

#include "../../run_outputs.hpp"
#include "output_parts.hpp"
#include "problem.hpp"
#include "work.hpp"

namespace mfmafrag::detail {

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
    for (unsigned group = lane_id(); group < static_cast<unsigned>(shape.count); group += wave_size) {
      rows += larger(group_sizes[group], 0);
      if (rows > static_cast<unsigned>(shape.m)) rows = shape.m;
    }
    return read_lane(running_sum(rows, shape.m), wave_size - 1);
  }
};

/// A wave takes a row at a time.
template <class T, class File>
__global__ void __launch_bounds__(waves_adding_runs* wave_size)
    add_runs(summed_rows rows, matrix_view<T, row_major> parts, T* totals) {
  begin_kernel();
  follow_previous_kernel();
  const size_t written = rows.written(), all = written * (rows.shape.is_grouped ? 1 : rows.shape.count);
  for (size_t i = blockIdx.x * waves_adding_runs + this_wave::index(); i < all; i += gridDim.x * waves_adding_runs) {
    const int row = chosen_row(rows.scatter, static_cast<int>(i % written));
    if (row < 0) continue;
    const size_t line = i / written * rows.stride + row;
    T sum[1] = {};
    for (int run = this_wave::lane(); run < rows.runs; run += wave_size)
      sum[0] = arithmetic<'+'>()(sum[0], *parts.from(line, run).data);
    detail::combine_lanes<wave_size - 1>(sum, arithmetic<'+'>());
    if (lane_id() == 0) totals[line] = sum[0];
  }
}

template <class File, class Output, class Problem>
error_type launch_add_runs(const Output& /*output*/, output_extent /*extent*/, const Problem& /*problem*/,
                           int /*lanes*/, stream_type /*stream*/) {
  return {};
}

template <class File, int Run, class T, class Problem>
error_type launch_add_runs(const row_sums_output<Run, T>& output, output_extent extent, const Problem& problem,
                           int lanes, stream_type stream) {
  const long long all = 1LL * problem.shape.m * (problem.shape.is_grouped ? 1 : problem.shape.count);
  constexpr int most_blocks = 4096;
  const auto blocks =
      static_cast<unsigned>(all < most_blocks * waves_adding_runs ? (all - 1) / waves_adding_runs + 1 : most_blocks);
  const summed_rows rows = {problem.shape, problem.group_sizes, problem.scatter, (extent.cols - 1) / Run + 1,
                            extent.stride};
  return detail::launch(add_runs<T, File>, blocks, waves_adding_runs * lanes, 0, stream, rows, output.parts,
                        output.totals);
}

}  // namespace mfmafrag::detail
