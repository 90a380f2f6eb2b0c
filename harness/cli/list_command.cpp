// `dogcat list`: the tests that a selection stands for, each with the question that it asks.
#include <fmt/format.h>

#include <algorithm>

#include "analysis/report/escape.hpp"
#include "analysis/report/wording.hpp"
#include "harness/cli/common_options.hpp"
#include "harness/cli/terminal/terminal.hpp"
#include "litmus/catalog/selection.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

constexpr std::size_t widest_name = 64;
constexpr std::size_t most_in_overview = 1000;

// A family's members share their description, which is given once.
std::string table(const std::vector<Test>& tests, const std::string& margin, const Terminal& terminal) {
  std::size_t width = 0;
  for (const Test& test : tests) width = std::max(width, std::min(test.name.size(), widest_name));
  std::string text;
  std::string previous;
  for (const Test& test : tests) {
    const std::string question = test.description.substr(0, test.description.find('\n'));
    const std::string name = report::single_line(test.name);
    if (question.empty() || question == previous) {
      text += margin + name + '\n';
    } else {
      text +=
          fmt::format("{}{:{}}  {}\n", margin, name, width, terminal.paint(Ink::faint, report::single_line(question)));
    }
    previous = question;
  }
  return text;
}

std::string overview(bool with_tests, const Terminal& terminal) {
  std::string text;
  for (const std::string& suite : suite_names()) {
    const std::vector<Test> tests = select_tests(std::span{&suite, 1});
    text += fmt::format("{}: {}\n", terminal.paint(Ink::bold, suite), report::counted(tests.size(), "test"));
    if (!with_tests) continue;
    const bool listed = suite != "core" && tests.size() <= most_in_overview;
    text += (listed ? table(tests, "  ", terminal) : "  'dogcat list " + suite + "' names them\n") + '\n';
  }
  return text;
}

bool selects(const Arguments& arguments) {
  return arguments.has("tests") || arguments.has("--set") || arguments.has("--exclude");
}

ExitStatus list(const Arguments& arguments) {
  const Terminal terminal{stdout};
  std::string text;
  if (arguments.has("--suites") && arguments.has("--names")) {
    for (const std::string& suite : suite_names()) text += suite + '\n';
  } else if (arguments.has("--names")) {
    for (const Test& test : selected_tests(arguments, suite_names())) text += report::single_line(test.name) + '\n';
  } else if (selects(arguments)) {
    text = table(selected_tests(arguments, suite_names()), "", terminal);
  } else {
    text = overview(!arguments.has("--suites"), terminal);
  }
  terminal.write(text);
  return ExitStatus::ok;
}

}  // namespace

Command list_command() {
  return {.name = "list",
          .summary = "List the built-in suites and tests, or what a selection stands for",
          .options = {tests_option(false),
                      set_option(),
                      {"--suites", "", "List the built-in suites, and not their tests"},
                      {"--names", "", "Print nothing but names, one a line"}},
          .examples = {"dogcat list --suites", "dogcat list tearing --set width=128", "dogcat list 'MP*' --names"},
          .run = [](const Arguments& arguments) {
            if (arguments.has("--suites") && selects(arguments)) {
              throw InputError{"--suites takes no tests, --set or --exclude"};
            }
            return list(arguments);
          }};
}

}  // namespace dogcat
