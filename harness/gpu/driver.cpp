#ifdef DOGCAT_HAVE_CUDA

#include "harness/gpu/driver.hpp"

#include <array>
#include <cstdio>

#include "harness/gpu/driver_api.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

// Work goes to the default stream unless it names another. Releases ignore errors: after a fault every call fails, and
// the fault is the error worth reporting.
CUstream_st* const default_stream = nullptr;

int attribute(CUdevice device, CUdevice_attribute which) {
  const DriverApi& api = driver_api();
  int value = 0;
  api.check(api.cuDeviceGetAttribute(&value, which, device), "reading the GPU's properties");
  return value;
}

int attribute(CUfunction function, CUfunction_attribute which) {
  const DriverApi& api = driver_api();
  int value = 0;
  api.check(api.cuFuncGetAttribute(&value, which, function), "reading the kernel's properties");
  return value;
}

CUdevice device_at(int ordinal) {
  const DriverApi& api = driver_api();
  if (const int count = gpu_count(); ordinal < 0 || ordinal >= count) {
    throw RunError{"there is no GPU " + std::to_string(ordinal) + ": this machine shows " + std::to_string(count),
                   "`dogcat devices` lists them"};
  }
  CUdevice device = 0;
  api.check(api.cuDeviceGet(&device, ordinal), "opening the GPU");
  return device;
}

// As `nvidia-smi -L` prints it. Under MIG the UUID is the instance's, and the name ends as in "MIG 1g.10gb".
std::string format_uuid(const CUuuid& uuid, std::string_view name) {
  std::string text = name.find(" MIG ") == std::string_view::npos ? "GPU" : "MIG";
  for (int index = 0; index < 16; ++index) {
    if (index == 0 || index == 4 || index == 6 || index == 8 || index == 10) text += '-';
    const auto byte = static_cast<unsigned char>(uuid.bytes[index]);
    for (const int digit : {byte >> 4, byte & 15}) text += "0123456789abcdef"[digit];
  }
  return text;
}

std::string bus_id_of(CUdevice device) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%08X:%02X:%02X.0", attribute(device, CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID),
                attribute(device, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID),
                attribute(device, CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID));
  return text.data();
}

void require_within(std::size_t offset, std::size_t bytes, std::size_t size) {
  if (offset > size || bytes > size - offset) throw RunError{"internal error: an access overruns a GPU buffer"};
}

// Not copyable: `config` points into `attributes`.
class LaunchConfig {
 public:
  explicit LaunchConfig(const LaunchShape& shape, const GpuStream& stream = {}) {
    config_.gridDimX = shape.blocks;
    config_.blockDimX = shape.threads;
    config_.gridDimY = config_.gridDimZ = config_.blockDimY = config_.blockDimZ = 1;
    config_.sharedMemBytes = shape.shared_bytes;
    config_.hStream = static_cast<CUstream>(stream.handle());
    config_.attrs = attributes_.data();
    if (shape.cooperative) add(CU_LAUNCH_ATTRIBUTE_COOPERATIVE).cooperative = 1;
    if (shape.dependent)
      add(CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION).programmaticStreamSerializationAllowed = 1;
    if (shape.cluster_blocks > 1) {
      add(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION).clusterDim = {static_cast<unsigned>(shape.cluster_blocks), 1, 1};
    }
  }
  LaunchConfig(const LaunchConfig&) = delete;
  LaunchConfig& operator=(const LaunchConfig&) = delete;
  [[nodiscard]] const CUlaunchConfig* get() const { return &config_; }

 private:
  CUlaunchAttributeValue& add(CUlaunchAttributeID id) {
    CUlaunchAttribute& added = attributes_.at(config_.numAttrs++);
    added.id = id;
    return added.value;
  }

  std::array<CUlaunchAttribute, 3> attributes_{};
  CUlaunchConfig config_{};
};

}  // namespace

int gpu_count() {
  const DriverApi& api = driver_api();
  int count = 0;
  api.check(api.cuDeviceGetCount(&count), "counting the GPUs");
  if (count == 0) api.check(CUDA_ERROR_NO_DEVICE, "finding a GPU");
  return count;
}

GpuProperties gpu_properties(int ordinal) {
  const DriverApi& api = driver_api();
  const CUdevice device = device_at(ordinal);
  std::array<char, 256> name{};
  CUuuid uuid{};
  std::size_t memory = 0;
  api.check(api.cuDeviceGetName(name.data(), name.size() - 1, device), "reading the GPU's name");
  api.check(api.cuDeviceGetUuid_v2(&uuid, device), "reading the GPU's UUID");
  api.check(api.cuDeviceTotalMem_v2(&memory, device), "reading the GPU's memory size");
  return {
      .ordinal = ordinal,
      .name = name.data(),
      .uuid = format_uuid(uuid, name.data()),
      .bus_id = bus_id_of(device),
      .driver = api.version(),
      .arch = 10 * attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
              attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
      .multiprocessors = attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
      .clock_khz = attribute(device, CU_DEVICE_ATTRIBUTE_CLOCK_RATE),
      .l2_bytes = static_cast<std::size_t>(attribute(device, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)),
      .memory_bytes = memory,
      .max_shared_bytes_per_block = attribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
      .cooperative_launch = attribute(device, CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH) != 0,
      .cluster_launch = attribute(device, CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH) != 0,
      .maps_host_memory = attribute(device, CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY) != 0,
      .host_native_atomics = attribute(device, CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED) != 0,
  };
}

