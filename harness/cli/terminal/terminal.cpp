#include "harness/cli/terminal/terminal.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <sstream>

#include "analysis/report/escape.hpp"

namespace dogcat {
namespace {

std::string_view environment(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

Terminal::Terminal(std::FILE* stream)
    : stream_{stream},
      interactive_{::isatty(::fileno(stream)) != 0 && environment("TERM") != "dumb"},
      colour_{interactive_ && environment("NO_COLOR").empty()} {}

std::size_t Terminal::columns() const {
  if (!interactive_) return std::numeric_limits<int>::max();
  winsize size{};
  return ::ioctl(::fileno(stream_), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string Terminal::paint(Ink ink, std::string_view text) const {
  constexpr std::array codes{"0", "1", "2", "1;31", "32", "33", "34", "35", "36"};
  if (!colour_ || ink == Ink::plain || text.empty()) return std::string{text};
  return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(ink)), text);
}

std::string Terminal::bar(Ink ink, double filled, std::size_t width) const {
  const auto full = static_cast<std::size_t>(std::ceil(std::clamp(filled, 0.0, 1.0) * static_cast<double>(width)));
  std::string done;
  std::string rest;
  for (std::size_t cell = 0; cell < width; ++cell) (cell < full ? done : rest) += cell < full ? "█" : "·";
  return paint(ink, done) + paint(Ink::faint, rest);
}

void Terminal::write(std::string_view text) const {
  if (broken()) return;
  std::fwrite(text.data(), 1, text.size(), stream_);
  std::fflush(stream_);
}

std::string indented(std::string_view text, std::size_t margin) {
  std::istringstream lines{report::printable(text)};
  std::string block;
  for (std::string line; std::getline(lines, line);) block.append(line.empty() ? 0 : margin, ' ').append(line) += '\n';
  return block;
}

std::string wrapped(std::string_view text, std::size_t margin, std::size_t columns) {
  std::istringstream words{std::string{text}};
  std::string block;
  std::size_t column = margin;
  for (std::string word; words >> word; column += word.size()) {
    if (!block.empty() && ++column + word.size() > columns) {
      block.append("\n").append(margin, ' ');
      column = margin;
    } else if (!block.empty()) {
      block += ' ';
    }
    block += word;
  }
  return block + '\n';
}

std::string duration_text(double seconds) {
  if (seconds < 9.95) return fmt::format("{:.1f} s", seconds);
  const long whole = std::lround(seconds);
  return whole < 120 ? fmt::format("{} s", whole) : fmt::format("{} min {} s", whole / 60, whole % 60);
}

}  // namespace dogcat
