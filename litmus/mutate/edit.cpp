#include "litmus/mutate/edit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "litmus/mutate/ladder.hpp"

namespace dogcat {
namespace {

int spare_register(std::vector<Register>& registers, Type type) {
  int number = 900;
  const auto taken = [&](const Register& reg) { return reg.name == fmt::format("r{}", number); };
  while (std::any_of(registers.begin(), registers.end(), taken)) ++number;
  registers.push_back({fmt::format("r{}", number), type});
  return static_cast<int>(registers.size()) - 1;
}

std::vector<Instruction> as_load_and_store(const Instruction& update, std::vector<Register>& registers) {
  const Operand old{spare_register(registers, update.type)};
  Instruction load{.opcode = Opcode::load,
                   .order = acquires(update.order) ? Order::acquire : Order::relaxed,
                   .scope = update.scope,
                   .type = update.type,
                   .address = update.address};
  Instruction store = load;
  load.results = {old.reg};
  store.opcode = Opcode::store;
  store.order = releases(update.order) ? Order::release : Order::relaxed;
  store.operands = {update.operands.back()};
  std::vector<Instruction> code{load};
  if (update.arithmetic == Arithmetic::cas) {
    const std::string failed = fmt::format("LC9{:03}", old.reg);
    code.push_back({.opcode = Opcode::branch,
                    .type = update.type,
                    .relation = Relation::ne,
                    .operands = {old, update.operands.front()},
                    .label = failed});
    code.push_back(store);
    code.push_back({.opcode = Opcode::label, .label = failed});
  } else {
    if (update.arithmetic != Arithmetic::exch) {
      store.operands = {Operand{spare_register(registers, update.type)}};
      code.push_back({.opcode = Opcode::compute,
                      .type = update.type,
                      .arithmetic = update.arithmetic,
                      .results = {store.operands[0].reg},
                      .operands = {old, update.operands[0]}});
    }
    code.push_back(store);
  }
  if (!update.results.empty())
    code.push_back({.opcode = Opcode::move, .type = update.type, .results = update.results, .operands = {old}});
  for (Instruction& part : code) {
    part.position = update.position;
    if (part.opcode != Opcode::label) part.guard = update.guard;
  }
  return code;
}

std::vector<Instruction> in_pieces(Instruction access) {
  if (access.order > Order::relaxed || access.order == Order::mmio) access.order = Order::relaxed;
  if (access.results.size() + access.operands.size() == 1) {
    access.type = {TypeKind::bits, access.bytes() / 2};
    access.elements = 2;
    access.split = true;
    return {access};
  }
  std::vector<Instruction> code;
  code.reserve(access.elements);
  for (int element = 0; element < access.elements; ++element) {
    Instruction piece = access;
    piece.elements = 1;
    piece.address.offset += element * access.type.bytes;
    if (access.reads()) piece.results = {access.results[element]};
    if (access.writes()) piece.operands = {access.operands[element]};
    code.push_back(std::move(piece));
  }
  return code;
}

// Holds what stands at each site while the edits are made.
class Editor {
 public:
  Editor(const std::vector<Instruction>& code, std::vector<Register>& registers)
      : registers_{registers}, inserted_(code.size() + 1), standing_(code.size() + 1) {
    for (std::size_t index = 0; index < code.size(); ++index) standing_[index] = {code[index]};
  }

  template <typename Qualifier>
  void apply(std::size_t index, const Qualifier& change) {
    for (Instruction& instruction : standing_.at(index)) instruction = changed(std::move(instruction), change);
  }
  void apply(std::size_t index, const Drop& /*change*/) { standing_.at(index).clear(); }
  void apply(std::size_t index, const Insert& change) { inserted_.at(index).push_back(change.instruction); }
  void apply(std::size_t index, const Swap& change) { std::swap(standing_.at(index), standing_.at(change.other)); }
  void apply(std::size_t index, const KeepResult& /*change*/) {
    for (Instruction& update : standing_.at(index)) {
      if (update.opcode != Opcode::reduction) continue;
      update.opcode = Opcode::atomic;
      update.results = {spare_register(registers_, update.carried_type(1))};
    }
  }
  void apply(std::size_t index, const Split& /*change*/) {
    for (const Instruction& whole : std::exchange(standing_.at(index), {})) {
      const std::vector<Instruction> parts = !can_split(whole) ? std::vector{whole}
                                             : whole.updates() ? as_load_and_store(whole, registers_)
                                                               : in_pieces(whole);
      standing_[index].insert(standing_[index].end(), parts.begin(), parts.end());
    }
  }

  [[nodiscard]] std::vector<Instruction> code() const {
    std::vector<Instruction> all;
    for (std::size_t index = 0; index < standing_.size(); ++index) {
      all.insert(all.end(), inserted_[index].begin(), inserted_[index].end());
      all.insert(all.end(), standing_[index].begin(), standing_[index].end());
    }
    return all;
  }

 private:
  std::vector<Register>& registers_;
  std::vector<std::vector<Instruction>> inserted_;
  std::vector<std::vector<Instruction>> standing_;
};

}  // namespace

const Instruction& instruction_at(const Test& test, Site site) { return test.threads[site.thread].code[site.index]; }

std::vector<Site> sites_of(const Test& test) {
  std::vector<Site> sites;
  for (std::size_t thread = 0; thread < test.threads.size(); ++thread) {
    for (std::size_t index = 0; index < test.threads[thread].code.size(); ++index) sites.push_back({thread, index});
  }
  return sites;
}

bool can_split(const Instruction& instruction) {
  if (instruction.updates()) {
    return instruction.elements == 1 && instruction.arithmetic != Arithmetic::inc &&
           instruction.arithmetic != Arithmetic::dec;
  }
  return instruction.accesses_memory() && !instruction.split && instruction.bytes() >= 2 &&
         instruction.proxy == Proxy::generic;
}

Instruction changed(Instruction instruction, ChangeOrder change) {
  // PTX allows cache operators on weak accesses only.
  if (change.order > instruction.order) instruction.cache_hint.clear();
  if (change.order == Order::weak) instruction.scope = Instruction{}.scope;
  instruction.order = change.order;
  return instruction;
}

Instruction changed(Instruction instruction, ChangeScope change) {
  instruction.scope = change.scope;
  return instruction;
}

std::vector<Instruction> edited(const std::vector<Instruction>& code, std::vector<Register>& registers,
                                std::span<const Edit> edits, std::size_t thread) {
  Editor editor{code, registers};
  for (const Edit& edit : edits) {
    if (edit.site.thread != thread) continue;
    std::visit([&](const auto& change) { editor.apply(edit.site.index, change); }, edit.change);
  }
  return editor.code();
}

Test edited(Test test, std::span<const Edit> edits) {
  for (std::size_t index = 0; index < test.threads.size(); ++index) {
    if (std::none_of(edits.begin(), edits.end(), [&](const Edit& edit) { return edit.site.thread == index; })) continue;
    Thread& thread = test.threads[index];
    thread.code = edited(thread.code, thread.registers, edits, index);
  }
  return test;
}

}  // namespace dogcat
