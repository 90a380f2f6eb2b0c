// junit.hpp: results as the JUnit XML that Jenkins and GitLab read.
#pragma once

#include <span>
#include <string>

#include "results/results.hpp"

namespace dogcat {

struct JunitCase {
  std::string class_name;
  std::string name;
  double seconds = 0;
  std::string element;  // "failure", "error" or "skipped"; empty for a pass
  std::string type;
  std::string message;
  std::string details;
};

[[nodiscard]] std::string junit_element(Status status, bool strict);

// One suite of that name.
[[nodiscard]] std::string render_junit(const std::string& name, std::span<const JunitCase> cases);

// An inconclusive test is shown as skipped, or as a failure if `strict`. A known failure is shown as skipped.
[[nodiscard]] std::string render_junit(const Results& results, bool strict = false);

}  // namespace dogcat
