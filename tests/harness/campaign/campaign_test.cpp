#include "harness/campaign/campaign.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <numeric>

#include "harness/campaign/budget.hpp"
#include "litmus/catalog/selection.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

// Plays message passing. `behave(ordered, launch)` says how many of a launch's iterations read stale data.
class ScriptedBackend final : public Backend {
 public:
  using Behaviour = std::function<std::uint64_t(bool ordered, const Launch&)>;
  explicit ScriptedBackend(Behaviour behave, std::vector<Knob> knobs = {{"delay", {0, 1, 2}}})
      : behave_{std::move(behave)}, knobs_{std::move(knobs)} {}

  [[nodiscard]] DeviceInfo device() const override { return {.kind = "gpu", .arch = "scripted"}; }
  [[nodiscard]] std::uint64_t default_iterations() const override { return 1000; }
  [[nodiscard]] std::unique_ptr<Executable> prepare(const dogcat::Test& test, OutcomePredicate /*is_target*/) override {
    const auto& writer = test.threads.front().code;
    return std::make_unique<Script>(behave_, knobs_, writer.back().order == Order::release);
  }

 private:
  struct Script final : Executable {
    Script(Behaviour behaviour, std::vector<Knob> knobs, bool is_ordered)
        : behave{std::move(behaviour)}, offered{std::move(knobs)}, ordered{is_ordered} {}
    [[nodiscard]] std::vector<Knob> knobs() const override { return offered; }
    [[nodiscard]] std::optional<Audit> audit() const override { return std::nullopt; }
    [[nodiscard]] Sample run(const Launch& launch) override {
      const std::uint64_t iterations = std::min<std::uint64_t>(launch.iterations, 1000);
      const std::uint64_t stale = std::min(behave(ordered, launch), iterations - 1);
      Sample sample{{{{{1, 1}}, iterations - stale}}, iterations, 1};
      if (stale > 0) sample.histogram[{{1, 0}}] = stale;
      return sample;
    }
    Behaviour behave;
    std::vector<Knob> offered;
    bool ordered;
  };

  Behaviour behave_;
  std::vector<Knob> knobs_;
};

// A weakened twin reads stale data `weakened_sightings` times a launch.
struct SwapsShowMost final : Backend {
  explicit SwapsShowMost(std::uint64_t weakened_sightings)
      : in_order{[=](bool ordered, const Launch&) { return ordered ? 0 : weakened_sightings; }} {}
  [[nodiscard]] DeviceInfo device() const override { return in_order.device(); }
  [[nodiscard]] std::uint64_t default_iterations() const override { return 1000; }
  [[nodiscard]] std::unique_ptr<Executable> prepare(const dogcat::Test& test, OutcomePredicate is_target) override {
    return (test.threads.front().code.front().address.location == 0 ? in_order : swapped).prepare(test, is_target);
  }
  ScriptedBackend in_order;
  ScriptedBackend swapped{[](bool, const Launch&) { return 200; }};
};

struct Recorder final : CampaignObserver {
  void started(std::size_t /*job*/) override {}
  void progressed(std::size_t /*job*/, std::uint64_t /*iterations*/) override {}
  void finished(std::size_t job, const TestResult& result) override {
    last = result;
    order.push_back(job);
    audited += result.audit ? 1 : 0;
  }
  [[nodiscard]] bool stop_requested() override { return false; }
  TestResult last;
  std::vector<std::size_t> order;
  std::size_t audited = 0;
};

std::vector<Job> ordered_message() {
  return {{select_tests(std::vector<std::string>{"classic/MP-acquire_release-gpu-two_blocks"}).at(0)}};
}

