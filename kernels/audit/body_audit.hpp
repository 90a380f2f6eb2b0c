// body_audit.hpp: the audit of C++ bodies that the engine for tables runs, where their code lies amid the engine's.
#pragma once

#include <string>

#include "kernels/toolchain/compiler.hpp"
#include "litmus/ir/audit.hpp"
#include "litmus/ir/test.hpp"

namespace dogcat {

// `test` has the workload that the checker judged, and `kernel` is what runs.
[[nodiscard]] Audit audit_bodies(const Test& test, const CompiledKernel& kernel, const std::string& entry, int arch);

}  // namespace dogcat
