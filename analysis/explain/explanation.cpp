#include "analysis/explain/explanation.hpp"

#include <fmt/format.h>

#include <set>

#include "analysis/diagnose/diagnosis.hpp"
#include "analysis/explain/gaps.hpp"
#include "analysis/explain/listing.hpp"
#include "analysis/explain/refutation.hpp"
#include "analysis/explain/thin_air.hpp"
#include "litmus/support/text.hpp"

namespace dogcat::model {
namespace {

constexpr std::size_t most_scenarios = 1024;
constexpr std::size_t most_cases = 4;

Explanation explain_sequential(const Program& program, const Outcome& outcome) {
  const std::string state = print_outcome(program, outcome);
  Explanation explanation{fmt::format(
      "Allowed: {}. The threads need only take turns, so no fence or stronger order prevents it.\n", state)};
  std::optional<std::vector<int>> turns;
  const std::optional<Witness> witness =
      find_witness(program, goal_of(outcome), [&](const Scenario& scenario, Budget& budget) {
        turns = find_turns(scenario, budget);
        return turns.has_value();
      });
  if (!witness || !turns) return explanation;
  explanation.text += "One execution that gives it, step by step:\n" + list_in_turns(witness->scenario, *turns);
  if (!witness->scenario.arrivals.empty()) explanation.text += "Another barrier might: `dogcat fix` looks for one.\n";
  explanation.diagrams.push_back({"allowed: " + state, witness->scenario.execution, {}});
  return explanation;
}

Explanation explain_weak(const Program& program, const Outcome& outcome) {
  const std::string state = print_outcome(program, outcome);
  Explanation explanation{fmt::format("Allowed: {}, although no interleaving gives it.\n", state)};
  const std::optional<Witness> witness = find_witness(program, goal_of(outcome));
  if (!witness) return explanation;
  explanation.text += "One execution that gives it:\n" + list_by_thread(witness->scenario);
  const std::vector<Chain> cycles = find_weak_cycles(*witness);
  const std::vector<std::string> gaps = find_gaps(*witness, cycles);
  if (!gaps.empty()) explanation.text += "What is missing:\n  - " + join(gaps, "\n  - ") + "\n";
  explanation.diagrams.push_back({"allowed: " + state, witness->scenario.execution, cycles.front()});
  return explanation;
}

struct Case {
  Diagram diagram;
  std::string text;
};

// Returns whether they are all the cases.
bool collect_cases(const Program& program, const Scenarios& found, std::vector<Case>& cases) {
  std::set<std::string> seen;
  const std::vector<const Scenario*> nearest = nearest_misses(found.scenarios);
  bool complete = found.complete && nearest.size() == found.scenarios.size();
  for (const Scenario* miss : nearest) {
    const Scenario& scenario = *miss;
    const Refutation refutation = refute(scenario, most_cases);
    complete &= refutation.complete;
    for (const Contradiction& contradiction : refutation.cases) {
      const std::string chain = print_chain(scenario.execution, contradiction.chain);
      if (!seen.insert(chain + contradiction.conclusion).second) continue;
      if (cases.size() == most_cases) return false;
      const std::string state = print_outcome(program, scenario.outcome);
      cases.push_back(
          {{fmt::format("{}: forbidden by {}", state, contradiction.axiom), scenario.execution, contradiction.chain},
           fmt::format("{} breaks the axiom {}:\n{}  {}{}.\n", state, contradiction.axiom, chain,
                       chain.empty() ? "" : "So ", contradiction.conclusion)});
    }
  }
  return complete;
}

std::string why_unreachable(const Program& program) {
  std::string text = "Forbidden: whichever write each read takes its value from, the threads do not finish with it.\n";
  const std::string cycle = print_dependency_cycle(program);
  if (cycle.empty()) return text;
  return text + "A value cannot justify itself, by the axiom No Thin Air (§8.10.4), as it would have to here:\n" +
         cycle;
}

Explanation explain_forbidden(const Program& program, const Goal& goal) {
  const Scenarios found = find_scenarios(program, goal, most_scenarios);
  std::vector<Case> cases;
  const bool complete = collect_cases(program, found, cases);
  if (cases.empty() && !complete)
    return {"Forbidden: every execution that gives it breaks an axiom; they are too many to show.\n"};
  if (cases.empty()) return {why_unreachable(program)};
  Explanation explanation{cases.size() == 1 ? "Forbidden. " : "Forbidden, however it might come about.\n"};
  for (std::size_t index = 0; index < cases.size(); ++index) {
    explanation.text += (cases.size() == 1 ? "" : fmt::format("Case {}. ", index + 1)) + cases[index].text;
    explanation.diagrams.push_back(std::move(cases[index].diagram));
  }
  if (!complete) explanation.text += "The other ways to reach it break an axiom too, and are not shown.\n";
  return explanation;
}

// An untyped test's condition is tried on allowed and named values, and what breaks `forall r1 == 1` is neither.
std::optional<Outcome> whole_target(const Verdicts& verdicts, const Pattern& pattern) {
  Outcome whole;
  for (const Mix& mix : pattern) whole.values.push_back(mix.sources().front());
  const bool fits = matches(pattern, whole.values) && verdicts.condition().is_target(whole);
  return fits && verdicts.verdict(whole) == Verdict::forbidden ? std::optional{whole} : std::nullopt;
}

std::string why_unspecified(const Findings& findings) {
  if (findings.past_limits) return "Not checked: the test is too big for the checker.\n";
  if (!findings.silence.empty()) return fmt::format("Unspecified: the model is silent, as {}.\n", findings.silence);
  if (!findings.complete || !findings.decisive) return fmt::format("Undecided: {}.\n", join(findings.caveats, "; "));
  if (findings.met_unusual_float) {
    return "Unspecified: the test computes with a NaN or a subnormal, whose result is left to the implementation.\n";
  }
  return "Unspecified: only a dependency rules it out, and a compiler may reason that one away (§8.10.4).\n";
}

}  // namespace

Explanation explain_outcome(const Verdicts& verdicts, const Outcome& outcome) {
  const Program& program = verdicts.program();
  const Verdict verdict = verdicts.verdict(outcome);
  const bool is_explored = verdicts.findings().exploration != nullptr;
  if (is_explored && (verdict == Verdict::sequential || verdict == Verdict::weak)) {
    return {diagnose::explain_explored_outcome(verdicts, outcome)};
  }
  if (verdict == Verdict::sequential) return explain_sequential(program, outcome);
  if (verdict == Verdict::weak) return explain_weak(program, outcome);
  if (verdict == Verdict::unspecified) {
    if (outcome.timed_out == 0) return {why_unspecified(verdicts.findings())};
    return {"Unspecified: a spin ran out, and the model speaks only of executions that finish.\n"};
  }
  const int unwritten = verdicts.hybrids().find_unwritten(outcome);
  if (unwritten < 0 && is_explored) return {diagnose::explain_explored_outcome(verdicts, outcome)};
  if (unwritten < 0) return explain_forbidden(program, goal_of(outcome));
  return {fmt::format(
      "Forbidden: {}. {} holds a byte that is not the initial one, and that no allowed execution writes there.\n",
      print_outcome(program, outcome), name_of(program.test, program.observed[unwritten]))};
}

Explanation explain_target(const Verdicts& verdicts) {
  if (verdicts.findings().exploration) return {diagnose::explain_exploration(verdicts)};
  if (verdicts.target()) return explain_outcome(verdicts, *verdicts.target());
  if (verdicts.answer() == Answer::vacuous) return {fmt::format("Vacuous: {}\n", verdicts.vacuity())};
  if (!verdicts.target_allowed()) return {why_unspecified(verdicts.findings())};
  return explain_forbidden(verdicts.program(), [&](const Pattern& pattern, Budget& budget) {
    const std::optional<Outcome> found = verdicts.condition().find_target(pattern, budget);
    return found ? found : whole_target(verdicts, pattern);
  });
}

}  // namespace dogcat::model
