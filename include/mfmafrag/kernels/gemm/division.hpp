// The tiles that a main loop offers, and how one of them divides a product.
#pragma once

#include <cstddef>

#include <mfmafrag/tiles.hpp>
#include "work.hpp"

namespace mfmafrag::library_kernels {

/// What the choice depends on.
struct gemm_setting {
  gemm_shape shape;
  number_format format;  // Of A.
  target gpu;
  int units;                                      // Compute units.
  int a_bits = bits_of(format), b_bits = a_bits;  // That an element takes in memory.
  int run = 1, narrowing = 1;  // Of the output: the columns that it must see together, and that make one of D.

  [[nodiscard]] int bytes() const { return bits_of(format) / 8; }
  [[nodiscard]] int sum_bytes() const { return format == number_format::f64 ? 8 : 4; }
};

/// A tile that a main loop offers, and how it runs.
struct tile_offer {
  gemm_path path;
  coordinate tile;
  coordinate cluster;
  bool swapped;
  int resident;              // The workgroups that a compute unit holds at a time.
  float matrix_cycles;       // Of a compute unit, for each element of a workgroup's K.
  float fixed_cycles;        // For each job.
  float waiting_cycles = 0;  // The least that a workgroup takes for each element of K, though it be alone.

  [[nodiscard]] coordinate patch() const { return {tile.row * cluster.row, tile.col * cluster.col}; }
  [[nodiscard]] gemm_choice choice(int splits) const {
    return {path, tile.row, tile.col, cluster.row, cluster.col, splits, swapped};
  }
  [[nodiscard]] bool is(const gemm_choice& wanted) const {
    return path == wanted.path && swapped == wanted.swapped && tile == coordinate{wanted.tile_m, wanted.tile_n} &&
           cluster == coordinate{wanted.cluster_m, wanted.cluster_n};
  }
  [[nodiscard]] bool is_within(const gemm_choice& wanted) const {
    return path == wanted.path && swapped == wanted.swapped && tile.row <= wanted.tile_m && tile.col <= wanted.tile_n &&
           cluster.row <= wanted.cluster_m && cluster.col <= wanted.cluster_n;
  }
  [[nodiscard]] int patch_elements() const { return patch().row * patch().col; }
};

/// A part of K is whole stages of every tile, and keeps its operands' alignment.
inline constexpr int split_granule_bytes = 256;
inline constexpr int most_splits = 256;
/// Jobs are numbered in an `int`, with room for a last step past the end.
inline constexpr long long most_jobs = (1LL << 31) - (1 << 16);

inline int granules_of_k(const gemm_setting& setting) {
  return (setting.shape.k - 1) / (split_granule_bytes / setting.bytes()) + 1;
}

/// The most jobs that cutting K makes. More than two rounds of them gain nothing, and take workspace.
inline int most_slots(int workers, int splits) { return larger(2 * workers, splits); }

/// How the offer's patches cover the product, with K cut into `splits` parts at most.
struct division {
  coordinate grid;
  long long patches;   // For groups, as many as any sizes could need.
  long long expected;  // For groups, as many as even sizes or random ones need.
  int workers;         // The patches that run at a time.
  int split = 0, splits = 1, split_depth;

  MFMAFRAG_OUT_OF_LINE division(const gemm_setting& setting, const tile_offer& offer, int wanted_splits)
      : grid(tiles_covering(setting.shape.m, setting.shape.n, offer.patch())),
        workers(larger(setting.units * offer.resident / (offer.cluster.row * offer.cluster.col), 1)),
        split_depth(setting.shape.k) {
    const auto [m, n, k, count, is_grouped] = setting.shape;
    const long long height = offer.patch().row, groups = smaller(count, m);
    const long long bands = is_grouped ? (m + groups * (height - 1)) / height : 1LL * count * grid.row;
    patches = bands > most_jobs ? most_jobs + 1 : bands * grid.col;
    expected = is_grouped ? groups * (((m - 1) / groups) / height + 1) * grid.col : patches;
    const auto left_over = static_cast<int>(patches % workers);
    if (wanted_splits <= 1 || k == 0 || left_over == 0) return;
    const int granules = granules_of_k(setting);
    const int each = divide_up(granules, smaller(wanted_splits, most_slots(workers, wanted_splits) / left_over));
    if (each == granules) return;
    split_depth = each * (split_granule_bytes / setting.bytes());
    splits = divide_up(granules, each);
    split = left_over;
  }

  [[nodiscard]] bool can_launch() const { return patches + 1LL * split * splits <= most_jobs; }
};

inline std::size_t bytes_of_slots(const gemm_setting& setting, const tile_offer& offer, int slots) {
  return static_cast<std::size_t>(slots) * offer.patch_elements() * setting.sum_bytes();
}

/// The most workspace that an offer needs for this product or any smaller one, if K has `splits` parts at most. What it
/// needs for one size rises and falls with the patches that are left over.
MFMAFRAG_OUT_OF_LINE std::size_t workspace_up_to(const gemm_setting& setting, const tile_offer& offer, int splits) {
  const division whole(setting, offer, 1);
  const int parts = smaller(splits, granules_of_k(setting));
  const auto left_over = static_cast<int>(whole.patches < whole.workers ? whole.patches : whole.workers - 1);
  return parts <= 1 ? 0 : bytes_of_slots(setting, offer, smaller(left_over * parts, most_slots(whole.workers, splits)));
}

inline work_plan plan_work(const gemm_setting& setting, const int* group_sizes, const tile_offer& offer, int splits) {
  const division cut(setting, offer, splits);
  const tile_order order(setting.gpu, cut.grid.col, offer.path == gemm_path::hopper);
  return {setting.shape.m,
          setting.shape.k,
          setting.shape.count,
          group_sizes,
          offer.patch(),
          cut.grid.row,
          order,
          divisor(order.rows_left(cut.grid.row)),
          divisor(cut.grid.row * cut.grid.col),
          static_cast<int>(cut.patches - cut.split),
          divisor(cut.split),
          cut.splits,
          cut.split_depth};
}

}  // namespace mfmafrag::library_kernels
