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
MFMAFRAG_DEVICE auto feed_for(const Source& source, int part, int /*length*/) {
  auto feed = source.template feed<Plan::threads, Tile>(part);
  static_assert(decltype(feed)::depth == Plan::depth,
                "mfmafrag: a tile must be as long as the plan's depth along the stream: in its columns for rows_of, "
                "and in its rows for columns_of");
  return feed;
}
template <class Plan, class Tile, class Stored>
MFMAFRAG_DEVICE value_feed<Plan::threads, Tile, Stored, Plan::depth> feed_for(const value_source<Stored>& source,
                                                                              int /*part*/, int /*length*/) {
  require(source.count > 0, "mfmafrag: values_of needs at least one value");
  return {{}, source.data, source.count};
}

/// Of the lines of a source, those that a job of this length reaches.
template <class Plan, class Tile, class Source>
MFMAFRAG_DEVICE line_range<Tile> range_of(const Source& source, int length) {
  static_assert(is_same<typename decltype(source.view)::layout_type, typename Tile::layout_type>,
                "mfmafrag: a copy does not transpose; give the shared tile's fragment the view's layout");
  static_assert(line_range<Tile>::depth == Plan::depth,
                "mfmafrag: a tile of lines_of must have as many lines as the plan's depth: rows if it is row_major, "
                "and columns if it is col_major");
  require(source.delay >= 0 && source.delay <= plenty / Plan::depth,
          "mfmafrag: a source is delayed by 0 stages or more, and by 2^30 lines at most");
  const int delay = source.delay * Plan::depth;
  return {larger(smaller(source.count, length - delay), 0), delay};
}

template <class Plan, class Tile, class View>
MFMAFRAG_DEVICE line_feed<Plan::threads, Tile, View> feed_for(const line_source<View>& source, int part, int length) {
  using strip = typename line_range<Tile>::strip;
  const auto lines =
      detail::lines_for_tile<Tile>(source.view).template memory_of<first_plane<typename Tile::element_type>>();
  require(lines.within({strip::depth, strip::side}, guarded_reach).is_in_reach,
          "mfmafrag: a stage of a source must span less than 4 GiB by 64 KiB");
  return {detail::range_of<Plan, Tile>(source, length), strip::from(source.view, part * strip::side, 0)};
}

template <class Plan, class Tile, class View>
MFMAFRAG_DEVICE paged_feed<Plan::threads, Tile, View, page_table> feed_for(const paged_source<View>& source, int part,
                                                                           int length) {
  using strip = typename line_range<Tile>::strip;
  const line_range<Tile> range = detail::range_of<Plan, Tile>(source, length);
  require(source.table.page_size >= Plan::depth, "mfmafrag: a page must have at least the plan's depth of lines");
  require(source.table.first >= 0 && (range.count > 0 || length == 0),
          "mfmafrag: a paged source needs a line within the job, and a first line that is not negative");
  require(source.table.is_checked || source.table.has_pages(range.count),
          "mfmafrag: a page of the table is outside the cache; ask has_pages first to go on without it");
  return {range, strip::from(source.view, part * strip::side, 0), source.table, source.page_stride};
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
      // With no copy between them, the compiler makes one look-up of those in the same table.
      (detail::look_ahead(detail::item<Index>(feeds), k), ...);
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
          detail::item<Index % Ring::count>(job.sources), Index / Ring::count, job.length)...);
}

/// In place of `compute`, where one function does all.
struct computed_in_read {};

/// What `around_copies` makes. A schedule that does not look for it calls it as any other function.
template <class Before, class After>
struct split_use {
  Before before;
  After after;

  template <class Step, class... Tiles>
  MFMAFRAG_DEVICE void operator()(Step step, const Tiles&... tiles) {
    before(step, tiles...);
    after(step, tiles...);
  }
};

template <class Use>
inline constexpr bool is_split_use = false;
template <class Before, class After>
inline constexpr bool is_split_use<split_use<Before, After>> = true;

/// A `compute` that does nothing with operands that are all zero. A schedule may then call it once more.
template <class Compute, class = void>
inline constexpr bool ignores_zeros = false;
template <class Compute>
inline constexpr bool ignores_zeros<Compute, decltype(void(Compute::ignores_zeros))> = Compute::ignores_zeros;

/// The user's functions. The main loop and the tail both call them, so clang would leave a long one out of line, and
/// pass the fragments that it captures through scratch memory.
template <class Ring, class Read, class Compute>
struct stage_work {
  using plan = typename Ring::plan;
  /// Whether a stage is one call of `reader.before` and one of `reader.after`.
  static constexpr bool is_split = is_split_use<Read> && plan::slices * plan::parts == 1;
  static constexpr bool takes_zeros = ignores_zeros<Compute>;
  Ring& ring;
  Read& reader;
  Compute& computer;

  template <class Step>
  MFMAFRAG_DEVICE decltype(auto) read(int stage, Step step) const {
    return call(reader, stage, step, indices_from<1, Ring::count>());
  }

  template <class Step, class Operands>
  MFMAFRAG_INLINES_CALLS MFMAFRAG_DEVICE void compute(Step step, const Operands& operands) const {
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

  template <class Function>
  MFMAFRAG_DEVICE void use_with(Function& function, int stage, int k, int depth) const {
    call(function, stage, stream_step<true>{k, depth, 0}, indices_from<1, Ring::count>());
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

  template <class Function, class Step, int... Index>
  MFMAFRAG_INLINES_CALLS MFMAFRAG_DEVICE decltype(auto) call(Function& function, int stage, Step step,
                                                             indices<Index...> /*others*/) const {
    return function(step, read_only(ring.tiles.first[stage][Step::part]),
                    read_only(ring.template tile<Index>(stage))...);
  }
};

/// What `read` returns ahead of its computation.
template <class Work, class Step = stream_step<false>>
using operands_of = decltype(pointer_to<const Work>()->read(0, Step()));

}  // namespace mfmafrag::detail
