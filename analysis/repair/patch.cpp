#include "analysis/repair/patch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/diagnose/diagnostic.hpp"
#include "litmus/support/text.hpp"

namespace dogcat::repair {
namespace {

constexpr int context_lines = 2;

using Lines = std::vector<std::string_view>;

Lines lines_of(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

struct DiffLine {
  char mark = ' ';
  std::string_view text;
};

// Each new line belongs to the old line in which it began.
std::vector<DiffLine> compare_lines(const Document& document, const PatchedText& after) {
  const Lines new_lines = lines_of(after.text);
  std::vector<DiffLine> all;
  std::size_t next = 0;
  std::size_t end = 0;
  for (const std::string_view old_line : lines_of(document.text)) {
    end += old_line.size();
    const std::size_t first = next;
    while (next < new_lines.size() && (after.line_origins[next] < end || end == document.text.size())) ++next;
    const std::span<const std::string_view> became = std::span{new_lines}.subspan(first, next - first);
    const auto kept = std::ranges::find(became, old_line);
    if (kept == became.end()) all.push_back({'-', old_line});
    for (auto line = became.begin(); line != became.end(); ++line) all.push_back({line == kept ? ' ' : '+', *line});
  }
  return all;
}

std::string hunks_of(const Document& document, const std::vector<DiffLine>& lines) {
  const auto is_shown = [&](int index) {
    if (lines[index].mark != ' ') return true;
    if (document.is_excerpt && (index == 0 || index + 1 == std::ssize(lines))) return false;
    return std::any_of(lines.begin() + std::max(index - context_lines, 0),
                       lines.begin() + std::min<std::ptrdiff_t>(index + context_lines + 1, std::ssize(lines)),
                       [](const DiffLine& near) { return near.mark != ' '; });
  };
  std::string text;
  int old_line = document.first_line;
  int new_line = document.first_line;
  for (int index = 0; index < std::ssize(lines); ++index, ++old_line, ++new_line) {
    const int old_first = old_line;
    const int new_first = new_line;
    std::string hunk;
    for (; index < std::ssize(lines) && is_shown(index); ++index) {
      const auto& [mark, line] = lines[index];
      hunk.append(1, mark).append(line);
      if (!line.ends_with('\n')) hunk += document.is_excerpt ? "\n" : "\n\\ No newline at end of file\n";
      old_line += mark != '+' ? 1 : 0;
      new_line += mark != '-' ? 1 : 0;
    }
    if (hunk.empty()) continue;
    text +=
        fmt::format("@@ -{},{} +{},{} @@\n{}", old_first, old_line - old_first, new_first, new_line - new_first, hunk);
  }
  return text;
}

}  // namespace

int Document::line_at(std::size_t offset) const {
  return first_line + static_cast<int>(std::ranges::count(std::string_view{text}.substr(0, offset), '\n'));
}

std::size_t Document::start_of_line(int line) const {
  std::size_t offset = 0;
  for (int at = first_line; at < line && offset < text.size(); ++at) {
    offset = std::min(text.find('\n', offset), text.size() - 1) + 1;
  }
  return offset;
}

std::size_t Document::start_of_line_at(std::size_t offset) const {
  return offset == 0 ? 0 : text.rfind('\n', offset - 1) + 1;
}

std::size_t Document::end_of_line_at(std::size_t offset) const {
  return std::min(text.find_first_of("\r\n", offset), text.size());
}

bool Document::begins_line(std::size_t offset) const {
  return text.find_first_not_of(" \t", start_of_line_at(offset)) == offset;
}

std::string Document::new_line_like(std::size_t offset) const {
  const std::size_t start = start_of_line_at(offset);
  return (text.find("\r\n") == std::string::npos ? "\n" : "\r\n") +
         text.substr(start, text.find_first_not_of(" \t", start) - start);
}

std::string Document::place(std::size_t offset) const { return diagnose::SourcePlace{file, line_at(offset)}.brief(); }

PatchedText patched(std::span<const Document> documents, int document, std::vector<Patch> patches) {
  std::ranges::sort(patches);
  patches.erase(std::unique(patches.begin(), patches.end()), patches.end());
  const std::string& original = documents[document].text;
  PatchedText result;
  std::size_t at = 0;
  const auto copy_up_to = [&](std::size_t end) {
    for (; at < end; ++at) {
      result.text += original[at];
      if (original[at] == '\n') result.line_origins.push_back(at + 1);
    }
  };
  for (const Patch& patch : patches) {
    if (patch.document != document || patch.offset < at) continue;
    copy_up_to(patch.offset);
    result.text += patch.text;
    result.line_origins.insert(result.line_origins.end(), std::ranges::count(patch.text, '\n'), at);
    at += patch.erased;
  }
  copy_up_to(original.size());
  return result;
}

std::string diff_of(std::span<const Document> documents, const std::vector<Patch>& patches) {
  std::string text;
  const std::string* last_file = nullptr;
  for (int index = 0; index < std::ssize(documents); ++index) {
    if (std::ranges::count(patches, index, &Patch::document) == 0) continue;
    const Document& document = documents[index];
    if (last_file == nullptr || *last_file != document.file) text += fmt::format("--- {0}\n+++ {0}\n", document.file);
    last_file = &document.file;
    const PatchedText after = patched(documents, index, patches);
    text += hunks_of(document, compare_lines(document, after));
  }
  return text;
}

}  // namespace dogcat::repair
