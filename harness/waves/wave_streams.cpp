#include "harness/waves/wave_streams.hpp"

#include <algorithm>
#include <set>

namespace dogcat {
namespace {

LaunchShape shape_for(const WaveKernel& kernel, int instances) {
  return {.blocks = kernel.blocks * instances,
          .threads = kernel.threads,
          .shared_bytes = kernel.dynamic_shared_bytes,
          .cluster_blocks = kernel.cluster_blocks,
          .dependent = kernel.queue.is_dependent};
}

}  // namespace

WaveStreams::WaveStreams(std::vector<WaveSpace*> spaces, const WavePlan& plan, const std::vector<std::string>& images)
    : spaces_{std::move(spaces)}, plan_{plan} {
  std::set<int> awaited;
  for (const WaveKernel& kernel : plan.kernels)
    awaited.insert(kernel.queue.awaited.begin(), kernel.queue.awaited.end());
  for (int index = 0; index < std::ssize(plan.kernels); ++index) {
    const WaveKernel& kernel = plan.kernels[index];
    const int stream = kernel.queue.stream;
    const GpuContext::Visit there = visit(kernel.queue.gpu);
    resident_blocks_.push_back(
        kernels_.emplace_back(images[index], kernel.entry).resident_blocks(shape_for(kernel, 1)));
    if (!streams_.contains(stream)) streams_.emplace(stream, stream == 0 ? GpuStream{} : GpuStream::create());
    if (awaited.contains(index) || (stream != 0 && ends_its_stream(index))) ended_.try_emplace(index);
  }
  if (plan.gpus == 1 && ended_.empty()) return;
  for (int gpu = 0; gpu < plan.gpus; ++gpu) {
    const GpuContext::Visit there = visit(gpu);
    ready_.emplace_back();
  }
}

bool WaveStreams::ends_its_stream(int kernel) const {
  return std::none_of(plan_.kernels.begin() + kernel + 1, plan_.kernels.end(), [&](const WaveKernel& later) {
    return later.queue.stream == plan_.kernels[kernel].queue.stream;
  });
}

// Blocks of different sizes leave gaps between them, so kernels that overlap get only a part of the GPU.
int WaveStreams::resident_instances(int blocks_per_sm) const {
  constexpr double shared_part = 0.75;
  int count = WaveSpace::most_instances;
  std::map<int, double> parts;  // of each real GPU, for one instance
  for (std::size_t index = 0; index < kernels_.size(); ++index) {
    const WaveKernel& kernel = plan_.kernels[index];
    const GpuProperties& gpu = spaces_[kernel.queue.gpu]->context.properties();
    if (resident_blocks_[index] < kernel.blocks) return 0;
    count = std::min({count, resident_blocks_[index] / kernel.blocks,
                      std::max(blocks_per_sm * gpu.multiprocessors / kernel.blocks, 1)});
    if (kernel.queue.overlaps) parts[gpu.ordinal] += static_cast<double>(kernel.blocks) / resident_blocks_[index];
  }
  for (const auto& [ordinal, part] : parts) {
    count = std::min(count, part > 1 ? 0 : std::max(static_cast<int>(shared_part / part), 1));
  }
  return count;
}

// The first GPU counts, reading the others' memory. Each then resets its own, and so stamps it with its own clock.
void WaveStreams::launch_between(wave::BetweenArguments arguments, int width) {
  constexpr int side_by_side = wave::instances_in_a_block;
  const LaunchShape shape{.blocks = (width + side_by_side - 1) / side_by_side, .threads = 32 * side_by_side};
  arguments.width = width;
  for (int gpu = 0; gpu < plan_.gpus; ++gpu) {
    const GpuContext::Visit there = visit(gpu);
    arguments.memory = spaces_[gpu]->instances.address();
    arguments.records = spaces_[gpu]->records.address();
    if (gpu > 0) ready_.front().hold_up({});
    spaces_[gpu]->between_waves.launch(shape, &arguments);
    if (!ready_.empty()) ready_[gpu].record({});
    arguments.finished = 0;
  }
}

void WaveStreams::launch_wave(wave::KernelArguments arguments, int width) {
  arguments.records = spaces_.front()->records.address();
  for (int gpu = 0; gpu < plan_.gpus; ++gpu) arguments.memories[gpu] = spaces_[gpu]->instances.address();
  std::set<int> begun;
  for (int index = 0; index < std::ssize(kernels_); ++index) {
    const WaveQueue& queue = plan_.kernels[index].queue;
    const WaveSpace& space = *spaces_[queue.gpu];
    const GpuStream& stream = streams_.at(queue.stream);
    const GpuContext::Visit there = visit(queue.gpu);
    if (begun.insert(queue.stream).second) {
      for (const GpuEvent& ready : ready_) ready.hold_up(stream);
    }
    for (const int earlier : queue.awaited) ended_.at(earlier).hold_up(stream);
    arguments.memory = space.instances.address();
    arguments.own_records = space.records.address();
    arguments.scratch = space.scratch.address();
    LaunchShape shape = shape_for(plan_.kernels[index], width);
    // Then the driver promises that no block waits for one that has yet to start.
    shape.cooperative = arguments.patient != 0 && shape.cluster_blocks == 1 && !queue.overlaps &&
                        space.context.properties().cooperative_launch;
    kernels_[index].launch(shape, &arguments, stream);
    if (ended_.contains(index)) ended_.at(index).record(stream);
  }
  for (const auto& [kernel, event] : ended_) event.hold_up({});
}

}  // namespace dogcat
