#include "analysis/model/sequential/machine.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace dogcat::model {
namespace {

static_assert(std::endian::native == std::endian::little, "states hold values as the GPU's memory does");

constexpr int site_bytes = 2;
// A loop that touches no memory still has to end a step now and then.
constexpr int most_local_instructions = 256;

Value load(const MachineState& state, int at, int bytes) {
  Value value = 0;
  std::memcpy(&value, &state[at], bytes);
  return value;
}

void store(MachineState& state, int at, int bytes, Value value) { std::memcpy(&state[at], &value, bytes); }

bool is_local(const ProgramPoint& site) {
  return site.instruction != nullptr && !site.instruction->accesses_memory() && !site.instruction->is_barrier();
}

}  // namespace

// The evaluator's machine, for one thread in one state.
class Machine::Stepper : public ConcreteMachine<Stepper> {
 public:
  Stepper(Machine& machine, MachineState& state, int thread)
      : machine_{machine}, program_{machine.program_}, state_{state}, thread_{thread} {}

  // Returns the next site.
  int step(int index) {
    const ProgramPoint& site = program_.sites[index];
    return site.after(execute(*this, *site.instruction, site.operations), index);
  }

  [[nodiscard]] Value read(const Operand& source, Type as) const {
    if (!source.is_register()) return source.constant & all_ones(as.bytes);
    const Type held = program_.register_type(thread_, source.reg);
    return convert(load(state_, machine_.register_at_[thread_][source.reg], held.bytes), held, as);
  }

  void write(int reg, Value value, Type from) {
    const Type held = program_.register_type(thread_, reg);
    store(state_, machine_.register_at_[thread_][reg], held.bytes, convert(value, from, held));
  }

  Value compute(const Instruction& instruction, std::span<const Value> operands, int result) {
    return machine_.calculator_.compute(instruction, operands, result);
  }

  std::optional<Value> perform(const PlacedOperation& operation, Value first, Value second) {
    if (!operation.is_access()) return 0;
    const int at = machine_.cell_at_[operation.first_cell];
    const Value old = load(state_, at, operation.bytes);
    if (!operation.writes()) return old;
    const std::optional<Value> value =
        operation.updates() ? machine_.calculator_.update(program_.test, *operation.instruction, old, first, second)
                            : first;
    if (value && !program_.regions[program_.region_of(operation)].unread) {
      store(state_, at, operation.bytes, *value);
      machine_.written_[&operation].insert(*value);
    }
    return old;
  }

  // A barrier may lead to several states, so step_at_barrier() takes it.
  static bool meet(const Instruction& /*barrier*/) { return false; }

 private:
  Machine& machine_;
  const Program& program_;
  MachineState& state_;
  int thread_;
};

Machine::Machine(const Program& program, Calculator& calculator, WrittenValues& written)
    : program_{program}, calculator_{calculator}, written_{written} {
  int at = site_bytes * program.threads();
  for (const Thread& thread : program.test.threads) {
    std::vector<int>& places = register_at_.emplace_back();
    for (const Register& reg : thread.registers) places.push_back(std::exchange(at, at + reg.type.bytes));
  }
  for (const Cell& cell : program.cells) cell_at_.push_back(std::exchange(at, at + cell.bytes));
  meetings_at_ = at;
}

MachineState Machine::start() {
  MachineState state(meetings_at_, '\0');
  for (int index = 0; index < std::ssize(program_.cells); ++index) {
    const Cell& cell = program_.cells[index];
    store(state, cell_at_[index], cell.bytes, program_.initial_value(cell.location, cell.offset, cell.bytes));
  }
  for (int thread = 0; thread < program_.threads(); ++thread) {
    const std::vector<Register>& registers = program_.test.threads[thread].registers;
    for (std::size_t reg = 0; reg < registers.size(); ++reg) {
      store(state, register_at_[thread][reg], registers[reg].type.bytes, registers[reg].initial);
    }
    go_on(state, thread, program_.entry[thread]);
  }
  return state;
}

int Machine::site_of(const MachineState& state, int thread) {
  return static_cast<int>(load(state, site_bytes * thread, site_bytes));
}

bool Machine::has_finished(const MachineState& state, int thread) const {
  return program_.sites[site_of(state, thread)].instruction == nullptr;
}

