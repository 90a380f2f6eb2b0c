#include "analysis/model/search/collector.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/model/search/enumeration.hpp"

namespace dogcat::model {
namespace {

constexpr double most_expanded_outcomes = 256;
// What keeping an outcome costs, so that the budget bounds memory too.
constexpr int steps_to_keep_a_value = 16;

Race race_of(const PlacedOperation& one, const PlacedOperation& other) { return std::minmax(one.site, other.site); }

EventSet spins_of(const Candidate& candidate) {
  EventSet spins;
  for (const ThreadState& thread : candidate.threads) spins |= thread.spin;
  return spins;
}

std::vector<Outcome> expand(const Pattern& pattern) {
  std::vector<Outcome> outcomes(1);
  for (const Mix& mix : pattern) {
    std::vector<Outcome> longer;
    for (const Value value : mix.members()) {
      for (const Outcome& outcome : outcomes) longer.emplace_back(outcome).values.push_back(value);
    }
    outcomes = std::move(longer);
  }
  return outcomes;
}

}  // namespace

void Collector::visit(const Candidate& candidate) {
  const Execution& execution = candidate.execution;
  for_each_fence_order(execution, Causality{execution}, [&](const Causality& causality, bool complete) {
    budget_.spend(20 + std::int64_t{execution.size()} * (4 + execution.size() / 4));
    Additions additions = additions_of(candidate, causality);
    const bool worth_it = additions.any();
    if (worth_it && complete) record(candidate, std::move(additions));
    return worth_it;
  });
}

// Each way to leave the observed cells; none if no coherence order satisfies the axioms.
std::vector<Survivors> Collector::endings_of(const Execution& execution, const Causality& causality) {
  std::vector<Survivors> endings(1);
  for (int region = 0; region < std::ssize(execution.program->regions); ++region) {
    const std::set<Survivors> choices = CoherenceSearch{execution, causality, region, budget_}.all_survivors();
    if (choices.empty()) return {};
    if (choices.begin()->empty()) continue;
    budget_.spend(steps_to_keep_a_value * std::ssize(endings) * std::ssize(choices) *
                  (std::ssize(endings.front()) + std::ssize(*choices.begin())));
    std::vector<Survivors> longer;
    for (const Survivors& ending : endings) {
      for (const Survivors& choice : choices) {
        Survivors& extended = longer.emplace_back(ending);
        extended.insert(extended.end(), choice.begin(), choice.end());
      }
    }
    endings = std::move(longer);
  }
  return endings;
}

Collector::Additions Collector::additions_of(const Candidate& candidate, const Causality& causality) {
  const Execution& execution = candidate.execution;
  const bool only_outcomes = candidate.torn && untyped_;
  Additions additions;
  if (!only_outcomes) find_races(execution, causality, additions);
  const bool mixes_sizes =
      std::any_of(additions.races.begin(), additions.races.end(), [&](const std::pair<int, int>& race) {
        return differ_in_size(execution.operation(race.first), execution.operation(race.second));
      });
  if (candidate.all_finished() && findings_.silence.empty() && !mixes_sizes) {
    const std::vector<Survivors> endings = endings_of(execution, causality);
    if (endings.empty()) return {};
    for (const Survivors& ending : endings) find_outcomes(candidate, ending, additions);
  } else if (!has_coherence_order(execution, causality, budget_)) {
    return {};
  }
  WrittenValues& written = candidate.torn ? findings_.written_torn : findings_.written;
  for (const int write : execution.writes) written[&execution.operation(write)].insert(execution.events[write].written);

  additions.bound = !met_bound_ && candidate.is_cut();
  if (only_outcomes || depth_ != Depth::everything || findings_.liveness == Liveness::may_hang) return additions;
  additions.hang = hangs(candidate, causality);
  if (!additions.hang) additions.blind_spins = new_blind_spins(candidate, causality);
  return additions;
}

void Collector::find_outcomes(const Candidate& candidate, const std::vector<EventSet>& last_writes,
                              Additions& additions) {
  const bool racing = std::any_of(last_writes.begin(), last_writes.end(), [](EventSet set) { return set.count() > 1; });
  if (!candidate.torn) find_whole_outcomes(candidate, last_writes, additions);
  if (!candidate.torn && !racing) return;
  Pattern pattern = final_values(candidate, last_writes);
  if (candidate.torn || !untyped_ || std::any_of(pattern.begin(), pattern.end(), std::mem_fn(&Mix::tears))) {
    find_in_pattern(std::move(pattern), additions);
  }
}

void Collector::find_whole_outcomes(const Candidate& candidate, std::vector<EventSet> last_writes,
                                    Additions& additions) {
  for (EventSet& writes : last_writes) {
    if (writes.count() == 1) continue;
    for (const int write : EventSet{writes}) {
      writes = EventSet::of(write);
      find_whole_outcomes(candidate, last_writes, additions);
    }
    return;
  }
  Outcome outcome;
  for (const Mix& value : final_values(candidate, last_writes)) outcome.values.push_back(value.sources().front());
  budget_.spend(steps_to_keep_a_value * (4 + std::ssize(outcome.values)));
  if (!findings_.allowed.contains(outcome)) additions.outcomes.push_back(std::move(outcome));
}

// A few outcomes that mix only whole values, as the registers of a vector load may, are listed like any others.
void Collector::find_in_pattern(Pattern pattern, Additions& additions) {
  budget_.spend(steps_to_keep_a_value * (4 + std::ssize(pattern)) * (2 + std::ssize(findings_.torn) / 8));
  const auto covers = [&](const Pattern& known) { return includes(known, pattern); };
  if (std::any_of(findings_.torn.begin(), findings_.torn.end(), covers)) return;
  double size = 1;
  for (const Mix& mix : pattern) size *= mix.size();
  if (untyped_ || size > most_expanded_outcomes ||
      std::any_of(pattern.begin(), pattern.end(), std::mem_fn(&Mix::tears))) {
    additions.patterns.push_back(std::move(pattern));
    return;
  }
  for (Outcome& outcome : expand(pattern)) {
    budget_.spend(steps_to_keep_a_value * std::ssize(pattern));
    if (!findings_.allowed.contains(outcome)) additions.outcomes.push_back(std::move(outcome));
  }
}

void Collector::find_races(const Execution& execution, const Causality& causality, Additions& additions) const {
  for (const int event : execution.all - execution.fences) {
    for (const int other : racing_with(execution, causality, event)) {
      const PlacedOperation& one = execution.operation(event);
      const bool wanted = depth_ == Depth::everything || differ_in_size(one, execution.operation(other));
      if (wanted && !findings_.races.contains(race_of(one, execution.operation(other)))) {
        additions.races.emplace_back(other, event);
      }
    }
  }
}

// Under fair scheduling a thread sees each write in the end, so it can spin for good only on writes that are last in
// coherence order. Threads that wait at a barrier by now wait for good.
bool Collector::hangs(const Candidate& candidate, const Causality& causality) {
  if (candidate.all_finished() || candidate.is_cut()) return false;
  const EventSet spins = spins_of(candidate);
  std::vector<LastWrite> sources;
  for (const ReadsFrom& edge : candidate.execution.reads_from) {
    if (spins.has(edge.read)) sources.push_back({edge.write, edge.cell, spins});
  }
  return has_coherence_order(candidate.execution, causality, budget_, sources);
}

// The same, if a thread need see in the end only the writes that are morally strong with its reads.
std::set<BlindSpin> Collector::new_blind_spins(const Candidate& candidate, const Causality& causality) {
  if (candidate.all_finished() || candidate.is_cut()) return {};
  const Execution& execution = candidate.execution;
  const EventSet spins = spins_of(candidate);
  std::vector<LastWrite> sources;
  std::set<BlindSpin> found;
  for (const ReadsFrom& edge : execution.reads_from) {
    if (!spins.has(edge.read)) continue;
    EventSet unseen = execution.writes_to(edge.cell) - execution.events[edge.read].morally_strong;
    // What any step of this round has seen, the next round sees.
    for (const int step : candidate.threads[execution.operation(edge.read).thread].spin) {
      unseen = unseen - causality.base().before(step) - causality.observation().before(step);
    }
    sources.push_back({edge.write, edge.cell, spins | unseen});
    for (const int write : unseen - spins) {
      const BlindSpin spin{execution.operation(edge.read).site, execution.operation(write).site};
      const bool is_other = execution.value_of(write, edge.cell) != execution.value_of(edge.write, edge.cell);
      if (is_other && !findings_.blind_spins.contains(spin)) found.insert(spin);
    }
  }
  if (!found.empty() && !has_coherence_order(execution, causality, budget_, sources)) found.clear();
  return found;
}

void Collector::record(const Candidate& candidate, Additions additions) {
  for (Outcome& outcome : additions.outcomes) findings_.allowed.insert(std::move(outcome));
  for (Pattern& pattern : additions.patterns) {
    std::erase_if(findings_.torn, [&](const Pattern& known) { return includes(pattern, known); });
    findings_.torn.push_back(std::move(pattern));
  }
  for (const auto& [one, other] : additions.races) {
    record_race(candidate.execution.operation(one), candidate.execution.operation(other));
  }
  met_bound_ |= additions.bound;
  findings_.blind_spins.merge(additions.blind_spins);
  if (!additions.hang) return;
  findings_.liveness = Liveness::may_hang;
  for (const ThreadState& thread : candidate.threads) {
    if (thread.progress != Progress::finished) findings_.stuck.push_back(thread.site);
  }
}

// §8.7.2: the axioms do not apply to a program with a mixed-size race.
void Collector::record_race(const PlacedOperation& one, const PlacedOperation& other) {
  findings_.races.insert(race_of(one, other));
  if (!findings_.silence.empty() || !differ_in_size(one, other)) return;
  findings_.silence = fmt::format("accesses of P{} and P{} race and overlap only in part (a mixed-size race, §8.7.2)",
                                  std::min(one.thread, other.thread), std::max(one.thread, other.thread));
  budget_.lower_to(optional_steps / 20);
}

}  // namespace dogcat::model
