// controls.hpp: which tests need a control, and which twins the model says could serve as one.
#pragma once

#include <vector>

#include "analysis/grading/judge.hpp"
#include "litmus/mutate/twins.hpp"

namespace dogcat {

struct JudgedControl {
  Control control;
  Judge judge;
};

// True if seeing the outcome that the test asks about would be a failure, so that a count of zero is the result.
// False for a table past the checker's limits, where no twin could be judged either.
[[nodiscard]] bool needs_control(const Test& test, const Judge& judge);

// A few twins that can show that outcome, the most telling first. Empty if no twin can.
[[nodiscard]] std::vector<JudgedControl> choose_controls(const Test& test, const Judge& test_judge,
                                                         Scopes scopes = Scopes::matter);

// The same for bodies and launches, which must have their workload.
[[nodiscard]] std::vector<JudgedControl> choose_compiled_controls(const Test& test, const Judge& test_judge);

}  // namespace dogcat
