#include "harness/cpu/race.hpp"

#include <sched.h>

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <random>
#include <thread>
#include <utility>

#include "kernels/toolchain/process.hpp"

namespace dogcat::cpu {
namespace {

constexpr std::uint32_t jumps_per_pass = 64;
constexpr int most_passes = 256;
// In a pass where nobody moved, one thread may still have written what another had just finished reading.
constexpr int idle_passes_to_give_up = 2;
// Instances times passes. Keeps a batch of long spins to some tens of milliseconds.
constexpr std::size_t work_per_batch = 32768;
constexpr std::chrono::microseconds time_to_wake{80};
// Every thread has its turn in every pass, so one that has lost its core delays a verdict on a hang, and cannot sway
// it. The second half of these passes must change nothing.
constexpr int patient_passes = 32;
constexpr std::uint32_t patient_jumps_per_pass = 2048;
constexpr std::size_t patient_instances = 2;
// Which thread comes first is much the same throughout a batch, so a hang may need several to happen again.
constexpr std::uint64_t least_patient_batches = 16;

// Settings may come from a file that someone edited.
std::int64_t setting(const Launch& launch, const std::string& name) {
  const std::vector<Knob> knobs = stress_knobs();
  const auto& values = std::find_if(knobs.begin(), knobs.end(), [&](const Knob& k) { return k.name == name; })->values;
  const auto given = launch.stress.find(name);
  if (given == launch.stress.end()) return values.front();
  return std::clamp<std::int64_t>(given->second, 0, *std::max_element(values.begin(), values.end()));
}

// Left alone, the scheduler often wakes two threads on one core, where they cannot race. Failure only costs races.
void pin_to(int core) {
  cpu_set_t only;
  CPU_ZERO(&only);
  CPU_SET(core, &only);
  sched_setaffinity(0, sizeof only, &only);
}

// The threads work in passes over a batch. They sleep between passes, and the last to arrive decides what is next; the
// mutex is the release and acquire that separate reset, test and tally.
class Race {
 public:
  Race(Batch& batch, const Launch& launch, std::size_t& batch_size, bool patient)
      : batch_{batch},
        patient_{patient},
        batch_size_{batch_size},
        most_iterations_{std::max<std::uint64_t>(launch.iterations, 1)},
        time_{launch.time},
        packed_{setting(launch, "cpu_packed") != 0},
        random_{launch.seed},
        timetable_{.period = std::chrono::nanoseconds{setting(launch, "cpu_period_ns")},
                   .jitter = std::chrono::nanoseconds{setting(launch, "cpu_jitter_ns")},
                   .delay = static_cast<std::uint32_t>(setting(launch, "cpu_delay")),
                   .prefetch = setting(launch, "cpu_prefetch") != 0} {}

  Sample run() {
    const std::vector<int> cores = deal_cores();
    {
      std::vector<std::jthread> threads;
      stop_on_error([&] {
        for (int t = 0; t < batch_.threads(); ++t) {
          threads.emplace_back([this, &cores, t] {
            if (!cores.empty()) pin_to(cores[t]);
            stop_on_error([&] { work(t); });
          });
        }
      });
    }
    if (error_) std::rethrow_exception(error_);
    return std::move(sample_);
  }

  [[nodiscard]] const std::optional<HangResult>& hang() const { return hang_; }

 private:
  // A core for each thread. If there are too few, which threads share one changes from launch to launch.
  std::vector<int> deal_cores() {
    std::vector<int> cores = usable_cores();
    if (cores.empty()) return cores;
    std::shuffle(cores.begin(), cores.end(), random_);
    std::vector<int> dealt(batch_.threads());
    for (std::size_t t = 0; t < dealt.size(); ++t) dealt[t] = cores[t % cores.size()];
    std::shuffle(dealt.begin(), dealt.end(), random_);
    return dealt;
  }

  template <typename Action>
  void stop_on_error(const Action& action) {
    try {
      action();
    } catch (...) {
      const std::lock_guard lock{mutex_};
      error_ = std::current_exception();
      done_ = true;
      next_pass_.notify_all();
    }
  }

  void work(int thread) {
    for (bool moved = true; meet(moved);) {
      if (pass_ == 1) batch_.run(thread, timetable_, jumps_per_pass);
      moved = pass_ == 1 || batch_.resume(thread, patient_pass_ > 0 ? patient_jumps_per_pass : jumps_per_pass);
    }
  }

