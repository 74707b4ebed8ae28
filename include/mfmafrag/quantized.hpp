/// @file
/// Matrices whose blocks each have a scale, and perhaps a zero point: the weights of GPTQ and AWQ, and scaled fp8 and
/// int8.
#pragma once

#include "detail/operand/zero_points.hpp"
#include "packed.hpp"

namespace mfmafrag {

/// As a side of a block: all of the matrix's rows, or all of its columns.
inline constexpr int whole_side = 0;

namespace detail {

/// The stride of scales that were given none. Any other negative stride is a mistake.
inline constexpr long long no_stride = -(1LL << 62);

}  // namespace detail

/// A matrix of codes, each of which stands for (code - zero point) * scale. `with_scales` makes one.
///
/// @tparam Codes, Scales  matrix_view types.
/// @tparam Rows, Cols     The sides of a block: powers of two, or `whole_side`.
/// @tparam HasZeroPoints  If not, they are all 0.
template <class Codes, class Scales, int Rows, int Cols, bool HasZeroPoints>
struct quantized_view {
  /// @cond
  static constexpr bool has_block =
      Rows >= 0 && Cols >= 0 && Rows == detail::even_part(Rows) && Cols == detail::even_part(Cols);
  static constexpr bool has_scale_type = format_of<typename Scales::element_type> == number_format::f32 ||
                                         bits_of(format_of<typename Scales::element_type>) == 16;
  static constexpr number_format format = format_of<typename Codes::element_type>;
  static constexpr bool has_zero_point_type =
      !HasZeroPoints || format == number_format::u4 || format == number_format::u8;
  static constexpr bool is_valid = has_block && has_scale_type && bits_of(format) > 0 && has_zero_point_type;
  /// @endcond
  static_assert(has_block, "mfmafrag: the sides of a block are powers of two, or whole_side");
  static_assert(has_scale_type,
                "mfmafrag: scales are float, float16_t or bfloat16_t; for the E8M0 bytes of MX, use a scaled_pointer");
  static_assert(bits_of(format) > 0,
                "mfmafrag: with_scales takes a view of plain or 4-bit values; scale the product of scaled or sparse "
                "ones in an epilogue");
  static_assert(has_zero_point_type, "mfmafrag: zero points go with codes of uint4_t or uint8_t");

  static constexpr layout_t layout = Codes::layout;  ///< That of the codes.

  Codes codes;                           ///< From the view's first element on.
  Scales scales;                         ///< One for each block of the whole matrix.
  const unsigned char* zero_points;      ///< One code for each block, in the layout of `scales`.
  detail::size_t top = 0;                ///< The row of the whole matrix at which the view starts.
  detail::size_t left = 0;               ///< The column at which it starts.
  long long stride = detail::no_stride;  ///< See `with_stride`.

  /// The part of the matrix that starts at (`row`, `col`).
  [[nodiscard]] MFMAFRAG_HOST_DEVICE quantized_view from(detail::size_t row, detail::size_t col) const {
    return {codes.from(row, col), scales, zero_points, top + row, left + col, stride};
  }

