// SVG for light and dark backgrounds alike: boxes are pale with dark text, and all other text is mid grey.
#pragma once

#include "text.hpp"

namespace explorer {

/// The hue tells which quarter of a wave64 the lane is in.
inline std::string lane_colour(int lane, bool strong = false) {
  const int hues[] = {210, 32, 140, 295};
  const int lightness = strong ? 60 : lane % 2 == 0 ? 86 : 80;
  return "hsl(" + to_string(hues[lane / 16]) + "," + (strong ? "100" : "65") + "%," + to_string(lightness) + "%)";
}

class svg_drawing {
 public:
  explicit svg_drawing(std::string title) : title_(std::move(title)) {}

  void box(int x, int y, int width, int height, const std::string& colour) {
    body_ += "<rect" + attribute("x", x + 1) + attribute("y", y + 1) + attribute("width", width - 1) +
             attribute("height", height - 1) + R"( rx="2" fill=")" + colour + "\"/>\n";
    reach(x + width, y + height);
  }

  /// `y` is the middle of the line.
  void text(int x, int y, const std::string& words, const std::string& classes) {
    body_ += "<text" + attribute("x", x) + attribute("y", y + 4) + " class=\"" + classes + "\">" +
             escaped_for_xml(words) + "</text>\n";
    const int letter_width = contains(classes, "heading") ? 9 : 7;  // Generous for any font.
    reach(x + letter_width * static_cast<int>(words.size()) / (contains(classes, "centred") ? 2 : 1), y + 10);
  }

  /// Marks a part that can be shown alone, as the manual does on a narrow screen.
  void panel(const std::string& name, int x, int y, int width, int height) {
    body_ += "<view id=\"" + name + "\" viewBox=\"" +
             join({to_string(x), to_string(y), to_string(width), to_string(height)}, " ") + "\"/>\n";
  }

  [[nodiscard]] std::string finish() const {
    return R"(<svg xmlns="http://www.w3.org/2000/svg" role="img")" + attribute("width", width_) +
           attribute("height", height_) + " viewBox=\"0 0 " + to_string(width_) + " " + to_string(height_) +
           "\">\n<title>" + escaped_for_xml(title_) + R"(</title>
<style>
text { font: 10px system-ui, sans-serif; fill: #757d87 }
.heading { font-size: 14px; font-weight: 600 }
.note { font-size: 13px }
.code { font: 11px ui-monospace, monospace }
.centred { text-anchor: middle }
.ink { fill: #16191d }
.strong { font-weight: 700 }
</style>
)" + body_ +
           "</svg>\n";
  }

 private:
  static std::string attribute(const std::string& name, int value) {
    return " " + name + "=\"" + to_string(value) + "\"";
  }

  void reach(int x, int y) {
    width_ = std::max(width_, x + 2);
    height_ = std::max(height_, y + 2);
  }

  std::string title_;
  std::string body_;
  int width_ = 0;
  int height_ = 0;
};

}  // namespace explorer
