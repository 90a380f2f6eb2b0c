#include "litmus/mutate/compiled_twins.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <ranges>
#include <set>

#include "litmus/ir/workload.hpp"
#include "litmus/mutate/ladder.hpp"
#include "litmus/support/error.hpp"
#include "litmus/support/text.hpp"
#include "litmus/syntax/printer.hpp"
#include "litmus/workload/user_line.hpp"

namespace dogcat {
namespace {

using Kind = LineWeakening::Kind;

bool is_splittable(const Instruction& step) {
  using enum Arithmetic;
  const auto simple = {add, min, max, bit_and, bit_or, bit_xor};
  return step.updates() && step.elements == 1 && step.type.bytes >= 4 && step.cache_hint.empty() &&
         std::ranges::count(simple, step.arithmetic) != 0 &&
         (step.type.kind != TypeKind::floating || step.arithmetic == add);
}

bool weakens(Kind kind, const Instruction& step) {
  switch (kind) {
    case Kind::fence: return step.opcode == Opcode::fence || step.opcode == Opcode::proxy_fence;
    case Kind::ordering: return step.order > Order::relaxed && step.accesses_memory();
    case Kind::barrier:
      return step.opcode == Opcode::barrier_sync && step.barrier_kind == BarrierKind::block && step.results.empty();
    case Kind::warp_barrier: return step.opcode == Opcode::collective && step.collective == Collective::none;
    case Kind::completion: return awaits_completion(step);
    case Kind::cluster_scope: return orders_at_barrier(step) && !step.is_barrier() && step.scope == Scope::cluster;
    case Kind::arrival: return orders_at_barrier(step);
    case Kind::scope:
      return step.opcode == Opcode::load && step.order != Order::weak && step.order != Order::mmio &&
             step.scope != Scope::cta && step.address.space != StateSpace::shared;
    case Kind::atomicity: break;
  }
  return is_splittable(step);
}

// Compilers name one file by different paths. Code without source lines goes by the line of its PTX.
LineWeakening weakening_at(Kind kind, const Instruction& step) {
  const SourceLine* line = user_line(step.position);
  if (line == nullptr) return {kind, "", step.position.line};
  return {kind, std::filesystem::path{line->file}.filename(), line->line};
}

bool applies(const LineWeakening& weakening, const Instruction& step) {
  if (!weakens(weakening.kind, step)) return false;
  if (weakening.file.empty()) return step.position.line == weakening.line;
  const SourceLine* line = step.position.source.get();
  const auto is_named = [&] {
    return line->line == weakening.line && std::filesystem::path{line->file}.filename() == weakening.file;
  };
  while (line != nullptr && !is_named()) line = line->inlined_at.get();
  return line != nullptr;
}

// A statement from its guard to just before its ';'.
struct PtxStatement {
  std::string guard;
  std::vector<std::string> words;  // of its opcode
  std::string operands;

  explicit PtxStatement(std::string_view text) {
    const auto take = [&](std::string_view ends) {
      const std::string_view word = text.substr(0, text.find_first_of(ends));
      text = trim(text.substr(word.size()));
      return word;
    };
    if (text.starts_with('@')) guard = std::string{take(" \t")} + " ";
    for (const std::string_view word : split(take(" \t\n%[{"), '.')) words.emplace_back(word);
    operands = text;
  }

