// Where the copy engine keeps a box's elements in shared memory, and how wgmma is told so.
#pragma once

#include "../../../fragment.hpp"
#include "../../device/tile_transfer.hpp"
#include "../../isa/nvidia/hopper/batches.hpp"
#include "../../isa/nvidia/hopper/tensor_copy.hpp"

namespace mfmafrag::detail::hopper {

/// A size or a position in a matrix, as lines and elements along a line.
template <class Layout>
MFMAFRAG_CONSTEXPR coordinate in_lines(coordinate at) {
  return is_same<Layout, row_major> ? at : coordinate{at.col, at.row, at.block};
}

/// A box of 16-bit elements as a `tile_format` would describe it. Its lines follow each other. If they are as long as a
/// row of banks, the engine XORs the index of each chunk in a line, bits 4 to 6 of its address, with the line's, bits 7
/// to 9.
template <int Lines, int Length>
struct box_format {
  static constexpr int bytes = 2;
  static constexpr layout value = tile_order(Lines, Length);
  static constexpr swizzle swizzled =
      Length * bytes == swizzled_line_bytes ? swizzle{{1 << 7, 1 << 8, 1 << 9}, {1 << 4, 1 << 5, 1 << 6}} : swizzle{};
};

/// A stage is 128 bytes deep. If an operand's lines run along K, its part of a stage is one box of as many lines as the
/// tile needs. If they run across K, it is square boxes, one after another along M or N.
inline constexpr int square_side = swizzled_line_bytes / 2;
inline constexpr int square_bytes = square_side * swizzled_line_bytes;

/// A box must start where the swizzle's pattern does.
inline constexpr int period_lines = 8;
inline constexpr int swizzle_period_bytes = period_lines * swizzled_line_bytes;

/// The descriptors of a stage of the operand at `address`. The hardware swizzles by itself.
template <bool LinesAlongK>
MFMAFRAG_DEVICE stage_descriptors operand_at(unsigned address) {
  constexpr int step = LinesAlongK ? wgmma_depth_bytes : wgmma_depth_bytes / 2 * swizzled_line_bytes;
  stage_descriptors all;
  MFMAFRAG_UNROLL
  for (int i = 0; i < 4; ++i) all[i] = swizzled_operand<square_bytes, swizzle_period_bytes>(address, i * step);
  return all;
}

/// One warp's share of a wgmma's sums is an ordinary accumulator.
template <int Columns, class T>
using warp_sums = fragment<accumulator, 16, Columns, 16, T>;

/// wgmma's rows come in 64s and its columns in 16s, so a short side of D is best taken as the columns. The kernel then
/// multiplies B's transpose by A's. This takes a size or a place from D to the kernel, or back.
template <bool Swapped>
MFMAFRAG_CONSTEXPR coordinate turned(coordinate at) {
  return Swapped ? coordinate{at.col, at.row, at.block} : at;
}

/// The same registers as `warp_sums`, as the part of D that they hold.
template <bool Swapped, int Columns, class T>
using part_of_d =
    conditional<Swapped, fragment<accumulator, Columns, 16, 16, T, void, fragment_scheduler::chained_as_b>,
                warp_sums<Columns, T>>;

}  // namespace mfmafrag::detail::hopper
