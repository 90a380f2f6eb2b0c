// `dogcat devices`: what there is to run tests on, and what is missing.
#include <fmt/format.h>

#include <thread>

#include "harness/backend.hpp"
#include "harness/cli/command.hpp"
#include "harness/cli/terminal/terminal.hpp"
#include "harness/gpu/driver.hpp"
#include "kernels/toolchain/search.hpp"
#include "kernels/toolchain/tool_status.hpp"
#include "litmus/support/error.hpp"
#include "litmus/support/text.hpp"

namespace dogcat {
namespace {

constexpr std::size_t label_width = 14;

class Listing {
 public:
  void found(const std::string& label, const std::string& text) const {
    terminal_.write(terminal_.paint(Ink::bold, fmt::format("{:{}}", label, label_width)) +
                    indented(text.empty() ? "found" : text, label_width).substr(label_width));
  }

  void missing(const std::string& label, const std::string& why, const std::string& hint) const {
    terminal_.write(terminal_.paint(Ink::yellow, fmt::format("{:{}}missing: ", label, label_width)) + why + '\n' +
                    (hint.empty() ? "" : indented("hint: " + hint, label_width)));
  }

  void warn(const std::string& why, const std::string& hint) const {
    terminal_.write(std::string(label_width, ' ') + terminal_.paint(Ink::yellow, "warning: ") + why + '\n' +
                    indented("hint: " + hint, label_width));
  }

 private:
  Terminal terminal_{stdout};
};

std::string describe(const GpuProperties& gpu) {
  std::string text =
      fmt::format("{}: sm_{}, {} multiprocessors, {:.0f} GiB, {:.0f} MiB of L2\n{}, bus {}\ndriver {}", gpu.name,
                  gpu.arch, gpu.multiprocessors, static_cast<double>(gpu.memory_bytes) / (1 << 30),
                  static_cast<double>(gpu.l2_bytes) / (1 << 20), gpu.uuid, gpu.bus_id, gpu.driver);
  std::vector<std::string> lacks;
  if (!gpu.cooperative_launch) lacks.emplace_back("cooperative launch");
  if (!gpu.cluster_launch) lacks.emplace_back("clusters");
  if (!gpu.maps_host_memory) lacks.emplace_back("mapped host memory");
  if (!gpu.host_native_atomics) lacks.emplace_back("atomics shared with the host");
  return lacks.empty() ? text : fmt::format("{}\nwithout {}", text, join(lacks, ", "));
}

void warn_of_misfits(const Listing& listing, int arch) {
  constexpr int oldest_arch = 70;
  if (arch < oldest_arch) {
    return listing.warn("dogcat needs sm_70 or later, where the PTX memory model starts",
                        "`dogcat check` and `--device cpu` work without it");
  }
  for (const ToolStatus& tool : misfit_tools(arch)) listing.warn(tool.detail, tool.hint);
}

// Returns the architecture of the first GPU, or 0.
int list_gpus(const Listing& listing) {
  int first_arch = 0;
  try {
    const int count = gpu_count();
    for (int ordinal = 0; ordinal < count; ++ordinal) {
      const std::string label = fmt::format("GPU {}", ordinal);
      try {
        const GpuProperties gpu = gpu_properties(ordinal);
        listing.found(label, describe(gpu));
        warn_of_misfits(listing, gpu.arch);
        if (first_arch == 0) first_arch = gpu.arch;
      } catch (const RunError& error) {
        listing.missing(label, error.what(), error.hint());
      }
    }
    if (count > 1 && environment_variable("CUDA_DEVICE_ORDER") != "PCI_BUS_ID") {
      listing.found("numbering", "CUDA's, fastest first; with CUDA_DEVICE_ORDER=PCI_BUS_ID it is nvidia-smi's");
    }
  } catch (const RunError& error) {
    listing.missing("GPU", error.what(), error.hint());
  }
  return first_arch;
}

ExitStatus list_devices(const Arguments& /*arguments*/) {
  const Listing listing;
  const int arch = list_gpus(listing);
  const DeviceInfo cpu = make_cpu_backend()->device();
  listing.found("CPU", fmt::format("{}: {}, {} threads", cpu.name, cpu.arch, std::thread::hardware_concurrency()));
  for (const ToolStatus& tool : toolchain(arch)) {
    if (tool.found) {
      listing.found(tool.name, tool.detail);
    } else {
      listing.missing(tool.name, tool.detail, tool.hint);
    }
  }
  return ExitStatus::ok;
}

}  // namespace

Command devices_command() {
  return {.name = "devices",
          .summary = "List the GPUs and CUDA tools that were found, and say what is missing or does not fit",
          .examples = {"dogcat devices"},
          .run = list_devices};
}

}  // namespace dogcat
