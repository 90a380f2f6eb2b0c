// test_pattern.hpp: picks among tests that are already selected, or among their results.
#pragma once

#include <string>
#include <unordered_set>

namespace dogcat {

// What a command line selects by: a name, a glob over names, a suite, a built-in family, a file or a folder.
class TestPattern {
 public:
  explicit TestPattern(std::string text);

  [[nodiscard]] const std::string& text() const { return text_; }
  // `file` is empty for a built-in test.
  [[nodiscard]] bool matches(const std::string& name, const std::string& file) const;
  [[nodiscard]] bool matches_file(const std::string& file) const;

 private:
  std::string text_;
  std::string path_;                         // relative to the working folder; empty unless the text is like a path
  std::unordered_set<std::string> members_;  // of the built-in families that it names, or of `core`
};

}  // namespace dogcat
