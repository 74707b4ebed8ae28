// The web page: the files in page/, and the catalogue as the data that they draw.
#pragma once

#include <utility>

#include "kernel.hpp"
#include "reports.hpp"

namespace explorer {

/// Many instructions have an operand in common, so the page holds each once and refers to it by number.
class json_pool {
 public:
  std::size_t number_of(json item) {
    const auto [found, is_new] = numbers_.emplace(item.dump(), items_.size());
    if (is_new) items_.push_back(std::move(item));
    return found->second;
  }
  [[nodiscard]] const json& items() const { return items_; }

 private:
  std::map<std::string, std::size_t> numbers_;
  json items_ = json::array();
};

inline json as_json(const detail::digits& digits) {
  json list = json::array();
  for (const detail::digit& digit : digits) {
    list.push_back({digit.extent, digit.along == axis::none ? "" : name_of(digit.along), digit.stride});
  }
  return list;
}

inline json view_of(const mapping& matrix, json_pool& pool) {
  strings slot_names;
  for (int slot = 0; slot < matrix.slots(); ++slot) slot_names.push_back(matrix.slot_name(slot));
  json view = description_of(matrix);
  view["summary"] = matrix.summary();
  view["slot_names"] = pool.number_of(slot_names);
  view["digits"] = {
      {"slot", as_json(matrix.map.element)}, {"lane", as_json(matrix.map.lane)}, {"shared", as_json(matrix.shared)}};
  view["used_slots"] = {matrix.used.slots.mask, matrix.used.slots.value};
  view["used_lanes"] = {matrix.used.lanes.mask, matrix.used.lanes.value};
  view["rotation"] = matrix.rotation;
  return view;
}

inline bool is_legal(const catalogue_entry& entry, const modifiers& with) {
  try {
    check_modifiers(entry, with);
    return true;
  } catch (const std::invalid_argument&) {
    return false;
  }
}

/// Whether a modifier can move an operand's elements, as seen by lowering it from its highest value.
inline bool moves(const catalogue_entry& entry, const mfmafrag::modifier_field& field, operand which) {
  if (field.get(entry.highest) == 0) return false;
  modifiers lowered = entry.highest;
  field.set(lowered, 0);
  const auto formulas = [&](const modifiers& with) {
    return lines_of(formulas_to_place(mapping_of(entry, which, with)));
  };
  return formulas(lowered) != formulas(entry.highest);
}

/// An operand's view under each legal choice of the modifiers that move it, keyed by their values.
inline json views_of(const catalogue_entry& entry, operand which, json_pool& pool) {
  strings names;
  std::vector<std::pair<strings, modifiers>> choices(1);
  for (const auto& field : mfmafrag::modifier_fields) {
    if (!moves(entry, field, which)) continue;
    names.emplace_back(field.name);
    for (auto [key, with] : std::exchange(choices, {})) {
      key.emplace_back();
      for (int value = 0; value <= field.get(entry.highest); ++value) {
        key.back() = to_string(value);
        field.set(with, value);
        if (is_legal(entry, with)) choices.emplace_back(key, with);
      }
    }
  }
  json views;
  for (const auto& [key, with] : choices) {
    views[join(key, ",")] = pool.number_of(view_of(mapping_of(entry, which, with), pool));
  }
  return {{"modifiers", names}, {"views", views}};
}

inline json page_entry(const catalogue_entry& entry, json_pool& pool) {
  json result = {{"name", short_name_of(entry)},
                 {"formats", {{"a_format", name_of(entry.info.a)}, {"b_format", name_of(entry.info.b)}}},
                 {"facts", facts_of(entry)},
                 {"highest", json::object()},
                 {"kernel", instruction_values(entry)}};
  for (const auto& field : mfmafrag::modifier_fields) {
    if (field.get(entry.highest) > 0) result["highest"][field.name] = field.get(entry.highest);
  }
  for (const operand which : operands_of(entry)) {
    result["operands"].push_back(pool.number_of(views_of(entry, which, pool)));
  }
  return result;
}

inline json page_data() {
  json data = {{"kernel_template", embedded::kernel_hip_in}};
  json_pool pool;
  for (const auto& field : mfmafrag::modifier_fields) {
    data["modifiers"].push_back({{"name", field.name},
                                 {"flag", flag_of(field)},
                                 {"meaning", meaning_of(field)},
                                 {"is_switch", field.flag != nullptr}});
  }
  for (target gpu : representative_targets()) {
    json family = {{"name", gpu.name}, {"aliases", aliases_of(gpu)}};
    for (const int size : wave_sizes_of(gpu)) {
      gpu.wave_size = size;
      json& entries = family["by_wave_size"][to_string(size)];
      for (const catalogue_entry& entry : instructions_of(gpu)) entries.push_back(page_entry(entry, pool));
    }
    data["targets"].push_back(std::move(family));
  }
  data["pool"] = pool.items();
  return data;
}

inline std::string web_page() {
  return expand(embedded::page_index_html,
                {{"style", embedded::page_style_css},
                 {"data", replaced(page_data().dump(), "<", "\\u003c")},  // Nothing in it may end its element.
                 {"script", join({embedded::page_model_js, embedded::page_drawing_js, embedded::page_app_js}, "\n")}});
}

}  // namespace explorer
