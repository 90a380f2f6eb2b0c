// orders.hpp: searches for the two orders that an execution is free to choose: coherence order and Fence-SC order.
#pragma once

#include <functional>
#include <set>
#include <span>
#include <vector>

#include "analysis/model/axioms/axioms.hpp"
#include "analysis/model/budget.hpp"

namespace dogcat::model {

// Asks that no write to the cell, but those `excused`, follows `write` in coherence order.
struct LastWrite {
  int write = 0;
  int cell = 0;
  EventSet excused;
};

// For each observed cell of a region, the writes that nothing follows. Racing writes leave several.
using Survivors = std::vector<EventSet>;

// Coherence order is partial (§8.9.6). Relating more than the morally strong and the causally ordered writes would
// allow nothing new, so only those are related.
class CoherenceSearch {
 public:
  CoherenceSearch(const Execution& execution, const Causality& causality, int region, Budget& budget,
                  std::span<const LastWrite> last = {});
  // For accesses that are no region of a Program, and so have no survivors.
  CoherenceSearch(RegionView view, Budget& budget, std::span<const LastWrite> last);

  [[nodiscard]] const RegionView& view() const { return view_; }
  [[nodiscard]] Finding violation(const Precedence& co) const;
  [[nodiscard]] Finding overwritten_last(const Precedence& co) const;
  // The morally strong pairs of writes that `co` does not relate yet.
  [[nodiscard]] std::vector<std::pair<int, int>> open_pairs(const Precedence& co) const;
  [[nodiscard]] Precedence with(Precedence co, int first, int second) const;

  // The least order with every pair added that can go only one way; nothing if that already breaks an axiom.
  [[nodiscard]] std::optional<Precedence> forced_order() const;
  [[nodiscard]] std::optional<Precedence> find_order() const;
  // Over all orders that satisfy the axioms; empty if there is none.
  [[nodiscard]] std::set<Survivors> all_survivors() const;

 private:
  [[nodiscard]] std::optional<Precedence> complete(const Precedence& co) const;
  [[nodiscard]] Survivors survivors(const Precedence& co) const;
  [[nodiscard]] bool can_add_nothing(const Survivors& bound, const std::set<Survivors>& found) const;
  void collect_survivors(const Precedence& co, std::set<Survivors>& found) const;

  RegionView view_;
  int region_ = 0;
  Budget& budget_;
  std::span<const LastWrite> last_;
};

[[nodiscard]] bool has_coherence_order(const Execution& execution, const Causality& causality, Budget& budget,
                                       std::span<const LastWrite> last = {});

// Called for partial Fence-SC orders too, where it returns whether their completions are worth a visit.
using FenceOrderVisitor = std::function<bool(const Causality& causality, bool complete)>;

void for_each_fence_order(const Execution& execution, const Causality& causality, const FenceOrderVisitor& visit);

}  // namespace dogcat::model
