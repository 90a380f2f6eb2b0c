// read_use.hpp: what a thread's code does with the value of a read. It tells flags from data, for advice and never for
// a verdict.
#pragma once

#include <optional>
#include <span>

#include "litmus/ir/flow_graph.hpp"

namespace dogcat::diagnose {

struct ReadUse {
  bool is_used = false;
  bool steers = false;  // a branch or a guard depends on it
  bool polls = false;   // a loop waits for it to change
  // The compiler took the read out of its spin, and left this instruction to loop on nothing. Negative if not.
  int emptied_loop = -1;
};

[[nodiscard]] ReadUse use_of_read(std::span<const Instruction> code, const FlowGraph& flow, int read);

// The innermost loop around an instruction, from its head to the jump back.
struct LoopRange {
  int first = 0;
  int last = 0;
};
[[nodiscard]] std::optional<LoopRange> loop_around(const FlowGraph& flow, int node);

}  // namespace dogcat::diagnose
