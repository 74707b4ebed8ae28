// Fragments against AMD's own tables of the instructions, with no emulator between.
#include <catch2/catch_test_macros.hpp>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include <mfmafrag/detail/plan/fragment_layout.hpp>

namespace {

using namespace mfmafrag;
using namespace mfmafrag::detail;

/// A fragment may renumber an instruction's rows, columns and K, if all its operands do so alike.
class renumbering {
 public:
  void note(int in_table, int in_fragment) { numbers_[in_table].insert(in_fragment); }

  [[nodiscard]] bool is_permutation_of(int count) const {
    std::set<int> seen;
    for (const auto& [in_table, in_fragment] : numbers_) {
      if (in_fragment.size() != 1 || *in_fragment.begin() >= count) return false;
      seen.insert(*in_fragment.begin());
    }
    return static_cast<int>(seen.size()) == count;
  }

 private:
  std::map<int, std::set<int>> numbers_;
};

void compare(const nlohmann::json& table, const layout& map, renumbering& down, renumbering& across) {
  for (const auto& [lane, cells] : table["lanes"].items()) {
    REQUIRE(static_cast<int>(cells.size()) == map.element.size());
    for (int slot = 0; slot < map.element.size(); ++slot) {
      const std::string cell = cells[slot];
      const coordinate at = map.locate(slot, std::stoi(lane));
      down.note(std::stoi(cell), at.row);
      across.note(std::stoi(cell.substr(cell.find(',') + 1)), at.col);
    }
  }
}

int input_bytes(const std::string& name) {
  const auto has = [&](const char* part) { return name.find(part, name.find('x')) != std::string::npos; };
  return has("f64") ? 8 : has("f32") ? 4 : has("f16") ? 2 : 1;
}

}  // namespace

TEST_CASE("a fragment of an instruction's shape holds what that instruction reads and writes") {
  const std::pair<const char*, target> files[] = {{"cdna1-wave64", find_target("gfx908")},
                                                  {"cdna2-wave64", find_target("gfx90a")},
                                                  {"cdna3-wave64", find_target("gfx942")},
                                                  {"rdna3-wave32", find_target("gfx1100")},
                                                  {"rdna4-wave32", find_target("gfx1201")},
                                                  {"rdna3-wave64", {"gfx1100", instruction_set::rdna3, 64}},
                                                  {"rdna4-wave64", {"gfx1201", instruction_set::rdna4, 64}}};
  for (const auto& [name, gpu] : files) {
    std::ifstream file(std::string(MFMAFRAG_AMD_LAYOUTS "/") + name + ".jsonl");
    REQUIRE(file.is_open());
    int compared = 0;
    for (std::string text; std::getline(file, text);) {
      const nlohmann::json line = nlohmann::json::parse(text);
      const std::string instruction = line["instruction"];
      if (!line["modifiers"].empty() || line["blocks"] != 1 || line["layouts"].contains("K")) continue;
      if (instruction.find("iu4") != std::string::npos) continue;

      const int m = line["m"], k = line["k"], bytes = input_bytes(instruction);
      const arrangement arranged = m == 32 ? arrangement::tiles_32x32 : arrangement::tiles;
      renumbering rows, cols, depth;
      CAPTURE(name, instruction);
      compare(line["layouts"]["A"], fragment_layout(gpu, {operand_role::a, m, k, bytes, arranged}), rows, depth);
      compare(line["layouts"]["B"], fragment_layout(gpu, {operand_role::b, k, m, bytes, arranged}), depth, cols);
      compare(line["layouts"]["D"], fragment_layout(gpu, {operand_role::accumulator, m, m, 4, arranged}), rows, cols);
      CHECK(rows.is_permutation_of(m));
      CHECK(cols.is_permutation_of(m));
      CHECK(depth.is_permutation_of(k));
      ++compared;
    }
    CHECK(compared >= 5);
  }
}
