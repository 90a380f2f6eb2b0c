#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>

#include "analysis/grading/judge.hpp"
#include "harness/backend.hpp"
#include "litmus/catalog/selection.hpp"
#include "litmus/support/error.hpp"
#include "litmus/syntax/parser.hpp"

namespace dogcat {
namespace {

Sample run(const dogcat::Test& test, std::uint64_t iterations, const StressSettings& stress = {}) {
  return make_cpu_backend()->prepare(test, {})->run({.stress = stress, .time = Seconds{600}, .iterations = iterations});
}

std::uint64_t sum(const Histogram& histogram) {
  return std::accumulate(histogram.begin(), histogram.end(), std::uint64_t{0},
                         [](std::uint64_t total, const auto& row) { return total + row.second; });
}

TEST(CpuBackend, OneThreadComputesWhatPtxSays) {
  struct Row {
    std::string init, code, result, why;
  };
  for (const Row& row : std::initializer_list<Row>{
           {"s8 x = -2; s32 P0:r0;", "ld.s8 r0, x;", "P0:r0 == -2", "a signed load extends its sign"},
           {"u32 x = 0x11223344;", "st.u8 [x+1], 0xff;", "x == 0x1122ff44", "a narrow store leaves its neighbours"},
           {"b64 x = 0;", "st.b64.align2 x, dog; ld.b64.align1 r0, x;", "P0:r0 == dog", "pieces keep their places"},
           {"b128 x = 0;", "st.v4.u32 x, {1, 2, 3, 4}; ld.v2.u64 {r0, r1}, x;",
            "P0:r0 == 0x200000001 && P0:r1 == 0x400000003", "vectors are little-endian"},
           {"b128 x = cat;", "atom.cas.b128 r0, x, cat, dog;", "P0:r0 == cat && x == dog", "a wide swap that matches"},
           {"b128 x = cat;", "atom.cas.b128 r0, x, dog, 0;", "P0:r0 == cat && x == cat", "and one that does not"},
           {"u64 x = 0xffffffff;", "red.add.u64 x, 1;", "x == 0x100000000", "the carry crosses the halves"},
           {"f32 x = 1e-45;", "red.add.f32 x, 0;", "x == 0.0", "a global float atomic flushes subnormals"},
           {"shared f32 x = 1e-45;", "red.add.f32 x, 0;", "x == 1e-45", "a shared one does not"},
           {"f64 x = -0.0;", "red.add.f64 x, 0;", "x == 0.0", "adding zero clears the sign"},
           {"f32 x = 0;", "atom.exch.f32 r0, x, 1e-45;", "x == 1e-45", "an exchange moves bits"},
           {"x = 0;", "L:; red.add x, 1; add r0, r0, 1; blt r0, 1000, L;", "x == 1000", "a long loop is no hang"},
       }) {
    const auto test = parse_test("PTX t {" + row.init + "} P0@cta 0;" + row.code + " forall (" + row.result + ")");
    const Sample sample = run(test, 5);
    ASSERT_EQ(sample.histogram.size(), 1U) << row.why;
    const Outcome& outcome = sample.histogram.begin()->first;
    EXPECT_EQ(outcome.timed_out, 0U) << row.why;
    EXPECT_TRUE(evaluate(test.condition, test, observables(test), outcome, {})) << row.why;
  }
}

TEST(CpuBackend, CountsAreExactUnderEverySetting) {
  const auto test = parse_test("PTX t {} P0@cta 0 | P1@cta 1; red.add x, 1 | red.add x, 2; forall (x == 3)");
  for (const std::uint64_t iterations : {1, 255, 257, 10'001}) {
    EXPECT_THAT(run(test, iterations).histogram, testing::ElementsAre(testing::Pair(Outcome{{3}}, iterations)));
  }
  for (const Knob& knob : make_cpu_backend()->prepare(test, {})->knobs()) {
    for (const std::int64_t value : {knob.values.back(), std::int64_t{-1}, std::int64_t{1} << 60}) {
      const Sample sample = run(test, 300, {{knob.name, value}});
      EXPECT_EQ(sample.iterations, 300U) << knob.name << '=' << value;
      EXPECT_EQ(sum(sample.histogram), 300U) << knob.name << '=' << value;
    }
  }
}

TEST(CpuBackend, WaitsEndWhenTheyCanAndTimeOutWhenTheyCannot) {
  struct Row {
    std::string threads;
    Outcome only;
    std::string why;
  };
  for (const Row& row : std::initializer_list<Row>{
           {R"(P0@cta 0 | P1@cta 1 | P2@cta 2 | P3@cta 3;
               L: | L: | L: | st.release.gpu c, 1;
               ld.acquire.gpu r0, a | ld.acquire.gpu r0, b | ld.acquire.gpu r0, c | ;
               beq r0, 0, L | beq r0, 0, L | beq r0, 0, L | ;
               | st.release.gpu a, 1 | st.release.gpu b, 1 | ;)",
            {{1}},
            "a chain of more threads than there may be cores"},
           {R"(P0@cta 0 | P1@cta 0; bar.cta.sync 0 | st x, 1; ld r0, x | bar.cta.arrive 0;)",
            {{1}},
            "a barrier orders the store before the load"},
           {R"(P0@cta 0 | P1@cta 1; bar.cta.sync 0 | ; mov r0, 1 | ;)", {{1}}, "a lone thread passes its barrier"},
           {R"(P0@cta 0 | P1@cta 1; L: | st y, 1; ld.relaxed.gpu r0, x | ; beq r0, 0, L | ;)",
            {{0}, 0b01},
            "nobody sets the flag"},
           {R"(P0@cta 0 | P1@cta 0; bar.cta.sync 0 | bar.cta.sync 1; bar.cta.sync 1 | bar.cta.sync 0; mov r0, 1 | ;)",
            {{0}, 0b11},
            "barriers in opposite orders deadlock"},
       }) {
    const Sample sample = run(parse_test("PTX t {}" + row.threads + " exists (P0:r0 == 1)"), 2000);
    EXPECT_THAT(sample.histogram, testing::ElementsAre(testing::Pair(row.only, 2000))) << row.why;
  }
}

TEST(CpuBackend, RefusesWhatItCannotExpressAndSaysWhy) {
  struct Row {
    std::string init, code, reason;
  };
  for (const Row& row : std::initializer_list<Row>{
           {"x = 0;", "ld.global.nc r0, x;", "non-coherent"},
           {"x = 0; t @ texture aliases x;", "tld.weak r0, t;", "texture"},
           {"x = 0; y @ generic aliases x;", "ld r0, y;", "second address"},
           {"u64 x = 0;", "ld.u32 r0, [x+2];", "misaligned"},
           {"x = 0; @about compiler;", "ld r0, x;", "compiler"},
           {"x = 0;", "bar.cta.sync 0, 1, 1; ld r0, x;", "quorum"},
           {"x = 0;", "ld r0, x; bar.cta.sync 0, r0;", "run time"},
       }) {
    const auto test = parse_test("PTX t {" + row.init + "} P0@cta 0;" + row.code + " exists (P0:r0 == 0)");
    EXPECT_THAT([&] { run(test, 1); }, testing::ThrowsMessage<Unsupported>(testing::HasSubstr(row.reason)));
  }
}

TEST(CpuBackend, ShowsNothingThatTheModelForbids) {
  std::size_t ran = 0;
  for (const auto& test : select_tests(std::vector<std::string>{"core"})) {
    try {
      const Sample sample = run(test, 1000);
      const Judge judge{test};
      for (const auto& [outcome, count] : sample.histogram) {
        EXPECT_NE(judge.grade(outcome).verdict, Verdict::forbidden) << test.name;
      }
      ++ran;
    } catch (const Unsupported& refusal) {
      EXPECT_STRNE(refusal.what(), "") << test.name;
    }
  }
  EXPECT_GE(ran, 40U);
}

}  // namespace
}  // namespace dogcat
