// check_encodings TARGET[-wave64]
//
// Checks that every_instruction.hip has a function for each entry of the target, and that the instruction in
// it has the entry's mnemonic and exactly the modifiers that were asked for. check_encodings.py writes the
// standard input: on each line a function, and the mnemonic or one modifier of its matrix instruction.
#include <cstdio>
#include <iostream>
#include <map>
#include <set>
#include <string>

#include <mfmafrag/catalogue.hpp>

#include "draws.hpp"

namespace {

using namespace mfmafrag;
using fields = std::set<std::string>;

/// The part of a mangled name that spells the entry's type.
std::string mangled(const instruction_info& info) {
  const std::string type = info.type;
  const std::string name = std::to_string(type.size()) + type;
  if (!info.selects_format) return name + "E";
  return name + "ILNS0_13number_formatE" + std::to_string(static_cast<int>(info.a)) + "ELS3_" +
         std::to_string(static_cast<int>(info.b)) + "E";
}

/// The mnemonic and modifiers of each function's matrix instruction, by the function's name.
std::map<std::string, fields> read_instructions() {
  std::map<std::string, fields> functions;
  for (std::string function, field; std::cin >> function >> field;) functions[function].insert(field);
  return functions;
}

/// As LLVM prints them: a field that is zero is left out.
fields expected_fields(const catalogue_entry& entry, const modifiers& with) {
  const instruction_info& info = entry.info;
  fields expected = {entry.mnemonic};
  const auto add = [&expected](bool present, const std::string& text) {
    if (present) expected.insert(text);
  };
  const auto add_number = [&add](const std::string& name, int value) {
    add(value != 0, name + ":" + std::to_string(value));
  };
  const auto bits = [](int a, int b, int c) {
    return ":[" + std::to_string(a) + "," + std::to_string(b) + "," + std::to_string(c) + "]";
  };
  const auto add_bits = [&](const std::string& name, int a, int b, int c) {
    add(a + b + c != 0, name + bits(a, b, c));
  };
  const std::map<number_format, std::pair<int, std::string>> formats = {{number_format::fp8, {0, "FP8"}},
                                                                        {number_format::bf8, {1, "BF8"}},
                                                                        {number_format::fp6, {2, "FP6"}},
                                                                        {number_format::bf6, {3, "BF6"}},
                                                                        {number_format::fp4, {4, "FP4"}}};
  if (detail::is_mfma(info.first)) {
    add_number("cbsz", info.selects_format ? formats.at(info.a).first : with.cbsz);
    add_number("blgp", info.selects_format ? formats.at(info.b).first : with.blgp);
    add_number("abid", info.sparse ? with.index_set : with.abid);
    add_bits("neg", with.negate_a, with.negate_b, with.negate_c);
    add_bits("op_sel", with.a_scale_set % 2, with.b_scale_set % 2, 0);
    add(info.scale_block != 0, "op_sel_hi" + bits(with.a_scale_set / 2, with.b_scale_set / 2, 0));
    return expected;
  }
  add(with.clamp, "clamp");
  add_number("index_key", with.index_set);
  add_bits("op_sel", 0, 0, with.opsel);
  if (info.selects_sign) add_bits("neg_lo", !with.a_unsigned, !with.b_unsigned, 0);
  if (info.first != instruction_set::gfx1250) return expected;
  add_bits("neg_lo", 0, 0, with.negate_c);
  add_bits("neg_hi", 0, 0, with.absolute_c);
  add(with.a_scale_set == 1, "matrix_a_scale:MATRIX_SCALE_ROW1");
  add(with.b_scale_set == 1, "matrix_b_scale:MATRIX_SCALE_ROW1");
  if (info.selects_format) {
    add(info.a != number_format::fp8, "matrix_a_fmt:MATRIX_FMT_" + formats.at(info.a).second);
    add(info.b != number_format::fp8, "matrix_b_fmt:MATRIX_FMT_" + formats.at(info.b).second);
  }
  return expected;
}

std::string joined(const fields& words) {
  std::string text;
  for (const std::string& word : words) text += " " + word;
  return text;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const std::string name = argv[1];
  const std::size_t suffix = name.find("-wave64");
  target gpu = find_target(name.substr(0, suffix).c_str());
  if (suffix != std::string::npos) gpu.wave_size = 64;

  const std::map<std::string, fields> functions = read_instructions();
  const std::vector<catalogue_entry> entries = instructions_of(gpu);
  int failures = 0;
  for (const catalogue_entry& entry : entries) {
    const modifiers with = drawn_modifiers(entry.info, gpu.isa, FIRST_DRAW);
    const fields expected = expected_fields(entry, with);
    fields found;
    for (const auto& function : functions) {
      if (function.first.find(mangled(entry.info)) != std::string::npos) found = function.second;
    }
    // The compiler may fold a software negation of C into the instruction.
    if (detail::negates_in_software(entry.info) && with.negate_c) found.erase("neg_lo:[0,0,1]");
    if (detail::negates_in_software(entry.info) && with.absolute_c) found.erase("neg_hi:[0,0,1]");
    if (found == expected) continue;
    std::printf("%s: expected%s; found%s\n", entry.type.c_str(), joined(expected).c_str(), joined(found).c_str());
    ++failures;
  }
  std::printf("%d of %zu entries are wrongly encoded\n", failures, entries.size());
  return failures == 0 && !entries.empty() ? 0 : 1;
}
