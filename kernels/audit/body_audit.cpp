#include "kernels/audit/body_audit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "kernels/audit/compiled_audit.hpp"
#include "kernels/emit/source_lines.hpp"
#include "kernels/toolchain/assembler.hpp"
#include "kernels/toolchain/disassembler.hpp"
#include "kernels/toolchain/machine_code.hpp"
#include "litmus/ir/workload.hpp"
#include "litmus/ptx/reader.hpp"
#include "litmus/support/error.hpp"
#include "litmus/support/text.hpp"
#include "litmus/workload/compiled_code.hpp"
#include "litmus/workload/user_line.hpp"

namespace dogcat {
namespace {

// Compilers name one file by different paths.
using LineName = std::pair<std::string, int>;
LineName name_of_line(const SourceLine& line) { return {std::filesystem::path{line.file}.filename(), line.line}; }

bool is_access_or_fence(const Instruction& step) { return step.accesses_memory() || step.opcode == Opcode::fence; }

using StepsByLine = std::multimap<LineName, const Instruction*>;

StepsByLine judged_steps(const Module& module) {
  StepsByLine steps;
  for (const Kernel& kernel : module.kernels) {
    for (const Instruction& step : kernel.code) {
      const SourceLine* line = user_line(step.position);
      if (line != nullptr && is_access_or_fence(step)) steps.emplace(name_of_line(*line), &step);
    }
  }
  return steps;
}

// Leaves only the accesses and fences that come from the lines of the bodies, each with that line as its own.
void keep_bodies(std::vector<Instruction>& code, const StepsByLine& judged) {
  for (Instruction& step : code) {
    std::shared_ptr<const SourceLine>& line = step.position.source;
    while (line && !judged.contains(name_of_line(*line))) line = line->inlined_at;
  }
  std::erase_if(code, [](const Instruction& step) { return !step.position.source || !is_access_or_fence(step); });
}

// The bodies were compiled once for the checker, and once more into the engine.
std::vector<std::string> lost_between_compilations(const StepsByLine& judged, const std::vector<Instruction>& code) {
  std::set<std::string> lost;
  for (const auto& [line, step] : judged) {
    const auto is_its_like = [&place = line, &wanted = *step](const Instruction& made) {
      return name_of_line(*made.position.source) == place && made.reads() == wanted.reads() &&
             made.writes() == wanted.writes() && made.order == wanted.order && made.scope == wanted.scope &&
             made.bytes() == wanted.bytes();
    };
    if (step->order == Order::weak || std::ranges::any_of(code, is_its_like)) continue;
    lost.insert(fmt::format("an access or a fence of {} was compiled otherwise than for the checker",
                            user_place(step->position, "")));
  }
  return {lost.begin(), lost.end()};
}

// With the line numbers by which audit_compiled() knows the test's own instructions, and no others.
std::string marked_ptx(const std::string& ptx, const std::vector<Instruction>& code) {
  std::set<int> own;
  for (const Instruction& step : code) own.insert(step.position.line);
  std::string marked;
  int number = 0;
  for (const std::string_view line : split(ptx, '\n')) {
    const bool is_mark = trim(line).starts_with(".loc") && !trim(line).starts_with(".local");
    if (own.contains(++number)) {
      marked += fmt::format(".loc 1 {} 0\n{}\n.loc 1 1 0\n", first_test_line + number, line);
    } else {
      marked.append(is_mark ? ".loc 1 1 0" : line).push_back('\n');
    }
  }
  return marked;
}

}  // namespace

// The marks are in a second copy of the kernel, which speaks for the first only if their instructions are the same.
Audit audit_bodies(const Test& test, const CompiledKernel& kernel, const std::string& entry, int arch) {
  try {
    const StepsByLine judged = judged_steps(test.workload->module);
    auto in_engine = std::make_shared<Workload>(Workload{.module = read_ptx(kernel.ptx, test.code->file, {{entry}})});
    std::vector<Instruction>& code = in_engine->module.kernels.front().code;
    keep_bodies(code, judged);
    const std::optional<std::string> copy = assemble(marked_ptx(kernel.ptx, code), arch);
    if (!copy) throw RunError{"ptxas is not installed"};
    if (machine_code_of(*copy) != machine_code_of(kernel.cubin)) throw RunError{"ptxas and NVRTC make different code"};
    Test compiled = test;
    compiled.workload = in_engine;
    Audit audit = audit_compiled(compiled, disassemble(*copy));
    const std::vector<std::string> lost = lost_between_compilations(judged, code);
    if (!lost.empty()) audit.state = Audit::State::changed;
    audit.findings.insert(audit.findings.begin(), lost.begin(), lost.end());
    return audit;
  } catch (const Error& error) {
    return Audit{.findings = {error.what()}};
  }
}

}  // namespace dogcat
