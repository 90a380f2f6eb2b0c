#include "harness/cli/common_options.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <iostream>

#include "analysis/report/advice.hpp"
#include "litmus/catalog/selection.hpp"
#include "litmus/support/error.hpp"
#include "litmus/support/quantity.hpp"
#include "litmus/support/text.hpp"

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

class Exclusions {
 public:
  explicit Exclusions(const std::vector<std::string>& texts)
      : patterns_{texts.begin(), texts.end()}, used_(texts.size()) {}

  bool cover_file(const std::string& file) {
    return any([&](const TestPattern& pattern) { return pattern.matches_file(file); });
  }
  bool cover(const Test& test) {
    return any([&](const TestPattern& pattern) { return pattern.matches(test.name, test.file); });
  }

  // No error: one list may serve several selections, and a slip only makes more tests run.
  void note_unused() const {
    for (std::size_t index = 0; index < patterns_.size(); ++index) {
      if (!used_[index])
        std::cerr << "dogcat: --exclude '" << patterns_[index].text() << "' matches no selected test\n";
    }
  }

 private:
  bool any(const std::function<bool(const TestPattern&)>& matches) {
    bool found = false;
    for (std::size_t index = 0; index < patterns_.size(); ++index) {
      if (matches(patterns_[index])) used_[index] = found = true;
    }
    return found;
  }

  std::vector<TestPattern> patterns_;
  std::vector<bool> used_;
};

// A target that selects nothing may be meant for another command.
void point_elsewhere(const std::vector<std::string>& targets) {
  for (const std::string& target : targets) {
    const std::string word = lower_case(target);
    std::error_code ignored;
    const bool exists = std::filesystem::exists(target, ignored);
    if (exists && is_kernel_file(target)) {
      const std::string test = std::filesystem::path{target}.replace_extension(".litmus").string();
      throw InputError{target + " is not a test: a test says how to launch a kernel",
                       "write one with: " +
                           report::command_text(std::to_array<std::string>({"dogcat", "new", target, "--out", test}))};
    }
    const bool means_banks = word == "banks" || word == "bank" || word.starts_with("bank-conflict");
    if (!exists && (means_banks || word == "zero-add" || word == "zero-addends")) {
      throw InputError{"'" + target + "' is a measurement, and not a test",
                       means_banks ? "run: dogcat measure banks"
                                   : "run: dogcat measure zero-add; the tests are 'atomics/add-zero*'"};
    }
  }
}

}  // namespace

bool is_kernel_file(const std::string& path) {
  constexpr std::array extensions{".cu", ".cuh", ".ptx", ".h", ".hpp"};
  return std::ranges::count(extensions, lower_case(std::filesystem::path{path}.extension().string())) > 0;
}

Option tests_option(bool required) {
  return {.name = "tests",
          .value_name = "TEST",
          .help = "A test's name, a suite, a glob over names, a .litmus file or a folder of them",
          .repeats = true,
          .required = required};
}

Option exclude_option() {
  return {.name = "--exclude",
          .value_name = "GLOB",
          .help = "Leave out the tests of this name, glob, suite, file or folder",
          .repeats = true};
}

Option set_option() {
  return {.name = "--set",
          .value_name = "NAME=A,B",
          .help = "Sweep a parameter over these values instead of the test's own",
          .repeats = true};
}

Option include_option() {
  return {.name = "-I", .value_name = "DIR", .help = "Look here for headers that C++ includes", .repeats = true};
}

Option arch_option() {
  return {.name = "--arch",
          .value_name = "sm_NN",
          .help = "Compile for this architecture, such as sm_80 or 90a (default: that of a GPU in use, or sm_90)"};
}

Option define_option() {
  return {.name = "-D", .value_name = "NAME[=VALUE]", .help = "Define a macro for C++", .repeats = true};
}

std::vector<Test> selected_tests(const Arguments& arguments, const std::vector<std::string>& fallback) {
  Exclusions exclusions{arguments.all("--exclude")};
  std::vector<Test> tests;
  try {
    tests =
        select_tests(arguments.has("tests") ? arguments.all("tests") : fallback, parse_settings(arguments.all("--set")),
                     [&](const std::string& file) { return exclusions.cover_file(file); });
  } catch (const InputError&) {
    point_elsewhere(arguments.all("tests"));
    throw;
  }
  std::erase_if(tests, [&](const Test& test) { return exclusions.cover(test); });
  if (tests.empty() && arguments.has("--exclude")) throw InputError{"--exclude leaves no test"};
  exclusions.note_unused();
  return tests;
}

Option known_failures_option() {
  return {"--known-failures", "FILE", "The tests listed here may fail; one that passes is reported"};
}

Option fail_on_skip_option() { return {"--fail-on-skip", "", "A test that is skipped fails"}; }

Expectations expectations_of(const Arguments& arguments) {
  Expectations expectations{.fail_on_skip = arguments.has("--fail-on-skip")};
  if (const auto file = arguments.one("--known-failures")) expectations.known_failures = load_known_failures(*file);
  return expectations;
}

CppOptions cpp_options(const Arguments& arguments) {
  CppOptions options{.include_dirs = arguments.all("-I"), .defines = arguments.all("-D")};
  for (const std::string& folder : options.include_dirs) {
    std::error_code ignored;
    if (!std::filesystem::is_directory(folder, ignored)) throw InputError{"-I " + folder + ": no such folder"};
  }
  if (const std::optional<std::string> given = arguments.one("--arch")) {
    options.arch = lower_case(*given);
    for (const std::string_view prefix : {"sm_", "sm", "compute_"}) {
      if (options.arch.starts_with(prefix)) options.arch.erase(0, prefix.size());
    }
    std::erase(options.arch, '.');
    const std::size_t digits = std::min(options.arch.find_first_not_of("0123456789"), options.arch.size());
    const std::string suffix = options.arch.substr(digits);
    if (digits < 2 || digits > 3 || options.arch[0] == '0' || (!suffix.empty() && suffix != "a" && suffix != "f")) {
      throw InputError{"--arch cannot be '" + *given + "'", "write it as sm_90, 90 or 90a"};
    }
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
