// check_mnemonics TARGET[-wave64] DISASSEMBLY
//
// Checks that in every_instruction.hip's code each function holds its own entry's mnemonic, and that every
// entry of the target has a function.
#include <cstdio>
#include <fstream>
#include <map>
#include <string>

#include <mfmafrag/catalogue.hpp>

namespace {

/// The part of a mangled name that spells the entry's type.
std::string mangled(const mfmafrag::instruction_info& info) {
  const std::string type = info.type;
  std::string name = std::to_string(type.size()) + type;
  if (!info.selects_format) return name + "E";
  return name + "ILNS0_13number_formatE" + std::to_string(static_cast<int>(info.a)) + "ELS3_" +
         std::to_string(static_cast<int>(info.b)) + "E";
}

/// Each function's code by its label.
std::map<std::string, std::string> read_functions(const char* path) {
  std::map<std::string, std::string> functions;
  std::ifstream file(path);
  std::string label;
  for (std::string line; std::getline(file, line);) {
    if (!line.empty() && line.back() == ':') label = line;
    functions[label] += line;
  }
  return functions;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const std::string name = argv[1];
  const std::size_t suffix = name.find("-wave64");
  mfmafrag::target gpu = mfmafrag::find_target(name.substr(0, suffix).c_str());
  if (suffix != std::string::npos) gpu.wave_size = 64;

  const std::map<std::string, std::string> functions = read_functions(argv[2]);
  const std::vector<mfmafrag::catalogue_entry> entries = mfmafrag::instructions_of(gpu);
  int failures = 0;
  for (const mfmafrag::catalogue_entry& entry : entries) {
    int own = 0;
    int right = 0;
    for (const auto& [label, code] : functions) {
      if (label.find(mangled(entry.info)) == std::string::npos) continue;
      ++own;
      if (code.find("\t" + entry.mnemonic + " ") != std::string::npos) ++right;
    }
    if (own > 0 && right == own) continue;
    std::printf("%s: %s is in %d of %d functions\n", entry.type.c_str(), entry.mnemonic.c_str(), right, own);
    ++failures;
  }
  std::printf("%d of %zu entries lack their mnemonic\n", failures, entries.size());
  return failures == 0 && !entries.empty() ? 0 : 1;
}
