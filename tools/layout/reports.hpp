// What each command answers, as JSON and as tables.
#pragma once

#include <nlohmann/json.hpp>

#include "formulas.hpp"
#include "fragment.hpp"
#include "search.hpp"
#include "table.hpp"

namespace explorer {

using json = nlohmann::ordered_json;

struct report {
  json data;
  std::vector<table> tables;
};

/// What a command is about: an instruction under its modifiers, or a fragment.
struct subject {
  std::string title;
  target gpu;
  std::optional<catalogue_entry> entry;
  std::vector<placed_matrix> matrices;

  /// A fragment's one matrix needs no name, and an accumulator answers to C as well.
  [[nodiscard]] const placed_matrix& matrix_named(const std::string& name) const {
    const std::string wanted = simplified(name);
    strings known;
    for (const placed_matrix& matrix : matrices) {
      const bool implied = !entry && (wanted.empty() || (wanted == "c" && matrix.name == "D"));
      if (implied || simplified(matrix.name) == wanted) return matrix;
      known.push_back(matrix.name);
    }
    throw std::invalid_argument(title + " has the operands " + join(known, ", ") +
                                (name.empty() ? "; name one" : ", and no '" + name + "'"));
  }
};

/// `[3]` or `[4..7]`.
inline std::string span(int first, int count) {
  return "[" + to_string(first) + (count > 1 ? ".." + to_string(first + count - 1) : "") + "]";
}

inline std::string text_of(const json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_null()) return "unknown";
  if (value.is_boolean()) return value.get<bool>() ? "yes" : "no";
  if (!value.is_array()) return value.dump();
  strings parts;
  for (const json& item : value) parts.push_back(text_of(item));
  return parts.empty() ? "-" : join(parts, ", ");
}

/// A row for each of the records, of which there must be some.
inline report report_of(const std::string& title, const json& records, const strings& notes = {}) {
  table result = {title, notes, {{}}};
  for (const auto& field : records.front().items()) result.rows[0].push_back({replaced(field.key(), "_", " ")});
  for (const json& record : records) {
    result.rows.emplace_back();
    for (const json& value : record) result.rows.back().push_back({text_of(value)});
  }
  return {records, {result}};
}

inline json known_or_null(std::optional<int> value) { return value ? json(*value) : json(); }

inline std::string shape_name(const mfmafrag::instruction_info& info) {
  return to_string(info.m) + "x" + to_string(info.n) + "x" + to_string(info.k);
}

inline json operations_per_cycle(const catalogue_entry& entry) {
  return entry.cycles ? json(entry.operations / *entry.cycles) : json();
}

inline report list_targets() {
  json records;
  for (const target& gpu : all_targets()) {
    records.push_back({{"target", gpu.name},
                       {"wave_sizes", wave_sizes_of(gpu)},
                       {"instructions", instructions_of(gpu).size()},
                       {"other_names", aliases_of(gpu)}});
  }
  return report_of("Targets", records);
}

inline report list_instructions(const std::vector<target>& targets, const std::string& input_type,
                                const std::string& result_type, const search_terms& search) {
  json records, further;
  strings names;
  for (const target& gpu : targets) {
    for (const catalogue_entry& entry : instructions_of(gpu)) {
      const mfmafrag::instruction_info& info = entry.info;
      if (!input_type.empty() && !takes_input(info, parse_format(input_type))) continue;
      if (!result_type.empty() && info.d != parse_format(result_type)) continue;
      names.push_back(short_name_of(entry));
      if (!matches(entry, search)) continue;
      records.push_back({{"target", gpu.name},
                         {"instruction", short_name_of(entry)},
                         {"MxNxK", shape_name(info)},
                         {"blocks", info.blocks},
                         {"A", name_of(info.a)},
                         {"B", name_of(info.b)},
                         {"D", name_of(info.d)},
                         {"sparse", info.sparse},
                         {"cycles", known_or_null(entry.cycles)},
                         {"operations_per_cycle", operations_per_cycle(entry)}});
      further.push_back({{"wave_size", info.wave_size}, {"type", "mfmafrag::" + entry.type}});
    }
  }
  if (records.empty()) {
    const std::string words = join(search.words, " ");
    throw std::invalid_argument("no instruction matches" +
                                (names.empty() || words.empty() ? "" : "; nearest: " + nearest(words, names)));
  }
  report result = report_of("Instructions", records);
  for (std::size_t i = 0; i < further.size(); ++i) result.data[i].update(further[i]);  // Too wide for a table.
  return result;
}

inline json facts_of(const catalogue_entry& entry) {
  const mfmafrag::instruction_info& info = entry.info;
  strings taken;
  for (const auto& field : mfmafrag::modifier_fields) {
    const int highest = field.get(entry.highest);
    if (highest > 0) taken.push_back(flag_of(field) + (field.flag != nullptr ? "" : " 0.." + to_string(highest)));
  }
  return {{"mnemonic", entry.mnemonic},
          {"builtin", *info.builtin != '\0' ? info.builtin : "none: inline PTX"},
          {"type", "mfmafrag::" + entry.type},
          {"MxNxK", shape_name(info)},
          {"blocks", info.blocks},
          {"wave_size", info.wave_size},
          {"operations", entry.operations},
          {"cycles", known_or_null(entry.cycles)},
          {"operations_per_cycle", operations_per_cycle(entry)},
          {"VALU_coexecution_cycles", known_or_null(entry.coexecution_cycles)},
          {"modifiers", taken}};
}

