// interpreter.hpp: the evaluator's machine for one lane: its registers and private memory, and the way to the rest.
#pragma once

#include <optional>
#include <span>

#include "analysis/model/exploration/run.hpp"
#include "litmus/ir/evaluator.hpp"

namespace dogcat::exploration {

// A trial of a lane's next instructions, which changes nothing but a copy of its registers.
struct Rehearsal {
  History* polled = nullptr;
  std::optional<Tracked> answer;  // for the first access; the next one ends the trial
  PendingAccess answered;
  PendingAccess stopped_at;  // with no history if it is of anything but the answered place
  StateDigest fences;
};

class Interpreter {
 public:
  using Word = Tracked;

  Interpreter(Run& run, int lane, PrivateState& own, Rehearsal* rehearsal = nullptr);

  // Executes the instruction at `own.pc`, and moves that on unless the lane must wait or has trapped.
  Flow step();

  [[nodiscard]] Tracked read(const Operand& operand, Type as);
  void write(int reg, const Tracked& value, Type from);
  [[nodiscard]] static Tracked slice(const Tracked& value, int width, int offset, Type part);
  [[nodiscard]] static Tracked join(const Tracked& low, const Tracked& high, int offset);
  [[nodiscard]] static Tracked compute(const Instruction& instruction, std::span<const Tracked> operands, int result);
  [[nodiscard]] std::optional<bool> decide(Relation relation, Type type, const Operand& left, const Operand& right);
  [[nodiscard]] std::optional<Tracked> perform(const Operation& operation, const Tracked& first, const Tracked& second);
  bool meet(const Instruction& instruction);

  [[nodiscard]] bool is_rehearsing() const { return rehearsal_ != nullptr; }
  // What the lane does next depends on these.
  void steer(const Dependencies& on);
  // Some bytes of shared or global memory. Empty after a fault.
  [[nodiscard]] std::optional<MemoryPlace> locate(const Operation& operation, int bytes, int alignment);

 private:
  void leave_fork();
  // Null while rehearsing, when a ticket is a value like any other.
  [[nodiscard]] const TicketTerm* ticket_in(int reg) const;
  [[nodiscard]] std::optional<MemoryPlace> locate(const Operation& operation, std::uint64_t address, int bytes,
                                                  int alignment);
  [[nodiscard]] Tracked generic_address(const Address& address);
  [[nodiscard]] std::optional<Tracked> perform_halves(const Operation& packed, const Tracked& operand);
  [[nodiscard]] std::optional<Tracked> access_local(const Operation& operation, std::uint32_t offset,
                                                    const Tracked& first, const Tracked& second);
  [[nodiscard]] std::optional<Tracked> read_parameter(const Operation& operation, std::uint32_t offset);
  [[nodiscard]] std::optional<Tracked> access_shared(const PendingAccess& access, const MemoryPlace& place);
  std::nullopt_t fault(const Operation& operation, int bytes, Fault::Kind kind, const std::string& where);

  Run& run_;
  int lane_;
  PrivateState& own_;
  LaneState& state_;
  const KernelCode& code_;
  Rehearsal* rehearsal_;
  const Instruction* instruction_ = nullptr;
  Dependencies guard_;
};

// The place in the code, and the registers that can still matter there.
[[nodiscard]] StateDigest digest_of_registers(const CodePoint& point, const PrivateState& own);

// A wait that reads a clock may end when time has passed. False once `jumps` says that years have.
[[nodiscard]] bool let_time_pass(PrivateState& own, int& jumps);

}  // namespace dogcat::exploration
