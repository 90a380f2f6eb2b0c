#include "kernels/emit/barriers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "kernels/emit/runnable.hpp"
#include "litmus/ir/any_instruction.hpp"
#include "litmus/ir/flow_graph.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

constexpr int most_barriers = 15;

using BarrierName = std::tuple<int, int, int, std::optional<Value>>;  // GPU, block, instance, id
// For each participant, the instructions. Its n-th arrival meets the others' n-th.
using BarrierUses = std::map<int, std::vector<int>>;
using NamedBarriers = std::map<BarrierName, BarrierUses>;

bool is_listed(const Instruction& step) { return step.is_barrier() && step.barrier_kind == BarrierKind::listed; }

BarrierName barrier_name(const Thread& thread, const Instruction& barrier) {
  if (thread.placement.host) throw Unsupported{"a host thread has no block barrier"};
  if (barrier.operands.size() > 1) throw Unsupported{"a barrier with a quorum can be checked but not run"};
  std::optional<Value> id;
  for (const Operand& operand : barrier.operands) {
    const auto sets_it = [&](const Instruction& other) { return std::ranges::count(other.results, operand.reg) != 0; };
    if (operand.is_register() && std::ranges::any_of(thread.code, sets_it))
      throw Unsupported{"a barrier whose id is computed at run time can be checked but not run"};
    id = (operand.is_register() ? thread.registers[operand.reg].initial : operand.constant) & all_ones(4);
  }
  return {thread.placement.gpu, thread.placement.cta, barrier.barrier, id};
}

// Those that have at least two participants.
NamedBarriers shared_barriers(const Test& test) {
  NamedBarriers barriers;
  for (int index = 0; index < std::ssize(test.threads); ++index) {
    const Thread& thread = test.threads[index];
    for (int step = 0; step < std::ssize(thread.code); ++step) {
      if (is_listed(thread.code[step])) barriers[barrier_name(thread, thread.code[step])][index].push_back(step);
    }
  }
  std::erase_if(barriers, [](const auto& barrier) { return barrier.second.size() < 2; });
  return barriers;
}

// The hardware counts arrivals, whoever makes them, so a thread that does not wait must not be able to arrive twice.
bool has_fixed_meetings(const Test& test, const BarrierUses& uses) {
  return std::ranges::all_of(uses, [&](const auto& use) {
    const std::vector<Instruction>& code = test.threads[use.first].code;
    const std::vector<int>& steps = use.second;
    const FlowGraph graph{code};
    return steps.size() == uses.begin()->second.size() && std::ranges::all_of(steps, [&](int step) {
             return graph.runs_once(step) && (steps.size() == 1 || code[step].opcode == Opcode::barrier_sync);
           });
  });
}

// Lets every thread run until it waits, for as long as any can move. The meetings must be fixed.
bool deadlocks(const Test& test, const NamedBarriers& barriers) {
  std::vector<int> at(test.threads.size(), 0);
  const auto must_wait = [&](int thread) {
    const Instruction& step = test.threads[thread].code[at[thread]];
    if (step.opcode != Opcode::barrier_sync) return false;
    const auto barrier = barriers.find(barrier_name(test.threads[thread], step));
    if (barrier == barriers.end()) return false;
    const std::vector<int>& own = barrier->second.at(thread);
    const auto meeting = std::ranges::find(own, at[thread]) - own.begin();
    return std::ranges::any_of(barrier->second, [&](const auto& use) { return at[use.first] < use.second[meeting]; });
  };
  bool waiting = false;
  for (bool moved = true; moved;) {
    moved = waiting = false;
    for (int thread = 0; thread < std::ssize(test.threads); ++thread) {
      const auto length = std::ssize(test.threads[thread].code);
      for (; at[thread] < length && !must_wait(thread); moved = true) ++at[thread];
      waiting |= at[thread] < length;
    }
  }
  return waiting;
}

// The hardware's barriers count whole warps.
bool has_threads_in_one_warp(const Test& test) {
  std::set<std::pair<int, int>> warps;
  return std::ranges::any_of(test.threads, [&](const Thread& thread) {
    return thread.placement.warp && !warps.emplace(thread.placement.cta, *thread.placement.warp).second;
  });
}

std::optional<BarrierMap> hardware_barriers(const Test& test) {
  const NamedBarriers barriers = shared_barriers(test);
  BarrierMap map;
  std::map<int, int> used_in_block;
  for (const auto& [name, uses] : barriers) {
    const int id = ++used_in_block[std::get<1>(name)];
    if (id > most_barriers || has_threads_in_one_warp(test) || !has_fixed_meetings(test, uses)) return std::nullopt;
    for (const auto& [thread, steps] : uses) {
      for (const int step : steps) map[{thread, step}] = {id, static_cast<int>(uses.size())};
    }
  }
  return deadlocks(test, barriers) ? std::nullopt : std::optional{map};
}

