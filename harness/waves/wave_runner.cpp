#include "harness/waves/wave_runner.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/toolchain/compiler.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

using wave::u32;
using wave::u64;

constexpr std::size_t instance_space_bytes = 256 << 20;
constexpr int threads_between_waves = 64;

LaunchShape shape_for(const WaveKernel& kernel, int instances) {
  return {.blocks = kernel.blocks * instances,
          .threads = kernel.threads,
          .shared_bytes = kernel.dynamic_shared_bytes,
          .cluster_blocks = kernel.cluster_blocks};
}

}  // namespace

std::string between_waves_cubin(int arch) {
  return compile_kernel({.source = "#include \"between_waves.cu\"\n", .arch = arch}).cubin;
}

WaveSpace::WaveSpace(const GpuContext& context)
    : gpu{context.properties()},
      between_waves{between_waves_cubin(gpu.arch), "between_waves"},
      instances{std::min(instance_space_bytes, context.free_memory() / 4)} {}

WaveRunner::WaveRunner(WaveSpace& space, const WaveProgram& program, const std::vector<std::string>& images)
    : space_{space},
      program_{program},
      key_words_{wave::key_header_words + program.memory.key_words().size()},
      known_buffer_{wave::most_known_outcomes * key_words_ * sizeof(u32)} {
  const InstanceMemory& memory = program.memory;
  most_instances_ = static_cast<int>(std::min<u64>(
      {WaveSpace::most_instances, space.instances.size() / std::max<u64>(memory.bytes(), 1), most_in_a_batch()}));
  if (most_instances_ == 0) throw Unsupported{"its locations and variables take too much memory"};
  kernels_.reserve(images.size());
  for (std::size_t index = 0; index < images.size(); ++index) {
    const WaveKernel& kernel = program.kernels[index];
    const int resident = kernels_.emplace_back(images[index], kernel.entry).resident_blocks(shape_for(kernel, 1));
    if (resident < kernel.blocks) {
      throw Unsupported{fmt::format("its {} blocks do not fit on this GPU at once", kernel.blocks)};
    }
    most_instances_ = std::min(most_instances_, resident / kernel.blocks);
  }
  const auto upload = [&](const auto& table) {
    DeviceBuffer& buffer = tables_.emplace_back(std::span{table}.size_bytes());
    buffer.write(0, std::as_bytes(std::span{table}));
    return buffer.address();
  };
  between_ = {.memory = space.instances.address(),
              .records = space.records.address(),
              .instance_bytes = memory.bytes(),
              .slots = upload(memory.slot_spans()),
              .image = upload(memory.image()),
              .words = upload(memory.key_words()),
              .known = known_buffer_.address(),
              .counts = counts_buffer_.address(),
              .log = space.log.address(),
              .slot_count = static_cast<u32>(memory.slots().size()),
              .key_words = static_cast<u32>(key_words_)};
}

int WaveRunner::instances(int blocks_per_sm, int fill_percent) const {
  std::int64_t count = most_instances_;
  for (const WaveKernel& kernel : program_.kernels) {
    count = std::min(count, std::int64_t{blocks_per_sm} * space_.gpu.multiprocessors / kernel.blocks);
  }
  return static_cast<int>(std::clamp<std::int64_t>(count * fill_percent / 100, 1, most_instances_));
}

std::uint64_t WaveRunner::most_in_a_batch() const { return space_.log.size() / sizeof(u32) / key_words_; }

void WaveRunner::launch_wave(wave::KernelArguments arguments, int width) const {
  arguments.memory = space_.instances.address();
  arguments.records = space_.records.address();
  arguments.scratch = space_.scratch.address();
  for (std::size_t index = 0; index < kernels_.size(); ++index) {
    LaunchShape shape = shape_for(program_.kernels[index], width);
    // Then the driver promises that no block waits for one that has yet to start.
    shape.cooperative = arguments.patient != 0 && shape.cluster_blocks == 1 && space_.gpu.cooperative_launch;
    kernels_[index].launch(shape, &arguments);
  }
}

void WaveRunner::launch_between(int finished, int width) {
  between_.finished = finished;
  space_.between_waves.launch({.blocks = width, .threads = threads_between_waves}, &between_);
}

void WaveRunner::run(wave::KernelArguments arguments, int width, std::uint64_t total, KeyCounts& counts) {
  counts_buffer_.zero(0, counts_buffer_.size());
  launch_between(0, width);
  for (std::uint64_t done = 0; done < total; done += width) {
    const int now = static_cast<int>(std::min<std::uint64_t>(width, total - done));
    launch_wave(arguments, now);
    launch_between(now, width);
    arguments.seed += WaveSpace::most_instances;
  }
  collect(counts);
}

// The commonest of the new outcomes become known, so that the GPU counts them from now on.
void WaveRunner::collect(KeyCounts& counts) {
  std::array<u64, wave::most_known_outcomes + 1> counted{};
  counts_buffer_.read(0, std::as_writable_bytes(std::span{counted}));
  for (std::size_t index = 0; index < known_.size(); ++index) {
    if (counted[index] > 0) counts[known_[index]] += counted[index];
  }
  if (counted.back() == 0) return;
  std::vector<u32> log(counted.back() * key_words_);
  space_.log.read(0, std::as_writable_bytes(std::span{log}));
  KeyCounts logged;
  const auto words = static_cast<std::ptrdiff_t>(key_words_);
  for (auto key = log.begin(); key != log.end(); key += words) ++logged[{key, key + words}];
  std::vector<std::pair<OutcomeKey, std::uint64_t>> by_count{logged.begin(), logged.end()};
  std::ranges::stable_sort(by_count, std::greater{}, [](const auto& row) { return row.second; });
  for (const auto& [key, count] : by_count) {
    counts[key] += count;
    if (known_.size() == wave::most_known_outcomes) continue;
    known_buffer_.write(known_.size() * key_words_ * sizeof(u32), std::as_bytes(std::span{key}));
    known_.push_back(key);
  }
  between_.known_count = static_cast<u32>(known_.size());
}

std::vector<wave::Record> WaveRunner::try_wave(const wave::KernelArguments& arguments, int width) {
  launch_between(0, width);
  launch_wave(arguments, width);
  std::vector<wave::Record> records(width);
  space_.records.read(0, std::as_writable_bytes(std::span{records}));
  return records;
}

}  // namespace dogcat
