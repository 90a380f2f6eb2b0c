// annotations.hpp: all that `dogcat check` has against a test, at its lines, for SARIF and JSON.
#pragma once

#include <vector>

#include "analysis/check/gate.hpp"
#include "analysis/diagnose/diagnostic.hpp"

namespace dogcat {

// Faults, hangs and races, whichever search found them; then a broken claim, or that the test is undecided.
[[nodiscard]] std::vector<diagnose::Diagnostic> annotations_of(const model::Verdicts& verdicts,
                                                               const GateResult& result);

// For a test that could not be checked.
[[nodiscard]] diagnose::Diagnostic undecided_annotation(const Test& test, const std::string& reason);

// A site of an enumerated table.
[[nodiscard]] diagnose::Party party_at(const model::Program& program, int site);

}  // namespace dogcat
