// Fills in kernel.hip.in. What depends on the modifiers or on the target's name is kept apart, since the web page
// puts the parts together itself.
#pragma once

#include "embedded.hpp"
#include "formulas.hpp"

namespace explorer {

inline void add_operand_values(template_values& values, const catalogue_entry& entry, operand which) {
  const std::string key = lower_case(name_of(which));
  const mapping matrix = mapping_of(entry, which);
  values[key + "_summary"] = matrix.summary();
  values[key + "_note"] = matrix.note;
  for (const axis along : {axis::row, axis::col, axis::block}) {
    values[key + "_" + name_of(along)] = coordinate_formula(matrix, along);
  }
  values[key + "_holds"] = matrix.name + "[" + values[key + "_row"] + "][" + values[key + "_col"] + "]" +
                           (matrix.blocks > 1 ? " of block " + values[key + "_block"] : "");
  if (which < operand::index) values[key + "_type"] = type_of(shape_of(entry, which).format);
}

inline template_values instruction_values(const catalogue_entry& entry) {
  const mfmafrag::instruction_info& info = entry.info;
  const bool nvidia = detail::is_nvidia(entry.gpu.isa), integer = detail::is_integer(info.a);
  const int input_bits = integer ? bits_of(info.a) : 3;
  std::string arguments = short_name_of(entry);
  if (has_forced_wave64(entry.gpu)) arguments += " --wave-size 64";
  if (info.selects_format) {
    arguments += std::string(" --a-format ") + name_of(info.a) + " --b-format " + name_of(info.b);
  }
  template_values values = {{"mnemonic", entry.mnemonic},
                            {"builtin", info.builtin},
                            {"type", replaced(entry.type, "number_format", "mfmafrag::number_format")},
                            {"arguments", arguments},
                            {"nvidia", nvidia ? "1" : ""},
                            {"api", nvidia ? "cuda" : "hip"},
                            {"wave64", has_forced_wave64(entry.gpu) ? "1" : ""},
                            {"wave_size", to_string(info.wave_size)},
                            {"m", to_string(info.m)},
                            {"n", to_string(info.n)},
                            {"k", to_string(info.k)},
                            {"blocks", to_string(info.blocks)},
                            {"inexact", entry.gpu.isa == mfmafrag::instruction_set::rdna3 && !integer ? "1" : ""},
                            {"truncates", info.d == mfmafrag::number_format::bf16 ? "1" : ""},
                            {"sparse", info.sparse ? "1" : ""},
                            {"scale_block", to_string(info.scale_block)},
                            {"signed_range", to_string(integer ? -(1 << (input_bits - 1)) : -3) + ", " +
                                                 to_string((1 << (input_bits - 1)) - 1)},
                            {"unsigned_range", "0, " + to_string((1 << input_bits) - 1)}};
  for (const operand which : operands_of(entry)) add_operand_values(values, entry, which);
  return values;
}

inline template_values target_values(target gpu) {
  return {{"target", gpu.name}, {"target_macro", "__" + replaced(gpu.name, "-", "_") + "__"}};
}

inline template_values modifier_values(const catalogue_entry& entry, const modifiers& with) {
  template_values values = {{"flags", flags_of(with)}};
  strings options;
  for (const auto& field : mfmafrag::modifier_fields) {
    const std::string value = values[field.name] = to_string(field.get(with));
    if (value == "0") continue;
    options.push_back("option::" + std::string(field.name) + (field.flag != nullptr ? "" : "<" + value + ">"));
  }
  values["options"] = join(options, ", ");
  for (const formula& each : formulas_to_place(mapping_of(entry, operand::b, with))) {
    values["b_" + each.name] = each.expression;
  }
  return values;
}

inline std::string kernel_source(const catalogue_entry& entry, const modifiers& with) {
  check_modifiers(entry, with);
  template_values values = instruction_values(entry);
  values.merge(target_values(entry.gpu));
  values.merge(modifier_values(entry, with));
  return expand(embedded::kernel_hip_in, values);
}

}  // namespace explorer
