#include "litmus/mutate/faults.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "litmus/mutate/ladder.hpp"
#include "litmus/mutate/weaken.hpp"
#include "litmus/syntax/printer.hpp"

namespace dogcat {
namespace {

// Each memory is taken at the scopes that tell its users apart.
std::vector<Scope> scopes_for(const Fault& where) {
  if (where.spelling) return {Scope::cta, Scope::gpu, Scope::sys};
  if (where.space == Space::shared) return {Scope::cta, Scope::cluster};
  if (where.space == Space::host) return {Scope::sys};
  return {every_scope.begin(), every_scope.end()};
}

std::vector<Order> scoped_orders(const Fault& kind) {
  using enum Order;
  if (kind.spelling == Spelling::cuda) {
    if (kind.opcode == Opcode::fence) return {sc};
    return kind.opcode == Opcode::atomic ? std::vector{relaxed} : std::vector<Order>{};
  }
  if (kind.opcode == Opcode::load) return {relaxed, acquire};
  if (kind.opcode == Opcode::atomic) return {relaxed, acquire, release, acq_rel};
  if (kind.opcode == Opcode::fence) return {acquire, release, acq_rel, sc};
  return {relaxed, release};
}

class FaultList {
 public:
  // `kind` gives the opcode, and the memory or the spelling.
  void add_access(Fault kind) {
    const bool updates = kind.opcode == Opcode::atomic || kind.opcode == Opcode::reduction;
    if (!updates && kind.spelling != Spelling::atomic_ref) {
      Fault plain = kind;
      plain.order = Order::volatile_;
      add(plain, ChangeOrder{Order::weak});
    }
    add_scoped(kind);
    if (updates) {
      for (const Scope scope : scopes_for(kind)) {
        kind.scope = scope;
        add(kind, Split{});
      }
      return;
    }
    for (const int bytes : {4, 8, 16}) {
      kind.bytes = bytes;
      if (bytes <= 8 || kind.spelling != Spelling::atomic_ref) add(kind, Split{});
    }
  }

  void add_scoped(Fault kind) {
    for (const Order order : scoped_orders(kind)) {
      for (const Scope scope : scopes_for(kind)) {
        kind.order = order;
        kind.scope = scope;
        const std::vector<Order> orders = weaker_orders({.opcode = kind.opcode, .order = order, .scope = scope});
        const bool classic = kind.spelling == Spelling::cuda;
        for (const Order weaker : classic ? std::vector<Order>{} : orders) add(kind, ChangeOrder{weaker});
        if (kind.opcode == Opcode::fence) add(kind, Drop{});
        const std::optional<Scope> narrower = narrower_scope(scope, !kind.spelling);
        if (narrower) add(kind, ChangeScope{*narrower});
        if (narrower > Scope::cta) add(kind, ChangeScope{Scope::cta});
      }
    }
  }

  void add(Fault fault, Mutation change) {
    fault.change = std::move(change);
    faults.push_back(std::move(fault));
  }

