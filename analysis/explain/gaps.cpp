#include "analysis/explain/gaps.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "litmus/syntax/printer.hpp"

namespace dogcat::model {
namespace {

bool is_ordering(const Link& link) { return link.kind == LinkKind::program_order || link.kind == LinkKind::barrier; }

bool is_overwrite(const Link& link) { return !is_ordering(link) && link.kind != LinkKind::reads_from; }

// The cycles with just one overwrite in them, which release and acquire are enough to rule out.
std::vector<Chain> find_message_cycles(const Execution& execution, const Precedence& steps) {
  Precedence passing{execution.size()};
  for (const int event : execution.all) passing.add(execution.events[event].preceding, event);
  for (const ReadsFrom& edge : execution.reads_from) passing.add(EventSet::of(edge.write), edge.read);
  const EventSet accesses = execution.all - execution.fences;
  std::vector<Chain> cycles;
  for (const int write : execution.writes) {
    for (const int overwritten : (steps.before(write) & accesses) - passing.before(write)) {
      std::vector<int> path = shortest_path(passing, accesses, write, overwritten);
      if (path.empty()) continue;
      path.push_back(write);
      cycles.push_back(chain_along(execution, path));
    }
  }
  return cycles;
}

class GapFinder {
 public:
  GapFinder(const Witness& witness, const Chain& cycle, std::vector<std::string>& gaps)
      : witness_{witness},
        execution_{witness.scenario.execution},
        program_{*execution_.program},
        cycle_{cycle},
        gaps_{gaps} {}

  void run() {
    find_tearing();
    if (find_proxy_gaps()) return;
    if (stays_in_one_location()) {
      for (const Link& link : cycle_) add_why_not_strong(link.from, link.to);
    } else if (std::count_if(cycle_.begin(), cycle_.end(), is_overwrite) > 1) {
      find_fence_sc_gaps();
    } else {
      find_release_acquire_gaps();
    }
  }

 private:
  [[nodiscard]] std::string name(int event) const { return name_event(execution_, event); }

  void add(std::string gap) {
    if (std::find(gaps_.begin(), gaps_.end(), gap) == gaps_.end()) gaps_.push_back(std::move(gap));
  }

  [[nodiscard]] const char* place_of(int thread, int seen_from) const {
    const Placement& there = program_.test.threads[thread].placement;
    const Placement& here = program_.test.threads[seen_from].placement;
    if (there.host != here.host) return there.host ? "on the host" : "on the GPU";
    return there.gpu != here.gpu ? "on another GPU" : "in another block";
  }

  void add_why_not_strong(int one, int other) {
    const int one_thread = execution_.operation(one).thread;
    const int other_thread = execution_.operation(other).thread;
    if (one_thread == other_thread) return;
    for (const auto& [event, from, to] :
         {std::tuple{one, one_thread, other_thread}, {other, other_thread, one_thread}}) {
      const Scope scope = execution_.instruction(event).scope;
      if (!execution_.operation(event).strong) {
        add(fmt::format("{} is weak (a plain access), which promises nothing in a race", name(event)));
      } else if (!program_.reaches(scope, from, to)) {
        add(fmt::format("`.{}` on {} does not reach P{}, which is {}", to_string(scope), name(event), to,
                        place_of(to, from)));
      }
    }
  }

  void add_pieces(int event) {
    const Instruction& instruction = execution_.instruction(event);
    if (instruction.elements == 1) return;
    add(fmt::format("P{}'s `{}` is {} separate accesses, in no set order", execution_.operation(event).thread,
                    print_instruction(program_.test, execution_.operation(event).thread, instruction),
                    instruction.elements));
  }

  void find_tearing() {
    for (const ReadsFrom& one : execution_.reads_from) {
      for (const ReadsFrom& other : execution_.reads_from) {
        const bool same_instruction = &execution_.instruction(one.read) == &execution_.instruction(other.read) &&
                                      !execution_.events[one.read].program_order.has(other.read) &&
                                      !execution_.events[other.read].program_order.has(one.read);
        if (!same_instruction || one.write == initial_write || same_source(one.write, other.write)) continue;
        add_pieces(one.read);
        add_pieces(one.write);
        add_why_not_strong(one.write, one.read);
      }
    }
    for (const LastWrite& one : witness_.scenario.last_writes) {
      for (const LastWrite& other : witness_.scenario.last_writes) {
        if (program_.cells[one.cell].location != program_.cells[other.cell].location || one.write == initial_write ||
            other.write == initial_write || same_source(one.write, other.write)) {
          continue;
        }
        add_pieces(one.write);
        if (one.cell == other.cell) add_why_not_strong(one.write, other.write);
      }
    }
  }

  [[nodiscard]] bool same_source(int write, int other) const {
    return other != initial_write && execution_.operation(write).site == execution_.operation(other).site;
  }

  [[nodiscard]] bool stays_in_one_location() const {
    return std::all_of(cycle_.begin(), cycle_.end(),
                       [&](const Link& link) { return execution_.events[link.from].overlapping.has(link.to); });
  }

  bool find_proxy_gaps() {
    const Causality causality{execution_};
    const std::size_t before = gaps_.size();
    for (const Link& link : cycle_) {
      if (is_ordering(link) || !causality.base().has(link.to, link.from) ||
          causality.proxy_preserves(link.to, link.from)) {
        continue;
      }
      add(
          fmt::format("{} comes before {}, but they go through different proxies or aliases, and the proxy fences "
                      "between them are missing, in the wrong block or in the wrong order",
                      name(link.to), name(link.from)));
    }
    return gaps_.size() > before;
  }

