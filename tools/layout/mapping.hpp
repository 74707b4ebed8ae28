// Which lanes and slots hold a matrix: an instruction's operand under its modifiers, or a fragment.
#pragma once

#include "names.hpp"

namespace explorer {

using detail::axis;
using detail::coordinate;

struct place {
  int wave;
  int lane;
  int slot;
  coordinate at;
};

struct mapping {
  std::string name;  ///< A, B, C, D, index, a_scale or b_scale.
  std::string note;  ///< What a reader must know beyond the table.
  std::string format;
  int bits = 0;  ///< Of an element.
  int rows = 0;
  int cols = 0;
  int blocks = 1;
  char register_letter = 0;  ///< None for a fragment, whose slots are x[i].

  detail::layout map;
  detail::operand_filter used;  ///< Those of the map's slots and lanes that count.
  detail::digits shared;        ///< Under a broadcast, the further elements that each slot stands for.
  int rotation = 0;             ///< How many lanes further on each element is read.

  [[nodiscard]] int slots() const { return map.element.size(); }
  [[nodiscard]] int lanes() const { return map.lane.size(); }
  [[nodiscard]] int waves() const { return map.wave.size(); }
  [[nodiscard]] int registers() const { return detail::divide_up(slots() * bits, 32); }
  [[nodiscard]] int first_register(int slot) const { return slot * bits / 32; }
  [[nodiscard]] int last_register(int slot) const { return ((slot + 1) * bits - 1) / 32; }
  [[nodiscard]] bool is_padding(coordinate at) const { return at.row >= rows || at.col >= cols; }

  /// `v1`, `v1[31:16]`, `v0+v1` for a double, `v0[31:30]+v1[3:0]` for six bits that straddle, or `x[3]`.
  [[nodiscard]] std::string slot_name(int slot) const {
    if (register_letter == 0) return "x[" + to_string(slot) + "]";
    strings parts;
    for (int word = first_register(slot); word <= last_register(slot); ++word) {
      const int low = std::max(slot * bits - 32 * word, 0), high = std::min((slot + 1) * bits - 32 * word, 32);
      parts.push_back(register_letter + to_string(word) +
                      (high - low == 32 ? "" : "[" + to_string(high - 1) + ":" + to_string(low) + "]"));
    }
    return join(parts, "+");
  }

  [[nodiscard]] std::string element_name(coordinate at) const {
    if (is_padding(at)) return "padding";
    return name + "[" + to_string(at.row) + "][" + to_string(at.col) + "]" +
           (blocks > 1 ? " of block " + to_string(at.block) : "");
  }

  [[nodiscard]] std::string summary() const {
    return (blocks > 1 ? to_string(blocks) + " blocks of " : "") + to_string(rows) + "x" + to_string(cols) + " " +
           format + ", " + (register_letter == 0 ? counted(slots(), "element") : counted(registers(), "register")) +
           " a lane";
  }
};

/// A mapping, with every element's places as the library lists them.
struct placed_matrix : mapping {
  std::vector<place> places;
};

/// Folds the lanes that CBSZ and BLGP redirect into the digits. A bit of the lane's number that has no say in
/// which lane is read is being broadcast; if there is none, the lanes can only have been rotated.
inline void redirect_lanes(mapping& matrix, const catalogue_entry& entry, operand which, const modifiers& with) {
  const auto source = [&](int lane) { return detail::source_lane(entry.info, which, with, lane); };
  detail::digits lane;
  for (int mask = 1; mask < entry.info.wave_size; mask *= 2) {
    const bool broadcast = source(mask) == source(0);
    lane.append(broadcast ? detail::copies(2) : matrix.map.lane.bit(mask));
    if (!broadcast) continue;
    matrix.shared.append(matrix.map.lane.bit(mask));
    matrix.used.lanes.mask |= mask;
  }
  matrix.map.lane = lane;
  (matrix.shared.size() > 1 ? matrix.used.lanes.value : matrix.rotation) += source(0);
}

inline std::string note_on(const mapping& matrix, const mfmafrag::instruction_info& info, operand which) {
  if (which == operand::a && info.sparse) {
    return "Only the kept values: A[row][col] is in column 4 * (col / 2) + index[row][col] of the dense "
           "matrix.";
  }
  if (which == operand::index) return "Each kept value's column in its group of four; of a pair, the lower first.";
  if (which > operand::index) {
    return "Each scales " + to_string(info.scale_block) + " values along K by 2^(scale - 127).";
  }
  const int copies = matrix.used.lanes.mask == 0 ? matrix.map.lane.size(axis::none) : 1;
  return copies > 1 ? "Each element is in " + to_string(copies) + " lanes, which must agree." : "";
}

inline mapping mapping_of(const catalogue_entry& entry, operand which, const modifiers& with = {}) {
  const mfmafrag::operand_shape shape = shape_of(entry, which);
  mapping matrix;
  matrix.name = name_of(which);
  matrix.format = which < operand::index ? name_of(shape.format) : which == operand::index ? "u2" : "e8m0";
  matrix.bits = shape.bits;
  matrix.rows = shape.rows;
  matrix.cols = shape.cols;
  matrix.blocks = entry.info.blocks;
  matrix.register_letter = detail::is_nvidia(entry.gpu.isa) ? 'r' : 'v';
  matrix.map = detail::operand_layout(entry.info, which);
  matrix.used = detail::used_part(entry.info, which, with);
  redirect_lanes(matrix, entry, which, with);
  matrix.note = note_on(matrix, entry.info, which);
  return matrix;
}

inline placed_matrix placed_operand(const catalogue_entry& entry, operand which, const modifiers& with) {
  placed_matrix matrix = {mapping_of(entry, which, with), {}};
  for (const mfmafrag::element_place& each : places_of(entry, which, with)) {
    matrix.places.push_back({0, each.lane, each.slot, {each.row, each.col, each.block}});
  }
  return matrix;
}

}  // namespace explorer
