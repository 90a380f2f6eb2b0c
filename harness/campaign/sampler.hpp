// sampler.hpp: launches one kernel again and again in search of its target outcome, and keeps every count.
#pragma once

#include <functional>
#include <limits>

#include "analysis/grading/judge.hpp"
#include "harness/tuning/tuner.hpp"

namespace dogcat {

// How long a stretch of launches lasts. It always has at least one.
struct Effort {
  static constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();

  Seconds time{std::numeric_limits<double>::infinity()};
  std::uint64_t iterations = unlimited;        // in all, never exceeded
  std::uint64_t least_iterations = 0;          // in all; it outlasts `time` to reach them
  std::uint64_t enough_sightings = unlimited;  // in all; it may end early with this many
};

// Called after each launch; true ends the stretch.
using Interruption = std::function<bool()>;

class Sampler {
 public:
  Sampler(std::unique_ptr<Executable> executable, Judge judge, const Profile& experience, const std::string& shape,
          std::uint64_t seed);

  void suggest(const StressSettings& stress) { tuner_.suggest(stress); }
  // From now on, a launch in which a spin runs out may be followed by one that tries to confirm a hang.
  void watch_for_hangs() { watches_for_hangs_ = true; }
  // Searches for the best settings, and spends more and more of the time under them.
  void tune(const Effort& effort, const Interruption& interrupted);
  // Runs under `stress`. That share of the time strays from it, since a real bug may need other timing than a control.
  void follow(const StressSettings& stress, double straying_share, const Effort& effort,
              const Interruption& interrupted);
  // For when follow() is to be given other settings.
  void forget_followed() { followed_ = {}; }

  [[nodiscard]] const Histogram& histogram() const { return histogram_; }
  [[nodiscard]] const Yield& total() const { return total_; }
  [[nodiscard]] const Yield& followed() const { return followed_; }  // under exactly the settings given to follow()
  [[nodiscard]] std::uint64_t rounds() const { return rounds_; }
  [[nodiscard]] std::optional<double> first_seconds() const { return first_seconds_; }
  [[nodiscard]] const Tuner& tuner() const { return tuner_; }
  [[nodiscard]] const std::optional<HangResult>& hang() const { return hang_; }
  // The histogram has reached its size limit, and nothing more will run.
  [[nodiscard]] bool full() const;

 private:
  // `step(progress, time_left)` makes a launch; progress goes from 0 to 1.
  void repeat(const Effort& effort, const Interruption& interrupted, const std::function<void(double, Seconds)>& step);
  Yield launch(const StressSettings& stress, Seconds time, std::uint64_t iteration_limit);
  [[nodiscard]] Yield net_of_overhead(Yield yield) const;
  void confirm_hang(const StressSettings& stress, Seconds time);

  std::unique_ptr<Executable> executable_;
  Judge judge_;
  Tuner tuner_;
  std::mt19937_64 random_;
  Histogram histogram_;
  Yield total_;
  Yield followed_;
  std::uint64_t rounds_ = 0;
  std::optional<double> first_seconds_;
  std::optional<Seconds> overhead_;  // the least by which a launch has outlasted its time
  int voided_in_a_row_ = 0;
  bool watches_for_hangs_ = false;
  std::optional<HangResult> hang_;
  Seconds confirming_{0};
};

}  // namespace dogcat
