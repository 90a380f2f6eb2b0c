// `dogcat list`: the tests that a selection stands for, each with the question that it asks.
#include <fmt/format.h>

#include <algorithm>

#include "analysis/report/advice.hpp"
#include "analysis/report/escape.hpp"
#include "analysis/report/wording.hpp"
#include "harness/cli/common_options.hpp"
#include "harness/cli/terminal/terminal.hpp"
#include "litmus/catalog/catalog.hpp"
#include "litmus/catalog/selection.hpp"
#include "litmus/support/error.hpp"
#include "litmus/support/text.hpp"
#include "litmus/syntax/printer.hpp"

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

// What fits a screen: each suite, and the names of its families.
std::string short_page(const Terminal& terminal) {
  constexpr std::size_t margin = 27;
  std::string text;
  for (const std::string& suite : suite_names()) {
    std::vector<std::string> families;
    for (const Family& family : catalog()) {
      if (family.suite() == suite) families.push_back(family.name().substr(suite.size() + 1));
    }
    const std::string about = !families.empty() ? join(families, ", ")
                              : suite == "core" ? "some of each suite; what 'dogcat run' runs"
                                                : "generated from critical cycles";
    text += fmt::format("{} {:>11}   {}", terminal.paint(Ink::bold, fmt::format("{:12}", suite)),
                        report::counted(select_tests(std::span{&suite, 1}).size(), "test"),
                        wrapped(about, margin, terminal.columns()));
  }
  return text + R"(
dogcat list tearing/split-read    a suite's or a family's tests and questions
dogcat list --search atomicCAS    search, in CUDA's words too
dogcat list | less                every test
)";
}

// Every word is in the test's name, its text, or CUDA's names for its instructions.
bool mentions(const Test& test, const std::vector<std::string>& phrases) {
  const std::string source = print_test(test);
  const std::string text = lower_case(source + join(report::cuda_words(source), " "));
  return std::ranges::all_of(phrases, [&](const std::string& phrase) {
    return std::ranges::all_of(split(phrase, ' '),
                               [&](std::string_view word) { return text.find(lower_case(word)) != std::string::npos; });
  });
}

std::vector<Test> search(std::vector<Test> tests, const std::vector<std::string>& phrases) {
  std::erase_if(tests, [&](const Test& test) { return !mentions(test, phrases); });
  if (!tests.empty()) return tests;
  const bool about_banks = lower_case(join(phrases, " ")).find("bank") != std::string::npos;
  throw InputError{
      "no test mentions '" + join(phrases, " ") + "'",
      about_banks ? "run: dogcat measure banks" : "try fewer words, or others: atomicAdd, __threadfence, float4"};
}

// To someone at a terminal, words that name nothing are a search. A script is told that they name nothing.
std::vector<Test> listed_tests(const Arguments& arguments, const Terminal& terminal) {
  std::vector<Test> tests;
  try {
    tests = selected_tests(arguments, suite_names());
  } catch (const InputError& error) {
    const std::vector<std::string> words = arguments.all("tests");
    const auto is_path = [](const std::string& word) { return word.find_first_of("/*") != std::string::npos; };
    if (words.empty() || arguments.given.size() > 1 || std::ranges::any_of(words, is_path)) throw;
    tests = select_tests(suite_names());
    std::erase_if(tests, [&](const Test& test) { return !mentions(test, words); });
    if (tests.empty()) throw;
    if (!terminal.interactive())
      throw InputError{error.what(), "--search finds " + report::counted(tests.size(), "test")};
  }
  return arguments.has("--search") ? search(std::move(tests), arguments.all("--search")) : tests;
}

bool selects(const Arguments& arguments) {
  return arguments.has("tests") || arguments.has("--set") || arguments.has("--exclude") || arguments.has("--search");
}

ExitStatus list(const Arguments& arguments) {
  const Terminal terminal{stdout};
  std::string text;
  if (arguments.has("--suites") && arguments.has("--names")) {
    for (const std::string& suite : suite_names()) text += suite + '\n';
  } else if (arguments.has("--names")) {
    for (const Test& test : listed_tests(arguments, terminal)) text += report::single_line(test.name) + '\n';
  } else if (selects(arguments)) {
    text = table(listed_tests(arguments, terminal), "", terminal);
  } else if (terminal.interactive() && !arguments.has("--suites")) {
    text = short_page(terminal);
  } else {
    text = overview(!arguments.has("--suites"), terminal);
  }
  terminal.write(text);
  return ExitStatus::ok;
}

}  // namespace

Command list_command() {
  return {.name = "list",
          .summary = "List or search the built-in suites and tests, or what a selection stands for",
          .options = {tests_option(false),
                      set_option(),
                      {.name = "--search",
                       .value_name = "WORDS",
                       .help = "Keep the tests whose name, text or CUDA spelling has all these words",
                       .repeats = true},
                      {"--suites", "", "List the built-in suites, and not their tests"},
                      {"--names", "", "Print nothing but names, one a line"}},
          .examples = {"dogcat list --suites", "dogcat list tearing --set width=128", "dogcat list 'MP*' --names",
                       "dogcat list --search 'atomicCAS 128'"},
          .run = [](const Arguments& arguments) {
            if (arguments.has("--suites") && selects(arguments)) {
              throw InputError{"--suites takes no tests, --set, --exclude or --search"};
            }
            return list(arguments);
          }};
}

}  // namespace dogcat
