#include "kernels/toolchain/compiler.hpp"

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <future>

#include "kernels/toolchain/compiler_processes.hpp"
#include "kernels/toolchain/machine_code.hpp"
#include "kernels/toolchain/nvrtc.hpp"
#include "litmus/support/error.hpp"
#include "needs_tool.hpp"

namespace dogcat {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;
using ::testing::ThrowsMessage;

class Compiler : public ::testing::Test {
 protected:
  void SetUp() override { skip_without({"compiler"}); }
  const std::string kernel = "extern \"C\" __global__ void store(int* to) { *to = VALUE; }\n";
};

TEST_F(Compiler, TheCacheKeepsSourcesOptionsAndArchitecturesApart) {
  for (const char* pass : {"cold, unless an earlier run filled the cache", "warm"}) {
    SCOPED_TRACE(pass);
    EXPECT_THAT(compile_kernel({.source = kernel, .defines = {"VALUE=4711"}}).cubin, StartsWith("\177ELF"));
    EXPECT_THAT(compile_kernel({.source = kernel, .defines = {"VALUE=4712"}}).ptx, HasSubstr("4712"));
    EXPECT_THAT(compile_kernel({.source = kernel, .arch = 80, .defines = {"VALUE=4712"}}).ptx, HasSubstr("sm_80"));
    EXPECT_THAT(compile_kernel({.source = "#define VALUE 4713\n" + kernel}).ptx, HasSubstr("4713"));
    EXPECT_THAT(compile_kernel({.source = "#define VALUE 4714\n" + kernel}).ptx, HasSubstr("4714"));
  }
}

TEST_F(Compiler, AnEditToAUsersHeaderIsNeverHiddenByTheCache) {
  const std::string name = "dogcat-" + std::to_string(getpid()) + ".h";
  for (const std::string value : {"4715", "4716"}) {
    std::ofstream{::testing::TempDir() + name} << "#define VALUE " << value << '\n';
    const CompileRequest request{.source = "#include \"" + name + "\"\n" + kernel,
                                 .include_dirs = {::testing::TempDir()}};
    EXPECT_THAT(compile_kernel(request).ptx, HasSubstr(value));
  }
  std::filesystem::remove(::testing::TempDir() + name);
}

TEST_F(Compiler, MachineCodeFollowsTheInstructionsAndNotTheirLines) {
  const auto code = [&](const std::string& start) {
    return machine_code_of(compile_kernel({.source = start + kernel}).cubin);
  };
  EXPECT_EQ(code("#define VALUE 4713\n"), code("#define VALUE 4713\n\n\n"));
  EXPECT_NE(code("#define VALUE 4713\n"), code("#define VALUE 4714\n"));
  EXPECT_EQ(machine_code_of("\177ELF cut short"), "");
}

TEST_F(Compiler, OtherProcessesGiveTheSameKernelsAndErrors) {
  const std::vector<std::string> options{"--gpu-architecture=sm_80"};
  const auto with_value = [&](const std::string& value) {
    const std::string header = "#define VALUE " + value;
    return run_nvrtc("#include \"value.h\"\n" + kernel, std::vector{EmbeddedFile{"value.h", header}}, options);
  };
  const std::string here = machine_code_of(with_value("4717").cubin);
  const CompilerProcesses processes{2};
  ASSERT_TRUE(CompilerProcesses::compile("", {}, options));
  std::vector<std::future<CompiledKernel>> kernels(5);
  for (std::size_t index = 0; index < kernels.size(); ++index)
    kernels[index] = std::async(std::launch::async, with_value, std::to_string(4717 + index));
  EXPECT_EQ(machine_code_of(kernels[0].get().cubin), here);
  for (std::size_t index = 1; index < kernels.size(); ++index)
    EXPECT_THAT(kernels[index].get().ptx, HasSubstr(std::to_string(4717 + index)));
  EXPECT_THAT([&] { with_value("nothing"); }, ThrowsMessage<RunError>(HasSubstr("identifier \"nothing\"")));
}

TEST_F(Compiler, AnErrorPointsAtTheUsersLine) {
  EXPECT_THAT([&] { static_cast<void>(compile_kernel({.source = "#line 12 \"mine.litmus\"\n" + kernel})); },
              ThrowsMessage<RunError>(HasSubstr("mine.litmus(12): error: identifier \"VALUE\"")));
}

}  // namespace
}  // namespace dogcat