// Runs what no other thread can tell from a pause, then clears dead registers so that like states are equal.
void Machine::go_on(MachineState& state, int thread, int site) {
  Stepper stepper{*this, state, thread};
  for (int count = 0; count < most_local_instructions && is_local(program_.sites[site]); ++count) {
    site = stepper.step(site);
  }
  store(state, site_bytes * thread, site_bytes, site);
  const RegisterSet& live = program_.sites[site].live;
  for (int reg = 0; reg < live.size(); ++reg) {
    if (!live[reg]) store(state, register_at_[thread][reg], program_.register_type(thread, reg).bytes, 0);
  }
}

bool Machine::step(const MachineState& state, int thread, std::vector<MachineState>& next) {
  const int index = site_of(state, thread);
  const ProgramPoint& site = program_.sites[index];
  if (site.instruction == nullptr) return false;
  if (site.instruction->is_barrier()) return step_at_barrier(state, thread, next);
  MachineState& after = next.emplace_back(state);
  go_on(after, thread, is_local(site) ? index : Stepper{*this, after, thread}.step(index));
  return true;
}

// A thread that a wrong guess holds up counts as able to move and has no step, so it never makes a hang.
bool Machine::step_at_barrier(const MachineState& state, int thread, std::vector<MachineState>& next) {
  const int index = site_of(state, thread);
  const ProgramPoint& site = program_.sites[index];
  const ThreadSet self = thread_bit(thread);
  std::vector<Meeting> meetings = meetings_of(state);
  for (Meeting& meeting : meetings) {
    if ((meeting.waiting & self) == 0) continue;
    if (!meeting.is_open()) return !meeting.is_short();
    meeting.waiting &= ~self;
    go_on(next.emplace_back(with_meetings(state, meetings)), thread, index + 1);
    return true;
  }

  BarrierOperands operands;
  MachineState scratch = state;
  for (int at = 0; at < std::ssize(site.instruction->operands); ++at) {
    (at == 0 ? operands.id : operands.quorum) =
        static_cast<std::uint32_t>(Stepper{*this, scratch, thread}.read(site.instruction->operands[at], Type{}));
  }
  const bool waits = site.instruction->opcode == Opcode::barrier_sync;
  const auto arrive = [&](Meeting& meeting) {
    if (!meeting.admits(thread)) return;
    meeting.arrived |= self;
    if (waits) meeting.waiting |= self;
    MachineState& after = next.emplace_back(with_meetings(state, meetings));
    if (!waits) go_on(after, thread, index + 1);
  };
  if (const int found = find_meeting(meetings, site, operands); found >= 0) {
    arrive(meetings[found]);
    return true;
  }
  meetings.emplace_back();
  for (const Meeting& guess : possible_meetings(program_, site, operands)) {
    meetings.back() = guess;
    arrive(meetings.back());
  }
  return true;
}

std::vector<Meeting> Machine::meetings_of(const MachineState& state) const {
  std::vector<Meeting> meetings((state.size() - meetings_at_) / sizeof(Meeting));
  std::copy(state.begin() + meetings_at_, state.end(), reinterpret_cast<char*>(meetings.data()));
  return meetings;
}

MachineState Machine::with_meetings(const MachineState& state, std::vector<Meeting> meetings) const {
  static_assert(std::has_unique_object_representations_v<Meeting>);
  std::erase_if(meetings, [](const Meeting& one) { return one.arrived == one.possible && one.waiting == 0; });
  MachineState packed = state.substr(0, meetings_at_);
  packed.append(reinterpret_cast<const char*>(meetings.data()), meetings.size() * sizeof(Meeting));
  return packed;
}

Outcome Machine::outcome_of(const MachineState& state) const {
  Outcome outcome;
  for (const Observable& observable : program_.observed) {
    const int size = type_of(program_.test, observable).bytes;
    if (observable.is_register()) {
      outcome.values.push_back(load(state, register_at_[observable.thread][observable.index], size));
      continue;
    }
    const int start = observable.element * size;
    Value value = program_.initial_value(observable.index, start, size);
    for (int index = 0; index < std::ssize(program_.cells); ++index) {
      const Cell& cell = program_.cells[index];
      const int from = std::max(start, cell.offset);
      const int bytes = std::min(start + size, cell.offset + cell.bytes) - from;
      if (cell.location != observable.index || bytes <= 0) continue;
      value &= ~(all_ones(bytes) << (8 * (from - start)));
      value |= load(state, cell_at_[index] + from - cell.offset, bytes) << (8 * (from - start));
    }
    outcome.values.push_back(value);
  }
  return outcome;
}

}  // namespace dogcat::model
