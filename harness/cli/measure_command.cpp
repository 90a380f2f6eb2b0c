// measure_command.cpp: `dogcat measure`, the timing measurements. What they find never fails a run.
#include <unistd.h>

#include <algorithm>
#include <array>
#include <iostream>

#include "analysis/report/findings/findings.hpp"
#include "analysis/report/measurement.hpp"
#include "harness/cli/command.hpp"
#include "harness/cli/device_choice.hpp"
#include "harness/cli/output_guard.hpp"
#include "harness/cli/terminal/result_text.hpp"
#include "harness/measure/measure.hpp"
#include "kernels/toolchain/compiler.hpp"
#include "litmus/support/error.hpp"
#include "results/output_file.hpp"
#include "results/tool.hpp"

namespace dogcat {
namespace {

constexpr const char* tile_example =
    "--pattern 'tile[threadIdx.x][threadIdx.y]' --array 'float tile[32][33]' --block 32x8";

bool names(const Arguments& arguments, const std::string& measurement) {
  const std::vector<std::string> named = arguments.all("measurements");
  return std::find(named.begin(), named.end(), measurement) != named.end();
}

bool has_bank_options(const Arguments& arguments) {
  return arguments.has("--pattern") || arguments.has("--width") || arguments.has("--block") ||
         arguments.has("--array") || arguments.has("--predict");
}

std::vector<BankCase> bank_cases(const Arguments& arguments) {
  if (!arguments.has("--pattern")) {
    for (const std::string option : {"--width", "--block", "--array"}) {
      if (arguments.has(option)) throw InputError{option + " needs a --pattern", std::string{"try "} + tile_example};
    }
    return builtin_bank_cases();
  }
  PatternShape shape;
  if (const auto block = arguments.one("--block")) shape.block = parse_block_shape(*block);
  if (const auto array = arguments.one("--array")) shape.array = parse_array_shape(*array);
  std::vector<int> widths;
  for (const std::string& bits : arguments.all("--width")) widths.push_back(std::stoi(bits) / 8);
  if (widths.empty()) widths.push_back(declared_element_bytes(arguments.one("--array").value_or("")));
  std::vector<BankCase> cases;
  for (const std::string& pattern : arguments.all("--pattern")) {
    for (const int bytes : widths) {
      const std::vector<BankCase> more = pattern_bank_cases(pattern, bytes, shape);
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
  const bool times_adds = names(arguments, "zero-add");
  const std::string without_gpu = "with no GPU, \"dogcat check 'atomics/add-zero*'\" says what adding zero changes";
  if (text == "cpu") {
    throw InputError{"--device cannot be 'cpu'", times_adds ? "give a GPU's number; " + without_gpu
                                                            : "give a GPU's number, or --predict to use none"};
  }
  const DeviceChoice choice = parse_device_choice(timed_device_option(), text);
  const bool numbered = choice.kind == DeviceChoice::Kind::numbered;
  try {
    return GpuContext{numbered ? choice.ordinals.front() : 0};
  } catch (const RunError& error) {
    // The driver's hints are written for `run`, which can do without a GPU.
    const std::string hint = error.hint().substr(0, error.hint().find(", or use `--device cpu`"));
    if (times_adds) {
      throw RunError{std::string{"timing needs a GPU: "} + error.what(),
                     hint + (hint.empty() ? "" : "; ") + without_gpu};
    }
    if (numbered) {
      throw RunError{std::string{"timing needs a GPU, though 'measure banks --predict' does not: "} + error.what(),
                     hint};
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
    throw InputError{"--pattern, --width, --block, --array and --predict are for 'banks' only"};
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
  const Terminal terminal{json == "-" ? stderr : stdout};
  const std::string findings = findings_text(results, terminal);
  if (!findings.empty()) terminal.write('\n' + findings.substr(0, findings.size() - 1));
  if (json) write_file_atomically(*json, render_json(results));
  return ExitStatus::ok;
}

}  // namespace

Command measure_command() {
  return {
      .name = "measure",
      .summary = "Time shared-memory bank conflicts, and what skipping zero addends gains",
      .options = {{.name = "measurements",
                   .value_name = "NAME",
                   .help = "what to measure (default: both; zero-add needs a GPU)",
                   .repeats = true,
                   .choices = {"banks", "zero-add"}},
                  {.name = "--pattern",
                   .value_name = "INDEX",
                   .help = "banks: your own access, as a C expression in lane or threadIdx, as subscripts, or as a "
                           "list of the lanes' indices",
                   .repeats = true},
                  {.name = "--block",
                   .value_name = "XxY",
                   .help = "banks: the block's shape, such as 32x8; its dearest warp counts (default: one warp)"},
                  {.name = "--array",
                   .value_name = "SHAPE",
                   .help = "banks: the array that a pattern's subscripts index, such as 32x33 or 'float tile[32][33]'"},
                  {.name = "--width",
                   .value_name = "BITS",
                   .help = "banks: the size of the pattern's elements (default: as --array declares, or 32)",
                   .repeats = true,
                   .choices = {"8", "16", "32", "64", "128"}},
                  {.name = "--predict", .help = "banks: predict from the addresses, and use no GPU"},
                  timed_device_option(),
                  {.name = "--json",
                   .value_name = "FILE",
                   .help = "write the figures as JSON; '-' is standard output"}},
      .examples = {"dogcat measure banks", "dogcat measure banks --pattern 'lane % 8 * 16 + lane / 8' --width 64",
                   std::string{"dogcat measure banks "} + tile_example, "dogcat measure zero-add --json zero-add.json"},
      .run = run_measurements,
      .writes_results = true,
  };
}

}  // namespace dogcat
