// The choice of how to divide a product: a list of the ways that a main loop offers, and an estimate of each one's
// time.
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
  int units;  // Compute units.

  [[nodiscard]] int bytes() const { return bits_of(format) / 8; }
  [[nodiscard]] int sum_bytes() const { return bits_of(sum_format_of(format)) / 8; }
};

/// A tile that a main loop offers, and how it runs.
struct tile_offer {
  gemm_path path;
  coordinate tile;
  coordinate cluster;
  int resident;         // The workgroups that a compute unit holds at a time.
  float matrix_cycles;  // Of a compute unit, for each element of a workgroup's K.
  float fixed_cycles;   // For each piece of work.

  [[nodiscard]] coordinate patch() const { return {tile.row * cluster.row, tile.col * cluster.col}; }
  [[nodiscard]] gemm_choice choice(int splits) const {
    return {path, tile.row, tile.col, cluster.row, cluster.col, splits};
  }
  [[nodiscard]] bool is(const gemm_choice& wanted) const {
    return path == wanted.path && tile == coordinate{wanted.tile_m, wanted.tile_n} &&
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

inline float greater(float a, float b) { return a < b ? b : a; }
inline float lesser(float a, float b) { return a < b ? a : b; }

inline float estimate(const gemm_setting& setting, const tile_offer& offer, const division& cut) {
  const unit_rates rates = family_of(setting.gpu.isa).tuning.rates;
  const gemm_shape& shape = setting.shape;
  const float units = setting.units, bytes = setting.bytes(), cluster = offer.cluster.row * offer.cluster.col;
  const float rows = smaller(offer.tile.row, shape.m), cols = smaller(offer.tile.col, shape.n);
  const float loaded = (rows / offer.cluster.col + cols / offer.cluster.row) * bytes;
  const auto phase = [&](float pieces, float depth) {
    if (pieces == 0) return 0.0F;
    const float blocks = pieces * cluster, rounds = static_cast<long long>((blocks + units - 1) / units);
    const float feed = lesser(rates.cache_bytes * units * rounds / blocks, 2.0F * rates.cache_bytes);
    return rounds * (depth * greater(offer.matrix_cycles, loaded / feed) + offer.fixed_cycles);
  };
  const float share = static_cast<float>(cut.expected) / cut.patches;
  const float compute =
      phase(share * (cut.patches - cut.split), shape.k) + phase(share * cut.split * cut.splits, cut.split_depth);
  const float memory = (1.0F * shape.m * (shape.is_grouped ? 1 : shape.count) + 1.0F * shape.n * shape.count) *
                       shape.k * bytes / (rates.memory_bytes * units);
  const float partials = share * cut.split * cut.splits * rows * cols * cluster * setting.sum_bytes();
  return greater(compute, memory) + 0.2F * lesser(compute, memory) +
         (cut.split > 0 ? 3000 + 2 * partials / (rates.cache_bytes * units) : 0);
}

/// Calls `visit(offer, splits, estimate)` for each way to use an offer that is worth a thought: K whole, and K cut so
/// that the last round is nearly full.
template <class Visit>
void for_each_division(const gemm_setting& setting, const tile_offer& offer, bool may_split, const Visit& visit) {
  const division whole(setting, offer, 1);
  if (!whole.can_launch()) return;
  visit(offer, 1, estimate(setting, offer, whole));
  const auto left_over = static_cast<int>(whole.patches % whole.workers);
  if (!may_split || left_over == 0) return;
  int last = 1;
  for (const int halves : {1, 2, 4}) {  // Of a round.
    const division cut(setting, offer, smaller(whole.workers * halves / 2 / left_over, most_splits));
    if (cut.splits > last && cut.can_launch()) visit(offer, cut.splits, estimate(setting, offer, cut));
    last = larger(last, cut.splits);
  }
}

/// The wave-level path's offers.
template <class Options>
struct wave_offers;
template <class... Options>
struct wave_offers<type_list<Options...>> {
  template <class Visit>
  static void for_each(const gemm_setting& setting, const Visit& visit) {
    const family facts = family_of(setting.gpu.isa);
    coordinate last;
    for (const tile_sizes& sizes : {Options::sizes(setting.gpu, setting.format)...}) {
      if (last == coordinate{sizes.m, sizes.n}) continue;
      last = {sizes.m, sizes.n};
      const float bytes = setting.bytes();
      const float multiplying = sizes.m * sizes.n * bytes / 2 / facts.tuning.rates.products;
      const float reading = sizes.waves() * (sizes.wave_m + sizes.wave_n) * bytes / (4 * facts.lds.banks);
      const int resident =
          sizes.waves() >= 8 && sizes.wave_m * sizes.wave_n >= 4096
              ? 1
              : larger(smaller(facts.lds.bytes / (stage_bytes(sizes, setting.format) * sizes.stages), 4), 1);
      visit(tile_offer{gemm_path::wave_level, last, {1, 1}, resident, multiplying + reading, 2000});
    }
  }
};

/// An offer and its splits. Its path is `none` if there is none.
struct gemm_decision {
  tile_offer offer = {};
  int splits = 1;
};

/// The offer that `wanted` names, or if it names none the one with the least estimate.
template <class Offers>
gemm_decision decide(const gemm_setting& setting, const gemm_choice& wanted, bool may_split) {
  gemm_decision best;
  float least = 0;
  const auto consider = [&](const tile_offer& offer, int splits, float cycles) {
    if (best.offer.path != gemm_path::none && cycles >= least) return;
    best = {offer, splits};
    least = cycles;
  };
  Offers::for_each(setting, [&](const tile_offer& offer) {
    if (wanted.path == gemm_path::none) return detail::for_each_division(setting, offer, may_split, consider);
    const bool is_allowed = wanted.splits == 1 || (may_split && wanted.splits > 1 && wanted.splits <= most_splits);
    if (offer.is(wanted) && is_allowed && division(setting, offer, wanted.splits).can_launch())
      best = {offer, wanted.splits};
  });
  return best;
}

template <class Problem>
work_plan plan_work(const Problem& problem, const gemm_setting& setting, const gemm_decision& decision,
                    block_order order, void* workspace) {
  const division cut(setting, decision.offer, decision.splits);
  const auto [m, n, k, count, is_grouped] = problem.shape;
  return {m,
          n,
          k,
          count,
          problem.group_sizes,
          decision.offer.patch(),
          cut.grid,
          order,
          static_cast<int>(cut.patches - cut.split),
          cut.split,
          cut.splits,
          cut.split_depth,
          workspace};
}

}  // namespace mfmafrag::detail
