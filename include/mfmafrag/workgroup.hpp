/// @file
/// A workgroup's tile of a matrix product, for use inside a kernel. gemm.hpp launches a whole product.
#pragma once

#include "detail/gemm/tiles.hpp"
#include "detail/gemm/wave/operand_stream.hpp"
#include "matrix_view.hpp"
#include "mma.hpp"
#include "pipeline.hpp"

namespace mfmafrag {

/// The tile sizes that suit each target and element type, multiplied by `mma_sync` on every target.
struct wave_level_tiles {
  /// The sizes for a target, and the format of A. A type of your own with this member serves too. It must
  /// give all NVIDIA targets the same sizes, and all that can run one generic AMD build the same but for `k`
  /// and `stages`.
  static MFMAFRAG_CONSTEXPR tile_sizes sizes(target gpu, number_format format) {
    return detail::tuned_sizes(gpu.isa, format);
  }
};

/// As wave_level_tiles, but `gemm` may use Hopper's own instructions, with tiles of their own.
struct default_tiles : wave_level_tiles {};

/// The same `tile_sizes` on every target.
template <int M, int N, int K, int WaveM, int WaveN, int Stages = 2>
struct fixed_tiles {
  /// The template's arguments.
  static MFMAFRAG_CONSTEXPR tile_sizes sizes(target /*gpu*/, number_format /*format*/) {
    return {M, N, K, WaveM, WaveN, Stages};
  }
};

/// The sums of one `sizes.m` x `sizes.n` tile of A B, held in accumulator fragments by a workgroup's waves.
///
/// The block has `threads` threads, in any shape. All of them make every call, with the same arguments.
///
/// @tparam A, B   matrix_view types.
/// @tparam Tiles  default_tiles or wave_level_tiles, which are the same here, or fixed_tiles.
template <class A, class B, class Tiles = default_tiles>
class workgroup_product {
  using a_element = typename A::element_type;
  using b_element = typename B::element_type;
  static constexpr int bytes = sizeof(a_element);

 public:
  /// The sizes on the target being compiled for. Launch code asks `Tiles::sizes` about `device_target`.
  static constexpr tile_sizes sizes = Tiles::sizes(detail::launched_as(current_target()), format_of<a_element>);
  /// The block's size on the target being compiled for.
  static constexpr int threads = sizes.waves() * detail::wave_size;
  /// The type of the sums: `int`, `double`, or else `float`.
  using sum_type = detail::sum_type_of<format_of<a_element>>;

 private:
  static_assert(sizes.m % sizes.wave_m == 0 && sizes.n % sizes.wave_n == 0 && sizes.wave_m % 16 == 0 &&
                    sizes.wave_n % 16 == 0 && sizes.k * bytes % 32 == 0,
                "mfmafrag: a workgroup's tile is whole waves' tiles, whose sides are multiples of 16, and its "
                "depth is a multiple of 32 bytes");

  static constexpr detail::coordinate largest = detail::largest_piece(current_target());
  static constexpr int piece_m = detail::smaller(detail::even_part(sizes.wave_m), largest.row);
  static constexpr int piece_n = detail::smaller(detail::even_part(sizes.wave_n), largest.col);
  static constexpr int down = sizes.wave_m / piece_m, across = sizes.wave_n / piece_n;
  static constexpr int slice = detail::slice_depth(current_target(), bytes, sizes.k), slices = sizes.k / slice;
  static constexpr int depth = sizes.k, stages = sizes.stages, waves = sizes.waves();

  static constexpr bool transposes = detail::has_transposing_loads(detail::current_isa) && bytes <= 2 &&
                                     (A::layout == mem_col_major || B::layout == mem_row_major);
  using schedule =
      detail::conditional<transposes, fragment_scheduler::plain_tiles, fragment_scheduler::default_schedule>;
  using a_fragment = fragment<matrix_a, piece_m, piece_n, slice, a_element, typename A::layout_type, schedule>;
  using b_fragment = fragment<matrix_b, piece_m, piece_n, slice, b_element, typename B::layout_type, schedule>;

 public:
  /// What `for_each_fragment` hands out.
  using sum_fragment = fragment<accumulator, piece_m, piece_n, slice, sum_type, void, schedule>;

  /// The LDS that `multiply` works in.
  struct storage {
    shared_tile<a_fragment, sizes.m, depth> a[stages];  ///< A's stages.
    shared_tile<b_fragment, depth, sizes.n> b[stages];  ///< B's stages.
  };

  /// Adds A B to the sums, which start as zeros. `shared` is free for other uses before and after the call,
  /// so long as the workgroup has synchronised since it was last read.
  ///
  /// @param shared  Storage in LDS.
  /// @param a       A, from the tile's first row.
  /// @param b       B, from the tile's first column.
  /// @param part    How much of the product there is from there on. The sums beyond it are unspecified.
  /// @param k       The columns of A and rows of B: any number.
  MFMAFRAG_DEVICE void multiply(storage& shared, A a, B b, bounds part, int k) {
    input_type input = {shared, a, b, k};
    MFMAFRAG_NO_UNROLL
    for (int i = 0; i < stages - 1; ++i) input.submit(input.start_within(part));

    if (part.rows >= sizes.m && part.cols >= sizes.n && input.suits_main_loop()) {
      constexpr auto usual = detail::current_family.tuning.lagging;
      constexpr bool lacks_halves = usual == detail::lagging_waves::upper_half && waves < 8;  // Two on each SIMD.
      constexpr auto lagging = lacks_halves ? detail::lagging_waves::none : usual;
      if (lagging == detail::lagging_waves::none ||
          (lagging == detail::lagging_waves::upper_half && detail::uniform(wave()) < waves / 2)) {
        main_loop<false>(input);
      } else {
        main_loop<lagging != detail::lagging_waves::none>(input);
      }
    }

    // The last stages, and all of a tile at an edge.
    MFMAFRAG_NO_UNROLL
    while (input.unfetched > -(stages - 1) * depth) {
      const int ready = input.turns.wait();
      const auto copies = input.start_within(part);
      MFMAFRAG_UNROLL
      for (int i = 0; i < slices; ++i) add_product<false>(read(shared, ready, i));
      detail::keep_order();
      input.submit(copies);
    }
    wait_for_copies();
  }

