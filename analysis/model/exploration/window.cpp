#include "analysis/model/exploration/window.hpp"

#include <algorithm>

#include "analysis/model/axioms/orders.hpp"

namespace dogcat::exploration {

Window::Window(Run& run, const History& history, const Moment* reader) : run_{run}, history_{history} {
  int read = static_cast<int>(history.reads.size());
  for (first_write_ = history.last();; --first_write_) {
    for (; read > 0 && history.reads[read - 1] > history.writes[first_write_]; --read) {
      const Record& record = run.log[history.reads[read - 1]];
      if (record.source >= 0 || record.torn_sources >= 0) accesses_.push_back(&record);
    }
    const Record& write = run.write(history, first_write_);
    if (write.operation == nullptr) break;
    run.budget.spend(1 + (write.dominates ? std::ssize(accesses_) / 4 : 0));
    const auto follows_it = [&](const Record* later) { return run.precedes(write, later->moment); };
    if (write.dominates && !write.in_final_spin && run.promises.empty() &&
        (reader == nullptr || run.precedes(write, *reader)) && std::ranges::all_of(accesses_, follows_it)) {
      break;
    }
    accesses_.push_back(&write);
  }
  std::ranges::reverse(accesses_);
}

bool Window::fits() const { return std::ssize(accesses_) + 2 < model::max_events; }

bool Window::allows_read(const Record& read, std::span<const int> sources) const {
  return is_consistent(&read, sources, {}, {});
}

bool Window::allows(std::span<const FinalWrite> finals, const ExtraOrder& extra) const {
  return is_consistent(nullptr, {}, finals, extra);
}

bool Window::is_consistent(const Record* added, std::span<const int> added_sources, std::span<const FinalWrite> finals,
                           const ExtraOrder& extra) const {
  std::vector<const Record*> records{nullptr};
  records.insert(records.end(), accesses_.begin(), accesses_.end());
  if (added != nullptr) records.push_back(added);
  const int size = static_cast<int>(records.size());
  run_.budget.spend(40 + size * size);

  std::vector<model::PlacedOperation> operations(size);
  model::Execution execution{.events = std::vector<model::Event>(size)};
  std::vector<int> event_of_write(history_.writes.size() + 1, model::initial_write);
  model::EventSet spins;
  for (int event = 1; event < size; ++event) {
    const Record& record = *records[event];
    operations[event] = {*record.operation, record.lane()};
    operations[event].proxy = Proxy::generic;
    operations[event].end_cell = 1;
    execution.events[event].operation = &operations[event];
    execution.all.add(event);
    if (record.in_final_spin) spins.add(event);
    if (!record.wrote()) continue;
    execution.writes.add(event);
    event_of_write[record.index] = event;
  }
  for (const int event : execution.all) {
    const Record& record = *records[event];
    model::Event& relations = execution.events[event];
    relations.overlapping = execution.all.without(event);
    for (const int other : relations.overlapping) {
      const Record& earlier = *records[other];
      if (run_.morally_strong(earlier, record)) relations.morally_strong.add(other);
      if (!run_.precedes(earlier, record.moment) && !(extra && extra(earlier, record))) continue;
      relations.preceding.add(other);
      if (earlier.lane() == record.lane() && earlier.completion < 0 && record.completion < 0)
        relations.program_order.add(other);
    }
    std::span<const int> sources{&record.source, record.source >= 0 ? 1U : 0U};
    if (record.torn_sources >= 0) sources = run_.torn_sources[record.torn_sources];
    for (const int source : &record == added ? added_sources : sources) {
      execution.reads_from.push_back({.read = event, .write = event_of_write[source]});
    }
  }
  std::vector<model::LastWrite> last;
  for (const FinalWrite& final : finals) {
    if (final.history != &history_) continue;
    if (final.index < first_write_) return false;
    last.push_back({.write = event_of_write[final.index], .excused = spins});
  }
  const model::Causality causality{execution};
  return model::CoherenceSearch{{execution, causality, execution.all}, run_.budget, last}.find_order().has_value();
}

Floor floor_at(const Run& run, const History& history, const Moment& now) {
  Floor floor{.index = history.last()};
  while (!run.precedes(run.write(history, floor.index), now)) --floor.index;
  int by_varied_reads = floor.index;
  run.budget.spend(1 + (history.last() - floor.index) / 4);
  int seen = 0;
  for (auto id = history.reads.rbegin(); id != history.reads.rend(); ++id) {
    const int known = history.state.fixed_updates != 0 ? seen : by_varied_reads;
    if (known == history.last() || *id < history.writes[known + 1]) break;
    run.budget.spend(1);
    const Record& read = run.log[*id];
    if (read.source <= known || !run.precedes(read, now) || !run.observes_source(read)) continue;
    floor.index = std::max(floor.index, read.source);
    if (read.source > by_varied_reads) floor.relies_on |= read.fixed_origin();
    if (read.decision >= 0) by_varied_reads = std::max(by_varied_reads, seen = read.source);
  }
  floor.by_varied_reads = seen;
  if (by_varied_reads == floor.index) floor.relies_on = 0;
  return floor;
}

}  // namespace dogcat::exploration
