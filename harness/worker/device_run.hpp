// device_run.hpp: one device's share of a run. Keeps a worker going until every job has a result, whatever befalls it.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "harness/worker/worker.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {

struct Assignment {
  MakeBackend make_backend;
  std::vector<std::optional<TestResult>> results;  // by job; those already known are not run again
  CampaignOptions options;
  std::set<std::size_t> continued;  // jobs that run although they have a result, to whose counts they add
  std::function<void(std::size_t job, TestResult&)> annotate;  // if set, completes each new result
  std::optional<std::size_t> after;  // an earlier assignment on the same hardware, which must end first
};

// How long a worker may show no sign of life before it is killed.
inline constexpr Seconds default_deadline{60};

class DeviceRun {
 public:
  using OnResult = std::function<void(std::size_t job, const TestResult&)>;

  // `device` goes into each result.
  DeviceRun(int device, Assignment assignment, std::span<const Job> jobs, Seconds deadline,
            std::chrono::steady_clock::time_point budget_start);

  // Starts the first worker. If the assignment comes after another, that one only describes the device, and the jobs
  // wait for take_turn().
  void open();
  void take_turn();
  [[nodiscard]] const std::optional<std::size_t>& after() const { return assignment_.after; }
  [[nodiscard]] bool awaits_turn() const { return awaits_turn_; }

  // Both read what the worker has sent, and neither blocks. `waited` is the time since the last call.
  void advance_until_open(Seconds waited);
  void advance(Seconds waited, const OnResult& on_result);

  // The job in hand is finished as incomplete. A worker that does not get there soon is killed.
  void request_stop();

  [[nodiscard]] bool opening() const { return worker_ && !info_; }
  [[nodiscard]] bool running() const { return worker_ != nullptr; }
  [[nodiscard]] int descriptor() const { return worker_ ? worker_->process().descriptor() : -1; }

  // Once opening() is false: one of these is set, unless a stop came first.
  [[nodiscard]] const std::optional<DeviceInfo>& info() const { return info_; }
  [[nodiscard]] const std::optional<RunError>& open_error() const { return open_error_; }

  [[nodiscard]] std::optional<std::size_t> job_in_hand() const { return in_hand_; }
  [[nodiscard]] std::uint64_t iterations_in_hand() const { return worker_ ? worker_->pulse().iterations.load() : 0; }
  [[nodiscard]] std::size_t pending() const { return pending_.size(); }
  [[nodiscard]] const std::vector<std::optional<TestResult>>& results() const { return assignment_.results; }

 private:
  void start_worker();
  void read_messages(Seconds waited, const OnResult& on_result, bool until_open);
  void handle(const Message& message, const OnResult& on_result);
  void receive_result(std::size_t job, const std::string& line, const OnResult& on_result);
  void lose_worker(const RunError& cause, const OnResult& on_result);
  void record(std::size_t job, TestResult result, const OnResult& on_result);
  void record_error(std::size_t job, const std::string& reason, const OnResult& on_result);

  int device_;
  Assignment assignment_;
  std::span<const Job> jobs_;
  Seconds deadline_;
  std::chrono::steady_clock::time_point budget_start_;
  std::set<std::size_t> pending_;
  std::map<std::size_t, TestResult> counted_before_;  // of the continued jobs
  std::optional<DeviceInfo> info_;
  std::optional<RunError> open_error_;
  std::optional<Seconds> stopping_for_;
  bool awaits_turn_ = false;

  // Of the present worker.
  std::unique_ptr<Worker> worker_;
  bool ready_ = false;
  std::optional<std::size_t> in_hand_;
  std::optional<std::size_t> last_finished_;
  std::uint64_t launches_seen_ = 0;
  Seconds silence_{0};
};

}  // namespace dogcat
