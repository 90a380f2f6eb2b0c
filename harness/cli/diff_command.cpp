#include <iostream>

#include "analysis/compare/diff.hpp"
#include "harness/cli/result_options.hpp"
#include "results/json.hpp"

namespace dogcat {
namespace {

ExitStatus run_diff(const Arguments& arguments) {
  const Results before = load_results(*arguments.one("old"));
  Results after = load_results(*arguments.one("new"));
  const Expectations expectations = expectations_of(arguments);
  for (TestResult& test : after.tests) expectations.apply(test);
  const Diff diff = diff_results(before, after);
  std::cout << render_diff(diff, arguments.has("--all"));
  return status_for(verdict_of(diff), arguments);
}

}  // namespace

Command diff_command() {
  return {.name = "diff",
          .summary = "Say what a new driver, compiler or GPU changed; exit 1 on a new failure",
          .options = {{.name = "old", .value_name = "OLD", .help = "The result file to compare with", .required = true},
                      {.name = "new", .value_name = "NEW", .help = "The result file to judge", .required = true},
                      {.name = "--all", .help = "Do not cut long lists"},
                      {.name = "--strict",
                       .help = "Exit with status 4 if a test has become inconclusive, or did not run in NEW"},
                      known_failures_option()},
          .examples = {"dogcat diff driver-570.json driver-580.json"},
          .run = run_diff};
}

}  // namespace dogcat
