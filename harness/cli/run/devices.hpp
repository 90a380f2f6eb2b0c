// devices.hpp: the devices that `--device` stands for, found without starting CUDA in this process.
#pragma once

#include <string>
#include <vector>

#include "harness/cli/command.hpp"
#include "harness/worker/supervisor.hpp"

namespace dogcat {

struct ChosenDevice {
  std::string label;  // "GPU 0" or "CPU"
  MakeBackend make_backend;
  std::size_t turn = 0;  // among those that are one GPU under several compilers
};

// `--device N|N,M|all|cpu|auto`.
[[nodiscard]] Option devices_option();

// Says on standard error why `auto` fell back to the CPU. Throws InputError, or RunError if `all` finds no GPU.
[[nodiscard]] std::vector<ChosenDevice> choose_devices(const Arguments& arguments, Seconds deadline);

// One device that does not open must not keep the others from running. If none did, throws the first one's RunError.
[[nodiscard]] std::vector<DeviceInfo> opened_devices(const Supervisor& supervisor,
                                                     const std::vector<ChosenDevice>& chosen);

// For a run that stop_signal() ended.
[[nodiscard]] ExitStatus status_after_signal();

}  // namespace dogcat
