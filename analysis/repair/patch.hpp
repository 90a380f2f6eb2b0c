// patch.hpp: changes to the text that the user wrote.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace dogcat::repair {

// A file; or a test's prelude or body, which begins and ends within lines of its file.
struct Document {
  std::string file;
  std::string text;
  int first_line = 1;
  bool is_excerpt = false;

  [[nodiscard]] int line_at(std::size_t offset) const;
  // The text's size for a line past its end.
  [[nodiscard]] std::size_t start_of_line(int line) const;
  [[nodiscard]] std::size_t start_of_line_at(std::size_t offset) const;
  [[nodiscard]] std::size_t end_of_line_at(std::size_t offset) const;
  [[nodiscard]] bool begins_line(std::size_t offset) const;
  // A line break as this text writes them, and the indentation of the line at `offset`.
  [[nodiscard]] std::string new_line_like(std::size_t offset) const;
  // "scan.cu:13".
  [[nodiscard]] std::string place(std::size_t offset) const;
};

// Offsets count in the text before any patch. Equal patches are applied once.
struct Patch {
  int document = 0;
  std::size_t offset = 0;
  int rank = 0;  // orders those at one offset
  std::size_t erased = 0;
  std::string text;
  auto operator<=>(const Patch&) const = default;
};

struct PatchedText {
  std::string text;
  std::vector<std::size_t> line_origins{0};  // where each of its lines begins in the original
};

[[nodiscard]] PatchedText patched(std::span<const Document> documents, int document, std::vector<Patch> patches);

// In the unified format.
[[nodiscard]] std::string diff_of(std::span<const Document> documents, const std::vector<Patch>& patches);

}  // namespace dogcat::repair
