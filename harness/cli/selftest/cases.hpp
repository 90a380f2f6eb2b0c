// cases.hpp: sound tests, each with a broken twin that a working harness must catch.
#pragma once

#include <string>
#include <vector>

#include "harness/campaign/campaign.hpp"

namespace dogcat {

struct SelftestCase {
  std::string sabotage;  // "with its fences dropped"
  Job job;               // the substitute runs, and is graded as the test
};

// For the CPU, only those that every CPU can show.
[[nodiscard]] std::vector<SelftestCase> selftest_cases(bool on_cpu);

}  // namespace dogcat