  void drop(std::initializer_list<std::string_view> unwanted) {
    std::erase_if(words, [&](const std::string& word) { return std::ranges::count(unwanted, word) != 0; });
  }
  void drop_order() { drop({"volatile", "relaxed", "acquire", "release", "acq_rel"}); }
  [[nodiscard]] std::string text() const { return guard + join(words, ".") + " " + operands; }
};

std::string ptx_load_and_store(const PtxStatement& update, const Instruction& step) {
  const std::string type = update.words.back();
  const std::size_t open = update.operands.find('[');
  const std::size_t close = update.operands.find(']');
  const std::string address = update.operands.substr(open, close + 1 - open);
  const auto space = std::ranges::find_if(
      update.words, [](const std::string& word) { return word == "global" || word.starts_with("shared"); });
  const std::string access =
      "relaxed." + to_string(step.scope) + (space == update.words.end() ? "" : "." + *space) + "." + type;
  return fmt::format(
      "{{ .reg .b{5} %dc_old, %dc_new; {0}ld.{1} %dc_old, {2}; {0}{3}.{6} %dc_new, %dc_old {4}; {0}st.{1} {2}, "
      "%dc_new; {7} }}",
      update.guard, access, address, to_string(step.arithmetic), update.operands.substr(close + 1), 8 * step.type.bytes,
      type,
      open == 0
          ? ""
          : fmt::format("{}mov.b{} {} %dc_old;", update.guard, 8 * step.type.bytes, update.operands.substr(0, open)));
}

// With its ';', if anything is left.
std::string weakened_statement(std::string_view text, const Instruction& step, const std::set<Kind>& kinds) {
  if (kinds.contains(Kind::fence) || kinds.contains(Kind::barrier) || kinds.contains(Kind::warp_barrier) ||
      kinds.contains(Kind::completion))
    return "";
  PtxStatement statement{text};
  if (kinds.contains(Kind::atomicity)) return ptx_load_and_store(statement, step);
  statement.drop_order();
  if (step.is_barrier()) {
    statement.words.insert(std::ranges::find(statement.words, "arrive") + 1, "relaxed");
    return statement.text() + ";";
  }
  if (step.opcode == Opcode::asynchronous) {
    statement.drop({"cta", "cluster"});
    const auto is_space_or_type = [](const std::string& word) { return word.starts_with("shared") || word == "b64"; };
    statement.words.insert(
        std::ranges::find_if(statement.words, is_space_or_type),
        kinds.contains(Kind::arrival) ? "relaxed." + to_string(step.scope) : to_string(step.order) + ".cta");
    return statement.text() + ";";
  }
  if (kinds.contains(Kind::scope)) statement.drop({"cluster", "gpu", "sys"});
  const auto after = statement.words.begin() + 1;
  statement.words.insert(after, kinds.contains(Kind::scope) ? "relaxed.cta" : "relaxed");
  return statement.text() + ";";
}

// Whether the user's line, or if its file cannot be read the test's own C++, holds the word.
bool source_says(const Test& test, const Instruction& step, const std::string& word) {
  const SourceLine* line = user_line(step.position);
  if (line == nullptr) return false;
  try {
    const std::string text = read_file(line->file, std::size_t{16} << 20);
    const std::vector<std::string_view> lines = split(text, '\n');
    return line->line <= std::ssize(lines) && lines[line->line - 1].find(word) != std::string_view::npos;
  } catch (const InputError&) {
    return test.file.empty() && print_test(test).find(word) != std::string::npos;
  }
}

std::string describe_weakening(const Test& test, const LineWeakening& weakening, const Instruction& step) {
  const std::string file =
      weakening.file.empty() ? std::filesystem::path{test.code->file}.filename().string() : weakening.file;
  const std::string at = fmt::format("at {}:{}", file, weakening.line);
  const auto named = [&](const std::string& call, const std::string& otherwise) {
    return "without the " + (source_says(test, step, call + "(") ? "`" + call + "()` " : otherwise + " ") + at;
  };
  switch (weakening.kind) {
    case Kind::fence:
      if (step.opcode == Opcode::proxy_fence) return "without the proxy fence " + at;
      return named(step.scope == Scope::cta   ? "__threadfence_block"
                   : step.scope == Scope::sys ? "__threadfence_system"
                                              : "__threadfence",
                   "fence");
    case Kind::completion: return "without the wait " + at;
    case Kind::cluster_scope: return fmt::format("with the {} {} at block scope", to_string(step.order), at);
    case Kind::arrival:
    case Kind::ordering: return fmt::format("with the {} {} relaxed", to_string(step.order), at);
    case Kind::barrier: return named("__syncthreads", "barrier");
    case Kind::warp_barrier: return "without the warp barriers";
    case Kind::scope: return "with the load " + at + " at block scope";
    case Kind::atomicity: break;
  }
  return "with the atomic " + at + " as a load and a store";
}

// Where threads meet at barriers of different kinds, mbarriers among them, leaving one out could deadlock them.
bool has_only_plain_barriers(const Module& module) {
  const auto is_plain = [](const Instruction& step) {
    const auto is_zero = [](const Operand& operand) { return operand == Operand{}; };
    return !step.unsupported && step.action != AsyncAction::init &&
           (!step.is_barrier() || (weakens(Kind::barrier, step) && std::ranges::all_of(step.operands, is_zero)));
  };
  return std::ranges::all_of(module.kernels,
                             [&](const Kernel& kernel) { return std::ranges::all_of(kernel.code, is_plain); });
}

}  // namespace

std::string weakened_ptx(const std::string& ptx, const Module& module, std::span<const LineWeakening> weakenings) {
  std::vector<std::size_t> line_starts{0, 0};
  for (std::size_t end = ptx.find('\n'); end != std::string::npos; end = ptx.find('\n', end + 1))
    line_starts.push_back(end + 1);
  std::map<std::size_t, std::pair<const Instruction*, std::set<Kind>>> edits;
  for (const Kernel& kernel : module.kernels) {
    for (const Instruction& step : kernel.code) {
      for (const LineWeakening& weakening : weakenings) {
        if (!applies(weakening, step)) continue;
        auto& edit = edits[line_starts.at(step.position.line) + step.position.column - 1];
        edit.first = &step;
        edit.second.insert(weakening.kind);
      }
    }
  }
  std::string result;
  std::size_t copied = 0;
  for (const auto& [start, edit] : edits) {
    const std::string_view old = std::string_view{ptx}.substr(start, ptx.find(';', start) - start);
    std::string replacement = weakened_statement(old, *edit.first, edit.second);
    std::ranges::replace(replacement, '\n', ' ');
    result.append(ptx, copied, start - copied).append(replacement).append(std::ranges::count(old, '\n'), '\n');
    copied = start + old.size() + 1;
  }
  return result.append(ptx, copied);
}

std::vector<CompiledTwin> compiled_twins(const Test& test) {
  constexpr std::size_t most_of_a_kind = 4;
  std::vector<CompiledTwin> twins;
  if (!test.workload || !test.code) return twins;
  const Module& module = test.workload->module;
  const auto add = [&](std::vector<LineWeakening> weakenings, ControlKind kind, std::string change) {
    CompiledCode code = *test.code;
    code.ptx = weakened_ptx(code.ptx, module, weakenings);
    code.weakenings = std::move(weakenings);
    twins.push_back({std::move(code), kind, std::move(change)});
  };
  std::vector<LineWeakening> orderings;
  for (const Kind kind : {Kind::fence, Kind::completion, Kind::cluster_scope, Kind::ordering, Kind::arrival,
                          Kind::barrier, Kind::warp_barrier, Kind::scope, Kind::atomicity}) {
    if (kind == Kind::barrier && !has_only_plain_barriers(module)) continue;
    std::map<LineWeakening, const Instruction*> found;
    for (const Kernel& kernel : module.kernels) {
      for (const Instruction& step : kernel.code) {
        if (weakens(kind, step)) found.emplace(weakening_at(kind, step), &step);
      }
    }
    std::vector<LineWeakening> all;
    all.reserve(found.size());
    for (const auto& [weakening, step] : found) all.push_back(weakening);
    // Not the waits and arrivals, which may be all that keeps a block alive while its memory is in use.
    if (kind < Kind::completion) orderings.insert(orderings.end(), all.begin(), all.end());
    // A warp barrier may wait for one on another line, so they all go together. Later lines are the subtler ones.
    const std::size_t count = std::min(all.size(), kind == Kind::warp_barrier ? 1 : most_of_a_kind);
    for (const LineWeakening& one : std::span{all}.last(count) | std::views::reverse) {
      add(kind == Kind::warp_barrier ? all : std::vector{one},
          kind == Kind::atomicity ? ControlKind::split : ControlKind::weakened,
          describe_weakening(test, one, *found.at(one)));
    }
  }
  if (orderings.size() > 1) add(orderings, ControlKind::weakened, "without any fence, barrier, acquire or release");
  return twins;
}

}  // namespace dogcat
