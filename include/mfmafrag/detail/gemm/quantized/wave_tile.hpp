// A wave's part of a quantised product. Codes stay narrow in LDS, and are widened as fragments load them.
#pragma once

#include "../../../shared_tile.hpp"
#include "../team_sums.hpp"
#include "nibbles.hpp"
#include "tiles.hpp"

namespace mfmafrag::detail {

/// NVIDIA's own order would give a lane one byte of 4-bit codes at a time.
using widening_schedule =
    conditional<is_nvidia(current_isa), one_wave<arrangement::long_runs>, fragment_scheduler::default_schedule>;

template <class Product, class Tiles, bool Grouped = false>
class quantized_wave {
  using a_stored = typename Product::a_stored;
  using b_stored = typename Product::b_stored;
  using a_scales = typename Product::a_scales;
  using b_scales = typename Product::b_scales;
  static constexpr bool widens_both = Product::is_mx && !Product::is_native_mx(current_target());
  using a_element = conditional<widens_both, bfloat16_t, a_stored>;
  using b_element = conditional<
      widens_both, bfloat16_t,
      conditional<Product::widens_b, conditional<is_integer(Product::a_format), signed char, a_stored>, b_stored>>;
  static constexpr bool shrinks = Product::widens_b && widens_shrunk<format_of<b_stored>, Product::a_format>;

 public:
  static constexpr tile_sizes sizes = Tiles::sizes(current_target(), Product::a_format);
  static constexpr int depth = sizes.k, stages = sizes.stages, team = team_of(sizes),
                       threads = all_waves_of(sizes) * wave_size;
  static constexpr int period = smaller(Product::period, depth / team), periods = depth / period,
                       own_periods = periods / team;
  static_assert(
      sizes.m % sizes.wave_m == 0 && sizes.n % sizes.wave_n == 0 && sizes.wave_m % 16 == 0 && sizes.wave_n % 16 == 0 &&
          stages >= 2 && depth == even_part(depth) && depth >= Product::least_depth &&
          (depth <= 256 || is_same<Tiles, quantized_tiles<Product, tile_class::thin>> ||
           is_same<Tiles, quantized_tiles<Product, tile_class::deep>>),
      "mfmafrag: a quantised product's tile is whole waves' tiles, whose sides are multiples of 16. It has two "
      "stages or more, whose depth is 32, 64, 128 or 256; at least 64 for sparse data, and 128 for MX");

 private:
  static MFMAFRAG_CONSTEXPR int slice_for(target gpu) {
    if (Product::is_native_mx(gpu)) return gpu.has_mfma() ? depth : 128;
    const int bytes = widens_both ? 2 : larger(bits_of(Product::a_format) / 8, 1), dense = slice_depth(gpu, bytes, 256);
    const bool wants_runs = Product::is_sparse || widens_both || Product::widens_b;
    return larger(wants_runs && !gpu.duplicates_inputs() ? 128 / bytes / (gpu.has_wmma() ? 2 : 1) : dense,
                  Product::is_sparse ? 64 / bytes : 32);
  }
  static constexpr int slice = smaller(slice_for(current_target()), period), slices = period / slice;
  static constexpr int largest = Product::is_native_mx(current_target()) && wave_size == 64 ? 64 : 32;
  static constexpr int piece_m = smaller(even_part(sizes.wave_m), current_target().duplicates_inputs() ? 16 : largest);
  static constexpr int piece_n = smaller(even_part(sizes.wave_n), largest), down = sizes.wave_m / piece_m,
                       across = sizes.wave_n / piece_n;

  using schedule =
      conditional<widens_both || Product::widens_b, widening_schedule, fragment_scheduler::default_schedule>;
  template <class Use, class T, class Layout = void>
  using piece = fragment<Use, piece_m, piece_n, slice, T, Layout, schedule>;
  using a_fragment = piece<matrix_a, a_element, row_major>;
  using b_fragment = piece<matrix_b, b_element, typename Product::b_view::layout_type>;
  using sum_fragment = piece<accumulator, typename Product::sum_type>;
  using partial_fragment = piece<accumulator, conditional<is_integer(Product::a_format), int, float>>;

 public:
  static constexpr int pieces = down * across;
  using a_tile = shared_tile<converting_reader<a_fragment, a_stored>, sizes.m, depth>;
  using b_tile = shared_tile<converting_reader<b_fragment, b_stored>, depth, sizes.n>;

  struct storage {
    a_tile a[stages];
    b_tile b[stages];
    scale_stage<a_scales, sizes.m, periods> of_a[stages];
    scale_stage<b_scales, sizes.n, periods> of_b[stages];
  };
  static_assert(sizeof(storage) <= Product::lds_bytes(sizes));

  /// The wave's periods of a stage are the `own_periods` from this one on.
  [[nodiscard]] MFMAFRAG_DEVICE int first_period() const { return member_ * own_periods; }

  /// Ends the product. It returns whether this wave now has its team's sums.
  MFMAFRAG_DEVICE bool add_up_team([[maybe_unused]] storage& shared) {
    if constexpr (team > 1) {
      using handed = team_sums<sum_fragment, team * sizes.waves()>;
      static_assert(sizeof(handed[pieces]) <= sizeof(storage));
      mfmafrag::synchronize_workgroup();  // The stages are free.
      MFMAFRAG_UNROLL
      for (int i = 0; i < pieces; ++i)
        reinterpret_cast<handed*>(&shared)[i].add_up(sums_[i], wave(), team, member_ == 0);
    }
    return member_ == 0;
  }

