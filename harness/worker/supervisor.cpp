#include "harness/worker/supervisor.hpp"

#include <poll.h>

#include <algorithm>
#include <utility>

#include "harness/worker/signals.hpp"

namespace dogcat {
namespace {

constexpr int tick_milliseconds = 50;

}  // namespace

Supervisor::Supervisor(std::vector<Assignment> assignments, std::span<const Job> jobs, Seconds deadline,
                       std::chrono::steady_clock::time_point began) {
  devices_.reserve(assignments.size());
  for (Assignment& assignment : assignments) {
    devices_.emplace_back(static_cast<int>(devices_.size()), std::move(assignment), jobs, deadline, began);
  }
  // One by one, and before the others, since a GPU may admit only one process.
  for (DeviceRun& device : devices_) {
    if (!device.after()) continue;
    device.open();
    wait_until_open();
  }
  for (DeviceRun& device : devices_) {
    if (!device.after()) device.open();
  }
  wait_until_open();
}

void Supervisor::wait_until_open() {
  while (std::any_of(devices_.begin(), devices_.end(), std::mem_fn(&DeviceRun::opening))) {
    const Seconds waited = wait(&DeviceRun::opening);
    for (DeviceRun& device : devices_) device.advance_until_open(waited);
  }
}

void Supervisor::run(const DeviceRun::OnResult& on_result, const std::function<void()>& on_tick) {
  for (Seconds waited{0};; waited = wait(&DeviceRun::running)) {
    for (DeviceRun& device : devices_) {
      if (device.awaits_turn()) {
        const DeviceRun& earlier = devices_.at(device.after().value());
        if (!earlier.awaits_turn() && !earlier.running()) device.take_turn();
      }
      device.advance(waited, on_result);
    }
    on_tick();
    if (std::none_of(devices_.begin(), devices_.end(), std::mem_fn(&DeviceRun::running))) return;
  }
}

void Supervisor::stop() {
  for (DeviceRun& device : devices_) device.request_stop();
}

Seconds Supervisor::wait(bool (DeviceRun::*is_awaited)() const) {
  std::vector<pollfd> pipes;
  for (const DeviceRun& device : devices_) {
    if ((device.*is_awaited)()) pipes.push_back({.fd = device.descriptor(), .events = POLLIN});
  }
  ::poll(pipes.data(), pipes.size(), tick_milliseconds);
  if (stop_signal() != 0) stop();

  // Time that this process spent suspended, or blocked on a pager, is not the worker's fault.
  const auto now = std::chrono::steady_clock::now();
  return std::min<Seconds>(now - std::exchange(last_wake_, now), std::chrono::milliseconds{2 * tick_milliseconds});
}

}  // namespace dogcat
