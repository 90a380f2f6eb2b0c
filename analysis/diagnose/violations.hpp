// violations.hpp: the races, hangs and faults that an exploration found, as diagnostics.
#pragma once

#include <memory>
#include <vector>

#include "analysis/diagnose/narrator.hpp"
#include "analysis/model/exploration/exploration.hpp"

namespace dogcat::diagnose {

struct Violation {
  Diagnostic diagnostic;
  std::shared_ptr<const Trace> trace;  // null for an unpromised wait
  std::vector<int> steps;              // of the trace's Timeline: those that its story needs
  std::vector<Remark> missing;
  std::string ending;  // of its story
};

// Faults, then a hang, then races, one for each pair of lines. Only so many are traced to what is missing.
[[nodiscard]] std::vector<Violation> find_violations(const Narrator& narrator, const exploration::Exploration& found,
                                                     std::size_t traced_races);

[[nodiscard]] inline bool has_violation(const exploration::Exploration& found) {
  return !found.races.empty() || found.hang || !found.faults.empty() || !found.unpromised_waits.empty();
}

}  // namespace dogcat::diagnose
