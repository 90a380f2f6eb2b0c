#include "kernels/toolchain/compiler.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <future>
#include <random>

#include "kernels/toolchain/compiler_processes.hpp"
#include "kernels/toolchain/disassembler.hpp"
#include "kernels/toolchain/joined_cubin.hpp"
#include "kernels/toolchain/machine_code.hpp"
#include "kernels/toolchain/nvrtc.hpp"
#include "kernels/toolchain/outline.hpp"
#include "kernels/toolchain/process.hpp"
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
    return run_nvrtc(nvrtc_installation(), "#include \"value.h\"\n" + kernel,
                     std::vector{EmbeddedFile{"value.h", header}}, options);
  };
  const std::string here = machine_code_of(with_value("4717").cubin);
  const CompilerProcesses processes{2};
  ASSERT_TRUE(CompilerProcesses::compile(nvrtc_installation().library, "", {}, options));
  std::vector<std::future<CompiledKernel>> kernels(5);
  for (std::size_t index = 0; index < kernels.size(); ++index)
    kernels[index] = std::async(std::launch::async, with_value, std::to_string(4717 + index));
  EXPECT_EQ(machine_code_of(kernels[0].get().cubin), here);
  for (std::size_t index = 1; index < kernels.size(); ++index)
    EXPECT_THAT(kernels[index].get().ptx, HasSubstr(std::to_string(4717 + index)));
  EXPECT_THAT([&] { with_value("nothing"); }, ThrowsMessage<RunError>(HasSubstr("identifier \"nothing\"")));
}

std::string kernel_that_runs(const std::string& load, const std::string& fence) {
  return R"(extern "C" __global__ void litmus(unsigned* p) {
  unsigned r;
  asm volatile(")" +
         load + R"( %0, [%1];" : "=r"(r) : "l"(p) : "memory");
  asm volatile(")" +
         fence + R"(;" ::: "memory");
  if (r != 0) p[r] = 1;
})";
}

TEST(Outline, LeavesOutTheMnemonicsOfAccessesAndFencesAndNothingElse) {
  const Outline relaxed{kernel_that_runs("ld.relaxed.gpu.u32", "fence.sc.gpu")};
  const Outline acquire{kernel_that_runs("ld.acquire.cta.u32", "fence.acq_rel.sys")};
  EXPECT_EQ(relaxed.text(), acquire.text());
  EXPECT_EQ(acquire.fill(relaxed.marked_source()), kernel_that_runs("ld.acquire.cta.u32", "fence.acq_rel.sys"));
  EXPECT_NE(relaxed.text(), Outline{kernel_that_runs("ld.relaxed.gpu.u32", "pmevent 0")}.text());
  EXPECT_FALSE(Outline{R"(first.x = 1; asm volatile("bar.sync 0;"); st.y = 2;)"}.has_blanks());
}

// The first of an outline goes through the C++ compiler, and the others only through the assembler.
TEST_F(Compiler, KernelsOfOneOutlineAreWhatEachWouldBeAlone) {
  const std::vector<std::string> options{"--gpu-architecture=sm_90", "--generate-line-info"};
  // No earlier run may have cached them.
  const std::string unique = "// " + std::to_string(std::random_device{}()) + "\n";
  for (const auto& [load, fence] : {std::pair{"ld.relaxed.gpu.u32", "fence.sc.gpu"},
                                    {"ld.acquire.sys.u32", "fence.acq_rel.cta"},
                                    {"ld.weak.u32", "fence.sc.sys"}}) {
    const std::string source = unique + kernel_that_runs(load, fence);
    const CompiledKernel compiled = compile_kernel({.source = source});
    EXPECT_EQ(machine_code_of(compiled.cubin),
              machine_code_of(run_nvrtc(nvrtc_installation(), source, {}, options).cubin))
        << load;
    EXPECT_THAT(compiled.ptx, HasSubstr("\t" + std::string{fence} + ";"));
  }
  EXPECT_THAT(
      [&] {
        static_cast<void>(compile_kernel({.source = unique + kernel_that_runs("ld.release.gpu.u32", "fence.sc.gpu")}));
      },
      ThrowsMessage<RunError>(HasSubstr("does not compile")));
}

TEST_F(Compiler, KernelsDisassembledTogetherReadAsTheyDoAlone) {
  skip_without({"disassembler"});
  if (IsSkipped()) return;
  const std::string first = compile_kernel({.source = "#define VALUE 4713\n" + kernel}).cubin;
  const std::string second = compile_kernel({.source = kernel_that_runs("ld.acquire.gpu.u32", "fence.sc.gpu")}).cubin;
  ASSERT_EQ(joining_kind(first), joining_kind(second));
  EXPECT_NE(joining_kind(first),
            joining_kind(compile_kernel({.source = "#define VALUE 4713\n" + kernel, .arch = 80}).cubin));
  EXPECT_EQ(joining_kind(first.substr(0, first.size() / 2)), "");

  const auto listing = [](const std::string& cubin) {
    return run_program({disassembler_path(), "-c", "-gi", "-ndf", "/proc/self/fd/0"}, cubin).out;
  };
  // The columns of a heading depend on the length of its name.
  const auto code = [](std::string text) {
    std::erase_if(text, [](char letter) { return letter == ' ' || letter == '\n'; });
    return text.substr(0, text.find("//---------------------SYMBOLS"));
  };
  const std::string joined = listing(join_cubins(std::vector<std::string_view>{first, second}));
  const std::vector<std::string> pieces = split_listing(joined, 2);
  ASSERT_EQ(pieces.size(), 2U);
  EXPECT_EQ(code(pieces[1]), code(listing(second)));
  EXPECT_THAT(pieces[0], HasSubstr("\nstore:"));
  EXPECT_TRUE(split_listing(joined, 3).empty()) << "a kernel is missing";
}

TEST_F(Compiler, AnIndirectBranchKeepsItsTargetsInABatch) {
  skip_without({"disassembler"});
  if (IsSkipped()) return;
  std::string source = "extern \"C\" __global__ void jump(unsigned* p) { asm volatile(\"{ targets: .branchtargets ";
  source += "A, B, C, D, E, F; brx.idx %1, targets;";
  for (const char label : std::string{"ABCDEF"})
    source += fmt::format(" {}: st.volatile.u32 [%0+{}], %1; pmevent {}; bra END;", label, 4 * label, label - 'A');
  source += " END: }\" :: \"l\"(p), \"r\"(*p)); }";
  const std::string jumps = compile_kernel({.source = source}).cubin;
  const std::string plain = compile_kernel({.source = "#define VALUE 4719\n" + kernel}).cubin;
  disassemble_ahead(std::vector<std::string_view>{plain, jumps});
  EXPECT_THAT(disassemble(jumps), HasSubstr("BRANCH_TARGETS"));
}

TEST_F(Compiler, AnErrorPointsAtTheUsersLine) {
  EXPECT_THAT([&] { static_cast<void>(compile_kernel({.source = "#line 12 \"mine.litmus\"\n" + kernel})); },
              ThrowsMessage<RunError>(HasSubstr("mine.litmus(12): error: identifier \"VALUE\"")));
}

}  // namespace
}  // namespace dogcat