inline json as_json(const std::vector<formula>& formulas) {
  json object;
  for (const formula& each : formulas) object[each.name] = each.expression;
  return object;
}

inline json description_of(const mapping& matrix) {
  return {{"name", matrix.name},
          {"format", matrix.format},
          {"bits", matrix.bits},
          {"rows", matrix.rows},
          {"cols", matrix.cols},
          {"blocks", matrix.blocks},
          {"slots", matrix.slots()},
          {"registers", matrix.registers()},
          {"note", matrix.note},
          {"to_place", as_json(formulas_to_place(matrix))},
          {"to_element", as_json(formulas_to_element(matrix))}};
}

inline table table_about(const mapping& matrix, const std::string& context) {
  return {matrix.name + context + ": " + matrix.summary(), matrix.note.empty() ? strings{} : strings{matrix.note}, {}};
}

inline report show(const subject& shown) {
  report result;
  if (shown.entry) {
    result.data = facts_of(*shown.entry);
    table& facts = result.tables.emplace_back(table{shown.title, {}, {}});
    facts.add_row({"fact", "value"});
    for (const auto& fact : result.data.items()) facts.add_row({replaced(fact.key(), "_", " "), text_of(fact.value())});
  }
  for (const placed_matrix& matrix : shown.matrices) {
    result.data["operands"].push_back(description_of(matrix));
    table& formulas = result.tables.emplace_back(table_about(matrix, shown.entry ? "" : " of " + shown.title));
    formulas.add_row({"element to register", "register to element"});
    strings left = lines_of(formulas_to_place(matrix)), right = lines_of(formulas_to_element(matrix));
    left.resize(std::max(left.size(), right.size()));
    right.resize(left.size());
    for (std::size_t i = 0; i < left.size(); ++i) formulas.add_row({left[i], right[i]});
  }
  return result;
}

inline json record_of(const mapping& matrix, const place& where) {
  json record = {{"element", matrix.element_name(where.at)}, {"row", where.at.row}, {"col", where.at.col}};
  if (matrix.blocks > 1) record["block"] = where.at.block;
  if (matrix.waves() > 1) record["wave"] = where.wave;
  record["lane"] = where.lane;
  record["slot"] = where.slot;
  record["held_in"] = matrix.slot_name(where.slot);
  return record;
}

/// An empty grid of numbered rows, repeated for each block or wave if there are several.
inline void add_grid(table& grid, const std::string& group, int groups, const std::string& row_name, int rows,
                     strings headings) {
  const std::size_t cols = headings.size();
  headings.insert(headings.begin(), row_name);
  if (groups > 1) headings.insert(headings.begin(), group);
  grid.add_row(headings);
  for (int i = 0; i < groups * rows; ++i) {
    grid.add_row(groups > 1 ? strings{to_string(i / rows), to_string(i % rows)} : strings{to_string(i)});
    grid.rows.back().insert(grid.rows.back().end(), cols, {"-"});
  }
}

inline table element_to_register(const placed_matrix& matrix, const std::string& title) {
  table grid = table_about(matrix, " of " + title);
  grid.notes.emplace_back(matrix.waves() > 1 ? "A cell is wave/lane:slot." : "A cell is lane:slot.");
  strings headings;
  for (int col = 0; col < matrix.cols; ++col) headings.push_back(to_string(col));
  add_grid(grid, "block", matrix.blocks, "row", matrix.rows, headings);
  for (const place& each : matrix.places) {
    if (matrix.is_padding(each.at)) continue;
    cell& held = grid.rows[1 + each.at.block * matrix.rows + each.at.row].end()[each.at.col - matrix.cols];
    if (held.colour.empty()) {
      const std::string wave = matrix.waves() > 1 ? to_string(each.wave) + "/" : "";
      held = {wave + to_string(each.lane) + ":" + matrix.slot_name(each.slot), lane_colour(each.lane)};
    } else {  // A copy, in the same slot of another lane.
      held.text.insert(held.text.find(':'), "," + to_string(each.lane));
    }
  }
  return grid;
}

inline table register_to_element(const placed_matrix& matrix, const std::string& title) {
  table grid = table_about(matrix, " of " + title);
  grid.notes.push_back(std::string(matrix.blocks > 1 ? "A cell is row,col,block" : "A cell is row,col") +
                       "; - is not used.");
  strings headings;
  for (int slot = 0; slot < matrix.slots(); ++slot) headings.push_back(matrix.slot_name(slot));
  add_grid(grid, "wave", matrix.waves(), "lane", matrix.lanes(), headings);
  for (const place& each : matrix.places) {
    if (matrix.is_padding(each.at)) continue;
    cell& held = grid.rows[1 + each.wave * matrix.lanes() + each.lane].end()[each.slot - matrix.slots()];
    held = {(held.colour.empty() ? "" : held.text + " ") + to_string(each.at.row) + "," + to_string(each.at.col) +
                (matrix.blocks > 1 ? "," + to_string(each.at.block) : ""),
            lane_colour(each.lane)};
  }
  return grid;
}

/// One of the two views, of the named operand or of all.
inline report view(const subject& shown, const std::string& name, decltype(element_to_register) tabulate) {
  report result;
  for (const placed_matrix& matrix : shown.matrices) {
    if (!name.empty() && &matrix != &shown.matrix_named(name)) continue;
    result.tables.push_back(tabulate(matrix, shown.title));
    json description = description_of(matrix);
    json& places = description["places"];
    for (const place& each : matrix.places) places.push_back(record_of(matrix, each));
    result.data.push_back(std::move(description));
  }
  return result;
}

}  // namespace explorer
