#include "analysis/diagnose/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/diagnose/story.hpp"
#include "analysis/explain/diagram.hpp"
#include "analysis/model/explored.hpp"
#include "analysis/report/wording.hpp"
#include "litmus/support/text.hpp"

namespace dogcat::diagnose {
namespace {

using exploration::Exploration;
using model::Verdicts;

std::vector<Diagnostic> diagnostics_of(const Verdicts& verdicts, std::size_t traced_races) {
  const Exploration* found = verdicts.findings().exploration.get();
  if (found == nullptr || !has_violation(*found)) return {};
  std::vector<Violation> violations = find_violations({verdicts.test(), *found->workload}, *found, traced_races);
  std::vector<Diagnostic> diagnostics;
  diagnostics.reserve(violations.size());
  for (Violation& violation : violations) {
    if (is_hang(violation.diagnostic.problem)) violation.diagnostic.is_error = claims_to_end(verdicts.test());
    diagnostics.push_back(std::move(violation.diagnostic));
  }
  return diagnostics;
}

std::string tell_allowed(const Verdicts& verdicts, const Exploration& found, const Outcome& outcome) {
  const std::string state = model::print_outcome(verdicts.program(), outcome);
  const bool is_sequential = verdicts.findings().sequential.contains(outcome);
  std::string heading = fmt::format(
      "Allowed: {}{}\n", state, is_sequential ? ". The threads need only take turns to give it." : ", by reordering.");
  if (verdicts.findings().undefined.contains(outcome))
    heading = fmt::format("Possible, and unspecified: {}, as {}.\n", state, verdicts.findings().doubt);
  if (found.target != outcome) return heading;
  return heading + tell_target({verdicts.test(), *found.workload}, found);
}

std::string what_was_searched(const Verdicts& verdicts) {
  const Exploration& found = *verdicts.findings().exploration;
  return fmt::format("The search ran {} through {}, which stand for every schedule and reordering that PTX allows{}.",
                     report::counted(found.workload->lanes.size(), "thread"),
                     report::counted(found.executions, "execution"),
                     verdicts.test().launches.empty() ? "" : " at this launch's size and data");
}

std::string why_not_allowed(const Verdicts& verdicts) {
  const model::Findings& findings = verdicts.findings();
  if (!findings.silence.empty()) return fmt::format("Unspecified: the model is silent, as {}.\n", findings.silence);
  if (!findings.doubt.empty() && (!findings.decisive || !findings.open.empty()))
    return fmt::format("Unspecified: {}.\n", findings.doubt);
  if (!findings.decisive) return fmt::format("Undecided: {}.\n", join(findings.caveats, "; "));
  return fmt::format("Forbidden: no execution that finishes gives it. {}\n", what_was_searched(verdicts));
}

}  // namespace

bool claims_to_end(const Test& test) {
  return !test.about_hangs && (test.quantifier != Quantifier::exists || !test.launches.empty());
}

std::vector<Diagnostic> violations_of(const Verdicts& verdicts) {
  constexpr std::size_t most_traced_races = 24;
  return diagnostics_of(verdicts, most_traced_races);
}

std::optional<Diagnostic> first_error(const Verdicts& verdicts) {
  std::vector<Diagnostic> all = diagnostics_of(verdicts, 0);
  const auto error = std::ranges::find_if(all, &Diagnostic::is_error);
  return error == all.end() ? std::nullopt : std::optional{std::move(*error)};
}

std::string explain_exploration(const Verdicts& verdicts) {
  const Exploration& found = *verdicts.findings().exploration;
  const Test& test = verdicts.test();
  std::string text;
  if (has_violation(found)) {
    const Narrator narrator{test, *found.workload};
    text = tell_violation(narrator, find_violations(narrator, found, 1).front());
  }
  if (verdicts.target()) {
    // Both stories often end in the same advice.
    const std::string outcome = tell_allowed(verdicts, found, found.target.value_or(*verdicts.target()));
    const std::size_t advice = outcome.find("\nAt ");
    const bool repeats = advice != std::string::npos && text.ends_with(outcome.substr(advice));
    return text + (repeats ? outcome.substr(0, advice + 1) : outcome);
  }
  if (verdicts.answer() == Answer::vacuous) return fmt::format("{}Vacuous: {}.\n", text, verdicts.vacuity());
  if (test.launches.empty()) return text + why_not_allowed(verdicts);
  if (has_violation(found)) return text;
  if (!found.saw_every_violation || (test.has_condition() && verdicts.answer() != Answer::forbidden)) {
    return fmt::format("Undecided: nothing wrong was found, but {}.\n", join(verdicts.findings().caveats, "; "));
  }
  const char* outcome = !test.has_condition()                   ? ""
                        : test.quantifier == Quantifier::exists ? ", and none gives the outcome"
                                                                : ", and none breaks the claim";
  return fmt::format("{} In none does anything race, fault or hang{}.\n", what_was_searched(verdicts), outcome);
}

std::string explain_explored_outcome(const Verdicts& verdicts, const Outcome& outcome) {
  const Exploration& found = *verdicts.findings().exploration;
  if (!verdicts.findings().allowed.contains(outcome)) {
    return model::print_outcome(verdicts.program(), outcome) + ". " + why_not_allowed(verdicts);
  }
  if (found.target == outcome) return tell_allowed(verdicts, found, outcome);
  exploration::Request request = model::exploration_request(verdicts.program());
  request.is_target = [&](const Outcome& other) { return other == outcome; };
  request.stops_at_target = true;
  return tell_allowed(verdicts, explore(found.workload, request), outcome);
}

}  // namespace dogcat::diagnose
