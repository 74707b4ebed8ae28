// A warp that multiplies the stages as they land, with a loop for each width of tile.
#pragma once

#include "../../product/group_product.hpp"
#include "finish.hpp"
#include "scales.hpp"

namespace mfmafrag::detail::hopper {

/// The operands as wgmma sees them. Swapped, its A is the transpose of the product's B, which is the same memory.
template <class ViewA, class ViewB, bool Swapped>
struct operand_facts {
  static constexpr bool swapped = Swapped;
  static constexpr number_format a = format_of<typename conditional<Swapped, ViewB, ViewA>::element_type>,
                                 b = format_of<typename conditional<Swapped, ViewA, ViewB>::element_type>;
  static constexpr bool a_along_k = Swapped ? ViewB::layout == mem_col_major : ViewA::layout == mem_row_major,
                        b_along_k = Swapped ? ViewA::layout == mem_row_major : ViewB::layout == mem_col_major;
  static constexpr int depth = 8 * swizzled_line_bytes / larger(bits_of(a), 1);
  static constexpr bool promotes = needs_promotion(a);
};

template <class Facts, class Output, class Scales>
class consumer {
 public:
  MFMAFRAG_DEVICE consumer(const engine_plan& plan, const tensor_map& d, ring at, int warp)
      : plan_(plan), at_(at), warp_(warp), deferred_(d, at.buffers() + warp * piece_buffers * piece_bytes) {}

  template <class Jobs>
  MFMAFRAG_DEVICE void run(const Jobs& jobs, const Output& output, const Scales& scales) {
    product_job next = jobs.first();
    if constexpr (!Jobs::reads_memory) follow_previous_kernel();
    for (int index = blockIdx.y; index < plan_.jobs; index += gridDim.y) {
      const product_job job = next;
      const int steps = job.exists() ? divide_up(job.k_count, Facts::depth) : 0;
      const coordinate corner = turned<Facts::swapped>(job.corner) + plan_.tile_offset();
      const coordinate end = turned<Facts::swapped>({job.end_row, output.n});
      const int width = smaller(plan_.tile.col, round_up(end.col - corner.col, width_step));
      const bool has_sums = corner.row + warpgroup() * wgmma_rows < end.row && corner.col < end.col;
      if (has_sums) {
        multiply(width, steps, reader(scales, job, corner + coordinate{warp_ * piece_rows, 0}, end.col));
      } else {
        let_pass(steps);
      }
      // The last batch is still running.
      const bool is_last = index + static_cast<int>(gridDim.y) >= plan_.jobs;
      if (!is_last) next = jobs.describe(index + static_cast<int>(gridDim.y));
      wait_for_batches<0>();
      pin(sums_.x);
      if (!has_sums) continue;
      if constexpr (!Facts::promotes) release(in_use_);

      const coordinate offset = turned<Facts::swapped>(plan_.tile_offset() + coordinate{warp_ * piece_rows, 0});
      hopper::finish_rows<Facts::swapped>(plan_, output, job, sums_, offset, width, deferred_);
      if constexpr (Facts::promotes) deferred_.store_all();  // It has no registers to hold them.
    }
    if constexpr (route::exists && !Facts::promotes) {
      synchronize_first(plan_.consumer_warps * 32);  // Now the stages are free, and have room for all pieces at once.
      deferred_.store_all_through(at_.memory() + warp_ * deferred_type::pieces * piece_bytes);
    }
    wait_for_stores<0>();
  }

 private:
  using route = engine_route<Output, Facts::swapped>;
  using deferred_type = held_pieces<typename route::layout_type, Facts::swapped, route::pieces>;
  using reader = scale_reader<Scales>;
  using factors = typename reader::factors;

  [[nodiscard]] MFMAFRAG_DEVICE int warpgroup() const { return warp_ / warpgroup_warps; }

  MFMAFRAG_DEVICE void release(barrier empty) const {
    const auto lane = static_cast<int>(lane_id());
    if (lane < plan_.cluster_size) empty.arrive_in_block(lane);
  }

  /// For a warpgroup whose sums are all outside D.
  MFMAFRAG_DEVICE void let_pass(int steps) {
    MFMAFRAG_NO_UNROLL
    for (int step = 0; step < steps; ++step, at_.advance()) {
      at_.full().wait(at_.parity);
      __syncwarp();
      release(at_.empty());
    }
  }

  /// The last tile's pieces leave behind the first steps of this one.
  MFMAFRAG_DEVICE void multiply(int width, int steps, const reader& scales) {
    if constexpr (Facts::promotes) {
      sums_ = {};
      pin(sums_.x);  // Or each width's loop would get its own zeros.
      run_steps(width, 0, steps, scales);
    } else {
      int done = 0, piece = 0;
      MFMAFRAG_NO_UNROLL
      do {
        const int until = deferred_.holds(piece) ? smaller(done + 1, steps) : steps;
        run_steps(width, done, until, scales);
        done = until;
        MFMAFRAG_UNROLL
        for (int i = 0; i < deferred_type::pieces; ++i) {
          if (route::exists && i == piece) deferred_.store(i);
        }
      } while (deferred_.holds(++piece) || done < steps);
    }
  }

