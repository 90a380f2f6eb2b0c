// launch_faults.hpp: what the model holds against compiled code before any GPU has run it.
#pragma once

#include <set>
#include <string>

#include "analysis/model/verdicts.hpp"

namespace dogcat {

// A launch claims that nothing races, traps, leaves its bounds or hangs, beside any claim of its own. In a few words,
// the first of these that the model breaks; empty if none, or if the test is no launch.
[[nodiscard]] std::string model_failure(const model::Verdicts& verdicts);

// Threads may wait for each other at barriers, with no loop that a bound could end; or an access may fault.
[[nodiscard]] bool may_deadlock(const model::Verdicts& verdicts);
[[nodiscard]] bool may_fault(const model::Verdicts& verdicts);

// Of the PTX.
[[nodiscard]] std::set<int> racing_lines(const model::Verdicts& verdicts);

}  // namespace dogcat
