// Where the copy engine keeps a box's elements in shared memory, and how wgmma is told so.
#pragma once

#include "../../../fragment.hpp"
#include "../../device/tile_transfer.hpp"
#include "../../isa/nvidia/hopper/tensor_copy.hpp"
#include "../../isa/nvidia/hopper/wgmma.hpp"

namespace mfmafrag::detail::hopper {

/// A size or a position in a matrix, as lines and elements along a line.
template <class Layout>
MFMAFRAG_CONSTEXPR coordinate in_lines(coordinate at) {
  return is_same<Layout, row_major> ? at : coordinate{at.col, at.row};
}

/// A box as a `tile_format` would describe it. Its lines follow each other. If they are as long as a row of banks,
/// the engine XORs the index of each chunk in a line, bits 4 to 6 of its address, with the line's, bits 7 to 9.
template <int Lines, int Length>
struct box_format {
  static constexpr int bytes = element_bytes;
  static constexpr layout value = tile_order(Lines, Length);
  static constexpr swizzle swizzled =
      Length * bytes == swizzled_line_bytes ? swizzle{{1 << 7, 1 << 8, 1 << 9}, {1 << 4, 1 << 5, 1 << 6}} : swizzle{};
};

/// Operands are square boxes, one after another along M or N. Their lines run along K or across it.
inline constexpr int box_size = swizzled_line_bytes / element_bytes;
inline constexpr int box_bytes = box_size * swizzled_line_bytes;
using operand_box = box_format<box_size, box_size>;

/// A box must start where the swizzle's pattern does.
inline constexpr int swizzle_period_bytes = operand_box::value.element.index_of({8, 0}) * element_bytes;

/// The descriptor of the operand that starts `k` deep in the boxes at `address`. The hardware swizzles by itself.
template <bool LinesAlongK>
MFMAFRAG_DEVICE unsigned long long operand_at(unsigned address, int k) {
  const unsigned offset = plain_offset<operand_box>(LinesAlongK ? coordinate{0, k} : coordinate{k, 0});
  return swizzled_operand<box_bytes, swizzle_period_bytes>(address, offset);
}

/// One warp's share of a wgmma's sums is an ordinary accumulator.
template <int Columns, class T = float>
using warp_sums = fragment<accumulator, 16, Columns, wgmma_depth, T>;

}  // namespace mfmafrag::detail::hopper
