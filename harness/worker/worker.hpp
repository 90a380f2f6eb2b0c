// worker.hpp: one campaign in a process of its own, since one fault poisons a CUDA context for good.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <span>

#include "harness/campaign/campaign.hpp"
#include "harness/worker/child_process.hpp"

namespace dogcat {

using MakeBackend = std::function<std::unique_ptr<Backend>()>;

// What changes too often to be worth a message, in memory that both processes see.
struct WorkerPulse {
  std::atomic<bool> stop{false};
  std::atomic<std::uint64_t> launches{0};
  std::atomic<std::uint64_t> iterations{0};  // of the job in hand
};

// Sends {"ready", device}; then {"started", job} and {"finished", job, result} as the campaign goes; and last {"done"},
// {"fault", cause} or {"error", cause, hint}. `job` is an index into `jobs`, of which it runs those in `chosen`.
class Worker {
 public:
  // The budget in `options` counts from `budget_start`.
  Worker(const MakeBackend& make_backend, std::span<const Job> jobs, std::span<const std::size_t> chosen,
         const CampaignOptions& options, std::chrono::steady_clock::time_point budget_start);

  [[nodiscard]] WorkerPulse& pulse() const { return *pulse_; }
  [[nodiscard]] ChildProcess& process() { return process_; }

 private:
  std::shared_ptr<WorkerPulse> pulse_;
  ChildProcess process_;
};

// gpu_count(), asked in a child so that this process can still fork workers. Throws RunError.
[[nodiscard]] int count_gpus_in_child(Seconds patience);

}  // namespace dogcat
