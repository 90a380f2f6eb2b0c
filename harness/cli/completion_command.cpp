// `dogcat completion`: scripts for bash, zsh and fish, made from the command tables.
#include <fmt/format.h>

#include "harness/cli/command.hpp"
#include "harness/cli/terminal/terminal.hpp"
#include "litmus/support/text.hpp"

namespace dogcat {
namespace {

// Suites, then tests.
constexpr std::string_view list_tests = "dogcat list --suites --names 2>/dev/null; dogcat list --names 2>/dev/null";

// What may stand as an option's value, going by its name in the help: "FILE|none", "N|all|cpu|auto".
struct Values {
  std::string words;
  bool paths = false;
  bool tests = false;
};

Values values_of(const Option& option) {
  const std::string& name = option.value_name;
  std::vector<std::string> words = option.choices;
  for (const std::string_view word : split(name, '|')) {
    if (option.choices.empty() && !word.empty() && word == lower_case(word)) words.emplace_back(word);
  }
  const bool tests = is_positional(option) && (option.name == "tests" || name == "TEST");
  const bool paths = name.find("FILE") != std::string::npos || name.find("DIR") != std::string::npos ||
                     (is_positional(option) && words.empty());
  return {join(words, " "), paths, tests};
}

std::string escaped(std::string_view text, std::string_view special) {
  std::string result;
  for (const char c : text) {
    if (special.find(c) != std::string_view::npos) result += '\\';
    result += c;
  }
  return result;
}

std::string bash_offer(const Values& values) {
  return fmt::format("words=\"{}\"{};", values.tests ? fmt::format("$({})", list_tests) : values.words,
                     values.paths ? "; paths=1" : "");
}

std::string bash_script(const std::vector<Command>& commands) {
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    names += command.name + ' ';
    std::string options;
    Values positional;
    for (const Option& option : command.options) {
      if (is_positional(option)) {
        positional = values_of(option);
        continue;
      }
      options += option.name + ' ';
      if (option.value_name.empty()) continue;
      cases += fmt::format("    *:{}:{}:*) {};\n", command.name, option.name, bash_offer(values_of(option)));
    }
    cases += fmt::format("    *:{}:*:-*) words=\"{}--help\";;\n", command.name, options);
    cases += fmt::format("    *:{}:*) {};\n", command.name, bash_offer(positional));
  }
  return fmt::format(R"(# shellcheck shell=bash
_dogcat() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} words="" paths=""
  case "$COMP_CWORD:${{COMP_WORDS[1]}}:${{COMP_WORDS[COMP_CWORD - 1]}}:$current" in
    1:*) words="{}--help --version";;
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current"; [[ $paths ]] && compgen -f -- "$current")
}}
complete -o filenames -F _dogcat dogcat
)",
                     names, cases);
}

std::string zsh_quoted(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string{"'\\''"} : std::string{c};
  return quoted + "'";
}

std::string zsh_specification(const Option& option) {
  const Values values = values_of(option);
  const std::string action = values.tests ? "_dogcat_tests" : values.paths ? "_files" : "(" + values.words + ")";
  const std::string value = fmt::format(":{}:{}", escaped(option.value_name, ":"), action);
  if (is_positional(option)) return zsh_quoted((option.repeats ? "*" : "") + value);
  return zsh_quoted(fmt::format("{}{}[{}]{}", option.repeats ? "*" : "", option.name, escaped(option.help, "[]:"),
                                option.value_name.empty() ? "" : value));
}

std::string zsh_script(const std::vector<Command>& commands) {
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    names += "\n    " + zsh_quoted(command.name + ':' + command.summary);
    cases += "    " + command.name + ") _arguments '--help[Show the options]'";
    for (const Option& option : command.options) cases += " \\\n      " + zsh_specification(option);
    cases += ";;\n";
  }
  return fmt::format(R"zsh(#compdef dogcat
_dogcat_tests() {{
  compadd -- ${{(f)"$({})"}}
  _files
}}
_dogcat() {{
  local -a subcommands=({})
  if (( CURRENT == 2 )); then
    _describe command subcommands
    return
  fi
  shift words
  (( CURRENT-- ))
  case $words[1] in
{}  esac
}}
if [[ $funcstack[1] == _dogcat ]]; then _dogcat "$@"; else compdef _dogcat dogcat; fi
)zsh",
                     list_tests, names, cases);
}

std::string fish_line(const Command& command, const Option& option) {
  const Values values = values_of(option);
  std::string line = fmt::format("complete -c dogcat -n '__fish_seen_subcommand_from {}'", command.name);
  if (!is_positional(option)) {
    line += option.name.starts_with("--") ? " -l " + option.name.substr(2) : " -s " + option.name.substr(1);
    line += fmt::format(" -d '{}'", escaped(option.help, "'\\"));
    if (option.value_name.empty()) return line + '\n';
    line += " -r";
  }
  line += values.paths ? " -F" : " -f";
  return line + fmt::format(" -a '{}'\n", values.tests ? fmt::format("({})", list_tests) : values.words);
}

std::string fish_script(const std::vector<Command>& commands) {
  std::string script = "complete -c dogcat -f -l help -d 'Show the options'\ncomplete -c dogcat -f\n";
  for (const Command& command : commands) {
    script += fmt::format("complete -c dogcat -n __fish_use_subcommand -a {} -d '{}'\n", command.name,
                          escaped(command.summary, "'\\"));
    for (const Option& option : command.options) script += fish_line(command, option);
  }
  return script;
}

ExitStatus print_completion(const Arguments& arguments) {
  const std::string shell = *arguments.one("shell");
  const auto script = shell == "bash" ? bash_script : shell == "zsh" ? zsh_script : fish_script;
  Terminal{stdout}.write(script(all_commands()));
  return ExitStatus::ok;
}

}  // namespace

Command completion_command() {
  return {.name = "completion",
          .summary = "Print a script that completes commands, options and test names",
          .options = {{.name = "shell",
                       .value_name = "SHELL",
                       .help = "The shell that will read it",
                       .required = true,
                       .choices = {"bash", "zsh", "fish"}}},
          .examples = {"source <(dogcat completion bash)",
                       "dogcat completion fish > ~/.config/fish/completions/dogcat.fish"},
          .run = print_completion};
}

}  // namespace dogcat
