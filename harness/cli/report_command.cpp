#include <filesystem>
#include <iostream>

#include "analysis/compare/merge.hpp"
#include "analysis/report/svg.hpp"
#include "harness/cli/result_formats.hpp"
#include "harness/cli/result_options.hpp"
#include "litmus/support/error.hpp"
#include "results/output_file.hpp"

namespace dogcat {
namespace {

namespace fs = std::filesystem;

struct Output {
  std::string option;
  std::string path;
  std::function<std::string(const Results&, bool)> render;
};

std::vector<Output> outputs_asked_for(const Arguments& arguments) {
  std::vector<Output> outputs;
  for (const ResultFormat& format : report_formats()) {
    if (const auto path = arguments.one(format.option)) outputs.push_back({format.option, *path, format.render});
  }
  return outputs;
}

void check_outputs(const std::vector<Output>& outputs, const std::vector<std::string>& inputs) {
  std::error_code ignored;
  const auto place_of = [&](const std::string& path) { return fs::weakly_canonical(fs::absolute(path), ignored); };
  std::map<fs::path, std::string> users;
  for (const std::string& input : inputs) {
    if (!input.empty() && !is_stream(input)) users[place_of(input)] = "the results that it is made from";
  }
  for (const Output& output : outputs) {
    require_writable(output.path);
    if (output.path != "-" && is_stream(output.path)) continue;
    const auto [user, is_new] = users.try_emplace(place_of(output.path), "the output of " + output.option);
    if (!is_new) throw InputError{output.option + " " + output.path + " would overwrite " + user->second};
  }
}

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
  const std::vector<Output> outputs = outputs_asked_for(arguments);
  check_outputs(outputs, arguments.all("results"));
  const Results results = merge_files(arguments.all("results"));
  if (const auto folder = arguments.one("--svg")) write_svg_files(results, *folder);
  for (const Output& output : outputs)
    write_file_atomically(output.path, output.render(results, arguments.has("--strict")));
  print_verdict(outputs.empty() ? std::cout : std::cerr, results);
  return status_for(summarize(results).overall, arguments);
}

}  // namespace

Command report_command() {
  return {.name = "report",
          .summary = "Turn result files into a web page, charts, tables or JUnit XML; exit with their verdict",
          .options = with_formats(report_formats(), {results_option(),
                                                     {"--svg", "DIR", "Write one chart for each test and measurement"},
                                                     strict_verdict_option()}),
          .examples = {"dogcat report results.json --html report.html",
                       "dogcat report h100.json a100.json --html side-by-side.html",
                       "dogcat report results.json --markdown - >> \"$GITHUB_STEP_SUMMARY\""},
          .run = run_report};
}

}  // namespace dogcat
