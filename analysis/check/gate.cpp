#include "analysis/check/gate.hpp"

#include <utility>

#include "analysis/check/check_report.hpp"
#include "analysis/diagnose/diagnosis.hpp"
#include "litmus/support/text.hpp"

namespace dogcat {

GateResult gate_result(const model::Verdicts& verdicts) {
  const model::Findings& findings = verdicts.findings();
  const Answer answer = verdicts.answer();
  const Test& test = verdicts.test();
  if (test.is_compiled() && !findings.exploration) return {Status::inconclusive, "unchecked", check_summary(verdicts)};
  if (const std::optional<diagnose::Diagnostic> error = diagnose::first_error(verdicts)) {
    const char* kind = is_race(error->problem) ? "race" : is_hang(error->problem) ? "hang" : "fault";
    return {Status::fail, kind, one_line(*error)};
  }
  const bool is_refuted = answer == Answer::allowed && test.quantifier != Quantifier::exists;
  if (!test.launches.empty() && !is_refuted && !findings.doubt.empty()) {
    return {Status::inconclusive, "unspecified", "unspecified: " + findings.doubt};
  }
  if (!test.launches.empty() && !is_refuted && !findings.saw_every_race) {
    return {Status::inconclusive, "undecided",
            "undecided: nothing wrong was found, but " + join(findings.caveats, "; ")};
  }
  if (!test.has_condition()) return {};
  GateResult undecided{Status::inconclusive, to_string(answer), check_summary(verdicts)};
  if (test.quantifier == Quantifier::exists) {
    return answer == Answer::undecided || answer == Answer::unchecked ? undecided : GateResult{};
  }
  if (answer == Answer::allowed) {
    if (!findings.over_approximate || findings.sequential.contains(*verdicts.target())) {
      return {Status::fail, "claim", "the model allows its claim to break"};
    }
    undecided.reason = "its claim may break, but the checker may have allowed too much";
  }
  const bool must_end = !test.about_hangs;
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
