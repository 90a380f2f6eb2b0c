#include "kernels/emit/loops.hpp"

#include <gtest/gtest.h>

#include "litmus/syntax/parser.hpp"

namespace dogcat {
namespace {

TEST(Loops, OnlyOneThatCannotEndByItselfIsAWait) {
  struct Row {
    std::string body;
    bool waits;
    const char* why;
  };
  for (const Row& row : {
           Row{"ld r0, x; and r0, r0, 1;", true, "arithmetic on what was just loaded carries nothing over"},
           Row{"add r1, r1, 1; ld r0, x;", true, "nothing depends on the count of tries"},
           Row{"red.add tries, 1; ld r0, x;", true, "nor on one in memory"},
           Row{"atom.add r0, x, 0;", true, "adding zero changes nothing"},
           Row{"atom.sub r0, x, 1; red.add x, 1;", true, "nor does putting back"},
           Row{"atom.cas r0, x, r1, 7; mov r1, r0;", true, "a value that is only copied comes from another thread"},
           Row{"add r1, r1, 1; div r0, r1, 1000000;", false, "a count in a register"},
           Row{"atom.add r1, x, 1; div r0, r1, 1000000;", false, "a count by an atomic"},
           Row{"ld r1, x; add r1, r1, 1; st x, r1; div r0, r1, 1000000;", false, "a count by a load and a store"},
       }) {
    const auto test = parse_test("PTX t {} P0@cta 0; L:; " + row.body + " beq r0, 0, L; exists (P0:r0 == 1)");
    const std::vector<Loop> loops = find_loops(test, 0);
    ASSERT_EQ(loops.size(), 1U) << row.why;
    EXPECT_EQ(loops.front().waits, row.waits) << row.why;
  }
}

}  // namespace
}  // namespace dogcat
