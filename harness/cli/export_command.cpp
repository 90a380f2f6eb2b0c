// export_command.cpp: `dogcat export`, which writes one test as a CUDA file for a bug report. It needs no GPU.
#include <algorithm>
#include <filesystem>
#include <iostream>

#include "harness/cli/common_options.hpp"
#include "harness/export/standalone_file.hpp"
#include "harness/tuning/profile.hpp"
#include "harness/tuning/shape.hpp"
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

// An exported file has only the engine for tables, on which such bodies could hang a GPU. Without their headers or a
// compiler there is no telling, and the file is written as asked.
void require_table_engine(const Test& test, const CppOptions& options) {
  if (!test.has_cpp_bodies()) return;
  Test compiled;
  try {
    compiled = with_workload(test, options);
  } catch (const InputError&) {
    return;
  }
  if (compiled.workload && !compiled.code->suits_table_engine) {
    throw Unsupported{"its bodies run in waves, and an exported file has only the engine for tables"};
  }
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
  ExportSettings settings = replay ? replayed_settings(test, *replay) : profiled_settings(test, arguments);
  settings.cpp = cpp_options(arguments);
  try {
    require_table_engine(test, settings.cpp);
    write_file_atomically(output, standalone_file(test, settings));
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
                      {"--arch", "sm_NN", "Take them from the built-in profile for this architecture (default sm_90)"},
                      include_option(),
                      define_option()},
          .examples = {"dogcat export mp.litmus --out mp.cu", "dogcat export mp.litmus --replay run.json --out mp.cu"},
          .run = export_test};
}

}  // namespace dogcat