  /// Calls `function(sums, row, col)` for each `sum_fragment` of this wave, where `row` and `col` place it in
  /// the workgroup's tile. The function may change the fragment.
  template <class Function>
  MFMAFRAG_DEVICE void for_each_fragment(Function function) {
    const detail::coordinate first = first_piece(detail::uniform(wave()));
    // Rotating the fragments costs a few moves. Unrolling would repeat the function's code for each.
    MFMAFRAG_NO_UNROLL
    for (int i = 0; i < down * across; ++i) {
      sum_fragment current = sums_[0];
      function(current, (first.row + i / across) * piece_m, (first.col + i % across) * piece_n);
      MFMAFRAG_UNROLL
      for (int j = 1; j < down * across; ++j) sums_[j - 1] = sums_[j];
      sums_[down * across - 1] = current;
    }
  }

 private:
  using input_type = detail::operand_stream<storage, A, B, threads, depth, stages>;

  /// A wave's share of one slice of a stage. It is kept as whole registers, because nvcc would take 16-bit
  /// elements apart to carry them round a loop.
  struct operand_fragments {
    a_fragment a[down];
    b_fragment b[across];
  };
  using operands = detail::words<sizeof(operand_fragments) / 4>;

  static MFMAFRAG_DEVICE unsigned wave() { return detail::wave_in_block() % waves; }

  static MFMAFRAG_DEVICE detail::coordinate first_piece(unsigned index) {
    constexpr unsigned waves_across = sizes.n / sizes.wave_n;
    return {static_cast<int>(index / waves_across * down), static_cast<int>(index % waves_across * across)};
  }

  static MFMAFRAG_DEVICE operands read(const storage& shared, int stage, int index) {
    const detail::coordinate first = first_piece(wave());
    operand_fragments held;
    MFMAFRAG_UNROLL
    for (int j = 0; j < across; ++j) load_matrix_sync(held.b[j], shared.b[stage], index, first.col + j);
    MFMAFRAG_UNROLL
    for (int i = 0; i < down; ++i) load_matrix_sync(held.a[i], shared.a[stage], first.row + i, index);
    return detail::bit_cast<operands>(held);
  }

  /// A main loop uses one instruction only. The loop after it keeps that one at a distance from any of the user's.
  template <bool InMainLoop = true>
  MFMAFRAG_DEVICE void add_product(const operands& registers) {
    const auto held = detail::bit_cast<operand_fragments>(registers);
    MFMAFRAG_UNROLL
    for (int i = 0; i < down * across; ++i) {
      if constexpr (InMainLoop) {
        detail::multiply_add<detail::mixing::ruled_out>(sums_[i], held.a[i / across], held.b[i % across], sums_[i]);
      } else {
        mma_sync(sums_[i], held.a[i / across], held.b[i % across], sums_[i]);
      }
    }
  }

  template <class Copies>
  static MFMAFRAG_DEVICE void finish_step(input_type& input, const Copies& copies) {
    detail::set_wave_priority<0>();
    input.submit(copies);
  }

  /// Fetches each stage behind a stage's worth of matrix instructions, for as long as K has a whole one.
  /// A wave that lags starts a stage with the previous one's last slice, or with zeros.
  template <bool Lags>
  MFMAFRAG_DEVICE void main_loop(input_type& input) {
    operands held = {};
    MFMAFRAG_NO_UNROLL
    while (input.unfetched >= depth) {
      const int ready = input.turns.wait();
      if constexpr (!Lags) {
        held = read(input.shared, ready, 0);
        detail::keep_order();
        const auto copies = input.start();
        detail::set_wave_priority<1>();
        add_product(held);
        MFMAFRAG_UNROLL
        for (int i = 1; i < slices; ++i) add_product(read(input.shared, ready, i));
        finish_step(input, copies);
      } else if constexpr (slices == 1) {
        detail::set_wave_priority<2>();  // It ends first, and then reads while its partner multiplies.
        const auto copies = input.start();
        add_product(held);
        detail::interleave_loads<sizeof(storage) / stages / threads / detail::chunk_bytes>();
        held = read(input.shared, ready, 0);
        finish_step(input, copies);
      } else {
        operands next = read(input.shared, ready, 0);
        const auto copies = input.start();
        MFMAFRAG_UNROLL
        for (int i = 1; i <= slices; ++i) {
          add_product(held);
          held = next;
          if (i < slices) next = read(input.shared, ready, i);
        }
        finish_step(input, copies);
      }
    }
    if constexpr (Lags) add_product(held);
  }

  sum_fragment sums_[down * across] = {};
};

}  // namespace mfmafrag
