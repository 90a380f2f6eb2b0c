// timeline.hpp: a trace, thread by thread.
#pragma once

#include <vector>

#include "analysis/model/exploration/trace.hpp"

namespace dogcat::diagnose {

// An access or a fence; or a thread's coming to a meeting, or leaving it.
struct Step {
  exploration::LanePosition at;
  int access = -1;
  int meeting = -1;
  bool leaves = false;
  int time = 0;  // how many accesses the trace had before it
};

class Timeline {
 public:
  Timeline(const exploration::Trace& whole, int lanes);

  // A lane's steps are those from begin() up to end(), in program order.
  [[nodiscard]] int begin(int lane) const { return starts_[lane]; }
  [[nodiscard]] int end(int lane) const { return starts_[lane + 1]; }
  // Null for a meeting.
  [[nodiscard]] const exploration::TracedAccess* access_at(int step) const {
    return steps[step].access < 0 ? nullptr : &trace.accesses[steps[step].access];
  }

  const exploration::Trace& trace;
  std::vector<Step> steps;
  std::vector<int> step_of;               // by access
  std::vector<std::vector<int>> readers;  // by access: the accesses that read from it
  std::vector<int> phase_end;  // by access: the one that ends the phase of an mbarrier that it counts towards, or -1
  std::vector<std::vector<int>> meeting_steps;  // by meeting

 private:
  std::vector<int> starts_;
};

[[nodiscard]] inline bool same_place(const exploration::TracedAccess& one, const exploration::TracedAccess& other) {
  return one.variable == other.variable && one.block == other.block && one.offset == other.offset;
}

}  // namespace dogcat::diagnose
