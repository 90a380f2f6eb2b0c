#include "harness/campaign/preparation_pool.hpp"

#include <algorithm>
#include <utility>

#include "harness/campaign/budget.hpp"
#include "harness/tuning/shape.hpp"
#include "kernels/toolchain/disassembler.hpp"
#include "kernels/toolchain/process.hpp"

namespace dogcat {
namespace {

// Each compiler holds some tens of megabytes, and each prepared test its cubins.
constexpr int most_workers = 15;
constexpr int most_replacements = 4;
constexpr std::size_t most_ahead = 192;
// How many kernels are worth the device's wait: nvdisasm takes as long to start as to read 16.
constexpr std::size_t disassembly_batch = 48;

int preparing_threads() { return std::min(usable_core_count(), most_workers); }

std::string outline_key(const Test& test) {
  std::string key = shape_of(test);
  for (const Thread& thread : test.threads) {
    for (const Instruction& step : thread.code) key += static_cast<char>(step.opcode);
  }
  return key;
}

bool includes_library(const Job& job) { return job.test.spelling == Spelling::atomic_ref; }

}  // namespace

int compiler_processes_wanted(const CampaignOptions& options) {
  return preparing_threads() + (options.budget ? most_replacements : 0) + 1;
}

PreparationPool::PreparationPool(std::span<const Job> jobs, Backend& backend, const CampaignOptions& options)
    : jobs_{jobs}, backend_{backend}, options_{options}, usual_threads_{preparing_threads()}, slots_(jobs.size()) {
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    slots_[job].outline = outline_key(jobs[job].test);
    untaken_.insert(untaken_.end(), job);
  }
  unstarted_ = untaken_;
  for (int count = usual_threads_; count > 0; --count) threads_.emplace_back([this] { work(); });
}

PreparationPool::~PreparationPool() {
  const Lock lock{mutex_};
  closing_ = true;
  changed_.notify_all();
}

void PreparationPool::work() {
  lower_priority();  // so that the thread that feeds the device never waits for a core
  for (Lock lock{mutex_}; !closing_;) {
    if (!spares_.empty()) {
      std::pair<std::size_t, SparesTask> spare = std::move(spares_.front());
      spares_.pop_front();
      work_on(spare.first, lock, std::ref(spare.second));
    } else if (is_batch_due()) {
      audit_batch(lock);
    } else if (const std::optional<std::size_t> job = job_to_start()) {
      prepare(*job, lock);
    } else {
      changed_.wait(lock);
    }
  }
}

// While the first with an outline is being compiled, another would repeat its work. And each process that meets libcu++
// parses it anew, so half of them are spared that.
std::optional<std::size_t> PreparationPool::job_to_start() const {
  if (unstarted_.empty()) return std::nullopt;
  const std::size_t first = *unstarted_.begin();
  // A job that was passed over may be the very one that the device waits for.
  if (ahead_ >= most_ahead) return device_waits_ && in_work_.empty() ? std::optional{first} : std::nullopt;
  for (auto job = unstarted_.begin(); job != unstarted_.end() && *job < first + most_ahead / 2; ++job) {
    if (2 * parsing_library_ >= usual_threads_ && includes_library(jobs_[*job])) continue;
    const auto outline = outlines_.find(slots_[*job].outline);
    if (outline == outlines_.end() || outline->second) return *job;
  }
  return first;
}

// A full batch costs least. But the device should start soon, have its next tests before it needs them, and have few
// left when the compilers end. Even so, a batch gathers for longer than the disassembler takes to start.
bool PreparationPool::is_batch_due() const {
  if (unaudited_.empty()) return false;
  if (unaudited_.size() >= disassembly_batch || (unstarted_.empty() && in_work_.empty())) return true;
  const Seconds past = Clock::now() - start_;
  const Seconds to_come = past * unstarted_.size() / (jobs_.size() - unstarted_.size());
  const Seconds worthwhile = std::max(std::min(past, to_come) / 3, 2 * quickest_batch_.value_or(Seconds{0}));
  const Seconds patience = std::clamp(worthwhile, Seconds{0.3}, Seconds{3});
  return (device_waits_ || ready_.size() < unaudited_.size()) && Clock::now() - unaudited_since_ > patience;
}

void PreparationPool::work_on(std::size_t job, Lock& lock, const std::function<void()>& task) {
  in_work_[job] = Clock::now();
  lock.unlock();
  try {
    task();
  } catch (...) {
    slots_[job].error = std::current_exception();
  }
  lock.lock();
  in_work_.erase(job);
}

