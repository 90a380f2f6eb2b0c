// trace.hpp: one execution of a workload, kept to show the user.
#pragma once

#include <string>
#include <vector>

#include "litmus/ir/operation.hpp"
#include "litmus/ir/workload.hpp"

namespace dogcat::exploration {

struct LanePosition {
  int lane = 0;
  const Instruction* instruction = nullptr;
};

// An access of shared or global memory, or a fence.
struct TracedAccess {
  int lane = 0;
  Operation operation;
  const Variable* variable = nullptr;  // null for a fence
  int offset = 0;
  int block = -1;  // whose shared memory
  Value read = 0;
  std::optional<Value> written;
  int source = -1;           // the access that it read from; negative for the initial value, or for several
  bool failed_poll = false;  // it stands for any number of a spin's rounds

  // "sums[2]", "flag" or "tile+12".
  [[nodiscard]] std::string place() const;
};

// Threads that met at a barrier or a warp's instruction.
struct TracedMeeting {
  struct Member {
    LanePosition position;
    int arrived = 0;  // how many accesses the trace had by then
    int left = -1;    // likewise; negative if it only arrived
  };
  std::vector<Member> members;
  bool orders_memory = false;
};

// Accesses stand in an order that each thread's own agrees with. A read may take its value from a later write only in
// load buffering.
struct Trace {
  std::vector<TracedAccess> accesses;
  std::vector<TracedMeeting> meetings;
};

}  // namespace dogcat::exploration
