#include <algorithm>
#include <array>
#include <cmath>
#include <iomanip>
#include <sstream>

#include "base/text.hpp"
#include "rows.hpp"

namespace belay::bench {
namespace {

using detail::concat;

std::size_t code_points(const std::string& text) {
  return static_cast<std::size_t>(std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; }));
}

std::string svg_text(double x, double y, const char* anchor, const std::string& text) {
  std::string escaped;
  for (const char c : text) escaped += c == '&' ? "&amp;" : c == '<' ? "&lt;" : std::string(1, c);
  return concat("<text x='", std::lround(x), "' y='", std::lround(y), "' text-anchor='", anchor, "'>", escaped,
                "</text>\n");
}

std::string svg_box(double left, double top, double width, double height, const char* color) {
  return concat("<rect x='", std::lround(left), "' y='", std::lround(top), "' width='", std::lround(width),
                "' height='", std::lround(height), "' fill='", color, "'/>\n");
}

}  // namespace

std::string figure_text(double value) {
  const int decimals = value == std::floor(value) ? 0 : 2 - static_cast<int>(std::floor(std::log10(std::abs(value))));
  std::ostringstream text;
  text << std::fixed << std::setprecision(std::max(decimals, 0)) << value;
  return text.str();
}

std::string ratio_text(double ratio) {
  return ratio < 1 ? figure_text(1 / ratio) + "× faster" : figure_text(ratio) + "× the time";
}

std::string table(const std::vector<Row>& rows) {
  using Line = std::array<std::string, 8>;
  std::vector<Line> lines{{"group", "work", "Belay", "against", "which takes", "ratio", "target", "verdict"}, {}};
  lines[1].fill("---");
  for (const Row& row : rows) {
    const char* verdict = row.met ? "met" : "MISSED";
    lines.push_back({row.group, row.work, row.ours, row.peer, row.theirs, row.ratio ? ratio_text(*row.ratio) : "",
                     row.goal, row.goal.empty() ? "" : verdict});
  }
  std::array<std::size_t, Line().size()> widths{};
  for (const Line& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i) widths[i] = std::max(widths[i], code_points(line[i]));
  }
  std::string text;
  for (const Line& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i) {
      text += concat("| ", line[i], std::string(widths[i] - code_points(line[i]) + 1, ' '));
    }
    text += "|\n";
  }
  return text;
}

std::string chart(const std::vector<Row>& rows) {
  constexpr double width = 1200;
  constexpr double line_height = 20;
  constexpr double top = 50;
  const auto x_of = [](double ratio) { return 740 - 130 * std::log10(std::clamp(ratio, 0.003, 10.0)); };
  std::string bars;
  double y = top;
  for (const Row& row : rows) {
    if (!row.ratio || !row.target) continue;
    const auto [left, right] = std::ranges::minmax({x_of(1), x_of(*row.ratio)});
    bars += svg_text(x_of(10) - 10, y + 14, "end", concat(row.work, ", against ", row.peer));
    bars += svg_box(left, y + 4, right - left, 12, row.met ? "#3a7dbd" : "#d1603d");
    bars += svg_box(x_of(*row.target) - 1, y + 1, 2, 18, "#222222");
    bars += svg_text(width - 10, y + 14, "end", ratio_text(*row.ratio));
    y += line_height;
  }
  std::string grid;
  for (const auto& [ratio, label] :
       {std::pair{10.0, "10× the time"}, {1.0, "equal"}, {0.1, "10× faster"}, {0.01, "100× faster"}}) {
    grid += svg_box(x_of(ratio), top, 1, y - top, "#bbbbbb") + svg_text(x_of(ratio), top - 6, "middle", label);
  }
  return concat(
      "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 ", std::lround(width), " ", std::lround(y + 10),
      "' font-family='sans-serif' font-size='12'>\n", svg_box(0, 0, width, y + 10, "#ffffff"),
      svg_text(10, 20, "start", "Belay against each peer. A black mark is the target; an orange bar missed it."), grid,
      bars, "</svg>\n");
}

}  // namespace belay::bench
