// verdicts.hpp: a checked test. Safe to use from several threads at once.
#pragma once

#include <optional>
#include <vector>

#include "analysis/model/condition.hpp"
#include "analysis/model/findings.hpp"
#include "analysis/model/tearing/hybrids.hpp"
#include "results/results.hpp"

namespace dogcat::model {

class Verdicts {
 public:
  // Throws InputError if the test is past the checker's limits.
  explicit Verdicts(Test test, Depth depth = Depth::everything);

  [[nodiscard]] const Test& test() const { return test_; }
  [[nodiscard]] const Program& program() const { return program_; }
  [[nodiscard]] const Findings& findings() const { return findings_; }
  [[nodiscard]] const Hybrids& hybrids() const { return hybrids_; }
  [[nodiscard]] const Condition& condition() const { return condition_; }

  [[nodiscard]] Verdict verdict(const Outcome& outcome) const;
  [[nodiscard]] OutcomeResult grade(const Outcome& outcome) const;

  // An allowed outcome that answers `exists` or breaks a claim; a sequential one if there is one.
  [[nodiscard]] const std::optional<Outcome>& target() const { return target_; }
  // Empty where the model is silent, or a limit may have hidden the answer.
  [[nodiscard]] std::optional<bool> target_allowed() const;
  // With its quantifier. Empty as above, unless an interleaving settles it.
  [[nodiscard]] std::optional<bool> condition_holds() const;

  // Every thread ends, and no spin relies on seeing a write that is not morally strong with it.
  [[nodiscard]] bool promises_termination() const {
    return findings_.liveness == Liveness::terminates && findings_.blind_spins.empty();
  }

  // The allowed outcomes, less hybrids if there are too many to list.
  [[nodiscard]] std::vector<Outcome> listed_outcomes() const;

 private:
  void find_target();
  [[nodiscard]] bool is_allowed(const Outcome& outcome) const;

  Test test_;
  Program program_;
  Findings findings_;
  Hybrids hybrids_;
  Condition condition_;
  std::optional<Outcome> target_;
  std::vector<std::string> names_;
};

}  // namespace dogcat::model
