#include "kernels/toolchain/requirements.hpp"

#include "kernels/toolchain/nvrtc.hpp"
#include "litmus/support/error.hpp"
#include "litmus/syntax/printer.hpp"

namespace dogcat {
namespace {

// CUDA 12.x brought PTX ISA 8.x; 8.6 first came with CUDA 12.8.
CudaVersion oldest_compiler(const Instruction& step) {
  if (step.opcode == Opcode::fence && (step.order == Order::acquire || step.order == Order::release)) return {12, 8};
  if (!step.accesses_memory()) return {12, 0};
  if (step.type.bytes == 16) {
    const bool names_sys = step.order > Order::volatile_ && step.scope == Scope::sys;
    return {12, names_sys ? 4 : 3};
  }
  if (step.order == Order::mmio) return {12, 2};
  return {12, step.updates() && step.elements > 1 ? 1 : 0};
}

// Why ptxas refuses the access whatever its version, or null.
const char* objection(const Test& test, const Instruction& access, int arch) {
  const auto hints = [&](const char* hint) { return access.cache_hint.find(hint) != std::string::npos; };
  if (access.order == Order::mmio && access.elements > 1 && !access.split) return "PTX has no .mmio vector";
  if (test.locations[access.address.location].space == Space::shared && hints("::")) {
    return "PTX has no L1 or L2 hints for shared memory";
  }
  if (access.proxy == Proxy::non_coherent &&
      (access.cache_hint.starts_with("lu") || access.cache_hint.starts_with("cv"))) {
    return "ld.global.nc takes neither .lu nor .cv";
  }
  if (hints("L2::evict")) return "only a 256-bit access takes an .L2 eviction priority";
  if (arch < 75 && (hints("L2::64B") || hints("L2::128B"))) return ".L2::64B and .L2::128B need sm_75 or later";
  return arch < 80 && hints("L2::256B") ? ".L2::256B needs sm_80 or later" : nullptr;
}

}  // namespace

void require_assembles(const Test& test, int arch, CudaVersion compiler) {
  if (test.spelling != Spelling::ptx) return;
  for (int thread = 0; thread < std::ssize(test.threads); ++thread) {
    if (test.threads[thread].placement.host) continue;
    for (const Instruction& step : test.threads[thread].code) {
      const auto refuse = [&](const std::string& why) {
        throw Unsupported{"`" + print_instruction(test, thread, step) + "` cannot be compiled: " + why};
      };
      if (const char* why = step.accesses_memory() ? objection(test, step, arch) : nullptr) refuse(why);
      if (compiler < oldest_compiler(step)) {
        refuse("it needs NVRTC " + version_text(oldest_compiler(step)) + " or later, and this is " +
               version_text(compiler));
      }
    }
  }
}

void require_assembles(const Test& test, int arch) {
  const NvrtcInstallation& nvrtc = nvrtc_installation(arch);
  require_assembles(test, arch, {nvrtc.major, nvrtc.minor});
}

}  // namespace dogcat
