#include "kernels/toolchain/requirements.hpp"

#include <gmock/gmock.h>

#include "litmus/support/error.hpp"
#include "litmus/syntax/parser.hpp"

namespace dogcat {
namespace {

std::string refusal(const std::string& instruction, int arch, CudaVersion compiler) {
  try {
    require_assembles(parse_test("PTX one { P0:r0 = 0; } P0@cta 0; " + instruction + "; exists (P0:r0 == 0)"), arch,
                      compiler);
    return "";
  } catch (const Unsupported& reason) {
    return reason.what();
  }
}

TEST(Requirements, AnInstructionNeedsTheCompilerThatIntroducedIt) {
  const std::vector<std::pair<const char*, int>> rows{
      {"red.add.v2.f32 x, {1.0, 1.0}", 1}, {"ld.mmio.relaxed.sys r0, x", 2},  {"ld.volatile.b128 r1, x", 3},
      {"atom.exch.b128 r1, x, dog", 3},    {"st.relaxed.sys.b128 x, dog", 4}, {"fence.acquire.gpu", 8}};
  for (const auto& [instruction, minor] : rows) {
    EXPECT_THAT(refusal(instruction, 90, {12, minor - 1}), ::testing::HasSubstr("NVRTC 12." + std::to_string(minor)));
    EXPECT_EQ(refusal(instruction, 90, {12, minor}), "");
    EXPECT_EQ(refusal(instruction, 90, {13, 0}), "");
  }
  EXPECT_EQ(refusal("ld.volatile.v4.u32 r1, x", 75, {12, 0}), "") << "a vector is no .b128";
}

TEST(Requirements, WhatPtxasRefusesIsSkippedWithTheReason) {
  const std::vector<std::pair<const char*, const char*>> rows{{"ld.mmio.relaxed.sys.v2.u32 r1, x", "no .mmio vector"},
                                                              {"ld.shared.L1::no_allocate r0, x", "shared memory"},
                                                              {"ld.global.nc.lu r0, x", "neither .lu"},
                                                              {"st.L2::evict_first x, 1", "256-bit"},
                                                              {"ld.L2::256B r0, x", "sm_80"}};
  for (const auto& [instruction, words] : rows)
    EXPECT_THAT(refusal(instruction, 75, {13, 0}), ::testing::HasSubstr(words));
  EXPECT_EQ(refusal("ld.L2::256B r0, x", 80, {13, 0}), "");
  for (const char* instruction : {"ld.L2::64B r0, x", "ld.volatile.L2::128B r0, x"}) {
    EXPECT_THAT(refusal(instruction, 70, {12, 9}), ::testing::HasSubstr("sm_75"));
    EXPECT_EQ(refusal(instruction, 75, {12, 9}), "");
  }
}

}  // namespace
}  // namespace dogcat