  /// The view for batches or groups whose scales, and zero points, lie `of_scales` elements apart; 0 if all share them.
  /// It holds whether or not the codes have a stride. Without it, codes that have one are an invalid value.
  [[nodiscard]] MFMAFRAG_HOST_DEVICE quantized_view with_stride(long long of_scales) const {
    return {codes, scales, zero_points, top, left, of_scales};
  }
};

/// The view of `codes` in which each block of `Rows` x `Cols` has a scale.
///
/// For weights as a k x n B, `<128, 1>` is groups of 128 and `<whole_side, 1>` is a scale for each channel.
/// For an m x k A, `<1, whole_side>` is a scale for each token.
///
/// @param codes   A view of plain or packed values.
/// @param scales  A view with an element for each block, in either layout.
template <int Rows, int Cols, class Codes, class Scales>
MFMAFRAG_HOST_DEVICE quantized_view<Codes, Scales, Rows, Cols, false> with_scales(Codes codes, Scales scales) {
  return {codes, scales, nullptr};
}

/// The same with zero points.
/// @param zero_points  They lie as the scales do. Each is a byte that holds a code: at most 15 for `uint4_t`.
template <int Rows, int Cols, class Codes, class Scales>
MFMAFRAG_HOST_DEVICE quantized_view<Codes, Scales, Rows, Cols, true> with_scales(Codes codes, Scales scales,
                                                                                 const unsigned char* zero_points) {
  return {codes, scales, zero_points};
}

namespace detail {

template <int Side, class Index>
MFMAFRAG_CONSTEXPR Index block_of(Index index) {
  return Side == whole_side ? 0 : index / larger(Side, 1);
}

template <int Side>
MFMAFRAG_DEVICE bool keeps_to_blocks(size_t start, int extent) {
  const unsigned within = start % larger(Side, 1);
  return within == 0 || within + extent <= Side;
}

/// The block that a lane's slot is in, along one axis. The lane's and the slot's offsets have no bit in common, so the
/// compiler sees which slots share a block, and loads its scale once.
template <int Side, class Bounds>
MFMAFRAG_DEVICE size_t block_of_slot(size_t start, int of_lane, int of_slot, int limit) {
  const size_t block = block_of<Side>(start + of_lane) + block_of<Side>(of_slot),
               last = block_of<Side>(start + limit - 1);
  return is_same<Bounds, unbounded> || block < last ? block : last;
}

template <class Fragment, class ScaleOf>
MFMAFRAG_DEVICE void scale_slots(Fragment& frag, ScaleOf scale_of) {
  constexpr int count = Fragment::num_elements;
  if constexpr (is_same<typename Fragment::element_type, float16_t> && is_same<decltype(scale_of(0)), float16_t> &&
                count % 2 == 0) {
    auto pairs = detail::to_words(frag.x);
    MFMAFRAG_UNROLL
    for (int i = 0; i < count / 2; ++i) {
      pairs[i] = multiply_f16_pairs(
          pairs[i], detail::bit_cast<unsigned>(array<float16_t, 2>{{scale_of(2 * i), scale_of(2 * i + 1)}}));
    }
    detail::from_words(frag.x, pairs);
  } else {
    float values[count];
    MFMAFRAG_UNROLL
    for (int i = 0; i < count; ++i) values[i] = detail::exact_value(frag.x[i]) * detail::exact_value(scale_of(i));
    detail::convert_elements(frag.x, values);
  }
}

template <class Fragment, class Codes, class Scales, int Rows, int Cols, bool HasZeroPoints, class Bounds>
MFMAFRAG_DEVICE void dequantize(Fragment& frag, const quantized_view<Codes, Scales, Rows, Cols, HasZeroPoints>& view,
                                Bounds part) {
  using map = map_of<Fragment>;
  using order = typename Codes::layout_type;
  using element = typename Fragment::element_type;
  static_assert(bits_of(format_of<element>) == 16 || is_same<element, float>,
                "mfmafrag: a quantized_view loads a fragment of float16_t, bfloat16_t or float; for the codes, load "
                "from its member `codes`");
  if (!Fragment::schedule_type::takes_part()) return;
  const coordinate limit = oriented<Fragment, row_major>::limit(part);
  if (limit.row == 0 || limit.col == 0) {
    frag = {};
    return;
  }
  require(keeps_to_blocks<Rows>(view.top, Fragment::rows) && keeps_to_blocks<Cols>(view.left, Fragment::cols),
          "mfmafrag: a fragment must start where a block of scales does, or lie within one");
  // Padding has no scales either.
  using edge = conditional<map::value.extents() == coordinate{Fragment::rows, Fragment::cols}, Bounds, bounds>;
  constexpr auto offsets = slot_offsets<map>();
  const unsigned wave = Fragment::schedule_type::wave_index();
  const coordinate origin = detail::lane_origin<map>(wave);
  const auto index_of = [&, offsets](int slot) {
    return view.scales
               .from(block_of_slot<Rows, edge>(view.top, origin.row, offsets[slot].row, limit.row),
                     block_of_slot<Cols, edge>(view.left, origin.col, offsets[slot].col, limit.col))
               .data -
           view.scales.data;
  };
  const auto lines = detail::lines_at(view.codes.data, view.codes.ld);
  if constexpr (HasZeroPoints && (is_same<order, row_major> ? Cols : Rows) != 1 &&
                widens_in_pairs<Fragment, order, typename Codes::element_type>) {
    detail::load_less_zero_points<order>(frag, lines, part, [&](int slot) { return view.zero_points[index_of(slot)]; });
  } else {
    detail::load<order>(frag, lines, part);
    MFMAFRAG_UNROLL
    for (int i = 0; HasZeroPoints && i < Fragment::num_elements; ++i)
      frag.x[i] = mfmafrag::convert_value<element>(detail::exact_value(frag.x[i]) - view.zero_points[index_of(i)]);
  }
  detail::scale_slots(frag, [&](int slot) { return view.scales.data[index_of(slot)]; });
  detail::fill_outside<map>(frag, wave, limit, 0);
}

}  // namespace detail

/// Loads a fragment of 16-bit floats or `float` with the values that a view's codes stand for. The product with the
/// scale is rounded to `float`, and then to the fragment's type.
///
/// Along each side the fragment starts where a block does, or lies within one. Otherwise the kernel stops.
template <class Fragment, class Codes, class Scales, int Rows, int Cols, bool HasZeroPoints>
MFMAFRAG_DEVICE void load_matrix_sync(Fragment& frag,
                                      const quantized_view<Codes, Scales, Rows, Cols, HasZeroPoints>& view) {
  detail::dequantize(frag, view, detail::unbounded());
}

/// The same within bounds. The rest becomes zero, and neither its codes nor its scales are read.
template <class Fragment, class Codes, class Scales, int Rows, int Cols, bool HasZeroPoints>
MFMAFRAG_DEVICE void load_matrix_sync(Fragment& frag,
                                      const quantized_view<Codes, Scales, Rows, Cols, HasZeroPoints>& view,
                                      bounds part) {
  detail::dequantize(frag, view, part);
}

}  // namespace mfmafrag
