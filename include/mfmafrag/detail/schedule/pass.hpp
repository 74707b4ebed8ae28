// One pass of a stream along K, as the schedules see it: what fills the ring's tiles, and what is done with them.
#pragma once

#include "../../source.hpp"
#include "../../stream_plan.hpp"
#include "../core/chain.hpp"

namespace mfmafrag::detail {

/// The tiles in LDS. The first has a part of its own for each of the plan's.
template <class Plan, class First, class... Rest>
struct tile_ring {
  using plan = Plan;
  using tile_types = type_list<First, Rest...>;
  static constexpr int count = 1 + sizeof...(Rest);
  chain<array<array<First, Plan::parts>, Plan::stages>, array<Rest, Plan::stages>...> tiles;

  /// The index `count` stands for the first tile's second part.
  template <int Index>
  MFMAFRAG_DEVICE auto& tile(int stage) {
    if constexpr (Index % count == 0) {
      return tiles.first[stage][Index / count];
    } else {
      return detail::item<Index>(tiles)[stage];
    }
  }

  /// The stage that is `Distance` further round.
  template <int Distance>
  static MFMAFRAG_DEVICE int after(int stage) {
    constexpr int distance = Distance % Plan::stages;
    if constexpr (Plan::stages <= 2) return stage ^ distance;
    return stage + distance < Plan::stages ? stage + distance : stage + distance - Plan::stages;
  }
};

template <class... Sources>
struct job_of {
  static constexpr int count = sizeof...(Sources);
  int length;
  chain<Sources...> sources;
};

struct no_copy {
  static constexpr int counted = 0;
  int issued = 0;
  MFMAFRAG_DEVICE void finish() const {}
};

template <class Plan, class Tile, class Source>
MFMAFRAG_DEVICE auto feed_for(const Source& source, int part) {
  auto feed = source.template feed<Plan::threads, Tile>(part);
  static_assert(decltype(feed)::depth == Plan::depth,
                "mfmafrag: a tile must be as long as the plan's depth along the stream: in its columns for rows_of, "
                "and in its rows for columns_of");
  return feed;
}
template <class Plan, class Tile, class Stored>
MFMAFRAG_DEVICE value_feed<Plan::threads, Tile, Stored, Plan::depth> feed_for(const value_source<Stored>& source,
                                                                              int /*part*/) {
  require(source.count > 0, "mfmafrag: values_of needs at least one value");
  return {{}, source.data, source.count};
}

/// Fills a ring. Its feeds are numbered as `tile_ring::tile` numbers the tiles.
template <class Ring, class... Feeds>
struct supply {
  using ring_type = Ring;
  using plan = typename Ring::plan;
  using all = indices_from<0, sizeof...(Feeds)>;
  /// The first tile is usually activations, which are in the cache. The others have further to come.
  using first_last = indices_from<1, sizeof...(Feeds), 0>;
  static constexpr bool has_tail = (Feeds::has_tail || ...);
  /// Whether the tail can fetch ahead, with a stage waiting in registers.
  static constexpr bool holds_tail =
      plan::stages > 1 && (static_cast<long long>(Feeds::registers_within()) + ...) <= plan::spare_registers;

  Ring& ring;
  chain<Feeds...> feeds;
  int length;
  int end = 0;  // Of the main loop: whole stages.

  template <int... Index>
  [[nodiscard]] MFMAFRAG_DEVICE int reach(indices<Index...> /*which*/) const {
    const int most = smaller(length, plenty);  // The loops look a few stages ahead, in an int.
    int least = round_up(most, plan::depth);
    ((least = smaller(least, detail::item<Index>(feeds).reach(most))), ...);
    return least;
  }

  template <int... Index>
  MFMAFRAG_DEVICE auto start(indices<Index...> /*which*/, [[maybe_unused]] int stage, [[maybe_unused]] int k) const {
    if constexpr (sizeof...(Index) == 0) {
      return no_copy();
    } else {
      return mfmafrag::join_copies(detail::item<Index>(feeds).start(ring.template tile<Index>(stage), k, end)...);
    }
  }

