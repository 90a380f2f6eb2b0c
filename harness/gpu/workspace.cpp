#include "harness/gpu/workspace.hpp"

namespace dogcat {
namespace {

LaunchShape driver_shape(const engine::Shape& shape) {
  return {static_cast<int>(shape.blocks), static_cast<int>(shape.threads), static_cast<int>(shape.shared_bytes),
          static_cast<int>(shape.cluster_blocks), shape.cooperative};
}

}  // namespace

Workspace::Workspace(int ordinal)
    : context{ordinal},
      map{static_cast<engine::u32>(context.properties().multiprocessors), context.free_memory()},
      memory{map.bytes} {
  memory.zero(0, memory.size());
}

const MappedBuffer& Workspace::mapped() {
  if (!mapped_) mapped_.emplace(engine::mapped_bytes);
  return *mapped_;
}

engine::GpuLimits LoadedKernel::limits() const {
  const GpuProperties& gpu = workspace_.context.properties();
  return {.multiprocessors = static_cast<engine::u32>(gpu.multiprocessors),
          .max_threads = static_cast<engine::u32>(kernel_.max_threads_per_block()),
          .shared_bytes = static_cast<engine::u32>(gpu.max_shared_bytes_per_block),
          .clock_khz = static_cast<engine::u32>(gpu.clock_khz)};
}

void LoadedKernel::read(engine::u64 offset, void* into, engine::u64 bytes) const {
  workspace_.memory.read(offset, {static_cast<std::byte*>(into), static_cast<std::size_t>(bytes)});
}

engine::u32 LoadedKernel::resident_blocks(const engine::Shape& shape) const {
  return kernel_.resident_blocks(driver_shape(shape));
}

void LoadedKernel::launch(const engine::Shape& shape, const engine::Arguments& arguments) const {
  kernel_.launch(driver_shape(shape), &arguments);
}

}  // namespace dogcat
