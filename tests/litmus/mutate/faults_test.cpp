#include "litmus/mutate/faults.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "litmus/syntax/parser.hpp"
#include "litmus/syntax/printer.hpp"

namespace dogcat {
namespace {

const Fault& fault_called(const std::string& words) {
  const auto found = std::ranges::find(all_faults(), words, describe);
  if (found == all_faults().end()) throw std::out_of_range{words};
  return *found;
}

dogcat::Test two_threads(const std::string& rows, const std::string& second = "cta 0") {
  return parse_test("PTX t\n{ u32 x; shared u32 s @ cta 0; u64 z; }\nP0@cta 0 | P1@" + second + ";\n" + rows +
                    ";\nexists (x == 1)");
}

TEST(Faults, EachHasWordsOfItsOwn) {
  std::set<std::string> seen;
  for (const Fault& fault : all_faults()) EXPECT_TRUE(seen.insert(describe(fault)).second) << describe(fault);
}

TEST(Faults, StrikeEveryInstructionOfTheirKindAndNoOther) {
  struct Row {
    std::string fault;
    std::string code;
    std::string struck;
    std::string why;
  };
  for (const Row& row : std::vector<Row>{
           {"ld.acquire.gpu in global memory is relaxed", "ld.acquire.gpu r0, x | ld.acquire.gpu r0, z",
            "ld.relaxed.gpu r0, x | ld.relaxed.gpu r0, z", "in every thread"},
           {"ld.acquire.gpu in global memory is .cta", "ld.acquire.gpu r0, x | ld.acquire.sys r0, x",
            "ld.acquire.cta r0, x | ld.acquire.sys r0, x", "another scope is another instruction"},
           {"st.release.cta in shared memory is relaxed", "st.release.cta x, 1 | st.release.cta s, 1",
            "st.release.cta x, 1 | st.relaxed.cta s, 1", "and so is another memory"},
           {"red.release.sys in global memory is .gpu", "red.release.sys.add x, 1 | atom.release.sys.add r0, x, 1",
            "red.release.gpu.add x, 1 | atom.release.sys.add r0, x, 1", "a reduction is no atomic"},
           {"st.volatile in global memory is weak", "st.volatile x, 1 | ld.volatile r0, x",
            "st.weak x, 1 | ld.volatile r0, x", "a store is no load"},
           {"st.b64 in global memory is split", "st.weak z, 1 | st.release.gpu z, 2",
            "st.weak.b64.align4 z, 1 | st.release.gpu z, 2", "pieces would lose the release too"},
           {"bar.arrive is dropped", "bar.cta.arrive 1 | bar.cta.sync 1; bar.cta.sync 2 | bar.cta.sync 2",
            "bar.cta.sync 2 | bar.cta.sync 2", "half a barrier would hang"},
           {"fence.sc.gpu spelt as cuda is dropped", "fence.sc.gpu | fence.sc.cta", "fence.sc.gpu | fence.sc.cta",
            "this test is spelt as PTX"},
       }) {
    EXPECT_EQ(print_test(with_fault(fault_called(row.fault), two_threads(row.code), Spelling::ptx)),
              print_test(two_threads(row.struck)))
        << row.why;
  }
}

TEST(Faults, AControlSuffersThoseOfItsTestsSpelling) {
  const auto control = two_threads("fence.sc.gpu | fence.sc.cta");
  EXPECT_EQ(edits_of(fault_called("fence.sc.gpu spelt as cuda is dropped"), control, Spelling::cuda).size(), 1);
}

TEST(Faults, SpareTheHost) {
  const auto test = two_threads("fence.sc.sys | fence.sc.sys", "host");
  EXPECT_EQ(edits_of(fault_called("fence.sc.sys is dropped"), test, Spelling::ptx),
            (std::vector<Edit>{{{0, 0}, Drop{}}}));
}

}  // namespace
}  // namespace dogcat
