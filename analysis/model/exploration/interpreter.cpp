#include "analysis/model/exploration/interpreter.hpp"

#include <fmt/format.h>

#include <utility>

#include "analysis/model/exploration/accesses.hpp"
#include "analysis/model/exploration/asynchronous.hpp"
#include "litmus/support/error.hpp"

namespace dogcat::exploration {

Interpreter::Interpreter(Run& run, int lane, PrivateState& own, Rehearsal* rehearsal)
    : run_{run},
      lane_{lane},
      own_{own},
      state_{run.lanes[lane]},
      code_{run.code.code_of(lane)},
      rehearsal_{rehearsal} {}

Flow Interpreter::step() {
  const CodePoint& point = code_.points[own_.pc];
  if (own_.fork != nullptr && own_.fork->end == own_.pc) leave_fork();
  if (point.instruction == nullptr) return Flow::exit;
  instruction_ = point.instruction;
  if (own_.pc >= own_.branches_end) own_.branch_suspects = 0;
  guard_ = {.suspects = own_.branch_suspects};
  std::optional<TicketTerm> term;
  if (!state_.ticket_terms.empty() && rehearsal_ == nullptr && instruction_->is_pure()) {
    term = run_.tickets.term_of(lane_, *instruction_);
  }
  const Flow flow = execute(*this, *instruction_, point.operations);
  if (flow == Flow::jump) own_.pc = point.target;
  if (flow != Flow::next) return flow;
  ++own_.pc;
  if (own_.branch_suspects != 0) {
    for (const int result : instruction_->results) own_.registers[result].on.suspects |= own_.branch_suspects;
  }
  if (instruction_->updates() && rehearsal_ == nullptr) {
    const TicketTerm drawn = std::exchange(state_.progress.drawn, {});
    if (drawn.ticket >= 0 && instruction_->results.size() == 1 && instruction_->elements == 1 && point.halves.empty())
      term = drawn;
  }
  if (instruction_->guard) {
    for (const int result : instruction_->results) {
      own_.registers[result].on |= guard_;
      if (rehearsal_ == nullptr) run_.tickets.drop(lane_, result);
    }
  }
  // The guard of an update has steered already.
  if (term && (!instruction_->guard || instruction_->updates())) {
    run_.tickets.hold(lane_, instruction_->results.front(), *term);
  }
  if ((point.operations.size() > 1 || !point.halves.empty()) && rehearsal_ == nullptr) state_.elements.clear();
  return flow;
}

void Interpreter::leave_fork() {
  for (const int reg : std::exchange(own_.fork, nullptr)->registers) {
    own_.registers[reg].on.origins |= own_.fork_origins;
    if (rehearsal_ == nullptr) run_.tickets.drop(lane_, reg);
  }
  own_.fork_origins = 0;
}

const TicketTerm* Interpreter::ticket_in(int reg) const {
  return state_.ticket_terms.empty() || rehearsal_ != nullptr ? nullptr : run_.tickets.held_in(lane_, reg);
}

Tracked Interpreter::read(const Operand& operand, Type as) {
  if (operand.is_register()) {
    const Tracked& held = own_.registers[operand.reg];
    const Type type = code_.kernel->registers[operand.reg].type;
    return {type.bytes == as.bytes ? held.value : convert(held.value, type, as), held.on};
  }
  if (operand.special == Special::none) return {operand.constant & all_ones(as.bytes)};
  if (operand.special != Special::time) return {run_.code.special(lane_, operand.special) & all_ones(as.bytes)};
  own_.read_time = true;
  return {own_.time & all_ones(as.bytes), {.origins = from_clock}};
}

void Interpreter::write(int reg, const Tracked& value, Type from) {
  const Type type = code_.kernel->registers[reg].type;
  if (ticket_in(reg) != nullptr) run_.tickets.drop(lane_, reg);
  own_.registers[reg] = {
      type.bytes == from.bytes ? value.value & all_ones(type.bytes) : convert(value.value, from, type), value.on};
}

Tracked Interpreter::slice(const Tracked& value, int /*width*/, int offset, Type part) {
  return {slice_of(value.value, offset, part.bytes), value.on};
}

Tracked Interpreter::join(const Tracked& low, const Tracked& high, int offset) {
  return {low.value | high.value << (8 * offset), low.on | high.on};
}

Tracked Interpreter::compute(const Instruction& instruction, std::span<const Tracked> operands, int result) {
  std::array<Value, most_operands> values;
  Dependencies on{.origins = is_approximate(instruction) ? from_approximation : 0};
  for (std::size_t index = 0; index < operands.size(); ++index) {
    values[index] = operands[index].value;
    on |= operands[index].on;
  }
  // What a selection passes over can matter only if the selection changes.
  if (instruction.function == Function::selp) {
    const bool takes_first = (values[2] != 0) != instruction.operands[2].negated;
    on.origins = (operands[takes_first ? 0 : 1].on | operands[2].on).origins;
  }
  const Value value = calculate(instruction, std::span{values}.first(operands.size()), result);
  if (is_nan(instruction.type, value)) on.origins |= from_nan;
  return {value, on};
}

void Interpreter::steer(const Dependencies& on) {
  run_.totals.in_control |= on.origins;
  if (rehearsal_ == nullptr) state_.progress.control_suspects |= on.suspects;
}

std::optional<bool> Interpreter::decide(Relation relation, Type type, const Operand& left, const Operand& right) {
  Tracked one = read(left, type);
  const Tracked other = read(right, type);
  const bool answer = compare(relation, type, one.value, other.value);
  const CodePoint& point = code_.points[own_.pc];
  const bool selects = instruction_->is_pure() || point.fork || own_.fork != nullptr;
  if (const TicketTerm* term = selects ? nullptr : ticket_in(left.reg)) {
    run_.tickets.note_choice(*term, relation, type, other.value, answer);
    one.on.origins = term->others;
  }
  guard_ |= one.on | other.on;
  if (selects && !instruction_->is_pure()) {
    if (own_.fork == nullptr && guard_.origins != 0) own_.fork = &*point.fork;
    own_.fork_origins |= std::exchange(guard_.origins, 0);
  }
  if (instruction_->accesses_memory()) {
    run_.totals.in_control |= guard_.origins;
  } else if (point.join >= 0) {
    // What both ways lead to does not depend on the choice (§8.10.4).
    run_.totals.in_control |= guard_.origins;
    own_.branch_suspects = guard_.suspects;
    own_.branches_end = std::max(own_.branches_end, point.join);
  } else if (!instruction_->is_pure()) {
    steer(guard_);
  }
  return answer;
}

Tracked Interpreter::generic_address(const Address& address) {
  Tracked sum{static_cast<std::uint64_t>(std::int64_t{address.offset})};
  if (address.reg >= 0) {
    const Tracked index = read({.reg = address.reg}, {TypeKind::bits, 8});
    sum = {sum.value + index.value * address.scale, index.on};
  }
  if (address.location >= 0) {
    sum.value += run_.code.workload.locations[address.location];
  } else if (address.space > StateSpace::global) {
    sum.value = addresses::window(address.space) + static_cast<std::uint32_t>(sum.value);
  }
  return sum;
}

std::nullopt_t Interpreter::fault(const Operation& operation, int bytes, Fault::Kind kind, const std::string& where) {
  const char* verb = operation.updates() ? "updates" : operation.reads() ? "reads" : "writes";
  if (rehearsal_ == nullptr) run_.fault(lane_, kind, fmt::format("{} {} bytes at {}", verb, bytes, where));
  return std::nullopt;
}

std::optional<MemoryPlace> Interpreter::locate(const Operation& operation, std::uint64_t address, int bytes,
                                               int alignment) {
  const std::optional<MemoryPlace> place = run_.memory.find(lane_, address, bytes);
  if (!place) return fault(operation, bytes, Fault::Kind::out_of_bounds, run_.memory.describe_stray(lane_, address));
  if (run_.code.has_several_devices && place->variable->space == StateSpace::global &&
      !place->variable->symbol.empty() &&
      run_.code.workload.lanes[lane_].placement.gpu != run_.code.workload.lanes.front().placement.gpu) {
    throw Unsupported{
        fmt::format("each GPU has a `{}` of its own, and dogcat knows only the first's", place->variable->name),
        "pass a location instead"};
  }
  if (address % alignment == 0) return place;
  return fault(
      operation, std::max(bytes, alignment), Fault::Kind::misaligned,
      fmt::format("{}, which is not aligned to {}", name_place(*place->variable, place->offset, 0), alignment));
}

std::optional<MemoryPlace> Interpreter::locate(const Operation& operation, int bytes, int alignment) {
  const Tracked pointer = generic_address(operation.address);
  steer(pointer.on | guard_);
  return locate(operation, static_cast<std::uint64_t>(pointer.value), bytes, alignment);
}

std::optional<Tracked> Interpreter::perform_halves(const Operation& packed, const Tracked& operand) {
  Tracked whole;
  for (int index = 0; index < 2; ++index) {
    const Operation& half = code_.points[own_.pc].halves[2 * packed.element + index];
    const Tracked part = slice(operand, packed.bytes, index * half.bytes, {TypeKind::bits, half.bytes});
    const std::optional<Tracked> old = rehearsal_ == nullptr ? perform(half, part, part) : std::nullopt;
    if (!old) return std::nullopt;
    whole = join(whole, *old, index * half.bytes);
  }
  return whole;
}

std::optional<Tracked> Interpreter::perform(const Operation& operation, const Tracked& first, const Tracked& second) {
  if (!operation.is_access()) {
    if (rehearsal_ == nullptr) perform_fence(run_, lane_, operation);
    if (rehearsal_ != nullptr) rehearsal_->fences.add(Value(operation.order)).add(Value(operation.scope));
    return Tracked{};
  }
  const bool is_packed = !code_.points[own_.pc].halves.empty();
  if (is_packed && operation.bytes == instruction_->type.bytes) return perform_halves(operation, first);
  if (rehearsal_ == nullptr && operation.element < std::ssize(state_.elements))
    return state_.elements[operation.element];

  const Tracked pointer = generic_address(operation.address);
  const auto address = static_cast<std::uint64_t>(pointer.value);
  const StateSpace space = addresses::space_of(address);
  const bool may_be_slot = !operation.strong && space <= StateSpace::shared && instruction_->accesses_memory();
  const TicketTerm* slot = may_be_slot ? ticket_in(operation.address.reg) : nullptr;
  const Origins steering = slot != nullptr ? slot->others : pointer.on.origins;
  // Whatever the math library reads takes on the origins of its address.
  if (!code_.points[own_.pc].in_math_library) run_.totals.in_control |= steering;
  const bool is_whole = operation.element == 0 && !instruction_->split && instruction_->accesses_memory();
  const bool is_private = space == StateSpace::local || space == StateSpace::parameter;
  const std::optional<MemoryPlace> place =
      is_private ? std::nullopt
                 : locate(operation, address, operation.bytes, is_whole ? instruction_->bytes() : operation.bytes);
  if (!is_private && !place) {
    run_.totals.in_control |= pointer.on.origins;
    return std::nullopt;
  }
  if (operation.writes() && (space == StateSpace::constant || space == StateSpace::parameter)) {
    return fault(operation, operation.bytes, Fault::Kind::out_of_bounds, "memory that a kernel can only read");
  }

  std::optional<Tracked> value;
  if (space == StateSpace::local) {
    value = access_local(operation, static_cast<std::uint32_t>(address), first, second);
  } else if (space == StateSpace::parameter) {
    value = read_parameter(operation, static_cast<std::uint32_t>(address));
  } else if (space == StateSpace::constant) {
    value = initial_value(*place, operation.bytes);
  } else {
    value = access_shared({&operation, nullptr, first, second, pointer.on | guard_}, *place);
    // A varied read has sources that turn on which slot it is of.
    if (slot != nullptr && value && run_.log.back().decision < 0) {
      run_.tickets.note_access(*slot);
    } else if (slot != nullptr) {
      run_.totals.in_control |= pointer.on.origins;
    }
  }
  if (value) value->on |= pointer.on;
  if (value && (instruction_->elements > 1 || is_packed) && instruction_->accesses_memory() && rehearsal_ == nullptr)
    state_.elements.push_back(*value);
  return value;
}

std::optional<Tracked> Interpreter::access_shared(const PendingAccess& access, const MemoryPlace& place) {
  if (rehearsal_ == nullptr) {
    state_.progress.pending = access;
    state_.progress.pending.history = &current_history(run_, place, access.operation->bytes);
    if (place.block >= 0 && !access.operation->on_mbarrier &&
        run_.mbarriers.holds_any(*state_.progress.pending.history)) {
      run_.misuse(lane_,
                  fmt::format("accesses the mbarrier in `{}` as data, with no `mbarrier.inval`", place.variable->name));
    }
    return perform_pending(run_, lane_);
  }
  if (rehearsal_->answer) {
    rehearsal_->answered = access;
    return std::exchange(rehearsal_->answer, std::nullopt);
  }
  History* polled = rehearsal_->polled;
  rehearsal_->stopped_at = access;
  if (polled->variable == place.variable && polled->block == place.block && polled->offset == place.offset) {
    rehearsal_->stopped_at.history = polled;
  }
  return std::nullopt;
}

std::optional<Tracked> Interpreter::access_local(const Operation& operation, std::uint32_t offset, const Tracked& first,
                                                 const Tracked& second) {
  if (std::size_t{offset} + operation.bytes > state_.local.size()) {
    return fault(operation, operation.bytes, Fault::Kind::out_of_bounds,
                 "an address outside the thread's local variables");
  }
  Tracked old;
  for (int byte = 0; byte < operation.bytes; ++byte) {
    old.value |= Value{state_.local[offset + byte]} << (8 * byte);
    old.on |= state_.local_dependencies[offset + byte];
  }
  if (!operation.writes()) return old;
  if (rehearsal_ != nullptr) return std::nullopt;
  Tracked value{first.value, first.on | guard_};
  if (operation.updates()) {
    value.value = updated_value(*instruction_, false, old.value, first.value, second.value).value_or(old.value);
    value.on |= old.on | second.on;
  }
  for (int byte = 0; byte < operation.bytes; ++byte) {
    std::uint8_t& held = state_.local[offset + byte];
    state_.progress.local_digest ^= StateDigest{}.add(offset + byte).add(held).value();
    held = byte_of(value.value, byte);
    state_.progress.local_digest ^= StateDigest{}.add(offset + byte).add(held).value();
    state_.local_dependencies[offset + byte] = value.on;
  }
  return old;
}

std::optional<Tracked> Interpreter::read_parameter(const Operation& operation, std::uint32_t offset) {
  const std::vector<std::uint8_t>& arguments = run_.code.grid_of(lane_).arguments;
  if (std::size_t{offset} + operation.bytes > arguments.size()) {
    return fault(operation, operation.bytes, Fault::Kind::out_of_bounds, "an address past the kernel's parameters");
  }
  Tracked value;
  for (int byte = 0; byte < operation.bytes; ++byte) value.value |= Value{arguments[offset + byte]} << (8 * byte);
  return value;
}

bool Interpreter::meet(const Instruction& instruction) {
  if (instruction.opcode == Opcode::asynchronous)
    return perform_asynchronous(run_, lane_, *this, code_.points[own_.pc]);
  if (rehearsal_ != nullptr) return false;
  std::array<Tracked, most_operands> operands;
  const int count = static_cast<int>(instruction.operands.size());
  for (int index = 0; index < count; ++index) {
    operands[index] = read(instruction.operands[index], operand_type(instruction, index));
    const bool says_who_meets = instruction.is_barrier() ? index < 2 : index == count - 1;
    if (says_who_meets) steer(operands[index].on);
  }
  steer(guard_);
  run_.meetings.arrive(lane_, instruction, operands);
  return false;
}

StateDigest digest_of_registers(const CodePoint& point, const PrivateState& own) {
  StateDigest digest;
  digest.add(own.pc);
  for (const int reg : point.live) digest.add(own.registers[reg].value);
  return digest;
}

bool let_time_pass(PrivateState& own, int& jumps) {
  constexpr int most_jumps = 6;
  if (!std::exchange(own.read_time, false) || jumps == most_jumps) return false;
  // The low bits change too, since %clock has only 32.
  ++jumps;
  own.time += (std::uint64_t{1} << (10 * jumps)) + (jumps > 3 ? std::uint64_t{1} << 30 : 0);
  return true;
}

}  // namespace dogcat::exploration
