#include "harness/cli/run/devices.hpp"

#include <algorithm>
#include <csignal>

#include "harness/cli/common_options.hpp"
#include "harness/cli/device_choice.hpp"
#include "harness/cli/terminal/terminal.hpp"
#include "harness/worker/signals.hpp"
#include "litmus/support/text.hpp"

namespace dogcat {
namespace {

ChosenDevice gpu(int ordinal, const CppOptions& options) {
  return {"GPU " + std::to_string(ordinal), [ordinal, options] { return make_gpu_backend(ordinal, options); }};
}

std::vector<int> parse_ordinals(const std::string& list) {
  std::vector<int> ordinals;
  for (const std::string_view word : split(list, ',')) {
    const std::string item{word};
    const std::optional<int> ordinal = parse_ordinal(item);
    if (!ordinal) {
      throw InputError{"--device cannot be '" + list + "'",
                       "give GPU numbers from 'dogcat devices', such as 0 or 0,2; or 'all', 'cpu' or 'auto'"};
    }
    if (std::count(ordinals.begin(), ordinals.end(), *ordinal) > 0) {
      throw InputError{"--device names GPU " + item + " twice"};
    }
    ordinals.push_back(*ordinal);
  }
  return ordinals;
}

int require_gpus(Seconds deadline) {
  const int count = count_gpus_in_child(deadline);
  if (count == 0) throw RunError{"the NVIDIA driver shows no GPU"};
  return count;
}

}  // namespace

Option devices_option() {
  return {.name = "--device",
          .value_name = "N|all|cpu|auto",
          .help =
              "GPU N (default 0), a list such as 0,2, every GPU at once, host threads, or GPU 0 if there is one and "
              "else host threads"};
}

std::vector<ChosenDevice> choose_devices(const Arguments& arguments, Seconds deadline) {
  const std::string choice = arguments.one("--device").value_or("0");
  const CppOptions options = cpp_options(arguments);
  const ChosenDevice cpu{"CPU", make_cpu_backend};
  if (choice == "cpu") return {cpu};
  if (choice == "auto") {
    try {
      require_gpus(deadline);
      return {gpu(0, options)};
    } catch (const RunError& error) {
      const Terminal terminal{stderr};
      terminal.write(terminal.paint(Ink::yellow, "No GPU, so falling back to the CPU: ") + error.what() + '\n');
      return {cpu};
    }
  }
  std::vector<ChosenDevice> devices;
  if (choice == "all") {
    for (int ordinal = 0, count = require_gpus(deadline); ordinal < count; ++ordinal) {
      devices.push_back(gpu(ordinal, options));
    }
  } else {
    for (const int ordinal : parse_ordinals(choice)) devices.push_back(gpu(ordinal, options));
  }
  return devices;
}

std::vector<DeviceInfo> opened_devices(const Supervisor& supervisor, const std::vector<ChosenDevice>& chosen) {
  const std::span<const DeviceRun> runs = supervisor.devices();
  if (std::all_of(runs.begin(), runs.end(), [](const DeviceRun& run) { return run.open_error().has_value(); })) {
    throw RunError{*runs.front().open_error()};
  }
  std::vector<DeviceInfo> devices;
  devices.reserve(runs.size());
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const DeviceInfo unopened{.kind = chosen[i].label == "CPU" ? "cpu" : "gpu", .name = chosen[i].label + ", unopened"};
    devices.push_back(runs[i].info().value_or(unopened));
  }
  return devices;
}

ExitStatus status_after_signal() { return stop_signal() == SIGINT ? ExitStatus::interrupted : ExitStatus::terminated; }

}  // namespace dogcat