  std::vector<Fault> faults;
};

template <AsyncAction... actions>
bool does(const Instruction& instruction) {
  return ((instruction.action == actions) || ...);
}

void add_asynchronous(FaultList& list) {
  using enum AsyncAction;
  const auto is_proxy_fence = [](const Instruction& each) {
    return each.opcode == Opcode::proxy_fence && each.proxy == Proxy::async;
  };
  const auto is_cluster_arrival = [](const Instruction& each) { return each.is_barrier() && orders_at_barrier(each); };
  list.add({.name = "fence.proxy.async", .is = is_proxy_fence}, Drop{});
  list.add({.name = "cp.async.wait_group", .is = does<wait>}, Drop{});
  list.add({.name = "cp.async.wait_all", .is = does<wait_all>}, Drop{});
  list.add({.name = "cp.async.bulk.wait_group", .is = does<bulk_wait>}, Drop{});
  list.add({.name = "cp.async.bulk.wait_group.read", .is = does<bulk_wait_read>}, Drop{});
  list.add({.name = "griddepcontrol.wait", .is = does<wait_for_grids>}, Drop{});
  list.add({.name = "barrier.cluster.arrive", .is = is_cluster_arrival}, ChangeOrder{Order::relaxed});
  for (Fault fault :
       {Fault{.order = Order::release, .name = "mbarrier.arrive", .is = does<arrive, arrive_drop>},
        Fault{.order = Order::acquire, .name = "mbarrier.try_wait", .is = does<test_token, test_parity>}}) {
    for (const Scope scope : {Scope::cta, Scope::cluster}) {
      fault.scope = scope;
      list.add(fault, ChangeOrder{Order::relaxed});
    }
    list.add(fault, ChangeScope{Scope::cta});
  }
}

std::string fault_mnemonic(Opcode opcode) {
  if (opcode == Opcode::load) return "ld";
  if (opcode == Opcode::store) return "st";
  if (opcode == Opcode::atomic) return "atom";
  if (opcode == Opcode::reduction) return "red";
  if (opcode == Opcode::fence) return "fence";
  return opcode == Opcode::barrier_sync ? "bar.sync" : "bar.arrive";
}

std::string effect_of(const Mutation& change) {
  if (const auto* order = std::get_if<ChangeOrder>(&change)) return to_string(order->order);
  if (const auto* scope = std::get_if<ChangeScope>(&change)) return "." + to_string(scope->scope);
  return std::holds_alternative<Split>(change) ? "split" : "dropped";
}

bool strikes(const Fault& fault, const Test& test, Site site) {
  const Instruction& instruction = instruction_at(test, site);
  const auto fits = [](const auto& wanted, const auto& actual) { return !wanted || *wanted == actual; };
  const bool is_of_its_kind =
      fault.is != nullptr ? fault.is(instruction)
                          : instruction.opcode == fault.opcode && instruction.barrier_kind != BarrierKind::cluster;
  if (!is_of_its_kind || test.threads[site.thread].placement.host) return false;
  // Pieces can neither acquire nor release, so splitting such an access would be two faults in one.
  const bool splits_cleanly = can_split(instruction) && (instruction.updates() || instruction.order <= Order::relaxed);
  if (std::holds_alternative<Split>(fault.change) && !splits_cleanly) return false;
  const int location = instruction.address.location;
  if (fault.space && (location < 0 || *fault.space != test.locations[location].space)) return false;
  return fits(fault.order, instruction.order) && fits(fault.scope, instruction.scope) &&
         fits(fault.bytes, instruction.bytes());
}

}  // namespace

const std::vector<Fault>& all_faults() {
  static const std::vector<Fault> faults = [] {
    FaultList list;
    for (const Opcode opcode : {Opcode::load, Opcode::store, Opcode::atomic, Opcode::reduction}) {
      for (const Space space : {Space::global, Space::shared, Space::host})
        list.add_access({.opcode = opcode, .space = space});
    }
    list.add_scoped({.opcode = Opcode::fence});
    for (const Opcode opcode : {Opcode::barrier_sync, Opcode::barrier_arrive}) list.add({.opcode = opcode}, Drop{});
    for (const Spelling spelling : {Spelling::cuda, Spelling::atomic_ref}) {
      for (const Opcode opcode : {Opcode::load, Opcode::store, Opcode::atomic})
        list.add_access({.opcode = opcode, .spelling = spelling});
      list.add_scoped({.opcode = Opcode::fence, .spelling = spelling});
    }
    add_asynchronous(list);
    return list.faults;
  }();
  return faults;
}

std::string describe(const Fault& fault) {
  std::string text = fault.name.empty() ? fault_mnemonic(fault.opcode) : std::string{fault.name};
  if (fault.order) text += "." + to_string(*fault.order);
  if (fault.scope) text += "." + to_string(*fault.scope);
  if (fault.bytes) text += fmt::format(".b{}", 8 * *fault.bytes);
  if (fault.space) text += fmt::format(" in {} memory", to_string(*fault.space));
  if (fault.spelling) text += " spelt as " + to_string(*fault.spelling);
  return text + " is " + effect_of(fault.change);
}

std::vector<Edit> edits_of(const Fault& fault, const Test& test, Spelling spelling) {
  std::vector<Edit> edits;
  if (fault.spelling.value_or(spelling) != spelling) return edits;
  std::set<int> barriers;
  for (const Site site : sites_of(test)) {
    if (!strikes(fault, test, site)) continue;
    const Instruction& instruction = instruction_at(test, site);
    if (!can_drop_barrier(instruction)) {
      edits.push_back({site, fault.change});
    } else if (barriers.insert(instruction.barrier).second) {
      const std::vector<Edit> whole = dropping_barrier(test, instruction.barrier);
      edits.insert(edits.end(), whole.begin(), whole.end());
    }
  }
  return edits;
}

Test with_fault(const Fault& fault, const Test& test, Spelling spelling) {
  const std::vector<Edit> edits = edits_of(fault, test, spelling);
  Test struck = edited(test, edits);
  // C++ cannot spell most faults. A lost `volatile` or fence it can, and what the compiler then does is part of them.
  const bool stays_cpp = fault.change == Mutation{ChangeOrder{Order::weak}} || fault.change == Mutation{Drop{}};
  if (!edits.empty() && !stays_cpp) struck.spelling = Spelling::ptx;
  return struck;
}

}  // namespace dogcat
