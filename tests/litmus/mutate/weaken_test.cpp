#include "litmus/mutate/weaken.hpp"

#include <gmock/gmock.h>

#include "litmus/syntax/parser.hpp"
#include "litmus/syntax/printer.hpp"

namespace dogcat {
namespace {

dogcat::Test with_code(const std::string& rows, const std::string& placement = "P0@cta 0,gpu 0") {
  return parse_test("PTX t\n{ x=0; }\n" + placement + ";\n" + rows + ";\nexists (x == 1)");
}

TEST(Weaken, TakesOneStepAtATime) {
  struct Row {
    std::string code;
    std::vector<std::string> weaker;
    std::string why;
  };
  for (const Row& row : std::vector<Row>{
           {"st.weak x, 1", {}, "nothing is weaker than weak"},
           {"st.relaxed.cta x, 1", {"st.weak x, 1"}, "no scope is narrower than a block"},
           {"st.volatile x, 1", {"st.weak x, 1"}, "volatile has no scope to narrow"},
           {"st.release.sys x, 1", {"st.relaxed.sys x, 1", "st.release.gpu x, 1"}, "order or scope, never both"},
           {"ld.acquire.gpu r0, x", {"ld.relaxed.gpu r0, x", "ld.acquire.cta r0, x"}, "the test has no clusters"},
           {"atom.acq_rel.cta.add r0, x, 1",
            {"atom.acquire.cta.add r0, x, 1", "atom.release.cta.add r0, x, 1"},
            "either half can go"},
           {"atom.relaxed.cta.add r0, x, 1", {}, "an atomic cannot be weak"},
           {"fence.sc.gpu", {"fence.acq_rel.gpu", "fence.sc.cta"}, "an sc fence is not dropped in one step"},
           {"fence.acq_rel.cta; st.weak x, 1", {"st.weak x, 1"}, "the weakest fence is dropped"},
           {"fence.proxy.alias; st.weak x, 1", {"st.weak x, 1"}, "so is a proxy fence"},
       }) {
    std::vector<std::string> expected;
    expected.reserve(row.weaker.size());
    for (const std::string& code : row.weaker) expected.push_back(print_test(with_code(code)));
    std::vector<std::string> found;
    for (const Weakening& each : one_step_weakenings(with_code(row.code))) found.push_back(print_test(each.test));
    EXPECT_EQ(found, expected) << row.why;
  }
}

TEST(Weaken, NarrowsToTheClusterIfThereIsOne) {
  auto test = with_code("fence.acq_rel.gpu");
  test.threads[0].placement.cluster = 0;
  EXPECT_EQ(one_step_weakenings(test).back().change, "with P0's fence at .cluster scope");
}

TEST(Weaken, DropsABarrierFromAllItsThreads) {
  const auto weaker =
      one_step_weakenings(with_code("bar.cta.sync 1 | bar.cta.sync 1", "P0@cta 0,gpu 0 | P1@cta 0,gpu 0"));
  ASSERT_EQ(weaker.size(), 1);
  EXPECT_EQ(weaker[0].change, "without barrier 1");
  for (const Thread& thread : weaker[0].test.threads) EXPECT_THAT(thread.code, ::testing::IsEmpty());
}

TEST(Weaken, TellsLikeInstructionsApart) {
  const auto weaker = one_step_weakenings(with_code("ld.relaxed.cta r0, x; ld.relaxed.cta r1, x"));
  ASSERT_EQ(weaker.size(), 2);
  EXPECT_EQ(weaker[1].change, "with P0's load of x (2 of 2) weak");
}

}  // namespace
}  // namespace dogcat
