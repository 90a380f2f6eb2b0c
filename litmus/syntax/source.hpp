// source.hpp: the text of a test, and errors that point into the file it came from.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "litmus/ir/test.hpp"
#include "litmus/support/limits.hpp"

namespace dogcat::syntax {

inline constexpr std::size_t none = std::string_view::npos;

// Decodes a file and undoes what editors and web pages do to text: line ends, odd spaces, curly quotes and dashes.
[[nodiscard]] std::string clean_text(std::string_view bytes, const std::string& file,
                                     std::size_t most_bytes = limits::file_bytes);

// A `${...}` and the text that took its place, as offsets into the original and the substituted text.
struct Substitution {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t original_begin = 0;
  std::size_t original_end = 0;
};

// Offsets are into `text`; positions and quoted lines are those of `original`. It owns neither.
class Source {
 public:
  Source(std::string_view file, std::string_view original) : Source{file, original, original, {}, {}} {}
  // `member` says which parameter values gave this text: "width=64, scope=gpu".
  Source(std::string_view file, std::string_view original, std::string_view text,
         std::vector<Substitution> substitutions, std::string member);

  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] Position position(std::size_t offset) const;
  [[noreturn]] void fail(std::size_t offset, const std::string& message, const std::string& hint) const;
  // Fails with a message that `what` is past its limit, if it is.
  void limit(std::size_t offset, std::size_t count, std::size_t most, std::string_view what) const;

 private:
  [[nodiscard]] std::size_t original_offset(std::size_t offset) const;

  std::string_view file_;
  std::string_view original_;
  std::string_view text_;
  std::vector<Substitution> substitutions_;
  std::string member_;
  // Positions are mostly asked for in order, so counting goes on from the last one.
  mutable std::size_t counted_ = 0;
  mutable Position reached_{1, 1};
};

}  // namespace dogcat::syntax