void PreparationPool::prepare(std::size_t job, Lock& lock) {
  Slot& slot = slots_[job];
  unstarted_.erase(job);
  ++ahead_;
  outlines_.emplace(slot.outline, false);
  const int parses_library = includes_library(jobs_[job]) ? 1 : 0;
  parsing_library_ += parses_library;
  bool awaits_batch = false;
  work_on(job, lock, [&] {
    PreparedTest& test = slot.prepared.emplace(prepare_job(jobs_[job], backend_, is_open_ended(options_)));
    awaits_batch = test.wants_audit && !test.executable->cubins_to_audit().empty();
    if (test.wants_audit && !awaits_batch) test.audit = test.executable->audit();
  });
  outlines_[slot.outline] = true;
  parsing_library_ -= parses_library;
  if (!awaits_batch) {
    ready_.insert(job);
    became_ready_.notify_all();
    return;
  }
  if (unaudited_.empty()) unaudited_since_ = Clock::now();
  unaudited_.push_back(job);
}

void PreparationPool::audit_batch(Lock& lock) {
  std::vector<std::size_t> batch = std::exchange(unaudited_, {});
  std::ranges::sort(batch);
  const Clock::time_point start = Clock::now();
  work_on(batch.front(), lock, [&] {
    std::vector<std::string_view> cubins;
    for (const std::size_t job : batch)
      std::ranges::copy(slots_[job].prepared->executable->cubins_to_audit(), std::back_inserter(cubins));
    disassemble_ahead(cubins);
  });
  const Seconds took = Clock::now() - start;
  if (batch.size() > 1) quickest_batch_ = std::min(quickest_batch_.value_or(took), took);
  for (const std::size_t job : batch) {
    if (closing_) return;
    work_on(job, lock, [&] { slots_[job].prepared->audit = slots_[job].prepared->executable->audit(); });
    ready_.insert(job);
    became_ready_.notify_all();
  }
}

// Without a budget, the run can afford to wait for its deadline.
void PreparationPool::replace_stuck_threads() {
  if (!options_.budget) return;
  const Seconds patience = std::clamp(*options_.budget / 10, Seconds{0.1}, Seconds{10});
  const auto stuck =
      std::ranges::count_if(in_work_, [&](const auto& entry) { return Clock::now() - entry.second > patience; });
  if (stuck > 0 && std::ssize(threads_) < usual_threads_ + std::min<std::ptrdiff_t>(stuck, most_replacements))
    threads_.emplace_back([this] { work(); });
}

std::optional<std::size_t> PreparationPool::ready_job() {
  const Lock lock{mutex_};
  device_waits_ = ready_.empty() || (!options_.budget && *ready_.begin() != *untaken_.begin());
  replace_stuck_threads();
  changed_.notify_one();
  return device_waits_ ? std::nullopt : std::optional{*ready_.begin()};
}

PreparedTest PreparationPool::take(std::size_t job) {
  untaken_.erase(job);
  {
    const Lock lock{mutex_};
    ready_.erase(job);
    --ahead_;
    changed_.notify_one();
  }
  Slot slot = std::move(slots_[job]);
  if (slot.error) std::rethrow_exception(slot.error);
  PreparedTest& test = slot.prepared.value();
  if (options_.budget && test.spare_controls) test.spare_controls = in_background(job, std::move(test.spare_controls));
  return std::move(test);
}

// Under a budget alone the device has other tests to run meanwhile. With a limit for each test there is no coming
// back, so it waits, but only for as long as the budget lasts.
SpareControls PreparationPool::in_background(std::size_t job, SpareControls compile) {
  const auto result = std::make_shared<std::future<std::vector<PreparedControl>>>();
  const auto wait_until = start_ + (is_open_ended(options_) ? Seconds{0} : options_.budget.value());
  return [=, this, compile = std::move(compile)]() -> std::optional<std::vector<PreparedControl>> {
    if (!result->valid()) {
      const Lock lock{mutex_};
      *result = spares_.emplace_back(job, [compile] { return compile().value(); }).second.get_future();
      changed_.notify_one();
    }
    if (result->wait_until(wait_until) != std::future_status::ready) return std::nullopt;
    return result->get();
  };
}

std::optional<std::size_t> PreparationPool::slowest_job() {
  const Lock lock{mutex_};
  if (in_work_.empty()) return std::nullopt;
  return std::ranges::min_element(in_work_, {}, [](const auto& entry) { return entry.second; })->first;
}

void PreparationPool::wait_for_a_job() {
  Lock lock{mutex_};
  if (!options_.budget || ready_.empty()) became_ready_.wait_for(lock, std::chrono::milliseconds{20});
}

}  // namespace dogcat