class BarrierFlags {
 public:
  explicit BarrierFlags(const Test& test) : test_{test}, barriers_{shared_barriers(test)} {
    for (const auto& [name, uses] : barriers_) {
      for (const auto& use : uses) elements_.try_emplace({name, use.first}, static_cast<int>(elements_.size()));
    }
  }

  [[nodiscard]] Test rewrite() const {
    Test rewritten = test_;
    const int count = static_cast<int>(elements_.size());
    if (count > 0)
      rewritten.locations.push_back({.name = "arrivals", .count = count, .initial = std::vector<Value>(count)});
    for (int index = 0; index < std::ssize(test_.threads); ++index) {
      Thread& thread = rewritten.threads[index];
      thread.code.clear();
      std::map<BarrierName, int> arrivals;  // a register for each
      for (const Instruction& step : test_.threads[index].code) {
        if (!is_listed(step)) {
          thread.code.push_back(step);
          continue;
        }
        const BarrierName name = barrier_name(test_.threads[index], step);
        if (!barriers_.contains(name)) continue;
        if (!arrivals.contains(name)) arrivals[name] = new_register(thread);
        append_meeting(thread, index, step, name, arrivals[name]);
      }
    }
    return rewritten;
  }

 private:
  static int new_register(Thread& thread) {
    thread.registers.push_back({.name = fmt::format("arrivals{}", thread.registers.size())});
    return static_cast<int>(thread.registers.size()) - 1;
  }

  // No test's label has a space.
  static std::string new_label(const Thread& thread) { return fmt::format("barrier {}", thread.code.size()); }

  [[nodiscard]] Instruction access(Opcode opcode, Order order, const BarrierName& name, int thread) const {
    const Address flag{static_cast<int>(test_.locations.size()), Type{}.bytes * elements_.at({name, thread})};
    return {.opcode = opcode, .order = order, .scope = Scope::cta, .address = flag};
  }

  void append_meeting(Thread& thread, int index, const Instruction& barrier, const BarrierName& name, int count) const {
    std::vector<Instruction>& code = thread.code;
    const std::string skip = new_label(thread);
    if (barrier.guard)
      code.push_back(
          {.opcode = Opcode::jump, .label = skip, .guard = Guard{barrier.guard->reg, !barrier.guard->negated}});
    code.push_back({.opcode = Opcode::compute, .results = {count}, .operands = {{.reg = count}, {.constant = 1}}});
    code.emplace_back(access(Opcode::store, Order::release, name, index)).operands = {{.reg = count}};
    for (const auto& other : barriers_.at(name)) {
      if (other.first == index || barrier.opcode == Opcode::barrier_arrive) continue;
      const int seen = new_register(thread);
      const std::string again = new_label(thread);
      code.push_back({.opcode = Opcode::label, .label = again});
      code.emplace_back(access(Opcode::load, Order::acquire, name, other.first)).results = {seen};
      code.push_back({.opcode = Opcode::branch,
                      .relation = Relation::lt,
                      .operands = {{.reg = seen}, {.reg = count}},
                      .label = again});
    }
    if (barrier.guard) code.push_back({.opcode = Opcode::label, .label = skip});
  }

  const Test& test_;
  NamedBarriers barriers_;
  std::map<std::pair<BarrierName, int>, int> elements_;  // of the new location, by barrier and participant
};

}  // namespace

PlayedTest plan_barriers(const Test& test) {
  require_runnable_instructions(test);
  if (std::optional<BarrierMap> map = hardware_barriers(test)) return {test, std::move(*map)};
  return {with_barriers_as_flags(test), {}, static_cast<int>(test.locations.size())};
}

Test with_barriers_as_flags(const Test& test) { return BarrierFlags{test}.rewrite(); }

bool whole_blocks_meet(const Test& test) {
  const auto is_counted = [](const Instruction& step) {
    return step.is_barrier() && step.barrier_kind == BarrierKind::block;
  };
  const NamedBarriers barriers = shared_barriers(test);
  if (!barriers.empty() && any_instruction(test, is_counted)) return false;
  for (const Thread& thread : test.threads) {
    const auto neighbours = std::ranges::count_if(test.threads, [&](const Thread& other) {
      return !other.placement.host && reaches(Scope::cta, thread.placement, other.placement);
    });
    for (const Instruction& step : thread.code) {
      if (!is_listed(step) || neighbours == 1) continue;
      const auto barrier = barriers.find(barrier_name(thread, step));
      if (step.opcode != Opcode::barrier_sync || barrier == barriers.end() || std::ssize(barrier->second) != neighbours)
        return false;
    }
  }
  return true;
}

}  // namespace dogcat
