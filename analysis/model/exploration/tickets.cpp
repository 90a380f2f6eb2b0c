#include "analysis/model/exploration/tickets.hpp"

#include <algorithm>
#include <bit>
#include <set>
#include <utility>

#include "analysis/model/exploration/run.hpp"

namespace dogcat::exploration {
namespace {

// A register that is forgotten keeps the ticket's origin, which costs only time.
constexpr std::size_t most_terms_held = 48;

void add_type(StateDigest& digest, Type type) { digest.add(Value(type.kind) << 8 | type.bytes); }

// Alike for the copies of an unrolled loop.
StateDigest digest_of_function(const Instruction& pure) {
  StateDigest digest;
  digest.add(Value(pure.opcode) << 16 | Value(pure.function) << 8 | Value(pure.arithmetic));
  digest.add(std::bit_cast<Value>(pure.modifiers));
  add_type(digest, pure.type);
  add_type(digest, pure.source_type);
  return digest;
}

}  // namespace

const TicketTerm* Tickets::held_in(int lane, int reg) const {
  const auto& held = run_.lanes[lane].ticket_terms;
  const auto found = std::ranges::find(held, reg, &std::pair<int, TicketTerm>::first);
  return found == held.end() ? nullptr : &found->second;
}

void Tickets::drop(int lane, int reg) {
  std::erase_if(run_.lanes[lane].ticket_terms, [&](const auto& held) { return held.first == reg; });
}

void Tickets::hold(int lane, int reg, TicketTerm term) {
  auto& held = run_.lanes[lane].ticket_terms;
  if (held.size() == most_terms_held) held.erase(held.begin());
  add_type(term.formula, run_.code.code_of(lane).kernel->registers[reg].type);
  held.emplace_back(reg, term);
}

std::optional<TicketTerm> Tickets::term_of(int lane, const Instruction& pure) const {
  const auto has_term = [&](const Operand& operand) { return held_in(lane, operand.reg) != nullptr; };
  if (pure.results.size() != 1 || std::ranges::none_of(pure.operands, has_term)) return std::nullopt;
  if (is_float(pure.type) || is_float(pure.source_type)) return std::nullopt;
  TicketTerm result{.formula = digest_of_function(pure)};
  for (const Operand& operand : pure.operands) {
    const TicketTerm* term = held_in(lane, operand.reg);
    if (operand.special != Special::none) return std::nullopt;
    result.formula.add(2 * Value{operand.negated} + Value{term != nullptr});
    if (term != nullptr) {
      if (result.ticket >= 0 && result.ticket != term->ticket) return std::nullopt;
      result.ticket = term->ticket;
      result.formula.add(term->formula.value());
      result.others |= term->others;
    } else {
      const Tracked held =
          operand.is_register() ? run_.lanes[lane].own.registers[operand.reg] : Tracked{operand.constant};
      result.formula.add(held.value);
      result.others |= held.on.origins;
    }
  }
  return result;
}

void Tickets::note_choice(const TicketTerm& term, Relation relation, Type type, Value other, bool answer) {
  StateDigest& deeds = uses_[term.ticket].deeds;
  deeds.add(term.formula.value()).add(Value(relation)).add(other).add(answer);
  add_type(deeds, type);
}

void Tickets::note_access(const TicketTerm& address) {
  const Record& access = run_.log.back();
  const Operation& operation = *access.operation;
  Uses& uses = uses_[address.ticket];
  uses.deeds.add(address.formula.value()).add(operation.address.offset).add(operation.address.scale);
  uses.deeds.add(operation.address.location).add(Value(operation.address.space)).add(access.history->block);
  uses.deeds.add(Value(operation.kind)).add(Value(operation.proxy)).add(operation.bytes);
  uses.deeds.add(operation.instruction->bytes());
  uses.accesses.push_back(static_cast<int>(run_.log.size()) - 1);
}

bool Tickets::add_batch(std::vector<int> tickets, std::vector<Batch>& batches) const {
  const auto is_used = [&](int ticket) { return uses_.contains(ticket); };
  if (std::ranges::none_of(tickets, is_used)) return true;
  if (!std::ranges::all_of(tickets, is_used)) return false;
  const auto submission_of = [&](int ticket) { return run_.code.grid_of(run_.log[ticket].lane()).submission; };
  std::vector<int> accesses;
  for (const int ticket : tickets) {
    const Uses& uses = uses_.at(ticket);
    if (uses.deeds.value() != uses_.at(tickets.front()).deeds.value()) return false;
    if (submission_of(ticket) != submission_of(tickets.front())) return false;
    accesses.insert(accesses.end(), uses.accesses.begin(), uses.accesses.end());
  }
  batches.push_back({std::move(tickets), std::move(accesses)});
  return true;
}

bool Tickets::add_batches(const History& counter, std::vector<Batch>& batches) const {
  const History::State& state = counter.state;
  if (run_.totals.abandoned || !run_.promises.empty() || !state.algebra.has_one_step() || !state.always_ordered ||
      state.has_race || state.has_varied_read || state.order_origins != 0) {
    return false;
  }
  // A store that resets the counter, or the end of a grid, parts the tickets before it from those after.
  std::vector<int> tickets;
  for (const int id : counter.writes) {
    const Record& write = run_.log[id];
    const bool is_ticket = write.operation != nullptr && write.operation->updates();
    const bool is_of_next_grid =
        is_ticket && !tickets.empty() && !run_.code.grids_overlap &&
        run_.code.grid_of(write.lane()).submission != run_.code.grid_of(run_.log[tickets.back()].lane()).submission;
    if ((!is_ticket || is_of_next_grid) && !add_batch(std::exchange(tickets, {}), batches)) return false;
    if (is_ticket) tickets.push_back(id);
  }
  return add_batch(std::move(tickets), batches);
}

bool Tickets::lie_apart(std::span<const int> some, std::span<const int> others) const {
  run_.budget.spend(1 + std::ssize(some) * std::ssize(others) / 4);
  if (some.front() > others.front()) std::swap(some, others);
  return std::ranges::all_of(some, [&](int earlier) {
    return std::ranges::all_of(others,
                               [&](int later) { return run_.precedes(run_.log[earlier], run_.log[later].moment); });
  });
}

// Any access of a batch might have been the one to a slot, so whatever else comes there must lie apart from them all.
bool Tickets::has_slots_to_itself(const Batch& batch, const std::unordered_map<int, const Batch*>& owners) const {
  std::set<const Batch*> cleared;
  for (const int ticket : batch.tickets) {
    const std::vector<int>& own = uses_.at(ticket).accesses;
    for (const int access : own) {
      const Record& slot = run_.log[access];
      const auto is_clear = [&](int id) {
        const Record& other = run_.log[id];
        const bool conflicts = other.operation != nullptr && (other.wrote() || slot.wrote());
        if (!conflicts || std::ranges::count(own, id) > 0) return true;
        const auto owner = owners.find(id);
        if (owner == owners.end()) return lie_apart({&id, 1}, batch.accesses);
        if (owner->second == &batch) return false;
        return !cleared.insert(owner->second).second || lie_apart(owner->second->accesses, batch.accesses);
      };
      const auto holds_clear = [&](const History* history) {
        return history->run != run_.number ||
               (std::ranges::all_of(history->writes, is_clear) && std::ranges::all_of(history->reads, is_clear));
      };
      if (!holds_clear(slot.history) || !std::ranges::all_of(slot.history->overlapping, holds_clear)) return false;
    }
  }
  return true;
}

Origins Tickets::unsettled() const {
  if (uses_.empty()) return 0;
  Origins origins = 0;
  std::vector<Batch> batches;
  std::unordered_map<const History*, Origins> counters;
  for (const auto& [ticket, uses] : uses_) counters[run_.log[ticket].history] |= run_.log[ticket].origin;
  // Without contention, a counter has only one order.
  for (const History* counter : run_.contended_histories) {
    const auto used = counters.find(counter);
    if (used != counters.end() && !add_batches(*counter, batches)) origins |= used->second;
  }
  std::unordered_map<int, const Batch*> owners;
  for (const Batch& batch : batches) {
    for (const int access : batch.accesses) owners.emplace(access, &batch);
  }
  for (const Batch& batch : batches) {
    if (!has_slots_to_itself(batch, owners)) origins |= counters.at(run_.log[batch.tickets.front()].history);
  }
  return origins;
}

}  // namespace dogcat::exploration
