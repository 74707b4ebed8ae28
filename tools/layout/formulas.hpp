// A mapping as integer expressions, valid in C: a term for each of its digits.
#pragma once

#include "mapping.hpp"

namespace explorer {

struct formula {
  std::string name;
  std::string expression;
};

/// One of the numbers that name a place.
struct place_index {
  std::string name;
  std::string expression;
  detail::digits digits;
  detail::index_filter used;
};

inline std::vector<place_index> indices_of(const mapping& matrix) {
  const std::string unrotated =
      "(lane + " + to_string(matrix.lanes() - matrix.rotation) + ") % " + to_string(matrix.lanes());
  return {{"wave", "wave", matrix.map.wave, {}},
          {"lane", matrix.rotation == 0 ? "lane" : unrotated, matrix.map.lane, matrix.used.lanes},
          {"slot", "slot", matrix.map.element, matrix.used.slots}};
}

/// `factor` times the digit of `value` that starts at `unit` and has `extent` values. `value` is below
/// `range`.
inline std::string term(const std::string& value, int range, int unit, int extent, int factor = 1) {
  const std::string digit =
      value + (unit > 1 ? " / " + to_string(unit) : "") + (unit * extent < range ? " % " + to_string(extent) : "");
  if (factor == 1) return digit;
  return to_string(factor) + " * " + (contains(digit, " ") ? "(" + digit + ")" : digit);
}

inline std::string sum(const strings& terms) { return terms.empty() ? "0" : join(terms, " + "); }

inline std::string name_of(axis along) { return along == axis::row ? "row" : along == axis::col ? "col" : "block"; }

/// The row, column or block that a slot of a lane holds.
inline std::string coordinate_formula(const mapping& matrix, axis along) {
  std::vector<place_index> indices = indices_of(matrix);
  indices.push_back({"any", "any", matrix.shared, {}});
  std::map<int, std::string> by_stride;
  for (const place_index& index : indices) {
    int weight = 1;
    for (const detail::digit& digit : index.digits) {
      if (digit.along == along) {
        by_stride[digit.stride] = term(index.expression, index.digits.size(), weight, digit.extent, digit.stride);
      }
      weight *= digit.extent;
    }
  }
  strings terms;
  for (const auto& [stride, text] : by_stride) terms.push_back(text);
  return sum(terms);
}

/// The wave, lane or slot that holds an element.
inline std::string index_formula(const mapping& matrix, const place_index& index) {
  strings terms;
  int weight = 1, copy_unit = 1;
  for (const detail::digit& digit : index.digits) {
    if (digit.along != axis::none) {
      const int range = matrix.map.extent(digit.along) * matrix.shared.size(digit.along);
      terms.push_back(term(name_of(digit.along), range, digit.stride, digit.extent, weight));
    } else if (index.used.mask == 0) {
      terms.push_back(term("any", index.digits.size(axis::none), copy_unit, digit.extent, weight));
      copy_unit *= digit.extent;
    }
    weight *= digit.extent;
  }
  if (index.used.value != 0) terms.push_back(to_string(index.used.value));
  if (index.name != "lane" || matrix.rotation == 0) return sum(terms);
  return "(" + sum(terms) + " + " + to_string(matrix.rotation) + ") % " + to_string(matrix.lanes());
}

inline formula any_below(int count) { return {"any", "0 to " + to_string(count - 1)}; }

/// From `row`, `col` and `block` to a place. `any` runs over an element's copies.
inline std::vector<formula> formulas_to_place(const mapping& matrix) {
  std::vector<formula> formulas;
  for (const place_index& index : indices_of(matrix)) {
    if (index.name == "wave" && matrix.waves() == 1) continue;
    const int copies = index.used.mask == 0 ? index.digits.size(axis::none) : 1;
    if (copies > 1) formulas.push_back(any_below(copies));
    formulas.push_back({index.name, index_formula(matrix, index)});
  }
  if (matrix.register_letter == 0) return formulas;
  const int bits = matrix.bits, slots = matrix.slots();
  if (bits % 32 == 0) {
    formulas.push_back({"register", term("slot", slots, 1, slots, bits / 32)});
  } else if (32 % bits == 0) {
    formulas.push_back({"register", term("slot", slots, 32 / bits, slots)});
    formulas.push_back({"bit", term("slot", slots, 1, 32 / bits, bits)});
  } else {
    formulas.push_back({"register", to_string(bits) + " * slot / 32"});
    formulas.push_back({"bit", to_string(bits) + " * slot % 32"});
  }
  return formulas;
}

/// From `wave`, `lane` and `slot` to an element. `any` runs over the elements that share a place.
inline std::vector<formula> formulas_to_element(const mapping& matrix) {
  strings conditions;
  for (const place_index& index : indices_of(matrix)) {
    if (index.used.mask == 0) continue;
    const int unit = detail::even_part(index.used.mask);
    conditions.push_back(term(index.name, index.digits.size(), unit, index.used.mask / unit + 1) +
                         " == " + to_string(index.used.value / unit));
  }
  std::vector<formula> formulas;
  if (!conditions.empty()) formulas.push_back({"used", join(conditions, " && ")});
  if (matrix.shared.size() > 1) formulas.push_back(any_below(matrix.shared.size()));
  for (const axis along : {axis::row, axis::col, axis::block}) {
    if (along != axis::block || matrix.blocks > 1) {
      formulas.push_back({name_of(along), coordinate_formula(matrix, along)});
    }
  }
  return formulas;
}

inline strings lines_of(const std::vector<formula>& formulas) {
  strings lines;
  for (const formula& each : formulas) lines.push_back(each.name + " = " + each.expression);
  return lines;
}

}  // namespace explorer
