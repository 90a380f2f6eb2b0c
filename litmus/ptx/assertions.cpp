#include "litmus/ptx/assertions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "litmus/ir/calculation.hpp"
#include "litmus/support/limits.hpp"

namespace dogcat::ptx {
namespace {

class ConstantFinder {
 public:
  explicit ConstantFinder(const std::vector<Instruction>& code) : code_{code} {
    for (int index = 0; index < std::ssize(code); ++index) {
      for (const int result : code[index].results) {
        if (const auto [known, is_new] = only_writer_.emplace(result, index); !is_new) known->second = -1;
      }
    }
  }

  // What the operand of the instruction at `user` holds, if moves and conversions make it of a constant.
  [[nodiscard]] std::optional<Value> value_of(const Operand& operand, int user, int depth = 0) const {
    if (operand.special != Special::none || depth > limits::nesting) return std::nullopt;
    if (!operand.is_register()) return operand.constant;
    const int writer = writer_of(operand.reg, user);
    if (writer < 0 || !code_[writer].is_pure() || code_[writer].guard || code_[writer].operands.size() != 1)
      return std::nullopt;
    const Instruction& step = code_[writer];
    const std::optional<Value> source = value_of(step.operands[0], writer, depth + 1);
    if (!source || step.opcode == Opcode::move) return source;
    return step.function == Function::cvta ? std::optional{calculate(step, std::array{*source}, 0)} : std::nullopt;
  }

 private:
  [[nodiscard]] int writer_of(int reg, int user) const {
    constexpr int farthest = 64;
    for (int index = user - 1; index >= std::max(user - farthest, 0) && code_[index].opcode != Opcode::label; --index) {
      if (std::ranges::count(code_[index].results, reg) != 0) return index;
    }
    const auto known = only_writer_.find(reg);
    return known == only_writer_.end() ? -1 : known->second;
  }

  const std::vector<Instruction>& code_;
  std::map<int, int> only_writer_;
};

std::string string_at(std::optional<Value> address, const std::vector<Variable>& variables) {
  std::string text;
  const auto holder = std::ranges::find_if(
      variables, [&](const Variable& each) { return address == addresses::window(each.space) + each.address; });
  if (holder == variables.end()) return text;
  for (const std::uint8_t byte : holder->initial) {
    if (byte == 0 || text.size() == limits::ptx_path_length) break;
    text += byte < ' ' ? ' ' : static_cast<char>(byte);
  }
  return text;
}

}  // namespace

void name_assertions(std::vector<Instruction>& code, const std::vector<Variable>& variables) {
  std::optional<ConstantFinder> constants;
  for (int index = 0; index < std::ssize(code); ++index) {
    Instruction& trap = code[index];
    if (trap.opcode != Opcode::trap || trap.operands.empty()) continue;
    if (!constants) constants.emplace(code);
    const std::string text = string_at(constants->value_of(trap.operands[0], index), variables);
    const std::string file = string_at(constants->value_of(trap.operands[1], index), variables);
    const std::optional<Value> line = constants->value_of(trap.operands[2], index);
    trap.label = text.empty() ? "an assertion failed" : fmt::format("assertion '{}' failed", text);
    if (!file.empty() && line) trap.label += fmt::format(" at {}:{}", file, static_cast<std::uint32_t>(*line));
    trap.operands.clear();
  }
}

}  // namespace dogcat::ptx
