#include "analysis/grading/expectations.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "litmus/support/error.hpp"
#include "litmus/support/limits.hpp"
#include "litmus/support/text.hpp"

namespace dogcat {
namespace {

// Line ends become '\n', and the blanks that come with text pasted from a page become spaces.
std::string with_plain_blanks(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const bool no_break_space = text.starts_with("\u00A0");
    plain += no_break_space ? ' ' : text.front() == '\r' ? '\n' : text.front();
    text.remove_prefix(no_break_space || text.starts_with("\r\n") ? 2 : 1);
  }
  return plain;
}

std::string_view without_leading(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.find_first_not_of(characters), text.size()));
}

// Read as a glob, the bullet of "* MP" would excuse every test.
std::string_view without_bullet(std::string_view line) {
  const bool bullet = line.size() > 2 && (line[0] == '*' || line[0] == '-') && (line[1] == ' ' || line[1] == '\t');
  return bullet ? trim(line.substr(2)) : line;
}

}  // namespace

std::vector<KnownFailure> parse_known_failures(std::string_view bytes, const std::string& file) {
  std::string text;
  try {
    text = with_plain_blanks(decode_text(bytes));
  } catch (const InputError& error) {
    throw InputError{file + ": " + error.what(), error.hint()};
  }
  std::vector<KnownFailure> known;
  std::size_t number = 0;
  for (std::string_view line : split(text, '\n')) {
    ++number;
    line = without_bullet(trim(line));
    if (line.empty() || line.starts_with('#') || line.starts_with("//")) continue;
    const bool quoted = line.front() == '"' || line.front() == '\'';
    const std::size_t end = quoted ? line.find(line.front(), 1) : std::min(line.find_first_of(" \t"), line.size());
    std::string_view pattern = quoted ? line.substr(1, end - 1) : line.substr(0, end);
    if (!quoted) pattern = pattern.substr(0, pattern.find_last_not_of(",;:") + 1);
    if (end == std::string_view::npos || pattern.empty() || pattern.starts_with('{')) {
      throw InputError{fmt::format("{}:{}:1: error: expected the name of a test", file, number),
                       "write one name or glob a line, and after it any note: flags/spin-* # bug 123"};
    }
    const std::string_view note = without_leading(line.substr(quoted ? end + 1 : end), " \t#,;:");
    known.push_back({TestPattern{std::string{pattern}}, std::string{note}, number});
  }
  return known;
}

std::vector<KnownFailure> load_known_failures(const std::string& path) {
  if (lower_case(path).ends_with(".litmus")) {
    throw InputError{path + ": this is a test, not a list of known failures", "give the list's name first"};
  }
  return parse_known_failures(read_file(path, limits::file_bytes), path);
}

const KnownFailure* find_known_failure(const std::vector<KnownFailure>& known, const std::string& name,
                                       const std::string& file) {
  const auto found =
      std::ranges::find_if(known, [&](const KnownFailure& entry) { return entry.pattern.matches(name, file); });
  return found == known.end() ? nullptr : &*found;
}

void Expectations::apply(TestResult& test) const {
  if (fail_on_skip && test.status == Status::skipped) {
    test.status = Status::fail;
    test.failure = FailureKind::skipped;
    test.reason = "skipped under --fail-on-skip: " + test.reason;
  }
  if (!known_failures) return;
  const KnownFailure* const entry = find_known_failure(*known_failures, test.name, test.file);
  test.known_failure = entry == nullptr ? std::nullopt : std::optional{entry->note};
}

}  // namespace dogcat
