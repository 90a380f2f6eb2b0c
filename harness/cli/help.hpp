// help.hpp: the help pages, made from the command tables. The formatter of CLI11 2.1 cannot wrap text.
#pragma once

#include <span>
#include <string>

#include "harness/cli/command.hpp"

namespace dogcat {

[[nodiscard]] std::string program_help(std::span<const Command> commands);
[[nodiscard]] std::string command_help(const Command& command);

}  // namespace dogcat
