// axioms.hpp: the axioms of §8.10 of the PTX manual, one function each.
//
// Each only forbids, so what it rejects in a prefix of an execution, or under part of an order, stays rejected.
// No Thin Air (§8.10.4) is about how values arise, and so is no_thin_air() in enumeration.cpp.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "analysis/model/axioms/causality.hpp"

namespace dogcat::model {

enum class Rule : std::uint8_t {
  coherence,          // `write` precedes itself in coherence order
  single_copy,        // `read` mixes bytes of `write` with those of the earlier `other`
  atomic_update,      // `other` lies between the atomic `read` and its source `write`
  sc_per_location,    // `cycle` holds a cycle
  reads_the_future,   // `read` precedes its source `write`
  reads_overwritten,  // `other` follows the source `write` and precedes `read`
  not_last,           // no axiom: `write` was to be last in coherence order, and `other` follows it
};

struct Violation {
  Rule rule = Rule::coherence;
  int read = -1;
  int write = -1;
  int other = -1;
  EventSet cycle;
};
using Finding = std::optional<Violation>;

// The part of an execution that touches one region. Coherence order never leaves a region.
struct RegionView {
  RegionView(const Execution& whole, const Causality& relations, int region);
  RegionView(const Execution& whole, const Causality& relations, EventSet members);

  const Execution& execution;
  const Causality& causality;
  EventSet accesses;
  EventSet writes;
  std::vector<ReadsFrom> reads_from;
  std::vector<EventSet> strong_groups;  // the maximal sets of pairwise morally strong accesses
};

// §8.10.1: the least coherence order that the axiom allows, and the check that an order is still one.
[[nodiscard]] Precedence least_coherence_order(const RegionView& view);
[[nodiscard]] Finding coherence(const RegionView& view, const Precedence& co);

// §8.10.2: a morally strong pair of `fence.sc` whose place in Fence-SC order the axiom leaves open, if there is one.
[[nodiscard]] std::optional<std::pair<int, int>> fence_sc(const Execution& execution, const Causality& causality);

[[nodiscard]] Finding atomicity(const RegionView& view, const Precedence& co);        // §8.10.3
[[nodiscard]] Finding sc_per_location(const RegionView& view, const Precedence& co);  // §8.10.5
[[nodiscard]] Finding causality(const RegionView& view, const Precedence& co);        // §8.10.6

// Program order and communication order (§8.9.7) together.
[[nodiscard]] Precedence program_and_communication_order(const RegionView& view, const Precedence& co);

}  // namespace dogcat::model
