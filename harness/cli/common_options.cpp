#include "harness/cli/common_options.hpp"

#include <filesystem>

#include "litmus/catalog/selection.hpp"
#include "litmus/support/error.hpp"
#include "litmus/support/quantity.hpp"

namespace dogcat {
namespace {

template <typename Number>
std::optional<Number> read_option(const Arguments& arguments, const std::string& name,
                                  Number (*parse)(std::string_view)) {
  if (!arguments.has(name)) return std::nullopt;
  try {
    return parse(*arguments.one(name));
  } catch (const InputError& error) {
    throw InputError{name + ": " + error.what(), error.hint()};
  }
}

}  // namespace

Option tests_option(bool required) {
  return {.name = "tests",
          .value_name = "TEST",
          .help = "A test's name, a suite, a glob over names, a .litmus file or a folder of them",
          .repeats = true,
          .required = required};
}

Option set_option() {
  return {.name = "--set",
          .value_name = "NAME=A,B",
          .help = "Sweep a parameter over these values instead of the test's own",
          .repeats = true};
}

Option include_option() {
  return {.name = "-I", .value_name = "DIR", .help = "Look here for headers that C++ bodies include", .repeats = true};
}

Option define_option() {
  return {.name = "-D", .value_name = "NAME[=VALUE]", .help = "Define a macro for C++ bodies", .repeats = true};
}

std::vector<Test> selected_tests(const Arguments& arguments, const std::vector<std::string>& fallback) {
  return select_tests(arguments.has("tests") ? arguments.all("tests") : fallback,
                      parse_settings(arguments.all("--set")));
}

CppOptions cpp_options(const Arguments& arguments) {
  CppOptions options{.include_dirs = arguments.all("-I"), .defines = arguments.all("-D")};
  for (const std::string& folder : options.include_dirs) {
    std::error_code ignored;
    if (!std::filesystem::is_directory(folder, ignored)) throw InputError{"-I " + folder + ": no such folder"};
  }
  return options;
}

std::optional<std::uint64_t> count_option(const Arguments& arguments, const std::string& name) {
  return read_option(arguments, name, parse_count);
}

std::optional<Seconds> duration_option(const Arguments& arguments, const std::string& name) {
  const std::optional<double> seconds = read_option(arguments, name, parse_duration);
  if (!seconds) return std::nullopt;
  if (*seconds <= 0) throw InputError{name + " must be more than zero"};
  return Seconds{*seconds};
}

}  // namespace dogcat
