#include "analysis/model/exploration/mbarriers.hpp"

#include <algorithm>

#include "analysis/model/exploration/accesses.hpp"
#include "analysis/model/exploration/synchronization.hpp"

namespace dogcat::exploration {

void Mbarriers::begin_phase(Object& object) {
  object.phases.push_back({.completion = run_.new_completion(-1)});
  object.pending = object.expected;
  object.bytes = 0;
}

void Mbarriers::init(const History& word, int count) { begin_phase(objects_[&word] = {.expected = count}); }

// Otherwise this might have counted towards that phase instead.
void Mbarriers::require_previous_ended(const Object& object, const Moment& now) {
  if (object.phases.size() < 2) return;
  const Phase& previous = object.phases[object.phases.size() - 2];
  const auto is_before = [&](const Moment& moment) { return run_.clocks.reaches(moment, now); };
  run_.budget.spend(std::ssize(previous.observers) / 4);
  if (std::ranges::any_of(previous.observers, is_before) || std::ranges::all_of(previous.arrivals, is_before)) return;
  run_.lessons.gaps.insert("an arrival at an mbarrier could count towards either of two phases, and one was tried");
}

int Mbarriers::apply(int lane, const Change& change) {
  LaneState::Progress& progress = run_.lanes[lane].progress;
  History& word = *progress.pending.history;
  Object& object = objects_.at(&word);
  log_failed_poll(run_, lane);
  run_.lanes[lane].note_effect();
  require_previous_ended(object, progress.now);

  const int number = static_cast<int>(object.phases.size()) - 1;
  Phase& phase = object.phases.back();
  phase.arrivals.push_back(progress.now);
  phase.follows = run_.read_sets.joined(phase.follows, progress.follows);
  for (const int copy : change.copies) run_.completions[copy].with.push_back(phase.completion);
  if (change.releases) {
    Record arrival = run_.log.back();
    arrival.release_heads = object.release_heads;
    attach_release_heads(run_, arrival);
    object.release_heads = arrival.release_heads;
  }
  object.bytes += change.expected_bytes;
  object.expected -= change.dropped;
  object.pending -= change.arrivals;
  if (object.pending < 0) run_.fault(lane, Fault::Kind::trap, "arrives at an mbarrier more often than it counts");
  if (object.pending != 0 || object.bytes > 0) return number;

  // Bytes that nobody expected may still be on their way when the last thread arrives.
  const bool awaited_copies = object.bytes == 0;
  Moment end = progress.now;
  end.clock = run_.clocks.joined(end.clock, phase.arrivals, run_.budget);
  if (!awaited_copies) phase.completion = run_.new_completion(-1);
  write_phase_count(run_, {.history = &word,
                           .moment = end,
                           .written = {static_cast<Value>(number) + 1},
                           .release_heads = object.release_heads,
                           .follows = phase.follows});
  begin_phase(object);
  return number;
}

void Mbarriers::observe(int lane, int phases, bool acquires) {
  const LaneState::Progress& progress = run_.lanes[lane].progress;
  Object& object = objects_.at(progress.pending.history);
  for (int number = std::min(phases, static_cast<int>(object.phases.size()) - 1) - 1; number >= 0; --number) {
    Phase& phase = object.phases[number];
    std::vector<Moment>& seen = acquires ? run_.completions[phase.completion].seen : phase.observers;
    run_.budget.spend(1 + std::ssize(seen) / 4);
    if (std::ranges::any_of(seen, [&](const Moment& one) { return run_.clocks.reaches(one, progress.now); })) return;
    seen.push_back(progress.now);
    if (acquires) phase.observers.push_back(progress.now);
  }
}

}  // namespace dogcat::exploration
