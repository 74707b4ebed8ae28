/// @file
/// Giving a workgroup's sums to an output, whose run may be wider than any one wave's fragment.
#pragma once

#include "chained_output.hpp"
#include "slice.hpp"
#include "wave.hpp"

namespace mfmafrag {
namespace detail {

/// An output is given no wider accumulator than this unless it must be, since its steps need registers too.
inline constexpr int widest_slice = 64;

/// Whether an output's first step can take slices of `Width` columns one at a time, and leaves whole tiles of them.
template <class Output, int Width>
inline constexpr bool steps_by_slices = false;
template <class Step, class Next, int Width>
inline constexpr bool steps_by_slices<chained_output<Step, Next>, Width> =
    Step::run <= Width && Width / Step::narrowing >= 16;

/// The slices that a step makes of others.
template <int Width, class Step, class Slices, class Place>
struct stepped_slices {
  const Step& step;
  const Slices& before;
  const Place& at;

  MFMAFRAG_DEVICE auto operator()(int index) const {
    const Place own = at.from(0, index * Width);
    decltype(step(before(index), own)) result = {};
    if (own.exists()) result = step(before(index), own);
    return result;
  }
};

/// Stores one run of an output, or `Width` columns if that is more. `slices(i)` gives the i-th `Width` columns.
///
/// The slices are joined as late as can be: a gate before that halves the registers that the whole takes.
template <int Width, class Output, class Slices, class Place>
MFMAFRAG_DEVICE void store_run(const Output& output, const Slices& slices, const Place& at) {
  if constexpr (Output::run <= Width) {
    output.store(slices(0), at);
  } else if constexpr (steps_by_slices<Output, Width>) {
    using step = decltype(output.step);
    detail::store_run<Width / step::narrowing>(output.next,
                                               stepped_slices<Width, step, Slices, Place>{output.step, slices, at},
                                               detail::narrowed<step::narrowing>(at));
  } else {
    using slice = usual_sums<decltype(slices(0))>;
    using whole = fragment<accumulator, slice::rows, Output::run, slice::k, typename slice::element_type>;
    typename slice_grid<whole, slice>::slices all;
    MFMAFRAG_UNROLL
    for (int i = 0; i < Output::run / Width; ++i) all[i] = mfmafrag::apply_fragment<slice>(slices(i));
    whole sums;
    slice_grid<whole, slice>::join(sums, all);
    output.store(sums, at);
  }
}

/// Rows of a workgroup's sums in LDS.
template <class Sum, int Rows, int Cols>
struct sums_band {
  /// One access of NVIDIA's takes 8 columns of several rows, which need different banks. AMD's take whole lines.
  static constexpr int pitch = Cols + (current_target().is_nvidia() ? 8 : 0);
  alignas(16) Sum values[Rows * pitch];

  MFMAFRAG_DEVICE auto from(int row, int col) {
    return aligned_to<16>(matrix_view<Sum, row_major>(values + row * pitch + col, pitch));
  }

  /// AMD's wide stores take registers of several instructions' results. LLVM would copy all of a wave's sums into such
  /// groups before the loop over the bands, and run out of registers, if each copy did not seem to depend on the band.
  template <class Sums>
  MFMAFRAG_DEVICE void put(Sums sums, int row, int col) {
    if constexpr (!current_target().is_nvidia()) {
      const bool is_now = unknown_truth();
      detail::await_products<Sums>();
      MFMAFRAG_UNROLL
      for (Sum& sum : sums.x) sum = is_now ? sum : 0;
    }
    mfmafrag::store_matrix_sync(from(row, col), sums);
  }

  template <int Width>
  struct slices {
    sums_band& band;
    int row, col;

