#include "analysis/grading/exposure.hpp"

#include <gmock/gmock.h>

#include <algorithm>

#include "litmus/catalog/selection.hpp"

namespace dogcat {
namespace {

TEST(Exposure, OnlyTestsThatCouldFailAreWorthARun) {
  struct Row {
    std::string fault;
    std::vector<std::string> tests;
    std::size_t struck;
    std::vector<std::size_t> likeliest;
    std::string why;
  };
  const std::string ordered = "classic/MP-acquire_release-gpu-two_blocks";
  for (const Row& row : std::vector<Row>{
           {"ld.acquire.gpu in global memory is .cta", {ordered}, 1, {0}, "the acquire no longer reaches the writer"},
           {"ld.acquire.gpu in global memory is .cta",
            {"classic/MP-acquire_release-gpu-one_block"},
            1,
            {},
            "in one block it still does"},
           {"ld.acquire.sys in global memory is .cta", {ordered}, 0, {}, "the test has no such load"},
           {"ld.relaxed.gpu in global memory is .cta",
            {"classic/MP-relaxed-gpu-two_blocks", "classic/MP-fence_acq_rel-gpu-two_blocks",
             "flags/spin-relaxed-none-plain-cached"},
            3,
            {2, 1},
            "a spin may hang though it claims nothing, and the relaxed test allows every outcome"},
           {"st.relaxed.gpu in global memory is weak",
            {"tearing/read-write-128-relaxed_v4-global-two_blocks"},
            1,
            {},
            "a claim beyond the model rests on no order"},
           {"atom.gpu in global memory is split", {"atomics/cas-race-32-global"}, 1, {0}, "two winners are forbidden"},
       }) {
    const auto fault = std::ranges::find(all_faults(), row.fault, describe);
    ASSERT_NE(fault, all_faults().end()) << row.fault;
    const Exposure exposure = find_exposures({&*fault, 1}, select_tests(row.tests), 4).front();
    EXPECT_EQ(exposure.struck, row.struck) << row.why;
    EXPECT_EQ(exposure.tests, row.likeliest) << row.why;
  }
}

TEST(Exposure, TheSuiteAsyncCouldFailUnderEveryAsynchronousFault) {
  std::vector<Fault> faults;
  std::ranges::copy_if(all_faults(), std::back_inserter(faults),
                       [](const Fault& fault) { return fault.is != nullptr; });
  const std::vector<Exposure> exposures = find_exposures(faults, select_tests(std::vector<std::string>{"async"}), 1);
  ASSERT_EQ(faults.size(), 13U);
  for (std::size_t index = 0; index < faults.size(); ++index)
    EXPECT_FALSE(exposures[index].tests.empty()) << describe(faults[index]);
}

// Those left out take a thread on the CPU, or have never shown on a GPU: docs/faults.md.
TEST(Exposure, CoreCouldFailUnderEveryFaultThatAGpuHasShown) {
  const std::vector<Exposure> exposures =
      find_exposures(all_faults(), select_tests(std::vector<std::string>{"core"}), 1);
  for (std::size_t index = 0; index < exposures.size(); ++index) {
    if (!exposures[index].tests.empty()) continue;
    EXPECT_THAT(
        describe(all_faults()[index]),
        ::testing::ContainsRegex("\\.sys .*is \\.gpu|sc\\.sys .*is acq_rel|atom.acquire\\.cta|atom.acq_rel\\.cta .*is "
                                 "release|(atom|red)\\.[a-z_]*\\.cta in global|fence\\.(acquire|release)\\.cta spelt|"
                                 "mbarrier\\.[a-z_.]*\\.cta is relaxed"));
  }
}

}  // namespace
}  // namespace dogcat
