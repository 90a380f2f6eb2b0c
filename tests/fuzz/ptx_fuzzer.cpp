// ptx_fuzzer.cpp: any bytes are either refused, or give kernels that the evaluator can run without a check of its own.
#include <cstdint>
#include <stdexcept>

#include "litmus/ir/calculation.hpp"
#include "litmus/ir/collective.hpp"
#include "litmus/ir/flow_graph.hpp"
#include "litmus/ptx/reader.hpp"
#include "litmus/support/error.hpp"

namespace {

using namespace dogcat;

Module read_first_kernels(std::string_view bytes) {
  try {
    PtxRequest request;
    for (const KernelSignature& kernel : list_kernels(bytes, "fuzz.ptx")) {
      if (request.kernels.size() < 2) request.kernels.push_back(kernel.name);
    }
    return read_ptx(bytes, "fuzz.ptx", request);
  } catch (const InputError&) {
    return {};
  } catch (const Unsupported&) {
    return {};
  }
}

void check(bool holds, const Instruction& instruction) {
  if (!holds) throw std::logic_error{"line " + std::to_string(instruction.position.line) + " is mistranslated"};
}

// Once through the text, whatever its jumps say, so that each calculation meets the values of those before it.
void evaluate(const Kernel& kernel) {
  static_cast<void>(FlowGraph{kernel.code});
  std::vector<Value> registers(kernel.registers.size(), ~Value{0});
  for (const Instruction& each : kernel.code) {
    check(!each.guard || each.guard->reg < std::ssize(registers), each);
    for (const Address* address : each.addresses()) {
      check(address == nullptr || (address->location < 0 && address->reg < std::ssize(registers)), each);
    }
    std::vector<Value> operands;
    operands.reserve(each.operands.size());
    for (const Operand& operand : each.operands) {
      const Type type = operand_type(each, static_cast<int>(operands.size()));
      operands.push_back((operand.is_register() ? registers.at(operand.reg) : operand.constant) & all_ones(type.bytes));
    }
    if (each.updates()) static_cast<void>(updated_value(each, false, operands.at(0), operands.at(0), operands.back()));
    check(each.accesses_memory() || operands.size() <= most_operands, each);
    for (int result = 0; result < std::ssize(each.results); ++result) {
      Value& target = registers.at(each.results[result]);
      if (each.opcode == Opcode::move) target = operands.at(0);
      if (each.opcode == Opcode::compute) target = calculate(each, operands, result);
      if (each.collective == Collective::none) continue;
      Participant lane{.lane = 5};
      std::ranges::copy(operands, lane.operands.begin());
      target = collective_result(each, std::array{lane}, 0, result).value_or(0);
    }
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  for (const Kernel& kernel : read_first_kernels({reinterpret_cast<const char*>(data), size}).kernels) evaluate(kernel);
  return 0;
}
