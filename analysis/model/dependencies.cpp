#include "analysis/model/dependencies.hpp"

#include <algorithm>

#include "analysis/model/search/witness.hpp"

namespace dogcat::model {
namespace {

// These can give one result whatever a register holds.
bool may_ignore_operand(const Instruction& instruction) {
  return instruction.opcode == Opcode::compute && instruction.arithmetic != Arithmetic::add;
}

// Both ways out of a branch may come to write the same place. The branch of a loop decides nothing of the kind.
bool may_not_matter(const Program& program, int index) {
  const Site& branch = program.sites[index];
  if (branch.instruction->opcode != Opcode::branch) return false;
  for (int later = index; program.sites[later].instruction != nullptr; ++later) {
    if (program.sites[later].target >= 0 && program.sites[later].target < index) return false;
  }
  return (program.sites[index + 1].later_writes & program.sites[branch.target].later_writes) != 0;
}

bool has_apparent_dependency(const Program& program) {
  for (int index = 0; index < std::ssize(program.sites); ++index) {
    const Site& site = program.sites[index];
    if (site.instruction == nullptr || site.later_writes == 0) continue;
    if (may_ignore_operand(*site.instruction) || may_not_matter(program, index)) return true;
  }
  return false;
}

}  // namespace

bool may_follow_from_dropped_dependency(const Program& program, const Outcome& outcome) {
  return has_apparent_dependency(program) && find_scenarios(program, goal_of(outcome), 1).scenarios.empty();
}

}  // namespace dogcat::model
