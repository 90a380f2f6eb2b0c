// lowering.cpp: rewrites PTX's predicates, address registers and `ret` as a table's branches and locations, wherever
// that is exact. Every tool understands those, and the registers that served only as plumbing are dropped.
// A register that the init block declares is left alone, so a printed test reads back unchanged.
#include <algorithm>
#include <array>

#include "litmus/ir/calculation.hpp"
#include "litmus/ir/live_registers.hpp"
#include "litmus/support/limits.hpp"
#include "litmus/syntax/constants.hpp"
#include "litmus/syntax/draft.hpp"

namespace dogcat::syntax {
namespace {

Relation opposite(Relation relation) {
  using enum Relation;
  return std::array{ne, eq, ge, gt, le, lt}.at(static_cast<int>(relation));
}

bool sets(const Instruction& instruction, int reg) { return std::ranges::count(instruction.results, reg) != 0; }

template <typename Visit>
void for_each_register(Instruction& instruction, const Visit& visit) {
  if (instruction.guard) visit(instruction.guard->reg);
  for (int index = 0; index < 3; ++index) {
    if (Address* address = instruction.address_at(index); address != nullptr && address->reg >= 0) visit(address->reg);
  }
  for (int& result : instruction.results) visit(result);
  for (Operand& operand : instruction.operands) {
    if (operand.is_register()) visit(operand.reg);
  }
}

// A branch compares floats by their bits, and cannot stand for PTX's comparison or its negation.
bool is_branch_comparison(const InstructionDraft& each) {
  const Instruction& setp = each.instruction;
  return setp.function == Function::setp && !setp.guard && setp.results.size() == 1 && setp.operands.size() == 2 &&
         !is_float(*each.type) && setp.modifiers.among(Modifier::eq, Modifier::ge) >= 0 &&
         std::ranges::none_of(setp.operands, [](const Operand& operand) { return operand.special == Special::time; });
}

// What a register holds at some point, whichever path led there.
struct KnownAddress {
  int location = -1;  // negative if it may be anything else
  int offset = 0;
  std::optional<Space> space;  // that a cvta took it to be in
  bool operator==(const KnownAddress&) const = default;
};

class Lowering {
 public:
  Lowering(Draft& draft, int thread)
      : draft_{draft},
        code_{draft.threads[thread].code},
        declared_{draft.threads[thread].registers},
        registers_{draft.test.threads[thread].registers},
        takes_addresses_{draft.threads[thread].takes_addresses},
        exits_early_{draft.threads[thread].exits_early},
        plumbing_(registers_.size()) {}

  void run() {
    lower_exits();
    if (std::ranges::any_of(code_, [](const InstructionDraft& each) { return each.instruction.guard.has_value(); })) {
      lower_predicates();
    }
    if (takes_addresses_) lower_addresses();
    if (std::ranges::count(plumbing_, true) != 0) drop_plumbing();
  }

 private:
  [[nodiscard]] InstructionDraft new_label(std::string name, const InstructionDraft& near) const {
    const auto taken = [&](const InstructionDraft& each) { return each.instruction.label == name; };
    while (std::ranges::any_of(code_, taken)) name += '_';
    return {.instruction = {.opcode = Opcode::label, .label = name, .position = near.instruction.position},
            .offset = near.offset};
  }

  void lower_exits() {
    const auto exits = [](const InstructionDraft& each) { return each.instruction.opcode == Opcode::exit; };
    if (!code_.empty() && exits(code_.back()) && !code_.back().instruction.guard) code_.pop_back();
    exits_early_ = std::ranges::any_of(code_, exits);
    if (!exits_early_) return;
    code_.push_back(new_label("END", code_.back()));
    for (InstructionDraft& each : code_) {
      if (!exits(each)) continue;
      each.instruction.opcode = Opcode::jump;
      each.instruction.label = code_.back().instruction.label;
    }
  }

  // The `setp` that decides a guard, if every path comes straight from it and leaves its operands alone.
  [[nodiscard]] std::optional<int> comparison_for(int guarded) const {
    int index = guarded - 1;
    for (; index >= 0 && !sets(code_[index].instruction, code_[guarded].instruction.guard->reg); --index) {
      if (code_[index].instruction.opcode == Opcode::label) return std::nullopt;
    }
    if (index < 0 || !is_branch_comparison(code_[index])) return std::nullopt;
    for (int between = index + 1; between < guarded; ++between) {
      for (const Operand& operand : code_[index].instruction.operands) {
        if (sets(code_[between].instruction, operand.reg)) return std::nullopt;
      }
    }
    return index;
  }

