// Every scope is run as the system's, and a weak access as a relaxed one. That is at least as strong as PTX asks, so
// whatever the model forbids must not appear here either.
#include "harness/cpu/host_thread.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "harness/cpu/machine_access.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

// An instruction, with all that can be worked out before it runs.
struct Step {
  Instruction instruction;
  cpu::MachineAccess access;
  int piece_bytes = 0;  // of one machine access
  bool releases = false;
  bool acquires = false;
  bool flushes_subnormals = false;
  std::uint32_t target = 0;  // of a jump or branch
};

void plan_access(const Test& test, Step& step) {
  const Instruction& instruction = step.instruction;
  if (instruction.proxy == Proxy::non_coherent) throw Unsupported{"a CPU has no non-coherent load"};
  if (instruction.proxy != Proxy::generic) throw Unsupported{"a CPU has no surface, texture or constant proxy"};
  if (instruction.address.alias >= 0) throw Unsupported{"host threads cannot use a second address for a location"};

  // PTX makes a vector atomic one atomic for each element.
  step.piece_bytes = instruction.split || instruction.updates() ? instruction.type.bytes : instruction.bytes();
  step.access = cpu::machine_access(step.piece_bytes);
  if (step.access.load == nullptr || instruction.bytes() > static_cast<int>(sizeof(Value))) {
    throw Unsupported{fmt::format("this CPU has no indivisible {}-bit access", 8 * instruction.bytes())};
  }
  if (instruction.address.offset % step.piece_bytes != 0) {
    throw Unsupported{"a misaligned access faults on a GPU, and a CPU would carry it out"};
  }
  step.flushes_subnormals = instruction.type == Type{TypeKind::floating, 4} &&
                            instruction.arithmetic != Arithmetic::exch &&
                            test.locations.at(instruction.address.location).space != Space::shared;
}

Step plan(const Test& test, const Thread& thread, const Instruction& instruction) {
  if (instruction.is_barrier()) throw Unsupported{"a host thread cannot join a block's barrier"};
  if (instruction.opcode == Opcode::proxy_fence) throw Unsupported{"a CPU has no proxy fences"};

  const bool both = instruction.order == Order::acq_rel || instruction.order == Order::sc;
  Step step{.instruction = instruction,
            .releases = both || instruction.order == Order::release,
            .acquires = both || instruction.order == Order::acquire};
  if (instruction.accesses_memory()) plan_access(test, step);
  if (instruction.opcode == Opcode::jump || instruction.opcode == Opcode::branch) {
    const auto label = std::find_if(thread.code.begin(), thread.code.end(), [&](const Instruction& other) {
      return other.opcode == Opcode::label && other.label == instruction.label;
    });
    step.target = static_cast<std::uint32_t>(label - thread.code.begin());
  }
  return step;
}

// One thread's registers during an iteration.
class RegisterFile {
 public:
  RegisterFile(std::span<const Register> declared, std::span<Value> values) : declared_{declared}, values_{values} {}

  [[nodiscard]] Value read(const Operand& operand, Type as) const {
    if (!operand.is_register()) return operand.constant & all_ones(as.bytes);
    return converted(values_[operand.reg], declared_[operand.reg].type, as);
  }

  void write(int reg, Value value, Type from) const { values_[reg] = converted(value, from, declared_[reg].type); }

  // The bytes that an instruction's operands stand for: one operand for each element, or one for them all.
  [[nodiscard]] Value gather(const Instruction& instruction, std::span<const Operand> operands) const {
    if (operands.size() == 1) return read(operands[0], whole_type(instruction));
    Value bits = 0;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      bits |= read(operands[i], instruction.type) << (8 * i * instruction.type.bytes);
    }
    return bits;
  }

  void scatter(const Instruction& instruction, Value bits) const {
    const Type type = instruction.results.size() == 1 ? whole_type(instruction) : instruction.type;
    for (std::size_t i = 0; i < instruction.results.size(); ++i) {
      write(instruction.results[i], (bits >> (8 * i * type.bytes)) & all_ones(type.bytes), type);
    }
  }

 private:
  static Value converted(Value value, Type from, Type to) {
    return from.bytes == to.bytes ? value : convert(value, from, to);
  }
  static Type whole_type(const Instruction& instruction) {
    return instruction.elements == 1 ? instruction.type : Type{TypeKind::bits, instruction.bytes()};
  }

  std::span<const Register> declared_;
  std::span<Value> values_;
};

