// selection.hpp: from the names, suites, globs, files and folders on a command line to tests.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "litmus/syntax/parser.hpp"

namespace dogcat {

using FilePredicate = std::function<bool(const std::string& path)>;

// In the order asked for, each once. Throws one InputError that holds every bad file's message, or says which target
// or setting matched nothing and names the nearest. A file that `skips` is not even read.
[[nodiscard]] std::vector<Test> select_tests(std::span<const std::string> targets, const Settings& settings = {},
                                             const FilePredicate& skips = {});

// Reads `--set` arguments: "width=64,128".
[[nodiscard]] Settings parse_settings(std::span<const std::string> arguments);

// The built-in suites, `core` first.
[[nodiscard]] std::vector<std::string> suite_names();

}  // namespace dogcat
