// workspace.hpp: the GPU context and the memory that every launch reuses, and a kernel that is loaded into them.
#pragma once

#include <optional>

#include "harness/gpu/driver.hpp"
#include "kernels/device/launcher.h"

namespace dogcat {

class Workspace {
 public:
  explicit Workspace(int ordinal);

  // Taken when a test first needs it.
  [[nodiscard]] const MappedBuffer& mapped();

  GpuContext context;  // first, so that it outlives the buffers
  engine::MemoryMap map;
  DeviceBuffer memory;

 private:
  std::optional<MappedBuffer> mapped_;
};

// The `Gpu` of engine::Launcher, on the driver's interface.
class LoadedKernel {
 public:
  LoadedKernel(Workspace& workspace, const std::string& cubin, const std::string& entry)
      : workspace_{workspace}, kernel_{cubin, entry} {}

  [[nodiscard]] engine::GpuLimits limits() const;
  [[nodiscard]] engine::u64 device_memory() const { return workspace_.memory.address(); }
  [[nodiscard]] engine::u64 mapped_memory() const { return workspace_.mapped().address(); }
  void zero(engine::u64 offset, engine::u64 bytes) const { workspace_.memory.zero(offset, bytes); }
  void read(engine::u64 offset, void* into, engine::u64 bytes) const;
  [[nodiscard]] engine::u32 resident_blocks(const engine::Shape& shape) const;
  void launch(const engine::Shape& shape, const engine::Arguments& arguments) const;

 private:
  Workspace& workspace_;
  GpuKernel kernel_;
};

}  // namespace dogcat
