// condition.hpp: a test's final condition, asked of one outcome or of a whole class of torn ones.
#pragma once

#include <optional>
#include <vector>

#include "analysis/model/budget.hpp"
#include "analysis/model/tearing/hybrids.hpp"

namespace dogcat::model {

class Condition {
 public:
  Condition(const Program& program, const Findings& findings, const Hybrids& hybrids);

  [[nodiscard]] bool satisfies(const Formula& formula, const Outcome& outcome) const;
  // It finished, and lies inside the filter.
  [[nodiscard]] bool counts(const Outcome& outcome) const;
  // It answers `exists`, or breaks a claim.
  [[nodiscard]] bool is_target(const Outcome& outcome) const;

  // Tries the values that the condition names and a few more of each mix. In an untyped test, whose cells have no
  // bytes to speak of, it tries no torn value but those named. Throws OutOfBudget.
  [[nodiscard]] std::optional<Outcome> find_target(const Pattern& pattern, Budget& budget) const;
  // Likewise, whether one lies inside the filter.
  [[nodiscard]] bool counts_some(const Pattern& pattern, Budget& budget) const;

 private:
  enum class Wanted : std::uint8_t { target, any_counted };

  [[nodiscard]] std::optional<Outcome> find(Wanted wanted, const Pattern& pattern, Budget& budget) const;
  void collect_constants(const Formula& formula);
  [[nodiscard]] std::vector<Value> values_to_try(const Pattern& pattern, int index) const;
  [[nodiscard]] std::optional<bool> decide(const Formula& formula, const Outcome& outcome, int assigned) const;
  [[nodiscard]] bool search(Wanted wanted, const std::vector<std::vector<Value>>& values, Outcome& outcome,
                            int assigned, Budget& budget) const;

  const Program& program_;
  const Findings& findings_;
  const Hybrids& hybrids_;
  bool untyped_;
  std::vector<Value> constants_;
  bool compares_observables_ = false;
};

}  // namespace dogcat::model
