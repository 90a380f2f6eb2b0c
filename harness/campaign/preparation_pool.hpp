// preparation_pool.hpp: prepares and audits tests on all cores, a little ahead of the device.
#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <map>
#include <mutex>
#include <set>
#include <thread>

#include "harness/campaign/preparation.hpp"

namespace dogcat {

// One for each thread, with those that may take over from stuck ones under a budget; and one kept for libcu++.
[[nodiscard]] int compiler_processes_wanted(const CampaignOptions& options);

// Its members are for the one thread that runs the campaign.
class PreparationPool {
 public:
  PreparationPool(std::span<const Job> jobs, Backend& backend, const CampaignOptions& options);
  ~PreparationPool();
  PreparationPool(const PreparationPool&) = delete;
  PreparationPool& operator=(const PreparationPool&) = delete;

  // The next job in order, if it is ready. Under a budget, any that is.
  [[nodiscard]] std::optional<std::size_t> ready_job();
  // Throws what preparing the job threw.
  [[nodiscard]] PreparedTest take(std::size_t job);
  [[nodiscard]] const std::set<std::size_t>& untaken() const { return untaken_; }

  // The job that a thread has been working on for longest.
  [[nodiscard]] std::optional<std::size_t> slowest_job();
  // Returns within 20 ms.
  void wait_for_a_job();

 private:
  using Clock = std::chrono::steady_clock;
  using Lock = std::unique_lock<std::mutex>;
  using SparesTask = std::packaged_task<std::vector<PreparedControl>()>;

  struct Slot {
    std::string outline;  // jobs that agree in this are likely to share one (outline.hpp)
    std::optional<PreparedTest> prepared;
    std::exception_ptr error;
  };

  // These take the lock held, and let go of it while they work.
  void prepare(std::size_t job, Lock& lock);
  void audit_batch(Lock& lock);
  void work_on(std::size_t job, Lock& lock, const std::function<void()>& task);

  void work();
  [[nodiscard]] std::optional<std::size_t> job_to_start() const;
  [[nodiscard]] bool is_batch_due() const;
  void replace_stuck_threads();
  [[nodiscard]] SpareControls in_background(std::size_t job, SpareControls compile);

  std::span<const Job> jobs_;
  Backend& backend_;
  const CampaignOptions& options_;
  const int usual_threads_;  // while none is stuck
  const Clock::time_point start_ = Clock::now();
  std::vector<Slot> slots_;
  std::set<std::size_t> untaken_;

  std::mutex mutex_;  // for all below
  std::condition_variable changed_;
  std::condition_variable became_ready_;
  std::set<std::size_t> unstarted_;
  std::map<std::size_t, Clock::time_point> in_work_;  // and since when
  std::vector<std::size_t> unaudited_;
  Clock::time_point unaudited_since_;
  std::optional<Seconds> quickest_batch_;  // mostly the disassembler's start
  std::set<std::size_t> ready_;
  std::map<std::string, bool> outlines_;  // that have been started, and whether a job of it is compiled
  std::deque<std::pair<std::size_t, SparesTask>> spares_;  // with their jobs
  std::size_t ahead_ = 0;                                  // started, and not taken
  int parsing_library_ = 0;                                // jobs in work that include libcu++
  bool device_waits_ = false;
  bool closing_ = false;
  std::vector<std::jthread> threads_;  // last, so that they end first
};

}  // namespace dogcat
