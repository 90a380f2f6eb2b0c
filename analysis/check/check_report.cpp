#include "analysis/check/check_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "analysis/model/vacuity.hpp"
#include "litmus/support/text.hpp"
#include "litmus/syntax/printer.hpp"
#include "results/tool.hpp"

namespace dogcat {
namespace {

using Json = nlohmann::ordered_json;
using model::Findings;
using model::Liveness;
using model::Program;
using model::Verdicts;

std::string dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::string condition_text(const Test& test) {
  return fmt::format("{} ({})", to_string(test.quantifier), print_formula(test, test.condition));
}

std::string site_text(const Program& program, int index) {
  const model::Site& site = program.sites[index];
  const int line = site.instruction->position.line;
  return fmt::format("P{} `{}`{}", site.thread, print_instruction(program.test, site.thread, *site.instruction),
                     line > 0 ? fmt::format(" (line {})", line) : "");
}

Json site_json(const Program& program, int index) {
  const model::Site& site = program.sites[index];
  return {{"thread", fmt::format("P{}", site.thread)},
          {"instruction", print_instruction(program.test, site.thread, *site.instruction)},
          {"line", site.instruction->position.line}};
}

std::string blind_spin_text(const Program& program, const model::BlindSpin& spin) {
  const bool both_strong =
      program.sites[spin.read].operations.front().strong && program.sites[spin.write].operations.front().strong;
  return fmt::format(
      "nothing makes {} see {}, as {}", site_text(program, spin.read), site_text(program, spin.write),
      both_strong ? "their scopes or proxies do not match" : "a plain access promises nothing in a race");
}

std::vector<std::string> notes_of(const Verdicts& verdicts) {
  const Findings& findings = verdicts.findings();
  std::vector<std::string> notes = findings.caveats;
  if (!findings.silence.empty()) notes.insert(notes.begin(), "the model is silent: " + findings.silence);
  if (!findings.silence.empty() && !findings.allowed.empty()) {
    notes.emplace_back("the outcomes listed are those of interleavings; others may occur");
  }
  if (!findings.torn.empty()) {
    notes.emplace_back("racing accesses may also tear, byte by byte; those hybrids are allowed, and not listed");
    if (is_untyped(verdicts.program())) {
      notes.emplace_back("in a test of plain s32 cells, the condition counts only the torn values that it names");
    }
  }
  if (!findings.open.empty()) {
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

bool spins_blindly(const Findings& findings) {
  return findings.liveness != Liveness::may_hang && !findings.blind_spins.empty();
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
  return spins_blindly(verdicts.findings()) ? "a spin may never see its flag" : to_string(verdicts.findings().liveness);
}

std::string liveness_text(const Verdicts& verdicts) {
  const Program& program = verdicts.program();
  std::vector<std::string> places;
  if (spins_blindly(verdicts.findings())) {
    for (const model::BlindSpin& spin : verdicts.findings().blind_spins)
      places.push_back(blind_spin_text(program, spin));
    return liveness_summary(verdicts) + ": " + join(places, "; ");
  }
  for (const int site : verdicts.findings().stuck) {
    places.push_back((program.sites[site].loop_head ? "the loop " : "") + site_text(program, site));
  }
  return liveness_summary(verdicts) + (places.empty() ? "" : ", at " + join(places, " and "));
}

std::string check_text(const Verdicts& verdicts, const std::vector<OutcomeResult>& outcomes) {
  const Test& test = verdicts.test();
  std::string text = fmt::format("{}{}\n  {}\n  {}\n", test.name, test.file.empty() ? "" : " (" + test.file + ")",
                                 condition_text(test), check_summary(verdicts));
  if (!outcomes.empty()) {
    text += fmt::format("  {} allowed outcome{} (* satisfies the formula):\n{}", outcomes.size(),
                        outcomes.size() == 1 ? "" : "s", outcome_rows(outcomes));
  } else if (verdicts.findings().complete) {
    text += "  no execution finishes\n";
  }
  text += fmt::format("  liveness: {}\n{}", liveness_text(verdicts), races_text(verdicts));
  for (const std::string& note : notes_of(verdicts)) text += fmt::format("  note: {}\n", note);
  return text;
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
  if (spins_blindly(findings)) notes.push_back(liveness_text(verdicts));
  json["notes"] = notes;
  Json races = Json::array();
  for (const auto& [one, other] : findings.races) {
    races.push_back(Json::array({site_json(verdicts.program(), one), site_json(verdicts.program(), other)}));
  }
  json["races"] = std::move(races);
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
