// bank_cases.hpp: what `measure banks` predicts and times.
#pragma once

#include <string>
#include <vector>

#include "analysis/banks/lane_pattern.hpp"
#include "results/results.hpp"

namespace dogcat {

struct BankCase {
  std::string group;
  std::string label;
  std::vector<WarpAccess> accesses;  // all that a warp does in one repeat
  std::string routine;               // the kernel that makes these accesses; empty for a single access
};

[[nodiscard]] std::vector<BankCase> builtin_bank_cases();

// A load and a store by a user's pattern, each of the warp that is predicted to be dearest. Throws InputError.
[[nodiscard]] std::vector<BankCase> pattern_bank_cases(const std::string& pattern, int element_bytes,
                                                       const PatternShape& shape = {});

[[nodiscard]] MeasurementRow predict(const BankCase& bank_case);

}  // namespace dogcat
