#include "harness/worker/device_run.hpp"

#include <fmt/format.h>

#include <utility>

#include "analysis/compare/merge.hpp"
#include "harness/campaign/test_run.hpp"
#include "results/json.hpp"

namespace dogcat {
namespace {

using namespace std::chrono_literals;

// A worker with no counts in hand is only waiting for a compiler; one with counts may have many to grade.
constexpr Seconds time_to_stop{1};
constexpr Seconds time_to_stop_with_counts{10};
constexpr std::chrono::milliseconds time_to_exit = 10s;
// One that has reported all it has may still be waiting for a compiler.
constexpr std::chrono::milliseconds time_to_exit_in_haste = 300ms;

}  // namespace

DeviceRun::DeviceRun(int device, Assignment assignment, std::span<const Job> jobs, Seconds deadline,
                     std::chrono::steady_clock::time_point budget_start)
    : device_{device},
      assignment_{std::move(assignment)},
      jobs_{jobs},
      deadline_{deadline},
      budget_start_{budget_start} {
  assignment_.results.resize(jobs.size());
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    if (!assignment_.results[job]) pending_.insert(pending_.end(), job);
  }
  for (const std::size_t job : assignment_.continued) {
    pending_.insert(job);
    counted_before_.emplace(job, assignment_.results.at(job).value()).first->second.complete = true;
  }
}

void DeviceRun::open() {
  awaits_turn_ = assignment_.after.has_value();
  if (!stopping_for_) start_worker();
}

void DeviceRun::take_turn() {
  awaits_turn_ = false;
  if (!open_error_ && !stopping_for_ && !pending_.empty()) start_worker();
}

void DeviceRun::start_worker() {
  ready_ = false;
  last_finished_.reset();
  launches_seen_ = 0;
  silence_ = {};
  std::vector<std::size_t> chosen;
  if (!awaits_turn_) chosen.assign(pending_.begin(), pending_.end());
  try {
    worker_ = std::make_unique<Worker>(assignment_.make_backend, jobs_, chosen, assignment_.options, budget_start_);
  } catch (const RunError& error) {
    open_error_ = error;
  }
}

void DeviceRun::request_stop() {
  if (!stopping_for_) stopping_for_ = Seconds{0};
  if (worker_) worker_->pulse().stop = true;
}

void DeviceRun::advance_until_open(Seconds waited) {
  if (opening()) read_messages(waited, {}, true);
  if (awaits_turn_ && !opening()) worker_.reset();
}

void DeviceRun::advance(Seconds waited, const OnResult& on_result) {
  if (worker_) read_messages(waited, on_result, false);
  while (open_error_ && !stopping_for_ && !pending_.empty()) {
    record_error(*pending_.begin(), std::string{"the device could not be opened: "} + open_error_->what(), on_result);
  }
}

void DeviceRun::read_messages(Seconds waited, const OnResult& on_result, bool until_open) {
  silence_ += waited;
  if (stopping_for_) *stopping_for_ += waited;
  // A few at a time, so that a talkative worker cannot keep signals and other devices waiting.
  for (int handled = 0; const std::optional<Message> message = worker_->process().receive();) {
    silence_ = {};
    handle(*message, on_result);
    if (!worker_ || until_open || ++handled == 256) return;
  }

  const std::uint64_t launches = worker_->pulse().launches;
  if (std::exchange(launches_seen_, launches) != launches) silence_ = {};
  if (worker_->process().hung_up()) {
    lose_worker(RunError{"the worker process " + worker_->process().end(1s)}, on_result);
  } else if (silence_ > deadline_) {
    lose_worker(
        RunError{fmt::format("the worker process overran its deadline: no sign of life for {:g} s", deadline_.count())},
        on_result);
  } else if (stopping_for_ > (in_hand_ && iterations_in_hand() > 0 ? time_to_stop_with_counts : time_to_stop)) {
    worker_.reset();
  }
}

void DeviceRun::handle(const Message& message, const OnResult& on_result) {
  const std::string& kind = message.at(0);
  if (kind == "ready") {
    ready_ = true;
    info_ = parse_device_info(message.at(1));
  } else if (kind == "started") {
    in_hand_ = std::stoul(message.at(1));
  } else if (kind == "finished") {
    in_hand_.reset();
    last_finished_ = std::stoul(message.at(1));
    receive_result(*last_finished_, message.at(2), on_result);
  } else {
    worker_->process().end(assignment_.options.budget || stopping_for_ ? time_to_exit_in_haste : time_to_exit);
    if (kind == "done") {
      worker_.reset();
    } else if (kind == "fault" && last_finished_ && !in_hand_) {
      // The campaign has already put the fault down to its job.
      worker_.reset();
      if (!pending_.empty() && !stopping_for_) start_worker();
    } else {
      lose_worker(RunError{message.at(1), kind == "error" ? message.at(2) : ""}, on_result);
    }
  }
}

void DeviceRun::receive_result(std::size_t job, const std::string& line, const OnResult& on_result) {
  std::optional<TestResult> result;
  try {
    result = parse_test_result(line);
  } catch (const InputError& error) {
    record_error(job, std::string{"its result could not be read: "} + error.what(), on_result);
  }
  if (!result) return;
  if (const auto before = counted_before_.find(job); before != counted_before_.end())
    add_result(*result, before->second);
  record(job, std::move(*result), on_result);
}

void DeviceRun::lose_worker(const RunError& cause, const OnResult& on_result) {
  worker_.reset();
  if (!ready_) {
    open_error_ = cause;
    return;
  }
  // Some job always takes the blame, so the run cannot pass, and each new worker has less to do than the last.
  std::optional<std::size_t> suspect = std::exchange(in_hand_, std::nullopt);
  if (!suspect) suspect = pending_.empty() ? last_finished_ : *pending_.begin();
  if (suspect) record_error(*suspect, cause.what(), on_result);
  if (!pending_.empty() && !stopping_for_) start_worker();
}

void DeviceRun::record(std::size_t job, TestResult result, const OnResult& on_result) {
  result.device = device_;
  if (assignment_.annotate) assignment_.annotate(job, result);
  pending_.erase(job);
  on_result(job, assignment_.results.at(job).emplace(std::move(result)));
}

// Counts from before the accident stay, and so does a failure.
void DeviceRun::record_error(std::size_t job, const std::string& reason, const OnResult& on_result) {
  const std::optional<TestResult>& earlier = assignment_.results[job];
  TestResult result = earlier ? *earlier : describe_test(jobs_[job].test);
  if (result.status == Status::fail) {
    result.reason += "; later, " + reason;
  } else {
    result.status = Status::error;
    result.reason = reason;
  }
  record(job, std::move(result), on_result);
}

}  // namespace dogcat
