// output_guard.hpp: sees to it, for every command, that an output neither destroys a file nor outlives its truth.
// An option is an output by its name: those of result_formats(), `--dot` and `--out`, unless the value is a DIR.
#pragma once

#include <string>
#include <vector>

#include "harness/cli/command.hpp"

namespace dogcat {

// Throws InputError if an output cannot be written, or would replace a test, an input, another output, or a file that
// stands where a name was forgotten. Returns the verdicts that earlier commands left in the outputs' places.
[[nodiscard]] std::vector<EarlierOutput> check_outputs(const Command& command, const Arguments& arguments);

// Replaces each that is still there by a report of an incomplete run, or else removes it. A command calls this once its
// input has proved good, and before work that might be killed; `main` calls it when a command could not run.
void withdraw_earlier_outputs(const Arguments& arguments);

[[nodiscard]] bool is_standard_output(const std::string& path);

}  // namespace dogcat
