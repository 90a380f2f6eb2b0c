#include "analysis/model/axioms/axioms.hpp"

namespace dogcat::model {
namespace {

// Bron and Kerbosch's search for maximal cliques, with a pivot.
void find_strong_groups(const Execution& execution, EventSet group, EventSet candidates, EventSet tried,
                        std::vector<EventSet>& groups) {
  if (candidates.none()) {
    if (tried.none() && group.count() > 1) groups.push_back(group);
    return;
  }
  for (const int event : candidates - execution.events[candidates.first()].morally_strong) {
    const EventSet neighbours = execution.events[event].morally_strong;
    find_strong_groups(execution, group | EventSet::of(event), candidates & neighbours, tried & neighbours, groups);
    candidates = candidates.without(event);
    tried.add(event);
  }
}

// From-read (§8.9.7): the writes among `candidates` that follow a read's source in coherence order.
EventSet overwriters(const RegionView& view, const Precedence& co, const ReadsFrom& edge, EventSet candidates) {
  EventSet later;
  for (const int write : (candidates & view.writes).without(edge.read)) {
    if (co.has(edge.write, write) && view.execution.operation(write).covers(edge.cell)) later.add(write);
  }
  return later;
}

EventSet accesses_of(const Execution& execution, int region) {
  EventSet accesses;
  for (const int event : execution.all - execution.fences) {
    if (execution.program->region_of(execution.operation(event)) == region) accesses.add(event);
  }
  return accesses;
}

}  // namespace

RegionView::RegionView(const Execution& whole, const Causality& relations, int region)
    : RegionView{whole, relations, accesses_of(whole, region)} {}

RegionView::RegionView(const Execution& whole, const Causality& relations, EventSet members)
    : execution{whole}, causality{relations}, accesses{members} {
  writes = accesses & whole.writes;
  for (const ReadsFrom& edge : whole.reads_from) {
    if (accesses.has(edge.read)) reads_from.push_back(edge);
  }
  find_strong_groups(whole, {}, accesses, {}, strong_groups);
}

// "Coherence": overlapping writes in causality order are in coherence order, in the same direction.
Precedence least_coherence_order(const RegionView& view) {
  Precedence co{view.execution.size()};
  for (const int write : view.writes) {
    const EventSet earlier = view.causality.order().before(write) & view.writes;
    co.add_transitively(earlier | EventSet::of(initial_write), write, view.writes);
  }
  return co;
}

Finding coherence(const RegionView& view, const Precedence& co) {
  for (const int write : view.writes) {
    if (co.has(write, write)) return Violation{.rule = Rule::coherence, .write = write};
  }
  return std::nullopt;
}

// "Fence-SC": morally strong `fence.sc` in causality order are in Fence-SC order, in the same direction. Such a pair
// already synchronizes, so only the others need a choice. Neighbours come first, as they fail soonest.
std::optional<std::pair<int, int>> fence_sc(const Execution& execution, const Causality& causality) {
  EventSet earlier;
  std::optional<std::pair<int, int>> nearest;
  for (const int fence : execution.fences) {
    if (execution.operation(fence).order != Order::sc) continue;
    for (const int other : earlier& execution.events[fence].morally_strong) {
      if (causality.base().relates(fence, other)) continue;
      if (!nearest || fence - other < nearest->second - nearest->first) nearest = {other, fence};
    }
    earlier.add(fence);
  }
  return nearest;
}

// "Atomicity": a read takes no bytes from before a morally strong write that it takes bytes from, and no morally
// strong write comes between an atomic and its source.
Finding atomicity(const RegionView& view, const Precedence& co) {
  for (const ReadsFrom& edge : view.reads_from) {
    const EventSet strong = view.execution.events[edge.read].morally_strong;
    if (view.writes.has(edge.read)) {
      const EventSet between = overwriters(view, co, edge, strong & co.before(edge.read));
      if (between.any()) return Violation{Rule::atomic_update, edge.read, edge.write, between.first()};
    }
    if (!strong.has(edge.write)) continue;
    for (const ReadsFrom& second : view.reads_from) {
      if (second.read == edge.read && co.has(second.write, edge.write)) {
        return Violation{Rule::single_copy, edge.read, edge.write, second.write};
      }
    }
  }
  return std::nullopt;
}

Precedence program_and_communication_order(const RegionView& view, const Precedence& co) {
  Precedence order = co;
  for (const int event : view.accesses) order.add(view.execution.events[event].program_order, event);
  for (const ReadsFrom& edge : view.reads_from) {
    order.add(EventSet::of(edge.write), edge.read);
    for (const int write : overwriters(view, co, edge, view.writes)) order.add(EventSet::of(edge.read), write);
  }
  return order;
}

// "Sequential Consistency Per Location": among pairwise morally strong accesses, program order and communication
// order form no cycle.
Finding sc_per_location(const RegionView& view, const Precedence& co) {
  if (view.strong_groups.empty()) return std::nullopt;
  const Precedence order = program_and_communication_order(view, co);
  for (const EventSet group : view.strong_groups) {
    const EventSet cycle = order.cyclic_part(group);
    if (cycle.any()) return Violation{.rule = Rule::sc_per_location, .cycle = cycle};
  }
  return std::nullopt;
}

// "Causality": a read reads neither from a write that it precedes, nor from before a write that precedes it.
Finding causality(const RegionView& view, const Precedence& co) {
  const Precedence& order = view.causality.order();
  for (const ReadsFrom& edge : view.reads_from) {
    // What observes an atomic observes its write, which puts nothing after its read.
    if (view.causality.base().has(edge.read, edge.write) && view.causality.proxy_preserves(edge.read, edge.write)) {
      return Violation{Rule::reads_the_future, edge.read, edge.write};
    }
    const EventSet hiding = overwriters(view, co, edge, order.before(edge.read)).without(edge.write);
    if (hiding.any()) return Violation{Rule::reads_overwritten, edge.read, edge.write, hiding.first()};
  }
  return std::nullopt;
}

}  // namespace dogcat::model
