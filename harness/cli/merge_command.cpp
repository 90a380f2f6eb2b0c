#include <iostream>

#include "analysis/report/findings/findings.hpp"
#include "harness/cli/result_options.hpp"
#include "litmus/support/error.hpp"
#include "results/json.hpp"
#include "results/output_file.hpp"
#include "results/tool.hpp"

namespace dogcat {
namespace {

ExitStatus run_merge(const Arguments& arguments) {
  const std::string path = *arguments.one("--json");
  Results results = merged_results(arguments);
  results.tool = this_tool();
  results.command = arguments.command_line;
  const std::string text = render_json(results);
  if (text.size() > max_result_file_bytes || results.tests.size() > max_result_tests) {
    throw InputError{"the merged file would be past the limits of a result file, and could not be read again",
                     "`dogcat report` takes the files unmerged"};
  }
  write_file_atomically(path, text);
  print_verdict(std::cerr, results);
  return status_for(summarize(results).overall, arguments);
}

}  // namespace

Command merge_command() {
  return {
      .name = "merge",
      .summary = "Join result files into one, keeping devices apart; exit with their verdict",
      .options = {results_option(),
                  {.name = "--json",
                   .value_name = "FILE",
                   .help = "Write the joined results; - is standard output",
                   .required = true},
                  strict_verdict_option(),
                  known_failures_option(),
                  fail_on_skip_option()},
      .examples = {"dogcat merge shard-*.json --json all.json", "dogcat merge all.json tonight.json --json all.json"},
      .run = run_merge,
      .writes_results = true};
}

}  // namespace dogcat
