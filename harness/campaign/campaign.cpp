// campaign.cpp: takes the tests in turn, and shares out a budget's time.
#include "harness/campaign/campaign.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "harness/campaign/budget.hpp"
#include "harness/campaign/preparation_pool.hpp"
#include "harness/campaign/test_run.hpp"
#include "litmus/support/error.hpp"
#include "litmus/support/hash.hpp"
#include "litmus/syntax/printer.hpp"
#include "results/json.hpp"

namespace dogcat {
namespace {

constexpr Seconds default_control_patience{1.0};
constexpr std::array retry_turns{Seconds{1}, Seconds{2}, Seconds{4}};
constexpr Seconds least_retry_time{7};

// In a large run each test starts from what the others have learnt, and the whole must still be a short gate.
Seconds default_time(std::size_t tests) {
  return std::clamp(Seconds{15} / static_cast<double>(tests), least_default_time, Seconds{0.15});
}

std::map<std::string, StressSettings> load_replay(const std::string& file) {
  std::map<std::string, StressSettings> by_hash;
  if (file.empty()) return by_hash;
  for (const TestResult& test : load_results(file).tests) {
    if (test.iterations > 0) by_hash.emplace(test.hash, test.stress);
  }
  return by_hash;
}

// The same for a test whichever others run beside it.
std::uint64_t seed_for(std::uint64_t seed, const std::string& hash) { return hash_bytes(hash, seed); }

class Campaign {
 public:
  Campaign(std::span<const Job> jobs, Backend& backend, const CampaignOptions& options, CampaignObserver& observer)
      : jobs_{jobs},
        backend_{backend},
        options_{options},
        observer_{observer},
        experience_{choose_profile(options.profile_file, backend.device().arch)},
        replay_{load_replay(options.replay_file)},
        pool_{jobs, backend, options},
        runs_(jobs.size()) {}

  void run() {
    first_pass();
    if (!sets_limits(options_)) retry_inconclusive();
    while (!stop_requested() && spend_a_slice()) {
    }
    observer_.ended();
  }

 private:
  [[nodiscard]] Seconds time_left() const { return *options_.budget - (std::chrono::steady_clock::now() - start_); }

  bool stop_requested() { return stopped_ = stopped_ || observer_.stop_requested(); }

  [[nodiscard]] bool is_out_of_time() const { return options_.budget && time_left() <= Seconds{0}; }

  void first_pass() {
    for (std::size_t left = jobs_.size(); left > 0; --left) {
      const std::optional<std::size_t> job = await_job();
      if (!job) break;
      attempt(*job, [&] { take_first_look(*job, left); });
      const bool retried = !sets_limits(options_) && wants_more_time(*job);
      if (!is_open_ended(options_) && !retried) runs_[*job].reset();
    }
    if (stopped_) return;
    for (const std::size_t job : pool_.untaken()) {
      TestResult result = describe_test(jobs_[job].test);
      result.status = Status::inconclusive;
      result.reason = "not run: the budget ended before its turn";
      observer_.finished(job, result);
    }
  }

  // Empty if the run is to end first.
  std::optional<std::size_t> await_job() {
    for (std::optional<std::size_t> blamed; !stop_requested() && !is_out_of_time();) {
      if (const std::optional<std::size_t> job = pool_.ready_job()) return job;
      // Compiling is slower than a first look at each test, so the device goes on sampling meanwhile.
      if (spend_a_slice()) {
        blamed.reset();
        continue;
      }
      const std::optional<std::size_t> slowest = pool_.slowest_job();
      if (slowest && slowest != blamed) observer_.started(*(blamed = slowest));
      pool_.wait_for_a_job();
    }
    return std::nullopt;
  }

  void take_first_look(std::size_t job, std::size_t jobs_left) {
    PreparedTest prepared = pool_.take(job);
    const std::string hash = hash_test(jobs_[job].test);
    const auto replayed = replay_.find(hash);
    runs_[job].emplace(jobs_[job].test, std::move(prepared), experience_,
                       replayed == replay_.end() ? std::nullopt : std::optional{replayed->second},
                       seed_for(options_.seed, hash));
    planner_.add(job, jobs_[job].test);
    const auto [effort, control_patience] = first_effort(job, jobs_left);
    advance(job, effort, control_patience);
  }

  [[nodiscard]] bool wants_more_time(std::size_t job) const { return runs_[job] && runs_[job]->wants_more_time(); }

