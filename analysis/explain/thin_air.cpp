#include "analysis/explain/thin_air.hpp"

#include <fmt/format.h>

#include <vector>

#include "analysis/explain/diagram.hpp"
#include "litmus/syntax/printer.hpp"

namespace dogcat::model {
namespace {

// Over Program::accesses: each write after the earlier reads of its thread that feed it, or a branch before it.
Precedence find_dependencies(const Program& program) {
  Precedence steps{static_cast<int>(program.accesses.size())};
  std::vector<EventSet> feeding;
  EventSet controlling;
  int access = 0;
  for (const ProgramPoint& site : program.sites) {
    if (site.instruction == nullptr) {
      feeding.clear();
      controlling = {};
      continue;
    }
    feeding.resize(site.live.size());
    EventSet inputs;
    for (const Operand& operand : site.instruction->operands) {
      if (operand.is_register()) inputs |= feeding[operand.reg];
    }
    if (site.instruction->opcode == Opcode::branch) controlling |= inputs;
    EventSet own;
    for (const PlacedOperation& operation : site.operations) {
      if (!operation.is_access()) continue;
      if (site.instruction->writes()) steps.add(inputs | controlling, access);
      own.add(access++);
    }
    for (const int result : site.instruction->results) feeding[result] = own.any() ? own : inputs;
  }
  return steps;
}

}  // namespace

std::string print_dependency_cycle(const Program& program) {
  const std::vector<const PlacedOperation*>& accesses = program.accesses;
  Precedence steps = find_dependencies(program);
  EventSet all;
  for (int read = 0; read < std::ssize(accesses); ++read) {
    all.add(read);
    for (int write = 0; write < std::ssize(accesses); ++write) {
      const PlacedOperation& from = *accesses[write];
      const PlacedOperation& to = *accesses[read];
      if (from.instruction->writes() && to.instruction->opcode == Opcode::load && from.thread != to.thread &&
          from.overlaps(to)) {
        steps.add(EventSet::of(write), read);
      }
    }
  }
  std::string text;
  int thread = -1;
  for (const int access : shortest_cycle(steps, all)) {
    const PlacedOperation& operation = *accesses[access];
    if (thread >= 0) text += operation.thread == thread ? "        decides\n" : "        would be read by\n";
    thread = operation.thread;
    text += fmt::format("  P{}  {}\n", thread, print_instruction(program.test, thread, *operation.instruction));
  }
  return text;
}

}  // namespace dogcat::model
