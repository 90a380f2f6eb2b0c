#include "analysis/model/exploration/conflicts.hpp"

#include <algorithm>
#include <utility>

#include "analysis/model/exploration/load_buffering.hpp"
#include "analysis/model/exploration/symmetry.hpp"

namespace dogcat::exploration {
namespace {

constexpr std::size_t most_race_examples = 256;

// A write that dominates and comes before `now` ends the search. Writes from `skip_from` on are passed over, but the
// last.
template <typename Visit>
void for_each_unordered(Run& run, const History& history, const Moment& now, bool reads_too, int skip_from,
                        const Visit& visit) {
  int boundary = -1;
  int looked_at = 0;
  for (int index = history.last(); index >= 0 && boundary < 0; index = std::min(index, skip_from) - 1, ++looked_at) {
    const Record& write = run.write(history, index);
    if (!run.precedes(write, now)) {
      visit(history.writes[index], write);
    } else if (write.dominates) {
      boundary = history.writes[index];
    }
  }
  for (auto id = history.reads.rbegin(); reads_too && id != history.reads.rend() && *id > boundary; ++id, ++looked_at) {
    if (!run.precedes(run.log[*id], now)) visit(*id, run.log[*id]);
  }
  run.budget.spend(looked_at / 2);
}

bool is_non_coherent(const Record& record) { return record.operation->proxy == Proxy::non_coherent; }

bool is_early_grid(const Run& run, int lane, int primary_lane) {
  const int submission = run.code.grid_of(lane).submission;
  return submission >= 0 && std::ranges::count(run.code.submitted[submission].prerequisites.before_wait,
                                               run.code.grid_of(primary_lane).submission) > 0;
}

RaceKind kind_of_race(const Run& run, const Record& earlier, const Record& access, RaceKind by_size) {
  if (is_non_coherent(earlier) || is_non_coherent(access)) return RaceKind::read_only_cache;
  if (is_early_grid(run, access.lane(), earlier.lane()) || is_early_grid(run, earlier.lane(), access.lane()))
    return RaceKind::early_grid;
  if (earlier.completion < 0 && access.completion < 0) return by_size;
  return run.has_happened(earlier, access.moment) ? RaceKind::plain : RaceKind::in_flight;
}

void add_race(Run& run, int earlier, const Record& access, RaceKind kind) {
  const Record& other = run.log[earlier];
  RacingPairs& pairs = run.races[std::minmax(other.operation->instruction, access.operation->instruction)];
  // A copy has no size of its own, so the search begins again with that of the other access.
  if (kind == RaceKind::mixed_size && (other.completion >= 0 || access.completion >= 0)) {
    const auto [copy, plain] = other.completion >= 0 ? std::pair{&other, &access} : std::pair{&access, &other};
    if (run.lessons.piece_bytes.emplace(copy->operation->instruction, plain->operation->bytes).second) {
      run.totals.abandoned = run.lessons.has_new_piece = true;
    } else if (!run.totals.abandoned) {
      run.lessons.gaps.insert(
          "a copy races with accesses of several sizes, and not all that they could read was tried");
    }
  }
  kind = kind_of_race(run, other, access, kind);
  run.totals.is_undefined |= kind >= RaceKind::in_flight;
  if (kind > pairs.kind) pairs.examples.clear();
  if (kind < pairs.kind) return;
  pairs.kind = kind;
  if (pairs.examples.size() < most_race_examples) pairs.examples.emplace_back(earlier, run.log.size());
  ++pairs.count;
  run.budget.spend(2);
}

// The writes that some read before a point has observed, which puts them before it too (§8.9.5).
class ObservedWrites {
 public:
  ObservedWrites(const Run& run, const History& history, const Moment& now) : by_(history.writes.size(), unobserved) {
    run.budget.spend(std::ssize(history.writes) + std::ssize(history.reads));
    for (const bool fixed : {false, true}) {
      for (const std::vector<int>* ids : {&history.writes, &history.reads}) {
        for (const int id : *ids) {
          const Record& first = run.log[id];
          if ((first.decision < 0) != fixed || first.source < 0 || !run.precedes(first, now)) continue;
          for (const Record* read = &first; run.observes_source(*read) && by_[read->source] == unobserved;) {
            by_[read->source] = first.fixed_origin();
            read = &run.write(history, read->source);
          }
        }
      }
    }
  }

