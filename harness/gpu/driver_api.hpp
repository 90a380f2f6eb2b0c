// driver_api.hpp: the driver's functions, and its error codes in words. For driver.cpp; needs the toolkit's header.
#pragma once

#include <cuda.h>

#include <string>
#include <string_view>

#include "kernels/toolchain/shared_library.hpp"

namespace dogcat {

// Each function is named with its version, so that the headers of CUDA 12 and 13 bind the same ones. All date
// from 12.0.
struct DriverApi {
  SharedLibrary library;
#define DOGCAT_DRIVER_FUNCTION(name) decltype(&::name) name = DOGCAT_SYMBOL(library, name)  // NOLINT(bugprone-macro-*)
  DOGCAT_DRIVER_FUNCTION(cuInit);
  DOGCAT_DRIVER_FUNCTION(cuDriverGetVersion);
  DOGCAT_DRIVER_FUNCTION(cuGetErrorName);
  DOGCAT_DRIVER_FUNCTION(cuGetErrorString);
  DOGCAT_DRIVER_FUNCTION(cuDeviceGetCount);
  DOGCAT_DRIVER_FUNCTION(cuDeviceGet);
  DOGCAT_DRIVER_FUNCTION(cuDeviceGetName);
  DOGCAT_DRIVER_FUNCTION(cuDeviceGetUuid_v2);
  DOGCAT_DRIVER_FUNCTION(cuDeviceGetAttribute);
  DOGCAT_DRIVER_FUNCTION(cuDeviceTotalMem_v2);
  DOGCAT_DRIVER_FUNCTION(cuDevicePrimaryCtxRetain);
  DOGCAT_DRIVER_FUNCTION(cuDevicePrimaryCtxRelease_v2);
  DOGCAT_DRIVER_FUNCTION(cuCtxSetCurrent);
  DOGCAT_DRIVER_FUNCTION(cuCtxGetDevice);
  DOGCAT_DRIVER_FUNCTION(cuCtxPushCurrent_v2);
  DOGCAT_DRIVER_FUNCTION(cuCtxPopCurrent_v2);
  DOGCAT_DRIVER_FUNCTION(cuDeviceCanAccessPeer);
  DOGCAT_DRIVER_FUNCTION(cuDeviceGetP2PAttribute);
  DOGCAT_DRIVER_FUNCTION(cuCtxEnablePeerAccess);
  DOGCAT_DRIVER_FUNCTION(cuStreamCreate);
  DOGCAT_DRIVER_FUNCTION(cuStreamDestroy_v2);
  DOGCAT_DRIVER_FUNCTION(cuStreamWaitEvent);
  DOGCAT_DRIVER_FUNCTION(cuEventCreate);
  DOGCAT_DRIVER_FUNCTION(cuEventDestroy_v2);
  DOGCAT_DRIVER_FUNCTION(cuEventRecord);
  DOGCAT_DRIVER_FUNCTION(cuStreamSynchronize);
  DOGCAT_DRIVER_FUNCTION(cuStreamQuery);
  DOGCAT_DRIVER_FUNCTION(cuMemGetInfo_v2);
  DOGCAT_DRIVER_FUNCTION(cuMemAlloc_v2);
  DOGCAT_DRIVER_FUNCTION(cuMemFree_v2);
  DOGCAT_DRIVER_FUNCTION(cuMemsetD8Async);
  DOGCAT_DRIVER_FUNCTION(cuMemcpyHtoD_v2);
  DOGCAT_DRIVER_FUNCTION(cuMemcpyDtoH_v2);
  DOGCAT_DRIVER_FUNCTION(cuMemHostAlloc);
  DOGCAT_DRIVER_FUNCTION(cuMemHostGetDevicePointer_v2);
  DOGCAT_DRIVER_FUNCTION(cuMemFreeHost);
  DOGCAT_DRIVER_FUNCTION(cuModuleLoadData);
  DOGCAT_DRIVER_FUNCTION(cuModuleUnload);
  DOGCAT_DRIVER_FUNCTION(cuModuleGetFunction);
  DOGCAT_DRIVER_FUNCTION(cuFuncGetAttribute);
  DOGCAT_DRIVER_FUNCTION(cuFuncSetAttribute);
  DOGCAT_DRIVER_FUNCTION(cuOccupancyMaxActiveBlocksPerMultiprocessor);
  DOGCAT_DRIVER_FUNCTION(cuOccupancyMaxActiveClusters);
  DOGCAT_DRIVER_FUNCTION(cuLaunchKernelEx);
#undef DOGCAT_DRIVER_FUNCTION

  // Throws DeviceFault if `result` has poisoned the context, and RunError for any other failure.
  void check(CUresult result, std::string_view doing) const;
  // "580.65.06 (CUDA 13.0)"
  [[nodiscard]] std::string version() const;
};

// Opens and starts the driver on first use. DOGCAT_LIBCUDA names a library to use instead of libcuda.so.1.
[[nodiscard]] const DriverApi& driver_api();

}  // namespace dogcat
