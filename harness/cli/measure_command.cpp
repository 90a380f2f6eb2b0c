// measure_command.cpp: `dogcat measure`, the timing measurements. What they find never fails a run.
#include <unistd.h>

#include <algorithm>
#include <array>
#include <iostream>

#include "analysis/report/measurement.hpp"
#include "harness/cli/command.hpp"
#include "harness/cli/device_choice.hpp"
#include "harness/cli/output_guard.hpp"
#include "harness/measure/measure.hpp"
#include "kernels/toolchain/compiler.hpp"
#include "litmus/support/error.hpp"
#include "results/json.hpp"
#include "results/output_file.hpp"
#include "results/tool.hpp"

namespace dogcat {
namespace {

bool names(const Arguments& arguments, const std::string& measurement) {
  const std::vector<std::string> named = arguments.all("measurements");
  return std::find(named.begin(), named.end(), measurement) != named.end();
}

bool has_bank_options(const Arguments& arguments) {
  return arguments.has("--pattern") || arguments.has("--width") || arguments.has("--predict");
}

std::vector<BankCase> bank_cases(const Arguments& arguments) {
  if (!arguments.has("--pattern")) {
    if (arguments.has("--width")) throw InputError{"--width needs a --pattern", "try --pattern 'lane * 2' --width 64"};
    return builtin_bank_cases();
  }
  std::vector<BankCase> cases;
  for (const std::string& pattern : arguments.all("--pattern")) {
    for (const std::string& width :
         arguments.has("--width") ? arguments.all("--width") : std::vector<std::string>{"32"}) {
      const std::vector<BankCase> more = pattern_bank_cases(pattern, std::stoi(width) / 8);
      cases.insert(cases.end(), more.begin(), more.end());
    }
  }
  return cases;
}

Option timed_device_option() {
  return {"--device", "N|auto", "GPU N, or by default GPU 0 if there is one and else the prediction alone"};
}

// Empty if the prediction has to do, which it may only when the user asked for nothing that needs a GPU.
std::optional<GpuContext> open_gpu(const Arguments& arguments) {
  if (arguments.has("--predict")) return std::nullopt;
  const std::string text = arguments.one("--device").value_or("auto");
  if (text == "cpu") throw InputError{"--device cannot be 'cpu'", "give a GPU's number, or --predict to use none"};
  const DeviceChoice choice = parse_device_choice(timed_device_option(), text);
  const bool numbered = choice.kind == DeviceChoice::Kind::numbered;
  try {
    return GpuContext{numbered ? choice.ordinals.front() : 0};
  } catch (const RunError& error) {
    if (numbered || names(arguments, "zero-add")) {
      throw RunError{std::string{"timing needs a GPU, though 'measure banks --predict' does not: "} + error.what(),
                     error.hint()};
    }
    std::cerr << "Nothing is timed, and only the banks' prediction follows: " << error.what() << "\n\n";
    return std::nullopt;
  }
}

DeviceInfo device_info_of(const GpuProperties& gpu) {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return {.kind = "gpu",
          .name = gpu.name,
          .uuid = gpu.uuid,
          .arch = "sm_" + std::to_string(gpu.arch),
          .driver = gpu.driver,
          .compiler = compiler_version(gpu.arch),
          .host = host.data()};
}

Results take_measurements(const Arguments& arguments) {
  const bool all = !arguments.has("measurements");
  const bool banks = all || names(arguments, "banks");
  if ((!banks && has_bank_options(arguments)) || (names(arguments, "zero-add") && arguments.has("--predict"))) {
    throw InputError{"--pattern, --width and --predict are for 'banks' only"};
  }
  const std::vector<BankCase> cases = bank_cases(arguments);
  Results results{.tool = this_tool(), .command = arguments.command_line, .complete = true, .runs = {new_run()}};
  const std::optional<GpuContext> gpu = open_gpu(arguments);
  withdraw_earlier_outputs(arguments);
  if (!gpu) {
    results.measurements.push_back({.name = "banks"});
    for (const BankCase& bank_case : cases) results.measurements.back().rows.push_back(predict(bank_case));
    return results;
  }
  results.devices.push_back(device_info_of(gpu->properties()));
  if (banks) results.measurements.push_back({.name = "banks", .device = 0, .rows = measure_banks(*gpu, cases)});
  if (names(arguments, "zero-add") || (all && !has_bank_options(arguments))) {
    results.measurements.push_back({.name = "zero-add", .device = 0, .rows = measure_zero_add(*gpu)});
  }
  return results;
}

ExitStatus run_measurements(const Arguments& arguments) {
  const std::optional<std::string> json = arguments.one("--json");
  const Results results = take_measurements(arguments);
  std::ostream& out = json == "-" ? std::cerr : std::cout;
  for (const DeviceInfo& device : results.devices) {
    out << device.name << ", " << device.arch << ", driver " << device.driver << ", " << device.compiler << "\n\n";
  }
  for (const Measurement& measurement : results.measurements) {
    out << (&measurement == results.measurements.data() ? "" : "\n") << measurement_table(measurement) << std::flush;
  }
  if (json) write_file_atomically(*json, write_results(results));
  return ExitStatus::ok;
}

}  // namespace

Command measure_command() {
  return {
      .name = "measure",
      .summary = "Time shared-memory bank conflicts, and what skipping zero addends gains",
      .options = {{.name = "measurements",
                   .value_name = "NAME",
                   .help = "what to measure (default: both)",
                   .repeats = true,
                   .choices = {"banks", "zero-add"}},
                  {.name = "--pattern",
                   .value_name = "INDEX",
                   .help = "banks: your own access, as a C expression in 'lane' or a list of the lanes' indices",
                   .repeats = true},
                  {.name = "--width",
                   .value_name = "BITS",
                   .help = "banks: the size of the pattern's elements (default 32)",
                   .repeats = true,
                   .choices = {"8", "16", "32", "64", "128"}},
                  {.name = "--predict", .help = "banks: predict from the addresses, and use no GPU"},
                  timed_device_option(),
                  {.name = "--json",
                   .value_name = "FILE",
                   .help = "write the figures as JSON; '-' is standard output"}},
      .examples = {"dogcat measure banks", "dogcat measure banks --pattern 'lane % 8 * 16 + lane / 8' --width 64",
                   "dogcat measure zero-add --json zero-add.json"},
      .run = run_measurements,
      .writes_results = true,
  };
}

}  // namespace dogcat
