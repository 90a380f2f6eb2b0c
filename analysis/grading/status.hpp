// status.hpp: from a test's histogram, control and audit to its graded outcomes and its status.
#pragma once

#include <optional>

#include "analysis/grading/judge.hpp"

namespace dogcat {

// How often the test would have shown its outcome at its control's rate, over the iterations that it ran under the
// control's settings. Below this, a count of zero is no evidence: 3 is the 95% bound of a Poisson count.
inline constexpr double least_expected_sightings = 3;

// Fills in the outcomes, target, status, reason and explanation of `result`, whose iterations, rounds, control and
// audit are already there. `expected_sightings` matters only beside a control.
void grade_result(const Test& test, const Judge& judge, const Histogram& histogram, double expected_sightings,
                  TestResult& result);

}  // namespace dogcat
