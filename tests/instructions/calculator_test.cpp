// The catalogue against every line of the tables made with AMD's Matrix Instruction Calculator.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>
#include <string>

#include <mfmafrag/catalogue.hpp>

namespace {

using namespace mfmafrag;
using nlohmann::json;

/// "lane slot element", in the calculator's spelling.
using cells = std::set<std::string>;

std::string slot_name(int first_bit, int bits) {
  const std::string word = std::to_string(first_bit / 32);
  if (bits == 64) return "v[" + std::to_string(first_bit / 32 + 1) + ":" + word + "]";
  if (bits == 32) return "v" + word;
  return "v" + word + ".[" + std::to_string(first_bit % 32 + bits - 1) + ":" + std::to_string(first_bit % 32) + "]";
}

cells catalogue_cells(const catalogue_entry& entry, operand which, const modifiers& with) {
  // The calculator shows the two kept values of a sparse group as one slot that holds all four columns.
  const bool grouped = entry.info.sparse && (which == operand::a || which == operand::index);
  const int per_slot = grouped ? 2 : 1;
  const int bits = shape_of(entry, which).bits * per_slot;
  cells result;
  for (const element_place& place : places_of(entry, which, with)) {
    const std::string prefix = std::to_string(place.lane) + " " + slot_name(place.slot / per_slot * bits, bits) + " " +
                               std::to_string(place.row) + ",";
    const std::string block = entry.info.blocks > 1 ? "," + std::to_string(place.block) : "";
    for (int i = 0; i < per_slot; ++i) result.insert(prefix + std::to_string(place.col * per_slot + i).append(block));
  }
  return result;
}

cells calculator_cells(const json& layout) {
  cells result;
  for (const auto& [lane, slots] : layout.at("lanes").items()) {
    for (std::size_t slot = 0; slot < slots.size(); ++slot) {
      const std::string prefix = lane + " " + layout.at("slots").at(slot).get<std::string>() + " ";
      std::istringstream elements(slots[slot].get<std::string>());
      for (std::string element; elements >> element;) result.insert(prefix + element);
    }
  }
  return result;
}

/// The first cell that only one of them has.
std::string difference(const cells& catalogue, const cells& calculator) {
  for (const std::string& cell : catalogue) {
    if (calculator.count(cell) == 0) return "only in the catalogue: " + cell;
  }
  for (const std::string& cell : calculator) {
    if (catalogue.count(cell) == 0) return "only in the calculator: " + cell;
  }
  return "";
}

void check_facts(const catalogue_entry& entry, const json& line) {
  CHECK(entry.mnemonic == line.at("instruction").get<std::string>());
  const std::map<std::string, int> facts = {{"m", entry.info.m},
                                            {"n", entry.info.n},
                                            {"k", entry.info.k},
                                            {"blocks", entry.info.blocks},
                                            {"ops", entry.operations},
                                            {"cycles", entry.cycles.value_or(-1)},
                                            {"valu_coexec_cycles", entry.coexecution_cycles.value_or(-1)}};
  for (const auto& fact : facts) {
    INFO(fact.first);
    CHECK(fact.second == line.at(fact.first).get<int>());
  }
  CHECK(shape_of(entry, operand::a).registers == line.at("registers").at("A").get<int>());
  CHECK(shape_of(entry, operand::b).registers == line.at("registers").at("B").get<int>());
  CHECK(shape_of(entry, operand::d).registers == line.at("registers").at("D").get<int>());
  CHECK(entry.info.sparse == line.at("layouts").contains("K"));
}

modifiers modifiers_of(const json& line) {
  const json& given = line.at("modifiers");
  modifiers with;
  with.cbsz = given.value("cbsz", 0);
  with.abid = given.value("abid", 0);
  with.blgp = given.value("blgp", 0);
  with.opsel = given.value("opsel", 0) == 4;
  return with;
}

}  // namespace

TEST_CASE("the catalogue and the calculator have the same instructions, figures and layouts") {
  const auto [file, name, wave_size] = GENERATE(table<std::string, const char*, int>({{"cdna1", "gfx908", 64},
                                                                                      {"cdna2", "gfx90a", 64},
                                                                                      {"cdna3", "gfx942", 64},
                                                                                      {"rdna3", "gfx1100", 32},
                                                                                      {"rdna3", "gfx1100", 64},
                                                                                      {"rdna4", "gfx1201", 32},
                                                                                      {"rdna4", "gfx1201", 64}}));
  const std::string path = MFMAFRAG_AMD_LAYOUTS "/" + file + "-wave" + std::to_string(wave_size) + ".jsonl";
  std::ifstream lines(path);
  if (!lines) SKIP("cannot read " + path);
  const target gpu = {name, find_target(name).isa, wave_size};
  const std::map<std::string, operand> operands = {
      {"A", operand::a}, {"B", operand::b}, {"D", operand::d}, {"K", operand::index}};

  std::set<std::string> described;
  for (std::string text; std::getline(lines, text);) {
    const json line = json::parse(text);
    const std::string mnemonic = line.at("instruction");
    INFO(path << ": " << mnemonic << " " << line.at("modifiers"));
    const std::vector<catalogue_entry> found = find_instructions(gpu, mnemonic);
    REQUIRE(found.size() == 1);
    if (line.at("modifiers").empty()) {
      described.insert(mnemonic);
      check_facts(found[0], line);
    }
    for (const auto& layout : line.at("layouts").items()) {
      INFO(layout.key());
      const cells ours = catalogue_cells(found[0], operands.at(layout.key()), modifiers_of(line));
      CHECK(difference(ours, calculator_cells(layout.value())) == "");
    }
  }
  CHECK(described.size() == instructions_of(gpu).size());
}
