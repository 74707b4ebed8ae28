// Hopper's schedule, where the copy engine fills all tiles. No barrier stops the whole workgroup. Each stage has two
// of the engine's: one ends when its boxes have landed, and one when every wave has done with it. A wave for each tile
// asks for the boxes between its own steps, and runs ahead into the block's next job, whose first stages therefore land
// during this one's epilogue.
#pragma once

#include "../../mapped.hpp"
#include "../product/group_product.hpp"
#include "pass.hpp"

namespace mfmafrag::detail {

template <class Tile, class Source>
inline constexpr bool engine_fills = false;
template <class Reader, unsigned Rows, unsigned Cols, class Second, class Mapped, bool OwnsRows>
inline constexpr bool engine_fills<shared_tile<Reader, Rows, Cols, Second>, mapped_source<Mapped, OwnsRows>> =
    has_engine_format<shared_tile<Reader, Rows, Cols, Second>> &&
    (is_same<typename Reader::layout_type, row_major> ? Rows : Cols) % box_lines == 0 &&
    is_same<typename Reader::element_type, typename Mapped::element_type> &&
    is_same<typename Reader::layout_type, typename Mapped::layout_type>;

template <class Ring, class Job, class Tiles = typename Ring::tile_types>
inline constexpr bool runs_by_engine = false;
template <class Ring, class... Sources, class... Tiles>
inline constexpr bool runs_by_engine<Ring, job_of<Sources...>, type_list<Tiles...>> =
    Ring::plan::parts == 1 && (engine_fills<Tiles, Sources> && ...);

/// A ring's room for the engine's barriers. Under nvcc it is the same in all passes.
template <int Stages, bool Exists>
struct engine_barriers {};
template <int Stages>
struct engine_barriers<Stages, true> {
  unsigned long long barriers[2 * Stages];
};

template <class Ring, class Job>
class engine_stream;

#ifdef MFMAFRAG_NVIDIA
template <class Ring, class Job>
class engine_stream {
  using plan = typename Ring::plan;
  static_assert(plan::stages > 1, "mfmafrag: these tiles need at least two stages, one to read and one to fill");
  static constexpr int depth = plan::depth, waves = plan::threads / wave_size;
  static constexpr bool overlaps = plan::leaves_products && has_group_products_on<typename Ring::tile_types>;
  /// A stage is refilled a step after its use, so that the wave which asks need not wait for a slower one.
  static constexpr int most_ahead = overlaps || plan::stages > 2 ? plan::stages - 1 : plan::stages;

  struct position {
    int stage = 0, parity = 0;  // Of the number of whole laps.

    MFMAFRAG_DEVICE void advance() {
      stage = Ring::template after<1>(stage);
      parity ^= stage == 0 ? 1 : 0;
    }
  };

 public:
  MFMAFRAG_DEVICE engine_stream(Ring& ring, unsigned long long* barriers)
      : ring_(ring),
        barriers_(static_cast<unsigned>(__cvta_generic_to_shared(barriers))),
        wave_(static_cast<int>(read_first_lane(wave_in_block()))) {
    for (int stage = static_cast<int>(thread_in_block()); stage < plan::stages; stage += plan::threads) {
      landed(stage).initialise(Ring::count);
      is_free(stage).initialise(waves);
    }
    hopper::publish_barriers();
    // The boxes land after what LDS held before, and have what the block has stored to the matrices.
    hopper::publish_all_to_copy_engine();
    synchronize_lds();
  }

  /// The ring's memory is then free.
  MFMAFRAG_DEVICE void close() const {
    synchronize_lds();
    for (int stage = static_cast<int>(thread_in_block()); stage < plan::stages; stage += plan::threads) {
      landed(stage).invalidate();
      is_free(stage).invalidate();
    }
    synchronize_lds();
  }

  /// Asks for a job's first stages, and the next job's if there is room. One that does not exist has no length.
  MFMAFRAG_DEVICE void top_up(const Job& job, const Job& next) {
    MFMAFRAG_NO_UNROLL
    while (ahead_ < most_ahead && fill(job, next)) {
    }
  }

