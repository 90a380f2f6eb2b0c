// story.hpp: the few steps of a trace that matter, told in the order in which they happen.
#pragma once

#include <string>

#include "analysis/diagnose/violations.hpp"

namespace dogcat::diagnose {

[[nodiscard]] std::string tell_violation(const Narrator& narrator, const Violation& violation);

// `found` has a target.
[[nodiscard]] std::string tell_target(const Narrator& narrator, const exploration::Exploration& found);

}  // namespace dogcat::diagnose
