// CDNA's schedule, after the eight-wave ping-pong of HipKittens. A SIMD holds one wave from each half of the workgroup.
// Both run the same code, one barrier apart, so that one computes while the other reads LDS. With a plan of two parts:
//
//     waves 0 to 3    read B, upper A | compute         | read lower A | compute      | read B, upper A
//     waves 4 to 7                    | read B, upper A | compute      | read lower A | compute
//
// The tiles that a turn reads are refilled in the turn after both halves have read them, with loads that were started a
// stage earlier. That spreads the loads evenly, and with two parts lets one stage of LDS do where they wait in
// registers.
#pragma once

#include "pass.hpp"

namespace mfmafrag::detail {

/// Turns need two waves on each SIMD, and room in the ring for what is being read and what is on its way. A direct copy
/// needs its room from the start.
MFMAFRAG_CONSTEXPR bool can_take_turns(int threads, int stages, int parts) {
  return current_family.loop == main_loop::turns && threads == 8 * wave_size &&
         stages * parts >= (has_async_copy ? parts + 2 : 2);
}

MFMAFRAG_DEVICE void begin_turn() {
  keep_order();
  synchronize_lds();
  set_wave_priority<1>();
}

MFMAFRAG_DEVICE void end_turn() {
  set_wave_priority<0>();
  synchronize_lds();
  keep_order();
}

template <class Supply, class Work>
MFMAFRAG_DEVICE void run_in_turns(const Supply& from, const Work& work) {
  using plan = typename Supply::plan;
  using ring = typename Supply::ring_type;
  constexpr int depth = plan::depth, count = ring::count;
  constexpr int spare = has_async_copy ? (plan::stages * plan::parts - 2) / plan::parts - 1 : 0;  // Further stages.
  // The first part's loads are spread: those of the first tile go among the products, unless it is the only tile.
  constexpr indices_from<count == 1 ? 0 : 1, count> early;
  constexpr indices_from<0, count == 1 ? 0 : 1> late;
  constexpr indices_from<count, count + plan::parts - 1> lower;
  bool has_all = true;  // Of the direct copies that are counted on. The compiler nearly always knows.
  const auto start = [&](auto which, int stage, int k) {
    const auto copies = from.start(which, stage, k);
    has_all = has_all && copies.issued >= copies.counted;
    return copies;
  };

  auto early_copy = start(early, 0, 0);
  auto late_copy = start(late, 0, 0);
  auto lower_copy = start(lower, 0, 0);
  MFMAFRAG_UNROLL
  for (int i = 1; i <= spare + 1; ++i) {
    mfmafrag::finish_copies(early_copy, late_copy);
    early_copy = start(early, i % plan::stages, i * depth);
    late_copy = start(late, i % plan::stages, i * depth);
    if (i > spare) break;
    lower_copy.finish();
    lower_copy = start(lower, i, i * depth);
  }
  // Direct copies land in order, and a turn's tiles are needed when so many others have been issued after theirs.
  constexpr int of_late = decltype(late_copy)::counted,
                in_flight = (spare + 1) * (decltype(early_copy)::counted + of_late + decltype(lower_copy)::counted);
  const auto wait = [&](bool before_late) {
    if (!has_all) return wait_for_copy_groups<1>();
    return before_late ? wait_for_copy_groups<1, in_flight - of_late>() : wait_for_copy_groups<1, in_flight>();
  };
  wait(false);
  synchronize_lds();

  const auto read = [&](auto step, int stage) {
    array<operands_of<Work, decltype(step)>, plan::slices> operands;
    MFMAFRAG_UNROLL
    for (step.slice = 0; step.slice < plan::slices; ++step.slice) operands[step.slice] = work.read(stage, step);
    return operands;
  };
  const auto compute = [&](auto step, const auto& operands) {
    MFMAFRAG_UNROLL
    for (step.slice = 0; step.slice < plan::slices; ++step.slice) work.compute(step, operands[step.slice]);
  };

  const bool is_second = uniform(wave_in_block() % 8) >= 4;
  if (is_second) synchronize_lds();
  MFMAFRAG_NO_UNROLL
  for (int k = 0, stage = 0; k < from.end; k += depth, stage = ring::template after<1>(stage)) {
    if constexpr (plan::parts == 2) {
      const stream_step<false, 0> step = {k, from.depth_at(k), 0};
      const auto operands = read(step, stage);
      lower_copy.finish();
      lower_copy = start(lower, ring::template after<spare + 1>(stage), k + (spare + 1) * depth);
      wait(false);
      begin_turn();
      compute(step, operands);
      end_turn();
    }
    const stream_step<false, plan::parts - 1> step = {k, from.depth_at(k), 0};
    mfmafrag::finish_copies(early_copy, late_copy);
    keep_order();  // A copy that transposes needs the registers that the read is about to take.
    const auto operands = read(step, stage);
    // The wait would cover loads that it does not count, so those are started after it.
    constexpr bool waits_first = has_async_copy && decltype(early_copy)::counted == 0;
    if constexpr (waits_first) wait(true);
    early_copy = start(early, ring::template after<spare + 2>(stage), k + (spare + 2) * depth);
    if constexpr (!waits_first) wait(true);
    begin_turn();
    late_copy = start(late, ring::template after<spare + 2>(stage), k + (spare + 2) * depth);
    compute(step, operands);
    constexpr int late_loads = sizeof(from.ring.template tile<0>(0)) / plan::threads / chunk_bytes;
    if constexpr (count > 1) interleave_loads<larger(late_loads, 1), 8>();
    end_turn();
  }
  if (!is_second) synchronize_lds();
}

}  // namespace mfmafrag::detail
