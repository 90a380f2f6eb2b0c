// main.cpp: picks the command, prints what it throws, and turns the outcome into an exit status.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <iostream>

#include "harness/cli/help.hpp"
#include "harness/cli/output_guard.hpp"
#include "harness/cli/parser.hpp"
#include "litmus/support/error.hpp"
#include "results/tool.hpp"

namespace dogcat {
namespace {

// Otherwise the next file opened would take a closed stream's place, and receive what is printed.
void occupy_closed_streams() {
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream) {
    if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", O_RDONLY);
  }
}

bool asks_for_help(const std::string& word) { return word == "--help" || word == "-h"; }

ExitStatus run_guarded(const Command& command, Arguments arguments) {
  arguments.earlier_outputs = check_outputs(command, arguments);
  try {
    return command.run(arguments);
  } catch (const InputError&) {
    throw;  // a slip on the command line costs no file
  } catch (...) {
    withdraw_earlier_outputs(arguments);
    throw;
  }
}

ExitStatus dispatch(const std::vector<std::string>& words) {
  const std::vector<Command> commands = all_commands();
  if (words.size() < 2) {
    std::cerr << program_help(commands);
    return ExitStatus::bad_input;
  }
  if (words[1] == "--version") {
    const ToolInfo tool = this_tool();
    std::cout << tool.name << ' ' << tool.version << (tool.revision.empty() ? "" : " (" + tool.revision + ")") << '\n';
    return ExitStatus::ok;
  }
  if (words[1] == "help" || asks_for_help(words[1])) {
    std::cout << (words.size() > 2 ? command_help(find_command(commands, words[2])) : program_help(commands));
    return ExitStatus::ok;
  }
  const Command& command = find_command(commands, words[1]);
  if (std::any_of(words.begin(), std::find(words.begin(), words.end(), "--"), asks_for_help)) {
    std::cout << command_help(command);
    return ExitStatus::ok;
  }
  return run_guarded(command, parse_arguments(command, words));
}

void print_error(const std::string& message, const std::string& hint = {}) {
  // A message about a place in a file already reads "file:line:column: error: ...", which editors follow.
  const bool located = message.substr(0, message.find('\n')).find(": error: ") != std::string::npos;
  std::cerr << (located ? "" : "dogcat: error: ") << message << (message.ends_with('\n') ? "" : "\n");
  if (!hint.empty()) std::cerr << "  hint: " << hint << '\n';
}

ExitStatus run_and_report(const std::vector<std::string>& words) {
  try {
    return dispatch(words);
  } catch (const InputError& error) {
    print_error(error.what(), error.hint());
    return ExitStatus::bad_input;
  } catch (const Error& error) {
    print_error(error.what(), error.hint());
  } catch (const std::bad_alloc&) {
    print_error("out of memory");
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  return ExitStatus::could_not_run;
}

}  // namespace
}  // namespace dogcat

int main(int argc, char** argv) {
  using dogcat::ExitStatus;
  dogcat::occupy_closed_streams();
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on file sizes is then a write that fails
  ExitStatus status = dogcat::run_and_report({argv, argv + argc});
  if ((!std::cout.flush() || std::ferror(stdout) != 0) && status == ExitStatus::ok) {
    dogcat::print_error("cannot write to standard output");
    status = ExitStatus::could_not_run;
  }
  return static_cast<int>(status);
}
