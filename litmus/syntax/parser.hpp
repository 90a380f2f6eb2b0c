// parser.hpp: from the text of a .litmus file to its tests.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "litmus/ir/test.hpp"

namespace dogcat {

// `--set`: for each parameter, the values to sweep instead of the file's own. Parameters a file lacks are ignored.
using Settings = std::map<std::string, std::vector<std::string>>;

// Every member of the family that `bytes` describes. Throws InputError with file, line, column and a hint.
[[nodiscard]] std::vector<Test> parse_tests(std::string_view bytes, const std::string& file,
                                            const Settings& settings = {});

// For text that holds exactly one test.
[[nodiscard]] Test parse_test(std::string_view bytes, const std::string& file = {});

}  // namespace dogcat
