// Tables, and their text as terminal output, CSV, Markdown and SVG.
#pragma once

#include "svg.hpp"

namespace explorer {

struct cell {
  std::string text;
  std::string colour = {};  ///< Its background in SVG; none for a label.
};

struct table {
  std::string title;
  strings notes;
  std::vector<std::vector<cell>> rows;  ///< The headings first.

  void add_row(const strings& texts) {
    rows.emplace_back();
    for (const std::string& text : texts) rows.back().push_back({text});
  }

  [[nodiscard]] std::vector<std::size_t> column_widths() const {
    std::vector<std::size_t> widths(rows.front().size());
    for (const auto& row : rows) {
      for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].text.size());
    }
    return widths;
  }
};

inline std::string as_text(const std::vector<table>& tables) {
  strings parts;
  for (const table& each : tables) {
    const std::vector<std::size_t> widths = each.column_widths();
    std::string text = each.title + "\n";
    for (const std::string& note : each.notes) text += note + "\n";
    strings rule;
    for (const std::size_t width : widths) rule.emplace_back(width, '-');
    for (const auto& row : each.rows) {
      std::string line;
      for (std::size_t i = 0; i < row.size(); ++i) {
        line += row[i].text + std::string(widths[i] + 2 - row[i].text.size(), ' ');
      }
      text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
      if (&row == &each.rows.front()) text += join(rule, "  ") + "\n";
    }
    parts.push_back(text);
  }
  return join(parts, "\n");
}

/// One table is its rows alone. Each of several has its title above it.
inline std::string as_csv(const std::vector<table>& tables) {
  const auto quoted = [](const std::string& text) {
    return text.find_first_of(",\"") == std::string::npos ? text : '"' + replaced(text, "\"", "\"\"") + '"';
  };
  strings parts;
  for (const table& each : tables) {
    std::string text = tables.size() > 1 ? quoted(each.title) + "\n" : "";
    for (const auto& row : each.rows) {
      strings fields;
      for (const cell& field : row) fields.push_back(quoted(field.text));
      text += join(fields, ",") + "\n";
    }
    parts.push_back(text);
  }
  return join(parts, "\n");
}

inline std::string as_markdown(const std::vector<table>& tables) {
  const auto escaped = [](std::string text) {
    for (const std::string& special : strings{"*", "<", "__", "|"}) text = replaced(text, special, "\\" + special);
    return text;
  };
  strings parts;
  for (const table& each : tables) {
    std::string text = "### " + escaped(each.title) + "\n\n";
    for (const std::string& note : each.notes) text += escaped(note) + "\n\n";
    for (const auto& row : each.rows) {
      for (const cell& field : row) text += "| " + escaped(field.text) + " ";
      text += "|\n";
      if (&row == &each.rows.front()) text += "|" + join(strings(row.size(), "---|"), "") + "\n";
    }
    parts.push_back(text);
  }
  return join(parts, "\n");
}

inline std::string as_svg(const std::vector<table>& tables) {
  constexpr int line_height = 20, letter_width = 7;
  svg_drawing drawing(tables.front().title);
  int y = 0;
  for (const table& each : tables) {
    drawing.text(0, y + 10, each.title, "heading");
    for (const std::string& note : each.notes) drawing.text(0, (y += line_height) + 10, note, "note");
    const std::vector<std::size_t> widths = each.column_widths();
    for (const auto& row : each.rows) {
      y += line_height;
      int x = 0;
      for (std::size_t i = 0; i < row.size(); ++i) {
        const int width = letter_width * static_cast<int>(widths[i]) + 10;
        if (!row[i].colour.empty()) drawing.box(x, y, width, line_height, row[i].colour);
        drawing.text(x + 5, y + line_height / 2, row[i].text, row[i].colour.empty() ? "code" : "code ink");
        x += width;
      }
    }
    y += 2 * line_height;
  }
  return drawing.finish();
}

}  // namespace explorer
