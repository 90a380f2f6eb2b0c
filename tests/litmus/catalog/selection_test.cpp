#include "litmus/catalog/selection.hpp"

#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "input_error.hpp"
#include "litmus/syntax/printer.hpp"

namespace dogcat {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Words = std::vector<std::string>;

Words names(const Words& targets, const Words& settings = {}) {
  Words found;
  for (const auto& test : select_tests(targets, parse_settings(settings))) found.push_back(test.name);
  return found;
}

std::string refusal(const Words& targets, const Words& settings = {}) {
  return input_error_of([&] { return names(targets, settings); });
}

TEST(Selection, FindsBuiltInTests) {
  const std::string mp = "classic/MP-relaxed-gpu-two_blocks";
  struct Row {
    Words targets, settings, selected;
    std::string why;
  };
  for (const Row& row :
       {Row{{mp}, {}, {mp}, "a member"},
        Row{{"MP-relaxed-gpu-two_blocks", mp}, {}, {mp}, "the suite is optional, and each test comes once"},
        Row{{"MP"}, {"order=relaxed", "scope=gpu", "placement=two_blocks"}, {mp}, "a family, narrowed"},
        Row{{"classic/MP-relaxed-g*-two*"}, {}, {mp}, "a glob"},
        Row{{"classic/MP-relaxed-sys-two_blocks"},
            {},
            {"classic/MP-relaxed-sys-two_blocks"},
            "outside the default sweep"},
        Row{{mp}, {"scope=sys"}, {"classic/MP-relaxed-sys-two_blocks"}, "--set varies a member"},
        Row{{mp}, {"spelling=ptx,atomic_ref"}, {mp, mp + "-atomic_ref"}, "only a changed spelling shows in the name"},
        Row{{mp + "-atomic_ref"}, {}, {mp + "-atomic_ref"}, "and that name selects it again"},
        Row{{"tearing/split-sentinel-*"},
            {"width=64"},
            {"tearing/split-sentinel-64-halves"},
            "variations come once"}}) {
    EXPECT_EQ(names(row.targets, row.settings), row.selected) << row.why;
  }
}

TEST(Selection, ASettingKeepsTheFamiliesThatHaveItsValue) {
  const auto tests = select_tests(Words{"tearing"}, {{"width", {"16"}}});
  ASSERT_FALSE(tests.empty());
  for (const auto& test : tests) EXPECT_EQ(test.params.at("width"), "16") << test.name;
}

TEST(Selection, WhatMatchesNothingIsRefusedWithTheNearestNames) {
  struct Row {
    Words targets, settings;
    std::string says;
  };
  for (const Row& row :
       {Row{{"taering"}, {}, "did you mean 'tearing'?"}, Row{{"classic/mp"}, {}, "'classic/MP'"},
        Row{{"MP", "iriw"}, {}, "'IRIW'"}, Row{{"tearing/read-write-64"}, {}, "'tearing/read-write-64-*'"},
        Row{{"zebra*"}, {}, "the suites are core, "}, Row{{""}, {}, "no test, suite, file or folder"},
        Row{{"absent.litmus"}, {}, "no such file"}, Row{{"tearing"}, {"widht=64"}, "did you mean 'width'?"},
        Row{{"tearing"}, {"width=64,65"}, "width=65 matches no selected test"},
        Row{{"MP"}, {"width=64"}, "no selected test has this parameter"},
        Row{{"MP"}, {"spelling=rust"}, "no spelling 'rust'"}, Row{{"MP"}, {"scope"}, "cannot read --set"},
        Row{{"MP"}, {"scope=gpu,"}, "cannot read --set"},
        Row{{"tearing/read-write"}, {"space=shared", "placement=two_blocks"}, "exclude"},
        Row{{"tearing/read-write", "tearing/straddle"}, {"width=32"}, "no test of 'tearing/straddle' is left"}}) {
    EXPECT_THAT(refusal(row.targets, row.settings), HasSubstr(row.says));
  }
}

class Files : public ::testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = (fs::temp_directory_path() / "dogcat-XXXXXX").string();
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    folder_ = pattern;
    fs::current_path(folder_);
  }
  void TearDown() override {
    fs::current_path(start_);
    fs::remove_all(folder_);
  }

  static void write(const fs::path& path, const std::string& text) {
    fs::create_directories(fs::absolute(path).parent_path());
    std::ofstream{path} << text;
  }
  static std::string named(const std::string& name, const std::string& init = "") {
    return "PTX " + name + " {" + init + "} P0@cta 0; st x, 1; exists x == 1";
  }

 private:
  fs::path start_ = fs::current_path();
  fs::path folder_;
};

