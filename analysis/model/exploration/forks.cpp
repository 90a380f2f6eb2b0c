#include "analysis/model/exploration/forks.hpp"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

namespace dogcat::exploration {
namespace {

constexpr std::size_t most_nodes_in_a_fork = 2048;

// The registers that may point into a table of the toolkit's math library.
RegisterSet pointers_to_tables(const Kernel& kernel, const std::vector<Variable>& variables) {
  RegisterSet pointers{static_cast<int>(kernel.registers.size())};
  std::set<Value> tables;
  for (const Variable& variable : variables) {
    if (variable.symbol.starts_with("__cudart_")) tables.insert(variable.address);
  }
  const auto points = [&](const Operand& operand) {
    return operand.is_register() ? pointers[operand.reg] : tables.contains(operand.constant);
  };
  for (bool changed = !tables.empty(); std::exchange(changed, false);) {
    for (const Instruction& one : kernel.code) {
      if (!one.is_pure() || pointers[one.results.front()] || std::ranges::none_of(one.operands, points)) continue;
      pointers.add(one.results.front());
      changed = true;
    }
  }
  return pointers;
}

// A sine reduces a large argument in a loop, through a table and local memory. All of it has the place of its call.
void find_math_library(KernelCode& code, const std::vector<Variable>& variables) {
  const RegisterSet pointers = pointers_to_tables(*code.kernel, variables);
  const auto reads_table = [&](const Instruction& one) {
    return one.opcode == Opcode::load && one.address.reg >= 0 && pointers[one.address.reg];
  };
  const auto place_of = [](const Instruction& one) {
    const SourceLine& line = *one.position.source;
    return std::tuple{std::string_view{line.file}, line.line, line.column};
  };
  std::set<std::tuple<std::string_view, int, int>> calls;
  for (const Instruction& one : code.kernel->code) {
    if (reads_table(one) && one.position.source) calls.insert(place_of(one));
  }
  for (CodePoint& point : code.points) {
    if (calls.empty() || point.instruction == nullptr || !point.instruction->position.source) continue;
    const Instruction& one = *point.instruction;
    const bool is_private = reads_table(one) || (one.accesses_memory() && one.address.space == StateSpace::local);
    point.in_math_library = (is_private || one.jumps()) && calls.contains(place_of(one));
  }
}

bool only_computes(const CodePoint& point) {
  if (point.instruction == nullptr) return false;
  const Instruction& one = *point.instruction;
  return point.in_math_library || one.opcode == Opcode::label || one.opcode == Opcode::pause || one.jumps() ||
         one.is_pure();
}

class ForkFinder {
 public:
  ForkFinder(const KernelCode& code, const FlowGraph& flow) : code_{code}, flow_{flow} {}

  // Takes a node once all the ways to it from the branch have been taken, until one is left.
  [[nodiscard]] std::optional<Fork> from(int branch, const std::vector<RegisterSet>& live) const {
    std::set<int> open{flow_.successors(branch).begin(), flow_.successors(branch).end()};
    std::set<int> inside;
    while (open.size() > 1) {
      const int node = *std::ranges::min_element(open, {}, [&](int one) { return rank_[one]; });
      if (!only_computes(code_.points[node]) || inside.size() == most_nodes_in_a_fork) return std::nullopt;
      open.erase(node);
      inside.insert(node);
      for (const int next : flow_.successors(node)) {
        if (rank_[next] > rank_[node]) {
          open.insert(next);
        } else if (!code_.points[node].in_math_library || !inside.contains(next)) {
          return std::nullopt;
        }
      }
    }
    Fork fork{.end = *open.begin()};
    for (const int node : inside) {
      const CodePoint& point = code_.points[node];
      for (const int reg : point.instruction->results) {
        if ((live[fork.end][reg] || point.in_math_library) && std::ranges::count(fork.registers, reg) == 0)
          fork.registers.push_back(reg);
      }
    }
    return fork;
  }

  [[nodiscard]] bool goes_forwards(int branch) const {
    return std::ranges::all_of(flow_.successors(branch), [&](int next) { return rank_[next] > rank_[branch]; });
  }

 private:
  // In reverse postorder, only an edge that closes a loop leads to a lower rank, however the text is laid out.
  [[nodiscard]] std::vector<int> ranks() const {
    std::vector<int> rank(flow_.end() + 1, -1);
    int next_rank = flow_.end() + 1;
    rank[0] = 0;
    for (std::vector<std::pair<int, std::size_t>> path{{0, 0}}; !path.empty();) {
      const auto [node, tried] = path.back();
      const std::vector<int>& successors = flow_.successors(node);
      if (tried == successors.size()) {
        rank[node] = next_rank--;
        path.pop_back();
        continue;
      }
      ++path.back().second;
      const int next = successors[successors.size() - 1 - tried];
      if (rank[next] >= 0) continue;
      rank[next] = 0;
      path.emplace_back(next, 0);
    }
    return rank;
  }

  const KernelCode& code_;
  const FlowGraph& flow_;
  std::vector<int> rank_ = ranks();
};

}  // namespace

void find_forks(KernelCode& code, const FlowGraph& flow, std::vector<RegisterSet>& live,
                const std::vector<Variable>& variables) {
  find_math_library(code, variables);
  const ForkFinder finder{code, flow};
  for (int node = 0; node < flow.end(); ++node) {
    const bool branches = flow.target(node) >= 0 && flow.successors(node).size() == 2;
    if (branches && finder.goes_forwards(node)) code.points[node].fork = finder.from(node, live);
  }
  // What only decides whether to sleep or to print, like a spin's count of its rounds, cannot matter.
  const auto is_idle = [](const CodePoint& point) { return point.fork && point.fork->registers.empty(); };
  if (!code.has_loops || std::ranges::none_of(code.points, is_idle)) return;
  std::vector<Instruction> needed = code.kernel->code;
  for (int node = 0; node < flow.end(); ++node) {
    if (is_idle(code.points[node])) needed[node] = {.opcode = Opcode::pause};
  }
  // Every run must start such registers alike, so that it can be replayed.
  const RegisterSet at_start = live.front();
  live = live_registers(needed, flow, RegisterSet{live.back()});
  live.front() = at_start;
}

}  // namespace dogcat::exploration
