#include "kernels/frontend/column_writer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/emit/inline_asm.hpp"
#include "kernels/emit/runnable.hpp"
#include "kernels/emit/thread_writer.hpp"
#include "kernels/frontend/translation_unit.hpp"
#include "litmus/ir/calculation.hpp"
#include "litmus/support/error.hpp"
#include "litmus/syntax/instruction_printer.hpp"
#include "litmus/workload/body_grid.hpp"

namespace dogcat {
namespace {

constexpr Type shared_address_type{TypeKind::unsigned_int, 4};
constexpr Type pointer_type{TypeKind::unsigned_int, 8};

// What the printer spells as PTX does, and C++ has no other words for.
bool is_written_as_printed(const Instruction& step, Spelling spelling) {
  const bool is_fence = step.opcode == Opcode::fence || step.opcode == Opcode::proxy_fence;
  return step.opcode == Opcode::asynchronous || step.opcode == Opcode::collective || step.opcode == Opcode::trap ||
         (is_fence && spelling == Spelling::ptx) || (step.opcode == Opcode::compute && step.function >= Function::cvta);
}

bool must_be_immediate(const Instruction& step) {
  using enum AsyncAction;
  return step.action == copy || step.action == wait || step.action == bulk_wait || step.action == bulk_wait_read;
}

int oldest_arch_for(const Instruction& step) {
  using enum AsyncAction;
  if (step.opcode == Opcode::fence) return step.order >= Order::acq_rel && step.scope != Scope::cluster ? 70 : 90;
  if (step.opcode == Opcode::collective && step.collective != Collective::elect)
    return step.collective == Collective::reduce ? 80 : 70;
  if (step.opcode == Opcode::trap || step.proxy == Proxy::alias) return 70;
  return step.action == copy || step.action == commit || step.action == wait || step.action == wait_all ? 80 : 90;
}

class ColumnWriter final : emit::ThreadWriter {
 public:
  ColumnWriter(const Test& table, int index, int own_locations)
      : ThreadWriter{table, index}, own_locations_{own_locations} {}

  emit::Statement write() {
    for (step_ = 0; step_ < std::ssize(thread_.code); ++step_) {
      const Instruction& step = thread_.code[step_];
      if (step.guard)
        code_ += fmt::format("    if (r{} {} 0) {{\n", step.guard->reg, step.guard->negated ? "==" : "!=");
      is_written_as_printed(step, test_.spelling) ? write_as_printed(step) : write_instruction(step);
      if (step.guard) code_ += "    }\n";
    }
    std::string text = "\n" + line_of_own("column.cu") + "  using namespace dogcat::engine;\n";
    for (int location = 0; location < std::ssize(test_.locations); ++location) {
      text += fmt::format("  [[maybe_unused]] char* const p{0} = reinterpret_cast<char*>({1}location{0});\n", location,
                          test_.locations[location].count > 1 ? "" : "&");
    }
    text += declarations_ + code_ + "  goto done; done:;\n";
    for (int reg = 0; reg < std::ssize(thread_.registers); ++reg) text += fmt::format("  final{0} = r{0};\n", reg);
    return {text, min_arch_};
  }

 private:
  [[nodiscard]] std::string marked(const std::string& statement) const override {
    return fmt::format("{}    {}\n{}", line_of_test(test_, thread_.code[step_].position), statement,
                       line_of_own("column.cu"));
  }

  [[nodiscard]] std::string jump() override { return fmt::format("goto step{};", graph_.target(step_)); }
  [[nodiscard]] std::string leave() override { return "goto done;"; }

  // Since Hopper, the low half of a generic address into shared memory is its shared address, as it is in the checker.
  [[nodiscard]] std::string read(const Operand& operand, Type type) const override {
    if (operand.special != Special::none)
      throw Unsupported{"a table with a special register can be checked but not run"};
    if (operand.location < 0) return ThreadWriter::read(operand, type);
    return type.bytes == 8 ? fmt::format("u64(p{})", operand.location) : shared_address({.location = operand.location});
  }

  [[nodiscard]] StateSpace space_of(const Address& address) const {
    if (address.location < 0) return address.space;
    return test_.locations[address.location].space == Space::shared ? StateSpace::shared : StateSpace::global;
  }

  [[nodiscard]] bool may_be_remote(const Address& address) const {
    if (space_of(address) != StateSpace::shared || !thread_.placement.cluster) return false;
    return address.location < 0 ||
           shared_reach(test_, thread_, test_.locations[address.location]) != SharedReach::own_block;
  }

