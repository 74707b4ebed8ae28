// Finds targets by the names that people type.
#pragma once

#include <mfmafrag/catalogue.hpp>

#include <optional>

#include "text.hpp"

namespace explorer {

namespace detail = mfmafrag::detail;
using mfmafrag::target;

/// Families and products. A family is listed with the one of its targets that stands for it.
struct target_names {
  std::string gpu;
  std::string family;
  strings products;
};

inline const std::vector<target_names> other_target_names = {
    {"gfx906", "", {"MI50", "MI60"}},
    {"gfx908", "CDNA1", {"MI100"}},
    {"gfx90a", "CDNA2", {"MI200", "MI210", "MI250", "MI250X"}},
    {"gfx942", "CDNA3", {"MI300", "MI300A", "MI300X", "MI308X", "MI325X"}},
    {"gfx950", "CDNA4", {"MI350", "MI350X", "MI355X"}},
    {"gfx1030", "RDNA2", {"RX 6900 XT", "RX 6950 XT", "RX 6800 XT", "RX 6800", "W6800"}},
    {"gfx1031", "", {"RX 6700 XT", "RX 6750 XT"}},
    {"gfx1032", "", {"RX 6600"}},
    {"gfx1100", "RDNA3", {"RX 7900 XTX", "RX 7900 XT", "RX 7900 GRE", "W7900", "W7800"}},
    {"gfx1101", "", {"RX 7800 XT", "RX 7700 XT", "RX 7700", "W7700"}},
    {"gfx1102", "", {"RX 7600", "RX 7600 XT", "RX 7700S", "W7600", "W7500"}},
    {"gfx1103", "", {"Radeon 780M"}},
    {"gfx1150", "", {"Strix Point", "Radeon 890M"}},
    {"gfx1151", "RDNA3.5", {"Strix Halo", "Radeon 8060S"}},
    {"gfx1152", "", {"Radeon 860M"}},
    {"gfx1200", "", {"RX 9060 XT", "RX 9060"}},
    {"gfx1201", "RDNA4", {"RX 9070", "RX 9070 XT", "RX 9070 GRE", "R9700"}},
    {"sm_80", "Ampere", {"A100"}},
    {"sm_86", "", {"A10", "A40", "RTX 3090"}},
    {"sm_89", "Ada", {"L4", "L40", "L40S", "RTX 4090"}},
    {"sm_90", "Hopper", {"H100", "H200", "GH200"}},
    {"sm_100", "Blackwell", {"B200"}},
    {"sm_120", "", {"RTX 5090"}}};

inline strings aliases_of(target gpu) {
  strings aliases;
  for (const target_names& names : other_target_names) {
    if (names.gpu != gpu.name) continue;
    if (!names.family.empty()) aliases.push_back(names.family);
    aliases.insert(aliases.end(), names.products.begin(), names.products.end());
  }
  return aliases;
}

inline std::vector<target> all_targets() {
  const auto known = detail::known_targets();
  return {std::begin(known.items), std::end(known.items)};
}

/// The default first. gfx10, gfx11 and gfx12 have a choice.
inline std::vector<int> wave_sizes_of(target gpu) {
  const int usual = mfmafrag::find_target(gpu.name).wave_size;
  if (usual == 32 && !gpu.is_nvidia() && gpu.isa != mfmafrag::instruction_set::gfx1250) return {32, 64};
  return {usual};
}

/// One target of each generation that has matrix cores.
inline std::vector<target> representative_targets() {
  std::vector<target> targets;
  for (const char* name : {"gfx908", "gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1170", "gfx1201", "gfx1250", "sm_80",
                           "sm_89", "sm_90"}) {
    targets.push_back(mfmafrag::find_target(name));
  }
  return targets;
}

/// Whether the target runs with another wave size than it would by default.
inline bool has_forced_wave64(target gpu) { return gpu.wave_size != wave_sizes_of(gpu).front(); }

inline std::string label_of(target gpu) {
  return gpu.name + (wave_sizes_of(gpu).size() > 1 ? " (wave" + to_string(gpu.wave_size) + ")" : "");
}

/// What may come before a product's name, in this order.
inline const strings brands = {"amd", "instinct", "radeon", "ai", "pro", "nvidia", "geforce"};

/// Simplified, and without brands or features: "AMD Instinct MI300X" is mi300x, and "gfx942:xnack-" gfx942.
inline std::string bare_name(const std::string& name) {
  std::string bare = simplified(name.substr(0, name.find(':')));
  for (const std::string& brand : brands) {
    if (bare != brand && bare.rfind(brand, 0) == 0) bare.erase(0, brand.size());
  }
  return bare;
}

struct named_target {
  target gpu;
  std::string name;  ///< The target's own, or one of its aliases.
};

/// Each bare name that leads to a target. People shorten "RX 7900 XTX" to "7900 XTX", "RX 7900" and "7900".
inline std::map<std::string, named_target> target_spellings() {
  std::map<std::string, named_target> spellings;
  for (const target& gpu : all_targets()) {
    const named_target itself = {gpu, gpu.name};
    spellings[bare_name(gpu.name)] = itself;
    if (gpu.is_nvidia()) spellings[bare_name(gpu.name) + "a"] = spellings[bare_name(gpu.name) + "f"] = itself;
    for (const std::string& alias : aliases_of(gpu)) {
      spellings[bare_name(alias)] = {gpu, alias};
      const strings words = split(alias, ' ');
      if (words[0] != "RX" && words[0] != "RTX") continue;
      spellings[bare_name(alias.substr(words[0].size()))] = {gpu, alias};
      for (const std::string& series : {words[0] + words[1], words[1]}) spellings.emplace(bare_name(series), itself);
    }
  }
  return spellings;
}

inline target target_named(const std::string& name) {
  static const auto spellings = target_spellings();
  const std::string wanted = bare_name(name);
  if (const auto found = spellings.find(wanted); found != spellings.end()) return found->second.gpu;
  if (wanted.rfind("sm", 0) == 0) {
    const target later = mfmafrag::find_target(("sm_" + wanted.substr(2)).c_str());
    if (later.isa != mfmafrag::instruction_set::unknown) return later;
  }
  strings known;
  for (const target& gpu : all_targets()) {
    for (const std::string& alias : aliases_of(gpu)) known.push_back(alias);
    known.emplace_back(gpu.name);
  }
  throw unknown("target", name, known);
}

/// A name that ends in -wave64, as the build spells it, sets the wave size too.
inline target parse_target(const std::string& name, std::optional<int> wave_size = std::nullopt) {
  const std::string plain = replaced(lower_case(name), "-wave64", "");
  target gpu = target_named(plain);
  gpu.wave_size = wave_size.value_or(plain.size() == name.size() ? gpu.wave_size : 64);
  strings legal;
  for (const int size : wave_sizes_of(gpu)) {
    if (size == gpu.wave_size) return gpu;
    legal.push_back(to_string(size));
  }
  throw std::invalid_argument(std::string(gpu.name) + " takes a wave size of " + join(legal, " or ") + ", not " +
                              to_string(gpu.wave_size));
}

}  // namespace explorer
