// export_command.cpp: `dogcat export`, which writes one test as a CUDA file for a bug report. It needs no GPU.
#include <algorithm>
#include <filesystem>
#include <iostream>

#include "analysis/grading/judge.hpp"
#include "harness/cli/common_options.hpp"
#include "harness/export/standalone_file.hpp"
#include "harness/export/wave_file.hpp"
#include "harness/tuning/profile.hpp"
#include "harness/tuning/shape.hpp"
#include "harness/tuning/tuner.hpp"
#include "harness/waves/wave_executable.hpp"
#include "harness/waves/wave_knobs.hpp"
#include "kernels/frontend/engine_choice.hpp"
#include "kernels/frontend/frontend.hpp"
#include "litmus/support/error.hpp"
#include "litmus/syntax/printer.hpp"
#include "litmus/workload/compiled_code.hpp"
#include "results/json.hpp"
#include "results/output_file.hpp"

namespace dogcat {
namespace {

Test the_one_test(const Arguments& arguments) {
  std::vector<Test> tests = selected_tests(arguments);
  if (tests.size() == 1) return std::move(tests.front());
  throw InputError{"export takes one test, but " + std::to_string(tests.size()) + " match",
                   "name one of them, such as '" + tests.at(0).name + "'; 'dogcat list' shows them all"};
}

// Of several GPUs' results, the one that saw the outcome most.
ExportSettings replayed_settings(const Test& test, const std::string& file) {
  const Results results = load_results(file);
  const std::string hash = hash_test(test);
  const TestResult* best = nullptr;
  for (const TestResult& result : results.tests) {
    if (result.hash != hash || result.iterations == 0 || results.devices.at(result.device).kind != "gpu") continue;
    if (best == nullptr || result.target.count > best->target.count) best = &result;
  }
  if (best == nullptr) {
    throw InputError{file + " holds no GPU run of " + test.name,
                     "run the test as it is now with --json, and replay that"};
  }
  return {.candidates = {best->stress}, .origin = "those tuned on " + results.devices.at(best->device).name};
}

ExportSettings profiled_settings(const Test& test, const Arguments& arguments) {
  const Profile profile =
      choose_profile(arguments.one("--profile").value_or(""), arguments.one("--arch").value_or("sm_90"));
  ExportSettings settings{.origin = "those of the " + profile.arch + " profile for tests of this shape"};
  for (const ProfileEntry& entry : profile.entries(shape_of(test))) settings.candidates.push_back(entry.stress);
  if (!settings.candidates.empty()) return settings;
  std::cerr << "dogcat: no profile knows this test's shape, so its settings are untuned; for tuned ones, "
               "run it with --json FILE and export it with --replay FILE\n";
  return {.candidates = {StressSettings{}}, .origin = "the untuned defaults"};
}

// Empty for a test that the engine for tables runs. Without the headers of its bodies, or a compiler, there is no
// telling, and it is taken for one.
std::optional<Test> as_run_in_waves(const Test& test, CppOptions options, int arch) {
  if (!test.is_compiled()) return table_needs_waves(test) ? std::optional{admitted_to_waves(test, arch)} : std::nullopt;
  if (options.arch.empty()) options.arch = std::to_string(arch);
  try {
    const Test compiled = with_workload(test, options);
    if (test.launches.empty() && (!compiled.workload || compiled.code->suits_table_engine)) return std::nullopt;
    const Judge judge{compiled};
    if (judge.may_deadlock()) throw Unsupported{"its threads may deadlock at a barrier, which no bound ends"};
    return judge.aimed(compiled);
  } catch (const InputError&) {
    if (test.launches.empty()) return std::nullopt;
    throw;
  }
}

// No profile knows a kernel, so its file has the tuner's first guesses.
ExportSettings guessed_settings(const Test& test) {
  constexpr int guesses = 32;
  const Profile none;
  Tuner tuner{wave_knobs(test), none, shape_of(test), 1};
  ExportSettings settings{.candidates = {StressSettings{}}, .origin = "the defaults, and guesses"};
  for (int guess = 0; guess < guesses; ++guess) {
    StressSettings stress = tuner.abridge(tuner.explore());
    if (std::ranges::count(settings.candidates, stress) == 0) settings.candidates.push_back(std::move(stress));
  }
  return settings;
}

ExitStatus export_test(const Arguments& arguments) {
  const std::string output = arguments.one("--out").value_or("-");
  const Test test = the_one_test(arguments);
  for (const SourceFile& source : test.sources) {
    std::error_code ignored;
    if (std::filesystem::equivalent(std::filesystem::path{test.file}.parent_path() / source.path, output, ignored)) {
      throw InputError{"--out would overwrite the test's own source '" + output + "'"};
    }
  }
  const std::optional<std::string> replay = arguments.one("--replay");
  const CppOptions options = cpp_options(arguments);
  const int arch = options.arch.empty() ? 90 : std::stoi(options.arch);
  try {
    const std::optional<Test> in_waves = as_run_in_waves(test, options, arch);
    ExportSettings settings = replay     ? replayed_settings(test, *replay)
                              : in_waves ? guessed_settings(test)
                                         : profiled_settings(test, arguments);
    settings.cpp = options;
    write_file_atomically(output,
                          in_waves ? wave_file(test, *in_waves, arch, settings) : standalone_file(test, settings));
  } catch (const Unsupported& reason) {
    throw RunError{"cannot export " + test.name + ": " + reason.what()};
  }
  return ExitStatus::ok;
}

}  // namespace

Command export_command() {
  return {.name = "export",
          .summary = "Write one test as a standalone CUDA file that builds with nvcc",
          .options = {tests_option(true),
                      set_option(),
                      {"--out", "FILE", "Where to write it (default: standard output)"},
                      {"--replay", "FILE", "Take the stress settings from this result file"},
                      {"--profile", "FILE|none", "Take them from this profile instead of the built-in one"},
                      {"--arch", "sm_NN",
                       "Compile kernels for this architecture, and take its built-in profile (default sm_90)"},
                      include_option(),
                      define_option()},
          .examples = {"dogcat export mp.litmus --out mp.cu", "dogcat export mp.litmus --replay run.json --out mp.cu"},
          .run = export_test};
}

}  // namespace dogcat
