#include <array>
#include <map>

#include "analysis/report/measurement.hpp"
#include "harness/measure/measure.hpp"
#include "kernels/device/measure_arguments.h"
#include "kernels/toolchain/compiler.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

constexpr int warm_up_samples = 1;  // fills the instruction cache

std::string kernel_name(const BankCase& bank_case) {
  if (!bank_case.routine.empty()) return bank_case.routine;
  const WarpAccess& access = bank_case.accesses.front();
  return (access.direction == Direction::load ? "load_" : "store_") + std::to_string(access.element_bytes);
}

BankArguments arguments_for(const BankCase& bank_case, const DeviceBuffer& cycles) {
  BankArguments arguments{.cycles = cycles.address(), .samples = warm_up_samples + samples_per_row};
  const WarpAccess& access = bank_case.accesses.front();
  const int elements = bank_array_bytes / access.element_bytes;
  for (int lane = 0; lane < warp_lanes; ++lane) {
    const int element = access.elements[lane].value_or(-1);
    if (element >= elements) {
      throw InputError{"in " + bank_case.group + ", lane " + std::to_string(lane) + " has the index " +
                           std::to_string(element) + ", but the array has " + std::to_string(elements) + " elements",
                       "use smaller indices, or --predict, which has no such limit"};
    }
    arguments.offsets[lane] = element * access.element_bytes;
  }
  return arguments;
}

std::vector<double> cycles_per_warp(const GpuKernel& kernel, const BankCase& bank_case, const DeviceBuffer& buffer) {
  const BankArguments arguments = arguments_for(bank_case, buffer);
  kernel.launch({.threads = bank_block_threads, .shared_bytes = bank_array_bytes}, &arguments);
  std::array<std::uint64_t, samples_per_row> totals{};
  buffer.read(warm_up_samples * sizeof(std::uint64_t), std::as_writable_bytes(std::span{totals}));
  constexpr int warp_repeats = bank_block_threads / warp_lanes * bank_repeats;
  std::vector<double> cycles;
  cycles.reserve(totals.size());
  for (const std::uint64_t total : totals) cycles.push_back(static_cast<double>(total) / warp_repeats);
  return cycles;
}

}  // namespace

std::vector<MeasurementRow> measure_banks(const GpuContext& gpu, std::span<const BankCase> cases) {
  const std::string cubin = compile_kernel({.source = "#include \"banks.cuh\"\n", .arch = gpu.properties().arch}).cubin;
  const DeviceBuffer buffer{(warm_up_samples + samples_per_row) * sizeof(std::uint64_t)};
  std::map<std::string, GpuKernel> kernels;
  std::vector<MeasurementRow> rows;
  for (const BankCase& bank_case : cases) {
    const std::string name = kernel_name(bank_case);
    const GpuKernel& kernel = kernels.try_emplace(name, cubin, name).first->second;
    rows.push_back(with_samples(predict(bank_case), cycles_per_warp(kernel, bank_case, buffer)));
  }
  return rows;
}

}  // namespace dogcat
