// `dogcat show`: a test at each stage on its way to the GPU. Needs none.
#include <fmt/format.h>

#include "harness/cli/common_options.hpp"
#include "harness/cli/device_choice.hpp"
#include "harness/cli/terminal/terminal.hpp"
#include "harness/gpu/driver.hpp"
#include "kernels/audit/audit.hpp"
#include "kernels/emit/emitter.hpp"
#include "kernels/toolchain/compiler.hpp"
#include "kernels/toolchain/disassembler.hpp"
#include "litmus/support/error.hpp"
#include "litmus/syntax/printer.hpp"

namespace dogcat {
namespace {

constexpr int arch_without_gpu = 90;

std::optional<int> given_arch(const Arguments& arguments) {
  const std::optional<std::string> text = arguments.one("--arch");
  if (!text) return std::nullopt;
  const std::optional<int> arch = parse_ordinal(text->starts_with("sm_") ? text->substr(3) : *text);
  if (arch < 10) throw InputError{"--arch cannot be '" + *text + "'", "write it as sm_90 or 90"};
  return arch;
}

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

std::string machine_code(const Test& test, const Arguments& arguments, int arch) {
  const KernelSource kernel = emit_kernel(test);
  if (arch < kernel.min_arch) {
    throw RunError{fmt::format("{} needs sm_{} or later", test.name, kernel.min_arch),
                   fmt::format("add --arch sm_{}", kernel.min_arch)};
  }
  const CppOptions cpp = cpp_options(arguments);
  const CompiledKernel compiled = compile_kernel({.source = kernel.source,
                                                  .arch = arch,
                                                  .include_dirs = cpp.include_dirs,
                                                  .defines = cpp.defines,
                                                  .cacheable = !test.has_cpp_bodies()});
  if (arguments.has("--ptx")) return compiled.ptx;
  const std::string sass = disassemble(compiled.cubin);
  return audit_comment(audit_kernel(test, compiled.cubin)) + sass;
}

ExitStatus show(const Arguments& arguments) {
  const bool compiles = arguments.has("--ptx") || arguments.has("--sass");
  if (arguments.all("--cuda").size() + arguments.all("--ptx").size() + arguments.all("--sass").size() > 1) {
    throw InputError{"give one of --cuda, --ptx and --sass"};
  }
  if (arguments.has("--arch") && !compiles) throw InputError{"--arch goes with --ptx or --sass"};
  const std::vector<Test> tests = selected_tests(arguments);
  std::optional<int> arch = given_arch(arguments);
  if (compiles && !arch) arch = local_arch();

  const Terminal terminal{stdout};
  for (const Test& test : tests) {
    if (&test != &tests.front()) terminal.write("\n");
    if (tests.size() > 1 && (compiles || arguments.has("--cuda"))) terminal.write(indented("// " + test.name, 0));
    if (compiles) {
      terminal.write(machine_code(test, arguments, *arch));
    } else {
      terminal.write(arguments.has("--cuda") ? emit_kernel(test).source : print_test(test));
    }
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
                      {"--ptx", "", "The PTX that NVRTC makes of it"},
                      {"--sass", "", "Its machine code, with the audit's findings; needs nvdisasm"},
                      {"--arch", "sm_NN", "Compile for this architecture (default: that of GPU 0, or sm_90)"},
                      include_option(),
                      define_option()},
          .examples = {"dogcat show my.litmus --cuda", "dogcat show my.litmus --sass --arch sm_80"},
          .run = show};
}

}  // namespace dogcat
