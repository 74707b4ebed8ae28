/// @file
/// Lets a stream and a `wave_tile` take what `gemm` does: narrow weights, views with scales, MX and a sparse A.
#pragma once

#include "detail/product/quantized_form.hpp"
#include "wave_tile.hpp"

namespace mfmafrag {

/// The rows of an A with scales, for a `wave_tile`'s stream. Each stage brings its scales with its codes.
///
/// @param view   The matrix, from the block's first row on. Along K it starts where a block of scales does, or a stage.
/// @param count  The rows that there are from there on: at least one.
template <class Codes, class Scales, int Rows, int Cols, bool HasZeroPoints>
MFMAFRAG_DEVICE auto rows_of(const quantized_view<Codes, Scales, Rows, Cols, HasZeroPoints>& view, int count) {
  using view_type = quantized_view<Codes, Scales, Rows, Cols, HasZeroPoints>;
  return detail::lines_of(detail::planes_of_operand<view_type, true>::of(view), count);
}

/// The columns of a B with scales, and perhaps zero points.
///
/// @param view   The matrix, from the block's first column on, which starts a block of scales or a tile.
/// @param count  The columns that there are from there on: at least one.
template <class Codes, class Scales, int Rows, int Cols, bool HasZeroPoints>
MFMAFRAG_DEVICE auto columns_of(const quantized_view<Codes, Scales, Rows, Cols, HasZeroPoints>& view, int count) {
  using view_type = quantized_view<Codes, Scales, Rows, Cols, HasZeroPoints>;
  return detail::lines_of(detail::planes_of_operand<view_type, false>::of(view), count);
}

}  // namespace mfmafrag
