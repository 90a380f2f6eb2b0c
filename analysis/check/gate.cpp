#include "analysis/check/gate.hpp"

#include <utility>

#include "analysis/check/check_report.hpp"

namespace dogcat {

GateResult gate_result(const model::Verdicts& verdicts) {
  const model::Findings& findings = verdicts.findings();
  const Answer answer = verdicts.answer();
  GateResult undecided{Status::inconclusive, to_string(answer), check_summary(verdicts)};
  if (verdicts.test().quantifier == Quantifier::exists) {
    return answer == Answer::undecided || answer == Answer::unchecked ? undecided : GateResult{};
  }
  if (answer == Answer::allowed) {
    if (!findings.over_approximate || findings.sequential.contains(*verdicts.target())) {
      return {Status::fail, "claim", "the model allows its claim to break"};
    }
    undecided.reason = "its claim may break, but the checker may have allowed too much";
  }
  const bool must_end = !verdicts.test().about_hangs;
  if (must_end && verdicts.may_not_end()) {
    const std::string cause = answer == Answer::vacuous ? "; " + verdicts.vacuity() : "";
    return {Status::fail, "hang", liveness_text(verdicts) + cause};
  }
  if (answer != Answer::forbidden) return undecided;
  if (must_end && !verdicts.promises_termination()) {
    return {Status::inconclusive, "undecided", "no hang was found, but none could be ruled out"};
  }
  return {};
}

JunitCase junit_case(const Test& test, const GateResult& result, std::string details, bool strict) {
  return {.class_name = "dogcat.check",
          .name = test.name,
          .element = junit_element(result.status, strict),
          .type = result.kind,
          .message = (result.status == Status::inconclusive ? "inconclusive: " : "") + result.reason,
          .details = std::move(details)};
}

}  // namespace dogcat
