#include "analysis/model/program.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "litmus/ir/calculation.hpp"
#include "litmus/ir/features.hpp"

namespace dogcat::model {
namespace {

// More strong pieces than this would have their hybrids enumerated, so such an access is taken as weak.
constexpr int most_separate_elements = 4;

std::vector<PlacedOperation> operations_of(const Test& test, const Instruction& instruction, int thread, int site) {
  const bool is_weak = instruction.order == Order::weak || instruction.elements > most_separate_elements;
  std::vector<PlacedOperation> placed;
  for (const Operation& operation : lower(instruction, is_weak ? Pieces::whole : Pieces::by_element)) {
    PlacedOperation& added = placed.emplace_back(PlacedOperation{operation, thread, site});
    added.strong &= instruction.elements <= most_separate_elements;
    if (added.proxy == Proxy::non_coherent) added.proxy = Proxy::generic;
    if (added.address.alias >= 0) added.virtual_address = test.aliases[added.address.alias].virtual_address;
  }
  return placed;
}

void add_thread(Program& program, int thread) {
  const Thread& source = program.test.threads[thread];
  const int entry = program.entry.emplace_back(static_cast<int>(program.sites.size()));
  const std::span<const Instruction> code{source.code.data(), program.has_code ? source.code.size() : 0};
  const FlowGraph& flow = program.flow.emplace_back(code);
  RegisterSet observed{static_cast<int>(source.registers.size())};
  for (const Observable& observable : program.observed) {
    if (observable.thread == thread) observed.add(observable.index);
  }
  std::vector<RegisterSet> live = live_registers(code, flow, observed);
  for (int node = 0; node <= flow.end(); ++node) {
    ProgramPoint& site =
        program.sites.emplace_back(ProgramPoint{.thread = thread,
                                                .target = flow.target(node) < 0 ? -1 : entry + flow.target(node),
                                                .loop_head = flow.is_loop_head(node),
                                                .end = entry + flow.end(),
                                                .live = std::move(live[node])});
    if (node == flow.end()) break;
    site.instruction = &code[node];
    site.operations = operations_of(program.test, code[node], thread, entry + node);
  }
  program.has_loops |= flow.has_loops();
}

bool is_observed(const Program& program, const Cell& cell) {
  const int size = program.test.locations[cell.location].type.bytes;
  return std::any_of(program.observed.begin(), program.observed.end(), [&](const Observable& observable) {
    return !observable.is_register() && observable.index == cell.location &&
           observable.element * size < cell.offset + cell.bytes && cell.offset < (observable.element + 1) * size;
  });
}

void cut_into_cells(Program& program) {
  struct Boundary {
    int opened = 0;
    int closed = 0;
    int cell = 0;  // the first at or after it
  };
  std::map<std::pair<int, int>, Boundary> boundaries;
  const auto boundary = [&](const PlacedOperation& access, int past) -> Boundary& {
    return boundaries[{access.address.location, access.address.offset + past}];
  };
  for (const PlacedOperation* access : program.accesses) {
    ++boundary(*access, 0).opened;
    ++boundary(*access, access->bytes).closed;
  }
  int depth = 0;
  for (auto at = boundaries.begin(); at != boundaries.end(); ++at) {
    auto& [place, here] = *at;
    here.cell = static_cast<int>(program.cells.size());
    depth -= here.closed;
    if (depth == 0 && here.opened > 0) program.regions.push_back({.first_cell = here.cell});
    depth += here.opened;
    if (depth == 0) continue;
    Cell cell{place.first, place.second, std::next(at)->first.second - place.second,
              static_cast<int>(program.regions.size()) - 1};
    cell.observed = is_observed(program, cell);
    program.cells.push_back(cell);
    program.regions.back().end_cell = here.cell + 1;
  }
  for (ProgramPoint& site : program.sites) {
    for (PlacedOperation& operation : site.operations) {
      if (!operation.is_access()) continue;
      operation.first_cell = boundary(operation, 0).cell;
      operation.end_cell = boundary(operation, operation.bytes).cell;
    }
  }
}

void classify_regions(Program& program) {
  const auto is_weak_load = [](const PlacedOperation* access) { return !access->strong && !access->writes(); };
  for (const PlacedOperation* one : program.accesses) {
    Region& region = program.regions[program.region_of(*one)];
    for (const PlacedOperation* other : program.accesses) {
      if (program.region_of(*one) != program.region_of(*other)) continue;
      if (one->thread != other->thread && one->writes() && other->writes()) {
        region.one_writer = false;
      }
      if (program.morally_strong(*one, *other)) continue;
      region.uniform = false;
      if (!is_weak_load(one) && !is_weak_load(other)) region.ordered_writes = false;
    }
  }
}

bool update_from_successors(Program& program, int index) {
  ProgramPoint& site = program.sites[index];
  const int entry = program.entry[site.thread];
  std::uint64_t later_accesses = regions_of(program, site);
  std::uint64_t later_writes = site.instruction->writes() ? later_accesses : 0;
  for (const int next : program.flow[site.thread].successors(index - entry)) {
    later_accesses |= program.sites[entry + next].later_accesses;
    later_writes |= program.sites[entry + next].later_writes;
  }
  const bool changed = later_accesses != site.later_accesses || later_writes != site.later_writes;
  site.later_accesses = later_accesses;
  site.later_writes = later_writes;
  return changed;
}

void look_ahead(Program& program) {
  for (bool changed = true; changed; changed &= program.has_loops) {
    changed = false;
    for (int index = static_cast<int>(program.sites.size()) - 1; index >= 0; --index) {
      if (program.sites[index].instruction != nullptr) changed |= update_from_successors(program, index);
    }
  }
}

void find_unread_regions(Program& program) {
  for (const Cell& cell : program.cells) program.regions[cell.region].unread &= !cell.observed;
  for (const PlacedOperation* access : program.accesses) {
    const Instruction& instruction = *access->instruction;
    const RegisterSet& live = program.sites[access->site + 1].live;
    if ((instruction.updates() && instruction.arithmetic == Arithmetic::cas) ||
        std::any_of(instruction.results.begin(), instruction.results.end(), [&](int reg) { return live[reg]; })) {
      program.regions[program.region_of(*access)].unread = false;
    }
  }
}

bool is_nan_or_subnormal(Type type, Value value) {
  const int fraction_bits = type.bytes == 4 ? 23 : 52;
  const Value exponent_mask = (all_ones(type.bytes) >> 1) >> fraction_bits;
  const Value exponent = (value >> fraction_bits) & exponent_mask;
  return (exponent == 0 || exponent == exponent_mask) && (value & ((Value{1} << fraction_bits) - 1)) != 0;
}

}  // namespace

Program::Program(const Test& source)
    : test{source}, has_code{!source.is_compiled() && is_enumerable(source)}, observed{observables(source)} {
  for (int thread = 0; thread < threads(); ++thread) add_thread(*this, thread);
  for (const ProgramPoint& site : sites) {
    for (const PlacedOperation& operation : site.operations) {
      if (operation.is_access()) accesses.push_back(&operation);
    }
  }
  cut_into_cells(*this);
  classify_regions(*this);
  look_ahead(*this);
  find_unread_regions(*this);
}

Value Program::initial_value(int location, int offset, int bytes) const {
  const Location& memory = test.locations[location];
  const int size = memory.type.bytes;
  if (bytes == size && offset % size == 0) return memory.initial[offset / size];
  Value value = 0;
  for (int byte = 0; byte < bytes; ++byte) {
    value |= Value{byte_of(memory.initial[(offset + byte) / size], (offset + byte) % size)} << (8 * byte);
  }
  return value;
}

std::optional<Value> Program::fixed_value(int thread, const Operand& operand, Type type) const {
  if (!operand.is_register()) return operand.constant & all_ones(type.bytes);
  for (const Instruction& instruction : test.threads[thread].code) {
    if (std::count(instruction.results.begin(), instruction.results.end(), operand.reg) > 0) return std::nullopt;
  }
  const Register& reg = test.threads[thread].registers[operand.reg];
  return convert(reg.initial, reg.type, type);
}

bool Program::reaches(Scope scope, int from, int to) const {
  return from == to || dogcat::reaches(scope, test.threads[from].placement, test.threads[to].placement);
}

bool Program::scopes_include_each_other(const PlacedOperation& one, const PlacedOperation& other) const {
  return one.thread == other.thread ||
         in_each_others_scope(one, test.threads[one.thread].placement, other, test.threads[other.thread].placement);
}

bool Program::morally_strong(const PlacedOperation& one, const PlacedOperation& other) const {
  const bool overlap_completely = one.first_cell == other.first_cell && one.end_cell == other.end_cell &&
                                  one.virtual_address == other.virtual_address;
  return one.proxy == other.proxy && (!one.is_access() || !other.is_access() || overlap_completely) &&
         scopes_include_each_other(one, other);
}

std::uint64_t regions_of(const Program& program, const ProgramPoint& site) {
  std::uint64_t bits = 0;
  for (const PlacedOperation& operation : site.operations) {
    if (operation.is_access()) bits |= region_bit(program.region_of(operation));
  }
  return bits;
}

bool differ_in_size(const PlacedOperation& one, const PlacedOperation& other) {
  const int size = one.instruction->type.bytes;
  return size != other.instruction->type.bytes || (one.address.offset - other.address.offset) % size != 0;
}

void Calculator::note(const Instruction& instruction, Value left, Value right) {
  const Type type = instruction.type;
  if (type.kind != TypeKind::floating || instruction.arithmetic >= Arithmetic::exch) return;
  for (const Value value : {left, right, apply(instruction.arithmetic, type, left, right)}) {
    met_unusual_float_ |= is_nan_or_subnormal(type, value);
  }
}

Value Calculator::compute(const Instruction& instruction, std::span<const Value> operands, int result) {
  note(instruction, operands.front(), operands.back());
  return calculate(instruction, operands, result);
}

std::optional<Value> Calculator::update(const Test& test, const Instruction& instruction, Value old, Value first,
                                        Value second) {
  note(instruction, old, first);
  const bool in_shared_memory = test.locations[instruction.address.location].space == Space::shared;
  return updated_value(instruction, in_shared_memory, old, first, second);
}

}  // namespace dogcat::model
