#include "kernels/frontend/engine_choice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/frontend/column_bodies.hpp"
#include "kernels/frontend/frontend.hpp"
#include "kernels/frontend/translation_unit.hpp"
#include "kernels/rewrite/wave_queues.hpp"
#include "kernels/toolchain/assembler.hpp"
#include "litmus/ir/features.hpp"
#include "litmus/ir/flow_graph.hpp"
#include "litmus/ir/grid_order.hpp"
#include "litmus/ir/workload.hpp"
#include "litmus/mutate/compiled_twins.hpp"
#include "litmus/ptx/reader.hpp"
#include "litmus/support/error.hpp"
#include "litmus/workload/body_grid.hpp"
#include "litmus/workload/compiled_code.hpp"
#include "litmus/workload/user_line.hpp"

namespace dogcat {
namespace {

bool spans_kernels_or_gpus(const Test& test) {
  return submissions_of(test).size() > 1 || rewrite::gpus_of(test).size() > 1;
}

bool is_round_of_spin_until(const Instruction& step) {
  return step.opcode == Opcode::pause && step.position.source &&
         step.position.source->file.starts_with(own_code_folder);
}

// Takes away nodes that nothing left leads to. What then remains lies on or after a cycle.
bool has_other_loops(const std::vector<Instruction>& code) {
  const FlowGraph graph{code};
  const auto is_cut = [&](int node) { return node < graph.end() && is_round_of_spin_until(code[node]); };
  std::vector<std::ptrdiff_t> ways_in(graph.end() + 1);
  std::vector<int> free;
  for (int node = 0; node <= graph.end(); ++node) {
    ways_in[node] = std::ranges::count_if(graph.predecessors(node), std::not_fn(is_cut));
    if (ways_in[node] == 0) free.push_back(node);
  }
  for (std::size_t next = 0; next < free.size(); ++next) {
    if (is_cut(free[next])) continue;
    for (const int after : graph.successors(free[next])) {
      if (--ways_in[after] == 0) free.push_back(after);
    }
  }
  return free.size() < ways_in.size();
}

bool is_constant_of(const std::vector<Instruction>& code, const Operand& operand, Value wanted) {
  if (!operand.is_register()) return operand.constant == wanted;
  return std::ranges::all_of(code, [&](const Instruction& step) {
    return std::ranges::count(step.results, operand.reg) == 0 ||
           (step.opcode == Opcode::move && step.operands.front() == Operand{.constant = wanted});
  });
}

bool keeps_to_itself(const std::vector<Instruction>& code, const Instruction& step, Value lane_mask) {
  const auto tells_the_thread = [](const Operand& operand) {
    return operand.special != Special::none && operand.special != Special::time;
  };
  if (step.is_barrier() || step.opcode == Opcode::trap || step.opcode == Opcode::asynchronous) return false;
  if (step.opcode == Opcode::collective &&
      (step.operands.empty() || !is_constant_of(code, step.operands.back(), lane_mask))) {
    return false;
  }
  return user_line(step.position) == nullptr || std::ranges::none_of(step.operands, tells_the_thread);
}

// Its lanes may trust their lockstep, and only waves can set them apart.
bool lanes_may_exchange(const Test& test, const Thread& body, const std::vector<Instruction>& code) {
  const auto has = [&](Opcode opcode) {
    return std::ranges::any_of(
        code, [&](const Instruction& step) { return step.opcode == opcode && user_line(step.position) != nullptr; });
  };
  return body.lanes > 1 && has(Opcode::load) && has(Opcode::store) &&
         std::ranges::count(test.locations, Space::host, &Location::space) == 0;
}

}  // namespace

bool suits_table_engine(const Test& test) {
  if (!test.has_cpp_bodies() || !test.workload || spans_kernels_or_gpus(test)) return false;
  const std::string& ptx = test.code->ptx;
  for (const Variable& variable : test.workload->module.variables) {
    const bool is_used = !variable.symbol.empty() && ptx.find(variable.symbol) != ptx.rfind(variable.symbol);
    if (is_used && variable.space != StateSpace::constant) return false;
  }
  const BodyGrid grid = place_bodies(test);
  for (std::size_t body = 0; body < test.threads.size(); ++body) {
    const std::vector<Instruction>& code = test.workload->module.kernels[test.workload->grids[body].kernel].code;
    const Value lane_mask = ((Value{1} << test.threads[body].lanes) - 1) << grid.bodies[body].first_thread % 32;
    const auto suits = [&](const Instruction& step) { return keeps_to_itself(code, step, lane_mask); };
    if (!std::ranges::all_of(code, suits) || has_other_loops(code) ||
        lanes_may_exchange(test, test.threads[body], code))
      return false;
  }
  return true;
}

bool table_needs_waves(const Test& table) {
  return !feature_without_back_end(table).empty() || spans_kernels_or_gpus(table);
}

Test table_for_waves(const Test& table, int arch) {
  const ColumnBodies bodies = columns_as_bodies(table);
  if (arch < bodies.min_arch) throw Unsupported{fmt::format("it needs sm_{} or later", bodies.min_arch)};
  Test test = with_workload(bodies.test, {.arch = std::to_string(arch), .needs_no_host_compiler = true});
  if (!test.code) throw RunError{*test.problem};
  auto code = std::make_shared<CompiledCode>(*test.code);
  code->has_balanced_barriers = bodies.has_balanced_barriers;
  test.code = std::move(code);
  return test;
}

std::optional<TableKernel> bodies_for_table_engine(const Test& test, const CppOptions& options, int arch) {
  if (!test.workload || !test.code->suits_table_engine) return std::nullopt;
  std::optional<TableKernel> kernel;
  try {
    kernel = {emit_kernel(test)};
    CompileRequest request{kernel->source.source, arch, options.include_dirs, options.defines, true};
    if (!test.file.empty()) request.include_dirs.insert(request.include_dirs.begin(), folder_of(test));
    kernel->compiled = compile_kernel(request);
  } catch (const RunError&) {
    return std::nullopt;  // it has too many threads, or takes a header that only nvcc has
  }
  if (test.code->weakenings.empty()) return kernel;
  const std::string& sound = kernel->compiled.ptx;
  std::string ptx =
      weakened_ptx(sound, read_ptx(sound, test.code->file, {{kernel->source.entry}}), test.code->weakenings);
  if (ptx == sound) throw Unsupported{"the line to be weakened cannot be found in its kernel"};
  kernel->compiled = {assemble(ptx, arch).value_or(ptx), ptx};
  return kernel;
}

}  // namespace dogcat
