#include "kernels/toolchain/fit.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <map>
#include <mutex>

#include "kernels/toolchain/process.hpp"
#include "kernels/toolchain/search.hpp"
#include "kernels/toolchain/shared_library.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

// The one question that the driver answers before cuInit. Empty without a driver.
std::optional<CudaVersion> ask_driver_version() {
  for (const std::filesystem::path& candidate : driver_candidates()) {
    std::string ignored;
    const std::optional<SharedLibrary> driver = SharedLibrary::open(candidate, ignored);
    if (!driver) continue;
    int number = 0;
    if (reinterpret_cast<int (*)(int*)>(driver->symbol("cuDriverGetVersion"))(&number) != 0) break;
    return CudaVersion{number / 1000, number % 1000 / 10};
  }
  return std::nullopt;
}

std::optional<CudaVersion> ask_program_version(const std::filesystem::path& program) {
  constexpr std::string_view mark = "release ";
  try {
    const std::string words = run_program({program, "--version"}).out;
    const std::size_t found = words.find(mark);
    if (found == std::string::npos) return std::nullopt;
    char* end = nullptr;
    const int major = static_cast<int>(std::strtol(words.c_str() + found + mark.size(), &end, 10));
    if (*end != '.') return std::nullopt;
    return CudaVersion{major, static_cast<int>(std::strtol(end + 1, nullptr, 10))};
  } catch (const RunError&) {
    return std::nullopt;
  }
}

CudaVersion first_version_for(int arch) {
  if (arch < 100) return {12, 0};
  if (arch == 100 || arch == 101 || arch == 120) return {12, 8};
  return arch == 103 || arch == 121 ? CudaVersion{12, 9} : CudaVersion{13, 0};
}

std::optional<Misfit> arch_misfit(CudaVersion version, int arch, const char* verb) {
  const std::string why = arch == 0 ? "is too old" : fmt::format("cannot {} sm_{}", verb, arch);
  if (version < first_version_for(arch)) {
    return Misfit{version.first < 12 ? "is too old" : why,
                  "CUDA " + version_text(first_version_for(arch)) + " or later"};
  }
  if (version.first >= 13 && arch != 0 && arch < 75) return Misfit{why, "CUDA 12"};
  return std::nullopt;
}

}  // namespace

std::string version_text(CudaVersion version) { return fmt::format("{}.{}", version.first, version.second); }

std::optional<Misfit> compiler_misfit(CudaVersion version, int arch) {
  if (std::optional<Misfit> misfit = arch_misfit(version, arch, "compile for")) return misfit;
  static const std::optional<CudaVersion> driver = ask_driver_version();
  if (!driver || version.first <= driver->first) return std::nullopt;
  if (driver->first < 12) return Misfit{"is too new for a driver of CUDA " + version_text(*driver), "a newer driver"};
  return Misfit{"makes code that a driver for CUDA " + version_text(*driver) + " cannot load",
                "a newer driver, or CUDA " + version_text(*driver)};
}

std::optional<Misfit> disassembler_misfit(CudaVersion version, int arch) { return arch_misfit(version, arch, "read"); }

std::optional<CudaVersion> version_of_program(const std::filesystem::path& program) {
  static std::mutex mutex;
  static std::map<std::filesystem::path, std::optional<CudaVersion>> known;
  const std::lock_guard lock{mutex};
  const auto found = known.find(program);
  return found != known.end() ? found->second : known[program] = ask_program_version(program);
}

std::optional<std::filesystem::path> fitting_compiler(std::string_view name, int arch) {
  const Paths programs = cuda_programs(name);
  if (programs.empty()) return std::nullopt;
  if (programs.size() == 1) return programs.front();
  for (const std::filesystem::path& program : programs) {
    // One that gives no version is somebody's wrapper, put first on purpose.
    const std::optional<CudaVersion> version = version_of_program(program);
    if (!version || !compiler_misfit(*version, arch)) return program;
  }
  return programs.front();
}

std::optional<std::filesystem::path> fitting_disassembler(int arch) {
  static const Paths programs = cuda_programs("nvdisasm");
  if (programs.empty()) return std::nullopt;
  std::filesystem::path best = programs.front();
  if (programs.size() == 1 || !version_of_program(best)) return best;
  CudaVersion newest;
  for (const std::filesystem::path& program : programs) {
    const CudaVersion version = version_of_program(program).value_or(CudaVersion{});
    if (version <= newest || disassembler_misfit(version, arch)) continue;
    best = program;
    newest = version;
  }
  return best;
}

}  // namespace dogcat
