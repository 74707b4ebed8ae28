// The tiles that a main loop offers, and how one of them divides a product.
#pragma once

#include "problem.hpp"
#include "tiles.hpp"
#include "work.hpp"

namespace mfmafrag::detail {

/// What the choice depends on.
struct gemm_setting {
  gemm_shape shape;
  number_format format;  // Of A.
  target gpu;
  int units;                                      // Compute units.
  int a_bits = bits_of(format), b_bits = a_bits;  // That an element takes in memory.

  [[nodiscard]] int bytes() const { return bits_of(format) / 8; }
  [[nodiscard]] int sum_bytes() const { return bits_of(sum_format_of(format)) / 8; }
};

/// A tile that a main loop offers, and how it runs.
struct tile_offer {
  gemm_path path;
  coordinate tile;
  coordinate cluster;
  bool swapped;
  int resident;              // The workgroups that a compute unit holds at a time.
  float matrix_cycles;       // Of a compute unit, for each element of a workgroup's K.
  float fixed_cycles;        // For each piece of work.
  float waiting_cycles = 0;  // The least that a workgroup takes for each element of K, though it be alone.

  [[nodiscard]] coordinate patch() const { return {tile.row * cluster.row, tile.col * cluster.col}; }
  [[nodiscard]] gemm_choice choice(int splits) const {
    return {path, tile.row, tile.col, cluster.row, cluster.col, splits, swapped};
  }
  [[nodiscard]] bool is(const gemm_choice& wanted) const {
    return path == wanted.path && swapped == wanted.swapped && tile == coordinate{wanted.tile_m, wanted.tile_n} &&
           cluster == coordinate{wanted.cluster_m, wanted.cluster_n};
  }
};

/// A part of K is whole stages of every tile, and keeps its operands' alignment.
inline constexpr int split_granule_bytes = 256;
inline constexpr int most_splits = 256;
/// HIP counts a grid's threads in 32 bits.
inline constexpr long long most_pieces = (1LL << 32) / 1024 * 4 - 1;

/// How the offer's patches cover the product, with K cut into `splits` parts at most.
struct division {
  coordinate grid;
  long long patches;   // For groups, as many as any sizes could need.
  long long expected;  // For groups, as many as even sizes or random ones need.
  int workers;         // The patches that run at a time.
  int split = 0, splits = 1, split_depth;

  division(const gemm_setting& setting, const tile_offer& offer, int wanted_splits)
      : grid(tiles_covering(setting.shape.m, setting.shape.n, offer.patch())),
        workers(larger(setting.units * offer.resident / (offer.cluster.row * offer.cluster.col), 1)),
        split_depth(setting.shape.k) {
    const auto [m, n, k, count, is_grouped] = setting.shape;
    const long long height = offer.patch().row, groups = smaller(count, m);
    const long long bands = is_grouped ? (m + groups * (height - 1)) / height : 1LL * count * grid.row;
    patches = bands > most_pieces ? most_pieces + 1 : bands * grid.col;
    expected = is_grouped ? groups * (((m - 1) / groups) / height + 1) * grid.col : patches;
    if (wanted_splits <= 1 || k == 0) return;
    const int granule = split_granule_bytes / setting.bytes(), granules = (k - 1) / granule + 1;
    const int each = divide_up(granules, wanted_splits);
    if (each == granules || patches % workers == 0) return;
    split_depth = each * granule;
    splits = divide_up(granules, each);
    split = static_cast<int>(patches % workers);
  }

  [[nodiscard]] bool can_launch() const { return patches + 1LL * split * splits <= most_pieces; }
};

inline size_t workspace_bytes(const gemm_setting& setting, const tile_offer& offer, int splits) {
  const division cut(setting, offer, splits);
  return static_cast<size_t>(cut.split) * cut.splits * offer.patch().row * offer.patch().col * setting.sum_bytes();
}

template <class Problem>
work_plan plan_work(const Problem& problem, const gemm_setting& setting, const tile_offer& offer, int splits,
                    block_order order, void* workspace) {
  const division cut(setting, offer, splits);
  const auto [m, n, k, count, is_grouped] = problem.shape;
  return {m,
          n,
          k,
          count,
          problem.group_sizes,
          offer.patch(),
          cut.grid.row,
          tile_bands(order, cut.grid.col),
          divisor(cut.grid.row % order.band_height),
          divisor(cut.grid.row * cut.grid.col),
          static_cast<int>(cut.patches - cut.split),
          divisor(cut.split),
          cut.splits,
          cut.split_depth,
          workspace};
}

}  // namespace mfmafrag::detail
