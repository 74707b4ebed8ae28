// The choice of how to divide a product: a list of the ways that a main loop offers, and an estimate of each one's
// time.
#pragma once

#include <algorithm>

#include "estimate.hpp"

namespace mfmafrag::detail {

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
      visit(tile_offer{gemm_path::wave_level,
                       last,
                       {1, 1},
                       false,
                       resident,
                       multiplying + reading / 2,
                       1000 + 0.17F * static_cast<float>(sizes.m * sizes.n),
                       590.0F / static_cast<float>(sizes.k)});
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
    if (!offer.is(wanted) || wanted.splits < 1 || wanted.splits > most_splits) return;
    const division cut(setting, offer, wanted.splits);
    if (cut.can_launch() && (may_split || cut.split == 0)) best = {offer, wanted.splits};
  });
  return best;
}

/// `decide` takes longer than a launch, so each thread remembers its latest answers.
template <class Offers>
gemm_decision decide_once(const gemm_setting& setting, const gemm_choice& wanted, bool may_split) {
  if (wanted.path != gemm_path::none) return decide<Offers>(setting, wanted, may_split);
  using question = array<int, 9>;
  struct answer {
    question asked;
    gemm_decision decision;
  };
  thread_local answer remembered[61] = {};
  const auto [m, n, k, count, is_grouped] = setting.shape;
  const question asked = {{m, n, k, count, is_grouped, may_split, setting.units, static_cast<int>(setting.gpu.isa),
                           static_cast<int>(setting.format)}};
  unsigned hash = 0;
  for (const int number : asked.items) hash = hash * 1000003U + number;
  answer& slot = remembered[hash % 61];
  if (!std::equal(asked.items, asked.items + 9, slot.asked.items))
    slot = {asked, decide<Offers>(setting, wanted, may_split)};
  return slot.decision;
}

}  // namespace mfmafrag::detail
