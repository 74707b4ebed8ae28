/// @file
/// A wave's share of a workgroup's product: its sums, where they lie, and what it does with a stream's stages.
#pragma once

#include "detail/operand/optional_number.hpp"
#include "partial_sums.hpp"
#include "product_traits.hpp"
#include "stream.hpp"
#include "tiles.hpp"

namespace mfmafrag {
namespace detail {

struct nothing_after {
  template <class Step>
  MFMAFRAG_DEVICE void operator()(Step /*step*/) const {}
};

}  // namespace detail

/// Which instructions a `wave_tile` may use.
enum class multiplied_by {
  /// `wgmma` on Hopper, if the waves are a multiple of four and each is as wide as the tile; and otherwise `mma_sync`.
  fastest,
  mma_sync,  ///< `mma_sync` on every target.
};

/// One wave's sums of a `sizes.m` x `sizes.n` tile of A B. They start as zeros. Every wave of the block has one.
///
///     stream.run(job, [&](auto step, auto& a, auto& b) { return sums.read(step, a, b); },
///                     [&](auto step, auto& operands) { sums.multiply(step, operands); });
///
/// @tparam ViewA, ViewB  matrix_view or mapped_matrix types. quantized_stream.hpp adds other kinds.
/// @tparam Tiles         stream_tiles, default_tiles, tuned_tiles or fixed_tiles.
/// @tparam By            See `multiplied_by`.
template <class ViewA, class ViewB, class Tiles = stream_tiles, multiplied_by By = multiplied_by::fastest>
class wave_tile {
  using product = detail::product_of<ViewA, ViewB>;
  using form = typename product::template form<Tiles, By == multiplied_by::fastest>;
  using a_fragment = typename form::a_fragment;
  using b_fragment = typename form::b_fragment;
  using running_sums = typename form::running_sums;
  static constexpr int down = form::sizes.wave_m / form::height, across = form::sizes.wave_n / form::width;
  static constexpr int part_down = down / form::parts, slices = form::sizes.k / form::team / form::slice;

 public:
  /// The sizes on the target being compiled for.
  static constexpr tile_sizes sizes = form::sizes;
  /// The block's size on the target being compiled for.
  static constexpr int threads = product::waves(sizes) * detail::wave_size;
  /// How many fragments hold the sums.
  static constexpr int fragments = down * across;
  /// @private Whether `store_sums` should take long runs from registers, where a wave has whole rows. On Hopper the
  /// stream may already hold another job.
  static constexpr bool joins_runs = By == multiplied_by::fastest && across * form::width == sizes.n;
  /// What `for_each_fragment` hands out.
  using sum_fragment = typename form::sum_fragment;
  /// The type of the sums: `int`, `double`, or else `float`.
  using sum_type = typename sum_fragment::element_type;

  using a_tile = typename form::a_tile;  ///< A stage of A, or a part of one.
  using b_tile = typename form::b_tile;  ///< A stage of B.
  /// The `stream_plan` that `read` and `multiply` need.
  struct plan : stream_plan<threads, sizes.k, sizes.stages, slices, form::waves> {
    static constexpr int parts = form::parts;  ///< 2 where CDNA's waves take turns.
    /// @private Of a lane's 255 registers, about 80 go to fragments and addresses.
    static constexpr int spare_registers = 176 - fragments * static_cast<int>(sizeof(running_sums)) / 4;
    static constexpr bool needs_constant_slices = false;            ///< @private
    static constexpr bool leaves_products = form::leaves_products;  ///< @private
  };
  /// The stream of one A and one B. Another with this plan may have further tiles.
  using stream = stage_stream<plan, a_tile, b_tile>;

  /// For launch code: the sizes on a target.
  ///
  /// @param gpu  What `device_target` gave.
  static MFMAFRAG_CONSTEXPR tile_sizes sizes_on(target gpu) { return product::template sizes<Tiles>(gpu); }
  /// For launch code: the block's size on a target.
  ///
  /// @param gpu  What `device_target` gave.
  static MFMAFRAG_CONSTEXPR int threads_on(target gpu) { return product::waves(sizes_on(gpu)) * gpu.wave_size; }
  /// For launch code: at least the size of `stream` on a target.
  ///
  /// @param gpu  What `device_target` gave.
  static MFMAFRAG_CONSTEXPR int stream_bytes_on(target gpu) {
    const bool may_have_barriers = By == multiplied_by::fastest && gpu.is_nvidia();
    return product::lds_bytes(sizes_on(gpu)) + (may_have_barriers ? detail::engine_period_bytes : 0);
  }