// Returns the old value.
Value update(const Step& step, std::byte* address, Value operand) {
  const Instruction& instruction = step.instruction;
  for (Value old = step.access.load(address);;) {
    const Value next = apply(instruction.arithmetic, instruction.type, old, operand, step.flushes_subnormals);
    const Value found = step.access.compare_exchange(address, old, next);
    if (found == old) return old;
    old = found;
  }
}

void idle(std::uint32_t turns) {
  for (std::uint32_t turn = 0; turn < turns; ++turn) asm volatile("");
}

void access_memory(const Step& step, std::byte* address, const RegisterFile& registers, std::uint32_t delay) {
  const Instruction& instruction = step.instruction;
  if (instruction.updates() && instruction.arithmetic == Arithmetic::cas) {
    registers.scatter(instruction,
                      step.access.compare_exchange(address, registers.read(instruction.operands[0], instruction.type),
                                                   registers.read(instruction.operands[1], instruction.type)));
    return;
  }
  const Value source = instruction.writes() ? registers.gather(instruction, instruction.operands) : 0;
  Value loaded = 0;
  for (int offset = 0; offset < instruction.bytes(); offset += step.piece_bytes) {
    const Value piece = (source >> (8 * offset)) & all_ones(step.piece_bytes);
    if (instruction.opcode == Opcode::store) {
      step.access.store(address + offset, piece);
    } else {
      loaded |= (instruction.updates() ? update(step, address + offset, piece) : step.access.load(address + offset))
                << (8 * offset);
    }
    idle(delay);
  }
  registers.scatter(instruction, loaded);
}

// Returns whether the step jumps.
bool execute(const Step& step, std::span<std::byte* const> locations, const RegisterFile& registers,
             std::uint32_t delay) {
  const Instruction& instruction = step.instruction;
  const auto operand = [&](std::size_t index) { return registers.read(instruction.operands[index], instruction.type); };
  switch (instruction.opcode) {
    case Opcode::load:
    case Opcode::store:
    case Opcode::atomic:
    case Opcode::reduction:
      if (step.releases) std::atomic_thread_fence(std::memory_order_release);
      access_memory(step, locations[instruction.address.location] + instruction.address.offset, registers, delay);
      if (step.acquires) std::atomic_thread_fence(std::memory_order_acquire);
      return false;
    case Opcode::fence:
      if (instruction.order == Order::sc) {
        std::atomic_thread_fence(std::memory_order_seq_cst);
      } else {
        std::atomic_thread_fence(std::memory_order_acq_rel);
      }
      return false;
    case Opcode::move: registers.write(instruction.results[0], operand(0), instruction.type); return false;
    case Opcode::compute:
      registers.write(instruction.results[0], apply(instruction.arithmetic, instruction.type, operand(0), operand(1)),
                      instruction.type);
      return false;
    case Opcode::jump: return true;
    case Opcode::branch: return compare(instruction.relation, instruction.type, operand(0), operand(1));
    default: return false;
  }
}

}  // namespace

struct HostThread::Program {
  std::vector<Register> registers;
  std::vector<Step> steps;
};

HostThread::HostThread(const Test& test, int thread) {
  const Thread& source = test.threads.at(thread);
  if (source.body) throw Unsupported{"a body in CUDA C++ runs only on a GPU"};
  Program program{.registers = source.registers};
  for (const Instruction& instruction : source.code) program.steps.push_back(plan(test, source, instruction));
  program_ = std::make_shared<const Program>(std::move(program));
}

bool HostThread::run(std::span<std::byte* const> locations, std::span<Value> registers,
                     std::uint32_t spin_limit) const {
  for (std::size_t i = 0; i < program_->registers.size(); ++i) registers[i] = program_->registers[i].initial;
  std::uint32_t position = 0;
  return resume(locations, registers, position, spin_limit);
}

bool HostThread::resume(std::span<std::byte* const> locations, std::span<Value> registers, std::uint32_t& position,
                        std::uint32_t spin_limit, std::uint32_t delay) const {
  const RegisterFile file{program_->registers, registers};
  const std::span<const Step> steps = program_->steps;
  for (std::uint32_t next = position; next < steps.size();) {
    const Step& step = steps[next++];
    if (!execute(step, locations, file, delay)) continue;
    const bool backward = step.target < next;
    next = position = step.target;
    if (backward && spin_limit-- == 0) return false;
    if (backward) delay = 0;
  }
  return true;
}

}  // namespace dogcat
