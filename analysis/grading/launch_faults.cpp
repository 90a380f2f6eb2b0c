#include "analysis/grading/launch_faults.hpp"

#include <fmt/format.h>

#include "analysis/diagnose/diagnosis.hpp"
#include "analysis/model/exploration/exploration.hpp"

namespace dogcat {
namespace {

const Instruction& racing_instruction(const exploration::DataRace& race, int access) {
  return *race.trace->accesses[access].operation.instruction;
}

}  // namespace

std::string model_failure(const model::Verdicts& verdicts) {
  const Test& test = verdicts.test();
  const auto& found = verdicts.findings().exploration;
  if (test.launches.empty() || !found) return "";
  if (const std::optional<diagnose::Diagnostic> error = diagnose::first_error(verdicts)) {
    const std::vector<diagnose::Party>& parties = error->parties;
    if (is_hang(error->problem)) return "a hang at " + error->message.place.brief();
    if (is_fault(error->problem)) return "a fault at " + one_line(*error);
    return fmt::format("a race on {} between {} and {}", parties[0].location, parties[0].place.brief(),
                       parties[1].place.brief());
  }
  const bool breaks_claim = test.quantifier != Quantifier::exists && verdicts.target_allowed() == true;
  return breaks_claim ? "an execution that breaks its claim" : "";
}

bool may_deadlock(const model::Verdicts& verdicts) {
  const auto& found = verdicts.findings().exploration;
  return found && found->hang && found->hang->spinning == 0;
}

bool may_fault(const model::Verdicts& verdicts) {
  const auto& found = verdicts.findings().exploration;
  return found && std::ranges::any_of(found->faults, [](const exploration::Fault& fault) {
           return fault.kind != exploration::Fault::Kind::trap;
         });
}

std::set<int> racing_lines(const model::Verdicts& verdicts) {
  std::set<int> lines;
  if (!verdicts.findings().exploration) return lines;
  for (const exploration::DataRace& race : verdicts.findings().exploration->races) {
    for (const int access : {race.first, race.second}) lines.insert(racing_instruction(race, access).position.line);
  }
  return lines;
}

}  // namespace dogcat