  // A `setp` and the `bra` right after it have always been one branch, which leaves a register of that name alone.
  [[nodiscard]] bool serves_only_guards(int reg) const {
    bool guards = false;
    bool only_pairs = true;
    bool other_use = declared_[reg].observable;
    for (int index = 0; index < std::ssize(code_); ++index) {
      const Instruction& each = code_[index].instruction;
      if (each.guard && each.guard->reg == reg) {
        const std::optional<int> comparison = comparison_for(index);
        if (!comparison) return false;
        guards = true;
        only_pairs &= each.opcode == Opcode::jump && *comparison == index - 1;
      }
      if (sets(each, reg) && !is_branch_comparison(code_[index])) other_use = true;
      for (const Address* address : each.addresses()) other_use |= address != nullptr && address->reg == reg;
      for (int operand = 0; operand < std::ssize(each.operands); ++operand) {
        if (each.operands[operand].reg != reg) continue;
        if (code_[index].type == predicate_type || operand_type(each, operand) == predicate_type) return false;
        other_use = true;
      }
    }
    const bool ordinary = is_numbered_register(registers_[reg].name) || declared_[reg].observable ||
                          std::ranges::any_of(code_, [&](const InstructionDraft& each) {
                            return sets(each.instruction, reg) && each.instruction.function != Function::setp;
                          });
    return guards && (!other_use || (only_pairs && ordinary && declared_[reg].type != predicate_type));
  }

  void lower_predicates() {
    for (int reg = 0; reg < std::ssize(registers_); ++reg) plumbing_[reg] = serves_only_guards(reg);
    std::vector<InstructionDraft> lowered;
    for (int index = 0; index < std::ssize(code_); ++index) {
      InstructionDraft each = code_[index];
      if (is_branch_comparison(each) && plumbing_[each.instruction.results[0]]) continue;
      const std::optional<Guard> guard = each.instruction.guard;
      if (!guard || !plumbing_[guard->reg]) {
        lowered.push_back(std::move(each));
        continue;
      }
      const bool jumps = each.instruction.opcode == Opcode::jump;
      const InstructionDraft skip = new_label("SKIP" + std::to_string(index), each);
      InstructionDraft branch = code_[*comparison_for(index)];
      const auto relation = static_cast<Relation>(branch.instruction.modifiers.among(Modifier::eq, Modifier::ge));
      branch.instruction = {.opcode = Opcode::branch,
                            .relation = jumps != guard->negated ? relation : opposite(relation),
                            .operands = branch.instruction.operands,
                            .label = jumps ? each.instruction.label : skip.instruction.label,
                            .position = branch.instruction.position};
      lowered.push_back(std::move(branch));
      if (jumps) continue;
      each.instruction.guard.reset();
      lowered.push_back(std::move(each));
      lowered.push_back(skip);
    }
    code_ = std::move(lowered);
  }

  [[nodiscard]] KnownAddress address_made(const InstructionDraft& each, const std::vector<KnownAddress>& known) const {
    const Instruction& step = each.instruction;
    if (!step.is_pure() || step.guard || !each.type || is_float(*each.type) || each.type->bytes < 4) return {};
    const std::optional<Type> kept = declared_[step.results[0]].type;
    if (kept && kept->bytes < each.type->bytes) return {};
    const Operand& source = step.operands[0];
    KnownAddress address = source.is_register() ? known[source.reg] : KnownAddress{source.location};
    // Only a shared address fits 32 bits.
    if (address.location < 0 || (each.type->bytes == 4 && draft_.locations[address.location].space != Space::shared))
      return {};
    if (step.opcode == Opcode::move) return address;
    if (step.function == Function::cvta && step.modifiers.among(Modifier::global, Modifier::shared_cluster) >= 0) {
      const Space space = step.modifiers.has(Modifier::global) ? Space::global : Space::shared;
      return address.space.value_or(space) == space ? KnownAddress{address.location, address.offset, space}
                                                    : KnownAddress{};
    }
    if (!step.is_plain_arithmetic() || step.arithmetic != Arithmetic::add || step.operands[1] != Operand{}) return {};
    const Value amount = read_constant(draft_.source, each.operands[1], *each.type);
    constexpr Value farthest = Value{16} * limits::elements;
    if (amount > farthest || address.offset + amount > farthest) return {};
    address.offset += static_cast<int>(amount);
    return address;
  }

