// terminal.hpp: a standard stream, with colour if a person is watching it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

namespace dogcat {

enum class Ink : std::uint8_t { plain, bold, faint, red, green, yellow, blue, magenta, cyan };

class Terminal {
 public:
  explicit Terminal(std::FILE* stream);

  [[nodiscard]] bool interactive() const { return interactive_; }
  [[nodiscard]] std::size_t columns() const;  // unbounded unless interactive
  [[nodiscard]] bool broken() const { return std::ferror(stream_) != 0; }

  // Colour only if interactive, and NO_COLOR is not set.
  [[nodiscard]] std::string paint(Ink ink, std::string_view text) const;
  // `filled` of `width` cells, from 0 to 1.
  [[nodiscard]] std::string bar(Ink ink, double filled, std::size_t width) const;

  // Never throws: a closed pipe must not cost a run its result files.
  void write(std::string_view text) const;

 private:
  std::FILE* stream_;
  bool interactive_;
  bool colour_;
};

// Each line of `text`, made printable, after `margin` spaces and with its newline.
[[nodiscard]] std::string indented(std::string_view text, std::size_t margin);

// For a line on which `margin` columns are taken: `text` broken between words, continued at the margin, and ended.
[[nodiscard]] std::string wrapped(std::string_view text, std::size_t margin, std::size_t columns);

// "0.4 s", "12 s", "3 min 20 s".
[[nodiscard]] std::string duration_text(double seconds);

}  // namespace dogcat
