// The cost model: about how many cycles a product takes if it is divided in a given way.
//
// It need only rank the ways. Its constants were fitted to timings of some three thousand of them on an H200. On AMD
// nothing has been timed: the same constants stand there, with rates from the data sheets.
#pragma once

#include "division.hpp"

namespace mfmafrag::library_kernels {

/// The time of two activities that overlap, but for a share `loss` if they are equally long.
inline float overlapped(float one, float other, float loss) {
  const float longer = one < other ? other : one, shorter = one + other - longer;
  return longer == 0 ? 0 : longer + loss * shorter * shorter / longer;
}

inline float estimate(const gemm_setting& setting, const tile_offer& offer, const division& cut) {
  const unit_rates rates = rates_of(setting.gpu);
  const auto [m, n, k, count, is_grouped] = setting.shape;
  const auto real = [](long long number) { return static_cast<float>(number); };
  const auto whole_times = [&](float blocks, int at_once) {
    return real(static_cast<long long>(blocks + real(at_once) - 1) / at_once);
  };
  const float units = real(setting.units), a_bytes = real(setting.a_bits) / 8, b_bytes = real(setting.b_bits) / 8;

  // What a workgroup loads for each element of K: from the cache, and from memory. B is taken not to be cached.
  // Workgroups that want the same part of it at nearly the same time still each wait for some of it.
  const int group_rows = is_grouped ? (m - 1) / count + 1 : m;
  const float rows = real(smaller(offer.tile.row, group_rows)), cols = real(smaller(offer.tile.col, n));
  const float of_b = cols / real(offer.cluster.row) * b_bytes, loaded = rows / real(offer.cluster.col) * a_bytes + of_b;
  const float first_to_ask = 1 / real((group_rows - 1) / offer.patch().row + 1);
  const float missed = of_b * (first_to_ask + 0.5F * (1 - first_to_ask));

  const float blocks_a_patch = real(offer.cluster.row * offer.cluster.col) * real(cut.expected) / real(cut.patches);
  const float whole_blocks = real(cut.patches - cut.split) * blocks_a_patch,
              split_blocks = real(cut.split) * real(cut.splits) * blocks_a_patch;
  const auto computing = [&](float blocks, int depth) {
    if (blocks == 0) return 0.0F;
    const float rounds = whole_times(blocks, setting.units), busy = blocks / rounds / units;
    const float loading = loaded * busy / real(rates.cache_bytes);
    // Moving data also takes power, which a large product pays for with its clock.
    const float working = rounds * (real(depth) * (overlapped(offer.matrix_cycles, loading, 0.22F) + 0.16F * loading) +
                                    offer.fixed_cycles);
    return overlapped(working, whole_times(blocks, setting.units * offer.resident) * real(depth) * offer.waiting_cycles,
                      0.53F);
  };
  const float compute = computing(whole_blocks, k) + computing(split_blocks, cut.split_depth);

  // A port to memory cannot make up for one that is idle, and reaches three quarters of the data sheet's rate.
  const int ports = larger(setting.units / rates.units_a_port, 1);
  const float busiest_port =
      (whole_times(whole_blocks, ports) * real(k) + whole_times(split_blocks, ports) * real(cut.split_depth)) * missed /
      (0.75F * real(rates.memory_bytes * rates.units_a_port));

  const float partial_bytes = split_blocks * rows * cols * real(setting.sum_bytes());
  const float second_kernel = 6000 + 120 * real(cut.splits) + partial_bytes / (13 * units);
  return overlapped(compute, busiest_port, 0.15F) + (cut.split > 0 ? second_kernel : 0);
}

}  // namespace mfmafrag::library_kernels
