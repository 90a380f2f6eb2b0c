#include "analysis/model/explored.hpp"

#include <algorithm>

#include "analysis/model/condition.hpp"
#include "analysis/model/exploration/exploration.hpp"
#include "litmus/workload/table_workload.hpp"

namespace dogcat::model {
namespace {

using exploration::Exploration;
using exploration::RaceKind;

std::string silence_about(const Exploration& found) {
  for (const exploration::DataRace& race : found.races) {
    switch (race.kind) {
      case RaceKind::mixed_size: return "accesses race and overlap only in part (a mixed-size race, §8.7.2)";
      case RaceKind::read_only_cache:
        return "ld.global.nc reads data that its own launch writes, which is outside the model (§8.1)";
      case RaceKind::plain: break;
    }
  }
  const auto is_undefined = [](const exploration::Fault& fault) {
    return fault.kind != exploration::Fault::Kind::trap;
  };
  return std::ranges::any_of(found.faults, is_undefined)
             ? "an access is out of bounds or misaligned, which is undefined"
             : "";
}

Liveness liveness_of(const Exploration& found) {
  if (found.hang) return Liveness::may_hang;
  return found.saw_every_violation || !found.can_wait ? Liveness::terminates : Liveness::unknown;
}

}  // namespace

exploration::Request exploration_request(const Program& program) {
  return {.tears = program.test.is_compiled() || !is_untyped(program),
          .stops_at_violation = !program.test.launches.empty()};
}

Findings explore_all(const Program& program, Depth depth) {
  const Test& test = program.test;
  // Which writes a hybrid's bytes came from is then told from the constants in the test alone.
  const Findings nothing_known{.complete = false, .exploration = std::make_shared<const Exploration>()};
  const Hybrids hybrids{program, nothing_known};
  const Condition condition{program, nothing_known, hybrids};
  exploration::Request request = exploration_request(program);
  request.is_target = [&](const Outcome& outcome) { return condition.is_target(outcome); };
  request.stops_at_target = depth == Depth::outcomes;
  std::shared_ptr<const Workload> workload = test.workload;
  if (!test.is_compiled()) workload = std::make_shared<const Workload>(table_workload(test));
  auto found = std::make_shared<const Exploration>(exploration::explore(workload, request));

  Findings findings{.sequential = found->sequential, .allowed = found->outcomes};
  findings.saw_every_race = found->saw_every_violation;
  findings.liveness = liveness_of(*found);
  findings.silence = silence_about(*found);
  if (!findings.silence.empty()) findings.allowed = findings.sequential;
  findings.complete = findings.decisive = found->saw_every_outcome && findings.silence.empty();
  findings.met_unusual_float = found->met_unusual_float;
  findings.caveats.assign(found->caveats.begin(), found->caveats.end());
  if (!std::ranges::all_of(findings.allowed, [&](const Outcome& outcome) { return hybrids.can_trace(outcome); })) {
    findings.decisive = false;
    findings.caveats.emplace_back("hybrid(...) can trace only the bytes of dog, cat and the initial values");
  }
  findings.steps = found->steps;
  findings.exploration = std::move(found);
  return findings;
}

}  // namespace dogcat::model
