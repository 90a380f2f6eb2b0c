// compiled_twins.hpp: twins of bodies and launches, made by weakening their PTX and named by their source lines.
#pragma once

#include <span>

#include "litmus/ir/module.hpp"
#include "litmus/mutate/twins.hpp"
#include "litmus/workload/compiled_code.hpp"

namespace dogcat {

// One weakening of one line each; then those that break atomicity; and last, one without any ordering. Each has its
// `code`, and gets its workload from with_code(). None for a test without a workload.
struct CompiledTwin {
  CompiledCode code;
  ControlKind kind = ControlKind::weakened;
  std::string change;
};
[[nodiscard]] std::vector<CompiledTwin> compiled_twins(const Test& test);

// `module` was read from `ptx`, which may be any compilation of the same source. Every line keeps its number.
[[nodiscard]] std::string weakened_ptx(const std::string& ptx, const Module& module,
                                       std::span<const LineWeakening> weakenings);

}  // namespace dogcat
