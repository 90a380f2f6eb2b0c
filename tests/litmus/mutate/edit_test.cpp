#include "litmus/mutate/edit.hpp"

#include <gtest/gtest.h>

#include "litmus/syntax/parser.hpp"
#include "litmus/syntax/printer.hpp"

namespace dogcat {
namespace {

dogcat::Test one_thread(const std::string& rows) {
  return parse_test("PTX t\n{ u32 x; u32 y; u64 z; }\nP0@cta 0;\n" + rows + ";\nexists (x == 1)");
}

std::string code_text(const dogcat::Test& test) {
  std::string text;
  for (const Instruction& each : test.threads[0].code) text += print_instruction(test, 0, each) + "; ";
  return text;
}

TEST(Edit, SitesCountInTheCodeBeforeAnyEdit) {
  const Instruction fence{.opcode = Opcode::fence, .order = Order::sc, .scope = Scope::gpu};
  struct Row {
    std::string code;
    std::vector<Edit> edits;
    std::string expected;
    std::string why;
  };
  for (const Row& row : std::vector<Row>{
           {"fence.sc.cta; st.release.gpu x, 1",
            {{{0, 0}, Drop{}}, {{0, 1}, ChangeScope{Scope::cta}}},
            "st.release.cta x, 1",
            "a drop moves no later site"},
           {"st.weak x, 1; st.weak y, 1",
            {{{0, 1}, Insert{fence}}, {{0, 1}, Drop{}}, {{0, 2}, Insert{fence}}},
            "st.weak x, 1; fence.sc.gpu; fence.sc.gpu",
            "an insertion outlives the instruction after it, and may stand at the end"},
           {"st.weak x, 1; fence.sc.gpu; st.weak y, 1",
            {{{0, 0}, Swap{2}}},
            "st.weak y, 1; fence.sc.gpu; st.weak x, 1",
            "what lies between stays"},
           {"ld.weak.cg r0, x",
            {{{0, 0}, ChangeOrder{Order::acquire}}, {{0, 0}, ChangeScope{Scope::gpu}}},
            "ld.acquire.gpu r0, x",
            "edits of one site add up, and a strong load takes no cache operator"},
           {"atom.acq_rel.gpu.exch r0, x, 1",
            {{{0, 0}, Split{}}},
            "ld.acquire.gpu r900, x; st.release.gpu x, 1; mov.u32 r0, r900",
            "a split atomic loses only its atomicity"},
           {"st.volatile z, 1", {{{0, 0}, Split{}}}, "st.volatile.b64.align4 z, 1", "a store goes in halves"},
           {"atom.inc r0, x, 7", {{{0, 0}, Split{}}}, "atom.inc r0, x, 7", "what cannot be split stays"},
           {"st.weak x, 1", {{{1, 0}, Drop{}}}, "st.weak x, 1", "another thread's edit"},
       }) {
    EXPECT_EQ(code_text(edited(one_thread(row.code), row.edits)), code_text(one_thread(row.expected))) << row.why;
  }
}

}  // namespace
}  // namespace dogcat
