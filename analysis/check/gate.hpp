// gate.hpp: whether the model alone lets a test through, for `check --strict` and `check --junit`.
#pragma once

#include <string>

#include "analysis/model/verdicts.hpp"
#include "analysis/report/junit.hpp"

namespace dogcat {

struct GateResult {
  Status status = Status::pass;
  std::string kind;  // "claim", "hang", "race" or "fault" for a failure
  std::string reason;
};

// A claim must be proved, and its threads must end. A question (`exists`) need only be within the checker's limits.
// Nothing may fault; and a launch must be proved not to race or hang, whatever its condition.
[[nodiscard]] GateResult gate_result(const model::Verdicts& verdicts);

// An inconclusive test is shown as skipped, or as a failure if `strict`.
[[nodiscard]] JunitCase junit_case(const Test& test, const GateResult& result, std::string details, bool strict);

}  // namespace dogcat
