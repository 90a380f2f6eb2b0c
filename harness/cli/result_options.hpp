// result_options.hpp: what the commands that read result files share.
#pragma once

#include <ostream>

#include "analysis/grading/summary.hpp"
#include "harness/cli/common_options.hpp"

namespace dogcat {

// The positional arguments "results".
[[nodiscard]] Option results_option();
[[nodiscard]] Option strict_verdict_option();  // --strict

// The files of results_option() as one, under expectations_of(). Throws InputError.
[[nodiscard]] Results merged_results(const Arguments& arguments);

// Names what failed or broke, and where; then the verdict.
void print_verdict(std::ostream& stream, const Results& results);

[[nodiscard]] ExitStatus status_for(Overall overall, const Arguments& arguments);

}  // namespace dogcat
