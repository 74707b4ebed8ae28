// Reads the tables of AMD's Matrix Instruction Calculator.
#include <fstream>
#include <nlohmann/json.hpp>

#include "product_check.hpp"

namespace instructions {
namespace {

std::vector<int> numbers_in(const std::string& text) {
  std::vector<int> numbers;
  for (std::size_t at = 0; (at = text.find_first_of("0123456789", at)) != std::string::npos;) {
    std::size_t length = 0;
    numbers.push_back(std::stoi(text.substr(at), &length));
    at += length;
  }
  return numbers;
}

// "v3" is a register, "v[3:2]" a pair, and "v3.[15:8]" some bits.
field parse_slot(int lane, const std::string& slot) {
  const std::vector<int> numbers = numbers_in(slot);
  if (numbers.size() == 1) return {lane, 32 * numbers[0], 32, {}};
  if (numbers.size() == 2) return {lane, 32 * numbers[1], 64, {}};
  return {lane, 32 * numbers[0] + numbers[2], numbers[1] - numbers[2] + 1, {}};
}

layout parse_layout(const nlohmann::json& table, bool has_blocks) {
  layout fields;
  const nlohmann::json& lanes = table.at("lanes");
  for (auto lane = lanes.begin(); lane != lanes.end(); ++lane) {
    for (std::size_t slot = 0; slot < lane->size(); ++slot) {
      field at = parse_slot(std::stoi(lane.key()), table.at("slots").at(slot).get_ref<const std::string&>());
      const std::vector<int> numbers = numbers_in(lane->at(slot).get_ref<const std::string&>());
      for (std::size_t first = 0; first < numbers.size(); first += has_blocks ? 3 : 2) {
        at.positions.push_back({numbers.at(first), numbers.at(first + 1), has_blocks ? numbers.at(first + 2) : 0});
      }
      fields.push_back(at);
    }
  }
  return fields;
}

}  // namespace

std::vector<description> read_amd_tables(const std::string& file) {
  std::ifstream lines(MFMAFRAG_AMD_LAYOUTS "/" + file + ".jsonl");
  std::vector<description> result;
  description plain;
  for (std::string line; std::getline(lines, line);) {
    const auto entry = nlohmann::json::parse(line);
    const nlohmann::json& options = entry.at("modifiers");
    const auto& name = entry.at("instruction").get_ref<const std::string&>();
    // A line with modifiers follows its instruction's, and gives only the layout that they change.
    description next = options.empty() ? describe(name) : plain;
    if (next.name != name) throw std::runtime_error("modifiers of " + name + " come before the instruction");
    next.blocks = entry.value("blocks", next.blocks);
    next.fnuz = file.rfind("cdna3", 0) == 0;
    next.options.cbsz = options.value("cbsz", 0);
    next.options.abid = options.value("abid", 0);
    next.options.blgp = options.value("blgp", 0);
    next.options.upper_half = options.value("opsel", 0) != 0;
    const auto read = [&](const char* operand, layout& fields) {
      if (entry.at("layouts").contains(operand))
        fields = parse_layout(entry.at("layouts").at(operand), next.blocks > 1);
    };
    read("A", next.a);
    read("B", next.b);
    read("D", next.d);
    read("K", next.indices);
    next.c = next.d;
    if (options.empty()) plain = next;
    result.push_back(next);
  }
  return result;
}

}  // namespace instructions
