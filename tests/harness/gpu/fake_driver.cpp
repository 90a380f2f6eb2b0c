// fake_driver.cpp: a stand-in for libcuda.so.1 whose GPUs run nothing, for testing what surrounds the kernels.
// FAKE_DRIVER_FAILS=cuInit:100 makes that function return that error. FAKE_DRIVER_ARCH sets the major version,
// FAKE_DRIVER_GPUS their number, FAKE_DRIVER_NAME their name, FAKE_DRIVER_HOST_ATOMICS=0 puts them behind PCIe, and
// FAKE_DRIVER_VERSION=13000 makes this a driver for CUDA 13.0.
// FAKE_DRIVER_PEERS is 0 for no peer access, 1 for no native atomics, or 2.
// FAKE_DRIVER_LOG names a file that gets a line for each launch, with the earlier ones that it must wait for.
#include <cuda.h>

#include <cstdlib>
#include <cstring>
#include <deque>
#include <fstream>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

struct CUctx_st {
  int gpu = 0;
  std::set<int> peers;
};

// Streams and events both stand for some launches.
struct CUstream_st {
  int gpu = 0;
  std::set<int> launches;
};
struct CUevent_st : CUstream_st {};

struct CUfunc_st {
  int gpu = 0;
  std::string name;
};

namespace {

std::vector<CUcontext> current_contexts{nullptr};

CUctx_st& context_of(int gpu) {
  static std::map<int, CUctx_st> contexts;
  return contexts.try_emplace(gpu, CUctx_st{gpu, {}}).first->second;
}

int current_gpu() { return current_contexts.back()->gpu; }

CUstream_st& stream_of(CUstream stream) {
  static std::map<int, CUstream_st> default_streams;
  if (stream != nullptr) return *stream;
  return default_streams.try_emplace(current_gpu(), CUstream_st{current_gpu(), {}}).first->second;
}

CUresult outcome(const std::string& function) {
  const char* failing = std::getenv("FAKE_DRIVER_FAILS");
  if (failing == nullptr || !std::string{failing}.starts_with(function + ":")) return CUDA_SUCCESS;
  return static_cast<CUresult>(std::stoi(failing + function.size() + 1));
}

template <class Target, class Value>
CUresult answer(const char* function, Target* target, Value value) {
  *target = std::move(value);
  return outcome(function);
}

template <class Handle>
CUresult hand_out(const char* function, Handle* handle) {
  static int anything = 0;
  return answer(function, handle, reinterpret_cast<Handle>(&anything));
}

int setting(const char* variable, int otherwise) {
  const char* value = std::getenv(variable);
  return value != nullptr ? std::stoi(value) : otherwise;
}

int device_attribute(CUdevice_attribute which) {
  switch (which) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return setting("FAKE_DRIVER_ARCH", 9);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return 0;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: return 64 << 10;
    case CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED: return setting("FAKE_DRIVER_HOST_ATOMICS", 1);
    default: return 1;
  }
}

}  // namespace