  /// Finds the loop for `width`, which is between `Least` and `Most`.
  template <int Least = width_step, int Most = widest_tile>
  MFMAFRAG_DEVICE void run_steps(int width, int first, int end, [[maybe_unused]] const reader& scales) {
    if constexpr (Least < Most) {
      constexpr int middle = (Least + Most - width_step) / 2;
      if (width <= middle) return run_steps<Least, middle>(width, first, end, scales);
      run_steps<middle + width_step, Most>(width, first, end, scales);
    } else if constexpr (!Facts::promotes) {
      MFMAFRAG_NO_UNROLL
      for (int step = first; step < end; ++step) {
        start_step<Most>(sums_.x, step > 0);
        wait_for_batches<1>();  // One runs while the next is started.
        move_on(step > 0);
      }
    } else if constexpr (Most <= most_fresh) {
      promote_in_turns<Most>(end, scales);
    } else {
      promote_by_halves<Most>(end, scales);
    }
  }

  template <int Width, class Sum, int Count>
  MFMAFRAG_DEVICE void start_step(Sum (&sums)[Count], bool accumulate) const {
    at_.full().wait(at_.parity);
    start<Width>(sums, 0, accumulate);
  }

  /// Goes to the next stage while a batch still reads this one. If the batch before has `ended`, its stage is released.
  MFMAFRAG_DEVICE void move_on(bool ended) {
    if (ended) release(in_use_);
    in_use_ = at_.empty();
    at_.advance();
  }

  /// Shown a constant `false`, ptxas gives each batch registers of its own, and runs out.
  [[nodiscard]] MFMAFRAG_DEVICE bool anew() const { return plan_.stages == 0; }

  /// Adds the sums of a batch that has ended, at once, to the totals from column `First` on.
  template <int Width, int First = 0>
  MFMAFRAG_DEVICE void promote(fresh_sums& fresh, const factors& by) {
    pin(fresh.x, 0, Width / 2);
    MFMAFRAG_UNROLL
    for (int i = 0; i < Width / 2; ++i)
      sums_.x[First / 2 + i] = by.add(sums_.x[First / 2 + i], fresh.x[i], i, First / most_fresh);
    if constexpr (First == 0) pin(sums_.x, 0, Width / 2);
  }

  /// A narrow tile has registers for two batches: one runs while the other is added.
  template <int Width>
  MFMAFRAG_DEVICE void promote_in_turns(int steps, const reader& scales) {
    fresh_sums even = {},
               odd = columns_of<most_fresh>(sums_, most_fresh);  // It borrows the totals that are not in use.
    auto of_even = scales.load(0), of_odd = scales.load(1);
    MFMAFRAG_NO_UNROLL
    for (int step = 0; step + 1 < steps; step += 2) {
      start_step<Width>(even.x, anew());
      move_on(false);
      start_step<Width>(odd.x, anew());
      const factors by_even = reader::combine(of_even), by_odd = reader::combine(of_odd);
      of_even = scales.load(step + 2), of_odd = scales.load(step + 3);
      wait_for_batches<1>();
      move_on(true);
      promote<Width>(even, by_even);
      wait_for_batches<0>();
      release(in_use_);
      promote<Width>(odd, by_odd);
    }
    if (steps % 2 != 0) {
      start_step<Width>(even.x, anew());
      wait_for_batches<0>();
      release(at_.empty());
      at_.advance();
      promote<Width>(even, reader::combine(of_even));
    }
    MFMAFRAG_UNROLL
    for (int i = 0; i < most_fresh / 2; ++i) sums_.x[most_fresh / 2 + i] = odd.x[i];
  }

  /// A wide one has registers for half a batch. While one warpgroup adds, the other multiplies.
  template <int Width>
  MFMAFRAG_DEVICE void promote_by_halves(int steps, const reader& scales) {
    // Scaled columns are cut where their scale may change.
    constexpr int left = is_same<Scales, no_scales> ? round_up(Width / 2, width_step) : most_fresh;
    fresh_sums fresh = {};
    auto loaded = scales.load(0);
    MFMAFRAG_NO_UNROLL
    for (int step = 0; step < steps; ++step, at_.advance()) {
      start_step<left>(fresh.x, anew());
      const factors by = reader::combine(loaded);
      loaded = scales.load(step + 1);
      wait_for_batches<0>();
      promote<left>(fresh, by);
      start<Width - left>(fresh.x, left, anew());
      wait_for_batches<0>();
      release(at_.empty());
      promote<Width - left, left>(fresh, by);
    }
  }

  /// Starts the stage's product for `Width` columns, from `first` on.
  template <int Width, class Sum, int Count>
  MFMAFRAG_DEVICE void start(Sum (&sums)[Count], int first, bool accumulate) const {
    hopper::start_batch<Facts::a, Facts::b, Facts::a_along_k, Facts::b_along_k>(
        batch_width<Width>(), sums, operand_at<Facts::a_along_k>(at_.address() + warpgroup() * square_bytes),
        operand_at<Facts::b_along_k>(at_.address() + plan_.a.bytes + first * swizzled_line_bytes), accumulate);
  }

  const engine_plan& plan_;
  ring at_;
  int warp_;
  deferred_type deferred_;
  barrier in_use_ = {};  // The stage that the running batch reads.
  warp_sums<widest_tile, sum_type_of<Facts::a>> sums_ = {};
  static_assert(map_of<decltype(sums_)>::value == wgmma_warp_layout(widest_tile));
};

}  // namespace mfmafrag::detail::hopper