  [[nodiscard]] bool has(const Record& write) const { return by_[write.index] != unobserved; }
  // The fixed read that observes it, if no varied one does.
  [[nodiscard]] Origins relies_on(const Record& write) const { return by_[write.index]; }

 private:
  static constexpr Origins unobserved = ~Origins{0};
  std::vector<Origins> by_;
};

// `observed` is made when first needed, and serves for the other writes of that history too.
bool is_observed(Run& run, const Record& earlier, const Moment& now, std::optional<ObservedWrites>& observed) {
  if (!earlier.wrote() || !earlier.operation->strong) return false;
  if (!observed) observed.emplace(run, *earlier.history, now);
  if (!observed->has(earlier)) return false;
  run.lessons.must_vary |= observed->relies_on(earlier);
  return true;
}

// Updates stay fixed while their order changes nothing. `update` is one, and `other` is not ordered with it.
void weigh_update_order(Run& run, const Record& update, const Record& other, bool other_is_earlier) {
  History::State& state = update.history->state;
  if (other.decision >= 0) {
    // A read that comes later weighs the updates before it itself.
    const bool stays_after = !other_is_earlier ||
                             (other.source >= 0 && update.seen_before >= other.source && other.source > 0) ||
                             run.read_sets.has(run.lanes[update.lane()].progress.follows, other.decision);
    if (other.wrote() || !stays_after) run.lessons.must_vary |= update.origin;
  } else if (other.wrote() && !(other.operation->updates() && state.algebra.commutes() && state.always_ordered)) {
    state.order_origins |= state.fixed_updates;
  }
}

void note_contention(Run& run, const Record& earlier, const Record& access) {
  History& history = *access.history;
  if (!std::exchange(history.state.contended, true)) run.contended_histories.push_back(&history);
  if (access.wrote()) run.totals.contended |= earlier.fixed_origin();
  if (earlier.wrote()) run.totals.contended |= access.fixed_origin();
  if (earlier.wrote() && earlier.fixed_origin() != 0) weigh_update_order(run, earlier, access, false);
  if (access.wrote() && access.fixed_origin() != 0) weigh_update_order(run, access, earlier, true);
}

// The read-only cache is not kept coherent while a kernel runs, whatever orders the write before the read.
void find_writes_under_cache(Run& run, const History& history, const Record& read) {
  const Moment start{.clock = run.lanes[read.lane()].progress.start_clock};
  for (int index = history.last(); index >= 0; --index) {
    const Record& write = run.write(history, index);
    if (write.operation == nullptr) continue;
    const bool is_older = run.precedes(write, start);
    if (is_older && write.dominates) return;
    if (!is_older && run.precedes(write, read.moment)) {
      add_race(run, history.writes[index], read, RaceKind::read_only_cache);
    }
  }
}

void relate_to_other_sizes(Run& run, const Record& access, bool writes) {
  for (History* other : access.history->overlapping) {
    if (other->run != run.number) continue;
    std::optional<ObservedWrites> observed;
    for_each_unordered(run, *other, access.moment, writes, other->last(), [&](int id, const Record& earlier) {
      if (!is_observed(run, earlier, access.moment, observed)) add_race(run, id, access, RaceKind::mixed_size);
    });
    if (is_non_coherent(access)) find_writes_under_cache(run, *other, access);
    if (!writes) continue;
    for (const int waiting : std::exchange(other->waiting, {})) run.make_ready(waiting);
  }
}

// Such a poll stops writing at the update that changes the value, and whoever observes that one observes it too.
bool may_be_observed(const Run& run, const Record& poll, const Record& load) {
  if (!poll.rewrites || poll.operation->instruction->arithmetic != Arithmetic::cas || load.operation->writes())
    return false;
  const Operation* latest = run.write(*poll.history, poll.history->last()).operation;
  return latest != nullptr && latest->updates();
}

}  // namespace

bool continues_batch(const Run& run, const Record& update) {
  const History& history = *update.history;
  if (history.state.batch_from < 0 || update.decision >= 0 || !update.wrote()) return false;
  const Record& last = run.write(history, history.last());
  // Scopes nest, so those of one instruction that each include the next all include each other.
  return last.operation == update.operation && run.morally_strong(last, update);
}

Unordered relate_to_earlier(Run& run, const Record& access, bool writes) {
  History& history = *access.history;
  Unordered unordered;
  std::optional<ObservedWrites> observed;
  const bool in_batch = continues_batch(run, access);
  const int skip_from = in_batch ? history.state.batch_from : history.last();
  const bool reads_too = writes || history.state.dropped_update;
  for_each_unordered(run, history, access.moment, reads_too, skip_from, [&](int id, const Record& earlier) {
    if (!writes && !earlier.wrote() && !earlier.rewrites) return;
    (earlier.wrote() ? unordered.writes : unordered.reads) = true;
    note_contention(run, earlier, access);
    if (access.wrote() && earlier.decision >= 0) unordered.varied_reads.push_back(id);
    if (run.morally_strong(earlier, access)) return;
    if (is_observed(run, earlier, access.moment, observed)) return;
    if (may_be_observed(run, earlier, access) || may_be_observed(run, access, earlier)) {
      run.lessons.gaps.insert("a spin's compare-and-swap may race with a load, and its failed rounds were left out");
      return;
    }
    history.state.has_race = true;
    add_race(run, id, access, RaceKind::plain);
  });
  unordered.writes |= in_batch && !run.write(history, history.last()).dominates;
  if (is_non_coherent(access)) find_writes_under_cache(run, history, access);
  relate_to_other_sizes(run, access, writes);
  return unordered;
}

std::vector<int> note_contention_before_acquiring(Run& run, const Record& read) {
  std::vector<int> varied_reads;
  for_each_unordered(run, *read.history, read.moment, read.wrote(), read.history->last(),
                     [&](int id, const Record& earlier) {
                       note_contention(run, earlier, read);
                       if (earlier.decision >= 0) varied_reads.push_back(id);
                     });
  return varied_reads;
}

void announce_update(Run& run, int lane) {
  const LaneState& state = run.lanes[lane];
  const History& history = *state.progress.pending.history;
  const bool may_fail = state.progress.pending.operation->instruction->arithmetic == Arithmetic::cas;
  if (!history.state.has_varied_read && !may_fail) return;
  const Record update{.operation = state.progress.pending.operation,
                      .history = state.progress.pending.history,
                      .moment = state.progress.now};
  bool races = false;
  std::vector<int> took_another_value;
  for_each_unordered(run, history, state.progress.now, true, history.last(), [&](int /*id*/, const Record& read) {
    run.totals.contended |= read.fixed_origin();
    races |= may_fail && read.wrote() && !run.morally_strong(read, update);
    // A plain read cannot keep it from writing, and hears of the write when it is made.
    if (read.decision < 0 || !read.wrote()) return;
    if (run.read_sets.has(state.progress.follows, read.decision)) {
      offer_to_change_places(run, read, update);
      return;
    }
    // Unless it would take what the other took, and write, it can come first only after a third write, which says so.
    if (std::ranges::count(state.declined, read.source) > 0) return;
    if (keeps_twins_in_order(run, read, lane)) return;
    if (may_fail && read.read != state.progress.pending.first.value && history.state.always_ordered) {
      took_another_value.push_back(read.decision);
    } else {
      run.decisions[read.decision].may_wait = true;
    }
  });
  // A write that races with it cannot hide an older value from it.
  for (const int decision : took_another_value) run.decisions[decision].may_wait |= races;
}

std::vector<int> observers_of(const Run& run, const Record& write) {
  std::vector<int> observers;
  if (!write.wrote()) return observers;
  const History& history = *write.history;
  std::vector<bool> carries(history.writes.size());
  carries[write.index] = true;
  for (const std::vector<int>* ids : {&history.writes, &history.reads}) {
    for (const int id : *ids) {
      const Record& read = run.log[id];
      if (!run.observes_source(read) || !carries[read.source]) continue;
      observers.push_back(id);
      if (read.wrote()) carries[read.index] = true;
    }
  }
  return observers;
}

}  // namespace dogcat::exploration
