// diagnosis.hpp: what is wrong with a test that the exploration answered, and how it comes about.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/diagnose/diagnostic.hpp"
#include "analysis/model/verdicts.hpp"

namespace dogcat::diagnose {

// Its faults, hangs and races. None for a test that was enumerated, or not checked.
[[nodiscard]] std::vector<Diagnostic> violations_of(const model::Verdicts& verdicts);
// The first of them that the test claims cannot happen, without what is missing.
[[nodiscard]] std::optional<Diagnostic> first_error(const model::Verdicts& verdicts);

// A launch and a claim say that every thread ends. A question does not.
[[nodiscard]] bool claims_to_end(const Test& test);

// These two are for a test with an exploration: its first violation and its target; or one allowed outcome.
[[nodiscard]] std::string explain_exploration(const model::Verdicts& verdicts);
[[nodiscard]] std::string explain_explored_outcome(const model::Verdicts& verdicts, const Outcome& outcome);

}  // namespace dogcat::diagnose