void run_ordered_test(const ScriptedBackend::Behaviour& behave, Recorder& recorder,
                      const CampaignOptions& options = {.iterations = 12'345}) {
  const std::vector<Job> jobs = ordered_message();
  ScriptedBackend backend{behave};
  run_campaign(jobs, backend, options, recorder);
}

TEST(Campaign, TheTestRunsUnderTheStressThatFiredItsControlAndKeepsItsCountsApart) {
  Recorder recorder;
  run_ordered_test(
      [](bool ordered, const Launch& launch) { return !ordered && launch.stress.at("delay") == 2 ? 200 : 0; },
      recorder);
  const TestResult& result = recorder.last;
  EXPECT_EQ(result.status, Status::pass);
  EXPECT_EQ(result.stress, (StressSettings{{"delay", 2}}));
  EXPECT_GT(result.control.value().count, 0U);
  ASSERT_EQ(result.outcomes.size(), 1U);
  EXPECT_EQ(result.outcomes.front().count, 12'345U);
}

TEST(Campaign, TheFirstSightingIsTimedAndNoLaterOne) {
  Recorder recorder;
  run_ordered_test([](bool ordered, const Launch&) { return ordered ? 0 : 200; }, recorder);
  EXPECT_EQ(recorder.last.target.first_seconds, std::nullopt) << "the control's sightings are not the test's";
  run_ordered_test([](bool, const Launch&) { return 200; }, recorder, {.iterations = 1000});
  EXPECT_EQ(recorder.last.target.first_seconds, recorder.last.seconds) << "one launch";
  run_ordered_test([](bool, const Launch&) { return 200; }, recorder);
  EXPECT_LT(recorder.last.target.first_seconds.value(), recorder.last.seconds) << "the first of 13";
}

TEST(Campaign, APlantedFaultIsInTheCodeThatRunsButNotInTheTestThatIsGraded) {
  const std::vector<Job> jobs{
      {.test = select_tests(std::vector<std::string>{"classic/MP-acquire_release-gpu-two_blocks"}).at(0),
       .fault = Fault{Opcode::store, ChangeOrder{Order::relaxed}}}};
  ScriptedBackend backend{[](bool ordered, const Launch&) { return ordered ? 0 : 200; }};
  Recorder recorder;
  run_campaign(jobs, backend, {.iterations = 5000}, recorder);
  EXPECT_EQ(recorder.last.failure, FailureKind::forbidden);
  EXPECT_NE(recorder.last.source.find("st.release"), std::string::npos);
  EXPECT_TRUE(recorder.last.control) << "it runs under the ordinary controls";
}

TEST(Campaign, AGuardedTestAlsoMeetsALateReaderWithAWarmCache) {
  // No draw or mutation gives this delay.
  ScriptedBackend backend{[](bool ordered, const Launch& launch) {
                            const bool is_late = launch.stress.at("P1.delay") > 0;
                            return !ordered || (is_late && launch.stress.at("P1.warm_L0") == 1) ? 200 : 0;
                          },
                          {{"P1.delay", {0}}, {"P1.warm_L0", {0}}}};
  const std::vector<Job> jobs = ordered_message();
  Recorder recorder;
  run_campaign(jobs, backend, {.iterations = 1'000'000}, recorder);
  EXPECT_EQ(recorder.last.failure, FailureKind::forbidden);
}

TEST(Campaign, AControlThatIsTooRareForTheIterationsGivesWayToASwappedOne) {
  SwapsShowMost backend{1};
  const std::vector<Job> jobs = ordered_message();
  Recorder recorder;
  run_campaign(jobs, backend, {.iterations = 1000}, recorder);
  EXPECT_EQ(recorder.last.status, Status::pass);
  EXPECT_EQ(recorder.last.control.value().kind, ControlKind::swapped);
}

TEST(Campaign, TheSettingOfAControlThatFiredOnceIsTriedBesideThatOfACoarserOne) {
  std::vector<std::int64_t> delays(100'000);
  std::iota(delays.begin(), delays.end(), 0);
  std::int64_t lucky_delay = 0;
  const auto behave = [&](bool ordered, const Launch& launch) {
    const std::int64_t delay = launch.stress.at("delay");
    if (ordered) return delay != 0 && delay == lucky_delay ? 200 : 0;
    if (lucky_delay != 0 || delay == 0) return 0;
    lucky_delay = delay;
    return 1;
  };
  SwapsShowMost backend{0};
  backend.in_order = ScriptedBackend{behave, {{"delay", delays}}};
  const std::vector<Job> jobs = ordered_message();
  Recorder recorder;
  run_campaign(jobs, backend, {.iterations = 1'000'000}, recorder);
  EXPECT_EQ(recorder.last.control.value().kind, ControlKind::swapped);
  EXPECT_EQ(recorder.last.failure, FailureKind::forbidden);
}

TEST(Campaign, ASwappedControlIsTriedWithRoomForTheOthersFences) {
  SwapsShowMost backend{0};
  // No draw or mutation gives this gap.
  backend.swapped = ScriptedBackend{
      [](bool, const Launch& launch) { return launch.stress.at("P0.gap") >= 4000 ? 200 : 0; }, {{"P0.gap", {0}}}};
  const std::vector<Job> jobs = ordered_message();
  Recorder recorder;
  run_campaign(jobs, backend, {.iterations = 5000}, recorder);
  EXPECT_EQ(recorder.last.status, Status::pass);
  EXPECT_EQ(recorder.last.control.value().kind, ControlKind::swapped);
}

TEST(Campaign, ASilentOneStepControlGivesWayToTheSpareOnes) {
  SwapsShowMost backend{0};
  const std::vector<Job> jobs = ordered_message();
  // Under a budget they are compiled in the background.
  for (const CampaignOptions& options :
       {CampaignOptions{.iterations = 5000}, {.iterations = 5000, .budget = Seconds{60}}, {.budget = Seconds{1}}}) {
    Recorder recorder;
    run_campaign(jobs, backend, options, recorder);
    EXPECT_EQ(recorder.last.status, Status::pass);
    EXPECT_EQ(recorder.last.control.value().kind, ControlKind::swapped);
  }
}

TEST(Campaign, ATestIsAuditedWhetherOrNotItWaitsForABatch) {
  struct Altered final : Executable {
    explicit Altered(bool has_cubin) : cubins(has_cubin ? 1 : 0, "no cubin") {}
    [[nodiscard]] std::vector<Knob> knobs() const override { return {{"delay", {0, 1}}}; }
    [[nodiscard]] std::vector<std::string_view> cubins_to_audit() const override { return cubins; }
    [[nodiscard]] std::optional<Audit> audit() const override {
      return Audit{Audit::State::changed, {"a load is gone"}};
    }
    [[nodiscard]] Sample run(const Launch& /*launch*/) override { return {{{{{1, 1}}, 1}}, 1, 1}; }
    std::vector<std::string_view> cubins;
  };
  struct Alters final : Backend {
    [[nodiscard]] DeviceInfo device() const override { return {.kind = "gpu"}; }
    [[nodiscard]] std::uint64_t default_iterations() const override { return 1; }
    [[nodiscard]] std::unique_ptr<Executable> prepare(const dogcat::Test& /*test*/,
                                                      OutcomePredicate /*target*/) override {
      return std::make_unique<Altered>(++prepared % 3 != 0);
    }
    std::atomic<int> prepared = 0;
  } backend;
  const std::vector<Job> jobs(250, {select_tests(std::vector<std::string>{"classic/MP-relaxed-gpu-two_blocks"}).at(0)});
  Recorder recorder;
  run_campaign(jobs, backend, {.iterations = 1}, recorder);
  ASSERT_EQ(recorder.order.size(), jobs.size());
  EXPECT_TRUE(std::ranges::is_sorted(recorder.order));
  EXPECT_EQ(recorder.audited, jobs.size());
}

TEST(BudgetPlanner, TimeGoesWhereThereIsNoClearAnswer) {
  const dogcat::Test test = select_tests(std::vector<std::string>{"classic/MP-relaxed-gpu-two_blocks"}).at(0);
  struct Row {
    Standing first, second;
    double least, most;  // the first one's share
    const char* why;
  };
  for (const Row& row : {Row{Standing::shown, Standing::guarded, 0, 0, "only a guard gains from more"},
                         Row{Standing::guarded, Standing::silent, 0.05, 0.15, "guards keep a tenth"},
                         Row{Standing::unguarded, Standing::silent, 0.7, 1, "a silent control comes first"},
                         Row{Standing::shown, Standing::shown, 0.4, 0.6, "the budget is used up all the same"}}) {
    const std::array standings{row.first, row.second};
    BudgetPlanner planner;
    for (std::size_t job = 0; job < standings.size(); ++job) {
      planner.add(job, test);
      planner.record(job, standings.at(job), Seconds{0});
    }
    constexpr Seconds budget{100};
    Seconds first{0};
    for (Seconds left = budget; left > Seconds{0};) {
      const Slice slice = planner.next(left).value();
      planner.record(slice.job, standings.at(slice.job), slice.time);
      if (slice.job == 0) first += slice.time;
      left -= slice.time;
    }
    EXPECT_GE(first / budget, row.least) << row.why;
    EXPECT_LE(first / budget, row.most) << row.why;
  }
}

TEST(Campaign, UnderABudgetAClearAnswerEndsATest) {
  const std::vector<Job> jobs{
      {select_tests(std::vector<std::string>{"classic/MP-relaxed-gpu-two_blocks"}).at(0)},
      {select_tests(std::vector<std::string>{"classic/MP-acquire_release-gpu-two_blocks"}).at(0)}};
  struct OnlyTheFirstShows final : Backend {
    [[nodiscard]] DeviceInfo device() const override { return silent.device(); }
    [[nodiscard]] std::uint64_t default_iterations() const override { return 1000; }
    [[nodiscard]] std::unique_ptr<Executable> prepare(const dogcat::Test& test, OutcomePredicate is_target) override {
      return (test.name.ends_with("MP-relaxed-gpu-two_blocks") ? loud : silent).prepare(test, is_target);
    }
    ScriptedBackend silent{[](bool, const Launch&) { return 0; }};
    ScriptedBackend loud{[](bool, const Launch&) { return 500; }};
  } backend;
  Recorder recorder;
  run_campaign(jobs, backend, {.budget = Seconds{1.5}}, recorder);
  const auto from_the_second = std::ranges::subrange(std::ranges::find(recorder.order, 1), recorder.order.end());
  EXPECT_GT(std::ranges::count(from_the_second, 1), 0);
  EXPECT_LE(std::ranges::count(from_the_second, 0), 1) << "at most its first look";
}

TEST(Campaign, ASilentControlIsInconclusive) {
  Recorder recorder;
  run_ordered_test([](bool, const Launch&) { return 0; }, recorder);
  EXPECT_EQ(recorder.last.status, Status::inconclusive);
}

TEST(Campaign, AnInconclusiveTestGetsMoreTimeUnlessTheUserSetIt) {
  for (const auto& [options, status] :
       {std::pair{CampaignOptions{}, Status::pass}, {CampaignOptions{.iterations = 12'345}, Status::inconclusive}}) {
    Recorder recorder;
    const auto fires_late = [&](bool ordered, const Launch&) {
      return !ordered && !recorder.last.name.empty() ? 200 : 0;
    };
    run_ordered_test(fires_late, recorder, options);
    EXPECT_EQ(recorder.last.status, status);
  }
}

TEST(Campaign, AFaultKeepsTheFailureThatCameBeforeIt) {
  Recorder recorder;
  int launches = 0;
  const auto fault_after_stale_read = [&](bool ordered, const Launch&) {
    if (ordered && ++launches > 1) throw DeviceFault{"the GPU faulted"};
    return 200;
  };
  EXPECT_THROW(run_ordered_test(fault_after_stale_read, recorder), DeviceFault);
  EXPECT_EQ(recorder.last.status, Status::fail);
  EXPECT_EQ(recorder.last.iterations, 1000U);
}

}  // namespace
}  // namespace dogcat
