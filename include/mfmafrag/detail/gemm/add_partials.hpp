// The second kernel of a product whose K was split: it adds the partial sums, always in the same order, and finishes
// them.
#pragma once

#include "../product/team_sums.hpp"
#include "output.hpp"

namespace mfmafrag::detail {

inline constexpr int adding_waves = 8;
inline constexpr int adding_side = 16;

/// A team of waves takes a fragment. Where there are many partial sums, each wave adds some, and the first adds theirs.
struct adding_plan {
  divisor team;              // Its waves.
  divisor across, in_patch;  // The fragments in a patch's width, and in all of it.
};

template <class Sum, class Output>
__global__ void __launch_bounds__(adding_waves* wave_size)
    add_partials(work_plan work, Output output, adding_plan plan) {
  begin_kernel();
  omit_waits_for_sums();  // It has no products.
  using sums_type = fragment<accumulator, adding_side, adding_side, 16, Sum>;
  constexpr int at_once = 4;  // Loads in flight.
  __shared__ team_sums<sums_type, adding_waves> shared;
  const int wave = this_wave::index(), team = static_cast<int>(plan.team), split = static_cast<int>(work.split);
  const unsigned in_grid = blockIdx.x * adding_waves + wave, number = in_grid / plan.team;
  const auto member = static_cast<int>(in_grid - number * team), patch = static_cast<int>(number / plan.in_patch);
  const unsigned within = number - patch * plan.in_patch, down = within / plan.across;
  const coordinate offset = {static_cast<int>(down * adding_side),
                             static_cast<int>((within - down * plan.across) * adding_side)};
  if (Output::is_grouped) follow_previous_kernel();
  const patch_place place = patch < split ? work.place<Output::is_grouped>(work.whole + patch) : patch_place{};
  const coordinate at = place.corner + offset;
  const bool exists = output.contains(place, at);
  if (!Output::is_grouped) follow_previous_kernel();

  sums_type sums = {};
  for (int first = member; exists && first < work.splits; first += at_once * team) {
    sums_type parts[at_once];
    MFMAFRAG_UNROLL
    for (int j = 0; j < at_once; ++j) {  // Without a branch, all the loads can be issued before the first is needed.
      const int slot = smaller(first + j * team, work.splits - 1) * split + patch;
      detail::from_words(parts[j].x, detail::load_whole<map_of<sums_type>>(work.partial<Sum>(slot, offset), 0));
    }
    keep_loads_ahead();
    MFMAFRAG_UNROLL
    for (int j = 0; j < at_once; ++j) {
      MFMAFRAG_UNROLL
      for (int i = 0; i < sums_type::num_elements; ++i)
        sums.x[i] = wrapping_sum<Sum>(sums.x[i], first + j * team < work.splits ? parts[j].x[i] : 0);
    }
  }
  if (team > 1) shared.add_up(sums, wave, team, member == 0);
  if (exists && member == 0) output.store(output.finished(sums, place, at), place, at);
}

template <class Sum, class Output>
error_type launch_add_partials(const work_plan& work, const Output& output, int lanes, stream_type stream) {
  int team = 1;
  while (team < adding_waves && 4 * team < work.splits) team *= 2;
  const int across = work.patch.col / adding_side, in_patch = work.patch.row / adding_side * across;
  return detail::launch(add_partials<Sum, Output>,
                        divide_up(static_cast<int>(work.split) * in_patch * team, adding_waves), adding_waves * lanes,
                        0, stream, work, output, adding_plan{divisor(team), divisor(across), divisor(in_patch)});
}

}  // namespace mfmafrag::detail
