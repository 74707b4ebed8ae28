// Finds number formats, instructions and operands by the names that people type.
#pragma once

#include "targets.hpp"

namespace explorer {

using mfmafrag::catalogue_entry;
using mfmafrag::modifiers;
using mfmafrag::number_format;
using mfmafrag::operand;

/// The C++ types that hold a format, and its other names. Generated code uses the first.
inline const std::vector<std::pair<number_format, strings>> format_types = {
    {number_format::f64, {"double", "float64_t", "float64", "fp64"}},
    {number_format::f32, {"float", "float32_t", "float32", "fp32"}},
    {number_format::xf32, {"mfmafrag::xfloat32_t", "xfloat32", "tf32", "tfloat32"}},
    {number_format::f16, {"mfmafrag::float16_t", "_Float16", "__half", "fp16"}},
    {number_format::bf16, {"mfmafrag::bfloat16_t", "hip_bfloat16", "__nv_bfloat16", "bfloat16"}},
    {number_format::fp8, {"mfmafrag::float8_t", "__hip_fp8_e4m3", "e4m3", "float8", "float8_e4m3fn"}},
    {number_format::bf8, {"mfmafrag::bfloat8_t", "__hip_fp8_e5m2", "e5m2", "bfloat8", "float8_e5m2"}},
    {number_format::fp8_fnuz, {"mfmafrag::float8_fnuz_t", "__hip_fp8_e4m3_fnuz", "e4m3fnuz", "float8_e4m3fnuz"}},
    {number_format::bf8_fnuz, {"mfmafrag::bfloat8_fnuz_t", "__hip_fp8_e5m2_fnuz", "e5m2fnuz", "float8_e5m2fnuz"}},
    {number_format::fp6, {"mfmafrag::float6_e2m3_t", "e2m3"}},
    {number_format::bf6, {"mfmafrag::float6_e3m2_t", "e3m2"}},
    {number_format::fp4, {"mfmafrag::float4_e2m1_t", "e2m1"}},
    {number_format::i32, {"int", "int32_t", "int32"}},
    {number_format::u32, {"unsigned", "unsigned int", "uint32_t", "uint32"}},
    {number_format::i8, {"signed char", "int8_t", "int8"}},
    {number_format::u8, {"unsigned char", "uint8_t", "uint8"}},
    {number_format::i4, {"signed char", "int4_t", "int4"}},
    {number_format::u4, {"unsigned char", "uint4_t", "uint4"}}};

inline std::string without_namespaces(std::string name) {
  for (const char* prefix : {"mfmafrag::", "rocwmma::", "std::", "fragment_scheduler::", "instructions::"}) {
    name = replaced(name, prefix, "");
  }
  return name;
}

inline std::string type_of(number_format format) {
  const auto is_it = [format](const auto& entry) { return entry.first == format; };
  return std::find_if(format_types.begin(), format_types.end(), is_it)->second.front();
}

inline number_format parse_format(const std::string& name) {
  strings known;
  for (auto [format, names] : format_types) {
    names.emplace_back(name_of(format));
    for (const std::string& candidate : names) {
      known.push_back(without_namespaces(candidate));
      if (simplified(known.back()) == simplified(without_namespaces(name))) return format;
    }
  }
  throw unknown("type", name, known);
}

/// The name to give on a command line. PTX mnemonics are long, and one serves two entries before sm_90.
inline std::string short_name_of(const catalogue_entry& entry) {
  return detail::is_nvidia(entry.gpu.isa) ? entry.info.type : entry.mnemonic;
}

/// The entries that go by a mnemonic, with or without its `v_`, a builtin or a type's name, in any case.
inline std::vector<catalogue_entry> entries_named(target gpu, std::string name) {
  name = without_namespaces(lower_case(name));
  const auto entries = mfmafrag::find_instructions(gpu, name);
  return entries.empty() ? mfmafrag::find_instructions(gpu, "v_" + name) : entries;
}

inline std::invalid_argument missing_instruction(target gpu, const std::string& name) {
  strings known, elsewhere;
  for (const catalogue_entry& entry : instructions_of(gpu)) known.push_back(short_name_of(entry));
  for (target other : representative_targets()) {
    for (const int size : wave_sizes_of(other)) {
      other.wave_size = size;
      if (!entries_named(other, name).empty()) elsewhere.push_back(label_of(other));
    }
  }
  return std::invalid_argument(label_of(gpu) + " has no instruction '" + name + "'" +
                               (elsewhere.empty() ? "" : ", which is on " + join(elsewhere, ", ")) +
                               (known.empty() ? "; it has no matrix cores" : "; nearest: " + nearest(name, known)));
}

/// An opcode that selects its formats takes the first that are not ruled out, which are fp8.
inline catalogue_entry parse_instruction(target gpu, const std::string& name, const std::string& a_format,
                                         const std::string& b_format) {
  const std::vector<catalogue_entry> entries = entries_named(gpu, name);
  if (entries.empty()) throw missing_instruction(gpu, name);
  const auto allows = [](const std::string& chosen, number_format format) {
    return chosen.empty() || parse_format(chosen) == format;
  };
  strings a_formats, b_formats;
  for (const catalogue_entry& entry : entries) {
    if (allows(a_format, entry.info.a) && allows(b_format, entry.info.b)) return entry;
    append_if_new(a_formats, name_of(entry.info.a));
    append_if_new(b_formats, name_of(entry.info.b));
  }
  throw std::invalid_argument(entries.front().mnemonic + " takes A in " + join(a_formats, ", ") + " and B in " +
                              join(b_formats, ", "));
}

inline std::string name_of(operand which) {
  return strings{"A", "B", "C", "D", "index", "a_scale", "b_scale"}[static_cast<int>(which)];
}

inline std::vector<operand> operands_of(const catalogue_entry& entry) {
  std::vector<operand> operands;
  for (const operand which :
       {operand::a, operand::b, operand::c, operand::d, operand::index, operand::a_scale, operand::b_scale}) {
    if (has_operand(entry.info, which)) operands.push_back(which);
  }
  return operands;
}

inline std::string flag_of(const mfmafrag::modifier_field& field) { return "--" + replaced(field.name, "_", "-"); }

inline std::string meaning_of(const mfmafrag::modifier_field& field) {
  static const std::map<std::string, std::string> meanings = {
      {"a_unsigned", "A's integers are unsigned"},
      {"b_unsigned", "B's integers are unsigned"},
      {"clamp", "An integer result saturates"},
      {"cbsz", "Groups of 2^cbsz blocks share one block of A"},
      {"abid", "Which block of its group is the shared one"},
      {"blgp", "The pattern of lanes from which B is read"},
      {"opsel", "16-bit C and D are in the upper halves of their registers"},
      {"tied", "The other halves of D keep those of C"},
      {"negate_a", "Uses -A"},
      {"negate_b", "Uses -B"},
      {"negate_c", "Uses -C"},
      {"absolute_c", "Uses |C|, before any negation"},
      {"index_set", "Which set of sparse indices is read"},
      {"a_scale_set", "Which set of A's scales is read"},
      {"b_scale_set", "Which set of B's scales is read"}};
  return meanings.at(field.name);
}

/// The modifiers as a command line gives them, each after a space.
inline std::string flags_of(const modifiers& with) {
  std::string flags;
  for (const auto& field : mfmafrag::modifier_fields) {
    if (field.get(with) == 0) continue;
    flags += " " + flag_of(field) + (field.flag != nullptr ? "" : " " + to_string(field.get(with)));
  }
  return flags;
}

}  // namespace explorer
