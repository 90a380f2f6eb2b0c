#include "harness/starter/kernel_facts.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace dogcat::starter {
namespace {

constexpr int no_parameter = -1;

bool reads_special(const Kernel& kernel, Special special) {
  return std::ranges::any_of(kernel.code, [&](const Instruction& each) {
    return std::ranges::count(each.operands, special, &Operand::special) > 0;
  });
}

bool uses(const Kernel& kernel, const Variable& shared) {
  return std::ranges::any_of(kernel.code, [&](const Instruction& each) {
    const auto is_address = [&](const Operand& operand) { return operand.constant == shared.address; };
    const bool names_it =
        each.address.space == StateSpace::shared && std::cmp_equal(each.address.offset, shared.address);
    return names_it || std::ranges::any_of(each.operands, is_address);
  });
}

// The operands from which an address may come, as opposed to an index.
std::span<const Operand> bases_of(const Instruction& each) {
  const bool adds = each.function == Function::arithmetic && each.arithmetic <= Arithmetic::sub;
  if (each.opcode == Opcode::move) return each.operands;
  if (each.opcode != Opcode::compute) return {};
  if (each.function == Function::mad) return std::span{each.operands}.last(1);
  return adds || each.function == Function::cvta || each.function == Function::selp ? std::span{each.operands}
                                                                                    : std::span<const Operand>{};
}

void trace_parameters(const Kernel& kernel, KernelFacts& facts) {
  facts.pointees.resize(kernel.parameters.size());
  facts.is_read.resize(kernel.parameters.size());
  std::vector<int> origins(kernel.registers.size(), no_parameter);
  // Twice, since a compiler may lay a loop's body out before its start.
  for (int pass = 0; pass < 2; ++pass) {
    for (const Instruction& each : kernel.code) {
      if (each.opcode == Opcode::load && each.address.space == StateSpace::parameter) {
        const auto parameter =
            std::ranges::find(kernel.parameters, std::uint64_t(each.address.offset), &Variable::address);
        if (parameter == kernel.parameters.end()) continue;
        const int index = static_cast<int>(parameter - kernel.parameters.begin());
        facts.is_read[index] = true;
        if (parameter->bytes == 8 && each.results.front() >= 0) origins[each.results.front()] = index;
        continue;
      }
      for (const Address* address : each.addresses()) {
        const int origin = address == nullptr || address->reg < 0 ? no_parameter : origins[address->reg];
        if (origin != no_parameter && !facts.pointees[origin]) facts.pointees[origin] = each.type;
      }
      for (const Operand& base : bases_of(each)) {
        const int result = each.results.front();
        if (base.is_register() && result >= 0 && origins[result] == no_parameter) origins[result] = origins[base.reg];
      }
    }
  }
}

// A kernel with a word of shared memory for each thread is often written for that many threads alone.
std::optional<Dim3> threads_for(const Variable& shared, bool is_two_dimensional) {
  const int elements = shared.bytes / std::max(shared.element_bytes, 4);
  if (!is_two_dimensional) {
    return elements == 128 || elements == 256 || elements == 512 ? std::optional{Dim3{elements, 1, 1}} : std::nullopt;
  }
  for (const int side : {16, 32}) {
    if (elements == side * side || elements == side * (side + 1)) return Dim3{side, side, 1};
  }
  return std::nullopt;
}

}  // namespace

KernelFacts facts_of(const CompiledCode& code, const KernelSignature& signature) {
  const Module module = read_ptx(code.ptx, code.file, {{signature.name}, code.library_folders});
  const Kernel& kernel = module.kernels.front();
  KernelFacts facts{.is_cooperative = reads_special(kernel, Special::grid_workspace_low)};
  trace_parameters(kernel, facts);
  // Cooperative groups read every coordinate, to work out a thread's rank.
  const bool is_two_dimensional = reads_special(kernel, Special::tid_y) && !reads_special(kernel, Special::tid_z);
  if (is_two_dimensional) facts.threads = {8, 8, 1};
  for (const Variable& variable : module.variables) {
    if (variable.space != StateSpace::shared || !uses(kernel, variable)) continue;
    facts.has_dynamic_shared |= variable.bytes == 0;
    facts.threads = threads_for(variable, is_two_dimensional).value_or(facts.threads);
  }
  // Threads that cannot tell themselves apart would all write the same places, unless they take turns by atomics.
  const auto reads_any = [&](std::initializer_list<Special> specials) {
    return std::ranges::any_of(specials, [&](Special special) { return reads_special(kernel, special); });
  };
  const bool has_atomics = std::ranges::any_of(
      kernel.code, [](const Instruction& each) { return each.updates() && each.address.space != StateSpace::shared; });
  const bool knows_block = reads_any({Special::ctaid_x, Special::ctaid_y, Special::ctaid_z, Special::cluster_ctarank});
  const bool knows_thread = reads_any({Special::tid_x, Special::tid_y, Special::tid_z, Special::laneid});
  if (!knows_block && !has_atomics) facts.blocks = {1, 1, 1};
  // Launch bounds are most often the size that the kernel is written for.
  const std::optional<Dim3>& most = signature.most_threads;
  if (most && (volume(*most) < volume(facts.threads) || (!is_two_dimensional && volume(*most) <= 256)))
    facts.threads = *most;
  if (!knows_thread && (knows_block || !has_atomics)) facts.threads = {1, 1, 1};
  facts.requires_threads = signature.required_threads.has_value();
  facts.threads = signature.required_threads.value_or(facts.threads);
  if (reads_special(kernel, Special::ctaid_y) && !reads_special(kernel, Special::ctaid_z)) facts.blocks[1] = 2;
  if (signature.required_cluster && volume(*signature.required_cluster) > 1) facts.blocks = *signature.required_cluster;
  return facts;
}

}  // namespace dogcat::starter
