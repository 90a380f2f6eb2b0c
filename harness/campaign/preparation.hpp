// preparation.hpp: checks, compiles and audits tests on all cores, a little ahead of the device.
#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <thread>

#include "analysis/grading/controls.hpp"
#include "harness/campaign/campaign.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {

struct PreparedControl {
  JudgedControl twin;
  std::unique_ptr<Executable> executable;
};

struct PreparedTest {
  Judge judge;
  std::unique_ptr<Executable> executable;
  std::optional<Audit> audit;
  std::vector<PreparedControl> controls;
  // If set, it compiles further controls, for when those above stay silent.
  std::function<std::vector<PreparedControl>()> spare_controls;
};

// The model fails a test that cannot be run.
class FailsUnrun : public RunError {
 public:
  FailsUnrun(const std::string& reason, Judge judge) : RunError{reason}, judge_{std::move(judge)} {}
  [[nodiscard]] const Judge& judge() const noexcept { return judge_; }

 private:
  Judge judge_;
};

[[nodiscard]] int preparing_threads();

class Preparation {
 public:
  Preparation(std::span<const Job> jobs, Backend& backend);
  ~Preparation();
  Preparation(const Preparation&) = delete;
  Preparation& operator=(const Preparation&) = delete;

  [[nodiscard]] bool is_ready(std::size_t job) const;
  // Jobs are taken in order. Throws what preparing the job threw; empty if `give_up` turned true while waiting.
  [[nodiscard]] std::optional<PreparedTest> take(std::size_t job, const std::function<bool()>& give_up);

 private:
  void work();

  std::span<const Job> jobs_;
  Backend& backend_;
  std::vector<std::promise<PreparedTest>> prepared_;
  std::vector<std::future<PreparedTest>> futures_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t next_ = 0;
  std::size_t taken_ = 0;
  bool closing_ = false;
  std::vector<std::jthread> workers_;  // last, so that they end first
};

}  // namespace dogcat
