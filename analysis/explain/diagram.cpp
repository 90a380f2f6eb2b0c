#include "analysis/explain/diagram.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "litmus/support/text.hpp"
#include "litmus/syntax/printer.hpp"

namespace dogcat::model {
namespace {

LinkKind kind_of(const Execution& execution, int from, int to) {
  if (execution.events[to].program_order.has(from)) return LinkKind::program_order;
  const auto joins = [&](const ReadsFrom& edge) { return edge.write == from && edge.read == to; };
  if (std::any_of(execution.reads_from.begin(), execution.reads_from.end(), joins)) return LinkKind::reads_from;
  if (execution.events[to].preceding.has(from)) return LinkKind::barrier;
  return execution.instruction(from).reads() ? LinkKind::from_read : LinkKind::coherence;
}

const char* words_for(LinkKind kind) {
  switch (kind) {
    case LinkKind::program_order: return "comes, in its thread, before";
    case LinkKind::barrier: return "comes, through a barrier, before";
    case LinkKind::reads_from: return "is read by";
    case LinkKind::synchronizes: return "is read, which links the release to the acquire, by";
    case LinkKind::fence_order: return "is, in this case, the earlier of the two fence.sc, and so comes before";
    case LinkKind::coherence: return "is, in this case, overwritten by";
    case LinkKind::from_read: break;
  }
  return "reads a value that is overwritten by";
}

std::string line_for(const Execution& execution, int event) {
  if (event == initial_write) return "the initial value\n";
  const Instruction& instruction = execution.instruction(event);
  return fmt::format("P{}  {}{}\n", execution.operation(event).thread, print_event(execution, event),
                     instruction.reads() ? "    (reads " + describe_sources(execution, event) + ")" : "");
}

}  // namespace

std::vector<int> shortest_path(const Precedence& steps, EventSet among, int from, int to) {
  std::map<int, int> next;
  std::vector<int> queue{to};
  for (std::size_t at = 0; at < queue.size() && !next.contains(from); ++at) {
    const int event = queue[at];
    for (const int earlier : steps.before(event) & among) {
      if (next.try_emplace(earlier, event).second) queue.push_back(earlier);
    }
  }
  if (!next.contains(from)) return {};
  std::vector<int> path{from, next.at(from)};
  while (path.back() != to) path.push_back(next.at(path.back()));
  return path;
}

std::vector<int> shortest_cycle(const Precedence& steps, EventSet among) {
  std::vector<int> best;
  for (const int event : among) {
    std::vector<int> cycle = shortest_path(steps, among, event, event);
    if (!cycle.empty() && (best.empty() || cycle.size() < best.size())) best = std::move(cycle);
  }
  return best;
}

Chain chain_along(const Execution& execution, const std::vector<int>& path) {
  Chain chain;
  for (std::size_t at = 1; at < path.size(); ++at) {
    chain.push_back({path[at - 1], path[at], kind_of(execution, path[at - 1], path[at])});
  }
  return chain;
}

Chain shortest_cycle(const Execution& execution, const Precedence& steps, EventSet among) {
  return chain_along(execution, shortest_cycle(steps, among));
}

std::string name_event(const Execution& execution, int event) {
  if (event == initial_write) return "the initial value";
  const PlacedOperation& operation = execution.operation(event);
  const Instruction& instruction = *operation.instruction;
  if (!operation.is_access()) return fmt::format("P{}'s {}", operation.thread, print_event(execution, event));
  const Test& test = execution.program->test;
  const Address& address = instruction.address;
  const char* noun = "atomic on";
  if (instruction.opcode == Opcode::load) noun = "load of";
  if (instruction.opcode == Opcode::store) noun = "store to";
  if (instruction.opcode == Opcode::reduction) noun = "reduction on";
  return fmt::format("P{}'s {} {}{}", operation.thread, noun,
                     address.alias >= 0 ? test.aliases[address.alias].name : test.locations[address.location].name,
                     operation.address.offset > 0 ? fmt::format("+{}", operation.address.offset) : "");
}

std::string print_event(const Execution& execution, int event) {
  const PlacedOperation& operation = execution.operation(event);
  std::string text = print_instruction(execution.program->test, operation.thread, *operation.instruction);
  if (execution.program->sites[operation.site].operations.size() == 1) return text;
  return fmt::format("{} (element {})", text, operation.element);
}

std::string describe_sources(const Execution& execution, int read) {
  EventSet sources;
  Value value = 0;
  const PlacedOperation& operation = execution.operation(read);
  for (const ReadsFrom& edge : execution.reads_from) {
    if (edge.read != read) continue;
    sources.add(edge.write);
    value |= execution.value_of(edge.write, edge.cell)
             << (8 * (execution.program->cells[edge.cell].offset - operation.address.offset));
  }
  std::vector<std::string> names;
  for (const int write : sources) names.push_back(name_event(execution, write));
  if (names.size() > 1) return "bytes of " + join(names, " and of ");
  const Type type = operation.instruction->type;
  return fmt::format("{}, {}{}",
                     format_value(value, type.bytes == operation.bytes ? type : Type{TypeKind::bits, operation.bytes}),
                     sources.has(initial_write) ? "" : "from ", names.front());
}

std::string print_chain(const Execution& execution, const Chain& chain) {
  std::string text;
  for (std::size_t at = 0; at < chain.size(); ++at) {
    const Link& link = chain[at];
    if (at == 0 || chain[at - 1].to != link.from) {
      text += (at == 0 ? "  " : "  and\n  ") + line_for(execution, link.from);
    }
    text += fmt::format("        {}\n  {}", words_for(link.kind), line_for(execution, link.to));
  }
  return text;
}

std::string print_outcome(const Program& program, const Outcome& outcome) {
  std::vector<std::string> parts;
  for (std::size_t index = 0; index < program.observed.size(); ++index) {
    const Observable& observable = program.observed[index];
    parts.push_back(name_of(program.test, observable) + "=" +
                    format_value(outcome.values[index], type_of(program.test, observable)));
  }
  return parts.empty() ? "all threads finish" : join(parts, " ");
}

}  // namespace dogcat::model