  // For each instruction that can be reached, what the registers hold before it.
  [[nodiscard]] std::vector<std::vector<KnownAddress>> known_addresses(const FlowGraph& graph) const {
    std::vector<std::vector<KnownAddress>> known(code_.size() + 1);
    known[0].resize(registers_.size());
    for (std::vector<int> pending{0}; !pending.empty();) {
      const int node = pending.back();
      pending.pop_back();
      if (node == graph.end()) continue;
      std::vector<KnownAddress> after = known[node];
      const KnownAddress made = address_made(code_[node], after);
      for (const int result : code_[node].instruction.results) after[result] = made;
      for (const int next : graph.successors(node)) {
        std::vector<KnownAddress> merged = after;
        for (std::size_t reg = 0; reg < known[next].size(); ++reg) {
          if (known[next][reg] != after[reg]) merged[reg] = {};
        }
        if (std::exchange(known[next], merged) != merged) pending.push_back(next);
      }
    }
    return known;
  }

  [[nodiscard]] std::vector<Instruction> instructions() const {
    std::vector<Instruction> code;
    code.reserve(code_.size());
    for (const InstructionDraft& each : code_) code.push_back(each.instruction);
    return code;
  }

  void fix_addresses(InstructionDraft& access, const std::vector<KnownAddress>& held) const {
    for (int index = 0; index < 3; ++index) {
      Address* address = access.instruction.address_at(index);
      if (address == nullptr || address->location >= 0 || declared_[address->reg].observable) continue;
      const KnownAddress& known = held[address->reg];
      std::optional<Space>& space = access.addresses[index].space;
      if (known.location < 0 || (space && known.space && space != known.space)) continue;
      *address = {.location = known.location, .offset = known.offset + address->offset};
      if (!space) space = known.space;
    }
  }

  void lower_addresses() {
    const FlowGraph graph{instructions()};
    const std::vector<std::vector<KnownAddress>> known = known_addresses(graph);
    std::vector<bool> makes_address(code_.size());
    RegisterSet observable{static_cast<int>(registers_.size())};
    for (int node = 0; node < graph.end(); ++node) {
      const Instruction& each = code_[node].instruction;
      const bool reached = !known[node].empty();
      if (reached) fix_addresses(code_[node], known[node]);
      makes_address[node] = reached && address_made(code_[node], known[node]).location >= 0;
      for (const int result : each.results) {
        if (!makes_address[node] || declared_[result].observable) observable.add(result);
      }
    }
    const std::vector<RegisterSet> live = live_registers(instructions(), graph, observable);
    std::vector<InstructionDraft> needed;
    for (int node = 0; node < graph.end(); ++node) {
      const std::vector<int>& results = code_[node].instruction.results;
      if (makes_address[node] && !live[node + 1][results[0]]) {
        plumbing_[results[0]] = true;
      } else {
        needed.push_back(std::move(code_[node]));
      }
    }
    code_ = std::move(needed);
  }

  void drop_plumbing() {
    for (InstructionDraft& each : code_) for_each_register(each.instruction, [&](int reg) { plumbing_[reg] = false; });
    std::vector<int> new_index(registers_.size());
    int kept = 0;
    for (int reg = 0; reg < std::ssize(new_index); ++reg) {
      if (plumbing_[reg] && !declared_[reg].observable) continue;
      std::swap(registers_[kept], registers_[reg]);
      std::swap(declared_[kept], declared_[reg]);
      new_index[reg] = kept++;
    }
    registers_.resize(kept);
    declared_.resize(kept);
    for (InstructionDraft& each : code_) for_each_register(each.instruction, [&](int& reg) { reg = new_index[reg]; });
  }

  Draft& draft_;
  std::vector<InstructionDraft>& code_;
  std::vector<RegisterDraft>& declared_;
  std::vector<Register>& registers_;
  bool takes_addresses_;
  bool& exits_early_;
  std::vector<bool> plumbing_;  // for each register
};

}  // namespace

void lower_tables(Draft& draft) {
  std::size_t count = 0;
  for (int thread = 0; thread < std::ssize(draft.threads); ++thread) {
    Lowering{draft, thread}.run();
    count += draft.threads[thread].code.size();
    draft.source.limit(draft.threads[thread].offset, count, limits::instructions, "instructions");
  }
}

}  // namespace dogcat::syntax
