#include <algorithm>

#include "harness/cli/command.hpp"
#include "harness/cli/common_options.hpp"

namespace dogcat {

// Each is defined in <name>_command.cpp.
Command run_command();
Command new_command();
Command check_command();
Command fix_command();
Command list_command();
Command show_command();
Command devices_command();
Command selftest_command();
Command gen_command();
Command measure_command();
Command report_command();
Command diff_command();
Command merge_command();
Command profile_command();
Command export_command();
Command completion_command();

std::vector<Command> all_commands() {
  std::vector<Command> commands;
  commands.push_back(run_command());
  commands.push_back(new_command());
  commands.push_back(check_command());
  commands.push_back(fix_command());
  commands.push_back(list_command());
  commands.push_back(show_command());
  commands.push_back(devices_command());
  commands.push_back(selftest_command());
  commands.push_back(gen_command());
  commands.push_back(measure_command());
  commands.push_back(report_command());
  commands.push_back(diff_command());
  commands.push_back(merge_command());
  commands.push_back(profile_command());
  commands.push_back(export_command());
  commands.push_back(completion_command());
  for (Command& command : commands) {
    const auto tests = std::ranges::find(command.options, "tests", &Option::name);
    if (tests != command.options.end()) command.options.insert(tests + 1, exclude_option());
  }
  return commands;
}

}  // namespace dogcat
