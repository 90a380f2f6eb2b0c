#include "harness/worker/supervisor.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "analysis/grading/summary.hpp"
#include "litmus/syntax/parser.hpp"

namespace dogcat {
namespace {

using testing::HasSubstr;

constexpr std::uint64_t past_32_bits = (std::uint64_t{1} << 33) + 7;

[[noreturn]] void hang() {
  for (;;) ::pause();
}

// Does what its test's name says.
class StandIn final : public Executable {
 public:
  explicit StandIn(std::string name) : name_{std::move(name)} {}
  [[nodiscard]] std::vector<Knob> knobs() const override { return {{"knob", {0, 1}}}; }
  [[nodiscard]] std::optional<Audit> audit() const override { return std::nullopt; }

  [[nodiscard]] Sample run(const Launch& launch) override {
    if (name_ == "faults") throw DeviceFault{"misaligned address"};
    if (name_ == "is-killed") std::raise(SIGKILL);
    if (name_ == "exits") ::_exit(0);
    if (name_ == "has-a-bug") throw std::logic_error{"a bug"};
    if (name_ == "hangs") hang();
    std::this_thread::sleep_for(std::chrono::milliseconds{1});
    const std::uint64_t count = std::min(launch.iterations, past_32_bits);
    return {.histogram = {{Outcome{{name_ == "fails" ? 9U : 1U}}, count}}, .iterations = count, .rounds = 1};
  }

