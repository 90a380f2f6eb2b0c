// judge.hpp: grades outcomes of one test against the PTX memory model. No CUDA and no I/O.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "litmus/ir/outcome.hpp"
#include "results/results.hpp"

namespace dogcat {

class Judge {
 public:
  // Runs the checker. A test that is too big for it is `unchecked`, and its outcomes are `unspecified`.
  // With `stops_at_target`, the checker ends at the first outcome that the test asks about, which is all that a twin
  // needs.
  explicit Judge(const Test& test, bool stops_at_target = false);

  // Everything but `count`. An outcome that timed out, or lies outside the filter, has matches_condition false.
  // Never `forbidden` on a guess: if a loop bound could have hidden the outcome, it is `unspecified`.
  [[nodiscard]] OutcomeResult grade(const Outcome& outcome) const;

  // Whether the condition speaks of the outcome: it finished, and lies inside the filter.
  [[nodiscard]] bool counts(const Outcome& outcome) const;

  // False if the outcome could be a hybrid unnoticed: C++ bodies wrote a byte that is not dog, cat or initial.
  [[nodiscard]] bool can_trace(const Outcome& outcome) const;

  // The outcome answers `exists` or breaks `~exists` (it satisfies the formula), or breaks `forall` (it does not).
  // False for one that timed out or lies outside the filter. But a trap is one, and so is a launch's spin that ran out
  // where the model allows a hang.
  [[nodiscard]] bool is_target(const Outcome& outcome) const;

  // Whether the model lets some target outcome happen, hybrids included. Empty where the model is silent.
  [[nodiscard]] std::optional<bool> target_allowed() const;

  [[nodiscard]] Answer answer() const;
  // Why the answer is `vacuous` or `undecided`.
  [[nodiscard]] std::string why_no_answer() const;

  // Whether an interleaving of whole instructions gives a target outcome.
  [[nodiscard]] bool target_sequential() const;

  // The model says that every thread ends, and each spin is morally strong with the writes that it waits for.
  [[nodiscard]] bool promises_termination() const;

  // These three are as in launch_faults.hpp.
  [[nodiscard]] std::string model_failure() const;
  [[nodiscard]] bool may_deadlock() const;
  [[nodiscard]] bool may_fault() const;
  [[nodiscard]] bool may_hang() const;
  // Makes `result` a failure of the model's, with how that comes about and the source lines to blame.
  void fail_by_model(TestResult& result) const;
  // The judged test, with its stress aimed at the lines that race.
  [[nodiscard]] Test aimed(Test test) const;

  // The allowed outcomes, less the hybrids that the checker treats as a class.
  [[nodiscard]] std::vector<Outcome> allowed_outcomes() const;

  // For a programmer: what rules the outcome out, or an execution that gives it and what is missing.
  [[nodiscard]] std::string explain(const Outcome& outcome) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace dogcat
