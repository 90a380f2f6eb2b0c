#include "harness/campaign/sampler.hpp"

#include <algorithm>

#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

// Keeps host memory bounded when a test observes something like a clock.
constexpr std::size_t most_distinct_outcomes = 100'000;
constexpr int most_voided_in_a_row = 8;

// The share of the time that goes to trials: nearly all at first, and little once the best settings have settled.
double exploring_share(double progress, bool has_settled) {
  return has_settled || progress >= 0.35 ? 0.08 : progress >= 0.2 ? 0.4 : 0.85;
}

}  // namespace

Sampler::Sampler(std::unique_ptr<Executable> executable, Judge judge, const Profile& experience,
                 const std::string& shape, std::uint64_t seed)
    : executable_{std::move(executable)},
      judge_{std::move(judge)},
      tuner_{executable_->knobs(), experience, shape, seed},
      random_{~seed} {}

bool Sampler::full() const { return histogram_.size() >= most_distinct_outcomes; }

void Sampler::repeat(const Effort& effort, const Interruption& interrupted,
                     const std::function<void(double, Seconds)>& step) {
  const Yield before = total_;
  const auto start = std::chrono::steady_clock::now();
  for (Seconds spent{0}; total_.iterations < effort.iterations && !full();) {
    const double by_count = static_cast<double>(total_.iterations) / static_cast<double>(effort.iterations);
    step(std::max(spent / effort.time, by_count), spent < effort.time ? effort.time - spent : Seconds{1});
    spent = std::chrono::steady_clock::now() - start;
    if (interrupted()) return;
    const bool ran_enough = total_.iterations >= effort.least_iterations && total_.iterations > before.iterations;
    if (ran_enough && (spent >= effort.time || total_.sightings >= effort.enough_sightings)) return;
  }
}

void Sampler::tune(const Effort& effort, const Interruption& interrupted) {
  const Seconds trial = executable_->trial_time();
  double exploring_credit = 0;
  repeat(effort, interrupted, [&](double progress, Seconds time_left) {
    const Trial* best = tuner_.best();
    const bool explores = best == nullptr || exploring_credit >= 0;
    const StressSettings stress = explores ? tuner_.explore() : best->stress;
    // A leader's launches lengthen as it proves itself.
    const Seconds time = explores ? trial : trial * std::min(2 * best->yield.launches, 24);
    const Yield yield = launch(stress, std::min(time, time_left), effort.iterations);
    if (best != nullptr)
      exploring_credit += yield.seconds * (exploring_share(progress, tuner_.has_settled()) - (explores ? 1 : 0));
    tuner_.record(stress, net_of_overhead(yield));
  });
}

void Sampler::follow(const StressSettings& stress, double straying_share, const Effort& effort,
                     const Interruption& interrupted) {
  const Seconds trial = executable_->trial_time();
  const StressSettings whole = tuner_.complete(stress);
  repeat(effort, interrupted, [&](double /*progress*/, Seconds time_left) {
    if (total_.seconds - followed_.seconds < straying_share * total_.seconds && followed_.launches > 1) {
      const StressSettings other = random_() % 2 == 0 ? tuner_.mutate(whole) : tuner_.explore();
      tuner_.record(other, net_of_overhead(launch(other, std::min(trial, time_left), effort.iterations)));
    } else {
      followed_ += launch(whole, std::min(trial * std::min(2 + followed_.launches, 24), time_left), effort.iterations);
    }
  });
}

Yield Sampler::launch(const StressSettings& stress, Seconds time, std::uint64_t iteration_limit) {
  const auto start = std::chrono::steady_clock::now();
  const Sample sample = executable_->run({stress, random_(), time, iteration_limit - total_.iterations});
  Yield yield{.iterations = sample.iterations,
              .seconds = Seconds{std::chrono::steady_clock::now() - start}.count(),
              .launches = 1,
              .warps = sample.target_warps};
  if (const Seconds beyond = Seconds{yield.seconds} - time; beyond > Seconds{0})
    overhead_ = std::min(overhead_.value_or(beyond), beyond);
  voided_in_a_row_ = sample.iterations == 0 ? voided_in_a_row_ + 1 : 0;
  if (voided_in_a_row_ == most_voided_in_a_row) {
    throw RunError{"the barrier between rounds timed out in launch after launch",
                   "the device or the host may be too busy to run all of the test's threads at once"};
  }
  bool is_shown = false;
  for (const auto& [outcome, count] : sample.histogram) {
    histogram_[outcome] += count;
    if (!judge_.is_target(outcome)) continue;
    yield.sightings += count;
    is_shown = is_shown || !outcome.stopped_in_loop();
  }
  total_ += yield;
  rounds_ += sample.rounds;
  if (std::ranges::any_of(sample.histogram, [](const auto& row) { return row.first.timed_out != 0; }))
    confirm_hang(stress, std::min(time, Seconds{yield.seconds}));
  if (!first_seconds_ && (is_shown || (hang_ && total_.sightings > 0)))
    first_seconds_ = total_.seconds + confirming_.count();
  return yield;
}

// Starting a launch takes a good part of a trial and little of a leader's long launch, so no small gain would show.
Yield Sampler::net_of_overhead(Yield yield) const {
  yield.seconds -= std::min(overhead_.value_or(Seconds{0}).count(), yield.seconds / 4);
  return yield;
}

// Sound tests time out now and then too, so after the first few tries this takes only a share of the time.
void Sampler::confirm_hang(const StressSettings& stress, Seconds time) {
  constexpr Seconds first_tries{0.02};
  if (!watches_for_hangs_ || hang_ || confirming_ > first_tries + Seconds{total_.seconds} / 8) return;
  const auto start = std::chrono::steady_clock::now();
  hang_ = executable_->confirm_hang({stress, random_(), std::max(2 * time, Seconds{0.002})});
  confirming_ += std::chrono::steady_clock::now() - start;
}

}  // namespace dogcat
