// The main loops of `workgroup_product`. Each adds the product of K up to `end` to a `wave_tile`, and calls
// `progress(done)` when the sums hold all of K before `done`.
#pragma once

#include "sources.hpp"
#include "wave_tile.hpp"

namespace mfmafrag::detail {

/// The sources of a stage's tiles. With one part of A, `lower` is not used.
template <class SourceOfA, class SourceOfB>
struct stage_sources {
  SourceOfA upper, lower;
  SourceOfB b;
};

/// One barrier a stage: all waves fetch a later stage, and multiply this one.
template <class Wave, class Storage, class Sources, class Progress>
MFMAFRAG_DEVICE void multiply_in_steps(Wave& wave, Storage& shared, const Sources& from, int end, Progress progress) {
  constexpr int ahead = (Wave::stages - 1) * Wave::depth;
  pipeline<Wave::stages> stages;
  int k = -ahead;
  const auto fetch = [&](int stage) {
    const auto of_a = from.upper.start(Wave::part_of(shared, stage, 0), k + ahead, end);
    return mfmafrag::join_copies(of_a, from.b.start(shared.b[stage], k + ahead, end));
  };
  MFMAFRAG_NO_UNROLL
  for (; k < 0; k += Wave::depth) stages.submit(fetch(stages.next()));

  if constexpr (current_family.tuning.loop == main_loop::lagging_steps) {
    // A wave reads one slice while it multiplies the one before, which at first is zeros. Its first read comes
    // before the fetch, where a `step` cannot put it.
    typename Wave::a_slice a = {};
    typename Wave::b_slice b = {};
    MFMAFRAG_NO_UNROLL
    for (; k < end; k += Wave::depth) {
      const int stage = stages.wait();
      auto next_b = Wave::read(shared.b[stage], 0);
      auto next_a = Wave::read(Wave::part_of(shared, stage, 0), 0);
      const auto copies = fetch(stages.next());
      MFMAFRAG_UNROLL
      for (int i = 1; i <= Wave::slices; ++i) {
        wave.add_product(0, a, b);
        if (i == 1 && k > 0) progress(k);
        a = next_a;
        b = next_b;
        if (i == Wave::slices) continue;
        next_b = Wave::read(shared.b[stage], i);
        next_a = Wave::read(Wave::part_of(shared, stage, 0), i);
      }
      stages.submit(copies);
    }
    wave.add_product(0, a, b);
    progress(k);
  } else {
    MFMAFRAG_NO_UNROLL
    while (k < end) {
      MFMAFRAG_UNROLL
      for (int i = 0; i < Wave::steps_a_trip; ++i) {
        stages.step(fetch, [&](int stage) {
          MFMAFRAG_UNROLL
          for (int slice = 0; slice < Wave::slices; ++slice) wave.add_slice(shared, stage, slice);
        });
        k += Wave::depth;
        progress(k);
      }
    }
  }
}

/// CDNA's loop, after the eight-wave ping-pong of HipKittens. A SIMD holds one wave from each half of the workgroup.
/// Both run the same code, one barrier apart, so that one multiplies while the other reads LDS:
///
///     waves 0 to 3    read B, upper A | multiply        | read lower A | multiply     | read B, upper A
///     waves 4 to 7                    | read B, upper A | multiply     | read lower A | multiply
///
/// A tile is refilled in the turn after both halves have read it, with loads that were started a stage earlier. That
/// spreads the loads evenly, and lets one stage of LDS do where they wait in registers.
template <class Wave, class Storage, class Sources, class Progress>
MFMAFRAG_DEVICE void multiply_in_turns(Wave& wave, Storage& shared, const Sources& from, int end, Progress progress) {
  constexpr int depth = Wave::depth, last_stage = Wave::stages - 1;
  const auto start_b = [&](int stage, int k) { return from.b.start(shared.b[stage], k, end); };
  const auto start_upper = [&](int stage, int k) { return from.upper.start(Wave::part_of(shared, stage, 0), k, end); };
  const auto start_lower = [&](int stage, int k) { return from.lower.start(Wave::part_of(shared, stage, 1), k, end); };
  auto b_copy = start_b(0, 0);
  auto upper_copy = start_upper(0, 0);
  auto lower_copy = start_lower(0, 0);
  mfmafrag::finish_copies(b_copy, upper_copy);
  b_copy = start_b(last_stage, depth);
  upper_copy = start_upper(last_stage, depth);
  // Direct copies land in order, and a tile is needed when those of so many others have been issued after it.
  constexpr int of_b = decltype(b_copy)::counted, of_a = decltype(upper_copy)::counted;
  wait_for_copy_groups<1, of_b + 2 * of_a>();
  synchronize_lds();

  typename Wave::a_slice a[Wave::slices];
  typename Wave::b_slice b[Wave::slices];
  const auto read_a = [&](int stage, int part) {
    MFMAFRAG_UNROLL
    for (int i = 0; i < Wave::slices; ++i) a[i] = Wave::read(Wave::part_of(shared, stage, part), i);
  };
  const auto multiply = [&](int part) {
    MFMAFRAG_UNROLL
    for (int i = 0; i < Wave::slices; ++i) wave.add_product(part, a[i], b[i]);
  };
  const auto begin_turn = [] {
    keep_order();
    synchronize_lds();
    set_wave_priority<1>();
  };
  const auto end_turn = [] {
    set_wave_priority<0>();
    synchronize_lds();
    keep_order();
  };

  const bool is_late = uniform(Wave::wave()) >= Wave::waves / 2;
  if (is_late) synchronize_lds();
  MFMAFRAG_NO_UNROLL
  for (int k = 0, stage = 0; k < end; k += depth, stage ^= last_stage) {
    MFMAFRAG_UNROLL
    for (int i = 0; i < Wave::slices; ++i) b[i] = Wave::read(shared.b[stage], i);
    read_a(stage, 0);
    lower_copy.finish();
    lower_copy = start_lower(stage ^ last_stage, k + depth);
    wait_for_copy_groups<1, of_b + 2 * of_a>();
    begin_turn();
    multiply(0);
    end_turn();

    read_a(stage, 1);
    mfmafrag::finish_copies(b_copy, upper_copy);
    b_copy = start_b(stage, k + 2 * depth);
    wait_for_copy_groups<1, of_b + of_a>();
    begin_turn();
    upper_copy = start_upper(stage, k + 2 * depth);
    multiply(1);
    interleave_loads<larger(sizeof(typename Wave::a_tile) / Wave::threads / chunk_bytes, 1), 8>();
    end_turn();
    progress(k + depth);
  }
  if (!is_late) synchronize_lds();
}

/// What the main loop could not take: a ragged end of K, or operands that are not aligned. It fetches nothing ahead.
template <class Wave, class Storage, class Sources, class Progress>
MFMAFRAG_DEVICE void multiply_rest(Wave& wave, Storage& shared, const Sources& from, int begin, int end,
                                   Progress progress) {
  int stage = 0;
  MFMAFRAG_NO_UNROLL
  for (unsigned k = begin; k < static_cast<unsigned>(end); k += Wave::depth, stage ^= Wave::stages > 1 ? 1 : 0) {
    const auto at = static_cast<int>(k);
    from.upper.copy_within(Wave::part_of(shared, stage, 0), at, end);
    if constexpr (Wave::parts == 2) from.lower.copy_within(Wave::part_of(shared, stage, 1), at, end);
    from.b.copy_within(shared.b[stage], at, end);
    mfmafrag::wait_for_copies();
    MFMAFRAG_NO_UNROLL
    for (int slice = 0; slice < Wave::slices; ++slice) wave.template add_slice<usual_mixing>(shared, stage, slice);
    progress(at + smaller(Wave::depth, end - at));
    if (Wave::stages == 1 || end - at <= Wave::depth) synchronize_lds();
  }
}

/// The same where operands that are not aligned come a unit at a time, and the registers can hold a stage of them. It
/// fetches one stage while it multiplies the one before.
template <class Wave, class Storage, class Sources, class Progress>
MFMAFRAG_DEVICE void multiply_rest_ahead(Wave& wave, Storage& shared, const Sources& from, int begin, int end,
                                         Progress progress) {
  int stage = 0, done = begin;
  MFMAFRAG_NO_UNROLL
  for (unsigned k = begin; done < end; k += Wave::depth, stage ^= 1) {
    const auto of_a = from.upper.start_within(Wave::part_of(shared, stage, 0), k, end);
    const auto of_b = from.b.start_within(shared.b[stage], k, end);
    if (k > static_cast<unsigned>(begin)) {
      MFMAFRAG_NO_UNROLL
      for (int slice = 0; slice < Wave::slices; ++slice)
        wave.template add_slice<usual_mixing>(shared, stage ^ 1, slice);
      done += smaller(Wave::depth, end - done);
      progress(done);
    }
    of_a.finish(Wave::part_of(shared, stage, 0));
    of_b.finish(shared.b[stage]);
    close_copy_group();
    mfmafrag::wait_for_copies();
  }
}

/// Adds all of a product to `wave`. `a` is a view or a `gathered_operand`.
template <class Wave, class Storage, class ViewA, class ViewB, class Progress>
MFMAFRAG_DEVICE void multiply_tile(Wave& wave, Storage& shared, const ViewA& a, ViewB b, bounds part, int k,
                                   Progress progress) {
  using a_tile = typename Wave::a_tile;
  auto upper = detail::source_of_a<Wave::threads, a_tile>(a, 0, part.rows);
  using b_source = strided_source<Wave::threads, typename Wave::b_tile, ViewB>;
  const stage_sources<decltype(upper), b_source> from = {
      upper,
      Wave::parts == 2 ? detail::source_of_a<Wave::threads, a_tile>(a, Wave::part_m, part.rows) : upper,
      {b, part.cols}};
  k = larger(k, 0);
  const int most = smaller(k, plenty);  // The loops look a few stages ahead, in an int.
  int end = smaller(smaller(from.upper.reach(most), from.lower.reach(most)), from.b.reach(most));
  if constexpr (Wave::steps_a_trip > 1) end -= end % (Wave::steps_a_trip * Wave::depth);

  wait_for_global_stores();
  if (end > 0) {
    if constexpr (Wave::takes_turns) {
      detail::multiply_in_turns(wave, shared, from, end, progress);
    } else {
      detail::multiply_in_steps(wave, shared, from, end, progress);
    }
    separate_products();
    mfmafrag::wait_for_copies();
  }
  // Of a lane's 255 registers, about 80 go to fragments and addresses.
  constexpr int spare_registers = 176 - static_cast<int>(sizeof(wave.sums)) / 4;
  if constexpr (decltype(upper)::registers_within() <= spare_registers - b_source::registers_within()) {
    detail::multiply_rest_ahead(wave, shared, from, end, k, progress);
  } else {
    detail::multiply_rest(wave, shared, from, end, k, progress);
  }
  finish_products();
}

}  // namespace mfmafrag::detail
