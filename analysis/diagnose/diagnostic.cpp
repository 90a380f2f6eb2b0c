#include "analysis/diagnose/diagnostic.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>

#include "analysis/report/escape.hpp"
#include "litmus/support/error.hpp"
#include "litmus/support/text.hpp"

namespace dogcat::diagnose {
namespace {

constexpr std::size_t most_quoted_file_bytes = std::size_t{16} << 20;
constexpr std::size_t most_quoted_characters = 160;
constexpr int lines_of_context = 2;

class SourceFiles {
 public:
  // Counted from 1. A .ptx file may name sources that are not on this machine.
  [[nodiscard]] std::optional<std::string_view> line(const std::string& file, int number) {
    const auto [known, is_new] = files_.try_emplace(file);
    if (is_new) known->second.text = content(file);
    if (is_new && !known->second.text.empty()) known->second.lines = split(known->second.text, '\n');
    const std::vector<std::string_view>& lines = known->second.lines;
    return number < 1 || number > std::ssize(lines) ? std::nullopt : std::optional{lines[number - 1]};
  }

 private:
  struct File {
    std::string text;
    std::vector<std::string_view> lines;
  };

  static std::string content(const std::string& file) {
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(file, ignored)) return {};
    try {
      return decode_text(read_file(file, most_quoted_file_bytes));
    } catch (const InputError&) {
      return {};
    }
  }

  std::map<std::string, File> files_;
};

template <typename Visitor>
void for_each_remark(std::span<const Diagnostic> diagnostics, const Visitor& visit) {
  for (const Diagnostic& diagnostic : diagnostics) {
    visit(diagnostic.message, diagnostic.is_error ? "error" : "warning");
    for (const Remark& note : diagnostic.notes) visit(note, "note");
  }
}

}  // namespace

std::string SourcePlace::brief() const {
  if (file.empty()) return fmt::format("line {}", line);
  return fmt::format("{}:{}", std::filesystem::path{file}.filename().string(), line);
}

std::string diagnostics_text(std::span<const Diagnostic> diagnostics) {
  SourceFiles files;
  std::string text;
  for_each_remark(diagnostics, [&](const Remark& remark, const char* level) {
    const SourcePlace& place = remark.place;
    text += place.file.empty() ? "<built-in>" : report::single_line(place.file);
    if (place.line > 0) text += fmt::format(":{}", place.line);
    if (place.line > 0 && place.column > 0) text += fmt::format(":{}", place.column);
    text += fmt::format(": {}: {}\n", level, report::single_line(remark.text, 1000));
    if (const auto code = remark.quotes_line ? files.line(place.file, place.line) : std::nullopt) {
      text += fmt::format("{:5} | {}\n", place.line, report::single_line(trim(*code), most_quoted_characters));
    }
  });
  return text;
}

std::vector<AnnotatedLine> annotated_lines(std::span<const Diagnostic> diagnostics) {
  SourceFiles files;
  std::map<std::pair<std::string, int>, AnnotatedLine> lines;
  for_each_remark(diagnostics, [&](const Remark& remark, const char* level) {
    const SourcePlace& place = remark.place;
    for (int number = place.line - lines_of_context; number <= place.line + lines_of_context; ++number) {
      const std::optional<std::string_view> code = place.line > 0 ? files.line(place.file, number) : std::nullopt;
      if (!code && number != place.line) continue;
      const std::string_view kept = code ? code->substr(0, code->find_last_not_of(" \t\r") + 1) : "";
      lines.try_emplace({place.file, number},
                        AnnotatedLine{place.file, number, report::single_line(kept, most_quoted_characters)});
    }
    std::vector<LineRemark>& remarks = lines.at({place.file, place.line}).remarks;
    const LineRemark added{level, remark.text};
    if (std::ranges::find(remarks, added) == remarks.end()) remarks.push_back(added);
  });
  std::vector<AnnotatedLine> ordered;
  ordered.reserve(lines.size());
  for (auto& entry : lines) ordered.push_back(std::move(entry.second));
  return ordered;
}

std::string one_line(const Diagnostic& diagnostic) {
  const Remark& message = diagnostic.message;
  return message.place.line > 0 ? message.place.brief() + ": " + message.text : message.text;
}

}  // namespace dogcat::diagnose
