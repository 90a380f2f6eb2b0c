#include "kernels/toolchain/assembler.hpp"

#include <fmt/format.h>

#include "kernels/toolchain/disk_cache.hpp"
#include "kernels/toolchain/fit.hpp"
#include "kernels/toolchain/process.hpp"
#include "litmus/support/error.hpp"
#include "litmus/support/text.hpp"

namespace dogcat {
namespace {

constexpr std::size_t most_cubin_bytes = 256 << 20;

// PTX for "sm_90a" is for that architecture alone, and must be assembled under that name.
std::string target_for(const std::string& ptx, int arch) {
  const std::size_t name = ptx.find("sm_", ptx.find(".target"));
  if (name == std::string::npos) return fmt::format("sm_{}", arch);
  char* end = nullptr;
  const long wanted = std::strtol(ptx.c_str() + name + 3, &end, 10);
  if (wanted > arch || (*end == 'a' && wanted != arch)) {
    throw Unsupported{
        fmt::format("its PTX is for sm_{}{}, and this GPU is sm_{}", wanted, *end == 'a' ? "a" : "", arch)};
  }
  return fmt::format("sm_{}{}", arch, *end == 'a' ? "a" : *end == 'f' ? "f" : "");
}

}  // namespace

std::optional<std::string> assemble(const std::string& ptx, int arch) {
  const std::string target = target_for(ptx, arch);
  const std::optional<std::filesystem::path> ptxas = fitting_compiler("ptxas", arch);
  if (!ptxas) return std::nullopt;
  Digest key;
  key.add_file_identity(*ptxas).add(target).add(ptx);
  if (auto entry = kernel_cache().find(key); entry && entry->size() == 1) return std::move(entry->front());
  const TemporaryFolder scratch;
  const std::filesystem::path cubin = scratch.path() / "kernel.cubin";
  const ProgramOutput output = run_program(
      {*ptxas, "--gpu-name", target, "--generate-line-info", "--output-file", cubin, scratch.write("kernel.ptx", ptx)});
  if (const std::size_t needs = output.log.find(" requires "); !output.succeeded && needs != std::string::npos) {
    const std::size_t start = output.log.rfind(": ", needs) + 2;
    throw Unsupported{"ptxas says: " + output.log.substr(start, output.log.find('\n', needs) - start)};
  }
  if (!output.succeeded)
    throw RunError{"the kernel does not assemble:\n" + output.log, "'dogcat show --ptx' prints its PTX"};
  std::string bytes = read_file(cubin, most_cubin_bytes);
  kernel_cache().store(key, {bytes});
  return bytes;
}

}  // namespace dogcat
