#include "analysis/model/exploration/accesses.hpp"

#include <algorithm>
#include <utility>

#include "analysis/model/exploration/conflicts.hpp"
#include "analysis/model/exploration/load_buffering.hpp"
#include "analysis/model/exploration/polling.hpp"
#include "analysis/model/exploration/sources.hpp"
#include "analysis/model/exploration/symmetry.hpp"
#include "analysis/model/exploration/synchronization.hpp"
#include "analysis/model/exploration/window.hpp"

namespace dogcat::exploration {
namespace {

constexpr int steps_for_an_access = 6;
constexpr std::size_t most_records = 3'000'000;

int next_id(const Run& run) { return static_cast<int>(run.log.size()); }

void start_from(Run& run, History& history, const Tracked& value, int follows) {
  history.writes.push_back(next_id(run));
  history.state.ordered_from = history.last();
  history.state.batch_from = -1;
  run.log.push_back({.history = &history, .written = value, .index = history.last(), .follows = follows});
}

// The log's index of the history's last real write; negative for none.
int last_real_write(const Run& run, const History& history) {
  for (int index = history.last(); history.run == run.number && index >= 0; --index) {
    if (run.write(history, index).operation != nullptr) return history.writes[index];
  }
  return -1;
}

void take_over_other_sizes(Run& run, History& history, int since) {
  std::vector<int> newer;
  for (const History* other : history.overlapping) {
    if (const int id = last_real_write(run, *other); id > since) newer.push_back(id);
  }
  if (newer.empty()) return;
  std::ranges::sort(newer);
  const Record& base = run.write(history, history.last());
  Tracked value{base.written.value};
  int follows = base.follows;
  Value kept = all_ones(history.bytes);
  const auto needs_order = [&](History& used) {
    value.on.origins |= used.state.order_origins;
    if (used.state.ordered_from >= 0) return;
    run.lessons.gaps.insert("racing writes are later accessed in another size");
    used.state.taken_as_last = used.last();
    // The latest is then not known to be a possible last.
    run.totals.abandoned |= !used.state.read_latest;
  };
  for (const int id : newer) {
    const Record& write = run.log[id];
    const int from = std::max(history.offset, write.history->offset);
    const int bytes = std::min(history.bytes, write.history->bytes);
    const int shift = 8 * (from - history.offset);
    value.value &= ~(all_ones(bytes) << shift);
    value.value |= slice_of(write.written.value, from - write.history->offset, bytes) << shift;
    value.on |= write.written.on;
    kept &= ~(all_ones(bytes) << shift);
    follows = run.read_sets.joined(follows, write.follows);
    needs_order(*write.history);
  }
  if (kept != 0) {
    value.on |= base.written.on;
    needs_order(history);
  }
  start_from(run, history, value, follows);
}

Record record_for(Run& run, int lane) {
  if (run.log.size() > most_records) throw model::OutOfBudget{};
  run.budget.spend(steps_for_an_access);
  LaneState::Progress& progress = run.lanes[lane].progress;
  ++progress.now.epoch;
  return {.operation = progress.pending.operation,
          .history = progress.pending.history,
          .moment = progress.now,
          .completion = progress.pending.completion};
}

Tracked take_value(Run& run, Record& read, const ReadOption& option) {
  History& history = *read.history;
  LaneState::Progress& progress = run.lanes[read.lane()].progress;
  Tracked value{option.value, progress.pending.context};
  const auto take_from = [&](int index) {
    const Record& write = run.write(history, index);
    value.on |= write.written.on;
    if (option.kind != ReadOption::Kind::torn) value.value = write.written.value;
    // A fixed read stands for one that takes any other write, and so makes nothing follow this one.
    if (read.decision >= 0) progress.follows = run.read_sets.joined(progress.follows, write.follows);
    const bool tells_time = run.code.tracks_time && read.decision >= 0 && read.completion < 0;
    if (tells_time && (write.phase >= 0 || !run.has_happened(write.moment, progress.now)))
      progress.now.past = run.joined_past(progress.now.past, {&write.moment, 1});
    open_acquire(run, read, write);
  };
  switch (option.kind) {
    case ReadOption::Kind::write: take_from(read.source = option.source); break;
    case ReadOption::Kind::any:
      for (int index = option.source; index <= history.last(); ++index) take_from(index);
      break;
    case ReadOption::Kind::torn:
      read.torn_sources = static_cast<int>(run.torn_sources.size());
      run.torn_sources.push_back(option.torn_sources);
      for (const int index : option.torn_sources) take_from(index);
      break;
    case ReadOption::Kind::promise: make_promise(run, read, option); break;
    case ReadOption::Kind::wait: break;
  }
  const bool is_latest = read.source == history.last() || option.kind == ReadOption::Kind::any;
  history.state.read_latest &= is_latest;
  run.totals.read_latest &= is_latest;
  value.on.origins |= history.state.order_origins;
  if (read.decision >= 0) progress.follows = run.read_sets.joined(progress.follows, 0, read.decision);
  read.read = value.value;
  return value;
}

// Whoever reads an idle write could as well read the one before it.
bool is_idle_write(const Run& run, const Record& write) {
  const History& history = *write.history;
  const Record& before = run.write(history, history.last());
  if (before.written.value != write.written.value || history.state.ordered_from < 0) return false;
  if (!write.operation->updates()) return before.lane() == write.lane() && write.completion < 0;
  return write.source == history.last() && (before.operation == nullptr || run.morally_strong(before, write));
}

void place_in_coherence_order(Run& run, Record& write, const Unordered& unordered) {
  History& history = *write.history;
  History::State& state = history.state;
  write.dominates = !unordered.writes && !unordered.reads;
  const bool takes_stale = write.operation->updates() && write.source != history.last();
  bool follows_last = !takes_stale && (!unordered.writes || run.observes_source(write));
  if (!follows_last && !takes_stale && state.ordered_from >= 0) {
    const Floor floor = floor_at(run, history, write.moment);
    follows_last = floor.index == history.last();
    state.order_origins |= floor.relies_on;
  }
  if (!follows_last) {
    state.ordered_from = -1;
    state.always_ordered = false;
  } else if (state.ordered_from < 0 && !unordered.writes) {
    state.ordered_from = write.index;
  }
}

void add_write(Run& run, Record& write, const Unordered& unordered) {
  History& history = *write.history;
  LaneState& lane = run.lanes[write.lane()];
  const bool is_idle = is_idle_write(run, write);
  if (is_idle) {
    lane.progress.in_idle_writes |= write.written.on.origins;
  } else {
    lane.note_effect();
  }
  history.state.dropped_update |= is_idle && write.operation->updates() && run.point(write.lane()).in_loop;
  place_in_coherence_order(run, write, unordered);
  write.follows = lane.progress.follows;
  attach_release_heads(run, write);
  const bool extends_batch = write.operation->updates() && write.decision < 0;
  if (!extends_batch || !continues_batch(run, write)) history.state.batch_from = extends_batch ? write.index : -1;
  history.writes.push_back(next_id(run));
  for (const int waiting : std::exchange(history.waiting, {})) run.make_ready(waiting);
}

// A spin that counts or writes never repeats a state, so its rounds are bounded.
bool repeats_too_often(Run& run, const Record& read) {
  std::vector<RepeatedRead>& repeats = run.lanes[read.lane()].repeats;
  const auto known = std::ranges::find(repeats, read.operation, &RepeatedRead::operation);
  RepeatedRead& repeat = known == repeats.end() ? repeats.emplace_back(RepeatedRead{read.operation}) : *known;
  if (repeat.history != read.history || repeat.value != read.read) repeat = {read.operation, read.history, read.read};
  return repeat.count++ > run.plan.repeat_bound;
}

Tracked commit(Run& run, int lane, const ReadOption* option, int decision) {
  LaneState::Progress& progress = run.lanes[lane].progress;
  const PendingAccess& access = progress.pending;
  const Operation& operation = *access.operation;
  History& history = *access.history;
  const Dependencies control = access.context | Dependencies{.suspects = progress.control_suspects};
  const WriterBeforeRead before{progress.now, progress.follows};
  Record record = record_for(run, lane);
  bool writes = operation.writes();
  record.written.value = access.first.value;
  record.written.on = control | access.first.on | access.second.on;

  Tracked result;
  if (option != nullptr) {
    record.origin = run.point(lane).origin;
    record.decision = decision;
    if (operation.updates() && history.state.has_varied_read) {
      record.seen_before = floor_at(run, history, before.moment).by_varied_reads;
    }
    run.totals.skipped_sources |= decision >= 0 && run.decisions[decision].poll != nullptr;
    result = take_value(run, record, *option);
    result.on.suspects |= claim_suspect_bit(run, record);
    // What an exchange writes does not depend on what it reads (§8.10.4).
    if (operation.instruction->arithmetic != Arithmetic::exch) record.written.on |= result.on;
    const bool adds = operation.updates() && operation.instruction->arithmetic == Arithmetic::add;
    const bool for_sign = adds && run.point(lane).takes_only_sign;
    history.state.read_for_sign |= for_sign;
    if (operation.instruction->updates() && decision < 0 && !for_sign)
      progress.drawn = {next_id(run), {}, result.on.origins};
    if (!for_sign) result.on.origins |= record.fixed_origin();
    history.state.fixed_reads |= record.fixed_origin();
    history.state.has_varied_read |= decision >= 0;
  }
  if (operation.updates()) {
    const Instruction& update = *operation.instruction;
    const std::optional<Value> written =
        updated_value(update, history.block >= 0, result.value, access.first.value, access.second.value);
    if (update.arithmetic == Arithmetic::cas) run.totals.in_control |= (result.on | access.first.on).origins;
    writes = written.has_value();
    if (is_nan(update.type, written.value_or(0))) record.written.on.origins |= from_nan;
    record.written.value = written.value_or(0);
    if (writes) history.state.algebra.add(update, result.value, access.first.value);
    if (writes) history.state.fixed_updates |= record.fixed_origin();
  }
  if (writes) record.index = history.last() + 1;
  std::vector<int> earlier_reads;
  if (operation.acquires()) earlier_reads = note_contention_before_acquiring(run, record);
  if (option != nullptr) finish_read(run, record);
  record.moment = progress.now;
  const Unordered unordered = relate_to_earlier(run, record, writes);
  if (writes) {
    offer_to_earlier_reads(run, record, before, operation.acquires() ? earlier_reads : unordered.varied_reads);
    add_write(run, record, unordered);
  } else {
    history.reads.push_back(next_id(run));
    history.state.batch_from = -1;
  }
  if (decision >= 0 && run.observes_source(record) && run.write(history, record.source).lane() != lane) {
    run.observations.push_back(next_id(run));
  }
  run.log.push_back(record);
  if (writes) keep_promises(run, record);
  if (decision >= 0 && record.completion < 0 && run.point(lane).in_loop && repeats_too_often(run, record))
    progress.status = LaneStatus::cut;
  return result;
}

}  // namespace

History& current_history(Run& run, const MemoryPlace& place, int bytes) {
  History& history = run.memory.history(place, bytes);
  const bool is_new = std::exchange(history.run, run.number) != run.number;
  if (is_new) {
    history.writes.clear();
    history.reads.clear();
    history.waiting.clear();
    history.state = {};
    start_from(run, history, initial_value(place, bytes), 0);
  }
  if (!history.overlapping.empty()) take_over_other_sizes(run, history, is_new ? -1 : history.writes.back());
  return history;
}

std::optional<Tracked> perform_pending(Run& run, int lane) {
  LaneState& state = run.lanes[lane];
  const Operation& operation = *state.progress.pending.operation;
  if (!operation.reads()) return commit(run, lane, nullptr, -1);
  if (operation.updates()) announce_update(run, lane);
  if ((run.plan.varied & run.point(lane).origin) == 0) {
    const ReadOption latest = fixed_source(run, lane);
    if (run.totals.abandoned) return std::nullopt;
    if (state.progress.symmetry_leader >= 0) release_twin(run, lane);
    return commit(run, lane, &latest, -1);
  }
  if (defers_to_twin(run, lane)) return std::nullopt;

  const int index = run.totals.decisions++;
  if (index == std::ssize(run.decisions)) run.decisions.push_back(decide_source(run, lane));
  const Decision& decision = run.decisions[index];
  if (decision.skip) {
    resume_at(run.code.code_of(lane), *decision.skip->to, state.own);
    state.ticket_terms.clear();
    run.make_ready(lane);
    return std::nullopt;
  }
  if (decision.may_poll_in_vain && !std::exchange(state.progress.polled_in_vain, true))
    log_failed_poll(run, lane, decision.may_write_in_vain);
  if (decision.taken.kind == ReadOption::Kind::wait) {
    state.declined.insert(state.declined.end(), decision.offered.begin(), decision.offered.end());
    state.progress.status = LaneStatus::reading;
    state.progress.pending.history->waiting.push_back(lane);
    return std::nullopt;
  }
  state.declined.clear();
  state.progress.polled_in_vain = false;
  const Tracked value = commit(run, lane, &decision.taken, index);
  release_twin(run, lane);
  return value;
}

void log_failed_poll(Run& run, int lane, bool rewrites) {
  Record poll = record_for(run, lane);
  poll.failed_poll = true;
  poll.rewrites = rewrites;
  poll.history->state.dropped_update |= rewrites;
  static_cast<void>(relate_to_earlier(run, poll, rewrites));
  poll.history->reads.push_back(next_id(run));
  poll.history->state.batch_from = -1;
  run.log.push_back(poll);
}

void write_phase_count(Run& run, Record write) {
  const Record& arrival = run.log.back();
  History& history = *write.history;
  write.operation = &run.code.code_of(write.lane()).points[run.lanes[write.lane()].own.pc].phase_end;
  write.index = history.last() + 1;
  write.moment.epoch = arrival.moment.epoch;
  const Unordered unordered = relate_to_earlier(run, write, true);
  for (const int id : unordered.varied_reads) {
    if (!run.read_sets.has(write.follows, run.log[id].decision)) run.decisions[run.log[id].decision].may_wait = true;
  }
  write.dominates = !unordered.writes && !unordered.reads;
  history.state.has_release |= write.release_heads >= 0;
  history.writes.push_back(next_id(run));
  run.log.push_back(write);
  for (const int waiting : std::exchange(history.waiting, {})) run.make_ready(waiting);
}

void perform_fence(Run& run, int lane, const Operation& fence) {
  if (fence.kind == OperationKind::proxy_fence && fence.proxy != Proxy::async) return;
  run.lanes[lane].progress.pending = {.operation = &fence};
  Record record = record_for(run, lane);
  apply_fence(run, lane, fence);
  record.moment = run.lanes[lane].progress.now;
  if (fence.order == Order::sc) run.sc_fences.push_back(next_id(run));
  run.log.push_back(record);
  if (fence.instruction->proxy == Proxy::async) run.partial_fences.add_proxy_fence(next_id(run) - 1);
}

}  // namespace dogcat::exploration
