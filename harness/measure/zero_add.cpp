#include <algorithm>
#include <chrono>

#include "analysis/report/measurement.hpp"
#include "harness/measure/measure.hpp"
#include "kernels/device/measure_arguments.h"
#include "kernels/toolchain/compiler.hpp"

namespace dogcat {
namespace {

constexpr int block_threads = 256;
constexpr unsigned most_targets = 1U << 20;
constexpr unsigned most_addends = 1U << 20;
constexpr double shortest_launch_seconds = 0.003;  // a launch's own cost is about a hundredth of this

struct Contention {
  std::string space;
  unsigned targets;
};

// Times the kernels of one contention, each filling the GPU with the same addends.
class Bench {
 public:
  Bench(const GpuContext& gpu, const std::string& cubin, const Contention& contention)
      : gpu_{gpu},
        targets_{contention.targets * sizeof(float)},
        always_{cubin, contention.space + "_always"},
        skipping_{cubin, contention.space + "_skipping"},
        arguments_{.targets = targets_.address(), .target_count = contention.targets, .addends = 1} {
    shape_.blocks = std::min(always_.resident_blocks(shape_), skipping_.resident_blocks(shape_));
    targets_.zero(0, targets_.size());
    static_cast<void>(seconds(skipping_));  // a kernel's first launch loads it
    // The faster of two, so that one disturbed launch does not end the search.
    while (arguments_.addends < most_addends &&
           std::min(seconds(always_), seconds(always_)) < shortest_launch_seconds) {
      arguments_.addends *= 2;
    }
  }

  // Each sample is a pair of launches, so that a drifting clock cancels.
  std::vector<double> gains(int zero_percent) {
    arguments_.zero_threshold = static_cast<unsigned>((std::uint64_t{1} << 32) * zero_percent / 100);
    std::vector<double> gains(samples_per_row);
    for (double& gain : gains) {
      ++arguments_.seed;
      const double always = seconds(always_);
      gain = always / seconds(skipping_);
    }
    return gains;
  }

  std::vector<double> billions_a_second() {
    arguments_.zero_threshold = 0;
    const double addends = static_cast<double>(arguments_.addends) * shape_.blocks * shape_.threads;
    std::vector<double> rates(samples_per_row);
    for (double& rate : rates) rate = addends / seconds(always_) / 1e9;
    return rates;
  }

 private:
  [[nodiscard]] double seconds(const GpuKernel& kernel) const {
    const auto start = std::chrono::steady_clock::now();
    kernel.launch(shape_, &arguments_);
    gpu_.synchronize();
    return std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count();
  }

  const GpuContext& gpu_;
  DeviceBuffer targets_;
  GpuKernel always_;
  GpuKernel skipping_;
  ZeroAddArguments arguments_;
  LaunchShape shape_{.threads = block_threads};
};

std::string describe(const Contention& contention) {
  return std::to_string(contention.targets) + (contention.targets == 1 ? " float in " : " floats in ") +
         contention.space + " memory";
}

}  // namespace

std::vector<MeasurementRow> measure_zero_add(const GpuContext& gpu) {
  const std::string cubin =
      compile_kernel({.source = "#include \"zero_add.cuh\"\n", .arch = gpu.properties().arch}).cubin;
  std::vector<MeasurementRow> rates;
  std::vector<MeasurementRow> gains;
  for (const Contention& contention : std::vector<Contention>{{"global", 1},
                                                              {"global", 32},
                                                              {"global", 1024},
                                                              {"global", most_targets},
                                                              {"shared", 32},
                                                              {"shared", zero_add_shared_targets}}) {
    Bench bench{gpu, cubin, contention};
    MeasurementRow row{.group = "atomicAdd with no zeros",
                       .label = describe(contention),
                       .params = {{"space", contention.space}, {"targets", std::to_string(contention.targets)}},
                       .unit = "1e9 a second"};
    rates.push_back(with_samples(row, bench.billions_a_second()));
    row.group = "Skipping zeros, " + describe(contention);
    row.unit = "times faster";
    for (const int percent : {0, 30, 50, 90, 99}) {
      row.label = std::to_string(percent) + "% zeros";
      row.params["zero_percent"] = std::to_string(percent);
      gains.push_back(with_samples(row, bench.gains(percent)));
    }
  }
  rates.insert(rates.end(), gains.begin(), gains.end());
  return rates;
}

}  // namespace dogcat