// cuda.h has declared each of these with C linkage.
CUresult cuInit(unsigned) { return outcome(__func__); }
CUresult cuDriverGetVersion(int* version) { return answer(__func__, version, setting("FAKE_DRIVER_VERSION", 12020)); }
CUresult cuGetErrorName(CUresult, const char** name) { return answer(__func__, name, "FAKE_ERROR"); }
CUresult cuGetErrorString(CUresult, const char** words) { return answer(__func__, words, "a planted failure"); }
CUresult cuDeviceGetCount(int* count) { return answer(__func__, count, setting("FAKE_DRIVER_GPUS", 1)); }
CUresult cuDeviceGet(CUdevice* device, int ordinal) { return answer(__func__, device, ordinal); }
CUresult cuDeviceGetName(char* name, int size, CUdevice) {
  const char* chosen = std::getenv("FAKE_DRIVER_NAME");
  std::strncpy(name, chosen != nullptr ? chosen : "Fake GPU", size);
  return outcome(__func__);
}
CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice device) { return answer(__func__, uuid->bytes, '\xab' + device); }
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice) {
  return answer(__func__, value, device_attribute(which));
}
CUresult cuDeviceTotalMem_v2(size_t* bytes, CUdevice) { return answer(__func__, bytes, 1U << 30); }
CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return answer(__func__, context, &context_of(device));
}
CUresult cuDevicePrimaryCtxRelease_v2(CUdevice) { return outcome(__func__); }
CUresult cuCtxSetCurrent(CUcontext context) { return answer(__func__, &current_contexts.back(), context); }
CUresult cuCtxPushCurrent_v2(CUcontext context) { return answer(__func__, &current_contexts.emplace_back(), context); }
CUresult cuCtxPopCurrent_v2(CUcontext*) {
  current_contexts.pop_back();
  return outcome(__func__);
}
CUresult cuDeviceCanAccessPeer(int* can, CUdevice, CUdevice) {
  return answer(__func__, can, setting("FAKE_DRIVER_PEERS", 2) > 0);
}
CUresult cuDeviceGetP2PAttribute(int* can, CUdevice_P2PAttribute, CUdevice, CUdevice) {
  return answer(__func__, can, setting("FAKE_DRIVER_PEERS", 2) > 1);
}
CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned) {
  if (peer->gpu == current_gpu()) return CUDA_ERROR_INVALID_DEVICE;
  return context_of(current_gpu()).peers.insert(peer->gpu).second ? outcome(__func__)
                                                                  : CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
}
CUresult cuStreamCreate(CUstream* stream, unsigned) {
  return answer(__func__, stream, new CUstream_st{current_gpu(), {}});
}
CUresult cuStreamDestroy_v2(CUstream stream) {
  delete stream;
  return outcome(__func__);
}
CUresult cuEventCreate(CUevent* event, unsigned) {
  return answer(__func__, event, new CUevent_st{{current_gpu(), {}}});
}
CUresult cuEventDestroy_v2(CUevent event) {
  delete event;
  return outcome(__func__);
}
CUresult cuEventRecord(CUevent event, CUstream stream) {
  if (event->gpu != stream_of(stream).gpu) return CUDA_ERROR_INVALID_HANDLE;
  return answer(__func__, &event->launches, stream_of(stream).launches);
}
CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned) {
  stream_of(stream).launches.insert(event->launches.begin(), event->launches.end());
  return outcome(__func__);
}
CUresult cuCtxGetDevice(CUdevice* device) { return answer(__func__, device, current_gpu()); }
CUresult cuStreamSynchronize(CUstream) { return outcome(__func__); }
CUresult cuStreamQuery(CUstream) { return outcome(__func__); }
CUresult cuMemGetInfo_v2(size_t* free, size_t* total) { return answer(__func__, free, *total = 1U << 30); }
CUresult cuMemAlloc_v2(CUdeviceptr* address, size_t) { return answer(__func__, address, 1U << 20); }
CUresult cuMemFree_v2(CUdeviceptr) { return outcome(__func__); }
CUresult cuMemsetD8Async(CUdeviceptr, unsigned char, size_t, CUstream) { return outcome(__func__); }
CUresult cuMemcpyHtoD_v2(CUdeviceptr, const void*, size_t) { return outcome(__func__); }
CUresult cuMemcpyDtoH_v2(void* into, CUdeviceptr, size_t bytes) {
  std::memset(into, 0, bytes);
  return outcome(__func__);
}
CUresult cuMemHostAlloc(void** memory, size_t bytes, unsigned) {
  return answer(__func__, memory, std::calloc(bytes, 1));
}
CUresult cuMemHostGetDevicePointer_v2(CUdeviceptr* address, void* host, unsigned) {
  return answer(__func__, address, reinterpret_cast<CUdeviceptr>(host));
}
CUresult cuMemFreeHost(void* memory) {
  std::free(memory);
  return outcome(__func__);
}
CUresult cuModuleLoadData(CUmodule* module, const void*) { return hand_out(__func__, module); }
CUresult cuModuleUnload(CUmodule) { return outcome(__func__); }
CUresult cuModuleGetFunction(CUfunction* function, CUmodule, const char* name) {
  static std::deque<CUfunc_st> functions;
  return answer(__func__, function, &functions.emplace_back(CUfunc_st{current_gpu(), name}));
}
CUresult cuFuncGetAttribute(int* value, CUfunction_attribute, CUfunction) { return answer(__func__, value, 1024); }
CUresult cuFuncSetAttribute(CUfunction, CUfunction_attribute, int) { return outcome(__func__); }
CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction, int, size_t) {
  return answer(__func__, blocks, 8);
}
CUresult cuOccupancyMaxActiveClusters(int* clusters, CUfunction, const CUlaunchConfig*) {
  return answer(__func__, clusters, 1);
}
CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void**, void**) {
  constexpr int most_logged = 16;
  static int launches = 0;
  CUstream_st& stream = stream_of(config->hStream);
  if (function->gpu != current_gpu() || stream.gpu != current_gpu()) return CUDA_ERROR_INVALID_HANDLE;
  const char* path = std::getenv("FAKE_DRIVER_LOG");
  if (path == nullptr || launches == most_logged) return outcome(__func__);
  std::ofstream log{path, std::ios::app};
  log << function->name << " gpu " << function->gpu << " peers " << context_of(function->gpu).peers.size();
  for (unsigned index = 0; index < config->numAttrs; ++index) {
    if (config->attrs[index].id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION) log << " dependent";
  }
  log << " after";
  for (const int earlier : stream.launches) log << ' ' << earlier;
  log << '\n';
  stream.launches.insert(launches++);
  return outcome(__func__);
}
