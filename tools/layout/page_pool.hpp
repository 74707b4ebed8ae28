// Layouts in the form that the web page reads.
#pragma once

#include "reports.hpp"

namespace explorer {

/// Many instructions and fragments have a part in common, so the page holds each once and refers to it by number.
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
  view["digits"] = {{"slot", as_json(matrix.map.element)},
                    {"lane", as_json(matrix.map.lane)},
                    {"wave", as_json(matrix.map.wave)},
                    {"shared", as_json(matrix.shared)}};
  view["used_slots"] = {matrix.used.slots.mask, matrix.used.slots.value};
  view["used_lanes"] = {matrix.used.lanes.mask, matrix.used.lanes.value};
  view["rotation"] = matrix.rotation;
  return view;
}

}  // namespace explorer
