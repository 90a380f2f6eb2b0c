#ifdef DOGCAT_HAVE_CUDA

#include "harness/gpu/driver_api.hpp"

#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

SharedLibrary open_driver() {
  std::string first_failure;
  for (const auto& candidate : driver_candidates()) {
    std::string why;
    if (const auto library = SharedLibrary::open(candidate, why)) return *library;
    if (first_failure.empty()) first_failure = why;
  }
  throw RunError{"no NVIDIA driver was found (" + first_failure + ")",
                 "install the driver, start the container with `--gpus all`, or use `--device cpu`"};
}

// The errors after which, by the driver's documentation, the process must be restarted to use CUDA again.
bool poisons_context(CUresult result) {
  constexpr int contained = 226;           // CUDA_ERROR_CONTAINED, from CUDA 12.8
  constexpr int tensor_memory_leak = 721;  // CUDA_ERROR_TENSOR_MEMORY_LEAK, likewise
  switch (static_cast<int>(result)) {
    case CUDA_ERROR_ECC_UNCORRECTABLE:
    case CUDA_ERROR_NVLINK_UNCORRECTABLE:
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_MPS_CLIENT_TERMINATED:
    case CUDA_ERROR_EXTERNAL_DEVICE:
    case contained:
    case tensor_memory_leak: return true;
    default: return false;
  }
}

std::string hint_for(CUresult result, const DriverApi& api) {
  switch (result) {
    case CUDA_ERROR_NO_DEVICE:
      if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES")) {
        return std::string{"CUDA_VISIBLE_DEVICES is '"} + visible + "', which leaves no GPU visible";
      }
      return "see whether `nvidia-smi` lists a GPU, or use `--device cpu`";
    case CUDA_ERROR_STUB_LIBRARY: return "take the toolkit's stubs folder out of LD_LIBRARY_PATH";
    case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
    case CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE:
      return "libcuda and the kernel module differ in version; reboot if the driver was just updated";
    case CUDA_ERROR_SYSTEM_NOT_READY: return "on a machine with NVSwitch, nvidia-fabricmanager must be running";
    case CUDA_ERROR_DEVICE_UNAVAILABLE:
    case CUDA_ERROR_CONTEXT_ALREADY_IN_USE:
      return "the GPU is in exclusive or prohibited compute mode; `nvidia-smi` shows which process holds it";
    case CUDA_ERROR_OUT_OF_MEMORY: return "`nvidia-smi` shows which processes hold the GPU's memory";
    case CUDA_ERROR_INVALID_IMAGE:
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
      return "driver " + api.version() + " may be older than the compiler: update it, or set DOGCAT_NVRTC to the " +
             "libnvrtc of that CUDA version";
    case CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE: return "under MPS, a limit on active threads leaves fewer SMs usable";
    case CUDA_ERROR_LAUNCH_TIMEOUT: return "the display's watchdog stopped the kernel";
    case CUDA_ERROR_MISALIGNED_ADDRESS: return "an access must be aligned to its own size";
    case CUDA_ERROR_ECC_UNCORRECTABLE: return "the GPU's memory is faulty; see `nvidia-smi -q -d ECC`";
    default: return {};
  }
}

DriverApi start_driver() {
  const DriverApi api{open_driver()};
  api.check(api.cuInit(0), "starting the NVIDIA driver");
  return api;
}

}  // namespace

void DriverApi::check(CUresult result, std::string_view doing) const {
  if (result == CUDA_SUCCESS) return;
  const char* name = nullptr;
  const char* words = nullptr;
  const bool known = cuGetErrorName(result, &name) == CUDA_SUCCESS && cuGetErrorString(result, &words) == CUDA_SUCCESS;
  const std::string cause = known ? std::string{words} + " (" + name + ")" : "CUDA error " + std::to_string(result);
  // A fault surfaces in whichever call comes next, so that call is not worth naming.
  if (poisons_context(result)) throw DeviceFault{"the GPU faulted: " + cause, hint_for(result, *this)};
  throw RunError{std::string{doing} + " failed: " + cause, hint_for(result, *this)};
}

std::string DriverApi::version() const {
  int number = 0;
  static_cast<void>(cuDriverGetVersion(&number));
  std::string cuda = "CUDA " + std::to_string(number / 1000) + "." + std::to_string(number % 1000 / 10);
  // The API has no call for the release, but libcuda.so.1 is a link to libcuda.so.<release>.
  std::error_code ignored;
  const std::string file = std::filesystem::canonical(library.path(), ignored).filename();
  const std::string_view prefix = "libcuda.so.";
  const bool names_release = file.starts_with(prefix) && file != "libcuda.so.1" && file != "libcuda.so.1.1";
  return names_release ? file.substr(prefix.size()) + " (" + cuda + ")" : cuda;
}

const DriverApi& driver_api() {
  static const DriverApi api = start_driver();
  return api;
}

}  // namespace dogcat

#endif
