// standalone.cuh: the host side of a file from `dogcat export`. It launches the kernel and prints the histogram.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "digits.h"
#include "launcher.h"

namespace dogcat::standalone {

using namespace engine;

// How to print a Digit.
struct Column {
  const char* name;
  char format;  // 'u', 's', 'f', 'b' for bits, or 't' for a time-out
  int bytes;
};

struct Grade {
  bool target;  // the test asks about this outcome
  const char* words;
};

// An outcome is its columns' words, one after the other. A table of thousands compiles quickly only as plain data.
template <size_t words>
struct GradedOutcome {
  std::array<u32, words> outcome;
  Grade grade;
};

struct Experiment {
  const char* name;
  const char* condition;
  Layout layout;
  std::vector<Settings> candidates;
  std::vector<Column> columns;
  std::vector<Digit> digits;  // one for each column
  std::map<Words, Grade> grades;
};

using Counts = std::map<Words, u64>;

// A struct from the places and values of its non-zero 32-bit words.
template <typename Struct>
Struct from_words(const std::map<u32, u32>& words) {
  Struct value{};
  for (const auto& [place, word] : words) std::memcpy(reinterpret_cast<char*>(&value) + 4 * place, &word, 4);
  return value;
}

[[noreturn]] inline void fail(const char* problem) {
  std::fprintf(stderr, "error: %s\n", problem);
  std::exit(3);
}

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

inline std::string format_column(const Column& column, const u32* words) {
  char text[64];
  u64 low = 0;
  std::memcpy(&low, words, std::min(column.bytes, 8));
  const int spare_bits = 64 - 8 * std::min(column.bytes, 8);
  if (column.format == 't') return low != 0 ? std::string{column.name} + " timed out " : "";
  if (column.bytes == 16) {
    std::snprintf(text, sizeof text, "0x%08x%08x%016llx", words[3], words[2], low);
  } else if (column.format == 'f') {
    float single;
    double twice;
    std::memcpy(&single, &low, sizeof single);
    std::memcpy(&twice, &low, sizeof twice);
    std::snprintf(text, sizeof text, "%.*g", column.bytes == 4 ? 9 : 17, column.bytes == 4 ? single : twice);
  } else if (column.format == 's') {
    std::snprintf(text, sizeof text, "%lld", static_cast<long long>(low << spare_bits) >> spare_bits);
  } else {
    std::snprintf(text, sizeof text, column.format == 'u' ? "%.*llu" : "0x%.*llx",
                  column.format == 'u' ? 1 : 2 * column.bytes, low);
  }
  return std::string{column.name} + "=" + text + " ";
}

// An outcome that was not graded may be one that the test asks about, so it never counts as one that is not.
inline void print_conclusion(u64 iterations, u64 targets, u64 ungraded) {
  if (ungraded == 0) {
    std::printf("\n%llu of %llu iterations gave an outcome that the test asks about (*).\n", targets, iterations);
    return;
  }
  std::printf(
      "\n%llu of %llu iterations gave unforeseen values (?), which the test may ask about; `dogcat run` grades them.\n",
      ungraded, iterations);
  if (targets != 0) std::printf("%llu others gave an outcome that it does ask about (*).\n", targets);
}

inline void print_histogram(const Experiment& experiment, const Counts& counts) {
  constexpr size_t most_ungraded_rows = 32;
  std::vector<std::pair<Words, u64>> rows{counts.begin(), counts.end()};
  std::stable_sort(rows.begin(), rows.end(), [](const auto& a, const auto& b) { return a.second > b.second; });
  u64 iterations = 0, targets = 0, ungraded = 0, ungraded_rows = 0;
  for (const auto& [outcome, count] : rows) {
    const auto found = experiment.grades.find(outcome);
    const bool graded = found != experiment.grades.end();
    const Grade grade = graded ? found->second : Grade{false, "not graded"};
    iterations += count;
    targets += grade.target ? count : 0;
    ungraded += graded ? 0 : count;
    if (!graded && ++ungraded_rows > most_ungraded_rows) continue;
    std::string state;
    const u32* words = outcome.data();
    for (const Column& column : experiment.columns) {
      state += format_column(column, words);
      words += (column.bytes + 3) / 4;
    }
    const char mark = grade.target ? '*' : ' ';
    std::printf("%c %15llu  %s %s\n", graded ? mark : '?', count, state.c_str(), grade.words);
  }
  if (ungraded_rows > most_ungraded_rows)
    std::printf("? and %llu rarer outcomes\n", ungraded_rows - most_ungraded_rows);
  if (iterations == 0) fail("no launch finished, perhaps because other programs hold the GPU");
  print_conclusion(iterations, targets, ungraded);
}

// Takes the candidate settings in turn until one shows the outcome, and then stays with the best.
inline int run_experiment(const Experiment& experiment, void (*kernel)(Arguments), int argc, char** argv) {
  const double seconds = argc > 1 ? std::atof(argv[1]) : 1;
  if (argc > 2 || !(seconds > 0)) {
    std::fprintf(stderr, "usage: %s [SECONDS]\n", argv[0]);
    return 2;
  }
  RuntimeGpu gpu{kernel};
  Launcher<RuntimeGpu> launcher{gpu, experiment.layout, gpu.allocate(), gpu.limits};
  std::printf("%s on %s: %s\n\n", experiment.name, gpu.properties.name, experiment.condition);
  Counts counts;
  std::vector<u64> yields(experiment.candidates.size());
  const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>{seconds};
  for (u32 launch = 0; launch == 0 || std::chrono::steady_clock::now() < end; ++launch) {
    const auto best = std::max_element(yields.begin(), yields.end());
    const size_t chosen = launch < yields.size() || *best == 0 ? launch % yields.size() : best - yields.begin();
    yields[chosen] = sample(experiment, launcher, experiment.candidates[chosen], launch + 1, counts);
  }
  print_histogram(experiment, counts);
  return 0;
}

}  // namespace dogcat::standalone
