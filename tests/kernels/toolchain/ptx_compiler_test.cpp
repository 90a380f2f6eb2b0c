#include "kernels/toolchain/ptx_compiler.hpp"

#include <gmock/gmock.h>

#include "kernels/toolchain/process.hpp"
#include "needs_tool.hpp"

namespace dogcat {
namespace {

class PtxCompiler : public ::testing::Test {
  void SetUp() override { skip_without({"compiler"}); }
};

TEST_F(PtxCompiler, AnOverlayStandsInForAHeaderAndKeepsItsName) {
  const TemporaryFolder folder;
  const auto setter = [](const std::string& value) {
    return "__device__ void set(int* to) { *to = " + value + "; }\n";
  };
  const std::string header = folder.write("inner/set.cuh", setter("4711"));
  const std::string file =
      folder.write("outer.cu", "#include \"inner/set.cuh\"\n__global__ void k(int* to) { set(to); }\n");
  const std::string source = "#include \"" + file + "\"\n";
  EXPECT_THAT(compile_to_ptx(source, folder.path(), {.arch = "90", .overlay = {{header, setter("4712")}}}).ptx,
              testing::AllOf(testing::HasSubstr("4712"), testing::HasSubstr('"' + header + '"')));
  EXPECT_THAT(compile_to_ptx(source, folder.path(), {.arch = "90"}).ptx, testing::HasSubstr("4711"));
}

}  // namespace
}  // namespace dogcat
