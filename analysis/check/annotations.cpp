#include "analysis/check/annotations.hpp"

#include <fmt/format.h>

#include "analysis/check/check_report.hpp"
#include "analysis/diagnose/diagnosis.hpp"
#include "analysis/explain/diagram.hpp"
#include "litmus/syntax/printer.hpp"

namespace dogcat {
namespace {

using diagnose::Diagnostic;
using diagnose::Party;
using diagnose::Problem;

diagnose::SourcePlace place_of_test(const Test& test) {
  return {test.file, test.launches.empty() ? 1 : test.launches.front().position.line};
}

void add_enumerated(const model::Verdicts& verdicts, std::vector<Diagnostic>& all) {
  const model::Findings& findings = verdicts.findings();
  if (verdicts.may_not_end() && (!findings.stuck.empty() || !findings.blind_spins.empty())) {
    const bool hangs = !findings.stuck.empty();
    const Party party =
        party_at(verdicts.program(), hangs ? findings.stuck.front() : findings.blind_spins.begin()->read);
    all.push_back({.problem = hangs ? Problem::hang : Problem::unpromised_wait,
                   .is_error = diagnose::claims_to_end(verdicts.test()),
                   .message = {party.place, liveness_text(verdicts)},
                   .parties = {party}});
  }
  for (const auto& [first, second] : findings.races) {
    const Party one = party_at(verdicts.program(), first);
    const Party other = party_at(verdicts.program(), second);
    all.push_back(
        {.problem = Problem::race,
         .is_error = false,
         .message = {other.place, fmt::format("data race: {} `{}` here, with {} `{}` at line {}", other.thread,
                                              other.instruction, one.thread, one.instruction, one.place.line)},
         .notes = {{one.place, "the other access"}},
         .parties = {one, other}});
  }
}

}  // namespace

Party party_at(const model::Program& program, int site) {
  const model::ProgramPoint& at = program.sites[site];
  return {.thread = fmt::format("P{}", at.thread),
          .instruction = print_instruction(program.test, at.thread, *at.instruction),
          .place = {program.test.file, at.instruction->position.line, at.instruction->position.column},
          .step = site};
}

Diagnostic undecided_annotation(const Test& test, const std::string& reason) {
  return {.problem = Problem::undecided, .is_error = false, .message = {place_of_test(test), reason}};
}

std::vector<Diagnostic> annotations_of(const model::Verdicts& verdicts, const GateResult& result) {
  const Test& test = verdicts.test();
  std::vector<Diagnostic> all = diagnose::violations_of(verdicts);
  add_enumerated(verdicts, all);
  if (result.status == Status::inconclusive) {
    all.push_back(undecided_annotation(test, result.reason));
  } else if (verdicts.target() && test.quantifier != Quantifier::exists) {
    all.push_back({.problem = Problem::broken_claim,
                   .message = {place_of_test(test),
                               fmt::format("the model allows {}, which breaks {} ({})",
                                           model::print_outcome(verdicts.program(), *verdicts.target()),
                                           to_string(test.quantifier), print_formula(test, test.condition))}});
  }
  return all;
}

}  // namespace dogcat
