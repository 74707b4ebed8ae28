// How a product is cut into pieces of work, and which piece has which number. Both main loops and the kernel that adds
// partial sums go by this.
//
// D is covered with patches: a workgroup's tile, or on Hopper a cluster's. The first patches, which fill whole rounds
// of the compute units, are each one piece. The rest would leave a round part empty, so each of them is cut along K
// into several pieces. Those write their sums to the workspace, and a second kernel adds them up in a fixed order. No
// block ever waits for another. With no whole round this is split-K, and otherwise the hybrid of the stream-K paper
// (Osama et al., 2023) with equal parts.
#pragma once

#include "../device/transfer.hpp"
#include "../plan/block_order.hpp"

namespace mfmafrag::detail {

struct patch_place {
  coordinate corner;  // In its batch's D. The rows of groups count on from one to the next.
  int end_row;        // Of its batch or group. The number of patches is an upper bound for groups: spare ones have 0.
  int batch;          // Or group.

  [[nodiscard]] MFMAFRAG_DEVICE bool exists() const { return end_row > 0; }
};

struct work_piece : patch_place {
  int k_begin;
  int k_count;
  int slot;  // Of its partial sums in the workspace, or -1 if it has all of K.
};

/// The sum of `value` over this lane and those before it, or else `most`, which is below 2^31.
MFMAFRAG_DEVICE unsigned running_sum(unsigned value, unsigned most) {
  if (value > most) value = most;
  MFMAFRAG_UNROLL
  for (unsigned distance = 1; distance < wave_size; distance *= 2) {
    const unsigned before = read_lane(value, (lane_id() - distance) % wave_size);
    if (lane_id() >= distance) value += before;
    if (value > most) value = most;
  }
  return value;
}

/// A slot's partial sums, as a `Memory` of transfer.hpp. They lie in strips of columns, each row-major, and as wide as
/// makes one instruction of a wave cover whole cache lines.
template <class Sum>
struct partial_sums {
  using element = Sum;
  static constexpr int alignment = 16;
  static constexpr bool strided = false;
  static constexpr address_space space = address_space::global;
  static constexpr unsigned strip = current_family.global_memory == global_addressing::sectors ? 8 : 16;
  Sum* corner;
  int height;

  MFMAFRAG_DEVICE Sum* operator()(coordinate origin, coordinate offset) const {
    return corner + index(origin) + index(offset);
  }
  [[nodiscard]] MFMAFRAG_DEVICE unsigned index(coordinate at) const {
    return (at.col / strip * height + at.row) * strip + at.col % strip;
  }
};

struct work_plan {
  int m, n, k;
  int count;               // Of batches or groups.
  const int* group_sizes;  // Null for batches.
  coordinate patch;        // Its size.
  int down;                // The patches of a batch, one above the other.
  tile_bands bands;
  divisor rows_left;    // Of `down`, after the whole bands.
  divisor in_batch;     // All patches of a batch.
  int whole;            // The patches that are not split.
  divisor split;        // Those that are.
  int splits;           // The pieces of each.
  int split_depth;      // Their length along K, but for the last.
  void* partials;       // A patch of sums for each slot.
  int first_piece = 0;  // Of this launch.

  [[nodiscard]] MFMAFRAG_CONSTEXPR int pieces() const { return whole + static_cast<int>(split) * splits; }

  /// A whole wave calls this.
  template <bool Grouped>
  [[nodiscard]] MFMAFRAG_DEVICE patch_place place(unsigned index) const {
    if constexpr (Grouped) {
      return place_in_groups(index);
    } else {
      const unsigned batch = index / in_batch;
      return place_at(bands.tile_of(index - batch * in_batch, down, rows_left), 0, m, static_cast<int>(batch));
    }
  }

  /// Pieces with the same part of K are neighbours, since they share what they load.
  template <bool Grouped>
  [[nodiscard]] MFMAFRAG_DEVICE work_piece piece(unsigned index) const {
    const bool is_whole = index < static_cast<unsigned>(whole);
    constexpr unsigned chiplets = current_family.tuning.order.chiplets;
    const unsigned number =
        in_runs_for_chiplets(is_whole ? index : index - whole, is_whole ? whole : split * splits, chiplets);
    const int part = is_whole ? 0 : static_cast<int>(number / split), k_begin = part * split_depth;
    return {place<Grouped>(is_whole ? number : whole + number - part * split), k_begin,
            is_whole ? k : smaller(split_depth, k - k_begin), is_whole ? -1 : static_cast<int>(number)};
  }

  /// A slot's sums from `offset` on, which is a multiple of 16 from its patch's corner.
  template <class Sum>
  [[nodiscard]] MFMAFRAG_DEVICE partial_sums<Sum> partial(int slot, coordinate offset) const {
    const partial_sums<Sum> all = {static_cast<Sum*>(partials) + static_cast<size_t>(slot) * patch.row * patch.col,
                                   patch.row};
    return {all({}, offset), patch.row};
  }

 private:
  [[nodiscard]] MFMAFRAG_DEVICE patch_place place_at(coordinate at, int top, int end_row, int batch) const {
    return {{top + at.row * patch.row, at.col * patch.col}, end_row, batch};
  }

  /// Each lane takes a group, and the wave finds the first whose patches reach past `index`.
  [[nodiscard]] MFMAFRAG_DEVICE patch_place place_in_groups(unsigned index) const {
    const unsigned line = index / bands.cols, all_rows = m;  // A line is one row of patches.
    unsigned rows_before = 0, lines_before = 0;
    for (int first = 0; first < count; first += wave_size) {
      const int group = first + static_cast<int>(lane_id());
      const unsigned size = group < count ? larger(group_sizes[group], 0) : 0;
      const unsigned end = running_sum(lane_id() == 0 ? rows_before + size : size, all_rows);
      const unsigned end_before = read_lane(end, (lane_id() - 1) % wave_size);
      const unsigned top = lane_id() == 0 ? rows_before : end_before, own = (end - top + patch.row - 1) / patch.row;
      const unsigned lines = lines_before + running_sum(own, all_rows);
      const unsigned lane = lanes_voting(lines <= line);
      if (lane < wave_size) {
        const auto of_group = [lane](unsigned value) { return uniform(read_lane(value, lane)); };
        const unsigned rows = of_group(own), left = rows - rows / bands.height * bands.height;
        return place_at(bands.tile_of(index - of_group(lines - own) * bands.cols, rows, left),
                        static_cast<int>(of_group(top)), static_cast<int>(of_group(end)),
                        first + static_cast<int>(lane));
      }
      rows_before = read_lane(end, wave_size - 1);
      lines_before = read_lane(lines, wave_size - 1);
    }
    return {};
  }
};

}  // namespace mfmafrag::detail