  template <class Work>
  MFMAFRAG_DEVICE void run(const Job& job, const Job& next, const Work& work) {
    int in_use = -1;  // The stage that running products read.
    MFMAFRAG_NO_UNROLL
    for (int k = 0; k < job.length; k += depth, using_.advance()) {
      landed(using_.stage).wait(using_.parity);
      bool are_running = false;
      work.use(using_.stage, k, smaller(depth, job.length - k), overlaps ? &are_running : nullptr);
      if constexpr (overlaps) {
        are_running ? wait_for_group_products<1>() : wait_for_group_products<0>();
      } else {
        in_use = using_.stage;
      }
      if (in_use >= 0) release(in_use);
      in_use = using_.stage;
      --ahead_;
      fill(job, next);
    }
    if constexpr (overlaps) {
      wait_for_group_products<0>();
      if (in_use >= 0) release(in_use);
    }
    fill_k_ -= round_up(job.length, depth);
  }

 private:
  [[nodiscard]] MFMAFRAG_DEVICE hopper::barrier landed(int stage) const {
    return {barriers_ + stage * hopper::barrier::bytes};
  }
  [[nodiscard]] MFMAFRAG_DEVICE hopper::barrier is_free(int stage) const { return landed(plan::stages + stage); }

  MFMAFRAG_DEVICE void release(int stage) const {
    synchronize_wave();
    if (hopper::is_elected_lane()) is_free(stage).arrive();
  }

  /// Whether there was a stage to ask for.
  MFMAFRAG_DEVICE bool fill(const Job& job, const Job& next) {
    const bool is_own = fill_k_ < job.length;
    const int k = is_own ? fill_k_ : fill_k_ - round_up(job.length, depth);
    if (!is_own && k >= next.length) return false;
    fill(indices_from<0, Ring::count>(), is_own, job, next, k);
    filling_.advance();
    fill_k_ += depth;
    ++ahead_;
    return true;
  }

  template <int... Index>
  MFMAFRAG_DEVICE void fill(indices<Index...> /*tiles*/, bool is_own, const Job& job, const Job& next, int k) const {
    const auto fill_tile = [&](auto& tile, auto own_source, auto next_source, int index) {
      if (wave_ == waves - 1 - index % waves) ask(tile, is_own ? own_source : next_source, k);
    };
    (fill_tile(ring_.template tile<Index>(filling_.stage), detail::item<Index>(job.sources),
               detail::item<Index>(next.sources), Index),
     ...);
  }

  template <class Tile, class Mapped, bool OwnsRows>
  MFMAFRAG_DEVICE void ask(Tile& tile, mapped_source<Mapped, OwnsRows> source, int k) const {
    using view = oriented<Tile, typename Tile::layout_type>;
    constexpr int box_width = engine_line_bytes / sizeof(typename Tile::element_type);
    static_assert(strip_of<Tile, OwnsRows>::depth == depth,
                  "mfmafrag: a tile must be as long as the plan's depth along the stream: in its columns for rows_of, "
                  "and in its rows for columns_of");
    is_free(filling_.stage).wait_or_trap(filling_.parity ^ 1);
    if (hopper::is_elected_lane()) {
      const coordinate at = source.corner + (OwnsRows ? coordinate{0, k} : coordinate{k, 0});
      const coordinate first = view::turned ? coordinate{at.col, at.row} : at;
      const auto address = static_cast<unsigned>(__cvta_generic_to_shared(&tile));
      landed(filling_.stage).arrive_expecting(sizeof(Tile));
      MFMAFRAG_UNROLL
      for (int block = 0; block < view::width / box_width; ++block) {
        MFMAFRAG_UNROLL
        for (int line = 0; line < view::height; line += box_lines) {
          hopper::load_box(address + (block * view::height + line) * engine_line_bytes, source.whole->map,
                           first + coordinate{line, block * box_width}, landed(filling_.stage));
        }
      }
    }
    synchronize_wave();
  }

  Ring& ring_;
  unsigned barriers_;
  int wave_;
  position using_, filling_;
  int ahead_ = 0;   // Stages that have been asked for and not used.
  int fill_k_ = 0;  // Of the next, counted from the start of the running job.
};
#endif

}  // namespace mfmafrag::detail
