// ptx_spelling.cpp: accesses and fences as inline PTX.
#include <fmt/format.h>

#include <algorithm>

#include "kernels/emit/inline_asm.hpp"
#include "kernels/emit/text.hpp"
#include "litmus/support/error.hpp"
#include "litmus/syntax/printer.hpp"

namespace dogcat::emit {
namespace {

std::string ordering(const Instruction& instruction) {
  if (instruction.proxy == Proxy::non_coherent) return "";
  if (instruction.order == Order::weak) return ".weak";
  if (instruction.order == Order::volatile_) return ".volatile";
  if (instruction.order == Order::mmio) return ".mmio.relaxed.sys";
  return fmt::format(".{}.{}", to_string(instruction.order), to_string(instruction.scope));
}

bool is_arithmetic(Arithmetic operation) {
  return operation == Arithmetic::add || operation == Arithmetic::sub || operation == Arithmetic::min ||
         operation == Arithmetic::max || operation == Arithmetic::inc || operation == Arithmetic::dec;
}

// Only arithmetic cares what the bits mean.
Type machine_type(const Instruction& instruction) {
  const Type type = instruction.type;
  if (!instruction.updates()) return {type.bytes == 16 ? TypeKind::bits : TypeKind::unsigned_int, type.bytes};
  if (is_narrow_float(type)) return type;
  if (!is_arithmetic(instruction.arithmetic)) return {TypeKind::bits, type.bytes};
  const bool orders = instruction.arithmetic == Arithmetic::min || instruction.arithmetic == Arithmetic::max;
  const bool keeps_kind = type.kind == TypeKind::floating || (orders && type.kind == TypeKind::signed_int);
  return {keeps_kind ? type.kind : TypeKind::unsigned_int, type.bytes};
}

bool ptx_has_update(const Access& access) {
  const Instruction& update = access.instruction;
  const int bytes = update.type.bytes;
  const bool floating = update.type.kind == TypeKind::floating;
  const bool word = bytes == 4 || bytes == 8;
  if (is_narrow_float(update.type)) return update.elements == 1 && update.arithmetic == Arithmetic::add;
  if (update.elements > 1) {
    return floating && bytes == 4 && update.arithmetic == Arithmetic::add && access.space != Space::shared;
  }
  const Arithmetic operation = update.arithmetic;
  if (operation == Arithmetic::cas) return bytes >= 2;
  if (operation == Arithmetic::exch) return bytes >= 4;
  if (operation == Arithmetic::inc || operation == Arithmetic::dec) return bytes == 4 && !floating;
  if (operation == Arithmetic::min || operation == Arithmetic::max) return word && !floating;
  return word && (operation == Arithmetic::add || operation == Arithmetic::sub || operation == Arithmetic::bit_and ||
                  operation == Arithmetic::bit_or || operation == Arithmetic::bit_xor);
}

// `red` cannot acquire, exchange or compare: an `atom` whose result is dropped does as much.
bool needs_atom(const Instruction& update) {
  return update.opcode == Opcode::atomic || update.order == Order::acquire || update.order == Order::acq_rel ||
         update.arithmetic == Arithmetic::exch || update.arithmetic == Arithmetic::cas;
}

std::string mnemonic(const Access& access) {
  const Instruction& instruction = access.instruction;
  std::string text = instruction.opcode == Opcode::load ? "ld" : "st";
  if (instruction.updates()) text = needs_atom(instruction) ? "atom" : "red";
  text += ordering(instruction);
  if (!access.remote) text += access.space == Space::shared ? ".shared" : ".global";
  if (!instruction.cache_hint.empty()) text += "." + instruction.cache_hint;
  if (instruction.proxy == Proxy::non_coherent) text += ".nc";
  if (instruction.updates()) {
    text += "." + to_string(instruction.arithmetic == Arithmetic::sub ? Arithmetic::add : instruction.arithmetic);
  }
  if (instruction.updates() && is_narrow_float(instruction.type)) text += ".noftz";
  if (instruction.elements > 1) text += fmt::format(".v{}", instruction.elements);
  return text + "." + to_string(machine_type(instruction));
}

std::string negated(const std::string& bits, Type type) {
  if (type.kind == TypeKind::floating)
    return fmt::format("({} ^ {})", bits, literal(Value{1} << (8 * type.bytes - 1), type.bytes));
  return fmt::format("(0 - {})", bits);
}

int oldest_arch(const Access& access) {
  const Instruction& instruction = access.instruction;
  if (instruction.bytes() > 16) return 100;
  const bool wide_update = instruction.updates() && (instruction.type.bytes == 16 || instruction.elements > 1);
  const bool cluster_scope = instruction.order != Order::weak && instruction.scope == Scope::cluster;
  const bool is_bfloat = instruction.updates() && to_string(instruction.type).starts_with("bf");
  return wide_update || cluster_scope || is_bfloat ? 90 : 70;
}

}  // namespace

Statement ptx_access(const Access& access) {
  const Instruction& instruction = access.instruction;
  if (instruction.updates() && !ptx_has_update(access)) {
    throw Unsupported{fmt::format("PTX has no atomic {} of {}{} in {} memory", to_string(instruction.arithmetic),
                                  instruction.elements > 1 ? "a vector of " : "", to_string(instruction.type),
                                  to_string(access.space))};
  }
  const Type type = machine_type(instruction);
  const auto grouped = [&](const std::vector<std::string>& parts) {
    return instruction.elements > 1 ? "{" + joined(parts) + "}" : joined(parts);
  };

  InlineAsm code;
  std::vector<std::string> arguments;
  if (instruction.opcode == Opcode::load || (instruction.updates() && needs_atom(instruction))) {
    std::vector<std::string> outputs;
    outputs.reserve(access.results.size());
    for (const std::string& result : access.results) outputs.push_back(code.output(result, type));
    arguments.push_back(grouped(outputs));
  }
  const bool own_shared = access.space == Space::shared && !access.remote;
  arguments.push_back("[" +
                      (own_shared ? code.input_word("shared_address(" + access.pointer + ")", 'r')
                                  : code.input_word(access.pointer, 'l')) +
                      "]");
  if (instruction.writes()) {
    const bool subtracts = instruction.updates() && instruction.arithmetic == Arithmetic::sub;
    std::vector<std::string> inputs;
    inputs.reserve(access.operands.size());
    for (const std::string& operand : access.operands)
      inputs.push_back(code.input(subtracts ? negated(operand, type) : operand, type));
    arguments.push_back(grouped(inputs));
  }
  return {code.statement(fmt::format("{} {};", mnemonic(access), joined(arguments))), oldest_arch(access)};
}

Statement ptx_fence(const Instruction& fence) {
  if (fence.opcode == Opcode::proxy_fence) {
    if (fence.proxy != Proxy::alias) throw Unsupported{"of the proxy fences, only fence.proxy.alias can be run"};
    return {InlineAsm{}.statement("fence.proxy.alias;")};
  }
  const bool one_sided = fence.order == Order::acquire || fence.order == Order::release;
  return {InlineAsm{}.statement(fmt::format("fence{};", ordering(fence))),
          one_sided || fence.scope == Scope::cluster ? 90 : 70};
}

}  // namespace dogcat::emit
