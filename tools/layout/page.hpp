// The web page: the files in page/, and the catalogue and the fragments as the data that they draw.
#pragma once

#include <utility>

#include "kernel.hpp"
#include "page_fragments.hpp"

namespace explorer {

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

/// The types under which `list --type` finds an instruction.
inline strings inputs_of(const mfmafrag::instruction_info& info) {
  strings names;
  for (const auto& [format, types] : format_types) {
    if (takes_input(info, format)) names.emplace_back(name_of(format));
  }
  return names;
}

inline json page_entry(const catalogue_entry& entry, json_pool& pool) {
  json result = {{"name", short_name_of(entry)},
                 {"formats", {{"a_format", name_of(entry.info.a)}, {"b_format", name_of(entry.info.b)}}},
                 {"facts", facts_of(entry)},
                 {"kind", kind_of(entry.info)},
                 {"text", searched_text(entry)},
                 {"result", name_of(entry.info.d)},
                 {"inputs", inputs_of(entry.info)},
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

/// Targets of one family have the same instructions and layouts, so the page holds those once.
inline void add_targets(json& data, json_pool& pool) {
  fragment_tables fragments(pool);
  data["fragment_options"] = fragments.options();
  std::map<std::pair<mfmafrag::instruction_set, int>, std::size_t> families;
  for (target gpu : all_targets()) {
    const auto [number, is_new] = families.emplace(std::pair(gpu.isa, gpu.wave_size), families.size());
    data["targets"].push_back(
        {{"name", gpu.name}, {"aliases", aliases_of(gpu)}, {"family", number->second}, {"kernel", target_values(gpu)}});
    if (!is_new) continue;
    json family;
    for (const int size : wave_sizes_of(gpu)) {
      gpu.wave_size = size;
      json& entries = family["by_wave_size"][to_string(size)] = json::array();
      for (const catalogue_entry& entry : instructions_of(gpu)) entries.push_back(page_entry(entry, pool));
      family["fragments"][to_string(size)] = fragments.of(gpu);
    }
    data["families"].push_back(std::move(family));
  }
  for (const target& gpu : representative_targets()) data["representatives"].push_back(gpu.name);
}

inline json page_data(const std::string& manual) {
  json data = {{"manual", manual}, {"kernel_template", embedded::kernel_hip_in}};
  json_pool pool;
  add_targets(data, pool);
  for (const auto& field : mfmafrag::modifier_fields) {
    data["modifiers"].push_back({{"name", field.name},
                                 {"flag", flag_of(field)},
                                 {"meaning", meaning_of(field)},
                                 {"is_switch", field.flag != nullptr}});
  }
  data["brands"] = brands;
  for (const auto& [spelling, named] : target_spellings()) data["target_spellings"].push_back({spelling, named.name});
  for (const auto& [phrase, terms] : search_vocabulary()) {
    data["vocabulary"].push_back(
        {phrase, {{"targets", terms.targets}, {"formats", terms.formats}, {"words", terms.words}}});
  }
  data["pool"] = pool.items();
  return data;
}

inline std::string web_page(const std::string& manual) {
  return expand(embedded::page_index_html,
                {{"style", embedded::page_style_css},
                 {"data", replaced(page_data(manual).dump(), "<", "\\u003c")},  // Nothing in it may end its element.
                 {"script", embedded::page_script}});
}

}  // namespace explorer
