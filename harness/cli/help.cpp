#include "harness/cli/help.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/cli/terminal/terminal.hpp"
#include "litmus/support/text.hpp"

namespace dogcat {
namespace {

constexpr std::size_t page_width = 100;
constexpr std::size_t widest_label = 26;

struct Row {
  std::string label;
  std::string text;
};

std::string two_columns(const std::vector<Row>& rows) {
  std::size_t width = 0;
  for (const Row& row : rows) {
    if (row.label.size() <= widest_label) width = std::max(width, row.label.size());
  }
  const std::size_t margin = width + 4;
  std::string page;
  for (const Row& row : rows) {
    page += row.label.size() > width ? fmt::format("  {}\n{:{}}", row.label, "", margin)
                                     : fmt::format("  {:{}}  ", row.label, width);
    page += wrapped(row.text, margin, page_width);
  }
  return page;
}

std::string label_of(const Option& option) {
  if (is_positional(option)) {
    return (option.value_name.empty() ? option.name : option.value_name) + (option.repeats ? "..." : "");
  }
  return option.value_name.empty() ? option.name : option.name + ' ' + option.value_name;
}

std::string text_of(const Option& option) {
  if (option.choices.empty()) return option.help;
  return fmt::format("{} (one of: {})", option.help, join(option.choices, ", "));
}

std::string usage_of(const Command& command) {
  std::string usage = "dogcat " + command.name;
  bool has_optional = false;
  for (const Option& option : command.options) {
    if (option.required) {
      usage += ' ' + label_of(option);
    } else if (is_positional(option)) {
      usage += " [" + label_of(option) + ']';
    } else {
      has_optional = true;
    }
  }
  return has_optional ? usage + " [OPTIONS]" : usage;
}

}  // namespace

std::string program_help(std::span<const Command> commands) {
  std::vector<Row> rows;
  for (const Command& command : commands) rows.push_back({command.name, command.summary});
  return fmt::format(R"(dogcat: what a racing GPU access may return, what it does return, and whether the two agree.

Usage: dogcat COMMAND [ARGUMENTS]
       dogcat COMMAND --help
       dogcat --version

Five questions:
  Can a read tear into part dog, part cat?                dogcat run tearing
  What does a plain read see while an atomicAdd lands?    dogcat run atomics
  Does a flag spin work without volatile or fences?       dogcat run flags
  Is adding zero free, or harmless?                       dogcat measure zero-add
                                                          dogcat run 'atomics/add-zero*'
  What do shared-memory bank conflicts cost?              dogcat measure banks

Commands:
{}
Examples:
  dogcat run --html report.html              the core suite on GPU 0, with a report
  dogcat run --device cpu                    no GPU: the same tests on host threads
  dogcat new my.cu --out my.litmus           a test that launches your own kernel
  dogcat check my.litmus --explain           what the PTX memory model allows, and why

Exit status: 0 nothing failed, 1 a test failed, 2 bad usage or input, 3 could not run,
             4 inconclusive (with --strict), 130 or 143 stopped by a signal.
)",
                     two_columns(rows));
}

std::string command_help(const Command& command) {
  std::string page = fmt::format("{}\n\nUsage: {}\n", command.summary, usage_of(command));
  std::vector<Row> rows;
  rows.reserve(command.options.size());
  for (const Option& option : command.options) rows.push_back({label_of(option), text_of(option)});
  if (!rows.empty()) page += '\n' + two_columns(rows);
  if (!command.examples.empty()) page += fmt::format("\nExamples:\n  {}\n", join(command.examples, "\n  "));
  return page;
}

}  // namespace dogcat
