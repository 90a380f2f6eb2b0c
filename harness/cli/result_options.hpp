// result_options.hpp: what the commands that read result files share.
#pragma once

#include <ostream>

#include "analysis/grading/summary.hpp"
#include "harness/cli/command.hpp"

namespace dogcat {

// The positional arguments "results".
[[nodiscard]] Option results_option();
[[nodiscard]] Option strict_verdict_option();  // --strict

// Names what failed or broke, and where; then the verdict.
void print_verdict(std::ostream& stream, const Results& results);

[[nodiscard]] ExitStatus status_for(Overall overall, const Arguments& arguments);

}  // namespace dogcat