  template <int... Index>
  MFMAFRAG_DEVICE void copy_within(indices<Index...> /*which*/, int stage, int k) const {
    (detail::item<Index>(feeds).copy_within(ring.template tile<Index>(stage), k, length), ...);
  }

  template <int... Index>
  MFMAFRAG_DEVICE auto start_within(indices<Index...> /*which*/, int stage, int k) const {
    return detail::chain_of(detail::item<Index>(feeds).start_within(ring.template tile<Index>(stage), k, length)...);
  }

  template <class Copies, int... Index>
  MFMAFRAG_DEVICE void finish_within(indices<Index...> /*which*/, int stage, const Copies& copies) const {
    (detail::item<Index>(copies).finish(ring.template tile<Index>(stage)), ...);
    close_copy_group();
  }

  /// How much of the main loop's stage at `k` exists.
  [[nodiscard]] MFMAFRAG_DEVICE int depth_at(int k) const {
    return has_tail ? plan::depth : smaller(plan::depth, length - k);
  }
};

template <class Ring, class... Feeds>
MFMAFRAG_DEVICE supply<Ring, Feeds...> supply_of(Ring& ring, int length, const Feeds&... feeds) {
  return {ring, detail::chain_of(feeds...), length};
}

template <class Ring, class Job, int... Index>
MFMAFRAG_DEVICE auto supply_for(Ring& ring, const Job& job, indices<Index...> /*all*/) {
  return detail::supply_of(
      ring, job.length,
      detail::feed_for<typename Ring::plan, typename list_item<Index % Ring::count, typename Ring::tile_types>::type>(
          detail::item<Index % Ring::count>(job.sources), Index / Ring::count)...);
}

/// In place of `compute`, where one function does all.
struct computed_in_read {};

/// The user's functions.
template <class Ring, class Read, class Compute>
struct stage_work {
  using plan = typename Ring::plan;
  Ring& ring;
  Read& reader;
  Compute& computer;

  template <class Step>
  MFMAFRAG_DEVICE decltype(auto) read(int stage, Step step) const {
    return read(stage, step, indices_from<1, Ring::count>());
  }

  template <class Step, class Operands>
  MFMAFRAG_DEVICE void compute(Step step, const Operands& operands) const {
    computer(step, operands);
  }

  /// Reads a slice of a stage and computes on it at once.
  MFMAFRAG_DEVICE void use_slice(int stage, int k, int depth, int slice, bool* left_running = nullptr) const {
    use_part(stage, stream_step<true, 0>{k, depth, slice, left_running});
    if constexpr (plan::parts == 2) use_part(stage, stream_step<true, 1>{k, depth, slice, left_running});
  }

  MFMAFRAG_DEVICE void use(int stage, int k, int depth, bool* left_running = nullptr) const {
    MFMAFRAG_UNROLL
    for (int slice = 0; slice < plan::slices; ++slice) use_slice(stage, k, depth, slice, left_running);
  }

 private:
  template <class Step>
  MFMAFRAG_DEVICE void use_part(int stage, Step step) const {
    if constexpr (is_same<Compute, computed_in_read>) {
      read(stage, step);
    } else {
      compute(step, read(stage, step));
    }
  }

  template <class T>
  static MFMAFRAG_DEVICE const T& read_only(T& tile) {
    return tile;
  }

  template <class Step, int... Index>
  MFMAFRAG_DEVICE decltype(auto) read(int stage, Step step, indices<Index...> /*others*/) const {
    return reader(step, read_only(ring.tiles.first[stage][Step::part]), read_only(ring.template tile<Index>(stage))...);
  }
};

/// What `read` returns ahead of its computation.
template <class Work, class Step = stream_step<false>>
using operands_of = decltype(pointer_to<const Work>()->read(0, Step()));

}  // namespace mfmafrag::detail