  // A char*.
  [[nodiscard]] std::string pointer_to(const Address& address) const {
    if (address.location < 0 && address.space == StateSpace::shared)
      return fmt::format("cluster_pointer({})", shared_address(address));
    if (address.location < 0)
      return fmt::format("reinterpret_cast<char*>({}) + {}", read({.reg = address.reg}, pointer_type), address.offset);
    const std::string index =
        address.is_fixed() ? "" : fmt::format(" + s64({}) * {}", read({.reg = address.reg}, index_type), address.scale);
    return fmt::format("p{}{} + {}", address.location, index, address.offset);
  }

  [[nodiscard]] std::string shared_address(const Address& address) const {
    if (address.location < 0)
      return fmt::format("{} + {}", read({.reg = address.reg}, shared_address_type), address.offset);
    return fmt::format("{}_address({})", may_be_remote(address) ? "cluster" : "shared", pointer_to(address));
  }

  void write_access(const Instruction& access) override {
    const Address& address = access.address;
    if (address.location < 0) min_arch_ = std::max(min_arch_, 90);
    const StateSpace space = space_of(address);
    const bool is_generic = may_be_remote(address) || (address.location < 0 && space != StateSpace::global);
    spell_access(access,
                 {space == StateSpace::shared ? Space::shared : Space::global, is_generic,
                  [&](int offset) { return fmt::format("{} + {}", pointer_to(address), offset); }},
                 address.location >= own_locations_ ? Spelling::ptx : test_.spelling);
  }

  // All listed barriers are the hardware's first, since two of them could only deadlock.
  void write_barrier(const Instruction& barrier) override {
    if (barrier.barrier_kind == BarrierKind::listed) return add({emit::InlineAsm{}.statement("barrier.sync 0;")});
    if (barrier.barrier_kind == BarrierKind::cluster) return write_as_printed(barrier);
    if (!barrier.results.empty() || std::ranges::any_of(barrier.operands, &Operand::is_register))
      throw Unsupported{"a table with bar.red, or with a computed barrier, can be checked but not run"};
    const auto number = [&](int operand) { return static_cast<std::uint32_t>(barrier.operands[operand].constant); };
    add({emit::InlineAsm{}.statement(fmt::format("barrier.{} {}{};",
                                                 barrier.opcode == Opcode::barrier_sync ? "sync" : "arrive", number(0),
                                                 number(1) == 0 ? "" : fmt::format(", {}", number(1))))});
  }

  // The instruction is printed as if its registers were named as the operands of the asm statement.
  void write_as_printed(const Instruction& written) {
    Instruction step = written;
    step.guard.reset();
    Test printed;
    printed.threads.emplace_back();
    const auto register_named = [&registers = printed.threads.front().registers](std::string name) {
      registers.push_back({.name = std::move(name)});
      return static_cast<int>(registers.size()) - 1;
    };
    emit::InlineAsm code;
    std::string assignments;
    for (int index = 0; index < std::ssize(step.results); ++index) {
      const Type type = result_type(written, index);
      const std::string variable = fmt::format("t{}_{}", step_, index);
      declarations_ += fmt::format("  {} {} = 0;\n", emit::bits_type(type.bytes), variable);
      assignments.append(" ").append(assignment(written.results[index], variable, type));
      step.results[index] = register_named(code.output(variable, type));
    }
    for (int index = 0; index < 3; ++index) {
      Address* address = step.address_at(index);
      if (address == nullptr) continue;
      const StateSpace space = space_of(*address);
      const std::string name = space == StateSpace::shared ? code.input_word(shared_address(*address), 'r')
                                                           : code.input_word(pointer_to(*address), 'l');
      *address = {.location = -1, .reg = register_named(name.substr(1)), .space = space};
    }
    for (int index = 0; index < std::ssize(step.operands); ++index) {
      Operand& operand = step.operands[index];
      const bool is_implied = operand.special == Special::cluster_ctarank && step.function >= Function::cvta;
      if (is_implied || operand == Operand{} || (must_be_immediate(step) && !operand.is_register())) continue;
      const Type type = operand_type(written, index);
      operand = {.reg = register_named(code.input(read(operand, type), type)), .negated = operand.negated};
    }
    std::string text = syntax::print_cell(printed, 0, step, true);
    // The printer cannot tell where a register leads, and the way to a peer's mbarrier is a slower one.
    if (const std::size_t remote = text.find("::cluster.b64");
        remote != std::string::npos && !may_be_remote(written.address))
      text.erase(remote, std::string_view{"::cluster"}.size());
    add({code.statement(text + ";") + assignments, oldest_arch_for(step)});
  }

  int own_locations_;
};

}  // namespace

emit::Statement column_body(const Test& table, int thread, int own_locations) {
  return ColumnWriter{table, thread, own_locations}.write();
}

}  // namespace dogcat