TEST_F(Files, AFolderGivesItsTestsInOrderAndEachOnce) {
  write("my tésts/b.litmus", named("b"));
  write("my tésts/a/deep.LITMUS", named("a"));
  write("my tésts/._b.litmus", "metadata");
  write("my tésts/notes.txt", "notes");
  EXPECT_THAT(names({"my tésts", "./my tésts/b.litmus"}), ElementsAre("a", "b"));
  EXPECT_THAT(names({"my tésts/*"}), ElementsAre("a", "b"));
  EXPECT_EQ(select_tests(Words{"./my tésts/b.litmus"}).at(0).file, "./my tésts/b.litmus");
}

TEST_F(Files, ALinkToAFolderIsFollowedOnceAndNeverUpwards) {
  write("d/own/a.litmus", named("a"));
  write("elsewhere/b.litmus", named("b"));
  write("unrelated/c.litmus", named("c"));
  for (const auto& [link, target] : {std::pair{"d/linked", "../elsewhere"},
                                     {"d/alias", "own"},
                                     {"d/self", "."},
                                     {"d/up", ".."},
                                     {"elsewhere/back", "../d"},
                                     {"d/loop", "loop"}}) {
    fs::create_directory_symlink(target, link);
  }
  EXPECT_THAT(names({"d"}), ElementsAre("b", "a"));
  EXPECT_EQ(select_tests(Words{"d"}).at(1).file, "d/own/a.litmus");
}

TEST_F(Files, OneBadFileHidesNoOther) {
  write("d/1.litmus", "X86 SB");
  write("d/2.litmus", named("fine"));
  write("d/3.litmus", named("bad", "x = 1.5"));
  fs::create_symlink("gone", "d/4.litmus");
  fs::create_directory("empty");
  EXPECT_THAT(refusal({"d", "empty"}),
              AllOf(HasSubstr("d/1.litmus:1:1"), HasSubstr("herd7"), HasSubstr("d/3.litmus:1:"),
                    HasSubstr("d/4.litmus"), HasSubstr("holds no .litmus file")));
}

TEST_F(Files, SharedHeadersGetTheirPaths) {
  write("a/t.litmus", named("t"));
  write("b/t.litmus", named("t"));
  EXPECT_THAT(names({"a", "./b"}), ElementsAre("t@a/t.litmus", "t@b/t.litmus"));
}

TEST_F(Files, ACoreDumpDoesNotReplaceTheSuite) {
  write("core", named("mine"));
  EXPECT_GT(names({"core"}).size(), 1);
  EXPECT_THAT(names({"./core"}), ElementsAre("mine"));
}

TEST_F(Files, AMisspeltFileNamesItsNeighbour) {
  write("d/message.litmus", named("t"));
  EXPECT_THAT(refusal({"d/mesage.litmus"}), HasSubstr("did you mean 'message.litmus'?"));
  EXPECT_THAT(refusal({"d/message"}), HasSubstr("did you mean 'message.litmus'?"));
  EXPECT_THAT(refusal({"d/passing.litmus"}), ::testing::Not(HasSubstr("did you mean")));
}

TEST_F(Files, AFamilySweepsItsParameters) {
  write("f.litmus", named("f+${kind}", R"(@param n = 1, 2, (3); @param kind = a {t: u8}, b {t: s8};
                                          @exclude n != 1, kind = b; ${kind.t} y = ${n})"));
  EXPECT_THAT(names({"f.litmus"}), ElementsAre("f+a-1", "f+b-1", "f+a-2"));
  const auto tests = select_tests(Words{"f.litmus"}, {{"n", {"7"}}});
  ASSERT_EQ(tests.size(), 1) << "a plain list takes any value, and @exclude still applies";
  EXPECT_THAT(print_test(tests[0]), HasSubstr("y = 7"));
  EXPECT_THAT(refusal({"f.litmus"}, {"kind=c"}), HasSubstr("the values of kind are a, b"));
}

TEST_F(Files, AFamilyThatExcludesEverythingIsRefused) {
  write("f.litmus", named("f", "@param n = 1; @exclude n = 1"));
  EXPECT_THAT(refusal({"f.litmus"}), HasSubstr("leave no test"));
}

}  // namespace
}  // namespace dogcat
