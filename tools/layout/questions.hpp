// Single questions: where an element is, what a lane holds, and how a fragment is loaded and stored.
#pragma once

#include "reports.hpp"

namespace explorer {

/// `element` is written as A[3][5] or A[3,5].
inline report where_is(const subject& shown, const std::string& element, int block) {
  const strings parts = split(replaced(replaced(replaced(element, " ", ""), "]", ""), ",", "["), '[');
  if (parts.size() != 3) throw std::invalid_argument("an element is written A[row][col], not '" + element + "'");
  const placed_matrix& matrix = shown.matrix_named(parts[0]);
  const coordinate at = {parse_number(matrix.name + "'s row", parts[1], 0, matrix.rows - 1),
                         parse_number(matrix.name + "'s column", parts[2], 0, matrix.cols - 1), block};
  check_range("the block", block, 0, matrix.blocks - 1);
  json records;
  for (const place& each : matrix.places) {
    if (each.at == at) records.push_back(record_of(matrix, each));
  }
  return report_of(shown.title, records, table_about(matrix, "").notes);
}

/// Whether `name` is the slot's own name, or that of a register which it lies in.
inline bool is_named(const mapping& matrix, int slot, const std::string& name) {
  const std::string wanted = lower_case(name);
  if (wanted == matrix.slot_name(slot)) return true;
  if (matrix.register_letter == 0) return wanted == "x" + to_string(slot);
  return wanted == matrix.register_letter + to_string(matrix.first_register(slot)) ||
         wanted == matrix.register_letter + to_string(matrix.last_register(slot));
}

/// All of the lane's slots, or those in one register. A slot that is not used has no element.
inline report what_is_in(const subject& shown, const std::string& operand_name, int wave, int lane,
                         const std::string& register_name) {
  const placed_matrix& matrix = shown.matrix_named(operand_name);
  check_range("the wave", wave, 0, matrix.waves() - 1);
  check_range("the lane", lane, 0, matrix.lanes() - 1);
  json records;
  for (int slot = 0; slot < matrix.slots(); ++slot) {
    if (!register_name.empty() && !is_named(matrix, slot, register_name)) continue;
    strings elements;
    for (const place& each : matrix.places) {
      if (each.wave == wave && each.lane == lane && each.slot == slot) elements.push_back(matrix.element_name(each.at));
    }
    records.push_back({{"lane", lane}, {"slot", slot}, {"held_in", matrix.slot_name(slot)}, {"elements", elements}});
  }
  if (records.empty()) {
    throw std::invalid_argument(matrix.name + " goes from " + matrix.slot_name(0) + " to " +
                                matrix.slot_name(matrix.slots() - 1) + ", and has no '" + register_name + "'");
  }
  return report_of(shown.title, records, table_about(matrix, "").notes);
}

/// The runs that a lane addresses in its first few accesses.
inline strings first_accesses(const mapping& matrix, const detail::access_plan& plan, bool col_major, int lane) {
  constexpr std::size_t most = 4;
  strings runs;
  for (int slot = 0; slot < plan.addresses.element.size(); slot += plan.width) {
    if (runs.size() == most) {
      runs.emplace_back("...");
      break;
    }
    const coordinate at = plan.addresses.locate(slot, lane);
    const std::string line = span(at.row, 1), run = span(at.col, plan.width);
    runs.push_back(matrix.name + (col_major ? run + line : line + run));
  }
  return runs;
}

inline std::string name_of(detail::access kind) {
  return strings{"plain", "ldmatrix", "transposing"}[static_cast<int>(kind)];
}

inline report accesses(const subject& shown, int lane) {
  if (shown.entry) throw std::invalid_argument("access takes a fragment<...>; an instruction touches no memory");
  const placed_matrix& matrix = shown.matrices.front();
  check_range("the lane", lane, 0, matrix.lanes() - 1);
  json records;
  for (const bool col_major : {false, true}) {
    for (const auto& [name, plan] : memory_operations(shown.gpu, matrix, col_major)) {
      records.push_back({{"memory", col_major ? "col_major" : "row_major"},
                         {"call", name},
                         {"kind", name_of(plan.kind)},
                         {"accesses", plan.addresses.element.size() / plan.width},
                         {"bytes", plan.width * matrix.bits / 8},
                         {"wave_run", contiguous_across_lanes(plan) * matrix.bits / 8},
                         {"addressed", first_accesses(matrix, plan, col_major, lane)}});
    }
  }
  strings notes = table_about(matrix, "").notes;
  notes.emplace_back("A lane makes so many accesses of so many bytes. In one access the wave touches runs of");
  notes.push_back("`wave run` adjacent bytes. The last column is what lane " + to_string(lane) + " addresses.");
  return report_of(shown.title, records, notes);
}

}  // namespace explorer