PeerLink peer_link(int from, int to) {
  const DriverApi& api = driver_api();
  int can = 0;
  api.check(api.cuDeviceCanAccessPeer(&can, device_at(from), device_at(to)), "asking about peer access");
  if (can == 0) return PeerLink::none;
  api.check(api.cuDeviceGetP2PAttribute(&can, CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED, device_at(from),
                                        device_at(to)),
            "asking about peer atomics");
  return can == 0 ? PeerLink::access : PeerLink::atomics;
}

GpuContext::GpuContext(int ordinal) : properties_{gpu_properties(ordinal)} {
  const DriverApi& api = driver_api();
  const CUdevice device = device_at(ordinal);
  CUcontext context = nullptr;
  api.check(api.cuDevicePrimaryCtxRetain(&context, device), "opening GPU " + std::to_string(ordinal));
  context_ = {context, [&api, device](void*) { static_cast<void>(api.cuDevicePrimaryCtxRelease_v2(device)); }};
  api.check(api.cuCtxSetCurrent(context), "selecting the GPU");
}

std::size_t GpuContext::free_memory() const {
  const DriverApi& api = driver_api();
  std::size_t free = 0;
  std::size_t total = 0;
  api.check(api.cuMemGetInfo_v2(&free, &total), "reading the GPU's free memory");
  return free;
}

void GpuContext::synchronize() const {
  const DriverApi& api = driver_api();
  api.check(api.cuStreamSynchronize(default_stream), "waiting for the GPU");
}

bool GpuContext::idle() const {
  const DriverApi& api = driver_api();
  const CUresult result = api.cuStreamQuery(default_stream);
  if (result == CUDA_ERROR_NOT_READY) return false;
  api.check(result, "waiting for the GPU");
  return true;
}

GpuContext::Visit GpuContext::visit() const {
  const DriverApi& api = driver_api();
  api.check(api.cuCtxPushCurrent_v2(static_cast<CUcontext>(context_.get())), "selecting the GPU");
  return {context_.get(), [&api](void*) {
            CUcontext left = nullptr;
            static_cast<void>(api.cuCtxPopCurrent_v2(&left));
          }};
}

void GpuContext::reach(const GpuContext& peer) const {
  const DriverApi& api = driver_api();
  const Visit here = visit();
  const CUresult result = api.cuCtxEnablePeerAccess(static_cast<CUcontext>(peer.context_.get()), 0);
  if (result == CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED) return;
  api.check(result, "giving GPU " + std::to_string(properties_.ordinal) + " access to GPU " +
                        std::to_string(peer.properties_.ordinal));
}

GpuStream GpuStream::create() {
  const DriverApi& api = driver_api();
  CUstream made = nullptr;
  api.check(api.cuStreamCreate(&made, CU_STREAM_NON_BLOCKING), "making a stream");
  GpuStream stream;
  stream.handle_ = {made, [&api](CUstream ended) { static_cast<void>(api.cuStreamDestroy_v2(ended)); }};
  return stream;
}

GpuEvent::GpuEvent() {
  const DriverApi& api = driver_api();
  CUevent made = nullptr;
  api.check(api.cuEventCreate(&made, CU_EVENT_DISABLE_TIMING), "making an event");
  handle_ = {made, [&api](CUevent ended) { static_cast<void>(api.cuEventDestroy_v2(ended)); }};
}

void GpuEvent::record(const GpuStream& stream) const {
  const DriverApi& api = driver_api();
  api.check(api.cuEventRecord(static_cast<CUevent>(handle_.get()), static_cast<CUstream>(stream.handle())),
            "recording an event");
}

void GpuEvent::hold_up(const GpuStream& stream) const {
  const DriverApi& api = driver_api();
  api.check(api.cuStreamWaitEvent(static_cast<CUstream>(stream.handle()), static_cast<CUevent>(handle_.get()), 0),
            "ordering two streams");
}

DeviceBuffer::DeviceBuffer(std::size_t bytes) : size_{bytes} {
  const DriverApi& api = driver_api();
  CUdeviceptr address = 0;
  api.check(api.cuMemAlloc_v2(&address, std::max<std::size_t>(bytes, 1)),
            "allocating " + std::to_string(bytes) + " bytes on the GPU");
  memory_ = {reinterpret_cast<void*>(address),  // NOLINT(performance-no-int-to-ptr): never dereferenced
             [&api, address](void*) { static_cast<void>(api.cuMemFree_v2(address)); }};
}

