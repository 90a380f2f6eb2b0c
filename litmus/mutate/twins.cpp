#include "litmus/mutate/twins.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "litmus/ir/any_instruction.hpp"

namespace dogcat {
namespace {

using Code = std::vector<Instruction>;

// `rewrite(thread, instruction)` gives the instructions that replace one.
template <typename Rewrite>
Test rewritten(Test test, const Rewrite& rewrite) {
  // Inline PTX can express every twin, and compiles fastest.
  if (!test.about_compiler) test.spelling = Spelling::ptx;
  for (Thread& thread : test.threads) {
    Code code;
    for (const Instruction& instruction : Code{thread.code}) {
      for (Instruction& replacement : rewrite(thread, instruction)) code.push_back(std::move(replacement));
    }
    thread.code = std::move(code);
  }
  return test;
}

bool orders(const Instruction& step) { return step.accesses_memory() && step.order > Order::relaxed; }

bool mentions_hybrid(const Formula& formula) {
  return formula.kind == Formula::Kind::hybrid ||
         std::any_of(formula.children.begin(), formula.children.end(), mentions_hybrid);
}

// Down to relaxed and no further: the compiler would merge and hoist weak accesses.
Code without_ordering(const Thread& /*thread*/, Instruction step) {
  if (step.opcode == Opcode::fence || step.is_barrier()) return {};
  if (orders(step)) step.order = Order::relaxed;
  return {step};
}

std::string ordering_removed(const Test& test) {
  std::string what;
  const auto mention = [&](bool present, const char* words) {
    if (present) what += (what.empty() ? "without " : " and ") + std::string{words};
  };
  mention(any_instruction(test, [](const Instruction& step) { return step.opcode == Opcode::fence; }), "the fences");
  mention(any_instruction(test, [](const Instruction& step) { return step.is_barrier(); }), "the barriers");
  mention(any_instruction(test, orders), "acquire or release");
  return what;
}

// Loads only: a block-scope load may hit a stale line of L1, while stores and atomics go to L2 whatever their scope.
// A spin keeps its scope, or it might never end.
Code with_block_scope_loads(const Thread& thread, Instruction step) {
  const bool tested = std::any_of(thread.code.begin(), thread.code.end(), [&](const Instruction& other) {
    return other.opcode == Opcode::branch &&
           std::any_of(other.operands.begin(), other.operands.end(), [&](const Operand& operand) {
             return std::count(step.results.begin(), step.results.end(), operand.reg) != 0;
           });
  });
  if (step.opcode == Opcode::load && step.order != Order::weak && !thread.placement.host && !tested) {
    step.order = Order::relaxed;
    step.scope = Scope::cta;
  }
  return {step};
}

int spare_register(Thread& thread, Type type) {
  int number = 900;
  const auto taken = [&](const Register& reg) { return reg.name == fmt::format("r{}", number); };
  while (std::any_of(thread.registers.begin(), thread.registers.end(), taken)) ++number;
  thread.registers.push_back({fmt::format("r{}", number), type});
  return static_cast<int>(thread.registers.size()) - 1;
}

Code as_load_and_store(Thread& thread, const Instruction& update) {
  if (!update.updates() || update.elements > 1 || update.arithmetic == Arithmetic::inc ||
      update.arithmetic == Arithmetic::dec)
    return {update};
  const Operand old{spare_register(thread, update.type)};
  Instruction load{.opcode = Opcode::load,
                   .order = Order::relaxed,
                   .scope = update.scope,
                   .type = update.type,
                   .address = update.address};
  Instruction store = load;
  load.results = {old.reg};
  store.opcode = Opcode::store;
  store.operands = {update.operands.back()};
  Code code{load};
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
      store.operands = {Operand{spare_register(thread, update.type)}};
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
  return code;
}

Code in_pieces(const Thread& /*thread*/, Instruction step) {
  if (!step.accesses_memory() || step.updates() || step.split || step.bytes() < 2 || step.proxy != Proxy::generic)
    return {step};
  if (step.order > Order::relaxed || step.order == Order::mmio) step.order = Order::relaxed;
  if (step.results.size() + step.operands.size() == 1) {
    step.type = {TypeKind::bits, step.bytes() / 2};
    step.elements = 2;
    step.split = true;
    return {step};
  }
  Code code;
  for (int element = 0; element < step.elements; ++element) {
    Instruction piece = step;
    piece.elements = 1;
    piece.address.offset += element * step.type.bytes;
    if (step.reads()) piece.results = {step.results[element]};
    if (step.writes()) piece.operands = {step.operands[element]};
    code.push_back(std::move(piece));
  }
  return code;
}

bool shares_register(const Instruction& writer, const Instruction& other) {
  return std::any_of(writer.results.begin(), writer.results.end(), [&](int reg) {
    return std::count(other.results.begin(), other.results.end(), reg) != 0 ||
           std::any_of(other.operands.begin(), other.operands.end(),
                       [&](const Operand& operand) { return operand.reg == reg; });
  });
}

bool can_swap(const Code& code, std::size_t first, std::size_t second) {
  if (!code[first].accesses_memory() || !code[second].accesses_memory()) return false;
  const auto entangled = [&](std::size_t a, std::size_t b) {
    return a != b && (shares_register(code[a], code[b]) || shares_register(code[b], code[a]));
  };
  for (std::size_t step = first; step <= second; ++step) {
    if (!code[step].label.empty() || entangled(first, step) || entangled(second, step)) return false;
  }
  return true;
}

}  // namespace

std::vector<Control> weakened_twins(const Test& test) {
  std::vector<Control> twins;
  const auto offer = [&](Test twin, ControlKind kind, const std::string& change) {
    const auto same_code = [&](const Control& other) { return other.test.threads == twin.threads; };
    if (twin.threads != test.threads && std::none_of(twins.begin(), twins.end(), same_code))
      twins.push_back({std::move(twin), kind, change});
  };
  const Test unordered = rewritten(test, without_ordering);
  const std::string removed = ordering_removed(test);
  const std::string also = removed.empty() ? "" : removed + ", ";

  const bool about_tearing = mentions_hybrid(test.condition);
  if (!about_tearing) {
    offer(unordered, ControlKind::weakened, removed);
    const bool several_blocks = std::any_of(test.threads.begin(), test.threads.end(), [&](const Thread& thread) {
      return thread.placement.host || thread.placement.cta != test.threads.front().placement.cta;
    });
    if (several_blocks)
      offer(rewritten(unordered, with_block_scope_loads), ControlKind::weakened, also + "with loads at block scope");
    offer(rewritten(unordered, as_load_and_store), ControlKind::split, also + "with each atomic as a load and a store");
  }
  if (about_tearing ||
      any_instruction(test, [](const Instruction& step) { return step.bytes() > 4 || step.elements > 1; })) {
    offer(rewritten(test, in_pieces), ControlKind::split, "with the accesses split");
    offer(rewritten(rewritten(test, as_load_and_store), in_pieces), ControlKind::split,
          "with the atomics and accesses split");
  }
  return twins;
}

std::vector<Control> swapped_twins(const Test& test) {
  std::vector<Control> twins;
  for (std::size_t thread = 0; thread < test.threads.size(); ++thread) {
    const Code& code = test.threads[thread].code;
    for (std::size_t second = 1; second < code.size(); ++second) {
      for (std::size_t first = second; first-- > 0;) {
        if (!can_swap(code, first, second)) continue;
        Test twin = rewritten(test, [](const Thread&, const Instruction& step) { return Code{step}; });
        std::swap(twin.threads[thread].code[first], twin.threads[thread].code[second]);
        twins.push_back(
            {std::move(twin), ControlKind::swapped, fmt::format("with two accesses of P{} swapped", thread)});
      }
    }
  }
  return twins;
}

Control held_apart(const Test& test, Control swapped) {
  for (std::size_t thread = 0; thread < test.threads.size(); ++thread) {
    Code& code = swapped.test.threads[thread].code;
    const auto moved = std::mismatch(code.begin(), code.end(), test.threads[thread].code.begin()).first;
    if (moved != code.end()) code.insert(moved + 1, {.opcode = Opcode::fence, .order = Order::sc, .scope = Scope::sys});
  }
  swapped.change += " and held apart";
  return swapped;
}

}  // namespace dogcat
