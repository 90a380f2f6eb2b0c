#include "kernels/frontend/engine_choice.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "kernels/frontend/frontend.hpp"
#include "litmus/syntax/parser.hpp"
#include "needs_tool.hpp"

namespace dogcat {
namespace {

class EngineChoice : public testing::Test {
  void SetUp() override { skip_without({"compiler"}); }
};

TEST_F(EngineChoice, LanesThatMayPassValuesThroughMemoryGetAWarpThatCanComeApart) {
  struct Row {
    const char* place;
    const char* code;
    bool on_table_engine;
  };
  for (const Row& row : {Row{"cta 0,lanes 2", "x[copy] = x[1 - copy] + 1;", false},
                         Row{"cta 0,lanes 2", "x[copy] = 1;", true}, Row{"cta 0", "x[0] = x[1] + 1;", true}}) {
    const std::string text =
        fmt::format("PTX t {{ u32 x[2]; }}\nP0@{} {{ {} }}\nexists (x[0] == 1)", row.place, row.code);
    const dogcat::Test test = with_workload(parse_test(text, "t.litmus"), {.needs_no_host_compiler = true});
    EXPECT_EQ(suits_table_engine(test), row.on_table_engine) << text;
  }
}

}  // namespace
}  // namespace dogcat