  /// This wave's operands of a slice, for `multiply`. They are fragments if the schedule reads ahead, and otherwise
  /// only the tiles' places.
  ///
  /// @param step  What the stream has given your function.
  /// @param a, b  The stage's tiles.
  template <bool Immediate, int Part>
  MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto read([[maybe_unused]] stream_step<Immediate, Part> step, const a_tile& a,
                                               const b_tile& b) const {
    static_assert(form::team == 1,
                  "mfmafrag: the waves of these tiles share out K, and only `add` adds their sums up; call that, or "
                  "use a larger class of tiles");
    if constexpr (Immediate) {
      return in_tiles{a, b};
    } else {
      static_assert(form::waves == waves_run::apart, "mfmafrag: run a wave_tile on a stream with its own plan");
      detail::array<a_fragment, part_down> of_a;
      in_registers operands = {};
      if constexpr (Part == 0) operands.b = detail::bit_cast<b_slice>(read_b(b, step.slice));
      MFMAFRAG_UNROLL
      for (int row = 0; row < part_down; ++row) of_a[row] = form::read_a(a, first_.row + row, step.slice);
      operands.a = detail::bit_cast<decltype(operands.a)>(of_a);
      return operands;
    }
  }

  /// Adds a slice's product to the sums. On Hopper it may still be running afterwards; the stream sees to that.
  ///
  /// @param step      What the stream has given your function.
  /// @param operands  What `read` returned.
  template <bool Immediate, int Part, class Operands>
  MFMAFRAG_DEVICE void multiply(stream_step<Immediate, Part> step, const Operands& operands) {
    if constexpr (form::by_groups) {
      start_by_groups(operands.a, operands.b);
      if constexpr (form::leaves_products) {
        detail::close_group_product();
        if (step.left_running == nullptr) return detail::wait_for_group_products();
        *step.left_running = true;
      }
    } else if constexpr (Immediate) {
      const int slice = member_ * slices + step.slice;
      form::add_slice(
          sums_, operands.a, operands.b, slice, [&](int index) { return place(index); },
          [&](typename form::slice_sums(&sums)[fragments]) { add_from_tiles<Part>(sums, operands, slice); });
    } else {
      b_slice& b = kept_[form::parts == 1 ? 0 : step.slice];
      if constexpr (Part == 0) b = operands.b;
      const auto a = detail::bit_cast<detail::array<a_fragment, part_down>>(operands.a);
      MFMAFRAG_UNROLL
      for (int row = 0; row < part_down; ++row)
        add_row(sums_, Part * part_down + row, a[row], detail::bit_cast<b_fragments>(b));
    }
  }

  /// Runs a stream with `read` and `multiply`.
  ///
  /// @param stages  The stream.
  /// @param job     The `stream_job` of A's rows and B's columns.
  /// @param after   If given, `after(step)` follows each `multiply`. It has no barrier.
  template <class Job, class After = detail::nothing_after>
  MFMAFRAG_DEVICE void add(stream& stages, const Job& job, After after = {}) {
    stages.run(job, reader{*this}, multiplier<After>{*this, after});
    if constexpr (form::team > 1) {
      using handed = team_sums<running_sums, threads / detail::wave_size>;
      static_assert(sizeof(handed[fragments]) <= sizeof(stream));
      MFMAFRAG_UNROLL
      for (int i = 0; i < fragments; ++i) {
        reinterpret_cast<handed*>(&stages)[i].add_up(sums_[i], wave(), form::team, member_ == 0);
        if (member_ != 0) sums_[i] = {};  // Or the next call would hand them over again.
      }
      synchronize_tiles();  // The stream's memory is free after a call.
    }
  }

  /// Calls `function(sums, row, col)` for each `sum_fragment`, where `row` and `col` place it in the workgroup's tile.
  ///
  /// @param function  It may change the fragment. If it takes a fourth argument, that is the fragment's number, below
  ///                  `fragments`, with which it can index an array of its own.
  template <class Function>
  MFMAFRAG_DEVICE void for_each_fragment(Function function) {
    if (member_ != 0) return;
    end_products();
    MFMAFRAG_UNROLL
    for (int i = 0; i < fragments; ++i) {
      const detail::coordinate at = place(i);
      form::lend(sums_[i], [&](sum_fragment& sums) { detail::call_with_optional(i, function, sums, at.row, at.col); });
    }
    detail::separate_products();
  }

 private:
  using b_fragments = detail::array<b_fragment, across>;
  /// As whole registers, which compilers carry round a loop as they are.
  using b_slice = detail::words<sizeof(b_fragments) / 4>;
  struct in_registers {
    detail::words<sizeof(a_fragment) * part_down / 4> a;
    b_slice b;
  };
  struct in_tiles {
    const a_tile& a;
    const b_tile& b;
  };

  // These are no lambdas, since NVRTC takes a generic one for the host's.
  struct reader {
    const wave_tile& sums;

