#include "analysis/diagnose/diagnostic.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <map>

#include "analysis/report/escape.hpp"
#include "litmus/support/error.hpp"
#include "litmus/support/text.hpp"

namespace dogcat::diagnose {
namespace {

constexpr std::size_t most_quoted_file_bytes = std::size_t{16} << 20;
constexpr std::size_t most_quoted_characters = 160;

class DiagnosticPrinter {
 public:
  void print(const Remark& remark, std::string_view level) {
    const SourcePlace& place = remark.place;
    text_ += place.file.empty() ? "<built-in>" : report::single_line(place.file);
    if (place.line > 0) text_ += fmt::format(":{}", place.line);
    if (place.line > 0 && place.column > 0) text_ += fmt::format(":{}", place.column);
    text_ += fmt::format(": {}: {}\n", level, report::single_line(remark.text, 1000));
    if (!remark.quotes_line || place.line <= 0) return;
    const std::vector<std::string_view> lines = split(content(place.file), '\n');
    if (place.line > std::ssize(lines)) return;
    text_ += fmt::format("{:5} | {}\n", place.line,
                         report::single_line(trim(lines[place.line - 1]), most_quoted_characters));
  }

  [[nodiscard]] std::string text() && { return std::move(text_); }

 private:
  // A .ptx file may name sources that are not on this machine.
  const std::string& content(const std::string& file) {
    const auto [known, is_new] = files_.try_emplace(file);
    std::error_code ignored;
    if (!is_new || !std::filesystem::is_regular_file(file, ignored)) return known->second;
    try {
      return known->second = decode_text(read_file(file, most_quoted_file_bytes));
    } catch (const InputError&) {
      return known->second;
    }
  }

  std::string text_;
  std::map<std::string, std::string> files_;
};

}  // namespace

std::string SourcePlace::brief() const {
  if (file.empty()) return fmt::format("line {}", line);
  return fmt::format("{}:{}", std::filesystem::path{file}.filename().string(), line);
}

std::string diagnostics_text(std::span<const Diagnostic> diagnostics) {
  DiagnosticPrinter printer;
  for (const Diagnostic& diagnostic : diagnostics) {
    printer.print(diagnostic.message, diagnostic.is_error ? "error" : "warning");
    for (const Remark& note : diagnostic.notes) printer.print(note, "note");
  }
  return std::move(printer).text();
}

std::string one_line(const Diagnostic& diagnostic) {
  const Remark& message = diagnostic.message;
  return message.place.line > 0 ? message.place.brief() + ": " + message.text : message.text;
}

}  // namespace dogcat::diagnose
