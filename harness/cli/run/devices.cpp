#include "harness/cli/run/devices.hpp"

#include <algorithm>
#include <csignal>

#include "harness/cli/common_options.hpp"
#include "harness/cli/device_choice.hpp"
#include "harness/cli/terminal/terminal.hpp"
#include "harness/worker/signals.hpp"

namespace dogcat {
namespace {

ChosenDevice gpu(int ordinal, const CppOptions& options, bool folds) {
  return {"GPU " + std::to_string(ordinal), [=] { return make_gpu_backend(ordinal, options, folds); }};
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
  const DeviceChoice choice = parse_device_choice(devices_option(), arguments.one("--device").value_or("0"));
  const CppOptions options = cpp_options(arguments);
  const bool folds = arguments.has("--fold-gpus");
  const ChosenDevice cpu{"CPU", [options] { return make_cpu_backend(options); }};
  if (choice.kind == DeviceChoice::Kind::cpu) return {cpu};
  if (choice.kind == DeviceChoice::Kind::automatic) {
    try {
      require_gpus(deadline);
      return {gpu(0, options, folds)};
    } catch (const RunError& error) {
      const Terminal terminal{stderr};
      terminal.write(terminal.paint(Ink::yellow, "No GPU, so falling back to the CPU: ") + error.what() + '\n');
      return {cpu};
    }
  }
  std::vector<ChosenDevice> devices;
  if (choice.kind == DeviceChoice::Kind::all) {
    for (int ordinal = 0, count = require_gpus(deadline); ordinal < count; ++ordinal) {
      devices.push_back(gpu(ordinal, options, folds));
    }
  } else {
    for (const int ordinal : choice.ordinals) devices.push_back(gpu(ordinal, options, folds));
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
