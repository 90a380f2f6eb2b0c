// junit.hpp: results as the JUnit XML that Jenkins and GitLab read.
#pragma once

#include <string>

#include "results/results.hpp"

namespace dogcat {

// An inconclusive test is shown as skipped, or as a failure if `strict`. A known failure is shown as skipped.
[[nodiscard]] std::string render_junit(const Results& results, bool strict = false);

}  // namespace dogcat
