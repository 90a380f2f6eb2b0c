#include "litmus/catalog/catalog.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "litmus/catalog/selection.hpp"
#include "litmus/syntax/printer.hpp"

namespace dogcat {
namespace {

std::vector<dogcat::Test> selected(const std::string& target) { return select_tests(std::vector{target}); }

void expect_round_trip(dogcat::Test test) {
  test.params.clear();
  EXPECT_TRUE(parse_test(print_test(test), test.file) == test) << print_test(test);
}

TEST(Catalog, EveryMemberParsesPrintsAndHasAPlainUniqueName) {
  std::set<std::string> names;
  for (const Family& family : catalog()) {
    for (const auto& test : family.instantiate(family.all_members())) {
      EXPECT_TRUE(names.insert(test.name).second) << test.name;
      EXPECT_EQ(test.name.find_first_of(" \t()[]{}*?$&|;<>'\"\\"), std::string::npos) << test.name;
      EXPECT_FALSE(test.description.empty()) << test.name;
      expect_round_trip(test);
    }
  }
  EXPECT_FALSE(names.empty());
}

TEST(Catalog, CoreDrawsOnTheBasicSuitesAndEachNameSelectsItsTest) {
  const auto core = selected("core");
  EXPECT_GE(core.size(), 60);
  std::set<std::string> suites;
  for (const auto& test : core) {
    suites.insert(test.name.substr(0, test.name.find('/')));
    EXPECT_TRUE(selected(test.name) == std::vector{test}) << test.name;
  }
  EXPECT_THAT(suites, ::testing::ElementsAre("async", "atomics", "classic", "flags", "machine", "ordering", "tearing"));
}

TEST(Catalog, WholeAccessesClaimNotToTearAndSplitOnesAsk) {
  for (const auto& test : selected("tearing")) {
    const bool split = std::any_of(test.threads.begin(), test.threads.end(), [](const Thread& thread) {
      return std::any_of(thread.code.begin(), thread.code.end(), [](const Instruction& each) { return each.split; });
    });
    EXPECT_EQ(test.quantifier, split ? Quantifier::exists : Quantifier::not_exists) << test.name;
    EXPECT_THAT(print_formula(test, test.condition), ::testing::StartsWith("hybrid(")) << test.name;
  }
}

TEST(Corpus, EveryFileParsesAndPrints) {
  const char* folder = std::getenv("DOGCAT_CORPUS_DIR");
  if (folder == nullptr || !std::filesystem::is_directory(folder)) GTEST_SKIP() << "no corpus folder";
  const auto tests = selected(folder);
  EXPECT_FALSE(tests.empty());
  for (const auto& test : tests) expect_round_trip(test);
}

}  // namespace
}  // namespace dogcat