  // The extra time is shared, since on a device that cannot show an outcome at all many controls stay silent for good.
  void retry_inconclusive() {
    const auto now = [] { return std::chrono::steady_clock::now(); };
    const auto end = now() + std::max<Seconds>(least_retry_time, (now() - start_) / 2);
    for (const Seconds turn : retry_turns) {
      std::vector<std::size_t> waiting;
      for (std::size_t job = 0; job < jobs_.size(); ++job) {
        if (wants_more_time(job)) waiting.push_back(job);
      }
      for (std::size_t done = 0; done < waiting.size() && now() < end && !stop_requested(); ++done) {
        const Seconds time = std::min<Seconds>(turn, (end - now()) / (waiting.size() - done));
        attempt(waiting[done], [&] { advance(waiting[done], {.time = time / 2}, time / 2); });
      }
    }
  }

  [[nodiscard]] std::pair<Effort, Seconds> first_effort(std::size_t job, std::size_t jobs_left) const {
    Effort effort;
    if (options_.time) effort.time = *options_.time;
    if (options_.iterations) effort.iterations = *options_.iterations;
    if (!options_.budget) {
      if (options_.time || options_.iterations) return {effort, default_control_patience};
      effort = {.time = default_time(options_.suite_size.value_or(jobs_.size())),
                .least_iterations = backend_.default_iterations()};
      // A substitute has no control to find the stress for it, so it gets a control's time.
      if (jobs_[job].substitute) effort = {.time = default_control_patience * 2, .enough_sightings = enough_sightings};
      return {effort, default_control_patience};
    }
    const Seconds share = std::max(time_left(), Seconds{0}) / static_cast<double>(jobs_left);
    if (is_open_ended(options_)) {
      // The last tests must leave time to come back to those before them.
      const Seconds look = share * jobs_left / (jobs_left + jobs_.size() / 4);
      return {{.time = look / 8, .enough_sightings = enough_sightings}, std::min(look / 2, default_control_patience)};
    }
    effort.time = std::min(effort.time, share);
    return {effort, std::min(share / 2, default_control_patience)};
  }

  // Returns false if there is no time or no test to spend it on.
  bool spend_a_slice() {
    if (!is_open_ended(options_) || is_out_of_time()) return false;
    const std::optional<Slice> slice = planner_.next(time_left());
    if (!slice) return false;
    const Effort effort{.time = slice->time,
                        .enough_sightings = slice->ends_when_shown ? enough_sightings : Effort::unlimited};
    attempt(slice->job, [&] { advance(slice->job, effort, slice->time); });
    return true;
  }

  void advance(std::size_t job, const Effort& effort, Seconds control_patience) {
    TestRun& run = *runs_[job];
    const auto start = std::chrono::steady_clock::now();
    run.run(effort, control_patience, [&] {
      observer_.progressed(job, run.total().iterations);
      return stop_requested() || is_out_of_time();
    });
    planner_.record(job, run.standing(backend_.default_iterations()), std::chrono::steady_clock::now() - start,
                    run.total().share());
    if (run.exhausted()) planner_.remove(job);
    TestResult result = run.result();
    result.complete = !stopped_;
    observer_.finished(job, result);
  }

  void attempt(std::size_t job, const std::function<void()>& work) {
    observer_.started(job);
    try {
      work();
    } catch (const DeviceFault& fault) {
      abandon(job, Status::error, fault.what());
      throw;
    } catch (const FailsUnrun& failure) {
      TestResult result = describe_test(jobs_[job].test);
      failure.judge().fail_by_model(result);
      result.reason = failure.what();
      let_go(job, result);
    } catch (const Unsupported& refusal) {
      abandon(job, Status::skipped, refusal.what());
    } catch (const Error& error) {
      abandon(job, Status::error, error.what() + (error.hint().empty() ? "" : "\nhint: " + error.hint()));
    }
  }

  // What was counted stays, and so does a failure that it showed.
  void abandon(std::size_t job, Status status, const std::string& reason) {
    TestResult result =
        runs_[job] && runs_[job]->total().iterations > 0 ? runs_[job]->result() : describe_test(jobs_[job].test);
    if (result.status != Status::fail) {
      result.status = result.iterations > 0 ? Status::error : status;
      result.reason = reason;
    }
    let_go(job, result);
  }

  void let_go(std::size_t job, const TestResult& result) {
    runs_[job].reset();
    planner_.remove(job);
    observer_.finished(job, result);
  }

  std::span<const Job> jobs_;
  Backend& backend_;
  const CampaignOptions& options_;
  CampaignObserver& observer_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Profile experience_;
  std::map<std::string, StressSettings> replay_;
  PreparationPool pool_;
  std::vector<std::optional<TestRun>> runs_;
  BudgetPlanner planner_;
  bool stopped_ = false;
};

}  // namespace

void run_campaign(std::span<const Job> jobs, Backend& backend, const CampaignOptions& options,
                  CampaignObserver& observer) {
  Campaign{jobs, backend, options, observer}.run();
}

void check_campaign_files(const CampaignOptions& options) {
  static_cast<void>(choose_profile(options.profile_file, ""));
  static_cast<void>(load_replay(options.replay_file));
}

}  // namespace dogcat
