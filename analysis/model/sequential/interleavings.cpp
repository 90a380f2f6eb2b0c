#include "analysis/model/sequential/interleavings.hpp"

#include <unordered_map>
#include <utility>

#include "analysis/model/sequential/machine.hpp"
#include "analysis/model/sequential/state_graph.hpp"

namespace dogcat::model {
namespace {

class Interleaver {
 public:
  Interleaver(const Program& program, Budget budget, Calculator& calculator, WrittenValues& written)
      : program_{program}, budget_{budget}, machine_{program, calculator, written} {}

  Interleavings run() && {
    try {
      number(machine_.start());
      for (std::size_t state = 0; state < states_.size(); ++state) expand(state);
    } catch (const OutOfBudget&) {
      result_.complete = false;
    }
    if (program_.has_loops) {
      if (const auto state = find_fair_cycle(graph_)) result_.stuck = unfinished(*states_[*state]);
    }
    return std::move(result_);
  }

 private:
  int number(MachineState state) {
    budget_.spend(12 + std::ssize(state) / 16);
    const auto [entry, is_new] = numbers_.try_emplace(std::move(state), states_.size());
    if (is_new) {
      states_.push_back(&entry->first);
      if (program_.has_loops) graph_.states.emplace_back();
      budget_.spend(48 + std::ssize(entry->first) / 2);
    }
    return entry->second;
  }

  [[nodiscard]] std::vector<int> unfinished(const MachineState& state) const {
    std::vector<int> sites;
    for (int thread = 0; thread < program_.threads(); ++thread) {
      if (!machine_.has_finished(state, thread)) sites.push_back(Machine::site_of(state, thread));
    }
    return sites;
  }

  // Whether no other thread can ever tell when this one took its next step.
  [[nodiscard]] bool is_independent(const MachineState& state, int thread) const {
    const ProgramPoint& site = program_.sites[Machine::site_of(state, thread)];
    if (site.instruction == nullptr) return false;
    if (site.instruction->is_barrier()) return true;
    std::uint64_t conflicts = 0;
    for (int other = 0; other < program_.threads(); ++other) {
      const ProgramPoint& there = program_.sites[Machine::site_of(state, other)];
      if (other != thread) conflicts |= site.instruction->writes() ? there.later_accesses : there.later_writes;
    }
    return (conflicts & regions_of(program_, site)) == 0;
  }

  // Such a step may as well come first. Not so with loops, where it could starve the others.
  bool take_independent_step(const MachineState& state) {
    for (int thread = 0; thread < program_.threads() && !program_.has_loops; ++thread) {
      next_.clear();
      if (!is_independent(state, thread) || !machine_.step(state, thread, next_) || next_.empty()) continue;
      for (MachineState& after : next_) number(std::move(after));
      return true;
    }
    return false;
  }

  void expand(std::size_t index) {
    const MachineState& state = *states_[index];
    if (take_independent_step(state)) return;
    StateGraph::State node;
    for (int thread = 0; thread < program_.threads(); ++thread) {
      next_.clear();
      if (machine_.step(state, thread, next_)) node.able |= thread_bit(thread);
      for (MachineState& after : next_) {
        const int to = number(std::move(after));
        if (program_.has_loops) node.edges.push_back({to, thread});
      }
    }
    if (node.able == 0) {
      std::vector<int> waiting = unfinished(state);
      if (waiting.empty()) result_.outcomes.insert(machine_.outcome_of(state));
      if (!waiting.empty()) result_.stuck = std::move(waiting);
    }
    if (program_.has_loops) graph_.states[index] = std::move(node);
  }

  const Program& program_;
  Budget budget_;
  Machine machine_;
  std::unordered_map<MachineState, int> numbers_;
  std::vector<const MachineState*> states_;
  std::vector<MachineState> next_;
  StateGraph graph_;
  Interleavings result_;
};

}  // namespace

Interleavings interleave(const Program& program, Budget budget, Calculator& calculator, WrittenValues& written) {
  return Interleaver{program, budget, calculator, written}.run();
}

}  // namespace dogcat::model
