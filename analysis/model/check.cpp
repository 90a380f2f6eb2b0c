// check.cpp: picks the search that answers for a test.
#include <optional>

#include "analysis/model/budget.hpp"
#include "analysis/model/exploration/exploration.hpp"
#include "analysis/model/explored.hpp"

namespace dogcat::model {
namespace {

std::optional<Findings> enumerated_within(const Program& program, Depth depth, std::int64_t steps) {
  try {
    return enumerate_all(program, depth, steps);
  } catch (const PastLimits&) {
    return std::nullopt;
  }
}

std::optional<Findings> explored_if_supported(const Program& program, Depth depth, std::int64_t steps) {
  try {
    return explore_all(program, depth, steps);
  } catch (const Unsupported&) {
    return std::nullopt;
  }
}

// The enumeration knows the whole model, and explains best. The exploration takes over where it gives up.
Findings check_table(const Program& program, Depth depth) {
  std::optional<Findings> enumerated = enumerated_within(program, depth, optional_steps);
  if (enumerated && (enumerated->decisive || !enumerated->silence.empty())) return std::move(*enumerated);
  // A table that could be enumerated is small, and so is its search, unless a loop counts without end.
  const std::int64_t steps = exploration::Request{}.steps / (enumerated ? 4 : 1);
  std::optional<Findings> explored = explored_if_supported(program, depth, steps);
  if (explored && explored->decisive) return std::move(*explored);
  if (enumerated) return std::move(*enumerated);
  if (!explored) return enumerate_all(program, depth, essential_steps);
  if (!explored->exploration->target) enumerated = enumerated_within(program, depth, essential_steps);
  if (enumerated) return std::move(*enumerated);
  explored->past_limits = explored->silence.empty();
  return std::move(*explored);
}

}  // namespace

Findings check(const Program& program, Depth depth) {
  const Test& test = program.test;
  if (program.has_code) return check_table(program, depth);
  if (test.is_compiled() && !test.workload) {
    return {.silence = test.problem ? *test.problem : "it has not been compiled", .complete = false, .decisive = false};
  }
  try {
    return explore_all(program, depth);
  } catch (const Unsupported& refusal) {
    throw PastLimits{refusal.what(), refusal.hint()};
  }
}

}  // namespace dogcat::model
