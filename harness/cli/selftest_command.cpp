// `dogcat selftest`: proves that the gate can fire, by running broken tests and grading them as if they were intact.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "analysis/report/wording.hpp"
#include "harness/cli/common_options.hpp"
#include "harness/cli/run/devices.hpp"
#include "harness/cli/selftest/cases.hpp"
#include "harness/cli/selftest/planted_faults.hpp"
#include "harness/cli/terminal/result_text.hpp"
#include "harness/worker/signals.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

// On a busy machine threads seldom overlap, so what has not been caught is tried again for twice as long.
constexpr Seconds first_try{0.25};
constexpr Seconds default_patience{8};

using CaseResults = std::vector<std::optional<TestResult>>;  // by case

bool has_status(const std::optional<TestResult>& result, Status status) { return result && result->status == status; }

bool is_settled(const std::optional<TestResult>& result) {
  return has_status(result, Status::fail) || has_status(result, Status::error) || has_status(result, Status::skipped);
}

class Selftest {
 public:
  explicit Selftest(const Arguments& arguments)
      : patience_{duration_option(arguments, "--time").value_or(default_patience)},
        devices_{choose_devices(arguments, default_deadline)},
        cases_{selftest_cases(devices_.front().label == "CPU")},
        results_(devices_.size(), CaseResults(cases_.size())) {
    for (const SelftestCase& item : cases_) jobs_.push_back(item.job);
  }

  ExitStatus execute() {
    catch_stop_signals();
    std::uint64_t seed = 1;
    for (Seconds time = std::min(first_try, patience_);; time = std::min(2 * time, patience_)) {
      try_unsettled({.time = time, .seed = seed++});
      if (stop_signal() != 0) return status_after_signal();
      if (time >= patience_ || count(is_settled) == total()) return conclude();
    }
  }

 private:
  [[nodiscard]] std::size_t total() const { return devices_.size() * cases_.size(); }

  template <typename Predicate>
  [[nodiscard]] std::size_t count(const Predicate& wanted) const {
    std::size_t found = 0;
    for (const CaseResults& results : results_) found += std::count_if(results.begin(), results.end(), wanted);
    return found;
  }

  void try_unsettled(const CampaignOptions& options) {
    std::vector<Assignment> assignments;
    for (std::size_t device = 0; device < devices_.size(); ++device) {
      CaseResults settled(cases_.size());
      std::replace_copy_if(results_[device].begin(), results_[device].end(), settled.begin(), std::not_fn(is_settled),
                           std::nullopt);
      assignments.push_back({devices_[device].make_backend, std::move(settled), options});
    }
    Supervisor supervisor{std::move(assignments), jobs_, default_deadline};
    const std::vector<DeviceInfo> opened = opened_devices(supervisor, devices_);
    if (!std::exchange(introduced_, true)) {
      for (std::size_t i = 0; i < opened.size(); ++i)
        terminal_.write(device_banner(devices_[i].label, opened[i], terminal_));
      terminal_.write("Each test below is broken on purpose and graded as if intact, so each must fail.\n\n");
    }
    supervisor.run([&](std::size_t job, const TestResult& result) { results_[result.device][job] = result; }, [] {});
  }

  void print(const SelftestCase& item, const std::string& device, const std::optional<TestResult>& result) const {
    const bool caught = has_status(result, Status::fail);
    const char* const word = caught ? "caught" : is_settled(result) ? "ERROR " : "MISSED";
    terminal_.write(fmt::format("{}  {}  {} {}\n", terminal_.paint(caught ? Ink::green : Ink::red, word),
                                terminal_.paint(Ink::faint, device), terminal_.paint(Ink::bold, item.job.test.name),
                                item.sabotage));
    if (result) terminal_.write(indented(finding_text(item.job.test, *result), 10 + device.size()));
  }

  [[nodiscard]] ExitStatus conclude() const {
    for (std::size_t device = 0; device < devices_.size(); ++device) {
      for (std::size_t i = 0; i < cases_.size(); ++i) print(cases_[i], devices_[device].label, results_[device][i]);
    }
    const std::size_t caught = count([](const auto& result) { return has_status(result, Status::fail); });
    const bool all_caught = caught == total();
    const bool missed = count(is_settled) < total();
    const std::string verdict = fmt::format("{}: {} of {} reported as failures",
                                            all_caught ? "PASS"
                                            : missed   ? "FAIL"
                                                       : "COULD NOT RUN",
                                            caught, report::counted(total(), "broken test"));
    terminal_.write('\n' + terminal_.paint(all_caught ? Ink::green : Ink::red, verdict) +
                    (devices_.front().label == "CPU" ? "  (on the CPU and not a GPU)\n" : "\n"));
    return all_caught ? ExitStatus::ok : missed ? ExitStatus::failed : ExitStatus::could_not_run;
  }

  Terminal terminal_{stdout};
  Seconds patience_;
  std::vector<ChosenDevice> devices_;
  std::vector<SelftestCase> cases_;
  std::vector<Job> jobs_;
  std::vector<CaseResults> results_;  // by device
  bool introduced_ = false;
};

ExitStatus selftest(const Arguments& arguments) {
  if (arguments.has("--faults")) return plant_faults(arguments);
  if (!arguments.all("tests").empty() || arguments.has("--set"))
    throw InputError{"selftest takes tests only with --faults", "write: dogcat selftest --faults TEST..."};
  return Selftest{arguments}.execute();
}

}  // namespace

Command selftest_command() {
  return {.name = "selftest",
          .summary = "Prove that the gate can fire: run tests broken on purpose, and require each to fail",
          .options =
              {tests_option(false),
               {"--faults", "", "Plant each fault under these tests (default core), and say which catches it"},
               set_option(),
               devices_option(),
               {"--time", "DURATION",
                "The longest try that a test gets before it counts as missed (default 8s; with --faults, as in run)"}},
          .examples = {"dogcat selftest", "dogcat selftest --device all", "dogcat selftest --faults",
                       "dogcat selftest --faults my-suite/"},
          .run = selftest};
}

}  // namespace dogcat