    MFMAFRAG_DEVICE auto operator()(int index) const {
      fragment<accumulator, 16, Width, 16, Sum> slice;
      mfmafrag::load_matrix_sync(slice, band.from(row, col + index * Width));
      return slice;
    }
  };
};

/// As many rows as the product's storage holds, in whole fragments, and one fragment's at least.
template <class Product>
MFMAFRAG_CONSTEXPR int band_rows(size_t bytes) {
  using sums = typename Product::sum_fragment;
  constexpr size_t row_bytes = sizeof(sums_band<typename sums::element_type, 1, Product::sizes.n>);
  int rows = sums::rows;
  while (Product::sizes.m % (2 * rows) == 0 && 2 * rows * row_bytes <= bytes) rows *= 2;
  return rows;
}

template <class Band, class Storage>
MFMAFRAG_DEVICE Band& band_in([[maybe_unused]] Storage& storage) {
  if constexpr (sizeof(Band) <= sizeof(Storage)) {
    return reinterpret_cast<Band&>(storage);
  } else {
    __shared__ Band own;
    return own;
  }
}

/// The waves put a band of rows into LDS, and each takes whole runs of 16 rows back.
template <class Output, class Product, class Storage, class Place>
MFMAFRAG_DEVICE void store_through_lds(const Output& output, Product& product, Storage& storage, const Place& tile) {
  constexpr int height = band_rows<Product>(sizeof(Storage)), across = Product::sizes.n / Output::run;
  constexpr int width = smaller(Output::run, widest_slice), waves = Product::threads / wave_size;
  using band_type = sums_band<typename Product::sum_fragment::element_type, height, Product::sizes.n>;
  band_type& band = detail::band_in<band_type>(storage);
  const int wave = this_wave::index(), rows = smaller(Product::sizes.m, tile.part.rows);
  MFMAFRAG_NO_UNROLL
  for (int top = 0; top < rows; top += height) {
    mfmafrag::synchronize_workgroup();
    product.for_each_fragment([&](const typename Product::sum_fragment& sums, int row, int col) {
      if (row >= top && row < top + height) band.put(sums, row - top, col);
    });
    mfmafrag::synchronize_workgroup();
    MFMAFRAG_NO_UNROLL
    for (int i = wave; i < height / 16 * across; i += waves) {
      const int row = i / across * 16, col = i % across * Output::run;
      const Place at = tile.from(top + row, col);
      if (at.exists()) detail::store_run<width>(output, typename band_type::template slices<width>{band, row, col}, at);
    }
  }
  mfmafrag::synchronize_workgroup();
}

template <class Product, class = void>
inline constexpr bool joins_runs = false;
template <class Product>
inline constexpr bool joins_runs<Product, decltype(void(Product::joins_runs))> = Product::joins_runs;

/// 16 rows of fragments that lie side by side.
template <class Sums>
struct neighbouring_slices {
  const Sums* all;
  int down;

  MFMAFRAG_DEVICE auto operator()(int index) const { return mfmafrag::get_slice<16, Sums::cols>(all[index], down, 0); }
};

/// For a product whose waves have whole rows, and number their fragments along them.
template <class Output, class Product, class Place>
MFMAFRAG_DEVICE void store_joined(const Output& output, Product& product, const Place& tile) {
  using sums_type = typename Product::sum_fragment;
  constexpr int in_run = Output::run / sums_type::cols;
  sums_type held[in_run] = {};
  product.for_each_fragment([&](const sums_type& sums, int row, int col, int index) {
    held[index % in_run] = sums;
    if (index % in_run != in_run - 1) return;
    MFMAFRAG_UNROLL
    for (int down = 0; down < int{sums_type::rows} / 16; ++down) {
      const Place at = tile.from(row + 16 * down, col / Output::run * Output::run);
      if (at.exists()) detail::store_run<sums_type::cols>(output, neighbouring_slices<sums_type>{held, down}, at);
    }
  });
}

}  // namespace detail

/// Gives an output all of a workgroup's sums. All threads call it. Where the output's run is wider than a fragment, the
/// sums may pass through LDS, and the workgroup then synchronises before and after.
///
/// @param output   An output or a view. Its run divides the tile's width.
/// @param product  A `workgroup_product` or a `wave_tile`, or any type with their `sizes`, `threads`, `sum_fragment`
///                 and `for_each_fragment`.
/// @param shared   LDS that may be overwritten, aligned to 16 bytes, such as the product's storage. Within
///                 `run_jobs` the stream serves only for its own `wave_tile`.
/// @param tile     Where the workgroup's tile lies.
template <class Output, class Product, class Storage, class Place = output_place>
MFMAFRAG_DEVICE void store_sums(const Output& output, Product& product, [[maybe_unused]] Storage& shared,
                                const Place& tile) {
  const detail::as_output<Output> to = {output};
  constexpr int run = detail::as_output<Output>::run;
  static_assert(!detail::device_pass || Product::sizes.n % run == 0,
                "mfmafrag: the tile's width must be a multiple of the output's run; use fixed_tiles with a larger N");
  if constexpr (Product::sum_fragment::cols % run == 0) {
    product.for_each_fragment([&](const typename Product::sum_fragment& sums, int row, int col) {
      if (tile.from(row, col).exists()) to.store(sums, tile.from(row, col));
    });
  } else if constexpr (detail::device_pass && Product::sizes.n % run == 0) {
    if constexpr (detail::joins_runs<Product>) {
      detail::store_joined(to, product, tile);
    } else {
      detail::store_through_lds(to, product, shared, tile);
    }
  }
}

}  // namespace mfmafrag
