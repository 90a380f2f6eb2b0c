// tuner.hpp: searches the stress knobs for the settings that show an outcome most often. It launches nothing itself.
#pragma once

#include <cstdint>
#include <deque>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "harness/backend.hpp"
#include "harness/tuning/profile.hpp"

namespace dogcat {

// What launches under one setting have shown.
struct Yield {
  std::uint64_t sightings = 0;
  std::uint64_t iterations = 0;
  double seconds = 0;
  int launches = 0;
  std::uint64_t warps = 0;  // with a sighting; 0 on a CPU

  [[nodiscard]] double rate() const { return seconds > 0 ? static_cast<double>(sightings) / seconds : 0; }
  [[nodiscard]] double share() const {
    return iterations > 0 ? static_cast<double>(sightings) / static_cast<double>(iterations) : 0;
  }
  Yield& operator+=(const Yield& other);
};

struct Trial {
  StressSettings stress;
  Yield yield;
};

class Tuner {
 public:
  // `experience` is consulted throughout, so it may grow meanwhile. It must outlive the tuner.
  Tuner(std::vector<Knob> knobs, const Profile& experience, std::string shape, std::uint64_t seed);

  // Something worth a trial: first what worked for this shape, then variations on the best so far.
  [[nodiscard]] StressSettings explore();
  // To be tried next.
  void suggest(const StressSettings& stress) { openings_.push_front(complete(stress)); }
  void record(const StressSettings& stress, const Yield& yield);

  // Null until some setting has shown the outcome.
  [[nodiscard]] const Trial* best() const { return leaders_.empty() ? nullptr : &leaders_.front(); }

  // The outcome is common, and the search has long found nothing better.
  [[nodiscard]] bool has_settled() const;

  // With each of this tuner's knobs and no other, defaults filled in.
  [[nodiscard]] StressSettings complete(const StressSettings& stress) const;
  // Without the knobs that are at their defaults or have no effect.
  [[nodiscard]] StressSettings abridge(const StressSettings& stress) const;
  [[nodiscard]] StressSettings mutate(StressSettings stress);

 private:
  [[nodiscard]] std::size_t below(std::size_t limit) { return random_() % limit; }
  [[nodiscard]] bool chance(int percent) { return std::cmp_less(below(100), percent); }
  [[nodiscard]] bool has_effect(const Knob& knob, const StressSettings& stress) const;
  [[nodiscard]] StressSettings draw();
  [[nodiscard]] StressSettings cross(StressSettings first, const StressSettings& second);
  [[nodiscard]] StressSettings redraw_family(StressSettings stress);
  [[nodiscard]] StressSettings borrow();
  // From this shape, another placement of it, or any shape; leaning to what showed the rarest outcomes. Null if none.
  [[nodiscard]] const ProfileEntry* rare_entry(int leaning_percent);
  [[nodiscard]] const StressSettings& leader();

  std::vector<Knob> knobs_;
  const Profile* experience_;
  std::string shape_;
  std::mt19937_64 random_;
  std::deque<StressSettings> openings_;
  std::vector<Trial> leaders_;  // the best first
  double record_score_ = 0;
  int trials_since_record_ = 0;
};

}  // namespace dogcat
