// common_options.hpp: the options that several commands share, and how to read them.
#pragma once

#include <string>
#include <vector>

#include "analysis/grading/expectations.hpp"
#include "harness/backend.hpp"
#include "harness/cli/command.hpp"

namespace dogcat {

// The positional arguments "tests": names, suites, globs, files and folders.
[[nodiscard]] Option tests_option(bool required);
[[nodiscard]] Option exclude_option();  // --exclude, which all_commands() gives to each command that takes tests
[[nodiscard]] Option set_option();      // --set
[[nodiscard]] Option include_option();  // -I
[[nodiscard]] Option define_option();   // -D
[[nodiscard]] Option arch_option();     // --arch

// What tests_option(), exclude_option() and set_option() select; `fallback` if no test is named. Throws InputError.
[[nodiscard]] std::vector<Test> selected_tests(const Arguments& arguments,
                                               const std::vector<std::string>& fallback = {});

// By its extension, it holds CUDA C++ or PTX.
[[nodiscard]] bool is_kernel_file(const std::string& path);

[[nodiscard]] Option known_failures_option();  // --known-failures
[[nodiscard]] Option fail_on_skip_option();    // --fail-on-skip

// What those two say. Throws InputError.
[[nodiscard]] Expectations expectations_of(const Arguments& arguments);

// What include_option(), define_option() and arch_option() say.
[[nodiscard]] CppOptions cpp_options(const Arguments& arguments);

// Empty if the option was not given. Both throw InputError that names it; a duration must be more than zero.
[[nodiscard]] std::optional<std::uint64_t> count_option(const Arguments& arguments, const std::string& name);
[[nodiscard]] std::optional<Seconds> duration_option(const Arguments& arguments, const std::string& name);

}  // namespace dogcat
