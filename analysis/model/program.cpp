#include "analysis/model/program.hpp"

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>

#include "analysis/model/tearing/mix.hpp"

namespace dogcat::model {
namespace {

// More strong pieces than this would have their hybrids enumerated, so such an access is taken as weak.
constexpr int most_separate_elements = 4;

std::vector<Operation> operations_of(const Test& test, const Instruction& instruction, int thread, int site) {
  Operation operation{.instruction = &instruction, .thread = thread, .site = site};
  if (instruction.opcode == Opcode::fence || instruction.opcode == Opcode::proxy_fence) {
    operation.strong = instruction.opcode == Opcode::fence;
    return {operation};
  }
  if (!instruction.accesses_memory()) return {};

  operation.strong =
      instruction.updates() || (instruction.order != Order::weak && instruction.elements <= most_separate_elements);
  if (instruction.proxy != Proxy::non_coherent) operation.proxy = instruction.proxy;
  if (instruction.address.alias >= 0)
    operation.virtual_address = test.aliases[instruction.address.alias].virtual_address;
  const int count = operation.strong ? instruction.elements : 1;
  operation.bytes = instruction.bytes() / count;
  std::vector<Operation> operations(count, operation);
  for (int element = 0; element < count; ++element) {
    operations[element].element = element;
    operations[element].offset = instruction.address.offset + element * operation.bytes;
  }
  return operations;
}

void add_thread(Program& program, int thread) {
  const int entry = static_cast<int>(program.sites.size());
  program.entry.push_back(entry);
  std::map<std::string_view, int> labels;
  for (const Instruction& instruction : program.test.threads[thread].code) {
    const int site = static_cast<int>(program.sites.size());
    if (instruction.opcode == Opcode::label) labels[instruction.label] = site;
    program.sites.push_back({.instruction = &instruction,
                             .thread = thread,
                             .operations = operations_of(program.test, instruction, thread, site)});
  }
  for (int index = entry; index < std::ssize(program.sites); ++index) {
    Site& site = program.sites[index];
    if (site.instruction->opcode != Opcode::jump && site.instruction->opcode != Opcode::branch) continue;
    site.target = labels.at(site.instruction->label);
    if (site.target < index) program.has_loops = program.sites[site.target].loop_head = true;
  }
  program.sites.push_back({.thread = thread});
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
  const auto boundary = [&](const Operation& access, int past) -> Boundary& {
    return boundaries[{access.instruction->address.location, access.offset + past}];
  };
  for (const Operation* access : program.accesses) {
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
  for (Site& site : program.sites) {
    for (Operation& operation : site.operations) {
      if (!operation.is_access()) continue;
      operation.first_cell = boundary(operation, 0).cell;
      operation.end_cell = boundary(operation, operation.bytes).cell;
    }
  }
}

void classify_regions(Program& program) {
  const auto is_weak_load = [](const Operation* access) { return !access->strong && !access->instruction->writes(); };
  for (const Operation* one : program.accesses) {
    Region& region = program.regions[program.region_of(*one)];
    for (const Operation* other : program.accesses) {
      if (program.region_of(*one) != program.region_of(*other)) continue;
      if (one->thread != other->thread && one->instruction->writes() && other->instruction->writes()) {
        region.one_writer = false;
      }
      if (program.morally_strong(*one, *other)) continue;
      region.uniform = false;
      if (!is_weak_load(one) && !is_weak_load(other)) region.ordered_writes = false;
    }
  }
}

// A register that feeds only itself, like an unobserved count of a spin's rounds, is not live.
std::vector<bool> live_before(const Instruction& instruction, std::vector<bool> live) {
  const bool is_local = instruction.opcode == Opcode::move || instruction.opcode == Opcode::compute;
  if (is_local && !live[instruction.results.front()]) return live;
  for (const int result : instruction.results) live[result] = false;
  for (const Operand& operand : instruction.operands) {
    if (operand.is_register()) live[operand.reg] = true;
  }
  return live;
}

bool update_from_successors(Program& program, int index) {
  Site& site = program.sites[index];
  std::vector<bool> live(site.live.size());
  std::uint64_t later_accesses = 0;
  std::uint64_t later_writes = 0;
  for (const int next : program.successors(index)) {
    later_accesses |= program.sites[next].later_accesses;
    later_writes |= program.sites[next].later_writes;
    for (std::size_t reg = 0; reg < live.size(); ++reg) live[reg] = live[reg] || program.sites[next].live[reg];
  }
  const std::uint64_t accessed = regions_of(program, site);
  later_accesses |= accessed;
  if (site.instruction->writes()) later_writes |= accessed;
  live = live_before(*site.instruction, std::move(live));
  const bool changed = live != site.live || later_accesses != site.later_accesses || later_writes != site.later_writes;
  site.later_accesses = later_accesses;
  site.live = std::move(live);
  site.later_writes = later_writes;
  return changed;
}

void look_ahead(Program& program) {
  for (Site& site : program.sites) {
    site.live.resize(program.test.threads[site.thread].registers.size());
    if (site.instruction != nullptr) continue;
    for (const Observable& observable : program.observed) {
      if (observable.thread == site.thread) site.live[observable.index] = true;
    }
  }
  for (bool changed = true; changed;) {
    changed = false;
    for (int index = static_cast<int>(program.sites.size()) - 1; index >= 0; --index) {
      if (program.sites[index].instruction != nullptr) changed |= update_from_successors(program, index);
    }
    changed &= program.has_loops;
  }
}

void find_unread_regions(Program& program) {
  for (const Cell& cell : program.cells) program.regions[cell.region].unread &= !cell.observed;
  for (const Operation* access : program.accesses) {
    const Instruction& instruction = *access->instruction;
    const std::vector<bool>& live = program.sites[access->site + 1].live;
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

Program::Program(const Test& source) : test{source}, observed{observables(source)} {
  for (int thread = 0; thread < threads(); ++thread) add_thread(*this, thread);
  for (const Site& site : sites) {
    for (const Operation& operation : site.operations) {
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

std::vector<int> Program::successors(int site) const {
  const Site& here = sites[site];
  if (here.instruction == nullptr) return {};
  if (here.target < 0) return {site + 1};
  if (here.instruction->opcode == Opcode::jump) return {here.target};
  return {site + 1, here.target};
}

bool reaches(Scope scope, const Placement& from, const Placement& to) {
  if (scope == Scope::sys) return true;
  if (from.host || to.host || from.gpu != to.gpu) return false;
  if (scope == Scope::gpu || from.cta == to.cta) return true;
  return scope == Scope::cluster && from.cluster.has_value() && from.cluster == to.cluster;
}

bool Program::reaches(Scope scope, int from, int to) const {
  return from == to || model::reaches(scope, test.threads[from].placement, test.threads[to].placement);
}

bool Program::scopes_include_each_other(const Operation& one, const Operation& other) const {
  return one.thread == other.thread ||
         (one.strong && other.strong && reaches(one.instruction->scope, one.thread, other.thread) &&
          reaches(other.instruction->scope, other.thread, one.thread));
}

bool Program::morally_strong(const Operation& one, const Operation& other) const {
  const bool overlap_completely = one.first_cell == other.first_cell && one.end_cell == other.end_cell &&
                                  one.virtual_address == other.virtual_address;
  return one.proxy == other.proxy && (!one.is_access() || !other.is_access() || overlap_completely) &&
         scopes_include_each_other(one, other);
}

std::uint64_t regions_of(const Program& program, const Site& site) {
  std::uint64_t bits = 0;
  for (const Operation& operation : site.operations) {
    if (operation.is_access()) bits |= region_bit(program.region_of(operation));
  }
  return bits;
}

bool differ_in_size(const Operation& one, const Operation& other) {
  const int size = one.instruction->type.bytes;
  return size != other.instruction->type.bytes || (one.offset - other.offset) % size != 0;
}

Type value_type(const Instruction& instruction, std::size_t count) {
  if (instruction.elements == 1 || count > 1) return instruction.type;
  return {TypeKind::bits, instruction.bytes()};
}

Value Calculator::compute(const Instruction& instruction, Value left, Value right, bool flush) {
  const Type type = instruction.type;
  if (type.kind == TypeKind::floating && instruction.arithmetic != Arithmetic::exch) {
    for (const Value value : {left, right, apply(instruction.arithmetic, type, left, right)}) {
      met_unusual_float_ |= is_nan_or_subnormal(type, value);
    }
  }
  return apply(instruction.arithmetic, type, left, right, flush);
}

std::optional<Value> Calculator::update(const Test& test, const Instruction& instruction, Value old, Value first,
                                        Value second) {
  if (instruction.arithmetic == Arithmetic::cas) return old == first ? std::optional{second} : std::nullopt;
  const bool flush = instruction.type == Type{TypeKind::floating, 4} && instruction.arithmetic != Arithmetic::exch &&
                     test.locations[instruction.address.location].space != Space::shared;
  return compute(instruction, old, first, flush);
}

}  // namespace dogcat::model
