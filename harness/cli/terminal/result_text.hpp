// result_text.hpp: what a run showed, in plain words.
#pragma once

#include <string>

#include "harness/cli/terminal/terminal.hpp"
#include "litmus/ir/test.hpp"
#include "results/results.hpp"

namespace dogcat {

// "flag seen, data stale: 3.1%, allowed", or "flag seen, data stale: forbidden, 0 in 4.0e9; without the fence, 2.0e7".
[[nodiscard]] std::string finding_text(const Test& test, const TestResult& result);

struct ResultLayout {
  std::string device;          // "CPU" or "GPU 2"; empty if it goes without saying
  std::size_t name_width = 0;  // so that findings line up
  bool detailed = false;       // a failure always is
};

// One line, then the reason and the audit's findings if there are any, then the details.
[[nodiscard]] std::string result_text(const Test& test, const TestResult& result, const ResultLayout& layout,
                                      const Terminal& terminal);

// "GPU 0: NVIDIA H100 (sm_90, ...)"; for the CPU, with a warning of what its counts do not say.
[[nodiscard]] std::string device_banner(const std::string& label, const DeviceInfo& device, const Terminal& terminal);

// For each model of device a heading, its findings and an empty line. In a pipe, a finding is one line.
[[nodiscard]] std::string findings_text(const Results& results, const Terminal& terminal);

// The findings, the tests that need attention by name, and then the verdict.
[[nodiscard]] std::string closing_summary(const Results& results, double seconds, const Terminal& terminal);

}  // namespace dogcat
