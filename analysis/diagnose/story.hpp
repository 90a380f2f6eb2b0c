// story.hpp: the few steps of a trace that matter, told in the order in which they happen.
#pragma once

#include <string>

#include "analysis/diagnose/violations.hpp"

namespace dogcat::diagnose {

[[nodiscard]] std::string tell_violation(const Narrator& narrator, const Violation& violation);

// `trace` is an execution of `found` that gives the outcome in question.
[[nodiscard]] std::string tell_outcome(const Narrator& narrator, const exploration::Exploration& found,
                                       const Trace& trace);

}  // namespace dogcat::diagnose
