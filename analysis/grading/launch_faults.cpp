#include "analysis/grading/launch_faults.hpp"

#include <fmt/format.h>

#include "analysis/model/exploration/exploration.hpp"
#include "litmus/workload/compiled_code.hpp"
#include "litmus/workload/user_line.hpp"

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
  const auto place = [&](const Instruction& step) { return user_place(step.position, test.code->file); };
  if (!found->faults.empty()) {
    const exploration::Fault& fault = found->faults.front();
    return fmt::format("a fault at {}: {}", place(*fault.where.instruction), fault.what);
  }
  if (found->hang && !test.about_hangs) return "a hang at " + place(*found->hang->stuck.front().instruction);
  if (!found->races.empty()) {
    const exploration::DataRace& race = found->races.front();
    return fmt::format("a race on {} between {} and {}", race.trace->accesses[race.first].place(),
                       place(racing_instruction(race, race.first)), place(racing_instruction(race, race.second)));
  }
  const bool breaks_claim = test.quantifier != Quantifier::exists && verdicts.target_allowed() == true;
  return breaks_claim ? "an execution that breaks its claim" : "";
}

bool may_deadlock(const model::Verdicts& verdicts) {
  const auto& found = verdicts.findings().exploration;
  return verdicts.test().is_compiled() && found && found->hang && found->hang->spinning == 0;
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
