#include "litmus/generator/generator.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>

#include "litmus/generator/shuffle.hpp"
#include "litmus/mutate/ladder.hpp"
#include "litmus/support/error.hpp"
#include "litmus/syntax/parser.hpp"
#include "litmus/syntax/printer.hpp"

namespace dogcat::generator {
namespace {

std::set<std::string> names(const Request& request) {
  std::set<std::string> found;
  for (const Variant& variant : generate(request, {})) EXPECT_TRUE(found.insert(name_of(variant)).second);
  return found;
}

TEST(Generator, FindsEveryCycleOnce) {
  std::map<std::size_t, int> by_threads;
  for (const Shape& shape : all_shapes()) ++by_threads[shape.roles.size()];
  // The six classic pairs with CoRR and CoRW, and the seventeen classic triples.
  EXPECT_EQ(by_threads[2], 8);
  EXPECT_EQ(by_threads[3], 17);
  EXPECT_EQ(by_threads[4], 45);
}

TEST(Generator, BuildsTheTestsOfTheLiterature) {
  struct Row {
    std::string name;
    std::string text;
  };
  for (const Row& row : std::vector<Row>{
           {"MP+rel.gpu+acq.gpu-0_1", R"({ x=0; y=0; } P0@cta 0,gpu 0 | P1@cta 1,gpu 0;
              st.weak x, 1 | ld.acquire.gpu r0, y; st.release.gpu y, 1 | ld.weak r1, x;
              exists (P1:r0 == 1 /\ P1:r1 == 0))"},
           {"R+sc.cta+weak-fence.sys-rlx.gpu-01", R"({ x=0; y=0; } P0@cta 0,gpu 0 | P1@cta 0,gpu 0;
              st.weak x, 1 | st.weak y, 2; fence.sc.cta | fence.acq_rel.sys; st.weak y, 1 | ld.relaxed.gpu r0, x;
              exists (y == 2 /\ P1:r0 == 0))"},
           {"WWC+weak+po+po-02_1", R"({ x=0; y=0; } P0@cta 0,gpu 0 | P1@cta 1,gpu 0 | P2@cta 0,gpu 0;
              st.weak x, 2 | ld.weak r0, x | ld.weak r0, y; | st.weak y, 1 | st.weak x, 1;
              exists (x == 2 /\ P1:r0 == 2 /\ P2:r0 == 1))"},
           {"MP+rel.gpu+acq.gpu-0_1-atom", R"({ x=0; y=0; } P0@cta 0,gpu 0 | P1@cta 1,gpu 0;
              st.weak x, 1 | atom.acquire.gpu.add r0, y, 0; atom.release.gpu.exch r0, y, 1 | ld.weak r1, x;
              exists (P1:r0 == 1 /\ P1:r1 == 0))"},
           {"S+rlx.gpu-rel.gpu+acq.gpu-0_1-red", R"({ x=0; y=0; } P0@cta 0,gpu 0 | P1@cta 1,gpu 0;
              st.relaxed.gpu x, 2 | ld.acquire.gpu r0, y; red.release.gpu.add y, 1 | st.weak x, 1;
              exists (x == 2 /\ P1:r0 == 1))"},
           {"MP+po+po-01-bar", R"({ x=0; } P0@cta 0,gpu 0 | P1@cta 0,gpu 0;
              st.weak x, 1 | bar.cta.sync 2; bar.cta.sync 2 | ld.weak r0, x; exists (P1:r0 == 0))"},
           {"SB+sc.sys+sc.sys-0_1-to_cpu", R"({ x=0; y=0; } P0@cta 0,gpu 0 | P1@host;
              st.weak x, 1 | st.weak y, 1; fence.sc.sys | fence.sc.sys; ld.weak r0, y | ld.weak r0, x;
              exists (P0:r0 == 0 /\ P1:r0 == 0))"},
           {"CoRR+weak+po-0_1", R"({ x=0; } P0@cta 0,gpu 0 | P1@cta 1,gpu 0;
              st.weak x, 1 | ld.weak r0, x; | ld.weak r1, x; exists (P1:r0 == 1 /\ P1:r1 == 0))"},
       }) {
    const auto variant = variant_named(row.name);
    ASSERT_TRUE(variant) << row.name;
    auto expected = parse_test("PTX t\n" + row.text);
    const auto test = make_test(*variant);
    expected.name = test.name;
    expected.description = test.description;
    EXPECT_EQ(print_test(test), print_test(expected));
  }
}

TEST(Generator, NamesAndTextLeadBackToTheTest) {
  const Request request{
      .threads = 4,
      .scopes = {every_scope.begin(), every_scope.end()},
      .forms = {Form::plain, Form::atomics, Form::reductions, Form::barriers, Form::from_cpu, Form::to_cpu},
      .limit = 700};
  for (const Variant& variant : generate(request, {})) {
    const auto test = make_test(variant);
    const auto named = variant_named(test.name);
    ASSERT_TRUE(named) << test.name;
    EXPECT_TRUE(make_test(*named) == test) << test.name;
    EXPECT_TRUE(parse_test(print_test(test)) == test) << test.name;
  }
}

TEST(Generator, KnowsNoOtherNames) {
  for (const char* name : {"", "-", "MP", "MP-0_1", "MP+po-0_1", "MP+po+po", "MP+po+po+po-0_1", "MP+po+po-0_1_2",
                           "MP+acq.gpu+po-0_1", "MP+po+po-1_0", "MP+po+-0_1", "MP+po+po-0_1-plain", "MP+po+po-0_1-atom",
                           "MP+po+po-0_1-bar", "LB+po+po-01-bar", "MP+po+po-01-to_cpu", "MP+po+acq.gpu-0_1-to_cpu"}) {
    EXPECT_FALSE(variant_named(name)) << name;
  }
}

// The expected counts are Burnside's: with one scope, a WR thread has 4 * 3 = 12 orderings.
TEST(Generator, KeepsOneOfEachSymmetricSet) {
  struct Row {
    std::string shape;
    std::size_t count;
    std::string why;
  };
  for (const Row& row : std::vector<Row>{
           {"SB", (2 * 144 + 2 * 12) / 2, "a turn keeps both layouts"},
           {"3.SB", (5 * 1728 + 2 * 2 * 12) / 3, "either turn keeps two of five layouts"},
           {"MP", std::size_t{2} * 14 * 14, "MP has no symmetry"},
       }) {
    EXPECT_EQ(names({.threads = 3, .shapes = {row.shape}, .scopes = {Scope::gpu}}).size(), row.count) << row.why;
  }
}

TEST(Generator, ASampleIsSeededAndCoversEveryShape) {
  Request request{.threads = 4, .limit = 3 * all_shapes().size()};
  std::map<const Shape*, int> by_shape;
  std::set<std::string> layouts;
  for (const Variant& variant : generate(request, {})) {
    ++by_shape[variant.shape];
    layouts.insert(label(variant.grouping));
  }
  for (const Shape& shape : all_shapes()) EXPECT_EQ(by_shape[&shape], 3) << shape.name;
  EXPECT_EQ(layouts.size(), 2 + 5 + 15);
  const auto first = names(request);
  EXPECT_EQ(names(request), first);
  request.seed = 2;
  EXPECT_NE(names(request), first);
}

TEST(Generator, ALimitPastTheSpaceGivesAllOfIt) {
  EXPECT_EQ(names({.shapes = {"CoRR", "SB"}, .limit = most_tests}), names({.shapes = {"SB", "CoRR"}}));
}

TEST(Generator, RefusesWhatItCannotDo) {
  for (const Request& request : std::vector<Request>{{.threads = 1},
                                                     {.threads = 5},
                                                     {.threads = 3},
                                                     {.shapes = {"IRIW"}},
                                                     {.shapes = {"mp"}},
                                                     {.limit = 0},
                                                     {.limit = most_tests + 1}}) {
    EXPECT_THROW(static_cast<void>(generate(request, {})), InputError);
  }
}

TEST(Generator, ShufflesArePermutations) {
  for (const std::uint64_t size : {1, 2, 3, 16, 17, 1000}) {
    std::set<std::uint64_t> seen;
    for (std::uint64_t index = 0; index < size; ++index) seen.insert(shuffled(index, size, 7));
    EXPECT_EQ(seen.size(), size);
    EXPECT_EQ(*seen.rbegin(), size - 1);
  }
}

}  // namespace
}  // namespace dogcat::generator
