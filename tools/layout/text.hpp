// Strings: joining, matching as people type, and filling in templates.
#pragma once

#include <algorithm>
#include <cctype>
#include <map>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

namespace explorer {

using std::to_string;
using strings = std::vector<std::string>;

inline std::string join(const strings& parts, const std::string& separator) {
  std::string text;
  for (std::size_t i = 0; i < parts.size(); ++i) text += (i == 0 ? "" : separator) + parts[i];
  return text;
}

inline strings split(const std::string& text, char separator) {
  strings parts(1);
  for (const char letter : text) {
    if (letter == separator) {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  return parts;
}

inline bool contains(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

inline std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

inline std::string escaped_for_xml(const std::string& text) {
  return replaced(replaced(replaced(text, "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
}

inline void append_if_new(strings& list, const std::string& item) {
  if (std::find(list.begin(), list.end(), item) == list.end()) list.push_back(item);
}

/// "1 register", "4 registers".
inline std::string counted(int count, const std::string& noun) {
  return to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

inline std::string lower_case(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

/// Letters in lower case and digits, which is all that tells two names apart.
inline std::string simplified(const std::string& name) {
  std::string result;
  for (const char letter : lower_case(name)) {
    if (std::isalnum(static_cast<unsigned char>(letter)) != 0) result += letter;
  }
  return result;
}

inline int edit_distance(const std::string& from, const std::string& to) {
  std::vector<int> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    int diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const int substitution = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({substitution, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

/// The three candidates most like `name`. Those that contain it come first.
inline std::string nearest(const std::string& name, const strings& candidates) {
  const std::string wanted = simplified(name);
  std::multimap<std::pair<bool, int>, std::string> ranked;
  for (const std::string& candidate : candidates) {
    const std::string plain = simplified(candidate);
    ranked.emplace(std::pair(!contains(plain, wanted), edit_distance(wanted, plain)), candidate);
  }
  strings best;
  for (const auto& [rank, candidate] : ranked) {
    if (best.size() < 3) append_if_new(best, candidate);
  }
  return join(best, ", ");
}

inline std::invalid_argument unknown(const std::string& kind, const std::string& name, const strings& known) {
  const std::string all = known.size() > 3 && known.size() <= 12 ? "; there are " + join(known, ", ") : "";
  return std::invalid_argument("unknown " + kind + " '" + name + "'; nearest: " + nearest(name, known) + all);
}

inline void check_range(const std::string& subject, int value, int lowest, int highest) {
  if (value >= lowest && value <= highest) return;
  throw std::invalid_argument(subject + " goes from " + to_string(lowest) + " to " + to_string(highest) + ", not " +
                              to_string(value));
}

using template_values = std::map<std::string, std::string>;

/// Replaces {{name}} by its value. {{#name}}text{{/name}} is kept if the value is neither empty nor 0, and
/// {{^name}}text{{/name}} otherwise. A tag on a line of its own leaves no empty line.
inline std::string expand(const std::string& pattern, const template_values& values) {
  std::string text;
  std::vector<bool> keeping = {true};
  std::size_t done = 0;
  for (auto open = pattern.find("{{"); open != std::string::npos; open = pattern.find("{{", done)) {
    if (keeping.back()) text += pattern.substr(done, open - done);
    const auto close = pattern.find("}}", open);
    const std::string tag = pattern.substr(open + 2, close - open - 2);
    done = close + 2;
    if (tag[0] == '/') {
      keeping.pop_back();
    } else if (tag[0] == '#' || tag[0] == '^') {
      const std::string& value = values.at(tag.substr(1));
      keeping.push_back(keeping.back() && (value.empty() || value == "0") == (tag[0] == '^'));
    } else {
      if (keeping.back()) text += values.at(tag);
      continue;
    }
    if (open > 0 && pattern[open - 1] == '\n' && pattern[done] == '\n') ++done;
  }
  return text + pattern.substr(done);
}

}  // namespace explorer
