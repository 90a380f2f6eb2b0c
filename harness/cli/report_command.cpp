#include <filesystem>
#include <iostream>

#include "analysis/report/svg.hpp"
#include "harness/cli/output_guard.hpp"
#include "harness/cli/result_formats.hpp"
#include "harness/cli/result_options.hpp"
#include "harness/cli/terminal/result_text.hpp"
#include "litmus/support/error.hpp"
#include "results/output_file.hpp"

namespace dogcat {
namespace {

namespace fs = std::filesystem;

void write_svg_files(const Results& results, const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw InputError{"cannot make the folder '" + folder.string() + "': " + error.message()};
  require_writable(folder / "chart.svg");
  render_svg_files(results, [&](const std::string& name, const std::string& content) {
    write_file_atomically(folder / name, content);
  });
}

ExitStatus run_report(const Arguments& arguments) {
  const Results results = merged_results(arguments);
  if (const auto folder = arguments.one("--svg")) write_svg_files(results, *folder);
  withdraw_earlier_outputs(arguments);
  bool wrote = false;
  for (const ResultFormat& format : report_formats()) {
    const std::optional<std::string> path = arguments.one(format.option);
    if (path) write_file_atomically(*path, format.render(results, arguments.has("--strict")));
    wrote = wrote || path;
  }
  if (const Terminal terminal{stdout}; !wrote) terminal.write(findings_text(results, terminal));
  print_verdict(wrote ? std::cerr : std::cout, results);
  return status_for(summarize(results).overall, arguments);
}

}  // namespace

Command report_command() {
  return {.name = "report",
          .summary = "Turn result files into a web page, charts, tables or JUnit XML; exit with their verdict",
          .options = with_formats(report_formats(), {results_option(),
                                                     {"--svg", "DIR", "Write one chart for each test and measurement"},
                                                     strict_verdict_option(),
                                                     known_failures_option(),
                                                     fail_on_skip_option()}),
          .examples = {"dogcat report results.json --html report.html",
                       "dogcat report h100.json a100.json --html side-by-side.html",
                       "dogcat report results.json --markdown - >> \"$GITHUB_STEP_SUMMARY\""},
          .run = run_report};
}

}  // namespace dogcat
