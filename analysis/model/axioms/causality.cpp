#include "analysis/model/axioms/causality.hpp"

namespace dogcat::model {

EventSet release_heads(const Execution& execution, int write) {
  EventSet heads;
  if (!execution.operation(write).strong) return heads;
  const Event& last = execution.events[write];
  const EventSet same_location = last.overlapping & last.morally_strong & execution.writes;
  for (const int event : (last.program_order & (execution.fences | same_location)) | EventSet::of(write)) {
    if (execution.operation(event).releases()) heads.add(event);
  }
  return heads;
}

EventSet acquire_tails(const Execution& execution, int read) {
  EventSet tails;
  const Event& first = execution.events[read];
  if (!first.operation->can_start_acquire()) return tails;
  for (const int event : execution.fences | (first.overlapping & first.morally_strong) | EventSet::of(read)) {
    if ((event == read || execution.events[event].program_order.has(read)) && execution.operation(event).acquires()) {
      tails.add(event);
    }
  }
  return tails;
}

Causality::Causality(const Execution& execution)
    : execution_{&execution}, observation_{execution.size()}, base_{execution.size()} {
  for (const int event : execution.all) base_.add(execution.events[event].preceding, event);
  observe();
  for (const int read : execution.all) {
    for (const int write : observation_.before(read)) synchronize(write, read);
  }
  derive_order();
}

Causality Causality::with_fence_order(int first, int second) const {
  Causality extended = *this;
  extended.synchronizations_.push_back({first, second});
  extended.base_.add_transitively(EventSet::of(first), second, execution_->all);
  extended.derive_order();
  return extended;
}

// §8.9.2: morally strong reads-from, and chains of it. Only an atomic can be in the middle of a chain.
void Causality::observe() {
  for (const auto& [read, write, cell] : execution_->reads_from) {
    if (execution_->morally_strong(read, write)) {
      observation_.add_transitively(EventSet::of(write), read, execution_->all);
    }
  }
}

// §8.9.4: a release pattern synchronizes with an acquire pattern that observes it, if their ends are morally strong.
void Causality::synchronize(int write, int read) {
  if (execution_->events[read].program_order.has(write)) return;
  const EventSet heads = release_heads(*execution_, write);
  if (heads.none()) return;
  for (const int tail : acquire_tails(*execution_, read)) {
    for (const int head : heads & execution_->events[tail].morally_strong) {
      if (base_.has(head, tail)) continue;
      synchronizations_.push_back({head, tail, write, read});
      base_.add_transitively(EventSet::of(head), tail, execution_->all);
    }
  }
}

// §8.9.5: a proxy-preserved step of base causality, with or without an observation before it.
void Causality::derive_order() {
  order_ = Precedence{execution_->size()};
  for (const int to : execution_->all - execution_->fences) {
    for (const int from : base_.before(to) & execution_->events[to].overlapping) {
      if (proxy_preserves(from, to)) order_.add(EventSet::of(from) | observation_.before(from), to);
    }
  }
}

// The fences that bridge the access's proxy to the generic one; a generic access is its own bridge.
EventSet Causality::proxy_fences_for(int access) const {
  const PlacedOperation& operation = execution_->operation(access);
  if (operation.proxy == Proxy::generic) return EventSet::of(access);
  EventSet fences;
  for (const int fence : execution_->fences) {
    const Operation& bridge = execution_->operation(fence);
    if (bridge.kind == OperationKind::proxy_fence && bridge.proxy == operation.proxy &&
        execution_->program->reaches(Scope::cta, operation.thread, execution_->operation(fence).thread)) {
      fences.add(fence);
    }
  }
  return fences;
}

bool Causality::proxy_preserves(int from, int to) const {
  const PlacedOperation& first = execution_->operation(from);
  const PlacedOperation& second = execution_->operation(to);
  const bool same_address = first.virtual_address == second.virtual_address;
  if (same_address && first.proxy == second.proxy &&
      (first.proxy == Proxy::generic || execution_->program->reaches(Scope::cta, first.thread, second.thread))) {
    return true;
  }

  // Follow the write out of its proxy, across the aliases, and into the other proxy.
  EventSet reached;
  for (const int bridge : proxy_fences_for(from)) {
    if (bridge == from || base_.has(from, bridge)) reached.add(bridge);
  }
  if (!same_address) {
    EventSet crossed;
    for (const int fence : execution_->fences) {
      if (execution_->operation(fence).proxy == Proxy::alias && (base_.before(fence) & reached).any()) {
        crossed.add(fence);
      }
    }
    reached = crossed;
  }
  for (const int bridge : proxy_fences_for(to)) {
    if ((bridge == to || base_.has(bridge, to)) && (base_.before(bridge) & reached).any()) return true;
  }
  return false;
}

EventSet racing_with(const Execution& execution, const Causality& causality, int event) {
  EventSet conflicting = execution.events[event].overlapping - execution.events[event].morally_strong;
  if (!execution.writes.has(event)) conflicting = conflicting & execution.writes;
  EventSet racing;
  for (const int other : conflicting) {
    if (other < event && !causality.order().relates(event, other)) racing.add(other);
  }
  return racing;
}

}  // namespace dogcat::model
