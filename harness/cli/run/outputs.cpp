#include "harness/cli/run/outputs.hpp"

#include <algorithm>
#include <filesystem>

#include "analysis/report/findings/findings.hpp"
#include "harness/cli/output_guard.hpp"
#include "litmus/support/error.hpp"
#include "results/json.hpp"
#include "results/output_file.hpp"

namespace dogcat {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds least_checkpoint_interval{2};
// Checkpoints take at most one part in this many of a run, however large its results grow.
constexpr int run_time_per_checkpoint_time = 50;

}  // namespace

Outputs::Outputs(const Arguments& arguments) : strict_{arguments.has("--strict")} {
  for (const ResultFormat& format : result_formats()) {
    if (const auto path = arguments.one(format.option)) files_.push_back({&format, *path});
  }
  result_file_ = arguments.one("--json").value_or("-");
  if (!is_stream(result_file_)) journal_.emplace(result_file_);
}

bool Outputs::uses_standard_output() const {
  return std::any_of(files_.begin(), files_.end(), [](const File& file) { return is_standard_output(file.path); });
}

std::optional<Results> Outputs::recover() {
  if (!journal_) throw InputError{"--resume needs --json FILE", "name the result file of the run to go on with"};
  std::optional<Results> journaled = journal_->recover();
  if (!fs::exists(result_file_)) return journaled;
  if (!journaled) {
    Results saved = load_results(result_file_);
    const bool never_began = !saved.complete && saved.devices.empty();
    return never_began ? std::nullopt : std::optional{std::move(saved)};
  }
  try {
    // Only checkpoints tell how long the run has taken.
    const std::vector<RunInfo> runs = load_results(result_file_).runs;
    if (runs.size() == 1 && journaled->runs.size() == 1 && runs[0].id == journaled->runs[0].id) journaled->runs = runs;
  } catch (const InputError&) {
    return journaled;  // the file is not this run's
  }
  return journaled;
}

void Outputs::begin(const Results& so_far) {
  if (journal_) journal_->begin(so_far);
  next_checkpoint_ = Clock::now() + least_checkpoint_interval;
}

std::optional<std::string> Outputs::unless_disk_failed(const std::function<void()>& write) {
  if (!journal_ || disk_failed_) return std::nullopt;
  try {
    write();
    return std::nullopt;
  } catch (const RunError& error) {
    disk_failed_ = true;
    return std::string{error.what()} + "; results stay in memory until the run ends";
  }
}

std::optional<std::string> Outputs::record(const TestResult& result) {
  unsaved_ = true;
  return unless_disk_failed([&] { journal_->append(result); });
}

std::optional<std::string> Outputs::checkpoint(const std::function<Results()>& so_far) {
  const Clock::time_point start = Clock::now();
  if (!unsaved_ || start < next_checkpoint_) return std::nullopt;
  unsaved_ = false;
  return unless_disk_failed([&] {
    write_file_atomically(result_file_, render_json(so_far()));
    next_checkpoint_ = start + std::max<Clock::duration>(least_checkpoint_interval,
                                                         run_time_per_checkpoint_time * (Clock::now() - start));
  });
}

void Outputs::save(const Results& results) {
  std::string failures;
  for (const File& file : files_) {
    try {
      write_file_atomically(file.path, file.format->render(results, strict_));
      if (journal_ && file.path == result_file_) journal_->discard();
    } catch (const RunError& error) {
      failures.append(failures.empty() ? "" : "; ").append(error.what());
    }
  }
  if (failures.empty()) return;
  throw RunError{failures, journal_ ? "mend that, then add --resume to save the results without running again" : ""};
}

}  // namespace dogcat
