// The schedules with one barrier a stage, at which all waves fetch a later stage and turn to the next.
#pragma once

#include "../product/group_product.hpp"
#include "pass.hpp"

namespace mfmafrag::detail {

/// Fetches all stages of a pipeline but one.
template <class Supply>
MFMAFRAG_DEVICE auto primed_pipeline(const Supply& from) {
  using plan = typename Supply::plan;
  pipeline<plan::stages> stages;
  MFMAFRAG_NO_UNROLL
  for (int k = 0; k < (plan::stages - 1) * plan::depth; k += plan::depth)
    stages.submit(from.start(typename Supply::all(), stages.next(), k));
  return stages;
}

/// WMMA does not overlap with vector instructions. In a trip of two steps each stage's addresses are constants, and the
/// tail takes an odd one.
template <class Supply, class Plan = typename Supply::plan>
inline constexpr int stages_a_trip = current_family.overlap == coexecution::never && Plan::stages == 2 &&
                                             Plan::waves == waves_run::apart && Supply::has_tail
                                         ? 2
                                         : 1;

/// Uses the stage at `k`, while the feeds `which` fetch a later one.
template <int Stages, class Supply, class Which, class Work>
MFMAFRAG_DEVICE void take_step(pipeline<Stages>& stages, const Supply& from, Which which, const Work& work, int k) {
  using ring = typename Supply::ring_type;
  constexpr bool has_products = has_group_products_on<typename ring::tile_types>;
  stages.step(
      [&](int stage) {
        if constexpr (Work::is_split) {
          if constexpr (has_products) see_tiles();
          work.use_with(work.reader.before, ring::template after<1>(stage), k, from.depth_at(k));
        }
        return from.start(which, stage, k + (Stages - 1) * ring::plan::depth);
      },
      [&](int stage) {
        if constexpr (Work::is_split) {
          work.use_with(work.reader.after, stage, k, from.depth_at(k));
        } else {
          if constexpr (has_products) see_tiles();
          work.use(stage, k, from.depth_at(k));
        }
      });
}

/// Other workgroups on the compute unit fill the gaps at the barriers. A trip round the loop has `Trip` stages.
template <int Trip, class Supply, class Work>
MFMAFRAG_DEVICE void run_in_steps(const Supply& from, const Work& work) {
  using plan = typename Supply::plan;
  auto stages = detail::primed_pipeline(from);
  // Where it can, the loop asks about the length, which its work and its feeds have in a register anyway.
  const int end = Supply::has_tail ? from.end : from.length;
  constexpr typename Supply::first_last all;
  if constexpr (plan::peels_ends) {
    int k = 0;
    if (plan::depth < end) {
      detail::take_step(stages, from, all, work, 0);
      MFMAFRAG_NO_UNROLL
      for (k = plan::depth; k + plan::depth < end; k += plan::depth) detail::take_step(stages, from, all, work, k);
    }
    detail::take_step(stages, from, indices<>(), work, k);
  } else {
    MFMAFRAG_NO_UNROLL
    for (int k = 0; k < end;) {
      MFMAFRAG_UNROLL
      for (int i = 0; i < Trip; ++i, k += plan::depth) detail::take_step(stages, from, all, work, k);
    }
  }
}

/// A wave reads one slice while it computes on the one before, across the barrier too, and so has work at once after
/// it.
template <class Supply, class Work>
MFMAFRAG_DEVICE void run_lagging(const Supply& from, const Work& work) {
  using plan = typename Supply::plan;
  using operands = operands_of<Work>;
  using held = words<sizeof(operands) / 4>;  // nvcc would take 16-bit elements apart to carry them round the loop.
  constexpr int ahead = (plan::stages - 1) * plan::depth, last = plan::slices - 1;
  const auto step = [&](int k, int slice) { return stream_step<false>{k, from.depth_at(k), slice}; };
  const auto read = [&](int stage, int k, int slice) {
    return detail::bit_cast<held>(work.read(stage, step(k, slice)));
  };

  auto stages = detail::primed_pipeline(from);
  held now = {};
  // Copies that pass through registers have a whole stage's products in which to arrive.
  const auto take_stage = [&](int k, bool has_last_slice) {
    const int stage = stages.wait();
    held next = read(stage, k, 0);
    const auto copies = from.start(typename Supply::all(), stages.next(), k + ahead);
    if (has_last_slice) work.compute(step(k - plan::depth, last), detail::bit_cast<operands>(now));
    MFMAFRAG_UNROLL
    for (int slice = 0; slice < last; ++slice) {
      now = next;
      next = read(stage, k, slice + 1);
      work.compute(step(k, slice), detail::bit_cast<operands>(now));
    }
    now = next;
    stages.submit(copies);
  };
  if constexpr (!Work::takes_zeros) take_stage(0, false);
  MFMAFRAG_NO_UNROLL
  for (int k = Work::takes_zeros ? 0 : plan::depth; k < from.end; k += plan::depth) take_stage(k, true);
  work.compute(step(from.end - plan::depth, last), detail::bit_cast<operands>(now));
}

/// What the main loop could not take: a ragged end of K, or lines that are not aligned. Where those come a unit at a
/// time and the registers can hold a stage of them, it fetches one ahead.
template <class Supply, class Work>
MFMAFRAG_DEVICE void run_tail(const Supply& from, const Work& work) {
  using plan = typename Supply::plan;
  constexpr bool has_products = has_group_products_on<typename Supply::ring_type::tile_types>;
  constexpr typename Supply::all all;
  const auto use = [&](int stage, int k) {
    const int present = smaller(plan::depth, from.length - k);
    if constexpr (has_products) see_tiles();
    if constexpr (plan::needs_constant_slices) {
      work.use(stage, k, present);
    } else {
      MFMAFRAG_NO_UNROLL
      for (int slice = 0; slice < plan::slices; ++slice) work.use_slice(stage, k, present, slice);
    }
  };

  // K is unsigned here, since it may pass 2^31.
  const unsigned begin = from.end, end = from.length;
  int stage = 0;
  MFMAFRAG_NO_UNROLL
  for (unsigned k = begin; k < (Supply::holds_tail && begin < end ? end + plan::depth : end); k += plan::depth) {
    if constexpr (Supply::holds_tail) {
      const auto copies = from.start_within(all, stage, static_cast<int>(k < end ? k : end));
      if (k > begin) use(stage ^ 1, static_cast<int>(k - plan::depth));
      from.finish_within(all, stage, copies);
      mfmafrag::wait_for_copies();
    } else {
      if (plan::stages == 1) synchronize_lds();
      from.copy_within(all, stage, static_cast<int>(k));
      mfmafrag::wait_for_copies();
      use(stage, static_cast<int>(k));
    }
    stage ^= plan::stages > 1 ? 1 : 0;
  }
  if (!Supply::holds_tail) synchronize_lds();
}

}  // namespace mfmafrag::detail
