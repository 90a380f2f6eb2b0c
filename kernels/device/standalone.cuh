// standalone.cuh: the host side of a table from `dogcat export`, which launches the engine.
#pragma once

#include <array>

#include "digits.h"
#include "launcher.h"
#include "reproducer.h"

namespace dogcat::standalone {

using namespace engine;

// An outcome is its columns' words, one after the other. A table of thousands compiles quickly only as plain data.
template <size_t words>
struct GradedOutcome {
  std::array<u32, words> outcome;
  Grade grade;
};

struct Experiment : Question {
  Layout layout;
  std::vector<Settings> candidates;
  std::vector<Digit> digits;  // one for each column
};

inline void check(cudaError_t result) {
  if (result != cudaSuccess) fail(cudaGetErrorString(result));
}

// The `Gpu` of Launcher, on CUDA's runtime.
class RuntimeGpu {
 public:
  explicit RuntimeGpu(void (*kernel)(Arguments)) : kernel_{kernel} {
    cudaFuncAttributes attributes{};
    int clock_khz = 0;
    check(cudaGetDeviceProperties(&properties, 0));
    check(cudaDeviceGetAttribute(&clock_khz, cudaDevAttrClockRate, 0));
    check(cudaFuncGetAttributes(&attributes, kernel));
    limits = {u32(properties.multiProcessorCount), u32(attributes.maxThreadsPerBlock),
              u32(properties.sharedMemPerBlockOptin), u32(clock_khz)};
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               limits.shared_bytes - attributes.sharedSizeBytes));
  }

  MemoryMap allocate() {
    size_t free_bytes = 0, all_bytes = 0;
    check(cudaMemGetInfo(&free_bytes, &all_bytes));
    const MemoryMap map{limits.multiprocessors, free_bytes};
    check(cudaMalloc(&memory_, map.bytes));
    zero(0, map.bytes);
    return map;
  }

  u64 device_memory() const { return reinterpret_cast<u64>(memory_); }

  u64 mapped_memory() {
    if (mapped_ == nullptr) check(cudaHostAlloc(&mapped_, mapped_bytes, cudaHostAllocMapped));
    return reinterpret_cast<u64>(mapped_);
  }

  void zero(u64 offset, u64 bytes) { check(cudaMemset(memory_ + offset, 0, bytes)); }
  void read(u64 offset, void* into, u64 bytes) {
    check(cudaMemcpy(into, memory_ + offset, bytes, cudaMemcpyDeviceToHost));
  }

  u32 resident_blocks(Shape shape) {
    int each = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel_, shape.threads, shape.shared_bytes));
    const int clusters = each * limits.multiprocessors / shape.cluster_blocks;
    int placeable = clusters;
    shape.cooperative = false;
    const cudaLaunchConfig_t config = configure(shape);
    if (shape.cluster_blocks > 1 && each > 0) check(cudaOccupancyMaxActiveClusters(&placeable, kernel_, &config));
    return std::min(clusters, placeable) * shape.cluster_blocks;
  }

  void launch(const Shape& shape, const Arguments& arguments) {
    const cudaLaunchConfig_t config = configure(shape);
    check(cudaLaunchKernelEx(&config, kernel_, arguments));
  }

  cudaDeviceProp properties{};
  GpuLimits limits{};

 private:
  cudaLaunchConfig_t configure(const Shape& shape) {
    cudaLaunchConfig_t config{dim3{shape.blocks}, dim3{shape.threads}, shape.shared_bytes, nullptr, attributes_, 0};
    if (shape.cluster_blocks > 1) {
      attributes_[config.numAttrs].id = cudaLaunchAttributeClusterDimension;
      attributes_[config.numAttrs++].val.clusterDim = {shape.cluster_blocks, 1, 1};
    }
    if (shape.cooperative) {
      attributes_[config.numAttrs].id = cudaLaunchAttributeCooperative;
      attributes_[config.numAttrs++].val.cooperative = 1;
    }
    return config;
  }

  void (*kernel_)(Arguments);
  cudaLaunchAttribute attributes_[2]{};
  char* memory_ = nullptr;
  void* mapped_ = nullptr;
};

// Adds about 10 ms of iterations to `counts`, and returns how many of them the test asks about.
inline u64 sample(const Experiment& experiment, Launcher<RuntimeGpu>& launcher, const Settings& settings, u32 seed,
                  Counts& counts) {
  const Plan plan = launcher.plan(settings, 0.01, ~u64{0}, seed);
  if (plan.blocks == 0) fail("the test does not fit on this GPU");
  launcher.launch(plan);
  u64 targets = 0;
  const std::optional<Totals> totals = launcher.collect([&](u32 code, const u32* key, u64 count, u64) {
    const std::optional<Words> outcome = decode(experiment.digits, experiment.layout.dense_outcomes, code, key);
    if (!outcome) fail("a thread did not report in its round");
    counts[*outcome] += count;
    const auto grade = experiment.grades.find(*outcome);
    if (grade != experiment.grades.end() && grade->second.target) targets += count;
  });
  if (totals && totals->stray_line != 0) fail("a computed address was out of bounds or misaligned");
  return targets;
}

inline int run_experiment(const Experiment& experiment, void (*kernel)(Arguments), int argc, char** argv) {
  const double seconds = seconds_asked(argc, argv);
  RuntimeGpu gpu{kernel};
  Launcher<RuntimeGpu> launcher{gpu, experiment.layout, gpu.allocate(), gpu.limits};
  std::printf("%s on %s: %s\n\n", experiment.name, gpu.properties.name, experiment.condition);
  Counts counts;
  sample_the_best(experiment.candidates.size(), seconds, [&](size_t candidate, u32 seed) {
    return sample(experiment, launcher, experiment.candidates[candidate], seed, counts);
  });
  print_histogram(experiment, counts);
  return 0;
}

}  // namespace dogcat::standalone
