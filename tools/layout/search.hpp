// Searches the instructions. A word, or several together, may name targets or a format; any other word must be part of
// an instruction's names. The web page gets the same vocabulary, and list.js applies it in the same way.
#pragma once

#include <sstream>

#include "names.hpp"

namespace explorer {

/// What a phrase asks for, or a whole search.
struct search_terms {
  strings targets;  ///< Any of these.
  strings formats;  ///< All of these, as input or result. So f16 does not find bf16.
  strings words;    ///< All of these.
};

/// The phrases that have a meaning, by their bare names.
inline std::map<std::string, search_terms> search_vocabulary() {
  std::map<std::string, search_terms> terms;
  for (const auto& [spelling, named] : target_spellings()) terms[spelling].targets = {named.gpu.name};
  for (const target& gpu : representative_targets()) {
    const std::string name = gpu.name;
    strings groups = gpu.is_nvidia() ? strings{"nvidia", "cuda"} : strings{"amd"};
    if (gpu.has_mfma()) groups.insert(groups.end(), {"cdna", "instinct", "gfx9"});
    if (gpu.has_wmma()) groups.push_back(name.substr(0, 5));
    if (wave_sizes_of(gpu).size() > 1) groups.insert(groups.end(), {"rdna", "radeon"});
    for (const std::string& group : groups) terms[group].targets.push_back(name);
  }
  for (const auto& [format, names] : format_types) {
    const std::string own = name_of(format);
    terms[bare_name(own)].formats = {own};
    for (const std::string& name : names) terms.emplace(bare_name(without_namespaces(name)), terms[bare_name(own)]);
  }
  for (const std::string format : {"fp8", "bf8", "fp6", "bf6", "fp4"})
    terms["mx" + format] = {{}, {format}, {"scaled"}};
  return terms;
}

/// The longest phrase wins, so that "RX 7700 XT" is not "RX 7700" and a word.
inline search_terms parse_search(const std::string& text) {
  std::istringstream stream(replaced(replaced(lower_case(text), "×", "x"), ",", " "));
  strings words;
  for (std::string word; stream >> word;) words.push_back(word.substr(0, word.find(':', word.rfind("gfx", 0))));
  const auto vocabulary = search_vocabulary();
  search_terms all;
  for (auto first = words.begin(), last = first; first != words.end(); first = last) {
    search_terms meaning = {{}, {}, {*first}};
    last = first + 1;
    for (auto end = words.end(); end != first; --end) {
      const auto found = vocabulary.find(bare_name(replaced(join({first, end}, ""), ":", "")));
      if (found == vocabulary.end()) continue;
      meaning = found->second;
      last = end;
      break;
    }
    for (const auto part : {&search_terms::targets, &search_terms::formats, &search_terms::words}) {
      for (const std::string& each : meaning.*part) append_if_new(all.*part, each);
    }
  }
  return all;
}

inline std::string kind_of(const mfmafrag::instruction_info& info) {
  return info.sparse ? "sparse" : info.scale_block > 0 ? "scaled" : info.blocks > 1 ? "multi-block" : "dense";
}

/// All that an instruction is called.
inline std::string searched_text(const catalogue_entry& entry) {
  const mfmafrag::instruction_info& info = entry.info;
  return lower_case(join({entry.mnemonic, info.name, info.builtin, "mfmafrag::" + entry.type, kind_of(info)}, " "));
}

/// FNUZ and OCP floats go by one name here, as do the signs that an instruction selects between.
inline bool takes_input(const mfmafrag::instruction_info& info, number_format wanted) {
  const std::string name = name_of(wanted);
  const auto matches = [&](const std::string& input) {
    return input == name || input == name + "_fnuz" || (info.selects_sign && "u" + input.substr(1) == name);
  };
  return matches(name_of(info.a)) || matches(name_of(info.b));
}

inline bool matches(const catalogue_entry& entry, const search_terms& search) {
  const auto has_format = [&](const std::string& name) {
    return name == name_of(entry.info.d) || takes_input(entry.info, parse_format(name));
  };
  const auto has_word = [text = searched_text(entry)](const std::string& word) { return contains(text, word); };
  return std::all_of(search.formats.begin(), search.formats.end(), has_format) &&
         std::all_of(search.words.begin(), search.words.end(), has_word);
}

}  // namespace explorer
