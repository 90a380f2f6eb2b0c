// tickets.hpp: counters that hand out slots, as in `out[atomicAdd(n, 1)] = mine`.
//
// Like updates return the same values in every order, and only who gets which differs. If every holder does the same
// with its ticket, and all else stays clear of the slots, one order stands for the rest. A use of a ticket is taken on
// trust, and the end of the run tells whether the updates must be varied after all.
#pragma once

#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "analysis/model/exploration/lane_state.hpp"

namespace dogcat::exploration {

struct Run;

class Tickets {
 public:
  explicit Tickets(Run& run) : run_{run} {}

  void reset() { uses_.clear(); }

  // What the result of a pure instruction that the lane is about to execute will be made of, if of one ticket.
  [[nodiscard]] std::optional<TicketTerm> term_of(int lane, const Instruction& pure) const;
  // Null if the register holds anything else.
  [[nodiscard]] const TicketTerm* held_in(int lane, int reg) const;
  void hold(int lane, int reg, TicketTerm term);
  void drop(int lane, int reg);

  void note_choice(const TicketTerm& term, Relation relation, Type type, Value other, bool answer);
  // For the weak access that has just joined the log.
  void note_access(const TicketTerm& address);

  // The origins of the updates whose order may matter after all.
  [[nodiscard]] Origins unsettled() const;

 private:
  struct Uses {
    StateDigest deeds;
    std::vector<int> accesses;  // in the log
  };

  // Updates of one counter that might have come in any order, and the accesses to their slots.
  struct Batch {
    std::vector<int> tickets;
    std::vector<int> accesses;
  };

  // False if the counter's values, or what is done with them, may differ with the order.
  [[nodiscard]] bool add_batches(const History& counter, std::vector<Batch>& batches) const;
  [[nodiscard]] bool add_batch(std::vector<int> tickets, std::vector<Batch>& batches) const;
  [[nodiscard]] bool lie_apart(std::span<const int> some, std::span<const int> others) const;
  [[nodiscard]] bool has_slots_to_itself(const Batch& batch, const std::unordered_map<int, const Batch*>& owners) const;

  Run& run_;
  std::unordered_map<int, Uses> uses_;  // by the update's index in the log
};

}  // namespace dogcat::exploration
