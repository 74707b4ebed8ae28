/// @file
/// Outputs that work out one number for each run of a row: the scale of a quantised block, or a sum.
#pragma once

#include "chained_output.hpp"
#include "reduce.hpp"

namespace mfmafrag {

/// What `quantized_to` returns.
///
/// @tparam Block          The columns that share a scale.
/// @tparam Codes, Scales  matrix_view types.
template <int Block, class Codes, class Scales>
struct quantized_output {
  /// @private
  static constexpr bool is_valid =
      (Block == 32 || Block == 64 || Block == 128) && bits_of(detail::written_format<Codes>) == 8 &&
      !detail::is_unsigned(detail::written_format<Codes>) && detail::written_format<Scales> == number_format::f32;
  static_assert(is_valid,
                "mfmafrag: quantized_to takes blocks of 32, 64 or 128, a matrix_view of an 8-bit float or int8_t, and "
                "one of float for the scales, neither of them const; for MX, store to a view of a "
                "writable_scaled_pointer");

  static constexpr int run = Block;  ///< As for any output.

  Codes codes;           ///< The whole result.
  Scales scales;         ///< A column for each block.
  long long stride = 0;  ///< See `with_stride`.

  /// The output for batches whose scales lie `of_scales` elements apart.
  [[nodiscard]] MFMAFRAG_HOST_DEVICE quantized_output with_stride(long long of_scales) const {
    return {codes, scales, of_scales};
  }

  /// Takes `sums` at the place `at`, as any output does.
  template <class Sums, class Place = output_place>
  MFMAFRAG_DEVICE void store(const Sums& sums, const Place& at) const {
    auto values = mfmafrag::map_elements(to_float(), sums);
    if (at.part.cols < int{Sums::cols}) detail::clear_beyond(values, at.part);
    const auto largest = mfmafrag::row_max<Block>(mfmafrag::map_elements(magnitude(), values));
    const auto own = mfmafrag::map_elements(scale_for(), largest);
    Place of_scales = detail::narrowed<Block>(at);
    of_scales.stride = stride;
    detail::store_apart(scales, own, of_scales);
    view_output<Codes>{codes}.store(values * (1.0F / own), at);
  }

#ifndef MFMAFRAG_RUNTIME_COMPILATION
  /// Tells the `checker` what it writes.
  template <class Checker>
  [[nodiscard]] const char* check(const Checker& checker) const {
    if (const char* reason = checker.writes(codes, checker.cols, checker.stride)) return reason;
    return checker.writes_scales(scales, checker.runs_of(Block), stride);
  }
#endif

 private:
  struct to_float {
    template <class Sum>
    MFMAFRAG_DEVICE float operator()(Sum sum) const {
      return mfmafrag::convert_value<float>(sum);
    }
  };
  /// As integers, magnitudes have the order of their values, and NaN is not passed over.
  struct magnitude {
    MFMAFRAG_DEVICE int operator()(float value) const { return detail::bit_cast<int>(value) & 0x7fffffff; }
  };
  struct scale_for {
    MFMAFRAG_DEVICE float operator()(int largest) const {
      constexpr int least_normal = 1 << 23;  // Its reciprocal is finite.
      const float highest = mfmafrag::convert_value<float>(mfmafrag::convert_value<typename Codes::element_type>(1e9F));
      return detail::bit_cast<float>(
          detail::larger(magnitude()(detail::bit_cast<float>(largest) / highest), least_normal));
    }
  };
};

/// The output that quantises each `Block` columns of a row with a scale of their own. The next product takes the result
/// as `with_scales<1, Block>(codes, scales)`. For MX, store to a view of a `writable_scaled_pointer`.
///
/// A scale is the block's largest magnitude over the codes' largest value, and at least 2^-126. A code is the value
/// times the scale's reciprocal, converted as by `convert_value`. A NaN or an infinity shows in its block's scale.
///
/// @tparam Block  32, 64 or 128. A row's last block may be short.
/// @param codes   A view of an 8-bit float, or of `int8_t`.
/// @param scales  A view of `float`, in either layout, with a column for each block.
template <int Block, class Codes, class Scales>
MFMAFRAG_HOST_DEVICE quantized_output<Block, Codes, Scales> quantized_to(Codes codes, Scales scales) {
  return {codes, scales};
}

/// What `run_sums` returns.
///
/// @tparam Run   The columns in a sum.
/// @tparam View  A matrix_view type.
template <int Run, class View>
struct run_sums_output {
  /// @private
  static constexpr bool is_valid = detail::is_run(Run) && detail::written_format<View> != number_format::none;
  static_assert(is_valid,
                "mfmafrag: run_sums takes a run that is a power of two, up to 256, and a matrix_view of plain elements "
                "that are not const");

