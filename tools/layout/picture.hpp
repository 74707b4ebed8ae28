// Matrices side by side, each cut into the runs of elements that one lane holds.
#pragma once

#include "reports.hpp"

namespace explorer {

inline constexpr int picture_cell = 17;

/// Draws block 0 with its corner at (left, top), and returns the runs that `chosen_lane` holds.
inline strings draw_matrix(svg_drawing& drawing, const placed_matrix& matrix, int left, int top, int chosen_lane) {
  constexpr int size = picture_cell;
  for (int row = 0; row < matrix.rows; row += 4) {
    drawing.text(left - 9, top + row * size + size / 2, to_string(row), "centred");
  }
  for (int col = 0; col < matrix.cols; col += 4) {
    drawing.text(left + col * size + size / 2, top - 7, to_string(col), "centred");
  }

  std::map<std::pair<int, int>, std::vector<place>> holders;
  const coordinate run = {matrix.map.run(axis::row), matrix.map.run(axis::col)};
  for (const place& each : matrix.places) {
    const coordinate at = each.at;
    if (at.block != 0 || matrix.is_padding(at) || at.row % run.row != 0 || at.col % run.col != 0) continue;
    holders[{at.row, at.col}].push_back(each);
  }

  strings held;
  for (const auto& [corner, places] : holders) {
    const auto [row, col] = corner;
    const int height = std::min(run.row, matrix.rows - row), width = std::min(run.col, matrix.cols - col);
    strings lanes;
    bool chosen = false;
    for (const place& each : places) {
      lanes.push_back(to_string(each.lane));
      chosen = chosen || (each.lane == chosen_lane && each.wave == 0);
    }
    if (chosen) held.push_back(matrix.name + span(row, height) + span(col, width));
    const int x = left + col * size, y = top + row * size;
    drawing.box(x, y, width * size, height * size, lane_colour(places.front().lane, chosen));
    const bool roomy = width > static_cast<int>(lanes.size());
    drawing.text(x + (width * size + 1) / 2, y + height * size / 2, roomy ? join(lanes, ", ") : lanes.front(),
                 chosen ? "centred ink strong" : "centred ink");
  }
  return held;
}

inline std::string picture_of(const subject& shown, int chosen_lane) {
  check_range("the lane", chosen_lane, 0, shown.gpu.wave_size - 1);
  svg_drawing drawing("Which lane holds each element in " + shown.title);
  drawing.text(0, 10, shown.title + ": the lane that holds each element", "heading");
  int left = 20;
  for (const placed_matrix& matrix : shown.matrices) {
    if (matrix.name == "C") continue;
    constexpr int top = 74;
    const std::string name = matrix.name == "D" && shown.entry ? "C and D" : matrix.name;
    drawing.text(left, 42,
                 name + ", " + to_string(matrix.rows) + "x" + to_string(matrix.cols) + " " + matrix.format +
                     (matrix.blocks > 1 ? ", block 0" : ""),
                 "note");
    strings held = draw_matrix(drawing, matrix, left, top, chosen_lane);
    int y = top + matrix.rows * picture_cell;
    for (std::size_t i = 0; i < held.size(); ++i) {
      drawing.text(left, y += 18, (i == 0 ? "Lane " + to_string(chosen_lane) + " holds " : "and ") + held[i], "note");
    }
    const int width = std::max(matrix.cols, 12) * picture_cell + 36;
    drawing.panel(matrix.name, left - 20, 30, width - 10, y - 18);
    left += width;
  }
  return drawing.finish();
}

}  // namespace explorer
