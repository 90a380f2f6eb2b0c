// assessment.hpp: what one test's counts say of the code that it tests.
#pragma once

#include <optional>
#include <vector>

#include "analysis/report/findings/pattern.hpp"
#include "results/finding.hpp"

namespace dogcat::report {

struct Assessment {
  const TestResult* test = nullptr;
  Pattern pattern;
  std::optional<Conclusion> conclusion;  // none if it was skipped, or is in error
  // The iterations in which the pattern went wrong: a torn value, stale data, a lost add. For `other`, the target's.
  std::uint64_t wrong = 0;

  [[nodiscard]] bool is_unsafe() const {
    return conclusion == Conclusion::unsafe || conclusion == Conclusion::unsafe_unseen;
  }
};

[[nodiscard]] Assessment assess(const TestResult& test);
// In the order of the tests.
[[nodiscard]] std::vector<Assessment> assess(const Results& results);

// What qualifies a pass: "[unsafe] ", "[guaranteed] ", "[never seen here] ". Empty for any other status or a plain
// fact.
[[nodiscard]] std::string conclusion_tag(const Assessment& assessment);

}  // namespace dogcat::report
