#include "litmus/ir/operation.hpp"

namespace dogcat {
namespace {

std::optional<OperationKind> operation_kind(Opcode opcode) {
  switch (opcode) {
    case Opcode::load: return OperationKind::read;
    case Opcode::store: return OperationKind::write;
    case Opcode::atomic: return OperationKind::update;
    case Opcode::reduction: return OperationKind::reduction;
    case Opcode::fence: return OperationKind::fence;
    case Opcode::proxy_fence: return OperationKind::proxy_fence;
    case Opcode::move:
    case Opcode::compute:
    case Opcode::label:
    case Opcode::jump:
    case Opcode::branch:
    case Opcode::barrier_sync:
    case Opcode::barrier_arrive:
    case Opcode::collective:
    case Opcode::asynchronous:
    case Opcode::pause:
    case Opcode::exit:
    case Opcode::trap: break;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Operation> lower(const Instruction& instruction, Pieces pieces) {
  const std::optional<OperationKind> kind = operation_kind(instruction.opcode);
  if (!kind) return {};
  Operation operation{.kind = *kind,
                      .order = instruction.order,
                      .scope = instruction.scope,
                      .proxy = instruction.proxy,
                      .strong = instruction.updates() || instruction.order != Order::weak,
                      .address = instruction.address,
                      .instruction = &instruction};
  if (!instruction.accesses_memory()) return {operation};

  // A vector atomic is one atomic for each element, however it is cut.
  const int count = pieces == Pieces::by_element || instruction.updates() ? instruction.elements : 1;
  operation.bytes = instruction.bytes() / count;
  std::vector<Operation> operations(count, operation);
  for (int element = 0; element < count; ++element) {
    operations[element].element = element;
    operations[element].address.offset += element * operation.bytes;
  }
  return operations;
}

}  // namespace dogcat
