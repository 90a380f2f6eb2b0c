#include "kernels/frontend/column_bodies.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "kernels/emit/barriers.hpp"
#include "kernels/emit/pasting.hpp"
#include "kernels/emit/runnable.hpp"
#include "kernels/frontend/cluster_ending.hpp"
#include "kernels/frontend/column_writer.hpp"
#include "kernels/frontend/translation_unit.hpp"
#include "litmus/support/error.hpp"
#include "litmus/workload/body_grid.hpp"

namespace dogcat {
namespace {

// Addresses and the tokens of mbarriers have other values on a GPU than in the checker.
std::set<int> opaque_registers(const Thread& thread) {
  std::set<int> opaque;
  const auto is_opaque = [&](const Operand& operand) { return operand.location >= 0 || opaque.contains(operand.reg); };
  for (std::size_t before = 1; before != opaque.size();) {
    before = opaque.size();
    for (const Instruction& step : thread.code) {
      const bool passes_on = step.is_pure() && step.function <= Function::mapa && step.function != Function::isspacep;
      if (step.action == AsyncAction::arrive || step.action == AsyncAction::arrive_drop ||
          (passes_on && std::ranges::any_of(step.operands, is_opaque))) {
        opaque.insert(step.results.begin(), step.results.end());
      }
    }
  }
  return opaque;
}

void require_same_values_on_a_gpu(const Test& table, int index) {
  const Thread& thread = table.threads[index];
  const std::set<int> opaque = opaque_registers(thread);
  const auto is_opaque = [&](int reg) { return opaque.contains(reg); };
  const auto gives_one_away = [&](const Instruction& step) {
    if (step.guard && is_opaque(step.guard->reg)) return true;
    return !step.is_pure() && step.action != AsyncAction::test_token &&
           std::ranges::any_of(step.operands, is_opaque, &Operand::reg);
  };
  if (std::ranges::any_of(thread.code, gives_one_away) ||
      std::ranges::any_of(observed_registers(table, index), is_opaque)) {
    throw Unsupported{"a table that stores, compares or observes an address or a token can be checked but not run"};
  }
}

// That is where those of bodies are.
void require_shared_locations_on_first_gpu(const Test& table, const Thread& thread) {
  const auto is_shared = [&](int location) {
    return location >= 0 && table.locations[location].space == Space::shared;
  };
  const auto names_one = [&](const Instruction& step) {
    return std::ranges::any_of(step.operands, is_shared, &Operand::location) ||
           std::ranges::any_of(step.addresses(),
                               [&](const Address* each) { return each && is_shared(each->location); });
  };
  if (thread.placement.gpu != table.threads.front().placement.gpu && std::ranges::any_of(thread.code, names_one))
    throw Unsupported{"a run has shared locations only on the GPU of P0"};
}

}  // namespace

ColumnBodies columns_as_bodies(const Test& table) {
  require_ordinary_addresses(table);
  for (int index = 0; index < std::ssize(table.threads); ++index) {
    if (table.threads[index].placement.host) throw Unsupported{"it must run in waves, which have no host threads"};
    require_same_values_on_a_gpu(table, index);
    require_shared_locations_on_first_gpu(table, table.threads[index]);
  }
  const Test played =
      whole_blocks_meet(table) && !may_wait_after_stopping(table) ? table : with_barriers_as_flags(table);
  require_safe_ending(played);
  ColumnBodies bodies{.test = played, .has_balanced_barriers = are_barriers_balanced(table)};
  Test& test = bodies.test;
  test.aliases.clear();
  test.prelude = {std::string{table.spelling == Spelling::atomic_ref ? "#include <cuda/atomic>\n" : ""} +
                  line_of_own("primitives.cuh") + emit::with_device_files("#include \"primitives.cuh\"\n")};
  // A table's names may be anything, such as C++'s own words.
  for (int index = 0; index < std::ssize(test.locations); ++index) {
    test.locations[index].name = fmt::format("location{}", index);
    test.locations[index].type.kind = TypeKind::unsigned_int;
  }
  for (int index = 0; index < std::ssize(test.threads); ++index) {
    const emit::Statement body = column_body(played, index, static_cast<int>(table.locations.size()));
    bodies.min_arch = std::max(bodies.min_arch, body.min_arch);
    Thread& thread = test.threads[index];
    thread.code.clear();
    thread.body = {body.text};
    for (int reg = 0; reg < std::ssize(thread.registers); ++reg) {
      thread.registers[reg].name = fmt::format("final{}", reg);
      thread.registers[reg].type.kind = TypeKind::unsigned_int;
    }
  }
  if (place_bodies(test).cluster_blocks > 1) bodies.min_arch = std::max(bodies.min_arch, 90);
  return bodies;
}

}  // namespace dogcat
