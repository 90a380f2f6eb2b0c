#include "analysis/diagnose/timeline.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

#include "analysis/diagnose/asynchronous.hpp"

namespace dogcat::diagnose {

Timeline::Timeline(const exploration::Trace& whole, int lanes)
    : trace{whole},
      step_of(whole.accesses.size()),
      readers(whole.accesses.size()),
      phase_end(whole.accesses.size(), -1),
      meeting_steps(whole.meetings.size()),
      starts_(lanes + 1) {
  std::map<std::tuple<const Variable*, int, int>, std::vector<int>> changes;
  for (int index = 0; index < std::ssize(trace.accesses); ++index) {
    const exploration::TracedAccess& access = trace.accesses[index];
    steps.push_back({.at = {access.lane, access.operation.instruction}, .access = index, .time = index});
    if (access.source >= 0) readers[access.source].push_back(index);
    if (!access.operation.on_mbarrier) continue;
    std::vector<int>& open = changes[{access.variable, access.block, access.offset}];
    if (is_mbarrier_change(access)) open.push_back(index);
    if (!access.written) continue;
    for (const int change : open) phase_end[change] = access.operation.strong ? index : -1;
    open.clear();
  }
  for (int index = 0; index < std::ssize(trace.meetings); ++index) {
    for (const auto& [at, arrived, left] : trace.meetings[index].members) {
      const bool only_waits =
          at.instruction->barrier_kind == BarrierKind::cluster && at.instruction->opcode == Opcode::barrier_sync;
      if (!only_waits) steps.push_back({.at = at, .meeting = index, .time = arrived});
      if (left >= 0) steps.push_back({.at = at, .meeting = index, .leaves = true, .time = left});
    }
  }
  std::ranges::sort(steps, {}, [](const Step& step) {
    return std::tuple{step.at.lane, step.time, step.access, step.meeting, step.leaves};
  });
  for (int index = 0; index < std::ssize(steps); ++index) {
    const Step& step = steps[index];
    ++starts_[step.at.lane + 1];
    if (step.access >= 0) step_of[step.access] = index;
    if (step.meeting >= 0) meeting_steps[step.meeting].push_back(index);
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
}

}  // namespace dogcat::diagnose
