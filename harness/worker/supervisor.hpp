// supervisor.hpp: runs the same jobs on several devices at once, each in worker processes of its own.
#pragma once

#include <chrono>
#include <functional>
#include <span>
#include <vector>

#include "harness/worker/device_run.hpp"

namespace dogcat {

class Supervisor {
 public:
  // Returns once each device is open or has failed to open, or a stop signal has come. Budgets count from `began`.
  Supervisor(std::vector<Assignment> assignments, std::span<const Job> jobs, Seconds deadline,
             std::chrono::steady_clock::time_point began = std::chrono::steady_clock::now());

  // Returns when every job has a result on every device, or soon after stop() or a stop signal. A device that did not
  // open gives an error for each job. `on_tick` is called at least ten times a second.
  void run(const DeviceRun::OnResult& on_result, const std::function<void()>& on_tick);

  void stop();

  [[nodiscard]] std::span<const DeviceRun> devices() const { return devices_; }

 private:
  void wait_until_open();
  // Until some worker reports, or for one tick. Returns how long that counts for against the deadline.
  Seconds wait(bool (DeviceRun::*is_awaited)() const);

  std::vector<DeviceRun> devices_;
  std::chrono::steady_clock::time_point last_wake_ = std::chrono::steady_clock::now();
};

}  // namespace dogcat
