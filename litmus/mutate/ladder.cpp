#include "litmus/mutate/ladder.hpp"

namespace dogcat {

bool has_scope(const Instruction& instruction) { return instruction.order >= Order::relaxed; }

bool orders_at_barrier(const Instruction& instruction) {
  using enum AsyncAction;
  const AsyncAction action = instruction.action;
  const bool arrives_in_cluster =
      instruction.opcode == Opcode::barrier_arrive && instruction.barrier_kind == BarrierKind::cluster;
  return instruction.order > Order::relaxed && (arrives_in_cluster || action == arrive || action == arrive_drop ||
                                                action == test_token || action == test_parity);
}

bool awaits_completion(const Instruction& instruction) {
  using enum AsyncAction;
  const AsyncAction action = instruction.action;
  return action == wait || action == wait_all || action == bulk_wait || action == bulk_wait_read ||
         action == wait_for_grids;
}

std::vector<Order> weaker_orders(const Instruction& instruction) {
  if (orders_at_barrier(instruction)) return {Order::relaxed};
  if (!instruction.accesses_memory()) {
    return instruction.order == Order::sc ? std::vector{Order::acq_rel} : std::vector<Order>{};
  }
  switch (instruction.order) {
    case Order::acq_rel:
      if (instruction.opcode == Opcode::reduction) return {Order::release};
      return {Order::acquire, Order::release};
    case Order::acquire:
    case Order::release: return {Order::relaxed};
    case Order::volatile_:
    case Order::mmio:
    case Order::relaxed:
      if (instruction.updates()) return {};
      return {Order::weak};
    case Order::weak:
    case Order::sc: break;
  }
  return {};
}

std::vector<Order> stronger_orders(const Instruction& instruction) {
  std::vector<Order> orders;
  const auto climb = [&](Order order) {
    if (order > (orders.empty() ? instruction.order : orders.back())) orders.push_back(order);
  };
  if (instruction.opcode == Opcode::fence) {
    climb(Order::acq_rel);
    climb(Order::sc);
  }
  if (instruction.accesses_memory() && instruction.order == Order::weak) climb(Order::relaxed);
  if (instruction.opcode == Opcode::store) climb(Order::release);
  if (instruction.opcode == Opcode::load) climb(Order::acquire);
  if (instruction.opcode == Opcode::atomic) climb(releases(instruction.order) ? Order::acq_rel : Order::acquire);
  return orders;
}

std::optional<Scope> narrower_scope(Scope scope, bool clusters) {
  switch (scope) {
    case Scope::sys: return Scope::gpu;
    case Scope::gpu: return clusters ? Scope::cluster : Scope::cta;
    case Scope::cluster: return Scope::cta;
    case Scope::cta: break;
  }
  return std::nullopt;
}

}  // namespace dogcat
