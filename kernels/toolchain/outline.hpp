// outline.hpp: a generated source with the mnemonics of its inline accesses and fences left blank. The C++ compiler
// copies inline assembly without reading it, so sources of one outline have one PTX but for those mnemonics.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace dogcat {

class Outline {
 public:
  explicit Outline(std::string_view source);

  [[nodiscard]] bool has_blanks() const { return !mnemonics_.empty(); }
  [[nodiscard]] const std::string& text() const { return text_; }
  // The source, with a comment before each of those mnemonics that finds its way into the PTX.
  [[nodiscard]] const std::string& marked_source() const { return marked_source_; }
  // This source's PTX, from that of any marked source of the same outline.
  [[nodiscard]] std::string fill(std::string_view marked_ptx) const;

 private:
  std::string text_;
  std::string marked_source_;
  std::vector<std::string> mnemonics_;
};

}  // namespace dogcat
