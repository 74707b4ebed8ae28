// A wave's part of a workgroup's product: its fragments, where they lie, and the product of one slice.
#pragma once

#include "../../../mma.hpp"
#include "../../../shared_tile.hpp"
#include "../tiles.hpp"

namespace mfmafrag::detail {

template <class ViewA, class ViewB, class Tiles>
struct wave_tile {
  using a_element = typename ViewA::element_type;
  using b_element = typename ViewB::element_type;
  static constexpr int bytes = sizeof(a_element);
  static constexpr tile_sizes sizes = Tiles::sizes(current_target(), format_of<a_element>);
  static constexpr int depth = sizes.k, stages = sizes.stages, waves = sizes.waves(), threads = waves * wave_size;
  static_assert(sizes.m % sizes.wave_m == 0 && sizes.n % sizes.wave_n == 0 && sizes.wave_m % 16 == 0 &&
                    sizes.wave_n % 16 == 0 && sizes.k * bytes % 32 == 0,
                "mfmafrag: a workgroup's tile is whole waves' tiles, whose sides are multiples of 16, and its "
                "depth is a multiple of 32 bytes");

  static constexpr coordinate largest = largest_piece(current_target(), format_of<typename ViewA::element_type>);
  static constexpr int piece_m = smaller(even_part(sizes.wave_m), largest.row);
  static constexpr int piece_n = smaller(even_part(sizes.wave_n), largest.col);
  static constexpr int down = sizes.wave_m / piece_m, across = sizes.wave_n / piece_n, pieces = down * across;
  static constexpr int slice = slice_depth(current_target(), bytes, depth), slices = depth / slice;

  /// Turns need two waves on each SIMD, two halves of A, and a second stage for a direct copy to land in.
  static constexpr bool takes_turns = current_family.tuning.loop == main_loop::turns && waves == 8 && down % 2 == 0 &&
                                      (stages == 2 || (stages == 1 && !has_async_copy));
  static_assert(stages >= 2 || takes_turns || !device_pass,
                "mfmafrag: these tiles need at least two stages, one to read and one to fill");

  /// WMMA does not overlap with vector instructions. In a trip of two steps each stage's addresses are constants.
  static constexpr int steps_a_trip = current_family.overlap == coexecution::never && stages == 2 ? 2 : 1;

  /// A stage of A is one shared tile, or two of half the height. Each wave has rows in each.
  static constexpr int parts = takes_turns ? 2 : 1, part_m = sizes.m / parts, part_down = down / parts;

  static constexpr bool transposes = has_transposing_loads(current_isa) && bytes <= 2 &&
                                     (ViewA::layout == mem_col_major || ViewB::layout == mem_row_major);
  using schedule = conditional<transposes, fragment_scheduler::plain_tiles, fragment_scheduler::default_schedule>;
  using a_fragment = fragment<matrix_a, piece_m, piece_n, slice, a_element, typename ViewA::layout_type, schedule>;
  using b_fragment = fragment<matrix_b, piece_m, piece_n, slice, b_element, typename ViewB::layout_type, schedule>;
  using sum_fragment =
      fragment<accumulator, piece_m, piece_n, slice, sum_type_of<format_of<a_element>>, void, schedule>;
  using a_tile = shared_tile<a_fragment, part_m, depth>;
  using b_tile = shared_tile<b_fragment, depth, sizes.n>;

  /// One slice of a stage is kept as whole registers, because nvcc would take 16-bit elements apart to carry them
  /// round a loop.
  using a_slice = words<sizeof(a_fragment) * part_down / 4>;
  using b_slice = words<sizeof(b_fragment) * across / 4>;

  template <class Storage>
  static MFMAFRAG_DEVICE a_tile& part_of(Storage& shared, int stage, int part) {
    return reinterpret_cast<a_tile*>(&shared.a[stage])[part];
  }

  static MFMAFRAG_DEVICE unsigned wave() { return wave_in_block() % waves; }

  /// Where a wave's fragments start in a part of A and in B, counted in fragments.
  static MFMAFRAG_DEVICE coordinate first_piece(unsigned index) {
    constexpr unsigned waves_across = sizes.n / sizes.wave_n;
    return {static_cast<int>(index / waves_across * part_down), static_cast<int>(index % waves_across * across)};
  }

  /// Where `sums[index]` lies in the workgroup's tile.
  static MFMAFRAG_DEVICE coordinate place(coordinate first, int index) {
    const int row = index / across;
    return {row / part_down * part_m + (first.row + row % part_down) * piece_m, (first.col + index % across) * piece_n};
  }

  static MFMAFRAG_DEVICE a_slice read(const a_tile& tile, int index) {
    a_fragment held[part_down];
    MFMAFRAG_UNROLL
    for (int i = 0; i < part_down; ++i) mfmafrag::load_matrix_sync(held[i], tile, first_piece(wave()).row + i, index);
    return detail::bit_cast<a_slice>(held);
  }

  static MFMAFRAG_DEVICE b_slice read(const b_tile& tile, int index) {
    b_fragment held[across];
    MFMAFRAG_UNROLL
    for (int j = 0; j < across; ++j) mfmafrag::load_matrix_sync(held[j], tile, index, first_piece(wave()).col + j);
    return detail::bit_cast<b_slice>(held);
  }

  /// A main loop uses one instruction only, and so needs no distance between its products.
  template <mixing Mixing = mixing::ruled_out>
  MFMAFRAG_DEVICE void add_row(int row, const a_fragment& a, const b_slice& of_b) {
    const auto b = detail::bit_cast<array<b_fragment, across>>(of_b);
    MFMAFRAG_UNROLL
    for (int j = 0; j < across; ++j) {
      detail::multiply_add<Mixing>(sums[row * across + j], a, b[j], sums[row * across + j]);
    }
  }

  MFMAFRAG_DEVICE void add_product(int part, const a_slice& of_a, const b_slice& b) {
    const auto a = detail::bit_cast<array<a_fragment, part_down>>(of_a);
    MFMAFRAG_UNROLL
    for (int i = 0; i < part_down; ++i) add_row(part * part_down + i, a[i], b);
  }

  template <mixing Mixing = mixing::ruled_out, class Storage>
  MFMAFRAG_DEVICE void add_slice(Storage& shared, int stage, int index) {
    const b_slice b = read(shared.b[stage], index);
    MFMAFRAG_UNROLL
    for (int row = 0; row < down; ++row) {
      a_fragment a;
      mfmafrag::load_matrix_sync(a, part_of(shared, stage, row / part_down), first_piece(wave()).row + row % part_down,
                                 index);
      add_row<Mixing>(row, a, b);
      if (current_target().duplicates_inputs()) keep_order();  // Reading ahead would take the last registers.
    }
    if (steps_a_trip > 1) keep_order();
  }

  sum_fragment sums[pieces] = {};
};

}  // namespace mfmafrag::detail
