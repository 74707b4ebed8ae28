// Every operand of an instruction, indices and scales included, and what modifiers do to them.
#pragma once

#include "instruction.hpp"

namespace mfmafrag {

/// An operand of an instruction. Each is a matrix, or one for each block.
enum class operand {
  a,        ///< m x k; if sparse, the m x k/2 values that are kept.
  b,        ///< k x n.
  c,        ///< m x n.
  d,        ///< m x n.
  index,    ///< m x k/2: for each value of a sparse A, its column within the group of four, in two bits.
  a_scale,  ///< m x k/scale_block exponents, biased by 127.
  b_scale,  ///< k/scale_block x n.
};

/// Whether the instruction has the operand.
/// @param info   An instruction's `info`.
/// @param which  Such as `operand::index`.
MFMAFRAG_CONSTEXPR bool has_operand(const instruction_info& info, operand which) {
  return which == operand::index ? info.sparse : which < operand::index || info.scale_block != 0;
}

namespace detail {

/// Indices and scales have no number format.
MFMAFRAG_CONSTEXPR number_format operand_format(const instruction_info& info, operand which) {
  const number_format formats[] = {info.a, info.b, info.c, info.d};
  return which < operand::index ? formats[static_cast<int>(which)] : number_format::none;
}

MFMAFRAG_CONSTEXPR int operand_bits(const instruction_info& info, operand which) {
  return which < operand::index ? bits_of(operand_format(info, which)) : which == operand::index ? 2 : 8;
}

/// On AMD a lane has the indices of its own values, and room for further sets. On NVIDIA one, two or four of
/// the lanes that share a row have them, and the others have further sets. Sets are the digit along nothing.
MFMAFRAG_CONSTEXPR layout index_layout(const instruction_info& info) {
  const int k = stored_k(info);
  if (!is_nvidia(info.first)) {
    layout map = a_layout_of(info);
    map.element.append(copies(16 / map.element.size()));
    return map;
  }
  if (bits_of(info.a) == 16) return {{cols(8, 1), rows(2, 8)}, {cols(k / 8, 8), copies(32 / k), rows(8, 1)}};
  return {{cols(16, 1)}, {rows(2, 8), cols(k / 16, 16), copies(32 / k), rows(8, 1)}};
}

/// The scales of `height` rows of A, or, once transposed, columns of B. An MFMA has a set in each byte of
/// the register, and a WMMA in each half of the wave.
MFMAFRAG_CONSTEXPR layout scale_layout(const instruction_info& info, int height) {
  const int count = info.k / info.scale_block;
  if (is_mfma(info.first)) return {{copies(4)}, {rows(height, 1), cols(count, 1)}};
  return {{cols(count, 1)}, {rows(height, 1), copies(32 / height)}};
}

/// The instruction must have the operand.
MFMAFRAG_CONSTEXPR layout operand_layout(const instruction_info& info, operand which) {
  switch (which) {
    case operand::a: return a_layout_of(info);
    case operand::b: return b_layout_of(info);
    case operand::index: return index_layout(info);
    case operand::a_scale: return scale_layout(info, info.m);
    case operand::b_scale: return scale_layout(info, info.n).transposed();
    default: return d_layout_of(info);
  }
}

MFMAFRAG_CONSTEXPR int operand_registers(const instruction_info& info, operand which) {
  return operand_layout(info, which).element.size() * operand_bits(info, which) / 32;
}

MFMAFRAG_CONSTEXPR bool has_sets_in_lanes(const instruction_info& info) {
  return is_nvidia(info.first) || (info.scale_block != 0 && !is_mfma(info.first));
}

/// How many sets of indices or scales the operand has room for.
MFMAFRAG_CONSTEXPR int set_count(const instruction_info& info, operand which) {
  if (!has_operand(info, which)) return 1;
  const layout map = operand_layout(info, which);
  return (has_sets_in_lanes(info) ? map.lane : map.element).size(axis::none);
}

/// The indices whose bits under `mask` equal `value`.
struct index_filter {
  int mask = 0;
  int value = 0;

  [[nodiscard]] MFMAFRAG_CONSTEXPR bool passes(int index) const { return (index & mask) == value; }
};

struct operand_filter {
  index_filter slots;
  index_filter lanes;
};

/// The slots and lanes that the instruction uses, before `source_lane` redirects it. gfx11 needs every copy
/// of A and B; of any other copies the modifiers choose one.
MFMAFRAG_CONSTEXPR operand_filter used_part(const instruction_info& info, operand which, const modifiers& with) {
  if (which <= operand::b && duplicates_inputs(info)) return {};
  const int half = with.opsel ? 1 : 0;
  const int chosen_copy[] = {0, 0, half, half, with.index_set, with.a_scale_set, with.b_scale_set};
  const layout map = operand_layout(info, which);
  operand_filter used = {{map.element.mask_of(axis::none), 0}, {map.lane.mask_of(axis::none), 0}};
  index_filter& chosen = has_sets_in_lanes(info) ? used.lanes : used.slots;
  chosen.value = chosen_copy[static_cast<int>(which)] * even_part(chosen.mask);
  return used;
}

/// The lane that an MFMA reads in place of `lane`.
MFMAFRAG_CONSTEXPR int source_lane(const instruction_info& info, operand which, const modifiers& with, int lane) {
  if (which == operand::a) return lane + (with.abid - lane / info.m % (1 << with.cbsz)) * info.m;
  if (which != operand::b || with.blgp == 0) return lane;
  if (with.blgp <= 2) return lane % 32 + 32 * (with.blgp - 1);
  return with.blgp == 3 ? (lane + 16) % 64 : lane % 16 + 16 * (with.blgp - 4);
}

/// gfx11 and gfx12 have modifiers that negate, but their builtins take none.
MFMAFRAG_CONSTEXPR bool negates_in_software(const instruction_info& info) {
  return family_of(info.first).modifiers == modifier_rules::software_negation;
}

}  // namespace detail

/// The highest legal value of each modifier, on a target that has the instruction. The lowest is 0 or false.
/// `abid` must also be below 2^`cbsz`.
///
/// @param info  An instruction's `info`.
/// @param isa   The target's `isa`.
MFMAFRAG_CONSTEXPR modifiers highest_modifiers(const instruction_info& info, instruction_set isa) {
  using rules = detail::modifier_rules;
  const rules taken = detail::family_of(isa).modifiers;
  modifiers highest;
  highest.a_unsigned = highest.b_unsigned = highest.clamp = info.selects_sign;
  highest.index_set = detail::set_count(info, operand::index) - 1;
  highest.a_scale_set = detail::set_count(info, operand::a_scale) - 1;
  highest.b_scale_set = detail::set_count(info, operand::b_scale) - 1;
  if (info.a == number_format::f64) {
    highest.negate_a = highest.negate_b = highest.negate_c = taken == rules::mfma_negating;
  } else if (detail::is_mfma(isa)) {
    while (1 << highest.cbsz < info.blocks) ++highest.cbsz;
    highest.abid = info.blocks - 1;
    const bool permutes = taken == rules::mfma_permuting || info.blocks > 1 || info.a == number_format::f32;
    highest.blgp = permutes ? 7 : 0;
  } else if (taken == rules::c_only) {
    highest.negate_c = highest.absolute_c = !info.selects_sign;
  } else if (detail::negates_in_software(info) && bits_of(info.a) == 16) {
    highest.negate_a = highest.negate_b = true;
    highest.negate_c = highest.absolute_c = !info.sparse;
    highest.opsel = highest.tied = detail::duplicates_inputs(info) && bits_of(info.d) == 16;
  }
  return highest;
}

}  // namespace mfmafrag
