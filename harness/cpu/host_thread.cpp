// Every scope is run as the system's, and a weak access as a relaxed one. That is at least as strong as PTX asks, so
// whatever the model forbids must not appear here either.
#include "harness/cpu/host_thread.hpp"

#include <fmt/format.h>

#include <atomic>

#include "harness/cpu/machine_access.hpp"
#include "kernels/emit/loops.hpp"
#include "kernels/emit/runnable.hpp"
#include "litmus/ir/evaluator.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

// An operation, with all that can be worked out before it runs.
struct HostOperation : Operation {
  cpu::MachineAccess access;
  bool in_shared_memory = false;
  bool fence_before = false;
  bool fence_after = false;
};

struct Step {
  std::vector<HostOperation> operations;
  int target = -1;  // of a jump or branch
};

HostOperation plan_operation(const Test& test, const Operation& operation) {
  if (operation.kind == OperationKind::proxy_fence) throw Unsupported{"a CPU has no proxy fences"};
  if (operation.proxy == Proxy::non_coherent) throw Unsupported{"a CPU has no non-coherent load"};
  if (operation.proxy != Proxy::generic) throw Unsupported{"a CPU has no surface, texture or constant proxy"};
  HostOperation planned{operation};
  planned.fence_before = operation.releases();
  planned.fence_after = operation.order == Order::acquire || operation.order == Order::acq_rel;
  if (!operation.is_access()) return planned;

  if (operation.address.alias >= 0) throw Unsupported{"host threads cannot use a second address for a location"};
  planned.access = cpu::machine_access(operation.bytes);
  const int whole_bytes = operation.instruction->bytes();
  if (planned.access.load == nullptr || whole_bytes > static_cast<int>(sizeof(Value)))
    throw Unsupported{fmt::format("this CPU has no indivisible {}-bit access", 8 * whole_bytes)};
  if (operation.address.is_fixed() && operation.address.offset % operation.bytes != 0)
    throw Unsupported{"a misaligned access faults on a GPU, and a CPU would carry it out"};
  planned.in_shared_memory = test.locations.at(operation.address.location).space == Space::shared;
  return planned;
}

// One thread's registers and the real memory, during an iteration.
class HostMachine : public ConcreteMachine<HostMachine> {
 public:
  HostMachine(const Test& test, int thread, std::span<std::byte* const> locations, std::span<Value> registers,
              std::uint32_t delay)
      : test_{test},
        thread_{thread},
        declared_{test.threads[thread].registers},
        locations_{locations},
        registers_{registers},
        delay_{delay} {}

  void stop_idling() { delay_ = 0; }

  [[nodiscard]] Value read(const Operand& operand, Type as) const {
    if (!operand.is_register()) return operand.constant & all_ones(as.bytes);
    return converted(registers_[operand.reg], declared_[operand.reg].type, as);
  }

  void write(int reg, Value value, Type from) const { registers_[reg] = converted(value, from, declared_[reg].type); }

  [[nodiscard]] std::optional<Value> perform(const HostOperation& operation, Value first, Value second) const {
    if (operation.order == Order::sc) std::atomic_thread_fence(std::memory_order_seq_cst);
    if (operation.fence_before) std::atomic_thread_fence(std::memory_order_release);
    const Value found = operation.is_access() ? access(operation, first, second) : 0;
    if (operation.fence_after) std::atomic_thread_fence(std::memory_order_acquire);
    return found;
  }

  static bool meet(const Instruction& /*barrier*/) { return true; }  // the constructor of HostThread admits none

 private:
  static Value converted(Value value, Type from, Type to) {
    return from.bytes == to.bytes ? value : convert(value, from, to);
  }

  [[nodiscard]] int computed_offset(const Operation& operation) const {
    const std::optional<int> offset = offset_inside(test_, operation, read({.reg = operation.address.reg}, index_type));
    if (offset) return *offset;
    throw stray_access(test_, thread_, *operation.instruction);
  }

  [[nodiscard]] Value access(const HostOperation& operation, Value first, Value second) const {
    std::byte* const address = locations_[operation.address.location] +
                               (operation.address.reg < 0 ? operation.address.offset : computed_offset(operation));
    Value found = 0;
    if (operation.updates()) {
      found = update(operation, address, first, second);
    } else if (operation.reads()) {
      found = operation.access.load(address);
    } else {
      operation.access.store(address, first);
    }
    for (std::uint32_t turn = 0; turn < delay_; ++turn) asm volatile("");
    return found;
  }

  // Returns the old value.
  static Value update(const HostOperation& operation, std::byte* address, Value first, Value second) {
    for (Value old = operation.access.load(address);;) {
      const std::optional<Value> next =
          updated_value(*operation.instruction, operation.in_shared_memory, old, first, second);
      const Value found = operation.access.compare_exchange(address, old, next.value_or(old));
      if (found == old) return old;
      old = found;
    }
  }

  const Test& test_;
  int thread_;
  std::span<const Register> declared_;
  std::span<std::byte* const> locations_;
  std::span<Value> registers_;
  std::uint32_t delay_;
};

}  // namespace

struct HostThread::Program {
  Test test;  // which the operations point into
  int thread = 0;
  std::vector<Step> steps;
  std::vector<Loop> loops;
};

HostThread::HostThread(const Test& test, int thread) {
  if (test.threads.at(thread).body) throw Unsupported{"a body in CUDA C++ runs only on a GPU"};
  const auto program = std::make_shared<Program>(Program{test, thread, {}, find_loops(test, thread)});
  const std::vector<Instruction>& code = program->test.threads[thread].code;
  const FlowGraph graph{code};
  for (int node = 0; node < graph.end(); ++node) {
    if (code[node].is_barrier()) throw Unsupported{"a host thread cannot join a block's barrier"};
    Step& step = program->steps.emplace_back(Step{.target = graph.target(node)});
    for (const Operation& operation : lower(code[node], code[node].split ? Pieces::by_element : Pieces::whole)) {
      step.operations.push_back(plan_operation(test, operation));
    }
  }
  program_ = program;
}

void HostThread::reset(std::span<Value> registers) const {
  const std::vector<Register>& declared = program_->test.threads[program_->thread].registers;
  for (std::size_t i = 0; i < declared.size(); ++i) registers[i] = declared[i].initial;
}

bool HostThread::resume(std::span<std::byte* const> locations, std::span<Value> registers, int& position,
                        std::uint32_t spin_limit, std::uint32_t delay) const {
  HostMachine machine{program_->test, program_->thread, locations, registers, delay};
  const std::span<const Instruction> code = program_->test.threads[program_->thread].code;
  const std::span<const Step> steps = program_->steps;
  for (int next = position; next < std::ssize(steps); ++next) {
    const Flow flow = execute(machine, code[next], steps[next].operations);
    if (flow == Flow::exit) break;
    if (flow != Flow::jump) continue;
    const bool backward = steps[next].target < next;
    next = position = steps[next].target;
    if (backward && spin_limit-- == 0) return false;
    if (backward) machine.stop_idling();
  }
  return true;
}

std::optional<int> HostThread::wait_around(int position) const {
  std::optional<int> outermost;
  for (const Loop& loop : program_->loops) {
    if (!loop.holds(position)) continue;
    if (!loop.waits) return std::nullopt;
    if (!outermost) outermost = loop.head;
  }
  return outermost;
}

}  // namespace dogcat