  static constexpr int run = Run;  ///< As for any output.

  View view;  ///< A column for each run.

  /// Takes `sums` at the place `at`, as any output does.
  template <class Sums, class Place = output_place>
  MFMAFRAG_DEVICE void store(Sums sums, const Place& at) const {
    if (at.part.cols < int{Sums::cols}) detail::clear_beyond(sums, at.part);
    detail::store_apart(view, mfmafrag::row_sum<Run>(sums), detail::narrowed<Run>(at));
  }

#ifndef MFMAFRAG_RUNTIME_COMPILATION
  /// Tells the `checker` what it writes.
  template <class Checker>
  [[nodiscard]] const char* check(const Checker& checker) const {
    return checker.writes(view, checker.runs_of(Run), checker.stride);
  }
#endif
};

/// The output whose column j is the sum of the product's `Run` columns from j * `Run` on, or of those that there are.
/// It uses no atomics, so it is the same in every launch.
///
/// @tparam Run  A power of two, up to 256.
/// @param view  The result, with a column for each run.
template <int Run, class View>
MFMAFRAG_HOST_DEVICE run_sums_output<Run, View> run_sums(View view) {
  return {view};
}

/// What `row_sums` returns.
///
/// @tparam Run  The columns in a part.
/// @tparam T    The type of the sums.
template <int Run, class T>
struct row_sums_output {
  /// @private
  static constexpr bool is_valid =
      detail::is_run(Run) && (detail::is_same<T, float> || detail::is_same<T, double> || detail::is_same<T, int>);
  static_assert(is_valid,
                "mfmafrag: row_sums takes a run that is a power of two, up to 256, and float, double or int sums");

  static constexpr int run = Run;  ///< As for any output.

  T* totals;                        ///< One for each row.
  matrix_view<T, row_major> parts;  ///< A column for each run.

  /// Stores the parts of `sums`, which lie at the place `at`.
  template <class Sums, class Place = output_place>
  MFMAFRAG_DEVICE void store(const Sums& sums, Place at) const {
    at.stride *= parts.ld;
    mfmafrag::run_sums<Run>(parts).store(sums, at);
  }

#ifndef MFMAFRAG_RUNTIME_COMPILATION
  /// Tells the `checker` what it writes.
  template <class Checker>
  [[nodiscard]] const char* check(const Checker& checker) const {
    if (const char* reason = checker.writes(matrix_view<T, row_major>(totals, 1), 1, checker.stride)) return reason;
    return checker.writes(parts, checker.runs_of(Run), checker.stride * parts.ld);
  }
#endif
};

#ifndef MFMAFRAG_RUNTIME_COMPILATION
/// The output of each whole row's sum, for `gemm` alone. No workgroup sees a whole row, so the product stores
/// `run_sums`, and one more kernel adds those in a fixed order. A batch's stride counts rows. As ever, nothing is
/// written if n is 0.
///
/// @tparam Run    A power of two, up to 256.
/// @param totals  Gets one sum for each row.
/// @param parts   Memory to work in, with as many rows, and a column for each run.
template <int Run = 64, class T>
row_sums_output<Run, T> row_sums(T* totals, matrix_view<T, row_major> parts) {
  return {totals, parts};
}
#endif

}  // namespace mfmafrag
