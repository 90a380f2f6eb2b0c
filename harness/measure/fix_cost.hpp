// fix_cost.hpp: how fast a test and its fixes run on a device.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "harness/backend.hpp"

namespace dogcat {

struct Speed {
  double median = 0;  // iterations a second; 0 if the test did not run
  double slowest = 0;
  double fastest = 0;
  std::string problem;  // why it did not
};

inline constexpr int speed_launches = 7;

// Under default stress. The tests take turns, so that a drifting clock favours none.
[[nodiscard]] std::vector<Speed> measure_speeds(Backend& backend, std::span<const Test> tests, Seconds launch_time);

}  // namespace dogcat
