// `dogcat run`: runs tests in worker processes, shows and saves what they counted, and gives the verdict.
#include <fmt/format.h>

#include <algorithm>

#include "analysis/grading/summary.hpp"
#include "analysis/report/wording.hpp"
#include "harness/campaign/budget.hpp"
#include "harness/cli/common_options.hpp"
#include "harness/cli/output_guard.hpp"
#include "harness/cli/result_formats.hpp"
#include "harness/cli/run/compilers.hpp"
#include "harness/cli/run/display.hpp"
#include "harness/cli/run/outputs.hpp"
#include "harness/cli/run/plan.hpp"
#include "harness/cli/run/resume.hpp"
#include "harness/worker/signals.hpp"

namespace dogcat {

Command run_command();

namespace {

constexpr std::size_t most_tests_in_detail = 4;
constexpr Seconds least_budget{0.001};

// What a budget keeps back for closing the devices and saving the results.
Seconds time_to_wrap_up(Seconds budget, std::size_t results) {
  return std::min(budget / 4, Seconds{0.6} + Seconds{0.5e-3} * results);
}

class Run {
 public:
  explicit Run(const Arguments& arguments) : arguments_{arguments}, plan_{plan_run(arguments)}, outputs_{arguments} {
    if (arguments.has("--resume")) earlier_ = outputs_.recover();
    if (earlier_) {
      require_same_run(*earlier_, plan_.header, run_command(), arguments);
      plan_.header.runs = earlier_->runs;
      spent_before_ = Seconds{earlier_->runs.front().seconds.value_or(0)};
      if (auto& budget = plan_.options.budget) budget = std::max(*budget - spent_before_, least_budget);
    }
    withdraw_earlier_outputs(arguments);
    devices_ = under_each_nvrtc(choose_devices(arguments, plan_.deadline), plan_.nvrtcs);
  }

  ExitStatus execute() {
    catch_stop_signals();
    Supervisor supervisor{assignments(), plan_.jobs, plan_.deadline, began_};
    plan_.header.devices = opened_devices(supervisor, devices_);
    for (std::size_t index = 0; turns() > 1 && index < devices_.size(); ++index) {
      if (const auto& info = supervisor.devices()[index].info()) devices_[index].label += ", " + info->compiler;
    }
    if (earlier_ && stop_signal() != 0) return status_after_signal();
    if (earlier_) require_same_devices(*earlier_, plan_.header.devices);

    Display display{outputs_.uses_standard_output() ? stderr : stdout,
                    plan_.jobs,
                    devices_,
                    plan_.options,
                    plan_.jobs.size() <= most_tests_in_detail || arguments_.has("--verbose"),
                    began_};
    begin(supervisor, display);
    watch(supervisor, display);

    Results results = collect(supervisor);
    results.complete = !cut_short_ && stop_signal() == 0 && results.tests.size() == plan_.jobs.size() * devices_.size();
    return finish(results, supervisor, display);
  }

 private:
  [[nodiscard]] std::size_t turns() const { return devices_.back().turn + 1; }

  [[nodiscard]] std::vector<Assignment> assignments() const {
    std::vector<Assignment> all;
    all.reserve(devices_.size());
    for (const ChosenDevice& device : devices_) {
      all.push_back({.make_backend = device.make_backend,
                     .options = plan_.options,
                     .annotate = [this](std::size_t job, TestResult& result) { plan_.annotate(job, result); }});
      if (device.turn > 0) all.back().after = all.size() - 1 - devices_.size() / turns();
      if (auto& budget = all.back().options.budget) {
        Seconds whole = *budget + spent_before_;
        whole -= time_to_wrap_up(whole, plan_.jobs.size() * devices_.size());
        // Each compiler's turn ends with its equal part of the budget, whichever attempt it falls in.
        budget = whole * (device.turn + 1) / turns() - spent_before_;
      }
      if (earlier_) take_over(static_cast<int>(all.size()) - 1, all.back());
    }
    return all;
  }

  // A test that was stopped midway starts again. But where only the budget ends a test, every sound one goes on.
  void take_over(int device, Assignment& assignment) const {
    const bool goes_on =
        is_open_ended(plan_.options) && !earlier_->complete && *assignment.options.budget > least_budget;
    assignment.results = earlier_results(*earlier_, device, plan_.jobs);
    for (std::size_t job = 0; job < plan_.jobs.size(); ++job) {
      std::optional<TestResult>& result = assignment.results[job];
      if (!result) continue;
      plan_.annotate(job, *result);
      const bool sound = result->status == Status::pass || result->status == Status::inconclusive;
      if (sound && (goes_on || (is_open_ended(plan_.options) && is_unfinished(*result)))) {
        assignment.continued.insert(job);
      } else if (is_unfinished(*result)) {
        result.reset();
      }
    }
  }

