#include "litmus/ir/features.hpp"

#include "litmus/ir/calculation.hpp"
#include "litmus/ir/grid_order.hpp"

namespace dogcat {
namespace {

std::string_view beyond_back_ends(const Instruction& instruction) {
  if (instruction.accesses_memory() && instruction.address.location < 0) return "an address that names no location";
  for (const Operand& operand : instruction.operands) {
    if (operand.special != Special::none) return "a special register";
    if (operand.location >= 0) return "an address as a value";
  }
  if (instruction.opcode == Opcode::collective) return "an instruction for a whole warp";
  if (instruction.is_barrier() && instruction.barrier_kind == BarrierKind::block) return "a barrier that counts";
  if (instruction.is_barrier() && instruction.barrier_kind == BarrierKind::cluster) return "a cluster's barrier";
  if (instruction.opcode == Opcode::asynchronous || instruction.proxy == Proxy::async)
    return "an asynchronous instruction";
  if (instruction.opcode == Opcode::trap) return "a trap";
  if (instruction.updates() && is_narrow_float(instruction.type)) return "an atomic on 16-bit floats";
  return {};
}

std::string_view beyond_enumeration(const Instruction& instruction) {
  if (instruction.accesses_memory() && !instruction.address.is_fixed()) return "a computed address";
  if (instruction.guard) return "a predicate that is no plain branch";
  if (instruction.opcode == Opcode::exit) return "an exit";
  if (is_approximate(instruction)) return "an approximate function";
  return beyond_back_ends(instruction);
}

std::string_view first_feature(const Test& test, std::string_view (*feature_of)(const Instruction&)) {
  if (!test.is_compiled() && shares_a_gpu(submissions_of(test))) return "several grids";
  for (const Thread& thread : test.threads) {
    for (const Instruction& instruction : thread.code) {
      if (const std::string_view feature = feature_of(instruction); !feature.empty()) return feature;
    }
  }
  return {};
}

}  // namespace

bool is_enumerable(const Test& test) { return first_feature(test, beyond_enumeration).empty(); }

std::string_view feature_without_back_end(const Test& test) { return first_feature(test, beyond_back_ends); }

}  // namespace dogcat
