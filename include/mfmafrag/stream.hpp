/// @file
/// The stream: a main loop that takes a block's tiles through LDS, a stage at a time, and calls your functions on each.
///
/// It owns the ring of stages, the barriers, the waits, the waves' priorities and the ragged end of K, and chooses the
/// schedule that suits the target.
#pragma once

#include "decoded_source.hpp"
#include "detail/schedule/engine.hpp"
#include "detail/schedule/rules.hpp"
#include "detail/schedule/steps.hpp"
#include "detail/schedule/turns.hpp"
#include "launch.hpp"
#include "mapped.hpp"
#include "product_tile.hpp"
#include "source.hpp"
#include "stream_plan.hpp"
#include "vector.hpp"

namespace mfmafrag {
namespace detail {

/// The most bytes of operands that a lane reads ahead of its turn. More would spill.
inline constexpr int turn_bytes = 256;

/// Runs the target's main loop.
template <bool HasRead, class Supply, class Work>
MFMAFRAG_DEVICE void run_main_loop(Supply& from, const Work& work) {
  using plan = typename Supply::plan;
  constexpr bool is_apart =
      HasRead && plan::waves == waves_run::apart && !has_group_products_on<typename Supply::ring_type::tile_types>;
  if constexpr (is_apart && can_take_turns(plan::threads, plan::stages, plan::parts)) {
    if constexpr (plan::stages == 1 || plan::parts == 2 || sizeof(operands_of<Work>) * plan::slices <= turn_bytes) {
      detail::run_in_turns(from, work);
    } else {
      detail::run_in_steps<1>(from, work);
    }
  } else if constexpr (is_apart && current_family.loop == main_loop::lagging_steps && plan::slices > 1 &&
                       plan::parts == 1) {
    detail::run_lagging(from, work);
  } else {
    detail::run_in_steps<stages_a_trip<Supply>>(from, work);
  }
}

template <class Ring, class Job, class Read, class Compute>
MFMAFRAG_DEVICE void run_pass(Ring& ring, const Job& job, const stage_work<Ring, Read, Compute>& work) {
  using plan = typename Ring::plan;
  auto from = detail::supply_for(ring, job, indices_from<0, Ring::count + plan::parts - 1>());
  using supply_type = decltype(from);
  from.end = from.reach(typename supply_type::all());
  from.end -= from.end % (stages_a_trip<supply_type> * plan::depth);
  if constexpr (!supply_type::has_tail)
    require(job.length <= plenty, "mfmafrag: a stream of these sources has a length of 2^30 at most");
  wait_for_global_stores();  // Ahead of the loop, whose barriers order LDS alone.
  if (from.end > 0) {
    detail::run_main_loop<!is_same<Compute, computed_in_read>>(from, work);
    close_copy_group();
    mfmafrag::wait_for_copies();
  }
  if constexpr (supply_type::has_tail) detail::run_tail(from, work);
  finish_products();
}

}  // namespace detail

/// What a stream is to go through.
///
/// @param length   Of K. A negative one counts as 0.
/// @param sources  One for each of the stream's tiles, in their order.
template <class... Sources>
MFMAFRAG_DEVICE detail::job_of<Sources...> stream_job(int length, const Sources&... sources) {
  return {detail::larger(length, 0), detail::chain_of(sources...)};
}

/// One function for a stream's `run`, which calls two in turn. It hints that a later stage's copies should start
/// between them, and not ahead of both. Plans with several slices or parts ignore the hint.
///
/// @param before  Takes a `stream_step` and the stage's tiles. It has the work that should not queue behind the copies.
/// @param after   Takes the same, and has the rest.
template <class Before, class After>
MFMAFRAG_DEVICE detail::split_use<Before, After> around_copies(Before before, After after) {
  return {before, after};
}

/// A barrier of the whole block that orders LDS alone, and so leaves a stream's later stages on their way. Use it
/// within a step of waves that run together, where `synchronize_workgroup` could wait for those.
MFMAFRAG_DEVICE void synchronize_tiles() { detail::synchronize_lds(); }

/// Loads a vector from a stage's values, which are converted as by `convert_value`.
///
/// @param values  A `per_row` or a `per_col`.
/// @param tile    One of the stage's tiles, with as many values as the vector. For a part of a longer one, pass a
///                pointer into its `values`.
template <class Vector, class T, int Count>
MFMAFRAG_DEVICE void load_vector(Vector& values, const shared_values<T, Count>& tile) {
  static_assert(Count == (detail::vector_axis<Vector> == detail::axis::row ? Vector::rows : Vector::cols),
                "mfmafrag: load_vector takes a shared_values of as many values as the vector; for a part of one, pass "
                "a pointer into its array");
  mfmafrag::load_vector(values, mfmafrag::aligned_to<16>(tile.values));
}

/// A stream, and its ring of stages. It lies in LDS: get it from `kernel_storage`, or declare it `__shared__`.
///
/// All threads of the block make each call, with the same arguments. Its memory is free for other uses before and after
/// a call, so long as the block has synchronised since it was last used. On AMD, whole waves may call `run` from
/// different branches, with the same job and each with one function of its own.
///
/// @tparam Plan   A `plan_for_waves` or a `stream_plan`.
/// @tparam Tiles  What a stage holds: shared tiles, product tiles and `shared_values`.
template <class Plan, class... Tiles>
class stage_stream : detail::tile_ring<Plan, Tiles...>,
                     detail::engine_barriers<Plan::stages, detail::is_nvidia(detail::current_isa) &&
                                                               (detail::is_product_tile<Tiles> && ...)> {
  using ring = detail::tile_ring<Plan, Tiles...>;

 public:
  /// Calls `use(step, tiles...)` for each slice of each stage, in order. The waves run together.
  ///
  /// @param job  What `stream_job` gave.
  /// @param use  Takes a `stream_step`, and the stage's tiles as const references.
  template <class Job, class Use>
  MFMAFRAG_DEVICE void run(const Job& job, Use use) {
    run(job, use, detail::computed_in_read());
  }

  /// Calls `compute(step, read(step, tiles...))` likewise. If the plan lets the waves run apart, a read may come well
  /// before its computation.
  ///
  /// @param job      What `stream_job` gave.
  /// @param read     Returns fragments, what `read_operand` gave, or a plain struct of such.
  /// @param compute  Takes a `stream_step` and those operands.
  template <class Job, class Read, class Compute>
  MFMAFRAG_DEVICE void run([[maybe_unused]] const Job& job, [[maybe_unused]] Read read,
                           [[maybe_unused]] Compute compute) {
    if constexpr (accepts<Job, Read, Compute>()) {
      require_of(job, detail::indices_from<0, Job::count>());
      const detail::stage_work<ring, Read, Compute> work = {*this, read, compute};
      if constexpr (detail::runs_by_engine<ring, Job>) {
        detail::engine_stream<ring, Job> engine(*this, this->barriers);
        const Job none = {0, job.sources};
        engine.top_up(job, none);
        engine.run(job, none, work);
        engine.close();
      } else {
        constexpr bool has_room =
            Plan::stages > 1 ||
            (!detail::is_same<Compute, detail::computed_in_read> && Plan::waves == waves_run::apart &&
             detail::can_take_turns(Plan::threads, Plan::stages, Plan::parts));
        static_assert(has_room, "mfmafrag: these tiles need at least two stages, one to read and one to fill");
        if constexpr (has_room) detail::run_pass<ring>(*this, job, work);
      }
    }
  }

  /// Shares jobs out among a grid of blocks along x, and does this block's one after another. On Hopper a job's first
  /// stages then arrive during the last one's epilogue, so the stream's memory is not free until this returns. Launch
  /// `blocks_for_jobs` blocks.
  ///
  /// @param count     How many jobs the grid has.
  /// @param describe  `describe(i)` returns the i-th `stream_job`. It may be called while the job before is running.
  /// @param body      `body(i, run)` does that job, and calls `run(use)` or `run(read, compute)` once.
  template <class Describe, class Body>
  MFMAFRAG_DEVICE void run_jobs(int count, Describe describe, Body body) {
    using job_type = decltype(describe(0));
    unsigned index = blockIdx.x;
    if (static_cast<long long>(index) >= count) return;
    if constexpr (!detail::is_sound<rules::of_job(detail::pointer_to<job_type>())>()) {
      return;
    } else if constexpr (detail::runs_by_engine<ring, job_type>) {
      detail::engine_stream<ring, job_type> engine(*this, this->barriers);
      const auto checked = [&](unsigned number) {
        const job_type job = describe(static_cast<int>(number));
        require_of(job, detail::indices_from<0, job_type::count>());
        return job;
      };
      for (job_type job = checked(index); index < static_cast<unsigned>(count); index += gridDim.x) {
        const job_type next =
            index + gridDim.x < static_cast<unsigned>(count) ? checked(index + gridDim.x) : job_type{0, job.sources};
        engine.top_up(job, next);
        do_job(body, index, [&](auto read, auto compute) {
          if constexpr (accepts<job_type, decltype(read), decltype(compute)>())
            engine.run(job, next, detail::stage_work<ring, decltype(read), decltype(compute)>{*this, read, compute});
        });
        job = next;
      }
      engine.close();
    } else {
      // Elsewhere a loop would gain nothing, and what the compiler hoists out of it would spill.
      constexpr bool stays = detail::current_isa == instruction_set::sm90;
      detail::require(stays || gridDim.x >= static_cast<unsigned>(count),
                      "mfmafrag: run_jobs needs the blocks that blocks_for_jobs gives");
      do {
        do_job(body, index, [&](auto read, auto compute) { run(describe(static_cast<int>(index)), read, compute); });
        index += gridDim.x;
      } while (stays && index < static_cast<unsigned>(count));
    }
  }

 private:
  using rules = detail::stream_rules<Plan, Tiles...>;

  /// Whether to go on. The host pass leaves the user's functions alone.
  template <class Job, class Read, class Compute>
  static MFMAFRAG_CONSTEXPR bool accepts() {
    if constexpr (detail::is_sound<rules::of_job(detail::pointer_to<Job>())>() && detail::device_pass) {
      return detail::is_sound<rules::template of_functions<Read, Compute>()>();
    } else {
      return false;
    }
  }

  template <class Job, int... Index>
  static MFMAFRAG_DEVICE void require_of(const Job& job, detail::indices<Index...> /*sources*/) {
    detail::check(blockDim.x * blockDim.y * blockDim.z == Plan::threads,
                  "mfmafrag: the block does not have the number of threads that the stream's plan has");
    (detail::require_of_source(detail::item<Index>(job.sources), job.length, Plan::depth), ...);
  }

  template <class Body, class Run>
  static MFMAFRAG_DEVICE void do_job(Body& body, unsigned index, Run run_with) {
    int calls = 0;
    auto run = [&](auto read, auto... compute) {
      ++calls;
      if constexpr (sizeof...(compute) == 0) {
        run_with(read, detail::computed_in_read());
      } else {
        run_with(read, compute...);
      }
    };
    constexpr bool takes_run = detail::takes_only<void, Body, int, decltype(run)>;
    static_assert(takes_run, "mfmafrag: run_jobs calls body(i, run); declare those as (int i, auto run)");
    if constexpr (takes_run) body(static_cast<int>(index), run);
    detail::require(calls == 1, "mfmafrag: the body of run_jobs must call `run` once, in all threads");
  }
};

}  // namespace mfmafrag
