// causality.hpp: the relations of §8.8 and §8.9 of the PTX manual that lead up to causality order.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "analysis/model/axioms/execution.hpp"

namespace dogcat::model {

// A synchronizes-with edge (§8.9.4). Barriers are already in Event::preceding.
struct Synchronization {
  int from = 0;
  int to = 0;
  int write = -1;  // the write and read that link a release pattern to an acquire pattern; -1 for Fence-SC order
  int read = -1;
};

class Causality {
 public:
  // With no pair of fences in Fence-SC order yet.
  explicit Causality(const Execution& execution);

  // Puts two `fence.sc` in Fence-SC order (§8.9.3), in which the first synchronizes with the second.
  [[nodiscard]] Causality with_fence_order(int first, int second) const;

  [[nodiscard]] const Precedence& observation() const { return observation_; }
  [[nodiscard]] const Precedence& base() const { return base_; }
  [[nodiscard]] const Precedence& order() const { return order_; }
  [[nodiscard]] const std::vector<Synchronization>& synchronizations() const { return synchronizations_; }
  // §8.9.5, for two overlapping accesses in base causality order.
  [[nodiscard]] bool proxy_preserves(int from, int to) const;

 private:
  void observe();
  void synchronize(int write, int read);
  void derive_order();
  [[nodiscard]] EventSet proxy_fences_for(int access) const;

  const Execution* execution_;
  Precedence observation_;
  Precedence base_;
  Precedence order_;
  std::vector<Synchronization> synchronizations_;
};

// §8.8: the first operations of the release patterns that end in `write`.
[[nodiscard]] EventSet release_heads(const Execution& execution, int write);

// §8.8: the last operations of the acquire patterns that start with `read`.
[[nodiscard]] EventSet acquire_tails(const Execution& execution, int read);

// §8.7.1: the earlier-numbered events that are in a data race with `event`.
[[nodiscard]] EventSet racing_with(const Execution& execution, const Causality& causality, int event);

}  // namespace dogcat::model
