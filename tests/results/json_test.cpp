#include "results/json.hpp"

#include <gmock/gmock.h>

#include <functional>

#include "litmus/support/error.hpp"
#include "results/json_document.hpp"
#include "sample_results.hpp"

namespace dogcat {
namespace {

using ::testing::HasSubstr;

Results every_field() {
  TestResult test = sample::with_status(Status::fail, "tab\t \"quoted\" é");
  test.description = "two\nlines";
  test.file = "a b/c.litmus";
  test.shape = "MP 0|1";
  test.params = {{"width", "64"}};
  test.explanation = "causality";
  test.source_lines = {{"k.cu", 7, "x = 1;", {{"error", "data race"}}}, {"k.cu", 8, "}"}};
  test.complete = false;
  test.build_hash = "none";
  test.known_failure = "ticket 7";
  test.replayed = true;
  test.stress["offset"] = -3;
  test.target = {.count = 7, .warps = 2, .rate_upper_bound = 1.25e-9, .first_seconds = 0.25};
  test.control = {ControlKind::split, "in halves", "PTX twin", 100, 9, 0.5, {{"delay", 1}}};
  test.audit = {Audit::State::changed, {"a load was removed"}};
  test.outcomes[0].timed_out = {"P1"};
  test.outcomes[0].words = "flag never seen";
  test.outcomes[1].hybrid = true;
  test.outcomes[1].hybrids = {{"P1:r2", {{0xd0, "dog"}, {0x01, "cat"}}}};
  test.unseen = {sample::outcome("0", "0", 0)};
  Results results = sample::results({test});
  results.seed = ~std::uint64_t{0};
  results.runs.push_back({"second", "then", 1.5, "2/8", "core", {"dogcat"}, 5, false});
  results.measurements = {{"banks", 0, {{"strides", "2", {{"width", "32"}}, "cycles", 2, 2.01, 1.9, 2.1, 9}}},
                          {"banks", std::nullopt, {{.label = "prediction alone", .predicted = 1}}}};
  return results;
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  const std::size_t at = text.find(from);
  EXPECT_NE(at, std::string::npos) << from;
  return text.replace(at, from.size(), to);
}

std::string refusal(const std::string& text) {
  try {
    static_cast<void>(parse_results(text, "r.json"));
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(ResultJson, EveryFieldSurvivesAFileAndALine) {
  const Results results = every_field();
  EXPECT_TRUE(parse_results(write_results(results), "r.json") == results);
  const std::string line = write_test_result(results.tests[0]);
  EXPECT_EQ(line.find('\n'), std::string::npos);
  EXPECT_TRUE(parse_test_result(line) == results.tests[0]);
  EXPECT_TRUE(parse_device_info(write_device_info(sample::gpu())) == sample::gpu());
}

TEST(ResultJson, TextThatIsNotUtf8DoesNotLoseTheRun) {
  const std::string text = write_results(sample::results({sample::passing("caf\xE9")}));
  EXPECT_EQ(parse_results(text, "r.json").tests[0].name, "caf\uFFFD");
}

TEST(ResultJson, CountsAreExactHoweverTheyAreSpelt) {
  struct Row {
    std::string spelling;
    std::optional<std::uint64_t> value;
    std::string_view why;
  };
  for (const Row& row :
       {Row{"4294967297", 4294967297, "past 2^32"}, Row{"18446744073709551615", ~std::uint64_t{0}, "the largest"},
        Row{"1e7", 10'000'000, "as jq and JavaScript may save it"}, Row{"1.5E+3", 1500, "with a point and a sign"},
        Row{"42.0", 42, "as a float"}, Row{"4200e-2", 42, "a negative exponent"}, Row{"0.0", 0, "zero"},
        Row{"9.007199254740993e15", 9007199254740993, "a double would round it"}, Row{"1.5", {}, "a fraction"},
        Row{"1.0000000000000000001", {}, "a fraction that a double would hide"}, Row{"-1", {}, "negative"},
        Row{"18446744073709551616", {}, "2^64"}, Row{"1e300", {}, "huge"}, Row{"\"7\"", {}, "a string"}}) {
    const std::string text = replaced(write_results(sample::results({})), "\"seed\": 1", "\"seed\": " + row.spelling);
    if (row.value) {
      EXPECT_EQ(parse_results(text, "r.json").seed, *row.value) << row.why;
    } else {
      EXPECT_THAT(refusal(text), HasSubstr("r.json: seed: expected a whole number")) << row.why;
    }
  }
}

TEST(ResultJson, MalformedFilesAreRefusedWithTheirPlace) {
  const std::string good = write_results(sample::results({sample::passing()}));
  const auto edited = [&](const std::string& from, const std::string& to) { return replaced(good, from, to); };
  const std::vector<std::pair<std::string, std::string>> rows{
      {" \n", "r.json: the file is empty"},
      {"{\n  \"a\": tru }", "r.json:2:11: error: not valid JSON"},
      {good.substr(0, good.size() / 2), "the JSON ends too early"},
      {good + good, "not valid JSON"},
      {"[]", "r.json: expected an object, found an array"},
      {"{}", "not a dogcat result file"},
      {edited("results/1", "check/1"), "the output of `dogcat check`"},
      {R"({"tests": [{"new": "form"}], "schema": "dogcat.results/2"})", "its schema is dogcat.results/2"},
      {edited("\"seed\": 1", R"("complete": false)"), "the key \"complete\" appears twice"},
      {edited("\"complete\": true,", ""), "\"complete\" is missing"},
      {edited("\"weak\"", "\"fine\""), "tests[0].outcomes[1].verdict: expected one of sequential, weak"},
      {edited("\"pass\"", "0"), "tests[0].status: expected a string, found 0"},
      {edited("\"device\": 0", "\"device\": 1"), "tests[0].device: there is no device 1"},
      {edited("\"id\"", R"("shard": "3/2", "id")"), "runs[0].shard: expected I/N"},
      {std::string(json::max_depth + 1, '['), "nested more than 64 deep"}};
  for (const auto& [text, message] : rows) EXPECT_THAT(refusal(text), HasSubstr(message));
  EXPECT_EQ(refusal(edited("\"hash\"", R"("later": {"field": [1, null]}, "hash")")), "accepted");
}

TEST(ResultJson, ATestThatContradictsItselfIsRefused) {
  const std::vector<std::pair<std::function<void(TestResult&)>, std::string>> rows{
      {[](TestResult& test) { ++test.iterations; }, "its counts sum to 1000000000, but"},
      {[](TestResult& test) { test.outcomes[0].count = ~std::uint64_t{0}; }, "more than 2^64"},
      {[](TestResult& test) { test.outcomes[0].state = test.outcomes[1].state; }, "one outcome twice"},
      {[](TestResult& test) { test.outcomes[1].verdict = Verdict::forbidden; }, "a forbidden outcome was seen"},
      {[](TestResult& test) { test.condition = "~exists (...)"; }, "its claim was broken"},
      {[](TestResult& test) { test.condition = "forall (...)"; }, "its claim was broken"},
      {[](TestResult& test) { test.unseen = {sample::outcome("0", "0", 1)}; }, "has a count"},
      {[](TestResult& test) { test.control = {.iterations = 1, .count = 2}; }, "fired more often than it ran"},
      {[](TestResult& test) { test = {.status = Status::pass}; }, "it never ran"}};
  for (const auto& [spoil, message] : rows) {
    Results results = sample::results({sample::passing("fine"), sample::passing()});
    spoil(results.tests[1]);
    EXPECT_THAT(refusal(write_results(results)), ::testing::AllOf(HasSubstr("r.json: tests[1]"), HasSubstr(message)));
  }
}

}  // namespace
}  // namespace dogcat
