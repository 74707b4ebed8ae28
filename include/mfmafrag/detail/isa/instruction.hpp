// What is known about a matrix instruction, and where its operands live. The tables under amd/ and nvidia/
// give each instruction's shape and formats; its layouts follow from those by the formulas here.
#pragma once

#include "../core/format.hpp"
#include "../core/layout.hpp"
#include "targets.hpp"

namespace mfmafrag {

/// The facts of one instruction, which computes D = A * B + C with A of m x k and B of k x n.
struct instruction_info {
  const char* type = "";     ///< The name of its type, or class template, in `mfmafrag::instructions`.
  const char* name = "";     ///< The mnemonic. gfx908 and gfx90a spell some otherwise.
  const char* builtin = "";  ///< Clang's builtin; empty for NVIDIA, where the mnemonic is inline PTX.
  instruction_set first = instruction_set::unknown;  ///< The first family that has it.
  instruction_set last = instruction_set::unknown;   ///< The last of its successors that does.
  int wave_size = 0;                                 ///< The lanes that execute it together.
  int m = 0;                                         ///< Rows of A and D.
  int n = 0;                                         ///< Columns of B and D.
  int k = 0;                                         ///< Rows of B. A sparse A stores half as many columns.
  int blocks = 1;                                    ///< Independent products of that shape.
  number_format a = number_format::none;             ///< The format of A.
  number_format b = number_format::none;             ///< The format of B.
  number_format d = number_format::none;             ///< The format of D.
  int cycles = 0;                                    ///< Cycles that it occupies the matrix core; 0 if unknown.
  bool sparse = false;                    ///< A keeps two of every four columns, and an index operand says which.
  bool selects_format = false;            ///< One opcode serves 8-, 6- and 4-bit floats; each pair is an entry.
  int scale_block = 0;                    ///< How many values along K share a scale; 0 without scale operands.
  number_format c = number_format::none;  ///< The format of C, which differs from D's in one instruction.
  bool selects_sign = false;              ///< Modifiers can make A or B unsigned; `a` and `b` name the signed format.
  bool in_compiler = true;                ///< False where this compiler is too old to issue it.

