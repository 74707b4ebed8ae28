// The second kernel of a product whose K was split: it adds the partial sums, always in the same order, and finishes
// them.
#pragma once

#include <mfmafrag/launch.hpp>
#include "work.hpp"

namespace mfmafrag::library_kernels {

inline constexpr int adding_waves = 8;
inline constexpr int adding_height = 16;

/// Where an output's run is wider than a fragment, a workgroup takes one run, and passes it through LDS.
template <int Run>
struct adding_shape {
  static constexpr int width = larger(Run / adding_waves, 16), threads = adding_waves * lanes;
  static constexpr bool shares_run = Run > width;
  static constexpr tile_sizes sizes = {adding_height, Run, 0, adding_height, width, 0};
};

/// A team of waves takes a fragment. Where there are many partial sums, each wave adds some, and the first adds theirs.
struct adding_plan {
  divisor team;              // Its waves.
  divisor across, in_patch;  // The fragments in a patch's width, and in all of it.
};

template <class Sum, class Output>
MFMAFRAG_DEVICE void add_own_partials(const work_plan& work, const Output& output, const adding_plan& plan) {
  using shape = adding_shape<Output::run>;
  using sums_type = fragment<accumulator, adding_height, shape::width, 16, Sum>;
  constexpr int at_once = 4;  // Loads in flight.
  __shared__ team_sums<sums_type, adding_waves> shared;
  const int wave = this_wave::index(), team = static_cast<int>(plan.team), split = static_cast<int>(work.split);
  const unsigned in_grid = blockIdx.x * adding_waves + wave, number = in_grid / plan.team;
  const auto member = static_cast<int>(in_grid - number * team), patch = static_cast<int>(number / plan.in_patch);
  const unsigned within = number - patch * plan.in_patch, down = within / plan.across;
  const coordinate offset = {static_cast<int>(down * adding_height),
                             static_cast<int>((within - down * plan.across) * shape::width)};
  if (Output::is_grouped) follow_previous_kernel();
  const tile_place place = patch < split ? work.place<Output::is_grouped>(work.whole + patch) : tile_place{};
  const coordinate at = place.corner + offset;
  const bool exists = output.contains(place, at);
  if (!Output::is_grouped) follow_previous_kernel();

  sums_type sums = {};
  for (int first = member; exists && first < work.splits; first += at_once * team) {
    sums_type parts[at_once];
    MFMAFRAG_UNROLL
    for (int j = 0; j < at_once; ++j) {  // Without a branch, all the loads can be issued before the first is needed.
      const int slot = smaller(first + j * team, work.splits - 1) * split + patch;
      output.template partial<Sum>(slot, offset).load(parts[j]);
    }
    this_wave::keep_loads_ahead();
    MFMAFRAG_UNROLL
    for (int j = 0; j < at_once; ++j)
      sums += map_elements([&](Sum part) { return first + j * team < work.splits ? part : 0; }, parts[j]);
  }
  if (team > 1) shared.add_up(sums, wave, team, member == 0);
  if constexpr (shape::shares_run) {
    const int in_run = offset.col % Output::run;
    auto tile = library_kernels::sums_of_tile<shape, sums_type>([&](const auto& function) {
      if (member == 0) function(sums, 0, in_run);
    });
    mfmafrag::store_sums(output.to, tile, shared, output.place(place, {at.row, at.col - in_run}));
  } else if (exists && member == 0) {
    output.to.store(sums, output.place(place, at));
  }
}

template <class Sum, class Output, class File>
__global__ void __launch_bounds__(adding_waves* lanes)
    add_partials([[maybe_unused]] work_plan work, [[maybe_unused]] Output output, [[maybe_unused]] adding_plan plan) {
  if constexpr (is_device_pass) {
    this_wave::begin_kernel();
    this_wave::omit_waits_for_sums();  // It has no products.
    library_kernels::add_own_partials<Sum>(work, output, plan);
  }
}

template <class Sum, class File, class Output>
launch_error launch_add_partials(const work_plan& work, const Output& output, target gpu, launch_stream stream) {
  using shape = adding_shape<Output::run>;
  int team = 1;
  while (team < adding_waves && 4 * team < work.splits) team *= 2;
  if (shape::shares_run) team = adding_waves * shape::width / Output::run;
  const int across = work.patch.col / shape::width, in_patch = work.patch.row / adding_height * across;
  const int blocks = divide_up(static_cast<int>(work.split) * in_patch * team, adding_waves);
  return mfmafrag::launch_kernel(add_partials<Sum, Output, File>, {blocks, adding_waves * gpu.wave_size, 0, true},
                                 stream, work, output, adding_plan{divisor(team), divisor(across), divisor(in_patch)});
}

}  // namespace mfmafrag::library_kernels
