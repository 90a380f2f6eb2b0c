#include "analysis/check/check_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "analysis/check/annotations.hpp"
#include "analysis/diagnose/diagnosis.hpp"
#include "analysis/model/exploration/exploration.hpp"
#include "analysis/model/vacuity.hpp"
#include "litmus/support/text.hpp"
#include "litmus/syntax/printer.hpp"
#include "results/tool.hpp"

namespace dogcat {
namespace {

using Json = nlohmann::ordered_json;
using diagnose::Diagnostic;
using model::Findings;
using model::Liveness;
using model::Program;
using model::Verdicts;

constexpr std::size_t most_explored_rows = 24;

std::string dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::string condition_text(const Test& test) {
  return fmt::format("{} ({})", to_string(test.quantifier), print_formula(test, test.condition));
}

std::string site_text(const Program& program, int index) {
  const model::ProgramPoint& site = program.sites[index];
  const int line = site.instruction->position.line;
  return fmt::format("P{} `{}`{}", site.thread, print_instruction(program.test, site.thread, *site.instruction),
                     line > 0 ? fmt::format(" (line {})", line) : "");
}

Json party_json(const diagnose::Party& party) {
  Json json{{"thread", party.thread},
            {"instruction", party.instruction},
            {"line", party.place.line},
            {"file", party.place.file},
            {"column", party.place.column}};
  if (party.ptx_line > 0) json["ptx_line"] = party.ptx_line;
  if (!party.location.empty()) json["location"] = party.location;
  return json;
}

Json site_json(const Program& program, int index) { return party_json(party_at(program, index)); }

Json remark_json(const diagnose::Remark& remark) {
  return {{"message", remark.text},
          {"file", remark.place.file},
          {"line", remark.place.line},
          {"column", remark.place.column}};
}

Json diagnostic_json(const Diagnostic& diagnostic) {
  Json json{{"kind", name_of(diagnostic.problem).id}, {"level", diagnostic.is_error ? "error" : "warning"}};
  json.update(remark_json(diagnostic.message));
  json["count"] = diagnostic.count;
  json["notes"] = Json::array();
  for (const diagnose::Remark& note : diagnostic.notes) json["notes"].push_back(remark_json(note));
  return json;
}

// A table's are in the order of its threads and instructions, whichever search found them.
Json races_json(const Test& test, const std::vector<Diagnostic>& diagnostics) {
  std::vector<std::vector<diagnose::Party>> races;
  for (const Diagnostic& diagnostic : diagnostics) {
    if (is_race(diagnostic.problem)) races.push_back(diagnostic.parties);
  }
  if (!test.is_compiled()) {
    const auto order = [](const diagnose::Party& one) { return std::tuple{one.thread.size(), one.thread, one.step}; };
    for (std::vector<diagnose::Party>& race : races) std::ranges::stable_sort(race, {}, order);
    std::ranges::stable_sort(races, {}, [&](const auto& race) { return std::pair{order(race[0]), order(race[1])}; });
  }
  Json json = Json::array();
  for (const auto& race : races) json.push_back(Json::array({party_json(race[0]), party_json(race[1])}));
  return json;
}

std::string blind_spin_text(const Program& program, const model::BlindSpin& spin) {
  const bool both_strong =
      program.sites[spin.read].operations.front().strong && program.sites[spin.write].operations.front().strong;
  return fmt::format(
      "nothing makes {} see {}, as {}", site_text(program, spin.read), site_text(program, spin.write),
      both_strong ? "their scopes or proxies do not match" : "a plain access promises nothing in a race");
}

bool is_unchecked(const Verdicts& verdicts) {
  return verdicts.test().is_compiled() && !verdicts.findings().exploration;
}

std::vector<std::string> notes_of(const Verdicts& verdicts) {
  const Findings& findings = verdicts.findings();
  std::vector<std::string> notes = findings.caveats;
  if (!findings.silence.empty() && !is_unchecked(verdicts)) {
    notes.insert(notes.begin(), "the model is silent: " + findings.silence);
  }
  if (!findings.silence.empty() && !findings.allowed.empty()) {
    notes.emplace_back("the outcomes listed are those of interleavings; others may occur");
  }
  if (!findings.doubt.empty()) notes.insert(notes.begin(), "unspecified: " + findings.doubt);
  if (!findings.torn.empty()) {
    notes.emplace_back("racing accesses may also tear, byte by byte; those hybrids are allowed, and not listed");
    if (is_untyped(verdicts.program())) {
      notes.emplace_back("in a test of plain s32 cells, the condition counts only the torn values that it names");
    }
  }
  if (!findings.open.empty() && findings.exploration) {
    notes.emplace_back("more outcomes, not listed, are unspecified: they can happen if those accesses are not ordered");
  } else if (!findings.open.empty()) {
    notes.emplace_back(
        "more outcomes, not listed, are unspecified: only a dependency rules them out, and a compiler "
        "may reason that one away (§8.10.4)");
  }
  if (verdicts.answer() != Answer::vacuous) {
    if (std::string slip = find_misspelling(verdicts.program()); !slip.empty()) notes.push_back(std::move(slip));
  }
  if (findings.met_unusual_float) {
    notes.emplace_back("NaN payloads and the flushing of subnormals are those of current GPUs, and not promised");
  }
  if (findings.exploration && findings.exploration->steered_by_clock)
    notes.emplace_back("a branch or an address depends on a clock, and not every time that it may show was tried");
  if (!verdicts.test().launches.empty() && findings.exploration) {
    notes.emplace_back(findings.saw_every_race ? "the verdict is for this launch's size and data, under every schedule "
                                                 "and reordering that PTX allows"
                                               : "what was found is for this launch's size and data");
  }
  return notes;
}

std::string outcome_rows(const std::vector<OutcomeResult>& outcomes) {
  std::vector<std::string> states;
  std::size_t width = 0;
  for (const OutcomeResult& outcome : outcomes) {
    std::string& state = states.emplace_back(outcome.state.empty() ? "(nothing observed) " : "");
    for (const auto& [name, value] : outcome.state) state.append(name).append("=").append(value).append(" ");
    width = std::max(width, state.size());
  }
  std::string text;
  for (std::size_t index = 0; index < outcomes.size(); ++index) {
    const OutcomeResult& outcome = outcomes[index];
    text += fmt::format("  {} {:{}} {}{}{}{}\n", outcome.matches_condition ? '*' : ' ', states[index], width,
                        to_string(outcome.verdict), outcome.hybrid ? ", hybrid" : "", outcome.words.empty() ? "" : ": ",
                        outcome.words);
  }
  return text;
}

// A kernel can have thousands.
std::string outcomes_text(const Verdicts& verdicts, const std::vector<OutcomeResult>& outcomes) {
  const Findings& findings = verdicts.findings();
  if (outcomes.empty()) return findings.complete ? "  no execution finishes\n" : "";
  if (!verdicts.test().has_condition() && outcomes.front().state.empty()) return "";
  const std::string heading = fmt::format("  {} allowed outcome{} (* satisfies the formula):\n", outcomes.size(),
                                          outcomes.size() == 1 ? "" : "s");
  if (!verdicts.test().is_compiled() || outcomes.size() <= most_explored_rows) return heading + outcome_rows(outcomes);
  std::vector<OutcomeResult> shown = outcomes;
  const auto others = std::ranges::stable_partition(shown, &OutcomeResult::matches_condition);
  const auto matching = static_cast<std::size_t>(others.begin() - shown.begin());
  const std::size_t kept = std::min(matching, most_explored_rows - std::min(others.size(), most_explored_rows / 2));
  shown.erase(shown.begin() + static_cast<std::ptrdiff_t>(kept), others.begin());
  shown.resize(most_explored_rows);
  return fmt::format("{}{}    and {} more, which --json lists\n", heading, outcome_rows(shown),
                     outcomes.size() - shown.size());
}

bool spins_blindly(const Verdicts& verdicts) {
  return verdicts.findings().liveness != Liveness::may_hang && verdicts.may_not_end();
}

std::string tally(const Verdicts& verdicts, const std::vector<Diagnostic>& violations,
                  bool (*is_kind)(diagnose::Problem)) {
  const auto count = std::ranges::count_if(violations, is_kind, &Diagnostic::problem);
  if (count > 0) return fmt::format("{}{}", verdicts.findings().saw_every_race ? "" : "at least ", count);
  return verdicts.findings().saw_every_race ? "none" : "undecided, though none was found";
}

std::string violations_text(const Verdicts& verdicts, const std::vector<Diagnostic>& violations) {
  std::string text = fmt::format("  races: {}\n", tally(verdicts, violations, diagnose::is_race));
  if (!verdicts.test().launches.empty() || std::ranges::any_of(violations, diagnose::is_fault, &Diagnostic::problem)) {
    text += fmt::format("  faults: {}\n", tally(verdicts, violations, diagnose::is_fault));
  }
  return text;
}

// What a launch claims beside its condition.
std::string launch_summary(const Verdicts& verdicts) {
  if (const std::optional<Diagnostic> error = diagnose::first_error(verdicts)) {
    return is_race(error->problem)   ? "fails: it has a data race"
           : is_hang(error->problem) ? "fails: it may hang"
                                     : "fails: a thread may fault";
  }
  if (!verdicts.findings().doubt.empty()) return "unspecified: " + verdicts.findings().doubt;
  if (!verdicts.findings().saw_every_race) return "undecided: no race, fault or hang was found, but none is ruled out";
  return verdicts.may_not_end() ? "nothing races or faults" : "nothing races, faults or hangs";
}

std::string races_text(const Verdicts& verdicts) {
  const Findings& findings = verdicts.findings();
  if (findings.races.empty()) return findings.saw_every_race ? "  races: none\n" : "  races: none found\n";
  std::string text = "  races (undefined behaviour in CUDA C++):\n";
  for (const auto& [one, other] : findings.races) {
    text += fmt::format("    {} with {}\n", site_text(verdicts.program(), one), site_text(verdicts.program(), other));
  }
  return text;
}

Json outcome_json(const OutcomeResult& outcome) {
  Json state = Json::object();
  for (const auto& [name, value] : outcome.state) state.emplace(name, value);
  Json json;
  json.emplace("state", std::move(state));
  json.emplace("verdict", to_string(outcome.verdict));
  json.emplace("hybrid", outcome.hybrid);
  json.emplace("matches_condition", outcome.matches_condition);
  if (!outcome.words.empty()) json.emplace("words", outcome.words);
  return json;
}

}  // namespace

std::string check_summary(const Verdicts& verdicts) {
  if (is_unchecked(verdicts)) return "not checked: " + verdicts.findings().silence;
  if (!verdicts.test().has_condition()) return launch_summary(verdicts);
  const bool is_claim = verdicts.test().quantifier != Quantifier::exists;
  switch (verdicts.answer()) {
    case Answer::forbidden: return is_claim ? "holds: what would break it is forbidden" : "does not hold: forbidden";
    case Answer::vacuous: return "vacuous: " + verdicts.vacuity();
    case Answer::undecided:
    case Answer::unchecked: return "undecided within the checker's limits";
    case Answer::unspecified: return "unspecified";
    case Answer::allowed: break;
  }
  return fmt::format("{} ({})", is_claim ? "does not hold: an allowed outcome breaks it" : "holds: allowed",
                     to_string(verdicts.verdict(*verdicts.target())));
}

std::string liveness_summary(const Verdicts& verdicts) {
  return spins_blindly(verdicts) ? "a spin may never see its flag" : to_string(verdicts.findings().liveness);
}

std::string liveness_text(const Verdicts& verdicts) {
  const Program& program = verdicts.program();
  if (verdicts.findings().exploration) {
    return verdicts.findings().liveness == Liveness::unknown && !verdicts.may_not_end()
               ? "undecided, though no hang was found"
               : liveness_summary(verdicts);
  }
  std::vector<std::string> places;
  if (spins_blindly(verdicts)) {
    for (const model::BlindSpin& spin : verdicts.findings().blind_spins)
      places.push_back(blind_spin_text(program, spin));
    return liveness_summary(verdicts) + ": " + join(places, "; ");
  }
  for (const int site : verdicts.findings().stuck) {
    places.push_back((program.sites[site].loop_head ? "the loop " : "") + site_text(program, site));
  }
  return liveness_summary(verdicts) + (places.empty() ? "" : ", at " + join(places, " and "));
}

std::string check_line(const Verdicts& verdicts) {
  const Test& test = verdicts.test();
  if (is_unchecked(verdicts) || !test.has_condition()) return check_summary(verdicts);
  if (test.launches.empty()) {
    const std::optional<Diagnostic> error = diagnose::first_error(verdicts);
    return fmt::format("{}; {}{}", check_summary(verdicts), liveness_summary(verdicts),
                       error && is_fault(error->problem) ? "; a thread may fault" : "");
  }
  return fmt::format("{}; {}{}", launch_summary(verdicts),
                     verdicts.condition_holds() ? "its condition " : "its condition is ", check_summary(verdicts));
}

std::string check_text(const Verdicts& verdicts, const std::vector<OutcomeResult>& outcomes) {
  const Test& test = verdicts.test();
  const bool is_explored = verdicts.findings().exploration != nullptr;
  std::string text = fmt::format("{}{}\n", test.name, test.file.empty() ? "" : " (" + test.file + ")");
  if (is_explored && !test.launches.empty() && test.has_condition())
    text += fmt::format("  {}\n", launch_summary(verdicts));
  if (test.has_condition()) text += fmt::format("  {}\n", condition_text(test));
  text += fmt::format("  {}\n", check_summary(verdicts));
  if (is_unchecked(verdicts)) return text;
  const std::vector<Diagnostic> violations = diagnose::violations_of(verdicts);
  text += fmt::format("{}  liveness: {}\n{}", outcomes_text(verdicts, outcomes), liveness_text(verdicts),
                      is_explored ? violations_text(verdicts, violations) : races_text(verdicts));
  for (const std::string& note : notes_of(verdicts)) text += fmt::format("  note: {}\n", note);
  return text + diagnostics_text(violations);
}

std::string check_json(const Verdicts& verdicts, const std::vector<OutcomeResult>& outcomes,
                       const std::string& explanation) {
  const Test& test = verdicts.test();
  const Findings& findings = verdicts.findings();
  const std::optional<bool> holds = verdicts.condition_holds();
  Json json;
  json["name"] = test.name;
  json["file"] = test.file;
  json["condition"] = condition_text(test);
  json["condition_holds"] = holds ? Json(*holds) : Json();
  json["answer"] = to_string(verdicts.answer());
  if (verdicts.answer() == Answer::vacuous) json["vacuous"] = verdicts.vacuity();
  json["liveness"] = to_string(findings.liveness);
  json["termination_promised"] = verdicts.promises_termination();
  Json& spins = json["blind_spins"] = Json::array();
  for (const auto& [read, write] : findings.blind_spins) {
    spins.push_back({{"read", site_json(verdicts.program(), read)}, {"write", site_json(verdicts.program(), write)}});
  }
  json["exact"] = findings.complete && findings.decisive && !findings.over_approximate && findings.open.empty();
  json["hybrids_allowed"] = outcomes.size() < findings.allowed.size() || !findings.torn.empty() ||
                            std::any_of(outcomes.begin(), outcomes.end(), std::mem_fn(&OutcomeResult::hybrid));
  std::vector<std::string> notes = notes_of(verdicts);
  if (verdicts.answer() == Answer::vacuous) notes.push_back(check_summary(verdicts));
  if (spins_blindly(verdicts)) notes.push_back(liveness_text(verdicts));
  json["notes"] = notes;
  const GateResult result = gate_result(verdicts);
  const std::vector<Diagnostic> diagnostics = annotations_of(verdicts, result);
  json["status"] = to_string(result.status);
  json["races"] = races_json(test, diagnostics);
  json["exhaustive"] = findings.saw_every_race;
  json["faults"] = Json::array();
  json["diagnostics"] = Json::array();
  for (const Diagnostic& diagnostic : diagnostics) {
    json["diagnostics"].push_back(diagnostic_json(diagnostic));
    if (!is_fault(diagnostic.problem)) continue;
    Json fault{{"kind", name_of(diagnostic.problem).id}, {"message", diagnostic.message.text}};
    fault.update(party_json(diagnostic.parties.front()));
    json["faults"].push_back(std::move(fault));
  }
  if (!explanation.empty()) json["explanation"] = explanation;
  Json& listed = json["outcomes"] = Json::array();
  for (const OutcomeResult& outcome : outcomes) listed.push_back(outcome_json(outcome));
  return dump(json);
}

std::string refusal_json(const Test& test, const std::string& reason) {
  return dump({{"name", test.name},
               {"file", test.file},
               {"condition_holds", nullptr},
               {"answer", to_string(Answer::unchecked)},
               {"liveness", to_string(Liveness::unknown)},
               {"exact", false},
               {"error", reason},
               {"outcomes", Json::array()}});
}

std::string check_document(const std::vector<std::string>& entries) {
  const ToolInfo tool = this_tool();
  return fmt::format("{{\"schema\":\"{}\",\"tool\":{},\"tests\":[\n{}\n]}}\n", check_schema,
                     dump({{"name", tool.name}, {"version", tool.version}, {"revision", tool.revision}}),
                     join(entries, ",\n"));
}

}  // namespace dogcat
