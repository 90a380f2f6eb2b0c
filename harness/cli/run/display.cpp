#include "harness/cli/run/display.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/report/wording.hpp"
#include "harness/campaign/budget.hpp"

namespace dogcat {
namespace {

// One very long name must not push every finding off the screen.
constexpr std::size_t widest_name = 64;

}  // namespace

Display::Display(std::FILE* stream, std::span<const Job> jobs, const std::vector<ChosenDevice>& devices,
                 const CampaignOptions& options, bool detailed, std::chrono::steady_clock::time_point began)
    : terminal_{stream},
      jobs_{jobs},
      budget_{options.budget},
      retries_{!sets_limits(options)},
      layout_{.detailed = detailed},
      began_{began},
      printed_(devices.size(), std::vector<bool>(jobs.size())) {
  for (const ChosenDevice& device : devices) labels_.push_back(device.label);
  for (const Job& job : jobs) {
    layout_.name_width = std::max(layout_.name_width, std::min(job.test.name.size(), widest_name));
  }
}

void Display::open(const Results& so_far) {
  const std::string& shard = so_far.runs.front().shard;
  std::string text =
      fmt::format("dogcat {}: {}{}, seed {}\n", so_far.tool.version, report::counted(jobs_.size(), "test"),
                  shard.empty() ? "" : " in shard " + shard, so_far.seed);
  for (std::size_t i = 0; i < labels_.size(); ++i) text += device_banner(labels_[i], so_far.devices[i], terminal_);
  terminal_.write(text + '\n');
}

void Display::print(std::size_t job, const TestResult& result) {
  const std::string& label = labels_[result.device];
  layout_.device = labels_.size() > 1 || label == "CPU" ? label : "";
  progress_.clear();
  terminal_.write(result_text(jobs_[job].test, result, layout_, terminal_));
  printed_[result.device][job] = true;
}

void Display::result(std::size_t job, const TestResult& result) {
  const bool urgent = result.status == Status::fail || result.status == Status::error;
  const bool may_change = budget_ || (retries_ && result.status == Status::inconclusive);
  if (!printed_[result.device][job] && (!may_change || urgent)) print(job, result);
}

void Display::progress(const Supervisor& supervisor) {
  const std::size_t total = jobs_.size() * labels_.size();
  std::size_t done = total;
  std::string in_hand;
  for (const DeviceRun& device : supervisor.devices()) {
    done -= device.pending();
    if (!device.job_in_hand()) continue;
    in_hand = "  " + jobs_[*device.job_in_hand()].test.name;
    if (const std::uint64_t iterations = device.iterations_in_hand())
      in_hand += ", " + report::rounded_count(iterations);
  }
  const double fraction = static_cast<double>(done) / static_cast<double>(total);
  progress_.show(
      budget_ ? elapsed() / *budget_ : fraction,
      fmt::format("{}/{}{}  {}{}{}", done, total, labels_.front() == "CPU" ? " on the CPU" : "",
                  duration_text(elapsed().count()), budget_ ? " of " + duration_text(budget_->count()) : "", in_hand));
}

void Display::note(const std::string& text) {
  progress_.clear();
  Terminal{stderr}.write("dogcat: " + text + '\n');
}

void Display::close(const Supervisor& supervisor, const Results& results) {
  progress_.clear();
  for (const DeviceRun& device : supervisor.devices()) {
    for (std::size_t job = 0; job < jobs_.size(); ++job) {
      if (const std::optional<TestResult>& known = device.results()[job]) {
        if (!printed_[known->device][job]) print(job, *known);
      }
    }
  }
  terminal_.write(closing_summary(results, elapsed().count(), terminal_));
}

}  // namespace dogcat
