#include "harness/cpu/barriers.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "litmus/support/error.hpp"

namespace dogcat::cpu {
namespace {

using BarrierKey = std::tuple<int, int, int>;  // GPU, block, instance

struct Barrier {
  int counter = 0;  // a location
  std::vector<Operand> operands;
  std::set<std::size_t> threads;
};

BarrierKey key_of(const Thread& thread, const Instruction& barrier) {
  return {thread.placement.gpu, thread.placement.cta, barrier.barrier};
}

// Whether no jump can skip or repeat the instruction.
bool runs_once(const std::vector<Instruction>& code, std::size_t index) {
  std::map<std::string, bool> label_is_before;
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (code[i].opcode == Opcode::label) label_is_before[code[i].label] = i < index;
  }
  for (std::size_t i = 0; i < code.size(); ++i) {
    const bool jumps = code[i].opcode == Opcode::jump || code[i].opcode == Opcode::branch;
    if (jumps && label_is_before[code[i].label] != (i < index)) return false;
  }
  return true;
}

std::map<BarrierKey, Barrier> find_barriers(const Test& test) {
  std::map<BarrierKey, Barrier> barriers;
  for (std::size_t t = 0; t < test.threads.size(); ++t) {
    const Thread& thread = test.threads[t];
    for (std::size_t i = 0; i < thread.code.size(); ++i) {
      const Instruction& instruction = thread.code[i];
      if (!instruction.is_barrier()) continue;
      const std::vector<Operand>& operands = instruction.operands;
      const Barrier fresh{.counter = static_cast<int>(test.locations.size() + barriers.size()), .operands = operands};
      Barrier& barrier = barriers.try_emplace(key_of(thread, instruction), fresh).first->second;
      if (operands.size() > 1) throw Unsupported{"host threads cannot run a barrier with a quorum"};
      if (operands != barrier.operands || (!operands.empty() && operands[0].is_register())) {
        throw Unsupported{"host threads cannot run a barrier whose id varies"};
      }
      if (!runs_once(thread.code, i) || !barrier.threads.insert(t).second) {
        throw Unsupported{"host threads cannot run a barrier that is skipped or repeated"};
      }
    }
  }
  return barriers;
}

void append_barrier(Thread& thread, const Barrier& barrier, bool waits) {
  const Address counter{.location = barrier.counter};
  thread.code.push_back(
      {.opcode = Opcode::reduction, .order = Order::release, .address = counter, .operands = {{.constant = 1}}});
  if (!waits) return;

  const int arrivals = static_cast<int>(thread.registers.size());
  thread.registers.emplace_back();
  const std::string label = "barrier " + std::to_string(barrier.counter);  // no test's label has a space
  thread.code.push_back({.opcode = Opcode::label, .label = label});
  thread.code.push_back({.opcode = Opcode::load, .order = Order::acquire, .address = counter, .results = {arrivals}});
  thread.code.push_back({.opcode = Opcode::branch,
                         .relation = Relation::ne,
                         .operands = {{.reg = arrivals}, {.constant = barrier.threads.size()}},
                         .label = label});
}

}  // namespace

Test lower_barriers(const Test& test) {
  const std::map<BarrierKey, Barrier> barriers = find_barriers(test);
  Test lowered = test;
  lowered.locations.resize(test.locations.size() + barriers.size());
  for (Thread& thread : lowered.threads) {
    std::vector<Instruction> code;
    code.swap(thread.code);
    for (const Instruction& instruction : code) {
      if (instruction.is_barrier()) {
        append_barrier(thread, barriers.at(key_of(thread, instruction)), instruction.opcode == Opcode::barrier_sync);
      } else {
        thread.code.push_back(instruction);
      }
    }
  }
  return lowered;
}

}  // namespace dogcat::cpu
