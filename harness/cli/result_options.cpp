#include "harness/cli/result_options.hpp"

#include "analysis/compare/merge.hpp"
#include "analysis/report/escape.hpp"
#include "analysis/report/wording.hpp"

namespace dogcat {

Option results_option() {
  return {.name = "results",
          .value_name = "RESULTS",
          .help = "Result files, or - for standard input",
          .repeats = true,
          .required = true};
}

Option strict_verdict_option() { return {.name = "--strict", .help = "Exit with status 4 if a test is inconclusive"}; }

Results merged_results(const Arguments& arguments) {
  const Expectations expectations = expectations_of(arguments);
  Results results = merge_files(arguments.all("results"));
  for (TestResult& test : results.tests) expectations.apply(test);
  return results;
}

void print_verdict(std::ostream& stream, const Results& results) {
  constexpr std::size_t most_named = 20;
  const std::vector<std::string> labels = report::device_labels(results.devices);
  const std::vector<const TestResult*> tests = report::tests_needing_attention(results);
  for (std::size_t index = 0; index < std::min(tests.size(), most_named); ++index) {
    const TestResult& test = *tests[index];
    const std::string device = report::device_address(labels.at(test.device), results.devices.at(test.device));
    stream << report::status_word(test) << "  " << report::single_line(test.name + " [" + device + "]") << "  "
           << report::single_line(report::finding(test)) << '\n';
  }
  if (tests.size() > most_named) stream << "and " << tests.size() - most_named << " more\n";
  stream << report::single_line(headline(summarize(results))) << '\n';
}

ExitStatus status_for(Overall overall, const Arguments& arguments) {
  return static_cast<ExitStatus>(exit_code(overall, arguments.has("--strict")));
}

}  // namespace dogcat