    template <class Step>
    MFMAFRAG_DEVICE auto operator()([[maybe_unused]] Step step, const a_tile& a, const b_tile& b) const {
      if constexpr (form::team > 1) {
        return in_tiles{a, b};
      } else {
        return sums.read(step, a, b);
      }
    }
  };
  template <class After>
  struct multiplier {
    static constexpr bool ignores_zeros = detail::is_same<After, detail::nothing_after>;
    wave_tile& sums;
    After& after;

    template <class Step, class Operands>
    MFMAFRAG_DEVICE void operator()(Step step, const Operands& operands) const {
      sums.multiply(step, operands);
      after(step);
    }
  };

  static MFMAFRAG_DEVICE unsigned wave() {
    const unsigned index = detail::wave_in_block();
    return (form::by_groups ? detail::read_first_lane(index) : detail::uniform(index)) % (threads / detail::wave_size);
  }

  /// Where the wave's fragments start in a part of A and in B, counted in fragments. The waves of a group take turns.
  static MFMAFRAG_DEVICE detail::coordinate first_fragment() {
    constexpr unsigned waves_across = sizes.n / sizes.wave_n, group = form::by_groups ? detail::group_waves : 1;
    const unsigned index = wave() / form::team, line = index / waves_across;
    return {static_cast<int>(line / group * group * part_down + line % group),
            static_cast<int>(index % waves_across * across)};
  }

  [[nodiscard]] MFMAFRAG_DEVICE detail::coordinate place(int index) const {
    const int row = index / across, apart = form::by_groups ? detail::group_waves : 1;
    return {row / part_down * (sizes.m / form::parts) + (first_.row + row % part_down * apart) * form::height,
            (first_.col + index % across) * form::width};
  }

  MFMAFRAG_NODISCARD MFMAFRAG_DEVICE b_fragments read_b(const b_tile& b, int along_k) const {
    b_fragments all;
    MFMAFRAG_UNROLL
    for (int col = 0; col < across; ++col) all[col] = form::read_b(b, along_k, first_.col + col);
    return all;
  }

  /// All products use one instruction, and so need no distance between them.
  template <class Sums>
  static MFMAFRAG_DEVICE void add_row(Sums (&sums)[fragments], int row, const a_fragment& a, const b_fragments& b) {
    MFMAFRAG_UNROLL
    for (int col = 0; col < across; ++col)
      detail::multiply_add<detail::mixing::ruled_out>(sums[row * across + col], a, b[col], sums[row * across + col]);
  }

  template <int Part, class Sums>
  MFMAFRAG_DEVICE void add_from_tiles(Sums (&sums)[fragments], in_tiles tiles, int slice) const {
    constexpr int reads = form::slice / form::depth;
    MFMAFRAG_UNROLL
    for (int i = 0; i < reads; ++i) {
      const b_fragments b = read_b(tiles.b, slice * reads + i);
      if (form::reads_in_order && reads > 1) detail::keep_order();
      MFMAFRAG_UNROLL
      for (int row = 0; row < part_down; ++row) {
        add_row(sums, Part * part_down + row, form::read_a(tiles.a, first_.row + row, slice * reads + i), b);
        if (current_target().duplicates_inputs()) detail::keep_order();  // Reading ahead would take the last registers.
      }
      if (form::reads_in_order) detail::keep_order();
    }
  }

  template <class TileA>
  MFMAFRAG_DEVICE void start_by_groups(const TileA& a, const b_tile& b) {
    constexpr int slots = running_sums::num_elements, bytes = sizes.k * sizeof(typename TileA::element_type);
    static_assert(detail::map_of<running_sums>::value == detail::group_map<16, form::width, 2>::value);
    const int top = first_.row / detail::group_waves * detail::rows_in_group;
    MFMAFRAG_UNROLL
    for (int row = 0; row < down; ++row) {
      detail::start_group_product<sizes.n, bytes, !detail::has_lines_along_k<TileA>>(
          [&](int i) -> sum_type& { return sums_[row * across + i / slots].x[i % slots]; },
          [&](int at) { return detail::descriptor_of(a, top + row * detail::rows_in_group, at); }, b, 0);
    }
  }

  MFMAFRAG_DEVICE void end_products() {
    detail::separate_products();
    if constexpr (form::leaves_products) {
      detail::wait_for_group_products();
      MFMAFRAG_UNROLL
      for (running_sums& sums : sums_) detail::hold_sums(sums);
    }
  }

  running_sums sums_[fragments] = {};
  b_slice kept_[form::parts == 1 ? 1 : slices] = {};  // B, from a stage's first part to its second.
  int member_ = static_cast<int>(wave() % form::team);
  detail::coordinate first_ = first_fragment();
};

}  // namespace mfmafrag