  // Returns whether there is another pass.
  bool meet(bool moved) {
    std::unique_lock lock{mutex_};
    anyone_moved_ |= moved;
    if (++arrived_ < batch_.threads()) {
      next_pass_.wait(lock, [this, seen = meetings_] { return done_ || meetings_ != seen; });
      return !done_;
    }
    arrived_ = 0;
    plan_next_pass();
    ++meetings_;
    const bool more = !done_;
    lock.unlock();
    next_pass_.notify_all();
    return more;
  }

  void plan_next_pass() {
    idle_passes_ = std::exchange(anyone_moved_, false) ? 0 : idle_passes_ + 1;
    if (pass_ > 0) {
      if (patient_pass_ == 0 && batch_.has_parked() && idle_passes_ < idle_passes_to_give_up && pass_ < most_passes) {
        ++pass_;
        return;
      }
      if (patient_ && batch_.has_parked() && plan_patient_pass()) return;
      finish_batch();
    }
    if (!done_) begin_batch();
  }

  // Returns whether there is one.
  bool plan_patient_pass() {
    if (patient_pass_ == 0) batch_.keep_parked(patient_instances);
    if (patient_pass_ == patient_passes / 2) halfway_ = batch_.standstills();
    if (patient_pass_++ < patient_passes) return true;
    std::uint32_t threads = 0;
    std::uint64_t hung = 0;
    for (const auto& [instance, standstill] : batch_.standstills()) {
      if (!standstill.continues(halfway_.at(instance))) continue;
      threads |= standstill.threads;
      ++hung;
    }
    if (hung > 0) hang_ = {thread_names(threads), hung, std::uint64_t{patient_passes} * patient_jumps_per_pass};
    return false;
  }

  void begin_batch() {
    instances_ = std::min<std::uint64_t>({batch_size_, batch_.capacity(), most_iterations_ - sample_.iterations});
    batch_.reset(instances_, packed_);
    pass_ = 1;
    patient_pass_ = 0;
    timetable_.seed = random_();
    timetable_.start = Clock::now() + time_to_wake;
  }

  void finish_batch() {
    batch_.tally(sample_.histogram);
    sample_.iterations += instances_;
    // Whether the threads overlap at all is much the same throughout a batch, so its instances are not independent.
    ++sample_.rounds;
    batch_size_ = work_per_batch / pass_;
    const bool may_end = !patient_ || patient_pass_ > 0 || sample_.rounds >= least_patient_batches;
    done_ = hang_ || sample_.iterations == most_iterations_ || (may_end && Clock::now() - began_ >= time_);
  }

  Batch& batch_;
  const bool patient_;
  std::size_t& batch_size_;
  const std::uint64_t most_iterations_;
  const Seconds time_;
  const bool packed_;
  const Clock::time_point began_ = Clock::now();
  std::mt19937_64 random_;
  Timetable timetable_;

  std::mutex mutex_;
  std::condition_variable next_pass_;
  std::uint64_t meetings_ = 0;
  int arrived_ = 0;
  int pass_ = 0;  // within the batch, from 1
  int idle_passes_ = 0;
  int patient_pass_ = 0;  // from 1, once the ordinary passes have given up
  std::map<std::uint32_t, Standstill> halfway_;
  std::optional<HangResult> hang_;
  bool anyone_moved_ = false;
  bool done_ = false;
  std::size_t instances_ = 0;
  Sample sample_;
  std::exception_ptr error_;
};

}  // namespace

std::vector<Knob> stress_knobs() {
  return {{"cpu_period_ns", {400, 0, 200, 800}},
          {"cpu_jitter_ns", {100, 0, 30, 300}},
          {"cpu_delay", {400, 0, 100, 1000}},
          {"cpu_prefetch", {1, 0}},
          {"cpu_packed", {0, 0, 1}}};
}

Sample race(Batch& batch, const Launch& launch, std::size_t& batch_size) {
  return Race{batch, launch, batch_size, false}.run();
}

std::optional<HangResult> find_hang(Batch& batch, const Launch& launch, std::size_t batch_size) {
  Race patient{batch, launch, batch_size, true};
  patient.run();
  return patient.hang();
}

}  // namespace dogcat::cpu
