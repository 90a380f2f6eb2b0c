#include "analysis/model/exploration/mbarriers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/model/exploration/accesses.hpp"
#include "analysis/model/exploration/synchronization.hpp"

namespace dogcat::exploration {
namespace {

constexpr int largest_count = (1 << 20) - 1;

std::string lags_words(const History& word) {
  return fmt::format("waits on {} for a phase that may be two old by then, as nothing keeps the next from ending first",
                     name_mbarrier(word));
}

}  // namespace

std::string name_mbarrier(const History& word) {
  return "`" + name_place(*word.variable, word.offset, word.bytes) + "`";
}

void Mbarriers::reset() {
  objects_.clear();
  phases_.clear();
}

bool Mbarriers::holds_any(const History& bytes) const {
  return !objects_.empty() && (is_valid(bytes) || std::ranges::any_of(bytes.overlapping, [&](const History* one) {
                                 return is_valid(*one);
                               }));
}

bool Mbarriers::has_ended(int phase, const Moment& later) const {
  const Phase& asked = phases_[phase];
  const auto is_past = [&](const Moment& moment) { return run_.has_happened(moment, later); };
  return (!asked.awaits_copies && std::ranges::all_of(asked.changes, is_past)) ||
         run_.has_landed(asked.own_copies, later);
}

std::string Mbarriers::awaited(const History& word) const {
  const auto found = objects_.find(&word);
  if (found == objects_.end()) return "";
  const Object& object = found->second;
  const std::string phase = fmt::format("phase {} of {}", object.phases.size() - 1, name_mbarrier(word));
  if (phases_[object.phases.back()].changes.empty())
    return phase + " gets no arrival: one is missing, or the wait names the wrong parity";
  if (object.pending > 0)
    return fmt::format("{} gets only {} of its {} arrivals", phase, object.expected - object.pending, object.expected);
  return fmt::format("{} expects {} more bytes than its copies bring", phase, object.bytes);
}

// The end of a phase also shows the copies of those before it.
void Mbarriers::begin_phase(Object& object) {
  const Phase phase{.own_copies = run_.new_completion(-1), .peer_copies = run_.new_completion(-1)};
  if (!object.phases.empty()) {
    run_.completions[phases_[object.phases.back()].own_copies].with.push_back(phase.own_copies);
    run_.completions[phases_[object.phases.back()].peer_copies].with.push_back(phase.peer_copies);
  }
  object.phases.push_back(static_cast<int>(phases_.size()));
  phases_.push_back(phase);
  object.pending = object.expected;
}

void Mbarriers::init(int lane, int count) {
  const History& word = *run_.lanes[lane].progress.pending.history;
  if (is_valid(word))
    run_.misuse(lane, fmt::format("initialises {} again with no `mbarrier.inval`", name_mbarrier(word)));
  if (count < 1 || count > largest_count) {
    run_.fault(lane, Fault::Kind::undefined,
               fmt::format("gives {} a count of {}, outside 1 to {}", name_mbarrier(word), count, largest_count));
  }
  begin_phase(objects_[&word] = {.expected = count});
}

void Mbarriers::report_ambiguity(const Deed& deed, const std::string& what) {
  run_.misuse({deed.moment.lane, deed.instruction}, what);
  run_.totals.has_loose_phase = true;
}

void Mbarriers::require_previous_ended(const Object& object, const History& word, const Deed& deed, bool arrives) {
  if (object.phases.size() < 2) return;
  const int previous = object.phases.end()[-2];
  if (deed.is_of_copy ? run_.has_landed(phases_[previous].own_copies, deed.moment) : has_ended(previous, deed.moment))
    return;
  phases_[previous].may_end_early = true;
  const char* change = arrives ? "arrives at" : deed.bytes > 0 ? "expects bytes on" : "signals a copy to";
  const char* excess = arrives          ? "it gets more arrivals than it counts"
                       : deed.bytes < 0 ? "it gets more bytes than were expected"
                                        : "no arrival of that phase waits for this";
  report_ambiguity(deed, fmt::format("{} {}, where that may count towards either of two phases: {}, or nothing has "
                                     "waited for phase {} to end",
                                     change, name_mbarrier(word), excess, object.phases.size() - 2));
}

void Mbarriers::require_settled(const Object& object, const History& word, const Moment& end) {
  Phase& phase = phases_[object.phases.back()];
  for (const Deed& wait : phase.waits) {
    if (!run_.has_happened(wait.moment, end)) run_.misuse({wait.moment.lane, wait.instruction}, lags_words(word));
  }
  if (object.bytes < 0 && !phase.landings.empty()) {
    phase.may_end_early = true;
    report_ambiguity(phase.landings.back(),
                     fmt::format("signals {} more bytes to {} than its phase expects, which may then end before they "
                                 "land, or never; it takes `mbarrier.arrive.expect_tx` with all the bytes",
                                 -object.bytes, name_mbarrier(word)));
  }
  // An extension must come before an arrival, or before a `complete_tx` without which the phase stays open.
  const Moment arrived{.past = phase.extensions.empty() ? 0 : run_.joined_past(0, phase.arrivals)};
  std::vector<Deed> late;
  std::ranges::copy_if(phase.extensions, std::back_inserter(late),
                       [&](const Deed& one) { return !run_.has_happened(one.moment, arrived); });
  std::int64_t sure_bytes = phase.expected_bytes;
  for (const Deed& extension : late) sure_bytes -= extension.bytes;
  for (const Deed& extension : late) {
    run_.budget.spend(std::ssize(phase.landings) / 4);
    std::int64_t open_bytes = sure_bytes;
    for (const Deed& landing : phase.landings)
      open_bytes += !landing.is_of_copy && run_.has_happened(extension.moment, landing.moment) ? 0 : landing.bytes;
    if (open_bytes > 0) continue;
    phase.may_end_early = true;
    report_ambiguity(extension, fmt::format("ties a copy to a phase of {} that may have ended, as no arrival waits for "
                                            "this; it takes an arrival after it, which the barrier counts",
                                            name_mbarrier(word)));
    return;
  }
}

void Mbarriers::end_phase(Object& object, History& word, Moment end) {
  const Phase& phase = phases_[object.phases.back()];
  end.past = run_.joined_past(end.past, phase.changes);
  end.clock = run_.clocks.joined(end.clock, phase.changes, run_.budget);
  require_settled(object, word, end);
  write_phase_count(run_, {.history = &word,
                           .moment = end,
                           .written = {static_cast<Value>(object.phases.size())},
                           .release_heads = object.release_heads,
                           .phase = object.phases.back(),
                           .follows = phase.follows});
  begin_phase(object);
}

int Mbarriers::apply(int lane, const Change& change) {
  LaneState::Progress& progress = run_.lanes[lane].progress;
  History& word = *progress.pending.history;
  Object& object = objects_.at(&word);
  log_failed_poll(run_, lane);
  run_.lanes[lane].note_effect();
  const Deed deed{progress.now, run_.point(lane).instruction, change.expected_bytes,
                  change.expected_bytes < 0 && !change.copies.empty()};
  require_previous_ended(object, word, deed, change.arrivals > 0);

  const int number = static_cast<int>(object.phases.size()) - 1;
  Phase& phase = phases_[object.phases.back()];
  phase.changes.push_back(progress.now);
  if (change.arrivals > 0) phase.arrivals.push_back(progress.now);
  if (change.arrivals == 0) (change.expected_bytes < 0 ? phase.landings : phase.extensions).push_back(deed);
  phase.expected_bytes += std::max<std::int64_t>(change.expected_bytes, 0);
  phase.follows = run_.read_sets.joined(phase.follows, progress.follows);
  const bool is_peer = run_.code.seats[lane].block != word.block;
  for (const int copy : change.copies) {
    run_.completions[copy].with.push_back(is_peer ? phase.peer_copies : phase.own_copies);
    phase.awaits_copies = true;
    (is_peer ? object.has_peer_copies : object.has_copies) = true;
  }
  if (change.releasing != nullptr) {
    Record arrival = run_.log.back();
    arrival.operation = change.releasing;
    arrival.release_heads = object.release_heads;
    attach_release_heads(run_, arrival);
    object.release_heads = arrival.release_heads;
  }
  object.bytes += change.expected_bytes;
  object.expected -= change.dropped;
  object.pending -= change.arrivals;
  if (change.arrivals < 0 || object.pending < 0) {
    run_.fault(lane, Fault::Kind::undefined,
               fmt::format("arrives at {} more often than it counts", name_mbarrier(word)));
  } else if (std::abs(object.bytes) > largest_count) {
    run_.fault(lane, Fault::Kind::undefined,
               fmt::format("leaves {} with over {} bytes to count", name_mbarrier(word), largest_count));
  } else if (object.pending == 0 && object.bytes <= 0) {
    end_phase(object, word, progress.now);
  }
  return number;
}

void Mbarriers::observe(int lane, int phases, const Operation& wait) {
  LaneState& state = run_.lanes[lane];
  const Moment& now = state.progress.now;
  const History& word = *state.progress.pending.history;
  const Object& object = objects_.at(&word);
  if (phases + 1 < std::ssize(object.phases)) run_.misuse(lane, lags_words(word));
  phases_[object.phases.back()].waits.push_back({now, wait.instruction});
  if (phases == 0 || phases >= std::ssize(object.phases)) return;
  const Phase& ended = phases_[object.phases[phases - 1]];
  if (ended.may_end_early) return;
  const auto take = [&](int copies, bool has_any, Scope needed) {
    run_.completions[copies].known.push_back(now);
    if (!has_any) return;
    if ((wait.acquires() && wait.scope >= needed) || run_.reads_kindly()) {
      run_.completions[copies].seen.push_back(now);
    } else {
      state.unacquired_copies.emplace_back(copies, needed);
    }
  };
  take(ended.own_copies, object.has_copies, Scope::cta);
  take(ended.peer_copies, object.has_peer_copies, Scope::cluster);
}

}  // namespace dogcat::exploration
