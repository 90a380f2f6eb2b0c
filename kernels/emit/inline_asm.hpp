// inline_asm.hpp: C++ values as the operands of one PTX instruction.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <vector>

#include "kernels/emit/text.hpp"

namespace dogcat::emit {

// Builds one asm statement. Outputs must all be added before the first input.
class InlineAsm {
 public:
  std::string output(const std::string& variable, Type type) {
    if (type == predicate_type) {
      const std::string word = output(variable, {TypeKind::bits, 1});
      prologue_ += fmt::format(".reg .pred holds{}; ", outputs_.size());
      epilogue_ += fmt::format(" selp.u16 {}, 1, 0, holds{};", word, outputs_.size());
      return fmt::format("holds{}", outputs_.size());
    }
    if (type.bytes == 16) {
      const std::string low = output_word("u64", 'l');
      const std::string high = output_word("u64", 'l');
      after_ += fmt::format(" {} = join<u128>(o{}, o{});", variable, outputs_.size() - 2, outputs_.size() - 1);
      prologue_ += ".reg .b128 result; ";
      epilogue_ += fmt::format(" mov.b128 {{{}, {}}}, result;", low, high);
      return "result";
    }
    const std::string name = output_word(carrier(type), constraint(type));
    after_ += fmt::format(" {} = {};", variable, as_bits(fmt::format("o{}", outputs_.size() - 1), type));
    return name;
  }

  std::string input(const std::string& bits, Type type) {
    if (type == predicate_type) {
      const std::string word = input(bits, {TypeKind::bits, 1});
      prologue_ += fmt::format(".reg .pred given{0}; setp.ne.u16 given{0}, {1}, 0; ", inputs_.size(), word);
      return fmt::format("given{}", inputs_.size());
    }
    if (type.bytes < 16) {
      const bool floating = type.kind == TypeKind::floating;
      return input_word(floating ? as_number(bits, type) : fmt::format("{}({})", carrier(type), bits),
                        constraint(type));
    }
    const std::string low = input_word(fmt::format("u64({})", bits), 'l');
    const std::string high = input_word(fmt::format("u64({} >> 64)", bits), 'l');
    std::string name = fmt::format("wide{}", inputs_.size());
    prologue_ += fmt::format(".reg .b128 {0}; mov.b128 {0}, {{{1}, {2}}}; ", name, low, high);
    return name;
  }

  std::string input_word(const std::string& expression, char letter) {
    inputs_.push_back(fmt::format("\"{}\"({})", letter, expression));
    return fmt::format("%{}", outputs_.size() + inputs_.size() - 1);
  }

  [[nodiscard]] std::string statement(const std::string& instruction) const {
    const std::string ptx = prologue_.empty() ? instruction : "{ " + prologue_ + instruction + epilogue_ + " }";
    const std::string call =
        fmt::format(R"(asm volatile("{}" : {} : {} : "memory");)", ptx, joined(outputs_), joined(inputs_));
    return outputs_.empty() ? call : "{ " + before_ + call + after_ + " }";
  }

 private:
  static std::string carrier(Type type) {
    return type.kind == TypeKind::floating ? number_type(type) : bits_type(std::max(type.bytes, 2));
  }

  static char constraint(Type type) {
    if (type.kind == TypeKind::floating) return type.bytes == 4 ? 'f' : 'd';
    return type.bytes == 8 ? 'l' : type.bytes == 4 ? 'r' : 'h';
  }

  std::string output_word(const std::string& type, char letter) {
    before_ += fmt::format("{} o{}; ", type, outputs_.size());
    outputs_.push_back(fmt::format("\"={}\"(o{})", letter, outputs_.size()));
    return fmt::format("%{}", outputs_.size() - 1);
  }

  std::vector<std::string> outputs_;
  std::vector<std::string> inputs_;
  std::string before_;  // C++ around the statement
  std::string after_;
  std::string prologue_;  // PTX around the instruction
  std::string epilogue_;
};

}  // namespace dogcat::emit
