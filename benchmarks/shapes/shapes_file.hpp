// Reads a table of shapes by the names of its columns. It runs on machines that have nothing but a GPU's toolkit.
#pragma once

#include <algorithm>
#include <cctype>
#include <charconv>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace benchmark {

struct shape {
  std::string group;
  int m, n, k;
};

struct shapes_file {
  std::vector<shape> shapes;
  std::vector<std::string> unused_columns;
};

namespace shapes_text {

using strings = std::vector<std::string>;

inline std::string trimmed(const std::string& text) {
  const std::size_t first = text.find_first_not_of(" \t");
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(" \t") + 1 - first);
}

/// Its ASCII letters and digits, in lower case.
inline std::string simplified(const std::string& text) {
  std::string result;
  for (const unsigned char letter : text) {
    if (std::isalnum(letter) != 0) result += static_cast<char>(std::tolower(letter));
  }
  return result;
}

inline strings lines_of(const std::string& text) {
  strings lines(1);
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\r' || text[i] == '\n') {
      lines.emplace_back();
      if (text.compare(i, 2, "\r\n") == 0) ++i;
    } else {
      lines.back() += text[i];
    }
  }
  return lines;
}

/// Double quotes keep a cell together. The separator ' ' stands for any run of blanks.
inline strings cells_of(const std::string& line, char separator) {
  strings cells(1);
  bool is_quoted = false;
  for (char letter : separator == ' ' ? trimmed(line) : line) {
    if (letter == '\t' && (is_quoted || separator != '\t')) letter = ' ';
    if (letter == '"')
      is_quoted = !is_quoted;
    else if (letter != separator || is_quoted)
      cells.back() += letter;
    else if (separator != ' ' || !cells.back().empty())
      cells.emplace_back();
  }
  std::transform(cells.begin(), cells.end(), cells.begin(), trimmed);
  return cells;
}

/// 16384, 16384.0 or 16,384. Where `separator` is a semicolon, a comma may be a decimal point.
inline std::optional<int> size_in(std::string text, char separator) {
  const std::size_t point = text.find('.');
  if (point != std::string::npos && (text.substr(point) == ".0" || text.substr(point) == ".00")) text.resize(point);
  const std::string marks = separator == ';' ? " '" : " ',";
  for (std::size_t end = text.size(); end > 4 && marks.find(text[end - 4]) != std::string::npos; end -= 4) {
    text.erase(end - 4, 1);
  }
  int size = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), size);
  return error == std::errc() && end == text.data() + text.size() && size > 0 ? std::optional(size) : std::nullopt;
}

/// The line that names the columns, which also shows what separates them.
class headings {
 public:
  static std::optional<headings> in(const std::string& line) {
    for (const char separator : {'\t', ',', ';', '|', ' '}) {
      headings found(line, separator);
      if (found.column("m") && found.column("n") && found.column("k")) return found;
    }
    return std::nullopt;
  }

  [[nodiscard]] strings unused() const {
    strings result;
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if (i != group_column() && !is_size(names_[i]) && !names_[i].empty()) result.push_back(names_[i]);
    }
    return result;
  }

  [[nodiscard]] shape shape_in(const std::string& line) const {
    strings cells = cells_of(line, separator_);
    // Editors add and remove tabs at the end of a line. A further comma is more likely inside a number.
    while (separator_ == '\t' && cells.size() > names_.size() && cells.back().empty()) cells.pop_back();
    if (cells.size() > names_.size() || (cells.size() < names_.size() && separator_ != '\t')) {
      throw std::invalid_argument("it has " + std::to_string(cells.size()) + " cells under " +
                                  std::to_string(names_.size()) + " headings; separate both in the same way");
    }
    cells.resize(names_.size());
    const auto size = [&](const std::string& name) {
      const std::string& text = cells[column(name).value_or(0)];
      if (const auto value = size_in(text, separator_)) return *value;
      throw std::invalid_argument(name + (text.empty() ? " is missing" : " is '" + text + "'") +
                                  "; write a whole number from 1 to 2147483647, in digits alone");
    };
    const auto group = group_column();
    const std::string name = group && !cells[*group].empty() ? cells[*group] : "-";
    if (simplified(name) == "total") throw std::invalid_argument("a total is no shape; remove it, or rename the group");
    return {name, size("m"), size("n"), size("k")};
  }

 private:
  headings(const std::string& line, char separator) : separator_(separator), names_(cells_of(line, separator)) {
    std::transform(names_.begin(), names_.end(), names_.begin(), simplified);
  }

  static bool is_size(const std::string& name) { return name == "m" || name == "n" || name == "k"; }

  [[nodiscard]] std::optional<std::size_t> column(const std::string& name) const {
    if (std::count(names_.begin(), names_.end(), name) > 1)
      throw std::invalid_argument("two columns are named " + name);
    const auto found = std::find(names_.begin(), names_.end(), name);
    return found == names_.end() ? std::nullopt : std::optional<std::size_t>(found - names_.begin());
  }

  /// Without a column of that name, a first column that is no size names the groups.
  [[nodiscard]] std::optional<std::size_t> group_column() const {
    const auto named = column("group");
    return named || is_size(names_[0]) ? named : std::optional<std::size_t>(0);
  }

  char separator_;
  strings names_;
};

/// A title may have numbers too, but a shape has at least three, in cells of their own.
inline bool may_be_shape(std::string line) {
  std::replace_if(
      line.begin(), line.end(), [](char letter) { return letter == ',' || letter == ';' || letter == '|'; }, ' ');
  const strings cells = cells_of(line, ' ');
  return std::count_if(cells.begin(), cells.end(), [](const auto& cell) { return size_in(cell, ' ').has_value(); }) >=
         3;
}

}  // namespace shapes_text

/// Titles may come before the headings. Empty lines, and those that start with "# ", are passed over.
///
/// @throws std::invalid_argument  with `path` and the line, unless all the rest are shapes, and there are some.
inline shapes_file read_shapes(const std::string& text, const std::string& path) {
  using namespace shapes_text;
  const std::string advice = "start with a line that names the columns m, n and k";
  shapes_file file;
  std::optional<headings> columns;
  int number = 0;
  for (const std::string& line : lines_of(text)) {
    ++number;
    try {
      if (line.find('\0') != std::string::npos) throw std::invalid_argument("this is not plain text; save it as UTF-8");
      const bool is_blank = simplified(line).empty() || trimmed(line).rfind("# ", 0) == 0;
      if (columns) {
        if (!is_blank) file.shapes.push_back(columns->shape_in(line));
        continue;
      }
      columns = headings::in(line);
      if (columns) {
        file.unused_columns = columns->unused();
      } else if (!is_blank && may_be_shape(line)) {
        throw std::invalid_argument("this shape has no headings above it; " + advice);
      }
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(path + ", line " + std::to_string(number) + ": " + error.what());
    }
  }
  if (file.shapes.empty()) throw std::invalid_argument(path + " has no shapes" + (columns ? "" : "; " + advice));
  return file;
}

}  // namespace benchmark
