// Writes the catalogue in the format of AMD's layout tables, byte for byte, so that their digests apply to it.
//
//     rebuild_amd_tables DIGESTS FOLDER
//
// Each instruction gets a line, and then one for each set of modifiers that DIGESTS lists for it.
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <tuple>

#include <mfmafrag/catalogue.hpp>

namespace {

using namespace mfmafrag;
using json = nlohmann::ordered_json;
using std::to_string;

std::string slot_name(int first_bit, int bits) {
  const std::string word = to_string(first_bit / 32);
  if (bits == 64) return "v[" + to_string(first_bit / 32 + 1) + ":" + word + "]";
  if (bits == 32) return "v" + word;
  return "v" + word + ".[" + to_string(first_bit % 32 + bits - 1) + ":" + to_string(first_bit % 32) + "]";
}

json layout_of(const catalogue_entry& entry, operand which, const modifiers& with) {
  // The tables show the two kept values of a sparse group as one slot that holds all four columns.
  const int per_slot = entry.info.sparse && (which == operand::a || which == operand::index) ? 2 : 1;
  std::set<int> slots;
  std::map<int, std::map<int, std::set<std::tuple<int, int, int>>>> elements;  // By lane and slot.
  for (const element_place& place : places_of(entry, which, with)) {
    const int slot = place.slot / per_slot;
    slots.insert(slot);
    for (int i = 0; i < per_slot; ++i)
      elements[place.lane][slot].insert({place.block, place.col * per_slot + i, place.row});
  }

  json layout;
  const int bits = shape_of(entry, which).bits * per_slot;
  for (const int slot : slots) layout["slots"].push_back(slot_name(slot * bits, bits));
  for (auto& [lane, by_slot] : elements) {
    for (const int slot : slots) {
      std::string cell;
      for (const auto& [block, col, row] : by_slot[slot]) {
        cell += (cell.empty() ? "" : " ") + to_string(row) + "," + to_string(col);
        if (entry.info.blocks > 1) cell += "," + to_string(block);
      }
      layout["lanes"][to_string(lane)].push_back(cell);
    }
  }
  return layout;
}

json plain_line(const catalogue_entry& entry) {
  json line = {{"instruction", entry.mnemonic},
               {"m", entry.info.m},
               {"n", entry.info.n},
               {"k", entry.info.k},
               {"blocks", entry.info.blocks},
               {"ops", entry.operations},
               {"cycles", entry.cycles.value_or(-1)},
               {"valu_coexec_cycles", entry.coexecution_cycles.value_or(-1)},
               {"registers", json::object()},
               {"modifiers", json::object()}};
  for (const auto& [name, which] : {std::pair("A", operand::a), {"B", operand::b}, {"D", operand::d}}) {
    line["registers"][name] = shape_of(entry, which).registers;
    line["layouts"][name] = layout_of(entry, which, {});
  }
  if (entry.info.sparse) line["layouts"]["K"] = layout_of(entry, operand::index, {});
  return line;
}

/// It has only the layout that the modifiers change.
json modified_line(const catalogue_entry& entry, const json& given) {
  modifiers with;
  with.cbsz = given.value("cbsz", 0);
  with.abid = given.value("abid", 0);
  with.blgp = given.value("blgp", 0);
  with.opsel = given.value("opsel", 0) == 4;
  const auto [name, which] = with.opsel       ? std::pair("D", operand::d)
                             : with.blgp != 0 ? std::pair("B", operand::b)
                                              : std::pair("A", operand::a);
  json line = {{"instruction", entry.mnemonic}, {"modifiers", given}};
  line["layouts"][name] = layout_of(entry, which, with);
  return line;
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 3) return EXIT_FAILURE;
  std::multimap<std::pair<std::string, std::string>, json> listed;  // Modifiers, by table and instruction.
  std::ifstream digests(arguments[1]);
  for (std::string table, instruction, given, digest; digests >> table >> instruction >> given >> digest;) {
    if (given != "{}") listed.insert({{table, instruction}, json::parse(given)});
  }

  using isa = instruction_set;
  const target tables[] = {{"cdna1-wave64", isa::cdna1, 64}, {"cdna2-wave64", isa::cdna2, 64},
                           {"cdna3-wave64", isa::cdna3, 64}, {"rdna3-wave32", isa::rdna3, 32},
                           {"rdna3-wave64", isa::rdna3, 64}, {"rdna4-wave32", isa::rdna4, 32},
                           {"rdna4-wave64", isa::rdna4, 64}};
  for (const target& table : tables) {
    std::ofstream out(std::string(arguments[2]) + "/" + table.name + ".jsonl");
    for (const catalogue_entry& entry : instructions_of(table)) {
      out << plain_line(entry) << "\n";
      const auto [first, last] = listed.equal_range({table.name, entry.mnemonic});
      for (auto each = first; each != last; ++each) out << modified_line(entry, each->second) << "\n";
    }
    if (!out.flush()) return EXIT_FAILURE;
  }
  return EXIT_SUCCESS;
}
