#include "harness/tuning/tuner.hpp"

#include <algorithm>
#include <cmath>

#include "harness/tuning/shape.hpp"

namespace dogcat {
namespace {

constexpr std::size_t most_leaders = 12;

// A warp's lanes share their luck, so it counts once. One lucky launch should not lead for long, so few sightings and
// few launches are both marked down.
double score(const Yield& yield) {
  const auto sightings = static_cast<double>(yield.warps > 0 ? yield.warps : yield.sightings);
  return (sightings - 0.5 * std::sqrt(sightings)) / yield.seconds * (1 - 0.01 / yield.launches);
}

bool is_turned(const Knob& knob, const StressSettings& stress) {
  const auto given = stress.find(knob.name);
  return given != stress.end() && given->second != knob.values.front();
}

}  // namespace

Yield& Yield::operator+=(const Yield& other) {
  sightings += other.sightings;
  iterations += other.iterations;
  seconds += other.seconds;
  launches += other.launches;
  warps += other.warps;
  return *this;
}

Tuner::Tuner(std::vector<Knob> knobs, const Profile& experience, std::string shape, std::uint64_t seed)
    : knobs_{std::move(knobs)}, experience_{&experience}, shape_{std::move(shape)}, random_{seed} {
  for (const ProfileEntry& entry : experience.entries(shape_)) openings_.push_back(complete(entry.stress));
  openings_.push_back(complete({}));
}

StressSettings Tuner::complete(const StressSettings& stress) const {
  StressSettings whole;
  for (const Knob& knob : knobs_) {
    const auto given = stress.find(knob.name);
    whole[knob.name] = given == stress.end() ? knob.values.front() : given->second;
  }
  return whole;
}

StressSettings Tuner::abridge(const StressSettings& stress) const {
  StressSettings changed;
  for (const Knob& knob : knobs_) {
    if (is_turned(knob, stress) && has_effect(knob, stress)) changed[knob.name] = stress.at(knob.name);
  }
  return changed;
}

bool Tuner::has_effect(const Knob& knob, const StressSettings& stress) const {
  return knob.needs.empty() || std::any_of(knobs_.begin(), knobs_.end(), [&](const Knob& other) {
           return std::count(knob.needs.begin(), knob.needs.end(), other.name) != 0 && is_turned(other, stress);
         });
}

StressSettings Tuner::explore() {
  if (!openings_.empty()) {
    StressSettings opening = std::move(openings_.front());
    openings_.pop_front();
    return opening;
  }
  if (leaders_.empty()) {
    // A rare outcome needs many trials even under the right setting, which most changes would spoil.
    if (const ProfileEntry* proven = chance(50) ? rare_entry(85) : nullptr) return complete(proven->stress);
    return chance(75) ? borrow() : draw();
  }
  // Restarts, which keep the search from settling on the first hill that it finds.
  if (chance(12)) return chance(50) ? borrow() : draw();
  if (chance(15)) {
    const StressSettings other = chance(50) ? leaders_[below(leaders_.size())].stress : borrow();
    return cross(leader(), other);
  }
  return chance(30) ? redraw_family(leader()) : mutate(leader());
}

void Tuner::record(const StressSettings& stress, const Yield& yield) {
  const auto known =
      std::find_if(leaders_.begin(), leaders_.end(), [&](const Trial& leader) { return leader.stress == stress; });
  if (known != leaders_.end()) {
    known->yield += yield;
  } else if (yield.sightings > 0) {
    leaders_.push_back({stress, yield});
  }
  std::stable_sort(leaders_.begin(), leaders_.end(),
                   [](const Trial& a, const Trial& b) { return score(a.yield) > score(b.yield); });
  if (leaders_.size() > most_leaders) leaders_.pop_back();
  ++trials_since_record_;
  if (!leaders_.empty() && score(leaders_.front().yield) > 1.05 * record_score_) {
    record_score_ = score(leaders_.front().yield);
    trials_since_record_ = 0;
  }
}

bool Tuner::has_settled() const {
  constexpr int patience = 400;
  constexpr std::uint64_t common = 100'000;
  return trials_since_record_ > patience && best() != nullptr && best()->yield.sightings >= common;
}

StressSettings Tuner::mutate(StressSettings stress) {
  if (knobs_.empty()) return stress;
  // A knob with no effect is turned too, ready for when it gets one, but does not count as a change.
  constexpr int most_turns = 16;
  for (int turn = 0; turn < most_turns; ++turn) {
    const Knob& knob = knobs_[below(knobs_.size())];
    const std::int64_t value = knob.values[below(knob.values.size())];
    if (std::exchange(stress[knob.name], value) != value && has_effect(knob, stress) && chance(50)) break;
  }
  return stress;
}

// More steps need a longer beat, and a hot spot needs traffic: one turn at a time would never get there.
StressSettings Tuner::redraw_family(StressSettings stress) {
  const std::string family = knobs_.empty() ? "" : knobs_[below(knobs_.size())].family;
  if (family.empty()) return mutate(std::move(stress));
  for (const Knob& knob : knobs_) {
    if (knob.family == family && chance(60)) stress[knob.name] = knob.values[below(knob.values.size())];
  }
  return stress;
}

// Most knobs slow a round down, so most draws turn only some of them.
StressSettings Tuner::draw() {
  const int turned_percent = 15 + static_cast<int>(below(60));
  StressSettings stress;
  for (const Knob& knob : knobs_)
    stress[knob.name] = knob.values[chance(turned_percent) ? below(knob.values.size()) : 0];
  return stress;
}

StressSettings Tuner::cross(StressSettings first, const StressSettings& second) {
  for (auto& [name, value] : first) {
    if (chance(30)) value = second.at(name);
  }
  return first;
}

StressSettings Tuner::borrow() {
  const ProfileEntry* entry = rare_entry(70);
  if (entry == nullptr) return draw();
  StressSettings stress = complete(entry->stress);
  while (chance(65)) stress = mutate(std::move(stress));
  return stress;
}

const ProfileEntry* Tuner::rare_entry(int leaning_percent) {
  std::vector<const ProfileEntry*> offers;
  const auto gather = [&](const auto& lends) {
    for (const auto& [shape, entries] : experience_->shapes) {
      if (!lends(shape)) continue;
      for (const ProfileEntry& entry : entries) offers.push_back(&entry);
    }
  };
  if (chance(40)) gather([&](const std::string& shape) { return shape == shape_; });
  if (offers.empty() && chance(50)) gather([&](const std::string& shape) { return same_accesses(shape, shape_); });
  if (offers.empty()) gather([](const std::string&) { return true; });
  if (offers.empty()) return nullptr;

  const ProfileEntry* rarest = offers[below(offers.size())];
  while (chance(leaning_percent)) {
    const ProfileEntry* other = offers[below(offers.size())];
    if (other->rate < rarest->rate) rarest = other;
  }
  return rarest;
}

const StressSettings& Tuner::leader() {
  std::size_t rank = 0;
  while (rank + 1 < leaders_.size() && chance(40)) ++rank;
  return leaders_[rank].stress;
}

}  // namespace dogcat