  [[nodiscard]] Results collect(const Supervisor& supervisor) const {
    Results results = plan_.header;
    results.runs.front().seconds = Seconds{spent_before_ + (std::chrono::steady_clock::now() - began_)}.count();
    for (const DeviceRun& device : supervisor.devices()) {
      for (const std::optional<TestResult>& result : device.results()) {
        if (result) results.tests.push_back(*result);
      }
    }
    return results;
  }

  void begin(Supervisor& supervisor, Display& display) {
    const Results so_far = collect(supervisor);
    outputs_.begin(so_far);
    if (arguments_.has("--resume")) {
      const std::string tests = report::counted(so_far.tests.size(), "finished test");
      display.note(!earlier_ ? "there is no run to resume, so this one starts from its first test"
                   : is_open_ended(plan_.options)
                       ? fmt::format("resuming, with {} of the budget spent", duration_text(spent_before_.count()))
                       : "resuming; " + tests + " will not run again");
    }
    display.open(so_far);
    for (const DeviceRun& device : supervisor.devices()) {
      for (std::size_t job = 0; job < plan_.jobs.size(); ++job) {
        if (device.results()[job]) show(job, *device.results()[job], supervisor, display);
      }
    }
  }

  void show(std::size_t job, const TestResult& result, Supervisor& supervisor, Display& display) {
    display.result(job, result);
    if (result.status == Status::fail && !result.known_failure && arguments_.has("--fail-fast")) supervisor.stop();
  }

  void watch(Supervisor& supervisor, Display& display) {
    const auto on_result = [&](std::size_t job, const TestResult& result) {
      if (const auto warning = outputs_.record(result)) display.note(*warning);
      show(job, result, supervisor, display);
    };
    const auto on_tick = [&] {
      if (const auto warning = outputs_.checkpoint([&] { return collect(supervisor); })) display.note(*warning);
      display.progress(supervisor);
      // With no reader and no file, nobody will ever see the counts.
      if (display.broken() && outputs_.empty()) {
        cut_short_ = true;
        supervisor.stop();
      }
    };
    supervisor.run(on_result, on_tick);
  }

  // Saving comes first, since printing can block for good on a pipe that nobody reads.
  ExitStatus finish(const Results& results, const Supervisor& supervisor, Display& display) {
    std::optional<RunError> unsaved;
    try {
      outputs_.save(results);
    } catch (const RunError& error) {
      unsaved = error;
    }
    display.close(supervisor, results);
    const auto status =
        stop_signal() != 0 ? status_after_signal()
                           : static_cast<ExitStatus>(exit_code(summarize(results).overall, arguments_.has("--strict")));
    if (!unsaved) return status;
    // A failure, or a signal, matters more.
    if (status != ExitStatus::failed && stop_signal() == 0) throw RunError{*unsaved};
    display.note(std::string{"error: "} + unsaved->what());
    return status;
  }

  const std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  const Arguments& arguments_;
  RunPlan plan_;
  Outputs outputs_;
  std::optional<Results> earlier_;
  Seconds spent_before_{0};
  std::vector<ChosenDevice> devices_;
  bool cut_short_ = false;
};

}  // namespace

Command run_command() {
  Option tests = tests_option(false);
  tests.help += " (default: the suite core)";
  return {.name = "run",
          .summary = "Run tests, count their outcomes and grade them against the PTX memory model",
          .options = with_formats(
              result_formats(),
              {tests,
               devices_option(),
               {"--fold-gpus", "", "Let one GPU play all the GPUs of a test, and label its result as folded"},
               {"--iterations", "COUNT", "Run each test this often: 10k, 10M, 1e7"},
               {"--time", "DURATION", "Run each test this long: 200ms, 3s. With --iterations, whichever comes first"},
               {"--budget", "DURATION", "Share this much time among all the tests: 5m"},
               set_option(),
               {"--seed", "N", "Seed for the stress settings (default 1)"},
               {"--verbose", "", "Print every histogram, and not only those of failures or of a few tests"},
               {"--strict", "", "Exit with status 4 if a test is inconclusive"},
               {"--fail-fast", "", "Stop at the first test that fails"},
               known_failures_option(),
               fail_on_skip_option(),
               {"--shard", "I/N", "Run the I-th of N equal parts of the tests, counted from 1"},
               {"--resume", "", "Go on with the unfinished run in the --json file"},
               {"--deadline", "DURATION", "Give up on a test that shows no sign of life for this long (default 60s)"},
               {"--profile", "FILE|none", "Start tuning from this profile instead of the built-in one"},
               {"--replay", "FILE", "Use the stress settings in this result file, without tuning"},
               nvrtc_option(),
               arch_option(),
               include_option(),
               define_option()}),
          .examples = {"dogcat run", "dogcat run tearing --set width=64,128 --html tearing.html",
                       "dogcat run my.litmus --time 3s", "dogcat run --device all --strict --junit results.xml",
                       "dogcat run tests/ --budget 5m --shard 2/8 --json shard2.json --resume"},
          .run = [](const Arguments& arguments) { return Run{arguments}.execute(); },
          .writes_results = true};
}

}  // namespace dogcat