void DeviceBuffer::zero(std::size_t offset, std::size_t bytes) {
  require_within(offset, bytes, size_);
  const DriverApi& api = driver_api();
  if (bytes > 0) api.check(api.cuMemsetD8Async(address() + offset, 0, bytes, default_stream), "clearing GPU memory");
}

void DeviceBuffer::write(std::size_t offset, std::span<const std::byte> from) {
  require_within(offset, from.size(), size_);
  const DriverApi& api = driver_api();
  if (!from.empty()) api.check(api.cuMemcpyHtoD_v2(address() + offset, from.data(), from.size()), "copying to the GPU");
}

void DeviceBuffer::read(std::size_t offset, std::span<std::byte> into) const {
  require_within(offset, into.size(), size_);
  const DriverApi& api = driver_api();
  api.check(into.empty() ? api.cuStreamSynchronize(default_stream)
                         : api.cuMemcpyDtoH_v2(into.data(), address() + offset, into.size()),
            "copying from the GPU");
}

MappedBuffer::MappedBuffer(std::size_t bytes) : size_{bytes} {
  const DriverApi& api = driver_api();
  void* host = nullptr;
  api.check(api.cuMemHostAlloc(&host, std::max<std::size_t>(bytes, 1), CU_MEMHOSTALLOC_DEVICEMAP),
            "pinning " + std::to_string(bytes) + " bytes of host memory");
  memory_ = {host, [&api](void* pinned) { static_cast<void>(api.cuMemFreeHost(pinned)); }};
  CUdeviceptr address = 0;
  api.check(api.cuMemHostGetDevicePointer_v2(&address, host, 0), "mapping host memory");
  address_ = address;
}

GpuKernel::GpuKernel(const std::string& cubin, const std::string& entry) {
  const DriverApi& api = driver_api();
  CUmodule module = nullptr;
  api.check(api.cuModuleLoadData(&module, cubin.data()), "loading the kernel");
  module_ = {module, [&api](CUmodule loaded) { static_cast<void>(api.cuModuleUnload(loaded)); }};
  CUfunction function = nullptr;
  api.check(api.cuModuleGetFunction(&function, module, entry.c_str()), "finding the kernel " + entry);
  function_ = function;

  CUdevice device = 0;
  api.check(api.cuCtxGetDevice(&device), "finding the current GPU");
  multiprocessors_ = attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  // Raising the limit costs a launch that asks for less nothing, so it is done once.
  max_dynamic_shared_bytes_ = attribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) -
                              attribute(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  api.check(
      api.cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, max_dynamic_shared_bytes_),
      "raising the kernel's shared-memory limit");
  max_threads_per_block_ = attribute(function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
}

int GpuKernel::max_threads_per_block() const { return max_threads_per_block_; }

int GpuKernel::resident_blocks(const LaunchShape& shape) const {
  if (shape.threads > max_threads_per_block_ || shape.shared_bytes > max_dynamic_shared_bytes_) return 0;
  const DriverApi& api = driver_api();
  auto* const function = static_cast<CUfunction>(function_);
  int per_multiprocessor = 0;
  api.check(
      api.cuOccupancyMaxActiveBlocksPerMultiprocessor(&per_multiprocessor, function, shape.threads, shape.shared_bytes),
      "computing the kernel's occupancy");
  const int blocks = per_multiprocessor * multiprocessors_;
  if (shape.cluster_blocks <= 1 || blocks == 0) return blocks;

  // A cluster must fit in one GPC, so fewer blocks may be resident than the SMs alone could hold.
  const LaunchConfig config{{.blocks = shape.cluster_blocks,
                             .threads = shape.threads,
                             .shared_bytes = shape.shared_bytes,
                             .cluster_blocks = shape.cluster_blocks}};
  int clusters = 0;
  const CUresult result = api.cuOccupancyMaxActiveClusters(&clusters, function, config.get());
  if (result == CUDA_ERROR_INVALID_CLUSTER_SIZE) return 0;
  api.check(result, "computing the kernel's cluster occupancy");
  return std::min(clusters, blocks / shape.cluster_blocks) * shape.cluster_blocks;
}

void GpuKernel::launch(const LaunchShape& shape, const void* argument, const GpuStream& stream) const {
  const DriverApi& api = driver_api();
  const LaunchConfig config{shape, stream};
  void* parameter = const_cast<void*>(argument);
  const CUresult result = api.cuLaunchKernelEx(config.get(), static_cast<CUfunction>(function_), &parameter, nullptr);
  if (result == CUDA_SUCCESS) return;
  api.check(result, "launching " + std::to_string(shape.blocks) + " blocks of " + std::to_string(shape.threads) +
                        " threads, with " + std::to_string(shape.shared_bytes) + " bytes of shared memory each,");
}

}  // namespace dogcat

#endif
