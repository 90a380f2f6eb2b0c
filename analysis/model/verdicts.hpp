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
  // Throws PastLimits.
  explicit Verdicts(Test test, Depth depth = Depth::everything);
  // For a test that the checker has refused. It can still tell what the condition says, and a byte that nothing wrote.
  Verdicts(Test test, const PastLimits& refusal);

  [[nodiscard]] const Test& test() const { return test_; }
  [[nodiscard]] const Program& program() const { return program_; }
  [[nodiscard]] const Findings& findings() const { return findings_; }
  [[nodiscard]] const Hybrids& hybrids() const { return hybrids_; }
  [[nodiscard]] const Condition& condition() const { return condition_; }

  [[nodiscard]] Verdict verdict(const Outcome& outcome) const;
  [[nodiscard]] OutcomeResult grade(const Outcome& outcome) const;

  // An allowed outcome that answers `exists` or breaks a claim; a sequential one if there is one.
  [[nodiscard]] const std::optional<Outcome>& target() const { return target_; }
  [[nodiscard]] Answer answer() const;
  // Why the answer is `vacuous`. It is looked for only at Depth::everything.
  [[nodiscard]] const std::string& vacuity() const { return vacuity_; }
  // Empty where the model is silent, or a limit may have hidden the answer.
  [[nodiscard]] std::optional<bool> target_allowed() const;
  // With its quantifier. Empty as above, unless an interleaving settles it.
  [[nodiscard]] std::optional<bool> condition_holds() const;

  [[nodiscard]] bool may_not_end() const;
  // Every thread ends, and no spin relies on seeing a write that is not morally strong with it.
  [[nodiscard]] bool promises_termination() const {
    return findings_.liveness == Liveness::terminates && !may_not_end();
  }

  // The allowed outcomes, less hybrids if there are too many to list.
  [[nodiscard]] std::vector<Outcome> listed_outcomes() const;

 private:
  void finish(Depth depth);
  void find_target();
  [[nodiscard]] bool has_open_target() const;
  [[nodiscard]] bool is_allowed(const Outcome& outcome) const;

  Test test_;
  Program program_;
  Findings findings_;
  Hybrids hybrids_;
  Condition condition_;
  std::optional<Outcome> target_;
  std::string vacuity_;
  std::vector<std::string> names_;
};

}  // namespace dogcat::model
