#include "harness/cli/selftest/planted_faults.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "analysis/report/wording.hpp"
#include "harness/campaign/fault_search.hpp"
#include "harness/cli/common_options.hpp"
#include "harness/cli/run/devices.hpp"
#include "harness/cli/terminal/progress.hpp"
#include "harness/cli/terminal/result_text.hpp"
#include "harness/worker/signals.hpp"
#include "litmus/support/text.hpp"

namespace dogcat {
namespace {

constexpr Seconds open_search_time{0.2};

struct OutcomeWords {
  FaultOutcome outcome;
  std::string_view label;
  Ink ink;
  std::string_view counted_as;
};

// What needs attention comes last, next to the verdict.
constexpr std::array outcome_words{
    OutcomeWords{FaultOutcome::caught, "caught", Ink::green, "caught"},
    OutcomeWords{FaultOutcome::same_code, "same code", Ink::faint, "compile to the same code"},
    OutcomeWords{FaultOutcome::unseen, "unseen", Ink::yellow, "not shown by this device"},
    OutcomeWords{FaultOutcome::untested, "no test", Ink::yellow, "without a test"},
    OutcomeWords{FaultOutcome::missed, "MISSED", Ink::red, "missed"},
    OutcomeWords{FaultOutcome::error, "ERROR", Ink::red, "could not be tried"}};

std::string evidence(const FaultFinding& finding, const Exposure& exposure) {
  if (!finding.result) {
    if (exposure.struck == 0) return "no test has the instruction";
    return fmt::format("the instruction is in {}, but no verdict rests on it",
                       report::counted(exposure.struck, "test"));
  }
  const TestResult& result = *finding.result;
  const std::string tests = report::counted(finding.tests_run, "test");
  switch (finding.outcome) {
    case FaultOutcome::caught: return "by " + result.name;
    case FaultOutcome::same_code: return "in " + result.name;
    case FaultOutcome::unseen:
      return fmt::format("missed by {}, and by a search for it: 0 in {}", tests,
                         report::rounded_count(finding.iterations));
    case FaultOutcome::missed:
      return fmt::format("by {}; tuned for it, {} fails: {}", tests, result.name, result.reason);
    case FaultOutcome::untested:
    case FaultOutcome::error: break;
  }
  return result.name + ": " + result.reason;
}

std::size_t count_of(std::span<const FaultFinding> findings, FaultOutcome outcome) {
  return std::ranges::count(findings, outcome, &FaultFinding::outcome);
}

class PlantedFaults {
 public:
  explicit PlantedFaults(const Arguments& arguments)
      : tests_{selected_tests(arguments, {"core"})},
        time_{duration_option(arguments, "--time")},
        devices_{choose_devices(arguments, default_deadline)},
        exposures_{find_exposures(all_faults(), tests_, FaultSearch::most_tests)} {}

  ExitStatus execute() {
    catch_stop_signals();
    ExitStatus status = ExitStatus::ok;
    for (const ChosenDevice& device : devices_) {
      FaultSearch search{all_faults(), tests_, exposures_};
      introduce(device);
      for (std::vector<Job> jobs; stop_signal() == 0 && !(jobs = search.next_round()).empty();)
        run_round(device, jobs, search);
      if (stop_signal() != 0) return status_after_signal();
      list(search.findings());
      const ExitStatus own = conclude(search.findings());
      if (status != ExitStatus::failed && own != ExitStatus::ok) status = own;
    }
    return status;
  }

 private:
  void introduce(const ChosenDevice& device) const {
    const Supervisor supervisor{{{device.make_backend}}, {}, default_deadline};
    terminal_.write(device_banner(device.label, opened_devices(supervisor, {device}).front(), terminal_));
    terminal_.write(fmt::format("Each of {} faults is planted under {}, of which it should make one fail.\n\n",
                                all_faults().size(), report::counted(tests_.size(), "test")));
  }

  void run_round(const ChosenDevice& device, const std::vector<Job>& jobs, FaultSearch& search) const {
    const CampaignOptions options{.time = search.round_is_open() ? time_.value_or(open_search_time) : time_,
                                  .suite_size = tests_.size()};
    Supervisor supervisor{
        {{device.make_backend, std::vector<std::optional<TestResult>>(jobs.size()), options}}, jobs, default_deadline};
    Progress progress;
    const DeviceRun& run = supervisor.devices().front();
    supervisor.run([](std::size_t /*job*/, const TestResult& /*result*/) {},
                   [&] {
                     const std::size_t done = jobs.size() - run.pending();
                     progress.show(static_cast<double>(done) / static_cast<double>(jobs.size()),
                                   fmt::format("{} of {} {}", done, jobs.size(),
                                               search.round_is_open() ? "searches" : "runs under a fault"));
                   });
    for (std::size_t job = 0; job < jobs.size(); ++job) {
      if (const std::optional<TestResult>& result = run.results()[job]) search.record(job, *result);
    }
  }

  void list(std::span<const FaultFinding> findings) const {
    std::size_t width = 0;
    for (const Fault& fault : all_faults()) width = std::max(width, describe(fault).size());
    for (const OutcomeWords& words : outcome_words) {
      for (std::size_t fault = 0; fault < findings.size(); ++fault) {
        if (findings[fault].outcome != words.outcome) continue;
        terminal_.write(fmt::format("{}  {:{}}  {}", terminal_.paint(words.ink, fmt::format("{:9}", words.label)),
                                    describe(all_faults()[fault]), width,
                                    indented(evidence(findings[fault], exposures_[fault]), 0)));
      }
    }
  }

  [[nodiscard]] ExitStatus conclude(std::span<const FaultFinding> findings) const {
    std::vector<std::string> counts;
    for (const OutcomeWords& words : outcome_words) {
      const std::size_t count = count_of(findings, words.outcome);
      if (count > 0 || words.outcome == FaultOutcome::caught)
        counts.push_back(fmt::format("{} {}", count, words.counted_as));
    }
    const bool errors = count_of(findings, FaultOutcome::error) > 0;
    const bool fails =
        count_of(findings, FaultOutcome::missed) > 0 || (!errors && count_of(findings, FaultOutcome::caught) == 0);
    const std::string verdict = fmt::format("{}: of {} faults, {}",
                                            fails    ? "FAIL"
                                            : errors ? "COULD NOT RUN"
                                                     : "PASS",
                                            findings.size(), join(counts, ", "));
    terminal_.write('\n' + terminal_.paint(fails || errors ? Ink::red : Ink::green, verdict) + '\n');
    return fails ? ExitStatus::failed : errors ? ExitStatus::could_not_run : ExitStatus::ok;
  }

  Terminal terminal_{stdout};
  std::vector<Test> tests_;
  std::optional<Seconds> time_;
  std::vector<ChosenDevice> devices_;
  std::vector<Exposure> exposures_;
};

}  // namespace

ExitStatus plant_faults(const Arguments& arguments) { return PlantedFaults{arguments}.execute(); }

}  // namespace dogcat
