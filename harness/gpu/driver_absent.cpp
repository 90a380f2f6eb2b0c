// driver.hpp for a build without a CUDA toolkit: every way in says so.
#ifndef DOGCAT_HAVE_CUDA

#include "harness/gpu/driver.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

[[noreturn]] void refuse() {
  throw RunError{"this dogcat was built without a CUDA toolkit, so it cannot use a GPU",
                 "install CUDA 12 or 13 and build it again, or use `--device cpu`"};
}

}  // namespace

int gpu_count() { refuse(); }
GpuProperties gpu_properties(int /*ordinal*/) { refuse(); }
PeerLink peer_link(int /*from*/, int /*to*/) { refuse(); }

GpuContext::GpuContext(int /*ordinal*/) { refuse(); }
std::size_t GpuContext::free_memory() const { refuse(); }
void GpuContext::synchronize() const { refuse(); }
bool GpuContext::idle() const { refuse(); }
GpuContext::Visit GpuContext::visit() const { refuse(); }
void GpuContext::reach(const GpuContext& /*peer*/) const { refuse(); }

GpuStream GpuStream::create() { refuse(); }
GpuEvent::GpuEvent() { refuse(); }
void GpuEvent::record(const GpuStream& /*stream*/) const { refuse(); }
void GpuEvent::hold_up(const GpuStream& /*stream*/) const { refuse(); }

DeviceBuffer::DeviceBuffer(std::size_t /*bytes*/) { refuse(); }
void DeviceBuffer::zero(std::size_t /*offset*/, std::size_t /*bytes*/) { refuse(); }
void DeviceBuffer::write(std::size_t /*offset*/, std::span<const std::byte> /*from*/) { refuse(); }
void DeviceBuffer::read(std::size_t /*offset*/, std::span<std::byte> /*into*/) const { refuse(); }

MappedBuffer::MappedBuffer(std::size_t /*bytes*/) { refuse(); }

GpuKernel::GpuKernel(const std::string& /*cubin*/, const std::string& /*entry*/) { refuse(); }
int GpuKernel::max_threads_per_block() const { refuse(); }
int GpuKernel::resident_blocks(const LaunchShape& /*shape*/) const { refuse(); }
void GpuKernel::launch(const LaunchShape& /*shape*/, const void* /*argument*/, const GpuStream& /*stream*/) const {
  refuse();
}

}  // namespace dogcat

#endif