 private:
  std::string name_;
};

class StandInBackend final : public Backend {
 public:
  [[nodiscard]] DeviceInfo device() const override { return {.kind = "gpu", .name = "stand-in"}; }
  [[nodiscard]] std::uint64_t default_iterations() const override { return 1; }
  [[nodiscard]] std::unique_ptr<Executable> prepare(const dogcat::Test& test, OutcomePredicate /*target*/) override {
    if (test.name == "does-not-compile") throw RunError{"line 3: expected a ';'"};
    if (test.name == "hangs-the-compiler") hang();
    if (test.name == "compiles-slowly") std::this_thread::sleep_for(std::chrono::milliseconds{300});
    return std::make_unique<StandIn>(test.name);
  }
};

std::unique_ptr<Backend> stand_in() { return std::make_unique<StandInBackend>(); }

std::vector<Job> jobs_named(const std::vector<std::string>& names) {
  std::vector<Job> jobs;
  jobs.reserve(names.size());
  for (const std::string& name : names)
    jobs.push_back({parse_test("PTX " + name + " {} P0@cta 0; st x, 1; exists x == 1")});
  return jobs;
}

Results supervise(const std::vector<Job>& jobs, std::vector<Assignment> assignments,
                  Seconds deadline = default_deadline) {
  Supervisor supervisor{std::move(assignments), jobs, deadline};
  supervisor.run([](std::size_t, const TestResult&) {}, [] {});
  Results results{.complete = true};
  for (const DeviceRun& device : supervisor.devices()) {
    results.devices.emplace_back();
    for (const auto& result : device.results()) results.tests.push_back(result.value());
  }
  EXPECT_EQ(::waitpid(-1, nullptr, WNOHANG), -1) << "a worker was left behind";
  return results;
}

const CampaignOptions briefly{.iterations = 10};

TEST(Supervisor, AnAccidentCostsOneTestAndTheRestRun) {
  struct Row {
    std::string accident, cause;
    Seconds deadline = default_deadline;
  };
  for (const Row& row : std::initializer_list<Row>{{"faults", "misaligned address"},
                                                   {"does-not-compile", "expected a ';'"},
                                                   {"is-killed", "killed by signal 9"},
                                                   {"exits", "exited with status 0"},
                                                   {"has-a-bug", "a bug"},
                                                   {"hangs", "overran its deadline", Seconds{2}}}) {
    const Results results =
        supervise(jobs_named({"before", row.accident, "after"}), {{stand_in, {}, briefly}}, row.deadline);
    EXPECT_EQ(results.tests[0].status, Status::pass) << row.accident;
    EXPECT_EQ(results.tests[1].status, Status::error) << row.accident;
    EXPECT_EQ(results.tests[1].name, row.accident);
    EXPECT_THAT(results.tests[1].reason, HasSubstr(row.cause));
    EXPECT_EQ(results.tests[2].iterations, 10U) << row.accident;
    EXPECT_EQ(exit_code(summarize(results).overall, false), 3) << row.accident;
  }
}

TEST(Supervisor, AFailureOutranksAccidents) {
  const Results results = supervise(jobs_named({"faults", "fails", "is-killed"}), {{stand_in, {}, briefly}});
  EXPECT_EQ(summarize(results).errors, 2U);
  EXPECT_EQ(exit_code(summarize(results).overall, false), 1);
}

TEST(Supervisor, AFreshWorkerGetsOnlyWhatIsLeftOfTheBudget) {
  // The hang outlasts the whole budget.
  const Results results =
      supervise(jobs_named({"hangs", "compiles-slowly"}), {{stand_in, {}, {.budget = Seconds{1}}}}, Seconds{2});
  EXPECT_EQ(results.tests[0].status, Status::error);
  EXPECT_TRUE(is_not_run(results.tests[1]));
}

TEST(Supervisor, ACompilerThatHangsCostsOneTest) {
  struct Row {
    CampaignOptions options;
    Seconds deadline;
    const char* reason;
  };
  for (const Row& row : {Row{briefly, Seconds{1}, "overran its deadline"},
                         Row{{.budget = Seconds{1}}, Seconds{3600}, "not run: the budget ended"}}) {
    const Results results =
        supervise(jobs_named({"before", "hangs-the-compiler", "after"}), {{stand_in, {}, row.options}}, row.deadline);
    EXPECT_EQ(results.tests[0].status, Status::pass) << row.reason;
    EXPECT_THAT(results.tests[1].reason, HasSubstr(row.reason));
    EXPECT_EQ(results.tests[2].status, Status::pass) << row.reason;
    EXPECT_NE(summarize(results).overall, Overall::pass) << row.reason;
  }
}

TEST(Supervisor, ABudgetInWhichNothingRanIsNoVerdict) {
  const Results results = supervise(jobs_named({"one", "two"}), {{stand_in, {}, {.budget = Seconds{1e-9}}}});
  EXPECT_EQ(headline(summarize(results)), "COULD NOT RUN: 2 not run; the budget ended before any test ran");
}

TEST(Supervisor, AssignmentsOnOneGpuTakeTurns) {
  const std::vector<Job> jobs = jobs_named({"one", "two"});
  const CampaignOptions longer{.time = Seconds{0.05}};
  Supervisor supervisor{
      {{stand_in, {}, longer}, {.make_backend = stand_in, .options = briefly, .after = 0}}, jobs, default_deadline};
  EXPECT_TRUE(supervisor.devices()[1].info()) << "it is described before its turn";
  std::vector<int> devices;
  supervisor.run([&](std::size_t, const TestResult& result) { devices.push_back(result.device); }, [] {});
  EXPECT_EQ(devices, (std::vector{0, 0, 1, 1}));
}

TEST(Supervisor, SignsOfLifeKeepALongTestFromItsDeadline) {
  const Results results = supervise(jobs_named({"long"}), {{stand_in, {}, {.time = Seconds{3}}}}, Seconds{2});
  EXPECT_EQ(results.tests[0].status, Status::pass) << results.tests[0].reason;
}

TEST(Supervisor, CountsPastThirtyTwoBitsCrossThePipeExactly) {
  const Results results = supervise(jobs_named({"many"}), {{stand_in, {}, {.iterations = 3 * past_32_bits}}});
  EXPECT_EQ(results.tests[0].iterations, 3 * past_32_bits);
  EXPECT_EQ(results.tests[0].outcomes.at(0).count, 3 * past_32_bits);
}

TEST(Supervisor, ABrokenDeviceDoesNotHoldUpItsNeighbours) {
  const MakeBackend refuses = []() -> std::unique_ptr<Backend> { throw RunError{"it fell off the bus"}; };
  const MakeBackend never_opens = []() -> std::unique_ptr<Backend> { hang(); };
  const Results results = supervise(
      jobs_named({"one"}), {{refuses, {}, briefly}, {stand_in, {}, briefly}, {never_opens, {}, briefly}}, Seconds{2});
  EXPECT_THAT(results.tests[0].reason, HasSubstr("fell off the bus"));
  EXPECT_EQ(results.tests[1].status, Status::pass);
  EXPECT_EQ(results.tests[1].device, 1);
  EXPECT_THAT(results.tests[2].reason, HasSubstr("deadline"));
}

TEST(Supervisor, KnownResultsAreNotRunAgain) {
  const TestResult known{.name = "is-killed", .status = Status::pass, .iterations = 77};
  const Results results = supervise(jobs_named({"is-killed", "new"}), {{stand_in, {known}, briefly}});
  EXPECT_EQ(results.tests[0], known);
  EXPECT_EQ(results.tests[1].iterations, 10U);
}

TEST(Supervisor, AWorkerThatIgnoresAStopIsKilled) {
  const std::vector<Job> jobs = jobs_named({"hangs", "after"});
  Supervisor supervisor{{{stand_in, {}, briefly}}, jobs, Seconds{3600}};
  int ticks_in_hand = 0;
  supervisor.run([](std::size_t, const TestResult&) {},
                 [&] {
                   if (supervisor.devices()[0].job_in_hand() && ++ticks_in_hand == 10) supervisor.stop();
                 });
  EXPECT_FALSE(supervisor.devices()[0].results()[1].has_value());
  EXPECT_EQ(::waitpid(-1, nullptr, WNOHANG), -1);
}

}  // namespace
}  // namespace dogcat
