#include "kernels/toolchain/search.hpp"

#include <gmock/gmock.h>

#include <fstream>

namespace dogcat {
namespace {

namespace fs = std::filesystem;

struct Installation {
  const char* name;
  const char* library;
  const char* libcudacxx;
  const char* runtime_headers;
};

void touch(const fs::path& file) {
  fs::create_directories(file.parent_path());
  std::ofstream{file} << '\n';
}

TEST(ToolchainSearch, FindsNvrtcAndItsHeadersInEachKindOfInstallation) {
  const fs::path prefix = ::testing::TempDir() + "dogcat-search-" + std::to_string(getpid());
  const std::string before = environment_variable("CUDA_PATH").value_or("");
  setenv("CUDA_PATH", prefix.c_str(), 1);
  for (const Installation& installation : std::vector<Installation>{
           {"toolkit 12", "lib64/libnvrtc.so.12", "include", "include"},
           {"toolkit 13", "lib64/libnvrtc.so.13", "include/cccl", "include"},
           {"conda", "lib/libnvrtc.so.12", "targets/sbsa-linux/include", "targets/sbsa-linux/include"},
           {"wheels 12", "lib/python3.9/site-packages/nvidia/cuda_nvrtc/lib/libnvrtc.so.12",
            "lib/python3.9/site-packages/nvidia/cuda_cccl/include",
            "lib/python3.9/site-packages/nvidia/cuda_runtime/include"},
           {"wheels 13", "lib/python3.12/site-packages/nvidia/cu13/lib/libnvrtc.so.13",
            "lib/python3.12/site-packages/nvidia/cu13/include/cccl",
            "lib/python3.12/site-packages/nvidia/cu13/include"}}) {
    SCOPED_TRACE(installation.name);
    touch(prefix / installation.library);
    touch(prefix / installation.libcudacxx / "cuda/atomic");
    touch(prefix / installation.runtime_headers / "cuda_runtime.h");
    EXPECT_THAT(nvrtc_candidates(), ::testing::Contains(prefix / installation.library));
    const Paths includes = cuda_include_dirs(prefix / installation.library);
    EXPECT_EQ(includes.at(0), prefix / installation.libcudacxx);
    EXPECT_EQ(includes.back(), prefix / installation.runtime_headers);
    fs::remove_all(prefix);
  }
  setenv("CUDA_PATH", before.c_str(), 1);
}

}  // namespace
}  // namespace dogcat
