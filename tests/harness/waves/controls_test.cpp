#include "analysis/grading/controls.hpp"

#include <gmock/gmock.h>

#include "kernels/frontend/frontend.hpp"
#include "kernels/rewrite/wave_program.hpp"
#include "kernels/toolchain/assembler.hpp"
#include "litmus/catalog/selection.hpp"
#include "litmus/mutate/compiled_twins.hpp"
#include "litmus/support/error.hpp"
#include "litmus/syntax/parser.hpp"
#include "litmus/workload/compiled_workload.hpp"
#include "needs_tool.hpp"

namespace dogcat {
namespace {

TEST(AsynchronousControls, LackTheStepThatTheTestIsAbout) {
  const std::vector<std::pair<std::string, std::string>> rows{
      {"arrive-remote", "at .cta scope"},         {"copy-barrier", "wait for its copies"},
      {"bulk-store", "without P0's proxy fence"}, {"bulk-refill", "without P0's proxy fence"},
      {"bulk-reuse", "wait for its copies"},      {"cluster-relaxed", "arrival at the cluster's barrier relaxed"},
      {"shuffle", "without the warp barriers"},   {"dependent-launch-after", "without P1's griddepcontrol.wait"}};
  for (const auto& [name, change] : rows) {
    const dogcat::Test test = select_tests(std::array{"async/" + name + "-fixed"}).front();
    const std::vector<JudgedControl> controls = choose_controls(test, Judge{test}, Scopes::matter);
    ASSERT_FALSE(controls.empty()) << name;
    EXPECT_THAT(controls.front().control.change, testing::HasSubstr(change)) << name;
  }
}

TEST(AsynchronousControls, StartADependentGridBeforeTheStoreThatItWouldSeldomOvertake) {
  const auto built_in = [](const std::string& name) {
    return select_tests(std::array{"async/dependent-launch-" + name}).front();
  };
  const dogcat::Test test = built_in("before-fixed");
  EXPECT_EQ(choose_controls(test, Judge{test}, Scopes::matter).back().control.test.threads,
            built_in("after-broken").threads);
}

class AsynchronousTwins : public testing::Test {
  void SetUp() override { skip_without({"compiler"}); }
};

TEST_F(AsynchronousTwins, LackABarrierUnlessThreadsAlsoMeetAtAnMbarrier) {
  const auto lacks_a_barrier = [](const std::string& instruction) {
    const std::string text = "PTX t { u32 x; } prelude { __global__ void k(unsigned* x) {\nasm volatile(\"" +
                             instruction + "\" :: \"r\"(*x));\n__syncthreads();\n} } launch k<<<1, 2>>>(x)";
    return std::ranges::any_of(
        compiled_twins(with_workload(parse_test(text, "t.litmus"), {.needs_no_host_compiler = true})),
        [](const CompiledTwin& twin) { return twin.change.ends_with("at t.litmus:3"); });
  };
  EXPECT_TRUE(lacks_a_barrier("cp.async.wait_all;"));
  EXPECT_FALSE(lacks_a_barrier("mbarrier.init.shared.b64 [%0], 1;"));
}

TEST_F(AsynchronousTwins, OfCompiledCodeAreLegalPtx) {
  const dogcat::Test test = with_workload(parse_test(R"(PTX t { u32 x; } prelude {
    __global__ void k(unsigned* x) {
      asm volatile("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];" :: "r"(*x));
      asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%0], 0; }" :: "r"(*x));
      asm volatile("barrier.cluster.arrive.aligned;");
      asm volatile("cp.async.wait_group 1;");
    } }
    launch k<<<1, 1>>>(x))",
                                                     "t.litmus"),
                                          {.needs_no_host_compiler = true});
  std::vector<std::string> changes;
  for (CompiledTwin& twin : compiled_twins(test)) {
    changes.push_back(twin.change);
    EXPECT_NE(twin.code.ptx, test.code->ptx) << twin.change;
    try {
      static_cast<void>(
          assemble(rewrite_for_waves(with_code(test, std::move(twin.code))).plan.kernels.front().ptx, 90));
    } catch (const Unsupported& refusal) {
      EXPECT_THAT(refusal.what(), testing::HasSubstr("requires PTX ISA")) << twin.change;
    }
  }
  EXPECT_THAT(changes,
              testing::ElementsAre("without the wait at t.litmus:6", "with the release at t.litmus:3 at block scope",
                                   "with the release at t.litmus:5 relaxed", "with the acquire at t.litmus:4 relaxed",
                                   "with the release at t.litmus:3 relaxed"));
}

}  // namespace
}  // namespace dogcat
