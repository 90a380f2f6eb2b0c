// `dogcat show`: a test at each stage on its way to the GPU. Needs none.
#include <fmt/format.h>

#include "harness/cli/common_options.hpp"
#include "harness/cli/terminal/terminal.hpp"
#include "harness/gpu/driver.hpp"
#include "kernels/audit/audit.hpp"
#include "kernels/audit/body_audit.hpp"
#include "kernels/audit/compiled_audit.hpp"
#include "kernels/emit/emitter.hpp"
#include "kernels/frontend/column_bodies.hpp"
#include "kernels/frontend/engine_choice.hpp"
#include "kernels/frontend/frontend.hpp"
#include "kernels/frontend/translation_unit.hpp"
#include "kernels/rewrite/wave_program.hpp"
#include "kernels/toolchain/assembler.hpp"
#include "kernels/toolchain/compiler.hpp"
#include "kernels/toolchain/disassembler.hpp"
#include "kernels/toolchain/disk_cache.hpp"
#include "kernels/toolchain/requirements.hpp"
#include "litmus/support/error.hpp"
#include "litmus/syntax/printer.hpp"
#include "litmus/workload/compiled_code.hpp"

namespace dogcat {
namespace {

constexpr int arch_without_gpu = 90;
// No device waits for these, so only their memory limits them.
constexpr std::size_t disassembly_batch = 128;

int local_arch() {
  try {
    return gpu_properties(0).arch;
  } catch (const RunError&) {
    return arch_without_gpu;
  }
}

std::string audit_comment(const Audit& audit) {
  std::string text = audit.state == Audit::State::intact    ? "// audit: the test's accesses are intact\n"
                     : audit.state == Audit::State::changed ? "// audit: the compiler changed the test\n"
                                                            : "// audit: not audited\n";
  for (const std::string& finding : audit.findings) text += "//   " + finding + '\n';
  return text;
}

std::string engine_code(const Test& test, const TableKernel& kernel, const Arguments& arguments, int arch) {
  if (arguments.has("--cuda")) return kernel.source.source;
  if (arch < kernel.source.min_arch) {
    throw RunError{fmt::format("{} needs sm_{} or later", test.name, kernel.source.min_arch),
                   fmt::format("add --arch sm_{}", kernel.source.min_arch)};
  }
  if (arguments.has("--ptx")) return kernel.compiled.ptx;
  const std::string sass = disassemble(kernel.compiled.cubin);
  if (arguments.has("--memory")) return own_memory_instructions(test, sass);
  return audit_comment(test.has_cpp_bodies() ? audit_bodies(test, kernel.compiled, kernel.source.entry, arch)
                                             : audit_kernel(test, kernel.compiled.cubin)) +
         sass;
}

std::string wave_code(const Test& test, const Arguments& arguments, int arch) {
  if (arguments.has("--checked")) return test.code->ptx;
  std::string text;
  for (const WaveKernel& kernel : rewrite_for_waves(test).plan.kernels) {
    if (arguments.has("--ptx")) {
      text += kernel.ptx;
      continue;
    }
    const std::optional<std::string> cubin = assemble(kernel.ptx, arch);
    if (!cubin) throw RunError{"ptxas is not installed", "it comes with the CUDA toolkit"};
    text += disassemble(*cubin);
  }
  if (arguments.has("--ptx")) return text;
  return arguments.has("--memory") ? own_memory_instructions(test, text)
                                   : audit_comment(audit_compiled(test, text)) + text;
}

std::string table_code(const Test& test, const Arguments& arguments, int arch) {
  if (table_needs_waves(test)) {
    return arguments.has("--cuda") ? body_kernels(columns_as_bodies(test).test)
                                   : wave_code(table_for_waves(test, arch), arguments, arch);
  }
  TableKernel kernel{emit_kernel(test)};
  if (!arguments.has("--cuda") && arch >= kernel.source.min_arch) {
    require_assembles(test, arch);
    kernel.compiled = compile_kernel({.source = kernel.source.source, .arch = arch});
  }
  return engine_code(test, kernel, arguments, arch);
}

std::string compiled_code(const Test& written, const Arguments& arguments, const CppOptions& options) {
  if (arguments.has("--cuda") && written.has_cpp_bodies()) return emit_kernel(written).source;
  if (arguments.has("--cuda")) return included_code(written);
  const int arch = std::stoi(options.arch);
  const Test test = with_workload(written, options);
  if (!test.code) throw RunError{*test.problem};
  // Only in a wave are a body's own instructions told from the engine's.
  const bool is_of_a_wave = arguments.has("--checked") || arguments.has("--memory");
  if (const auto kernel = is_of_a_wave ? std::nullopt : bodies_for_table_engine(test, options, arch)) {
    return engine_code(test, *kernel, arguments, arch);
  }
  return wave_code(test, arguments, arch);
}

// Fills the cache. A test that fails here fails again in its turn.
void disassemble_tables(std::span<const Test> tests, int arch) {
  if (!kernel_cache().problem().empty()) return;
  std::vector<std::string> cubins;
  for (const Test& test : tests) {
    try {
      if (!test.is_compiled())
        cubins.push_back(compile_kernel({.source = emit_kernel(test).source, .arch = arch}).cubin);
    } catch (const Error&) {
      break;
    }
  }
  disassemble_ahead(std::vector<std::string_view>{cubins.begin(), cubins.end()});
}

ExitStatus show(const Arguments& arguments) {
  const bool compiles = arguments.has("--ptx") || arguments.has("--sass");
  if (arguments.all("--cuda").size() + arguments.all("--ptx").size() + arguments.all("--sass").size() > 1) {
    throw InputError{"give one of --cuda, --ptx and --sass"};
  }
  if (arguments.has("--checked") && !arguments.has("--ptx")) throw InputError{"--checked goes with --ptx"};
  if (arguments.has("--memory") && !arguments.has("--sass")) throw InputError{"--memory goes with --sass"};
  if (arguments.has("--arch") && !compiles) throw InputError{"--arch goes with --ptx or --sass"};
  const std::vector<Test> tests = selected_tests(arguments);
  CppOptions options = cpp_options(arguments);
  if (options.arch.empty()) options.arch = std::to_string(compiles ? local_arch() : arch_without_gpu);

  const Terminal terminal{stdout};
  for (const Test& test : tests) {
    if (const std::span rest{&test, tests.data() + tests.size()};
        arguments.has("--sass") && (tests.size() - rest.size()) % disassembly_batch == 0) {
      disassemble_tables(rest.first(std::min(rest.size(), disassembly_batch)), std::stoi(options.arch));
    }
    if (&test != &tests.front()) terminal.write("\n");
    if (tests.size() > 1 && (compiles || arguments.has("--cuda"))) terminal.write(indented("// " + test.name, 0));
    terminal.write(!compiles && !arguments.has("--cuda") ? print_test(test)
                   : test.is_compiled()                  ? compiled_code(test, arguments, options)
                                                         : table_code(test, arguments, std::stoi(options.arch)));
  }
  return ExitStatus::ok;
}

}  // namespace

Command show_command() {
  return {.name = "show",
          .summary = "Print a test as litmus text, CUDA, PTX or machine code",
          .options = {tests_option(true),
                      set_option(),
                      {"--cuda", "", "The CUDA source of the test's kernel"},
                      {"--ptx", "", "The PTX that runs"},
                      {"--checked", "", "With --ptx, for C++: the compiler's own PTX, which the checker judges"},
                      {"--sass", "", "Its machine code, with the audit's findings; needs nvdisasm"},
                      {"--memory", "", "With --sass: only the test's own accesses and fences, to compare toolkits"},
                      arch_option(),
                      include_option(),
                      define_option()},
          .examples = {"dogcat show my.litmus --cuda", "dogcat show my.litmus --sass --arch sm_80"},
          .run = show};
}

}  // namespace dogcat
