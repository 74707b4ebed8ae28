/// @file
/// Arithmetic on sizes and places, for host and device code alike. hipRTC has no standard headers, and nvcc's device
/// code cannot call `std::min`.
#pragma once

#include "detail/core/divisor.hpp"
#include "detail/core/layout.hpp"

/// These have short names, and so a namespace of their own.
namespace mfmafrag::indexing {

/// `{row, col}`: a place in a matrix, or a size. It has `+` and `==`.
using coordinate = detail::coordinate;

/// `divisor(n)` is an `unsigned` by which a GPU divides with a multiplication and a shift. Make it on the host. It and
/// what it divides are below 2^31.
using divisor = detail::divisor;

/// @cond
using detail::divide_up;
using detail::even_part;
using detail::larger;
using detail::round_up;
using detail::smaller;
/// @endcond

/// How many tiles cover a matrix, down and across.
///
/// @param m, n  The matrix's size: at least 1 each.
/// @param tile  A tile's.
MFMAFRAG_CONSTEXPR coordinate tiles_covering(int m, int n, coordinate tile) {
  return {(m - 1) / tile.row + 1, (n - 1) / tile.col + 1};
}

}  // namespace mfmafrag::indexing
