// These go straight to the back ends, since the checker would spend its whole budget on such long loops.
#include <gtest/gtest.h>

#include "harness/backend.hpp"
#include "litmus/support/error.hpp"
#include "litmus/syntax/parser.hpp"

namespace dogcat {
namespace {

void expect_timeouts(Backend& backend, const std::string& threads, bool hangs, const char* why) {
  const auto test = parse_test("PTX t { u32 flag = 0; u32 P0:r0 = 0; }" + threads + " forall (P0:r0 == 1)");
  const std::unique_ptr<Executable> executable = backend.prepare(test, [](const Outcome&) { return false; });
  const Launch launch{.iterations = 1};
  const Sample sample = executable->run(launch);
  ASSERT_EQ(sample.iterations, 1U) << why;
  EXPECT_NE(sample.histogram.begin()->first.timed_out, 0U) << why;
  EXPECT_EQ(executable->confirm_hang(launch).has_value(), hangs) << why;
}

void expect_only_waits_to_hang(Backend& backend) {
  const auto awaited = [](const std::string& step, const std::string& count) {
    return "P0@cta 0 | P1@cta 1; W: | L:; ld.relaxed.gpu r0, flag | " + step + "; beq r0, 0, W | add r2, r2, 1;" +
           " | blt " + count + ", L; | st.relaxed.gpu flag, 1;";
  };
  struct Row {
    std::string threads;
    const char* why;
    bool hangs = false;
  };
  for (const Row& row : {
           Row{awaited("ld.relaxed.gpu r1, x", "r2, 30000"), "a partner that counts for longer than a spin waits"},
           Row{awaited("ld.relaxed.gpu r1, x", "r2, 2000000000"), "or than the longest wait"},
           Row{awaited("atom.relaxed.gpu.add r1, x, 1", "r1, 2000000000"), "a count in memory"},
           Row{"P0@cta 0; L:; add r1, r1, 1; blt r1, 2000000000, L; mov r0, 1;", "a count that a compiler can skip"},
           Row{"P0@cta 0 | P1@cta 0; L: | L:; bar.sync 0 | bar.sync 0; add r1, r1, 1 | add r1, r1, 1;"
               "blt r1, 2000000000, L | blt r1, 2000000000, L; mov r0, 1 | ;",
               "a long loop around a barrier"},
           Row{"P0@cta 0; W:; add r1, r1, 1; ld.relaxed.gpu r0, flag; and r0, r0, 1; beq r0, 0, W;",
               "a count of tries is no progress", true},
           Row{"P0@cta 0; W:; atom.sub r1, s, 1; bgt r1, 0, GOT; red.add s, 1; goto W; GOT:;",
               "nor is taking from an empty semaphore, and putting back", true},
       }) {
    expect_timeouts(backend, row.threads, row.hangs, row.why);
  }
}

TEST(LongLoops, HangOnlyIfTheyWaitOnTheCpu) { expect_only_waits_to_hang(*make_cpu_backend()); }

TEST(LongLoops, HangOnlyIfTheyWaitOnAGpu) {
  std::unique_ptr<Backend> gpu;
  try {
    gpu = make_gpu_backend(0, {});
  } catch (const RunError& error) {
    GTEST_SKIP() << "needs a GPU: " << error.what();
  }
  expect_only_waits_to_hang(*gpu);
  expect_timeouts(*gpu, R"(
      P0@cta 0 { if (dogcat::spin_until([&] { return *(volatile unsigned*)&flag != 0; })) r0 = 1; }
      P1@cta 1 { for (int i = 0; i < 50; ++i) __nanosleep(1000000); *(volatile unsigned*)&flag = 1; })",
                  false, "a body that sleeps");
}

}  // namespace
}  // namespace dogcat