  [[nodiscard]] const Link& neighbour(std::size_t at, int step) const {
    return cycle_[(at + cycle_.size() + step) % cycle_.size()];
  }

  void find_release_acquire_gaps() {
    for (std::size_t at = 0; at < cycle_.size(); ++at) {
      const Link& link = cycle_[at];
      if (link.kind != LinkKind::reads_from) continue;
      add_why_not_strong(link.from, link.to);
      if (!is_ordering(neighbour(at, -1))) continue;
      // Atomics in between pass a release on.
      int last = 0;
      while (neighbour(at, last + 1).kind == LinkKind::reads_from) ++last;
      if (is_ordering(neighbour(at, last + 1))) {
        find_pattern_gaps(neighbour(at, -1).from, link.from, neighbour(at, last).to, neighbour(at, last + 1).to);
      }
    }
  }

  [[nodiscard]] EventSet between(int first, int last) const {
    EventSet events;
    for (const int event : execution_.events[last].preceding) {
      if (execution_.events[event].preceding.has(first)) events.add(event);
    }
    return events;
  }

  // `read` reads from `write`, which was to carry `earlier` over to `later`. A weak access ends no pattern, but the
  // fence beside it is not missing for that.
  void find_pattern_gaps(int earlier, int write, int read, int later) {
    const auto or_fences = [&](EventSet ends, int access, EventSet near) {
      return (execution_.operation(access).strong ? ends : execution_.fences) & near;
    };
    const EventSet heads =
        or_fences(release_heads(execution_, write), write, between(earlier, write) | EventSet::of(write));
    const EventSet tails = or_fences(acquire_tails(execution_, read), read, between(read, later) | EventSet::of(read));
    if (heads.none()) add(fmt::format("{} is not a release, and no releasing fence comes before it", name(write)));
    if (execution_.instruction(read).opcode == Opcode::reduction) {
      add(fmt::format("{} reads nothing, so it cannot acquire; an `atom` can", name(read)));
    } else if (tails.none()) {
      add(fmt::format("{} is not an acquire, and no acquiring fence follows it", name(read)));
    }
    if (heads.any() && tails.any() && !any_strong_pair(heads, tails)) add_why_not_strong(heads.first(), tails.first());
  }

  [[nodiscard]] bool any_strong_pair(EventSet some, EventSet others) const {
    for (const int event : some) {
      if ((execution_.events[event].morally_strong & others).any()) return true;
    }
    return false;
  }

  void find_fence_sc_gaps() {
    std::vector<EventSet> fences_by_link;
    for (const Link& link : cycle_) {
      if (link.kind == LinkKind::reads_from) add_why_not_strong(link.from, link.to);
      if (!is_ordering(link)) continue;
      EventSet fences;
      for (const int fence : between(link.from, link.to) & execution_.fences) {
        if (execution_.instruction(fence).order == Order::sc) fences.add(fence);
      }
      if (fences.none()) {
        add(fmt::format("no fence.sc stands between {} and {}; release and acquire are not enough here",
                        name(link.from), name(link.to)));
        continue;
      }
      for (const EventSet others : fences_by_link) {
        if (!any_strong_pair(others, fences)) add_why_not_strong(others.first(), fences.first());
      }
      fences_by_link.push_back(fences);
    }
  }

  const Witness& witness_;
  const Execution& execution_;
  const Program& program_;
  const Chain& cycle_;
  std::vector<std::string>& gaps_;
};

}  // namespace

std::vector<Chain> find_weak_cycles(const Witness& witness) {
  const Execution& execution = witness.scenario.execution;
  Precedence steps = witness.communication;
  for (const int event : execution.all) steps.add(execution.events[event].preceding, event);
  // In an interleaving, the write that is left at the end follows even those that it races with.
  const std::vector<LastWrite>& last_writes = witness.scenario.last_writes;
  for (const LastWrite& last : last_writes) {
    const auto same_cell = [&](const LastWrite& other) { return other.cell == last.cell; };
    if (std::count_if(last_writes.begin(), last_writes.end(), same_cell) > 1) continue;
    steps.add(execution.writes_to(last.cell).without(last.write), last.write);
  }
  Chain cycle = shortest_cycle(execution, steps, execution.all - execution.fences);
  if (std::count_if(cycle.begin(), cycle.end(), is_overwrite) < 2) return {cycle};
  const std::vector<Chain> cheaper = find_message_cycles(execution, steps);
  return cheaper.empty() ? std::vector<Chain>{cycle} : cheaper;
}

std::vector<std::string> find_gaps(const Witness& witness, const std::vector<Chain>& cycles) {
  std::vector<std::string> gaps;
  for (const Chain& cycle : cycles) GapFinder{witness, cycle, gaps}.run();
  if (!gaps.empty()) return gaps;
  const Execution& execution = witness.scenario.execution;
  const Causality causality{execution};
  for (const int event : execution.all - execution.fences) {
    for (const int other : racing_with(execution, causality, event) & execution.writes) {
      if (!execution.writes.has(event)) continue;
      gaps.push_back(fmt::format("{} and {} race, so threads need not agree on which came first",
                                 name_event(execution, other), name_event(execution, event)));
    }
  }
  return gaps;
}

}  // namespace dogcat::model
