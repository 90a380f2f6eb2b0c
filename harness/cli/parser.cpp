// The only file that includes CLI11, which compiles slowly.
#include "harness/cli/parser.hpp"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "litmus/support/error.hpp"
#include "litmus/support/text.hpp"

namespace dogcat {
namespace {

// "did you mean '--json'? ", or nothing if no name is close.
template <typename Named>
std::string suggestion(std::string_view typed, std::span<const Named> known) {
  std::vector<std::string> names;
  for (const Named& item : known) names.push_back(item.name);
  const std::string question = suggest(typed, names);
  return question.empty() ? question : question + ' ';
}

void declare(CLI::App& app, const Option& option) {
  if (!is_positional(option) && option.value_name.empty()) {
    app.add_flag(option.name)->disable_flag_override();
    return;
  }
  CLI::Option* declared = app.add_option(option.name)->required(option.required);
  if (option.repeats) {
    // A repeated option takes one value each time, so that `--set width=64 tearing` leaves the suite alone.
    declared->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)->allow_extra_args(is_positional(option));
  }
}

// CLI11 counts values and requires options. Its validators would report before an unknown option, the likelier cause.
void check_values(const Option& option, const std::vector<std::string>& values) {
  if (!is_positional(option) && option.value_name.empty()) return;
  for (const std::string& value : values) {
    // An unset shell variable must not select a default, nor a forgotten value swallow the next option.
    if (value.empty() || (!is_positional(option) && value.starts_with("--"))) {
      throw InputError{is_positional(option) ? "an argument is empty"
                                             : fmt::format("{} needs a value: {}", option.name, option.value_name)};
    }
    if (!option.choices.empty() && std::count(option.choices.begin(), option.choices.end(), value) == 0) {
      throw InputError{fmt::format("{} cannot be '{}'", option.name, value),
                       fmt::format("choose one of: {}", join(option.choices, ", "))};
    }
  }
}

}  // namespace

Arguments parse_arguments(const Command& command, const std::vector<std::string>& words) {
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  for (const Option& option : command.options) declare(app, option);

  const std::string see_help = fmt::format("'dogcat {} --help' lists the options", command.name);
  try {
    app.parse(std::vector<std::string>{words.rbegin(), words.rend() - 2});
  } catch (const CLI::ParseError& error) {
    throw InputError{error.what(), see_help};
  }
  for (const std::string& extra : app.remaining()) {
    if (extra == "--") continue;
    if (!extra.starts_with('-')) throw InputError{fmt::format("unexpected argument '{}'", extra), see_help};
    throw InputError{fmt::format("'{}' has no option '{}'", command.name, extra),
                     suggestion<Option>(extra.substr(0, extra.find('=')), command.options) + see_help};
  }

  Arguments arguments{.command_line = words};
  for (const Option& option : command.options) {
    const std::vector<std::string>& values = app.get_option(option.name)->results();
    check_values(option, values);
    if (!values.empty()) arguments.given[option.name] = values;
  }
  return arguments;
}

const Command& find_command(std::span<const Command> commands, const std::string& name) {
  for (const Command& command : commands) {
    if (command.name == name) return command;
  }
  throw InputError{fmt::format("there is no command '{}'", name),
                   suggestion(name, commands) + "'dogcat --help' lists the commands"};
}

}  // namespace dogcat
