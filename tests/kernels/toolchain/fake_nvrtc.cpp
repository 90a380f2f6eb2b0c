// fake_nvrtc.cpp: a stand-in for NVRTC that compiles nothing, for testing the choice among several. A copy named
// libnvrtc.so.12 says that it is 12.2, and any other that it is 13.0.
#include <dlfcn.h>
#include <nvrtc.h>

#include <algorithm>
#include <array>
#include <string_view>

namespace {

bool is_twelve() {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&is_twelve), &self);
  return std::string_view{self.dli_fname}.ends_with(".so.12");
}

std::array<int, 4> known_archs() { return is_twelve() ? std::array{70, 75, 80, 90} : std::array{75, 80, 90, 100}; }

}  // namespace

// nvrtc.h has declared each of these with C linkage.
nvrtcResult nvrtcVersion(int* major, int* minor) {
  *major = is_twelve() ? 12 : 13;
  *minor = is_twelve() ? 2 : 0;
  return NVRTC_SUCCESS;
}
nvrtcResult nvrtcGetNumSupportedArchs(int* count) {
  *count = static_cast<int>(known_archs().size());
  return NVRTC_SUCCESS;
}
nvrtcResult nvrtcGetSupportedArchs(int* archs) {
  std::ranges::copy(known_archs(), archs);
  return NVRTC_SUCCESS;
}
const char* nvrtcGetErrorString(nvrtcResult) { return is_twelve() ? "the stand-in for 12" : "the stand-in for 13"; }

constexpr nvrtcResult refusal = NVRTC_ERROR_INTERNAL_ERROR;
nvrtcResult nvrtcCreateProgram(nvrtcProgram*, const char*, const char*, int, const char* const*, const char* const*) {
  return refusal;
}
nvrtcResult nvrtcDestroyProgram(nvrtcProgram*) { return refusal; }
nvrtcResult nvrtcCompileProgram(nvrtcProgram, int, const char* const*) { return refusal; }
nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram, size_t*) { return refusal; }
nvrtcResult nvrtcGetProgramLog(nvrtcProgram, char*) { return refusal; }
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram, size_t*) { return refusal; }
nvrtcResult nvrtcGetCUBIN(nvrtcProgram, char*) { return refusal; }
nvrtcResult nvrtcGetPTXSize(nvrtcProgram, size_t*) { return refusal; }
nvrtcResult nvrtcGetPTX(nvrtcProgram, char*) { return refusal; }
