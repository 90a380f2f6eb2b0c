#include "kernels/emit/thread_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "litmus/ir/calculation.hpp"

namespace dogcat::emit {

ThreadWriter::ThreadWriter(const Test& test, int index)
    : test_{test}, index_{index}, thread_{test.threads[index]}, graph_{thread_.code} {
  for (int reg = 0; reg < std::ssize(thread_.registers); ++reg) {
    const Register& info = thread_.registers[reg];
    declarations_ += fmt::format("  [[maybe_unused]] {} r{} = {};\n", bits_type(info.type.bytes), reg,
                                 literal(info.initial, info.type.bytes));
  }
}

void ThreadWriter::add(const Statement& statement) {
  min_arch_ = std::max(min_arch_, statement.min_arch);
  code_ += marked(statement.text);
}

std::string ThreadWriter::read(const Operand& operand, Type type) const {
  if (!operand.is_register()) return literal(operand.constant, type.bytes);
  return converted(fmt::format("r{}", operand.reg), thread_.registers[operand.reg].type, type);
}

std::string ThreadWriter::assignment(int reg, const std::string& bits, Type type) const {
  return fmt::format("r{} = {};", reg, converted(bits, type, thread_.registers[reg].type));
}

void ThreadWriter::write_instruction(const Instruction& instruction) {
  const Spelling spelling = test_.spelling;
  const auto operand = [&](int which) { return read(instruction.operands[which], instruction.type); };
  switch (instruction.opcode) {
    case Opcode::fence:
    case Opcode::proxy_fence:
      add(spelling == Spelling::ptx ? ptx_fence(instruction) : cpp_fence(instruction, spelling));
      break;
    case Opcode::move: add({assignment(instruction.results[0], operand(0), instruction.type)}); break;
    case Opcode::compute: write_calculation(instruction); break;
    // The jump keeps an unused label from a warning; CUDA 12 allows no [[maybe_unused]] here.
    case Opcode::label: code_ += fmt::format("  goto step{0}; step{0}:;\n", step_); break;
    case Opcode::jump: add({jump()}); break;
    case Opcode::branch:
      add({fmt::format("if ({}) {}", compared(instruction.relation, instruction.type, operand(0), operand(1)),
                       jump())});
      break;
    case Opcode::barrier_sync:
    case Opcode::barrier_arrive: write_barrier(instruction); break;
    case Opcode::load:
    case Opcode::store:
    case Opcode::atomic:
    case Opcode::reduction: write_access(instruction); break;
    case Opcode::pause: break;
    case Opcode::exit: add({leave()}); break;
    case Opcode::collective:
    case Opcode::asynchronous:
    case Opcode::trap: throw std::logic_error{"the emitter was given an instruction that cannot be run"};
  }
}

// Every result is worked out before any is written, since it may be an operand too.
void ThreadWriter::write_calculation(const Instruction& compute) {
  std::vector<std::string> operands;
  operands.reserve(compute.operands.size());
  for (int index = 0; index < std::ssize(compute.operands); ++index) {
    operands.push_back(read(compute.operands[index], operand_type(compute, index)));
  }
  if (compute.results.size() == 1)
    return add({assignment(compute.results[0], computed(compute, operands, 0), result_type(compute, 0))});
  std::string values;
  std::string writes;
  for (int index = 0; index < std::ssize(compute.results); ++index) {
    values += fmt::format("const auto v{} = {}; ", index, computed(compute, operands, index));
    writes += assignment(compute.results[index], fmt::format("v{}", index), result_type(compute, index));
  }
  add({"{ " + values + writes + " }"});
}

std::vector<std::string> ThreadWriter::element_operands(const Instruction& access) const {
  std::vector<std::string> operands;
  if (access.elements == 1 || access.operands.size() != 1) {
    for (const Operand& operand : access.operands) operands.push_back(read(operand, access.type));
    return operands;
  }
  const std::string whole = read(access.operands[0], {access.type.kind, access.bytes()});
  for (int element = 0; element < access.elements; ++element) {
    operands.push_back(
        fmt::format("{}({} >> {})", bits_type(access.type.bytes), whole, 8 * access.type.bytes * element));
  }
  return operands;
}

std::vector<std::string> ThreadWriter::spell_access(const Instruction& access, const Target& target,
                                                    Spelling spelling) {
  Access whole{access, target.space, target.remote, target.pointer(0), {}, element_operands(access)};
  for (int element = 0; element < access.elements && access.reads(); ++element) {
    whole.results.push_back(fmt::format("t{}_{}", step_, element));
    declarations_ += fmt::format("  [[maybe_unused]] {} {} = 0;\n", bits_type(access.type.bytes), whole.results.back());
  }
  const auto spell = [&](const Access& one) {
    add(spelling == Spelling::ptx ? ptx_access(one) : cpp_access(one, spelling));
  };
  if (!access.split || (spelling != Spelling::ptx && access.order == Order::weak)) {
    spell(whole);
  } else {
    Instruction piece = access;
    piece.elements = 1;
    piece.split = false;
    for (int element = 0; element < access.elements; ++element) {
      if (element > 0) between_pieces();
      const auto own = [&](const std::vector<std::string>& all) {
        return all.empty() ? all : std::vector{all[element]};
      };
      spell({piece, target.space, target.remote, target.pointer(element * access.type.bytes), own(whole.results),
             own(whole.operands)});
    }
  }
  write_results(access, whole.results);
  return whole.results;
}

void ThreadWriter::write_results(const Instruction& access, const std::vector<std::string>& elements) {
  if (access.results.empty()) return;
  // The compiler folds a widening into a load that it can see, and gives the load the widening's line.
  const auto assign = [&](int reg, const std::string& bits, Type type) {
    if (test_.spelling != Spelling::ptx) return add({assignment(reg, bits, type)});
    code_ += "    " + assignment(reg, bits, type) + "\n";
  };
  if (access.results.size() == elements.size()) {
    for (std::size_t element = 0; element < elements.size(); ++element) {
      assign(access.results[element], elements[element], access.type);
    }
  } else {
    assign(access.results[0], fmt::format("join<{}>({})", bits_type(access.bytes()), joined(elements)),
           {access.type.kind, access.bytes()});
  }
}

}  // namespace dogcat::emit