  /// Adds one of a stage's periods to the sums.
  template <mixing Mixing>
  MFMAFRAG_DEVICE void add_period(const storage& shared, int stage, int index) {
    if constexpr (Product::scales_in_loop) {
      partial_fragment partials[pieces] = {};
      multiply<Mixing>(partials, shared, stage, index);
      MFMAFRAG_UNROLL
      for (int i = 0; i < pieces; ++i)
        add_scaled(i, partials[i], shared.of_a[stage].scales + index * sizes.m,
                   shared.of_b[stage].scales + index * sizes.n);
    } else {
      multiply<Mixing>(sums_, shared, stage, index);
    }
  }

  /// Where a piece lies in the workgroup's tile.
  [[nodiscard]] MFMAFRAG_DEVICE coordinate place(int index) const {
    return {(first_.row + index / across) * piece_m, (first_.col + index % across) * piece_n};
  }

  MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto sums(int index) const {
    sum_fragment whole = sums_[index];
    if constexpr (shrinks) whole *= shrinkage(Product::a_format);
    return apply_fragment<fragment<accumulator, piece_m, piece_n, slice, typename Product::sum_type>>(whole);
  }

 private:
  static MFMAFRAG_DEVICE auto zero_points(const storage& shared, int stage, int index, int col) {
    per_col<b_fragment, unsigned> zeros;
    load_vector(zeros, aligned_to<16>(shared.of_b[stage].zero_points + index * sizes.n + col * piece_n));
    return zeros;
  }

  MFMAFRAG_DEVICE b_fragment read_b(const storage& shared, int stage, int index, int at, int col) const {
    b_fragment b;
    [[maybe_unused]] const auto lines = [&] { return tile_lines<const b_tile, b_fragment>(shared.b[stage], at, col); };
    if constexpr (shrinks && b_scales::has_zero_points) {
      const auto zeros = zero_points(shared, stage, index, col);
      detail::load_shrunk(b, lines(), [&](int column) { return zeros.x[column]; });
    } else if constexpr (shrinks) {
      detail::load_shrunk(b, lines(), own_zero_point<Product::b_format>());
    } else if constexpr (b_scales::has_zero_points) {
      constexpr auto slots = projected_slots<map_of<b_fragment>, axis::col>();
      const auto zeros = zero_points(shared, stage, index, col);
      detail::load_less_zero_points<col_major>(b, lines(), unbounded(),
                                               [&, slots](int slot) { return zeros.x[slots[slot]]; });
    } else {
      mfmafrag::load_matrix_sync(b, shared.b[stage], at, col);
    }
    return b;
  }

  template <mixing Mixing, class Sums>
  MFMAFRAG_DEVICE void multiply(Sums (&sums)[pieces], const storage& shared, int stage, int index) const {
    MFMAFRAG_UNROLL
    for (int i = 0; i < slices; ++i) {
      const int at = index * slices + i;
      b_fragment b[across];
      MFMAFRAG_UNROLL
      for (int col = 0; col < across; ++col) b[col] = read_b(shared, stage, index, at, first_.col + col);
      MFMAFRAG_UNROLL
      for (int row = 0; row < down; ++row) {
        a_fragment a;
        mfmafrag::load_matrix_sync(a, shared.a[stage], first_.row + row, at);
        MFMAFRAG_UNROLL
        for (int col = 0; col < across; ++col)
          detail::multiply_add<Mixing>(sums[row * across + col], a, b[col], sums[row * across + col]);
        if (current_target().duplicates_inputs()) keep_order();  // Reading ahead would take the last registers.
      }
      if (current_target().has_wmma()) keep_order();
    }
  }

  /// The scales of a piece's rows or columns. One number serves where they are sure to share a block.
  template <class Scales, class Vector, int Length, bool InOrder>
  static MFMAFRAG_DEVICE auto factors([[maybe_unused]] const float* scales) {
    if constexpr (!Scales::in_loop) {
      return 1.0F;
    } else if constexpr (Scales::lines == whole_side || (InOrder && Scales::spans(Length))) {
      return *scales;
    } else {
      Vector values;
      load_vector(values, aligned_to<16>(scales));
      return values;
    }
  }

  MFMAFRAG_DEVICE void add_scaled(int index, const partial_fragment& partial, const float* of_a, const float* of_b) {
    const auto rows =
        factors<a_scales, per_row<sum_fragment>, piece_m, !Grouped>(of_a + (a_scales::in_loop ? place(index).row : 0));
    const auto cols =
        factors<b_scales, per_col<sum_fragment>, piece_n, true>(of_b + (b_scales::in_loop ? place(index).col : 0));
    const auto add = [](float sum, typename partial_fragment::element_type part, float row, float col) {
      // Left to itself, LLVM pairs the sums that will be stored together, and moves registers for that.
      return opaque(fmaf(static_cast<float>(part), row * col, sum));
    };
    sums_[index] = map_elements(add, sums_[index], partial, rows, cols);
  }

  static MFMAFRAG_DEVICE unsigned wave() { return uniform(wave_in_block()) % (threads / wave_size); }

  static MFMAFRAG_DEVICE coordinate first_piece() {
    constexpr unsigned waves_across = sizes.n / sizes.wave_n;
    const unsigned place = wave() / team;
    return {static_cast<int>(place / waves_across * down), static_cast<int>(place % waves_across * across)};
  }

  int member_ = static_cast<int>(wave() % team);
  coordinate first_ = first_piece();  // Counted in pieces.
  sum_fragment sums_[pieces] = {};
};

}  // namespace mfmafrag::detail
