// The choice of how to divide a product: a list of the ways that a main loop offers, and an estimate of each one's
// time.
#pragma once

#include <algorithm>
#include <array>

#include "estimate.hpp"

namespace mfmafrag::library_kernels {

/// Calls `visit(division, estimate)` for each way to use an offer that is worth a thought: K whole, and K cut so
/// that the last round is nearly full.
template <class Visit>
void for_each_division(const gemm_setting& setting, const tile_offer& offer, bool may_split, const Visit& visit) {
  const division whole(setting, offer, 1);
  if (!whole.can_launch()) return;
  visit(whole, estimate(setting, offer, whole));
  const auto left_over = static_cast<int>(whole.patches % whole.workers);
  if (!may_split || left_over == 0) return;
  int last = 1;
  for (const int halves : {1, 2, 4}) {  // Of a round.
    const division cut(setting, offer, smaller(whole.workers * halves / 2 / left_over, most_splits));
    if (cut.splits > last && cut.can_launch()) visit(cut, estimate(setting, offer, cut));
    last = larger(last, cut.splits);
  }
}

/// What one main loop makes of a product. Its path is `none` if it has no offer.
struct gemm_decision {
  tile_offer offer = {};
  int splits = 1;
  std::size_t workspace_bytes = 0;  // Enough for this product, and for any smaller one.

  [[nodiscard]] bool exists() const { return offer.path != gemm_path::none; }
};

/// The workspace within which `gemm` chooses. It never shrinks as the product grows. Tiles that are mostly taller than
/// D do not count unless there are no others, since their slots would be mostly empty. It is the same for all outputs.
template <class Offers>
std::size_t workspace_to_choose_in(gemm_setting setting) {
  setting.run = 1;
  std::size_t most = 0, least = ~std::size_t{0};
  Offers::for_each(setting, [&](const tile_offer& offer) {
    const int splits = smaller(2 * division(setting, offer, 1).workers, most_splits);
    const std::size_t bytes = workspace_up_to(setting, offer, splits);
    least = (std::min)(least, bytes);
    if (offer.tile.row / 2 <= larger(setting.shape.m, 32)) most = (std::max)(most, bytes);
  });
  return least == ~std::size_t{0} ? 0 : (std::max)(most, least);
}

/// The offer with the least estimate. `Usual` makes the offers for an output that needs no wide tiles.
template <class Offers, class Usual = Offers>
gemm_decision decide(const gemm_setting& setting, bool may_split) {
  gemm_decision best = {{}, 1, may_split ? workspace_to_choose_in<Usual>(setting) : 0};
  float least = 0;
  Offers::for_each(setting, [&](const tile_offer& offer) {
    library_kernels::for_each_division(setting, offer, may_split, [&](const division& cut, float cycles) {
      if (best.exists() && cycles >= least) return;
      if (bytes_of_slots(setting, offer, cut.split * cut.splits) > best.workspace_bytes) return;
      best.offer = offer;
      best.splits = cut.splits;
      least = cycles;
    });
  });
  return best;
}

/// Whether some product has this offer. Hopper makes none that is larger than D.
template <class Offers>
bool is_offered(gemm_setting setting, const gemm_choice& wanted) {
  setting.shape.m = setting.shape.n = 1 << 30;
  setting.shape.k = 1;
  bool found = false;
  Offers::for_each(setting, [&](const tile_offer& offer) { found = found || offer.is(wanted); });
  return found;
}

/// The offer that `wanted` names, or for a smaller product the largest within it.
template <class Offers>
gemm_decision follow(const gemm_setting& setting, const gemm_choice& wanted) {
  gemm_decision best = {{}, wanted.splits};
  if (!is_offered<Offers>(setting, wanted)) return best;
  Offers::for_each(setting, [&](const tile_offer& offer) {
    if (!offer.is_within(wanted)) return;
    best.workspace_bytes = (std::max)(best.workspace_bytes, workspace_up_to(setting, offer, wanted.splits));
    if (offer.patch_elements() > best.offer.patch_elements()) best.offer = offer;
  });
  if (best.exists() && !division(setting, best.offer, best.splits).can_launch()) best.offer = {};
  return best;
}

/// Both main loops' decisions, since the preferred one may yet decline the operands.
struct gemm_decisions {
  gemm_decision preferred, wave;
  const char* fault_in_choice = nullptr;

  [[nodiscard]] std::size_t workspace_bytes() const {
    return (std::max)(preferred.workspace_bytes, wave.workspace_bytes);
  }
};

template <class Preferred, class Wave, class UsualWave>
gemm_decisions decide_for_both(const gemm_setting& setting, const gemm_choice& wanted, bool may_split) {
  if (wanted.path == gemm_path::none)
    return {decide<Preferred>(setting, may_split), decide<Wave, UsualWave>(setting, may_split)};
  if (wanted.splits < 1 || wanted.splits > most_splits) return {{}, {}, "the choice's splits must be from 1 to 256"};
  if (!is_offered<Preferred>(setting, wanted) && !is_offered<Wave>(setting, wanted))
    return {
        {},
        {},
        "the choice is none that gemm_choices gives for this GPU, these operands' types, these Tiles and this output"};
  return {follow<Preferred>(setting, wanted), follow<Wave>(setting, wanted)};
}

/// Deciding takes longer than a launch, so each thread remembers its latest answers.
template <class Preferred, class Wave, class UsualWave>
gemm_decisions decide_once(const gemm_setting& setting, const gemm_choice& wanted, bool may_split) {
  using question = std::array<int, 20>;
  struct answer {
    question asked;
    gemm_decisions decisions;
  };
  thread_local answer remembered[61] = {};
  const auto [m, n, k, count, is_grouped] = setting.shape;
  const question asked = {m,
                          n,
                          k,
                          count,
                          is_grouped,
                          may_split,
                          setting.units,
                          setting.run,
                          setting.narrowing,
                          static_cast<int>(setting.gpu.isa),
                          setting.gpu.wave_size,
                          setting.gpu.lds_bytes(),
                          static_cast<int>(setting.format),
                          static_cast<int>(wanted.path),
                          wanted.tile_m,
                          wanted.tile_n,
                          wanted.cluster_m,
                          wanted.cluster_n,
                          wanted.splits,
                          wanted.swapped};
  unsigned hash = 0;
  for (const int number : asked) hash = hash * 1000003U + number;
  answer& slot = remembered[hash % 61];
  if (asked != slot.asked) slot = {asked, decide_for_both<Preferred, Wave, UsualWave>(setting, wanted, may_split)};
  return slot.decisions;
}

}  // namespace mfmafrag::library_kernels
