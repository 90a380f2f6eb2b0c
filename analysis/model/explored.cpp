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
      case RaceKind::plain:
      case RaceKind::in_flight:
      case RaceKind::early_grid:
      case RaceKind::unspecified: break;
    }
  }
  const auto is_undefined = [](const exploration::Fault& fault) {
    return fault.kind == exploration::Fault::Kind::out_of_bounds || fault.kind == exploration::Fault::Kind::misaligned;
  };
  return std::ranges::any_of(found.faults, is_undefined)
             ? "an access is out of bounds or misaligned, which is undefined"
             : "";
}

std::string doubt_about(const Exploration& found) {
  const auto has = [&](RaceKind kind) {
    return std::ranges::count(found.races, kind, &exploration::DataRace::kind) > 0;
  };
  if (has(RaceKind::in_flight)) return "memory is used while a copy of it may be in flight, which is undefined";
  if (has(RaceKind::early_grid))
    return "a dependent grid uses its primary's memory before `griddepcontrol.wait`, and nothing is promised of that";
  if (std::ranges::count(found.faults, exploration::Fault::Kind::undefined, &exploration::Fault::kind) > 0)
    return "a barrier, an mbarrier or a block's shared memory is used in a way that the manual does not define";
  return has(RaceKind::unspecified) ? "the manual does not say whether two accesses are ordered" : "";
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

Findings explore_all(const Program& program, Depth depth, std::int64_t steps) {
  const Test& test = program.test;
  // Which writes a hybrid's bytes came from is then told from the constants in the test alone.
  const Findings nothing_known{.complete = false, .exploration = std::make_shared<const Exploration>()};
  const Hybrids hybrids{program, nothing_known};
  const Condition condition{program, nothing_known, hybrids};
  exploration::Request request = exploration_request(program);
  request.is_target = [&](const Outcome& outcome) { return condition.is_target(outcome); };
  request.steps = steps;
  request.stops_at_target = depth == Depth::outcomes;
  std::shared_ptr<const Workload> workload = test.workload;
  if (!test.is_compiled()) workload = std::make_shared<const Workload>(table_workload(test));
  auto found = std::make_shared<const Exploration>(exploration::explore(workload, request));

  Findings findings{
      .sequential = found->sequential, .allowed = found->outcomes, .open = found->open, .undefined = found->undefined};
  findings.saw_every_race = found->saw_every_violation;
  findings.liveness = liveness_of(*found);
  findings.silence = silence_about(*found);
  if (!findings.silence.empty()) findings.allowed = findings.sequential;
  findings.complete = findings.decisive = found->saw_every_outcome && findings.silence.empty();
  findings.doubt = doubt_about(*found);
  // With no defined execution, nothing is ruled out.
  if (!findings.doubt.empty() && found->undefined == found->outcomes) findings.complete = findings.decisive = false;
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
