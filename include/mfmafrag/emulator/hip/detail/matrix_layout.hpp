// Where the matrix instructions keep each element.
//
// An operand is a set of lines: the rows of A, or the columns of B, C and D. Lane l works on line
// l % lines, and the lanes that share a line deal its elements out among themselves in runs. In the A of
// v_mfma_f32_16x16x16_f16, lanes 3, 19, 35 and 51 share row 3, and each holds one run of four along K.
#pragma once

#include <cstdint>

#include "number_formats.hpp"
#include "target.hpp"

namespace mfmafrag_emulator::detail {

// An instruction computes `blocks` independent products of m x k by k x n.
struct matrix_shape {
  int m, n, k;
  int blocks = 1;
  bool sparse = false;  // A keeps two of each four elements along K.
  bool f8f6f4 = false;  // Each input may have 8, 6 or 4 bits.
};

struct operand_layout {
  int lines;
  int length;  // Of a line. For a sparse A, in kept elements.
  int blocks;
  int run;
  int lanes = wave_size;  // Those that are read.
  // RDNA4's wave64 takes the wave32 layout and moves the later half of each lane's slots to lanes 32 to 63.
  bool split = false;
  // In most multi-block results the blocks follow one another along the line. Otherwise lanes choose them.
  bool blocks_in_line = false;

  [[nodiscard]] constexpr int slots() const { return lines * length * blocks / lanes; }
  constexpr bool operator==(const operand_layout& other) const {
    return lines == other.lines && length == other.length && blocks == other.blocks && run == other.run &&
           lanes == other.lanes && split == other.split && blocks_in_line == other.blocks_in_line;
  }
};

struct element_position {
  int block, line, along;
};

constexpr element_position locate(const operand_layout& layout, int lane, int slot) {
  int lanes = layout.lanes;
  if (layout.split) {
    slot += lane / 32 * layout.slots();
    lane %= 32;
    lanes = 32;
  }
  const int lane_blocks = layout.blocks_in_line ? 1 : layout.blocks;
  const int sharers = lanes / layout.lines / lane_blocks;
  const int sharer = lane / layout.lines / lane_blocks;
  const int along = (slot / layout.run * sharers + sharer) * layout.run + slot % layout.run;
  const int block = layout.blocks_in_line ? along / layout.length : lane / layout.lines % lane_blocks;
  return {block, lane % layout.lines, along % layout.length};
}

// The length of a lane's runs along K, counted in the elements of the dense matrix.
constexpr int input_run(const matrix_shape& shape, int bits, bool is_a) {
  if (rdna3) return shape.k;
  if (rdna4) return bits == 16 ? shape.k / 4 : shape.k / 2;
  if (gfx1250 && shape.f8f6f4) return bits == 8 ? 16 : 32;
  if (gfx1250) return bits == 32 ? 2 : 8;
  // A lane of CDNA holds one run, except that gfx950 cuts 32 bytes into two runs of 16. A sparse A has 16.
  const int share = shape.k * shape.n * shape.blocks / 64;
  return share * bits == 256 && !(is_a && shape.sparse) ? share / 2 : share;
}

constexpr operand_layout input_layout(const matrix_shape& shape, int bits, bool is_a) {
  const int kept = is_a && shape.sparse ? 2 : 1;
  operand_layout layout{is_a ? shape.m : shape.n, shape.k / kept, shape.blocks, input_run(shape, bits, is_a) / kept};
  if (rdna3) layout.lanes = 16;
  if (gfx1250) {
    // 32 rows are two tiles of 16, one after the other.
    layout.blocks = layout.lines / 16;
    layout.lines = 16;
    layout.blocks_in_line = true;
  }
  if (rdna4 && wave_size == 64) {
    // An operand that fits one register in wave32 cannot shrink, and leaves the upper lanes unused.
    layout.split = layout.length * bits > 64;
    layout.lanes = layout.split ? 64 : 32;
  }
  return layout;
}

constexpr operand_layout accumulator_layout(const matrix_shape& shape, int bits) {
  operand_layout layout{shape.n, shape.m, shape.blocks, rdna3 || bits == 64 ? 1 : gfx9 ? 4 : 8};
  layout.split = rdna4 && wave_size == 64;
  layout.blocks_in_line = bits != 64;
  return layout;
}

// gfx11 gives a 16-bit accumulator element a register of its own.
constexpr int accumulator_slot_bits(int bits) { return rdna3 ? 32 : bits; }

// CBSZ and ABID: each group of 2^cbsz blocks reads the A of its block number `abid`.
constexpr int broadcast_block(int block, int cbsz, int abid) { return (block >> cbsz << cbsz) + abid; }

// BLGP: the lane whose B stands in for that of `lane`.
constexpr int swizzled_lane(int lane, int blgp) {
  switch (blgp) {
    case 0: return lane;
    case 1: return lane % 32;
    case 2: return lane % 32 + 32;
    case 3: return (lane + 16) % 64;
    default: return lane % 16 + 16 * (blgp - 4);
  }
}

}  // namespace mfmafrag_emulator::detail