  /// Whether `gpu` has the instruction, at its wave size, and this compiler can issue it.
  [[nodiscard]] MFMAFRAG_CONSTEXPR bool runs_on(target gpu) const {
    if (!in_compiler || gpu.wave_size != wave_size) return false;
    const instruction_set isa = detail::listed_as(gpu.isa);
    return first == last ? isa == first : detail::descends(isa, first) && detail::descends(last, isa);
  }
};

/// Variations that are encoded in an instruction. Each instruction takes only some of them.
struct modifiers {
  bool a_unsigned = false;  ///< A's integers are unsigned.
  bool b_unsigned = false;  ///< B's integers are unsigned.
  bool clamp = false;       ///< An integer result saturates instead of wrapping.
  int cbsz = 0;             ///< MFMA: groups of 2^cbsz blocks share one block of A.
  int abid = 0;             ///< MFMA: which block of its group that is.
  int blgp = 0;             ///< MFMA: the pattern of lanes from which B is read.
  bool opsel = false;       ///< gfx11: 16-bit C and D are in the upper halves of their registers (OPSEL=4).
  bool tied = false;        ///< gfx11: the other halves of D keep those of C.
  bool negate_a = false;    ///< Uses -A.
  bool negate_b = false;    ///< Uses -B.
  bool negate_c = false;    ///< Uses -C, after `absolute_c`.
  bool absolute_c = false;  ///< Uses |C|.
  int index_set = 0;        ///< Sparse: which of the index register's sets is read.
  int a_scale_set = 0;      ///< Scaled: which of the sets in A's scale register is read.
  int b_scale_set = 0;      ///< Scaled: the same for B.
};

namespace detail {

/// A is m x k, B is k x n and D is m x n. A sparse A is the m x k/2 matrix of the values that it keeps.
struct operand_layouts {
  layout a;
  layout b;
  layout d;
};

MFMAFRAG_CONSTEXPR int stored_k(const instruction_info& info) { return info.sparse ? info.k / 2 : info.k; }

/// `height` rows across the lanes. Groups of lanes take turns along K, `run` values at a time.
MFMAFRAG_CONSTEXPR layout rows_across_lanes(int height, int k, int groups, int run, int block_count = 1) {
  return {{cols(run, 1), cols(k / (run * groups), run * groups)},
          {rows(height, 1), blocks(block_count, 1), cols(groups, run)}};
}

/// A lane holds one run along K, but gfx950 reads an operand of eight registers as two of four.
MFMAFRAG_CONSTEXPR layout mfma_input(const instruction_info& info, int k, int bits) {
  const int groups = 64 / (info.m * info.blocks);
  const int share = k / groups;
  return rows_across_lanes(info.m, k, groups, share * bits == 256 ? share / 2 : share, info.blocks);
}

/// Groups of lanes take turns down the rows, four at a time or one for f64. Only 4x4 blocks lie across lanes.
MFMAFRAG_CONSTEXPR layout mfma_output(const instruction_info& info) {
  const int lane_blocks = info.m == 4 ? info.blocks : 1;
  const int groups = 64 / (info.n * lane_blocks);
  const int run = info.d == number_format::f64 ? 1 : 4;
  return {{rows(run, 1), rows(info.m / (run * groups), run * groups), blocks(info.blocks / lane_blocks, 1)},
          {cols(info.n, 1), blocks(lane_blocks, 1), rows(groups, run)}};
}

/// From gfx12 on, the halves of a wave32 take turns along K in runs of up to `run`, and 32 rows are two sets
/// of registers. In a wave64 the upper 32 lanes take over the upper half of the registers, or are not read if
/// there is only one.
MFMAFRAG_CONSTEXPR layout wmma_operand(int height, int k, int bits, int run, int wave_size) {
  const int share = k / 2;
  layout map = rows_across_lanes(16, k, 2, smaller(share, run));
  map.element.append(rows(height / 16, 16));
  if (wave_size == 32) return map;
  if (share * bits == 32) {
    map.lane.append(copies(2));
    return map;
  }
  map.lane.append(map.element.bit(share / 2));
  digits lower_half;
  for (int mask = 1; mask < share / 2; mask *= 2) lower_half.append(map.element.bit(mask));
  return {lower_half, map.lane};
}

/// On NVIDIA four lanes share a row, a register at a time, and A's registers alternate between rows 8 apart.
MFMAFRAG_CONSTEXPR layout four_lanes_a_row(int height, int k, int bits) {
  const int run = larger(32 / bits, 1);
  return {{cols(run, 1), rows(height / 8, 8), cols(k / (4 * run), 4 * run)}, {cols(4, run), rows(8, 1)}};
}

/// The layout of A, or of B's transpose: `height` x `k` values of `bits` each.
MFMAFRAG_CONSTEXPR layout input_layout(const instruction_info& info, int height, int k, int bits) {
  switch (family_of(info.first).spread) {
    case operand_spread::one_run_a_lane: return mfma_input(info, k, bits);
    case operand_spread::duplicated: return {{cols(16, 1)}, {rows(16, 1), copies(info.wave_size / 16)}};
    case operand_spread::halves_by_8_bytes:  // In a sparse A, 8 bytes face 16 of B.
      return wmma_operand(height, k, bits, 64 / bits * k / stored_k(info), info.wave_size);
    case operand_spread::halves_by_8_elements:
      return wmma_operand(height, k, bits, bits < 8 ? 32 : info.selects_format ? 16 : 8, info.wave_size);
    case operand_spread::four_lanes_a_row: return four_lanes_a_row(height, k, bits);
    case operand_spread::none: break;
  }
  return {};
}

MFMAFRAG_CONSTEXPR layout a_layout_of(const instruction_info& info) {
  return input_layout(info, info.m, stored_k(info), bits_of(info.a));
}

MFMAFRAG_CONSTEXPR layout b_layout_of(const instruction_info& info) {
  return input_layout(info, info.n, info.k, bits_of(info.b)).transposed();
}

MFMAFRAG_CONSTEXPR layout d_layout_of(const instruction_info& info) {
  const int groups = info.wave_size / 16;
  switch (family_of(info.first).spread) {
    case operand_spread::one_run_a_lane: return mfma_output(info);
    case operand_spread::duplicated:  // A 16-bit result has a register to itself.
      return {{copies(32 / bits_of(info.d)), rows(16 / groups, groups)}, {cols(16, 1), rows(groups, 1)}};
    case operand_spread::halves_by_8_bytes:
    case operand_spread::halves_by_8_elements: return wmma_operand(16, info.m, 32, 8, info.wave_size).transposed();
    case operand_spread::four_lanes_a_row: return {{cols(2, 1), rows(2, 8)}, {cols(4, 2), rows(8, 1)}};
    case operand_spread::none: break;
  }
  return {};
}

MFMAFRAG_CONSTEXPR bool duplicates_inputs(const instruction_info& info) {
  return family_of(info.first).spread == operand_spread::duplicated;
}

MFMAFRAG_CONSTEXPR operand_layouts layouts_of(const instruction_info& info) {
  return {a_layout_of(info), b_layout_of(info), d_layout_of(info)};
}

}  // namespace detail
}  // namespace mfmafrag
