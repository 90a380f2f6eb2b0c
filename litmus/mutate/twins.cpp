#include "litmus/mutate/twins.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>

#include "litmus/ir/any_instruction.hpp"
#include "litmus/ir/flow_graph.hpp"
#include "litmus/mutate/ladder.hpp"
#include "litmus/mutate/weaken.hpp"

namespace dogcat {
namespace {

using Code = std::vector<Instruction>;

Test twin_of(Test test, const std::vector<Edit>& edits) {
  // Inline PTX can express every twin, and compiles fastest.
  if (!test.about_compiler) test.spelling = Spelling::ptx;
  return edited(std::move(test), edits);
}

using Mutations = std::vector<Mutation>;

// `changes(thread, instruction)` says what becomes of each instruction.
Test rewritten(const Test& test, Mutations (*changes)(const Thread&, const Instruction&)) {
  std::vector<Edit> edits;
  for (const Site site : sites_of(test)) {
    for (Mutation& change : changes(test.threads[site.thread], instruction_at(test, site)))
      edits.push_back({site, std::move(change)});
  }
  return twin_of(test, edits);
}

bool orders(const Instruction& step) { return step.accesses_memory() && step.order > Order::relaxed; }

bool mentions_hybrid(const Formula& formula) {
  return formula.kind == Formula::Kind::hybrid ||
         std::any_of(formula.children.begin(), formula.children.end(), mentions_hybrid);
}

// Down to relaxed and no further: the compiler would merge and hoist weak accesses.
Mutations without_ordering(const Thread& /*thread*/, const Instruction& step) {
  if (step.opcode == Opcode::fence || can_drop_barrier(step)) return {Drop{}};
  return orders(step) ? Mutations{ChangeOrder{Order::relaxed}} : Mutations{};
}

std::string ordering_removed(const Test& test) {
  std::string what;
  const auto mention = [&](bool present, const char* words) {
    if (present) what += (what.empty() ? "without " : " and ") + std::string{words};
  };
  mention(any_instruction(test, [](const Instruction& step) { return step.opcode == Opcode::fence; }), "the fences");
  mention(any_instruction(test, can_drop_barrier), "the barriers");
  mention(any_instruction(test, orders), "acquire or release");
  return what;
}

// Loads only: a block-scope load may hit a stale line of L1, while stores and atomics go to L2 whatever their scope.
// A spin keeps its scope, or it might never end.
Mutations with_block_scope_loads(const Thread& thread, const Instruction& step) {
  const bool tested = std::any_of(thread.code.begin(), thread.code.end(), [&](const Instruction& other) {
    return other.opcode == Opcode::branch &&
           std::any_of(other.operands.begin(), other.operands.end(), [&](const Operand& operand) {
             return std::count(step.results.begin(), step.results.end(), operand.reg) != 0;
           });
  });
  if (step.opcode != Opcode::load || step.order == Order::weak || thread.placement.host || tested) return {};
  return {ChangeOrder{Order::relaxed}, ChangeScope{Scope::cta}};
}

Mutations with_split_atomics(const Thread& /*thread*/, const Instruction& step) {
  return step.updates() ? Mutations{Split{}} : Mutations{};
}

Mutations with_split_accesses(const Thread& /*thread*/, const Instruction& step) {
  return step.updates() ? Mutations{} : Mutations{Split{}};
}

// A store just before `launch_dependents` nearly always lands before another grid can start.
std::optional<Test> with_dependents_first(const Test& test) {
  std::vector<Edit> edits;
  for (const Site site : sites_of(test)) {
    const Instruction& step = instruction_at(test, site);
    if (step.action != AsyncAction::wait_for_grids && step.action != AsyncAction::launch_dependents) continue;
    edits.push_back({site, Drop{}});
    if (step.action == AsyncAction::launch_dependents) edits.push_back({{site.thread, 0}, Insert{step}});
  }
  return edits.empty() ? std::nullopt : std::optional{twin_of(test, edits)};
}

bool shares_register(const Instruction& writer, const Instruction& other) {
  return std::any_of(writer.results.begin(), writer.results.end(), [&](int reg) {
    return std::count(other.results.begin(), other.results.end(), reg) != 0 ||
           std::ranges::count(other.operands, reg, &Operand::reg) != 0 || (other.guard && other.guard->reg == reg) ||
           std::ranges::any_of(other.addresses(), [&](const Address* each) { return each && each->reg == reg; });
  });
}

bool entangled(const Instruction& one, const Instruction& other) {
  return &one != &other && (shares_register(one, other) || shares_register(other, one));
}

bool can_swap(const Code& code, std::size_t first, std::size_t second) {
  if (!code[first].accesses_memory() || !code[second].accesses_memory()) return false;
  for (std::size_t step = first; step <= second; ++step) {
    if (!code[step].label.empty() || entangled(code[first], code[step]) || entangled(code[second], code[step]))
      return false;
  }
  return true;
}

// Lower is likelier to show on a GPU. Empty for a step that cannot serve: the compiler would merge and hoist a weak
// access, a narrowly scoped spin might never end, and a scope shows only where an acquire or a release falls to `.cta`.
std::optional<int> rank_as_control(const Test& test, const Edit& edit) {
  const Thread& thread = test.threads[edit.site.thread];
  const Instruction& step = instruction_at(test, edit.site);
  if (thread.placement.host || edit.change == Mutation{ChangeOrder{Order::weak}}) return std::nullopt;
  // A test that has one of these is about it.
  if (step.proxy == Proxy::async || awaits_completion(step)) return -2;
  if (orders_at_barrier(step)) return std::holds_alternative<ChangeScope>(edit.change) || step.is_barrier() ? -2 : -1;
  if (const auto* narrower = std::get_if<ChangeScope>(&edit.change)) {
    const bool polls = step.reads() && FlowGraph{thread.code}.in_loop(static_cast<int>(edit.site.index));
    if (polls || narrower->scope != Scope::cta || step.order == Order::relaxed) return std::nullopt;
    return 0;
  }
  if (step.opcode == Opcode::fence && edit.change != Mutation{Drop{}}) return 2;
  return step.scope == Scope::cta ? 1 : 0;
}

// The first instruction of the loop around `index`, or `index` itself.
std::size_t start_of_loop(const FlowGraph& flow, std::size_t index) {
  const auto in_loop = [&](std::size_t node) { return flow.in_loop(static_cast<int>(node)); };
  while (index > 0 && in_loop(index) && in_loop(index - 1)) --index;
  return index;
}

// Loads that wait behind a spin or a branch, each moved in front of an earlier access and of the loop that holds it.
void add_hoisted_twins(const Test& test, std::size_t thread, std::vector<Control>& twins) {
  const Code& code = test.threads[thread].code;
  const FlowGraph flow{code};
  for (std::size_t load = 1; load < code.size(); ++load) {
    if (code[load].opcode != Opcode::load || flow.in_loop(static_cast<int>(load))) continue;
    bool past_jump = false;
    for (std::size_t before = load; before-- > 0;) {
      if (entangled(code[before], code[load])) break;
      past_jump |= code[before].jumps();
      const bool polls =
          code[before].action == AsyncAction::test_token || code[before].action == AsyncAction::test_parity;
      if (!past_jump || !(code[before].accesses_memory() || polls)) continue;
      twins.push_back(
          {twin_of(test, {{{thread, load}, Drop{}}, {{thread, start_of_loop(flow, before)}, Insert{code[load]}}}),
           ControlKind::swapped, fmt::format("with a load of P{} moved ahead of its wait", thread)});
    }
  }
}

}  // namespace

bool is_about_tearing(const Test& test) { return mentions_hybrid(test.condition); }

std::vector<Control> one_step_twins(const Test& test, Scopes scopes) {
  std::multimap<int, Control> ranked;
  for (const Weakening& weakening : one_step_weakenings(test)) {
    if (scopes == Scopes::ignored && std::holds_alternative<ChangeScope>(weakening.edits.front().change)) continue;
    if (const std::optional<int> rank = rank_as_control(test, weakening.edits.front()))
      ranked.emplace(*rank, Control{twin_of(test, weakening.edits), ControlKind::weakened, weakening.change});
  }
  std::vector<Control> twins;
  twins.reserve(ranked.size());
  for (auto& [rank, twin] : ranked) twins.push_back(std::move(twin));
  return twins;
}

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

