// thread_code.hpp: one thread of a test beside the machine instructions that were made from it.
#pragma once

#include <string>
#include <vector>

#include "kernels/audit/listing.hpp"
#include "kernels/emit/barriers.hpp"
#include "litmus/ir/test.hpp"

namespace dogcat::audit {

// A kernel's control flow, cut down to one run of the test. A loop is the harness's if it holds a harness access.
struct Kernel {
  explicit Kernel(Listing listing);

  std::vector<MachineInstruction> instructions;
  std::vector<NodeSet> test_loops;
  Graph one_run;   // with the test's loops only
  Graph forwards;  // with no loops
};

struct ThreadCode {
  ThreadCode(const Test& whole, int index, const BarrierMap& barriers, const Kernel& compiled);

  // "P1's `ld.weak r0, x`"
  [[nodiscard]] std::string name(int index) const;
  [[nodiscard]] bool is_event(int index) const;  // an access, or a barrier that another thread shares

  const Test& test;
  int thread;
  std::vector<bool> dead;
  std::vector<Instruction> code;  // with a pause for each dead access or fence
  Graph flow;
  std::vector<int> events;  // those that can be reached, in the order written
  const Kernel& kernel;
  // For each event, its machine instructions. Unrolling, peeling and split accesses make several.
  std::vector<std::vector<int>> copies;
};

struct Remarks {
  std::vector<std::string> changes;  // each defeats the test
  std::vector<std::string> notes;
};

// The checks. Each adds what it finds.
void check_accesses(const ThreadCode& thread, Remarks& remarks);
void check_order(const ThreadCode& thread, Remarks& remarks);
void check_loops(const ThreadCode& thread, Remarks& remarks);
void check_waits(const ThreadCode& thread, Remarks& remarks);
void check_fences(const ThreadCode& thread, Remarks& remarks);

[[nodiscard]] Reach reach_of(Scope scope);

}  // namespace dogcat::audit
