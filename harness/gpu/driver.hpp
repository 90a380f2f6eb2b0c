// driver.hpp: the parts of the CUDA driver that dogcat uses, opened at run time. A failed call throws RunError, or
// DeviceFault if it has poisoned the context. No CUDA type appears here, so this header needs no toolkit.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace dogcat {

struct GpuProperties {
  int ordinal = 0;
  std::string name;
  std::string uuid;
  std::string bus_id;  // as nvidia-smi prints it
  std::string driver;
  int arch = 0;  // 90 stands for sm_90
  int multiprocessors = 0;
  int clock_khz = 0;
  std::size_t l2_bytes = 0;
  std::size_t memory_bytes = 0;
  int max_shared_bytes_per_block = 0;  // with the opt-in
  bool cooperative_launch = false;
  bool cluster_launch = false;
  bool maps_host_memory = false;
  bool host_native_atomics = false;
};

// Throws RunError that says what is missing: the toolkit at build time, the driver, or any GPU.
[[nodiscard]] int gpu_count();
[[nodiscard]] GpuProperties gpu_properties(int ordinal);

// What one GPU can do with another's memory.
enum class PeerLink : std::uint8_t { none, access, atomics };
[[nodiscard]] PeerLink peer_link(int from, int to);

// Makes a GPU's primary context current on this thread. All that follows needs one, and must not outlive it.
class GpuContext {
 public:
  explicit GpuContext(int ordinal);
  [[nodiscard]] const GpuProperties& properties() const { return properties_; }
  [[nodiscard]] std::size_t free_memory() const;
  void synchronize() const;
  [[nodiscard]] bool idle() const;  // all launched work has ended; does not block

  // While it lasts, this context is current. Then the one before is again.
  using Visit = std::shared_ptr<void>;
  [[nodiscard]] Visit visit() const;
  // Lets this GPU's kernels use the peer's memory.
  void reach(const GpuContext& peer) const;

 private:
  GpuProperties properties_;
  std::shared_ptr<void> context_;
};

class DeviceBuffer {
 public:
  explicit DeviceBuffer(std::size_t bytes);
  [[nodiscard]] std::uint64_t address() const { return reinterpret_cast<std::uint64_t>(memory_.get()); }
  [[nodiscard]] std::size_t size() const { return size_; }
  void zero(std::size_t offset, std::size_t bytes);  // ordered with launches; does not block
  void write(std::size_t offset, std::span<const std::byte> from);
  void read(std::size_t offset, std::span<std::byte> into) const;  // waits for earlier launches

 private:
  std::shared_ptr<void> memory_;
  std::size_t size_ = 0;
};

// Pinned host memory that the GPU can address.
class MappedBuffer {
 public:
  explicit MappedBuffer(std::size_t bytes);
  [[nodiscard]] std::uint64_t address() const { return address_; }
  [[nodiscard]] std::byte* data() const { return static_cast<std::byte*>(memory_.get()); }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  std::shared_ptr<void> memory_;
  std::uint64_t address_ = 0;
  std::size_t size_ = 0;
};

// Left as it is constructed, it is the default stream of whichever context is current.
class GpuStream {
 public:
  // One that neither waits for the default stream, nor holds it up.
  [[nodiscard]] static GpuStream create();
  [[nodiscard]] void* handle() const { return handle_.get(); }

 private:
  std::shared_ptr<void> handle_;
};

class GpuEvent {
 public:
  GpuEvent();
  // The stream must be of the context that the event was made in.
  void record(const GpuStream& stream) const;
  // Later work in the stream, which may be any GPU's, waits for what was last recorded.
  void hold_up(const GpuStream& stream) const;

 private:
  std::shared_ptr<void> handle_;
};

struct LaunchShape {
  int blocks = 1;
  int threads = 32;
  int shared_bytes = 0;  // dynamic
  int cluster_blocks = 1;
  bool cooperative = false;
  bool dependent = false;  // a programmatic dependent launch
};

class GpuKernel {
 public:
  GpuKernel(const std::string& cubin, const std::string& entry);
  [[nodiscard]] int max_threads_per_block() const;
  // How many blocks of this shape the whole GPU holds at once, or 0 if none fits; `shape.blocks` is ignored.
  [[nodiscard]] int resident_blocks(const LaunchShape& shape) const;
  // `argument` points to the kernel's one parameter. Does not block.
  void launch(const LaunchShape& shape, const void* argument, const GpuStream& stream = {}) const;

 private:
  std::shared_ptr<void> module_;
  void* function_ = nullptr;
  int multiprocessors_ = 0;
  int max_threads_per_block_ = 0;
  int max_dynamic_shared_bytes_ = 0;
};

}  // namespace dogcat