  const bool about_tearing = is_about_tearing(test);
  if (!about_tearing) {
    offer(unordered, ControlKind::weakened, removed);
    const bool several_blocks = std::any_of(test.threads.begin(), test.threads.end(), [&](const Thread& thread) {
      return thread.placement.host || thread.placement.cta != test.threads.front().placement.cta;
    });
    if (several_blocks)
      offer(rewritten(unordered, with_block_scope_loads), ControlKind::weakened, also + "with loads at block scope");
    offer(rewritten(unordered, with_split_atomics), ControlKind::split,
          also + "with each atomic as a load and a store");
  }
  if (std::optional<Test> early = with_dependents_first(test))
    offer(std::move(*early), ControlKind::swapped, "with the dependent grid started first, and not waiting");
  if (about_tearing ||
      any_instruction(test, [](const Instruction& step) { return step.bytes() > 4 || step.elements > 1; })) {
    offer(rewritten(test, with_split_accesses), ControlKind::split, "with the accesses split");
    offer(rewritten(rewritten(test, with_split_atomics), with_split_accesses), ControlKind::split,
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
        twins.push_back({twin_of(test, {{{thread, first}, Swap{second}}}), ControlKind::swapped,
                         fmt::format("with two accesses of P{} swapped", thread)});
      }
    }
  }
  for (std::size_t thread = 0; thread < test.threads.size(); ++thread) add_hoisted_twins(test, thread, twins);
  return twins;
}

Control held_apart(const Test& test, Control swapped) {
  const std::vector<Site> sites = sites_of(test);
  const auto moved = std::find_if(sites.begin(), sites.end(), [&](Site site) {
    return instruction_at(test, site) != instruction_at(swapped.test, site);
  });
  if (moved == sites.end()) return swapped;
  const Instruction slow_fence{.opcode = Opcode::fence, .order = Order::sc, .scope = Scope::sys};
  swapped.test = twin_of(std::move(swapped.test), {{{moved->thread, moved->index + 1}, Insert{slow_fence}}});
  swapped.change += " and held apart";
  return swapped;
}

}  // namespace dogcat
