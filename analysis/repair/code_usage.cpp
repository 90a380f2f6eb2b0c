#include "analysis/repair/code_usage.hpp"

#include <algorithm>

#include "analysis/diagnose/timeline.hpp"
#include "analysis/repair/medium.hpp"

namespace dogcat::repair {
namespace {

using exploration::Trace;

// For each spot that a lane passes, how many meetings it had been to each time.
struct Passes {
  std::map<int, std::vector<int>> by_barriers;
  std::map<int, std::vector<int>> by_meetings;
};

Passes passes_of(const diagnose::Timeline& timeline, int lane) {
  Passes passes;
  int barriers = 0;
  int meetings = 0;
  for (int index = timeline.begin(lane); index < timeline.end(lane); ++index) {
    const diagnose::Step& step = timeline.steps[index];
    const Instruction& instruction = *step.at.instruction;
    if (is_marker(instruction)) {
      passes.by_barriers[instruction.barrier].push_back(barriers);
      passes.by_meetings[instruction.barrier].push_back(meetings);
    } else if (step.meeting >= 0 && !step.leaves) {
      barriers += instruction.is_barrier() ? 1 : 0;
      ++meetings;
    }
  }
  return passes;
}

void add_differences(const std::map<int, std::vector<int>>& one, const std::map<int, std::vector<int>>& other,
                     std::set<int>& spots) {
  std::vector<std::pair<int, std::vector<int>>> different;
  if (one != other) std::ranges::set_symmetric_difference(one, other, std::back_inserter(different));
  for (const auto& [spot, passes] : different) spots.insert(spot);
}

void usage_spots(const Workload& workload, const Trace& trace, CodeUsage& usage) {
  const diagnose::Timeline timeline{trace, static_cast<int>(workload.lanes.size())};
  std::map<std::pair<int, int>, Passes> first_of_block;
  std::map<std::tuple<int, int, int>, Passes> first_of_warp;
  std::set<int> parts_blocks;
  std::set<int> parts_warps;
  for (int lane = 0; lane < std::ssize(workload.lanes); ++lane) {
    const Placement& place = workload.lanes[lane].placement;
    const Passes passes = passes_of(timeline, lane);
    for (const auto& [spot, times] : passes.by_barriers) {
      usage.spots[spot].passes += std::ssize(times);
      if (times.size() == 1) usage.spots[spot].lanes.push_back(lane);
    }
    const Passes& block = first_of_block.try_emplace({place.gpu, place.cta}, passes).first->second;
    const Passes& warp =
        first_of_warp.try_emplace({place.gpu, place.cta, place.warp.value_or(0)}, passes).first->second;
    add_differences(block.by_barriers, passes.by_barriers, parts_blocks);
    add_differences(warp.by_meetings, passes.by_meetings, parts_warps);
  }
  for (auto& [spot, use] : usage.spots) {
    use.suits_warp_barrier = !parts_warps.contains(spot);
    use.suits_block_barrier = use.suits_warp_barrier && !parts_blocks.contains(spot);
  }
}

}  // namespace

CodeUsage usage_of(const exploration::Exploration& found) {
  CodeUsage usage;
  std::vector<const Trace*> traces;
  const auto add = [&](const std::shared_ptr<const Trace>& trace) {
    if (trace && std::ranges::count(traces, trace.get()) == 0) traces.push_back(trace.get());
  };
  add(found.target_trace);
  for (const exploration::DataRace& race : found.races) {
    add(race.trace);
    usage.raced.insert(race.trace->accesses[race.first].variable);
  }
  if (found.hang) add(found.hang->trace);
  for (const exploration::Fault& fault : found.faults) add(fault.trace);
  if (!traces.empty()) usage_spots(*found.workload, *traces.front(), usage);
  for (const Trace* trace : traces) {
    for (const exploration::TracedAccess& access : trace->accesses) {
      if (access.variable != nullptr) usage.variables[access.operation.instruction].insert(access.variable);
      if (access.failed_poll) usage.failed_polls.insert(access.operation.instruction);
    }
  }
  return usage;
}

}  // namespace dogcat::repair
