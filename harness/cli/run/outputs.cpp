#include "harness/cli/run/outputs.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "harness/cli/result_formats.hpp"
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

bool is_standard_output(const std::string& path) {
  if (path == "-") return true;
  struct stat named{};
  struct stat standard{};
  return path != "/dev/null" && is_stream(path) && ::stat(path.c_str(), &named) == 0 &&
         ::fstat(STDOUT_FILENO, &standard) == 0 && named.st_dev == standard.st_dev && named.st_ino == standard.st_ino;
}

bool same_destination(const std::string& left, const std::string& right) {
  if (is_stream(left) || is_stream(right)) return is_standard_output(left) && is_standard_output(right);
  return fs::weakly_canonical(fs::absolute(left)) == fs::weakly_canonical(fs::absolute(right));
}

}  // namespace

Outputs::Outputs(const Arguments& arguments) {
  for (const ResultFormat& format : result_formats()) {
    const std::string option = format.option;
    const std::optional<std::string> path = arguments.one(option);
    if (!path) continue;
    // `run --json MP.litmus` is a forgotten file name, and would destroy the test.
    if (path->ends_with(".litmus")) throw InputError{option + " would overwrite the test '" + *path + "'"};
    require_writable(*path);
    for (const File& other : files_) {
      if (same_destination(*path, other.path)) throw InputError{other.option + " and " + option + " name one file"};
    }
    files_.push_back({option, *path, std::bind(format.render, std::placeholders::_1, arguments.has("--strict"))});
  }
  result_file_ = arguments.one("--json").value_or("-");
  if (!is_stream(result_file_)) journal_.emplace(result_file_);
}

bool Outputs::uses_standard_output() const {
  return std::any_of(files_.begin(), files_.end(), [](const File& file) { return is_standard_output(file.path); });
}

std::optional<Results> Outputs::recover() {
  if (!journal_) throw InputError{"--resume needs --json FILE", "name the result file of the run to go on with"};
  if (std::optional<Results> journaled = journal_->recover()) return journaled;
  if (!fs::exists(result_file_)) return std::nullopt;
  return load_results(result_file_);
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
    write_file_atomically(result_file_, write_results(so_far()));
    next_checkpoint_ = start + std::max<Clock::duration>(least_checkpoint_interval,
                                                         run_time_per_checkpoint_time * (Clock::now() - start));
  });
}

void Outputs::save(const Results& results) {
  std::string failures;
  for (const File& file : files_) {
    try {
      write_file_atomically(file.path, file.render(results));
      if (journal_ && file.option == "--json") journal_->discard();
    } catch (const RunError& error) {
      failures.append(failures.empty() ? "" : "; ").append(error.what());
    }
  }
  if (failures.empty()) return;
  throw RunError{failures, journal_ ? "mend that, then add --resume to save the results without running again" : ""};
}

}  // namespace dogcat
