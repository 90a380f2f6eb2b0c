#include "analysis/explain/listing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/explain/diagram.hpp"
#include "litmus/support/text.hpp"
#include "litmus/syntax/printer.hpp"

namespace dogcat::model {
namespace {

// No write is taken while the value that it would replace is still wanted. So the events taken fix all that matters of
// memory, and no set of them need be tried twice.
class TurnSearch {
 public:
  TurnSearch(const Scenario& scenario, Budget& budget)
      : scenario_{scenario}, execution_{scenario.execution}, budget_{budget} {}

  std::optional<std::vector<int>> run() && {
    return extend(EventSet::of(initial_write)) ? std::optional{std::move(turns_)} : std::nullopt;
  }

 private:
  [[nodiscard]] bool can_take(EventSet taken, int event) const {
    if ((execution_.events[event].preceding - taken).any()) return false;
    const auto replaces = [&](int write, int cell) {
      return taken.has(write) && execution_.writes.has(event) && execution_.operation(event).covers(cell);
    };
    for (const auto& [read, write, cell] : execution_.reads_from) {
      if (read == event ? !taken.has(write) : !taken.has(read) && replaces(write, cell)) return false;
    }
    return std::none_of(scenario_.last_writes.begin(), scenario_.last_writes.end(),
                        [&](const LastWrite& last) { return replaces(last.write, last.cell); });
  }

  // A thread keeps its turn for as long as it can.
  bool extend(EventSet taken) {
    if ((execution_.all - taken).none()) return true;
    if (!tried_.insert(taken).second) return false;
    budget_.spend(std::int64_t{execution_.size()} * execution_.size());
    const int threads = execution_.program->threads();
    const int current = turns_.empty() ? 0 : execution_.operation(turns_.back()).thread;
    for (int step = 0; step < threads; ++step) {
      for (const int event : execution_.all - taken) {
        if (execution_.operation(event).thread != (current + step) % threads || !can_take(taken, event)) continue;
        turns_.push_back(event);
        if (extend(taken | EventSet::of(event))) return true;
        turns_.pop_back();
      }
    }
    return false;
  }

  const Scenario& scenario_;
  const Execution& execution_;
  Budget& budget_;
  std::vector<int> turns_;
  std::set<EventSet> tried_;
};

class Lister {
 public:
  explicit Lister(const Scenario& scenario)
      : scenario_{scenario}, execution_{scenario.execution}, pending_{scenario.arrivals} {}

  // Those arrivals of a thread that no unlisted event of its own comes before.
  void list_arrivals(int thread) {
    for (auto next = next_arrival(thread); next != pending_.end(); next = next_arrival(thread)) list(next);
  }

  // Likewise of all threads, but none goes on past a barrier that has not opened.
  void list_arrivals_in_turn() {
    for (bool moved = true; moved;) {
      moved = false;
      for (int thread = 0; thread < execution_.program->threads(); ++thread) {
        const auto next = next_arrival(thread);
        if (next == pending_.end() || is_waiting(thread)) continue;
        list(next);
        moved = true;
      }
    }
  }

  void list(int event) {
    const bool reads = execution_.instruction(event).reads();
    text_ += fmt::format("  P{}  {}{}\n", execution_.operation(event).thread, print_event(execution_, event),
                         reads ? "    (reads " + describe_sources(execution_, event) + ")" : "");
    listed_.add(event);
  }

  std::string finish() && {
    for (const LastWrite& last : scenario_.last_writes) {
      if (last.write == initial_write) continue;
      text_ += fmt::format("  at the end, {} remains\n", name_event(execution_, last.write));
    }
    return std::move(text_);
  }

 private:
  using Pending = std::vector<Arrival>::iterator;

  [[nodiscard]] const ProgramPoint& site_of(const Arrival& arrival) const {
    return execution_.program->sites[arrival.site];
  }

  Pending next_arrival(int thread) {
    const auto next = std::find_if(pending_.begin(), pending_.end(),
                                   [&](const Arrival& arrival) { return site_of(arrival).thread == thread; });
    return next != pending_.end() && (next->after - listed_).none() ? next : pending_.end();
  }

  [[nodiscard]] bool is_waiting(int thread) const {
    const auto last = waits_at_.find(thread);
    return last != waits_at_.end() && std::any_of(pending_.begin(), pending_.end(), [&](const Arrival& arrival) {
             return arrival.meeting == last->second &&
                    (scenario_.meetings[arrival.meeting].members & thread_bit(site_of(arrival).thread)) != 0;
           });
  }

  void list(Pending arrival) {
    const ProgramPoint& site = site_of(*arrival);
    std::vector<std::string> others;
    for (const Arrival& other : scenario_.arrivals) {
      const int thread = site_of(other).thread;
      if (other.meeting == arrival->meeting && thread != site.thread) others.push_back(fmt::format("P{}", thread));
    }
    text_ += fmt::format("  P{}  {}    ({}{})\n", site.thread,
                         print_instruction(execution_.program->test, site.thread, *site.instruction),
                         others.empty() ? "meets nobody" : "meets ", join(others, ", "));
    if (site.instruction->opcode == Opcode::barrier_sync) waits_at_[site.thread] = arrival->meeting;
    pending_.erase(arrival);
  }

  const Scenario& scenario_;
  const Execution& execution_;
  std::vector<Arrival> pending_;
  std::map<int, int> waits_at_;  // for each thread, the last meeting
  EventSet listed_;
  std::string text_;
};

}  // namespace

std::optional<std::vector<int>> find_turns(const Scenario& scenario, Budget& budget) {
  return TurnSearch{scenario, budget}.run();
}

std::string list_in_turns(const Scenario& scenario, const std::vector<int>& turns) {
  Lister lister{scenario};
  lister.list_arrivals_in_turn();
  for (const int event : turns) {
    lister.list(event);
    lister.list_arrivals_in_turn();
  }
  return std::move(lister).finish();
}

std::string list_by_thread(const Scenario& scenario) {
  const Execution& execution = scenario.execution;
  Lister lister{scenario};
  for (int thread = 0; thread < execution.program->threads(); ++thread) {
    lister.list_arrivals(thread);
    for (const int event : execution.all) {
      if (execution.operation(event).thread != thread) continue;
      lister.list(event);
      lister.list_arrivals(thread);
    }
  }
  return std::move(lister).finish();
}

}  // namespace dogcat::model
