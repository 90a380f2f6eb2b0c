// command.hpp: a subcommand as data, from which the argument parser, the help and shell completion are all made.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace dogcat {

struct Option {
  std::string name;        // "--json", "-I"; without a dash, the positional arguments
  std::string value_name;  // "FILE"; empty for a flag
  std::string help;
  bool repeats = false;
  bool required = false;
  std::vector<std::string> choices;  // if not empty, the only values accepted
};

[[nodiscard]] inline bool is_positional(const Option& option) { return !option.name.starts_with('-'); }

// A verdict that an earlier command left where this one will write.
struct EarlierOutput {
  std::string path;
  std::string version;  // tells it from what this command writes
  std::string format;   // the option of the result format that is due there, if any
};

// What the user gave, by Option::name.
struct Arguments {
  std::vector<std::string> command_line;
  std::map<std::string, std::vector<std::string>> given;
  std::vector<EarlierOutput> earlier_outputs;

  [[nodiscard]] bool has(const std::string& name) const { return given.contains(name); }
  [[nodiscard]] std::vector<std::string> all(const std::string& name) const {
    return has(name) ? given.at(name) : std::vector<std::string>{};
  }
  [[nodiscard]] std::optional<std::string> one(const std::string& name) const {
    if (!has(name) || given.at(name).empty()) return std::nullopt;
    return given.at(name).back();
  }
};

enum class ExitStatus : int {
  ok = 0,
  failed = 1,
  bad_input = 2,
  could_not_run = 3,
  inconclusive = 4,
  interrupted = 130,
  terminated = 143,
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<Option> options;
  std::vector<std::string> examples;  // whole command lines
  std::function<ExitStatus(const Arguments&)> run;
  bool writes_results = false;  // its --json file is a result file
};

// Every subcommand, in the order that the help lists them.
[[nodiscard]] std::vector<Command> all_commands();

}  // namespace dogcat
