// The second kernel of a product whose K was split: it adds the partial sums, always in the same order, and finishes
// them.
#pragma once

#include "../../wave.hpp"
#include "output.hpp"

namespace mfmafrag::detail {

inline constexpr int adding_waves = 8;
inline constexpr int adding_side = 16;

/// A team of waves takes a fragment. Where there are many partial sums, each wave adds some, and the first adds theirs.
template <class Sum, class Output>
__global__ void __launch_bounds__(adding_waves* wave_size) add_partials(work_plan work, Output output, int team) {
  using sums_type = fragment<accumulator, adding_side, adding_side, 16, Sum>;
  constexpr int at_once = 4;  // Loads in flight.
  __shared__ Sum handed[adding_waves][sums_type::num_elements][wave_size];
  const int wave = this_wave::index(), member = wave % team, across = work.patch.col / adding_side;
  const unsigned in_patch = work.patch.row / adding_side * across, number = (blockIdx.x * adding_waves + wave) / team;
  const auto patch = static_cast<int>(number / in_patch), within = static_cast<int>(number % in_patch);
  const coordinate offset = {within / across * adding_side, within % across * adding_side};
  if (Output::is_grouped) follow_previous_kernel();
  const patch_place place = patch < work.split ? work.place<Output::is_grouped>(work.whole + patch) : patch_place{};
  const coordinate at = place.corner + offset;
  const bool exists = output.contains(place, at);
  if (!Output::is_grouped) follow_previous_kernel();

  // Integers are added as unsigned ones, so that they wrap.
  using added = conditional<is_integer(format_of<Sum>), unsigned, Sum>;
  sums_type sums = {};
  const auto add = [&](int i, Sum value) {
    sums.x[i] = static_cast<Sum>(static_cast<added>(sums.x[i]) + static_cast<added>(value));
  };
  for (int first = member; exists && first < work.splits; first += at_once * team) {
    sums_type parts[at_once];
    MFMAFRAG_UNROLL
    for (int j = 0; j < at_once; ++j) {  // Without a branch, all the loads are issued before the first is needed.
      const int slot = smaller(first + j * team, work.splits - 1) * work.split + patch;
      detail::from_words(parts[j].x, detail::load_whole<map_of<sums_type>>(work.partial<Sum>(slot, offset), 0));
    }
    MFMAFRAG_UNROLL
    for (int j = 0; j < at_once; ++j) {
      MFMAFRAG_UNROLL
      for (int i = 0; i < sums_type::num_elements; ++i) add(i, first + j * team < work.splits ? parts[j].x[i] : 0);
    }
  }
  if (team > 1) {
    MFMAFRAG_UNROLL
    for (int i = 0; i < sums_type::num_elements; ++i) handed[wave][i][lane_id()] = sums.x[i];
    mfmafrag::synchronize_workgroup();
    for (int other = wave + 1; member == 0 && other < wave + team; ++other) {
      MFMAFRAG_UNROLL
      for (int i = 0; i < sums_type::num_elements; ++i) add(i, handed[other][i][lane_id()]);
    }
  }
  if (exists && member == 0) output.store(output.finished(sums, place, at), place, at);
}

template <class Sum, class Output>
void launch_add_partials(const work_plan& work, const Output& output, int lanes, stream_type stream) {
  int team = 1;
  while (team < adding_waves && 4 * team < work.splits) team *= 2;
  const int fragments = work.split * (work.patch.row / adding_side) * (work.patch.col / adding_side);
  detail::launch(add_partials<Sum, Output>, divide_up(fragments * team, adding_waves), adding_waves * lanes, 0, stream,
                 work, output, team);
}

}  // namespace mfmafrag::detail
