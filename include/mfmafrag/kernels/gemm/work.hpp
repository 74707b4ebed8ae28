// How a product is cut into jobs, and which job has which number. Both main loops and the kernel that adds
// partial sums go by this.
//
// D is covered with patches: a workgroup's tile, or on Hopper a cluster's. The first patches, which fill whole rounds
// of the compute units, are each one job. The rest would leave a round part empty, so each of them is cut along K
// into several jobs. Those write their sums to the workspace, and a second kernel adds them up in a fixed order. No
// block ever waits for another. With no whole round this is split-K, and otherwise the hybrid of the stream-K paper
// (Osama et al., 2023) with equal parts.
#pragma once

#include <mfmafrag/job_output.hpp>
#include <mfmafrag/tile_order.hpp>
#include <mfmafrag/tiles.hpp>
#include "problem.hpp"

namespace mfmafrag::library_kernels {

inline constexpr int lanes = current_target().wave_size;

/// The sum of `value` over this lane and those before it, or else `most`, which is below 2^31.
MFMAFRAG_DEVICE unsigned running_sum(unsigned value, unsigned most) {
  if (value > most) value = most;
  MFMAFRAG_UNROLL
  for (int distance = 1; distance < lanes; distance *= 2) {
    const unsigned before = this_wave::read(value, this_wave::lane() - distance);
    if (this_wave::lane() >= distance) value += before;
    if (value > most) value = most;
  }
  return value;
}

/// A workgroup's sums, as `store_sums` takes them. `Shape` has the `sizes` and the `threads`.
template <class Shape, class Sums, class ForEach>
struct tile_sums {
  static constexpr tile_sizes sizes = Shape::sizes;
  static constexpr int threads = Shape::threads;
  using sum_fragment = Sums;
  ForEach for_each_fragment;
};

template <class Shape, class Sums, class ForEach>
MFMAFRAG_DEVICE tile_sums<Shape, Sums, ForEach> sums_of_tile(ForEach for_each_fragment) {
  return {for_each_fragment};
}

struct work_plan {
  int m, k;
  int count;               // Of batches or groups.
  const int* group_sizes;  // Null for batches.
  coordinate patch;        // Its size.
  int down;                // The patches of a batch, one above the other.
  tile_order order;
  divisor rows_left;  // Of `down`, after the whole bands.
  divisor in_batch;   // All patches of a batch.
  int whole;          // The patches that are not split.
  divisor split;      // Those that are.
  int splits;         // The jobs of each.
  int split_depth;    // Their length along K, but for the last.
  int first_job = 0;  // Of this launch.

  [[nodiscard]] MFMAFRAG_CONSTEXPR int jobs() const { return whole + static_cast<int>(split) * splits; }

  /// A whole wave calls this.
  template <bool Grouped>
  [[nodiscard]] MFMAFRAG_DEVICE tile_place place(unsigned index) const {
    if constexpr (Grouped) {
      return place_in_groups(index);
    } else {
      const unsigned batch = index / in_batch;
      return place_at(order.tile_of(index - batch * in_batch, down, rows_left), 0, m, static_cast<int>(batch));
    }
  }

  /// Jobs with the same part of K are neighbours, since they share what they load.
  template <bool Grouped>
  [[nodiscard]] MFMAFRAG_DEVICE product_job job(unsigned index) const {
    const bool is_whole = index < static_cast<unsigned>(whole);
    const unsigned number = tile_order::number_for(is_whole ? index : index - whole, is_whole ? whole : split * splits);
    const int part = is_whole ? 0 : static_cast<int>(number / split), k_begin = part * split_depth;
    return {place<Grouped>(is_whole ? number : whole + number - part * split), k_begin,
            is_whole ? k : smaller(split_depth, k - k_begin), is_whole ? -1 : static_cast<int>(number)};
  }

 private:
  [[nodiscard]] MFMAFRAG_DEVICE tile_place place_at(coordinate at, int top, int end_row, int batch) const {
    return {{top + at.row * patch.row, at.col * patch.col}, end_row, batch};
  }

  /// Each lane takes a group, and the wave finds the first whose patches reach past `index`.
  [[nodiscard]] MFMAFRAG_DEVICE tile_place place_in_groups(unsigned index) const {
    const unsigned line = index / order.across(), all_rows = m;  // A line is one row of patches.
    unsigned rows_before = 0, lines_before = 0;
    for (int first = 0; first < count; first += lanes) {
      const int group = first + this_wave::lane();
      const unsigned size = group < count ? larger(group_sizes[group], 0) : 0;
      const unsigned end = running_sum(this_wave::lane() == 0 ? rows_before + size : size, all_rows);
      const unsigned end_before = this_wave::read(end, this_wave::lane() - 1);
      const unsigned top = this_wave::lane() == 0 ? rows_before : end_before,
                     own = (end - top + patch.row - 1) / patch.row;
      const unsigned lines = lines_before + running_sum(own, all_rows);
      const int lane = this_wave::count(lines <= line);
      if (lane < lanes) {
        const auto of_group = [lane](unsigned value) { return this_wave::broadcast(value, lane); };
        const unsigned rows = of_group(own), left = order.rows_left(rows);
        return place_at(order.tile_of(index - of_group(lines - own) * order.across(), rows, left),
                        static_cast<int>(of_group(top)), static_cast<int>(of_group(end)), first + lane);
      }
      rows_before = this_wave::read(end, lanes - 1);
      lines_before = this_wave::read(lines, lanes - 1);
    }
    return {};
  }
};

}  // namespace mfmafrag::library_kernels
