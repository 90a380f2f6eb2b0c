#include "kernels/frontend/frontend.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "kernels/frontend/engine_choice.hpp"
#include "kernels/frontend/translation_unit.hpp"
#include "kernels/toolchain/process.hpp"
#include "kernels/toolchain/ptx_compiler.hpp"
#include "kernels/toolchain/user_files.hpp"
#include "litmus/support/error.hpp"
#include "litmus/support/text.hpp"
#include "litmus/workload/compiled_workload.hpp"
#include "litmus/workload/signatures.hpp"

namespace dogcat {
namespace {

constexpr std::size_t most_log_lines = 40;
constexpr int most_compilers = 8;  // each may hold half a gigabyte

// The compiler is given whole paths, so that its output can be cached. The user would rather read short ones.
std::string with_short_paths(std::string text, const std::string& before) {
  const std::string here = before + (whole_path(".") / "").string();
  if (here == before + "/") return text;
  for (std::size_t at = text.find(here); at != std::string::npos; at = text.find(here, at + before.size())) {
    text.replace(at, here.size(), before);
  }
  return text;
}

// "scan.cu(7): error" becomes "scan.cu:7: error", which editors and CI annotate.
std::string as_diagnostic(std::string_view line) {
  const std::size_t close = line.find("): ");
  const std::size_t open = close == std::string_view::npos ? close : line.find_last_not_of("0123456789", close - 1);
  if (open == std::string_view::npos || open + 1 == close || line[open] != '(' || line[0] == ' ') {
    return std::string{line};
  }
  return fmt::format("{}:{}{}", line.substr(0, open), line.substr(open + 1, close - open - 1), line.substr(close + 1));
}

[[noreturn]] void fail_to_compile(const Test& test, const PtxOrLog& result) {
  const std::string log = with_short_paths("\n" + result.log, "\n");
  std::vector<std::string> lines;
  for (const std::string_view line : split(log, '\n')) {
    const bool says_nothing = trim(line).empty() || line.find("in the compilation of") != std::string_view::npos;
    if (!says_nothing && lines.size() < most_log_lines) lines.push_back(as_diagnostic(line));
  }
  const bool lacks_file =
      log.find("No such file") != std::string::npos || log.find("open source file") != std::string::npos;
  throw InputError{test.name + " does not compile:\n" + join(lines, "\n"),
                   !result.by_nvcc
                       ? "NVRTC compiled it, which has no host code or standard library; install nvcc for those"
                   : lacks_file ? "name the folder of a header with -I"
                                : ""};
}

CompiledCode compiled_from(const Test& test, const PtxOrLog& result) {
  if (result.ptx.empty()) fail_to_compile(test, result);
  return {.ptx = with_short_paths(result.ptx, " \""),
          .file = "the PTX of " + test.name,
          .library_folders = {std::string{own_code_folder}}};
}

CompiledCode compile_bodies(const Test& test, const CppOptions& options) {
  CompiledCode code = compiled_from(test, compile_to_ptx(body_kernels(test), folder_of(test), options));
  for (int body = 0; body < std::ssize(test.threads); ++body) code.kernels.push_back(body_kernel_name(body));
  return code;
}

// Removes the line `.global .u64 variable = kernel;`, and returns the kernel's name; empty if there is no such line.
std::string take_reference(std::string& ptx, const std::string& variable) {
  const std::string declared = " " + variable + " = ";
  const std::size_t at = ptx.find(declared);
  if (at == std::string::npos) return {};
  const std::size_t start = ptx.rfind('\n', at) + 1;
  const std::size_t end = ptx.find(';', at);
  std::string kernel = ptx.substr(at + declared.size(), end - at - declared.size());
  ptx.erase(start, end + 1 - start);
  return kernel;
}

void choose_kernels(const Test& test, CompiledCode& code) {
  std::vector<std::string> referred;
  referred.reserve(test.launches.size());
  for (std::size_t index = 0; index < test.launches.size(); ++index) {
    referred.push_back(take_reference(code.ptx, kernel_reference_name(index)));
  }
  const std::vector<KernelSignature> kernels = list_kernels(code.ptx, code.file);
  for (std::size_t index = 0; index < test.launches.size(); ++index) {
    const auto is_referred = [&](const KernelSignature& kernel) { return kernel.name == referred[index]; };
    code.kernels.push_back(std::any_of(kernels.begin(), kernels.end(), is_referred)
                               ? referred[index]
                               : choose_kernel(test, test.launches[index], kernels).name);
  }
}

CompiledCode compile_launches(const Test& test, const CppOptions& options) {
  const std::string included = included_code(test);
  if (!test.sources.empty() && test.sources.front().is_ptx()) {
    const std::filesystem::path path = (folder_of(test) / test.sources.front().path).lexically_normal();
    return {.ptx = read_source(path, options), .file = path};
  }
  std::vector<KernelReference> ways(test.launches.size(), KernelReference::address);
  const auto compile = [&] {
    return compile_to_ptx(included + kernel_references(test, ways), folder_of(test), options);
  };
  PtxOrLog result = compile();
  // A name alone may not say which overload, or which template arguments. Then a call may. Where even that fails, as it
  // does for a pointer that C++ would not convert, overloads that are no templates are in the PTX all the same.
  const std::string file = whole_path(test.file.empty() ? test.name : test.file);
  for (const KernelReference next : {KernelReference::call, KernelReference::none}) {
    const std::vector<KernelReference> tried = ways;
    for (std::size_t index = 0; index < ways.size(); ++index) {
      if (result.log.find(fmt::format("{}({}): error", file, test.launches[index].position.line)) == std::string::npos)
        continue;
      const bool is_ambiguous = result.log.find("cannot determine which instance") != std::string::npos ||
                                result.log.find("cannot deduce") != std::string::npos;
      if (is_ambiguous || ways[index] == KernelReference::call) ways[index] = next;
    }
    if (ways != tried) result = compile();
  }
  return compiled_from(test, result);
}

}  // namespace

CompiledCode launched_code(const Test& test, const CppOptions& options) {
  CompiledCode code = compile_launches(test, options);
  choose_kernels(test, code);
  return code;
}

Test with_workload(Test test, const CppOptions& options) {
  if (!test.is_compiled()) return test;
  CppOptions settled = options;
  if (settled.arch.empty()) settled.arch = "90";
  try {
    CompiledCode code = test.launches.empty() ? compile_bodies(test, settled) : launched_code(test, settled);
    Test compiled = with_code(test, code);
    code.suits_table_engine = options.overlay.empty() && suits_table_engine(compiled);
    compiled.code = std::make_shared<const CompiledCode>(std::move(code));
    return compiled;
  } catch (const RunError& error) {
    test.code = nullptr;
    test.workload = nullptr;
    test.problem =
        std::make_shared<const std::string>(error.what() + (error.hint().empty() ? "" : "; " + error.hint()));
    return test;
  }
}

std::vector<std::future<Test>> with_workloads(const std::vector<Test>& tests, const CppOptions& options) {
  std::vector<std::packaged_task<Test()>> tasks;
  std::vector<std::future<Test>> results;
  tasks.reserve(tests.size());
  results.reserve(tests.size());
  for (const Test& test : tests) {
    results.push_back(tasks.emplace_back([&] { return with_workload(test, options); }).get_future());
  }
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t task = next++; task < tasks.size(); task = next++) tasks[task]();
  };
  const std::ptrdiff_t threads =
      std::min<std::ptrdiff_t>({std::ranges::count_if(tests, &Test::is_compiled), usable_core_count(), most_compilers});
  std::vector<std::jthread> helpers(std::max<std::ptrdiff_t>(threads - 1, 0));
  for (std::jthread& helper : helpers) helper = std::jthread{work};
  work();
  helpers.clear();
  return results;
}

}  // namespace dogcat
