#include "harness/worker/worker.hpp"

#include <poll.h>
#include <sys/mman.h>

#include <algorithm>

#include "harness/campaign/preparation_pool.hpp"
#include "harness/gpu/driver.hpp"
#include "kernels/toolchain/compiler_processes.hpp"
#include "kernels/toolchain/process.hpp"
#include "litmus/support/error.hpp"
#include "results/json.hpp"

namespace dogcat {
namespace {

using Clock = std::chrono::steady_clock;

std::shared_ptr<WorkerPulse> make_shared_pulse() {
  void* const page = ::mmap(nullptr, sizeof(WorkerPulse), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) throw std::bad_alloc{};
  return {new (page) WorkerPulse, [](WorkerPulse* pulse) { ::munmap(pulse, sizeof(WorkerPulse)); }};
}

class Reporter final : public CampaignObserver {
 public:
  Reporter(const SendMessage& send, WorkerPulse& pulse, std::span<const std::size_t> chosen)
      : send_{send}, pulse_{pulse}, chosen_{chosen} {}

  void started(std::size_t job) override {
    pulse_.iterations = 0;
    send_({"started", std::to_string(chosen_[job])});
  }
  void progressed(std::size_t /*job*/, std::uint64_t iterations) override {
    pulse_.iterations = iterations;
    ++pulse_.launches;
  }
  void finished(std::size_t job, const TestResult& result) override {
    send_({"finished", std::to_string(chosen_[job]), write_test_result(result)});
  }
  [[nodiscard]] bool stop_requested() override { return pulse_.stop; }
  void ended() override {
    stop_programs();
    send_({"done"});
  }

 private:
  const SendMessage& send_;
  WorkerPulse& pulse_;
  std::span<const std::size_t> chosen_;
};

CampaignOptions with_remaining_budget(CampaignOptions options, Clock::time_point budget_start) {
  if (options.budget) options.budget = *options.budget - (Clock::now() - budget_start);
  return options;
}

}  // namespace

Worker::Worker(const MakeBackend& make_backend, std::span<const Job> jobs, std::span<const std::size_t> chosen,
               const CampaignOptions& options, Clock::time_point budget_start)
    : pulse_{make_shared_pulse()}, process_{[&](const SendMessage& send) {
        const CompilerProcesses compilers{
            std::min(compiler_processes_wanted(options), static_cast<int>(chosen.size()))};
        const std::unique_ptr<Backend> backend = make_backend();
        send({"ready", write_device_info(backend->device())});
        std::vector<Job> own;
        own.reserve(chosen.size());
        for (const std::size_t job : chosen) own.push_back(jobs[job]);
        Reporter reporter{send, *pulse_, chosen};
        try {
          run_campaign(own, *backend, with_remaining_budget(options, budget_start), reporter);
        } catch (const DeviceFault& fault) {
          send({"fault", fault.what()});
        }
      }} {}

int count_gpus_in_child(Seconds patience) {
  ChildProcess child{[](const SendMessage& send) { send({"count", std::to_string(gpu_count())}); }};
  const auto deadline = Clock::now() + patience;
  while (Clock::now() < deadline) {
    pollfd readable{.fd = child.descriptor(), .events = POLLIN};
    ::poll(&readable, 1, 100);
    if (const std::optional<Message> message = child.receive()) {
      if (message->at(0) == "error") throw RunError{message->at(1), message->at(2)};
      child.end(std::chrono::seconds{5});
      return std::stoi(message->at(1));
    }
    if (child.hung_up()) throw RunError{"the process that looked for GPUs " + child.end(std::chrono::seconds{1})};
  }
  throw RunError{"the NVIDIA driver does not answer", "see whether nvidia-smi does"};
}

}  // namespace dogcat
