// `dogcat run`: runs tests in worker processes, shows and saves what they counted, and gives the verdict.
#include <algorithm>

#include "analysis/grading/summary.hpp"
#include "analysis/report/wording.hpp"
#include "harness/cli/common_options.hpp"
#include "harness/cli/result_formats.hpp"
#include "harness/cli/run/display.hpp"
#include "harness/cli/run/outputs.hpp"
#include "harness/cli/run/plan.hpp"
#include "harness/cli/run/resume.hpp"
#include "harness/worker/signals.hpp"

namespace dogcat {

Command run_command();

namespace {

constexpr std::size_t most_tests_in_detail = 4;

// What is left of a resumed run gets its share of the budget.
Assignment assign(const RunPlan& plan, const ChosenDevice& device, std::vector<std::optional<TestResult>> known) {
  Assignment assignment{device.make_backend, std::move(known), plan.options};
  if (assignment.options.budget && !assignment.results.empty()) {
    const auto left = std::count(assignment.results.begin(), assignment.results.end(), std::nullopt);
    *assignment.options.budget *= static_cast<double>(left) / static_cast<double>(plan.jobs.size());
  }
  return assignment;
}

class Run {
 public:
  explicit Run(const Arguments& arguments) : arguments_{arguments}, plan_{plan_run(arguments)}, outputs_{arguments} {
    if (arguments.has("--resume")) earlier_ = outputs_.recover();
    if (earlier_) {
      require_same_run(*earlier_, plan_.header, run_command(), arguments);
      plan_.header.runs = earlier_->runs;
    }
    devices_ = choose_devices(arguments, plan_.deadline);
  }

  ExitStatus execute() {
    catch_stop_signals();
    Supervisor supervisor{assignments(), plan_.jobs, plan_.deadline, began_};
    plan_.header.devices = opened_devices(supervisor, devices_);
    if (earlier_ && stop_signal() != 0) return status_after_signal();
    if (earlier_) require_same_devices(*earlier_, plan_.header.devices);

    Display display{outputs_.uses_standard_output() ? stderr : stdout,
                    plan_.jobs,
                    devices_,
                    plan_.options.budget,
                    plan_.jobs.size() <= most_tests_in_detail || arguments_.has("--verbose"),
                    began_};
    begin(supervisor, display);
    watch(supervisor, display);

    Results results = collect(supervisor);
    results.complete = !cut_short_ && stop_signal() == 0 && results.tests.size() == plan_.jobs.size() * devices_.size();
    return finish(results, supervisor, display);
  }

 private:
  [[nodiscard]] std::vector<Assignment> assignments() const {
    std::vector<Assignment> all;
    for (const ChosenDevice& device : devices_) {
      std::vector<std::optional<TestResult>> known;
      if (earlier_) known = finished_results(*earlier_, static_cast<int>(all.size()), plan_.jobs);
      all.push_back(assign(plan_, device, std::move(known)));
    }
    return all;
  }

  [[nodiscard]] Results collect(const Supervisor& supervisor) const {
    Results results = plan_.header;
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
      display.note(earlier_
                       ? "resuming; " + report::counted(so_far.tests.size(), "finished test") + " will not run again"
                       : "there is no run to resume, so this one starts from its first test");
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
    if (result.status == Status::fail && arguments_.has("--fail-fast")) supervisor.stop();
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
               {"--iterations", "COUNT", "Run each test this often: 10k, 10M, 1e7"},
               {"--time", "DURATION", "Run each test this long: 200ms, 3s. With --iterations, whichever comes first"},
               {"--budget", "DURATION", "Share this much time among all the tests: 5m"},
               set_option(),
               {"--seed", "N", "Seed for the stress settings (default 1)"},
               {"--verbose", "", "Print every histogram, and not only those of failures or of a few tests"},
               {"--strict", "", "Exit with status 4 if a test is inconclusive"},
               {"--fail-fast", "", "Stop at the first test that fails"},
               {"--shard", "I/N", "Run the I-th of N equal parts of the tests, counted from 1"},
               {"--resume", "", "Go on with the unfinished run in the --json file"},
               {"--deadline", "DURATION", "Give up on a test that shows no sign of life for this long (default 60s)"},
               {"--profile", "FILE|none", "Start tuning from this profile instead of the built-in one"},
               {"--replay", "FILE", "Use the stress settings in this result file, without tuning"},
               include_option(),
               define_option()}),
          .examples = {"dogcat run", "dogcat run tearing --set width=64,128 --html tearing.html",
                       "dogcat run my.litmus --time 3s", "dogcat run --device all --strict --junit results.xml",
                       "dogcat run tests/ --budget 5m --shard 2/8 --json shard2.json --resume"},
          .run = [](const Arguments& arguments) { return Run{arguments}.execute(); }};
}

}  // namespace dogcat
