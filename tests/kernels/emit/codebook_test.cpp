#include "kernels/emit/codebook.hpp"

#include <gtest/gtest.h>

#include <set>

#include "kernels/device/arguments.h"
#include "litmus/support/error.hpp"
#include "litmus/syntax/parser.hpp"

namespace dogcat {
namespace {

constexpr std::string_view spin_on_wide_slot = R"(PTX wide
  { b128 slot = ones; u32 last = 0; }
   P0@cta 0                  | P1@cta 1                  ;
   st.volatile.b128 slot, dog | WAIT:                     ;
   st.weak.u32 last, 7       | ld.volatile.b128 r0, slot ;
                             | beq r0, ones, WAIT        ;
  exists (P1:r0 == dog /\ last == 7))";

TEST(Codebook, EveryDenseIndexIsADifferentOutcome) {
  const Codebook codebook{parse_test(spin_on_wide_slot)};
  std::set<Outcome> outcomes;
  for (std::uint32_t index = 0; index < codebook.dense_outcomes(); ++index)
    outcomes.insert(codebook.decode_dense(index));
  EXPECT_EQ(outcomes.size(), codebook.dense_outcomes());
  EXPECT_TRUE(outcomes.contains({{dog_value(16), 7}, 0}));
  EXPECT_TRUE(outcomes.contains({{all_ones(16), 0}, 0b10}));
}

TEST(Codebook, AnyReportComesBackFromItsKey) {
  const Codebook codebook{parse_test(spin_on_wide_slot)};
  struct Row {
    Value read;
    bool timed_out;
    bool escapes;
  };
  for (const Row& row : {Row{dog_value(16), false, false}, Row{all_ones(16), true, false},
                         Row{dog_value(8), false, true}, Row{Value{1} << 127, true, true}}) {
    std::vector<std::uint32_t> key(codebook.key_words());
    key.front() = codebook.encode(1, std::vector{row.read}, row.timed_out, std::span{key}.subspan(1));
    key.back() = 12345;
    EXPECT_EQ(key.front() == engine::escape_code, row.escapes);
    EXPECT_TRUE(codebook.decode_key(key) == (Outcome{{row.read, 12345}, row.timed_out ? 0b10U : 0U}));
  }
}

TEST(Codebook, AReportFromAnotherRoundIsRefused) {
  const Codebook codebook{parse_test(spin_on_wide_slot)};
  std::vector<std::uint32_t> key(codebook.key_words());
  key.front() = 1U << engine::tag_shift;
  EXPECT_THROW(static_cast<void>(codebook.decode_key(key)), RunError);
}

TEST(Codebook, ManyObservablesStillFitTheDenseHistogram) {
  std::string text = "PTX many { x = 0; } P0@cta 0 | P1@cta 1 ; st.relaxed.gpu x, 1 | ;";
  std::string condition = "x == 1";
  for (int reg = 0; reg < 20; ++reg) {
    text += " | ld.relaxed.gpu r" + std::to_string(reg) + ", x ;";
    condition += " /\\ P1:r" + std::to_string(reg) + " == 1";
  }
  EXPECT_EQ(Codebook{parse_test(text + " exists " + condition)}.dense_outcomes(), engine::max_dense_outcomes);
}

}  // namespace
}  // namespace dogcat
