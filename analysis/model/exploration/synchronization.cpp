#include "analysis/model/exploration/synchronization.hpp"

#include <algorithm>
#include <utility>

namespace dogcat::exploration {
namespace {

// `only` is the history that an acquiring read is of; null for a fence.
void acquire(Run& run, int lane, const Operation& tail, const History* only) {
  LaneState& state = run.lanes[lane];
  Moment& now = state.progress.now;
  for (const OpenAcquire& open : state.open_acquires) {
    if (only != nullptr && open.history != only) continue;
    if (open.promise >= 0) run.promises[open.promise].acquires.emplace_back(&tail, now);
    std::vector<Moment> older;
    // The newest head comes first, and often holds the others.
    for (int at = open.release_heads; at >= 0; at = run.release_heads[at].next) {
      run.budget.spend(1);
      const ReleaseHead& head = run.release_heads[at];
      if (run.clocks.reaches(head.moment, now)) continue;
      if (!run.code.morally_strong(*head.operation, head.moment.lane, tail, lane)) continue;
      if (is_partial(*head.operation) || is_partial(tail)) {
        run.partial_fences.synchronize(*head.operation, head.moment, &tail, now);
        continue;
      }
      if (at == open.release_heads) now.clock = run.clocks.joined(now.clock, {&head.moment, 1}, run.budget);
      if (at != open.release_heads) older.push_back(head.moment);
    }
    if (!older.empty()) now.clock = run.clocks.joined(now.clock, older, run.budget);
  }
  if (tail.scope != Scope::sys && run.code.blocks_matter) return;
  const bool spans_devices = tail.scope != Scope::sys && run.code.has_several_devices;
  std::erase_if(state.open_acquires, [&](const OpenAcquire& open) {
    return !spans_devices && open.promise < 0 && (only == nullptr || open.history == only);
  });
}

bool is_wide_sc(const Run& run, const Operation& fence) {
  return fence.order == Order::sc && fence.scope >= (run.code.has_several_devices ? Scope::sys : Scope::gpu);
}

int fences_before(Run& run, const History& history, int index) {
  int first = index;
  for (const Record* write = &run.write(history, first); write->fence_clock < 0 && run.observes_source(*write);) {
    write = &run.write(history, first = write->source);
  }
  for (int at = first; at <= index; ++at) {
    Record& write = run.log[history.writes[at]];
    const bool continues = run.observes_source(write);
    const int inherited = continues ? run.write(history, write.source).fence_clock : 0;
    if (write.fence_clock >= 0 || inherited < 0) continue;
    std::vector<Moment> fences;
    for (const int id : run.sc_fences) {
      const Record& fence = run.log[id];
      if (is_wide_sc(run, *fence.operation) && run.precedes(fence, write.moment)) fences.push_back(fence.moment);
    }
    run.budget.spend(1 + std::ssize(run.sc_fences) / 2);
    write.fence_clock = fences.empty() ? inherited : run.clocks.joined(inherited, fences, run.budget);
  }
  return run.write(history, index).fence_clock;
}

// If a write after one `fence.sc` is observed before another, the axioms leave only one order for the two. That is
// what makes `__threadfence(); __syncthreads();` and then one thread's flag work, so it is worth knowing at once.
void follow_earlier_fences(Run& run, int lane) {
  Moment& now = run.lanes[lane].progress.now;
  std::vector<Moment> earlier;
  run.budget.spend(std::ssize(run.observations) / 4);
  for (const int id : run.observations) {
    const Record& read = run.log[id];
    if (!run.precedes(read, now)) continue;
    const int clock = fences_before(run, *read.history, read.source);
    if (clock != 0) earlier.push_back({lane, now.epoch, clock});
  }
  if (!earlier.empty()) now.clock = run.clocks.joined(now.clock, earlier, run.budget);
}

// A later head of the same scope releases all that an earlier one does.
void add_release(LaneState& state, const ReleaseHead& head) {
  std::erase_if(state.releases, [&](const ReleaseHead& old) {
    return old.history == head.history && old.operation->scope == head.operation->scope &&
           (old.operation == head.operation || !is_partial(*head.operation));
  });
  state.releases.push_back(head);
}

}  // namespace

void open_acquire(Run& run, const Record& read, const Record& write) {
  if (write.release_heads < 0 || !read.operation->can_start_acquire() || !run.morally_strong(read, write)) return;
  std::vector<OpenAcquire>& open = run.lanes[read.lane()].open_acquires;
  // A phase passes on all that the earlier ones did.
  if (write.phase >= 0)
    std::erase_if(open, [&](const OpenAcquire& one) { return one.history == read.history && one.promise < 0; });
  if (open.empty() || open.back().release_heads != write.release_heads || open.back().history != read.history) {
    open.push_back({read.history, write.release_heads});
  }
}

void finish_read(Run& run, const Record& read) {
  const Operation& operation = *read.operation;
  if (!operation.can_start_acquire()) return;
  LaneState::Progress& progress = run.lanes[read.lane()].progress;
  const History::State& state = read.history->state;
  // A varied read of a counter sees all that the thread's own update of it saw, in whatever order they came.
  if (read.decision >= 0 && progress.last_updated == read.history && state.always_ordered) progress.last_update = 0;
  if (read.decision < 0 && operation.updates()) {
    if (progress.last_updated != read.history) progress.unacquired |= std::exchange(progress.last_update, 0);
    progress.last_updated = read.history;
    progress.last_update |= read.origin;
  } else {
    progress.unacquired |= read.fixed_origin();
  }
  if (!operation.acquires()) return;
  run.totals.acquired |= (progress.unacquired | progress.last_update) & state.fixed_reads;
  acquire(run, read.lane(), operation, read.history);
}

void attach_release_heads(Run& run, Record& write) {
  if (!write.operation->strong || write.operation->agent != Agent::thread) return;
  LaneState& state = run.lanes[write.lane()];
  if (write.operation->releases()) add_release(state, {write.operation, write.moment, write.history});
  if (run.observes_source(write)) write.release_heads = run.write(*write.history, write.source).release_heads;
  run.budget.spend(std::ssize(state.releases) / 4);
  for (ReleaseHead head : state.releases) {
    if (head.history != nullptr && head.history != write.history) continue;
    head.next = std::exchange(write.release_heads, static_cast<int>(run.release_heads.size()));
    run.release_heads.push_back(head);
  }
  write.history->state.has_release |= write.release_heads >= 0;
}

void apply_fence(Run& run, int lane, const Operation& fence) {
  LaneState& state = run.lanes[lane];
  if (fence.acquires()) {
    run.totals.acquired |= state.progress.unacquired | state.progress.last_update;
    acquire(run, lane, fence, nullptr);
    std::erase_if(state.unacquired_copies, [&](const std::pair<int, Scope>& copies) {
      const bool is_acquired = fence.scope >= copies.second && fence.instruction->proxy != Proxy::async;
      if (is_acquired) run.completions[copies.first].seen.push_back(state.progress.now);
      return is_acquired;
    });
  }
  if (is_wide_sc(run, fence) && run.plan.takes_shortcuts) follow_earlier_fences(run, lane);
  if (fence.releases()) add_release(state, {&fence, state.progress.now});
}

void synchronize_late(Run& run, const Record& write, const Operation& acquire, const Moment& moment) {
  for (int at = write.release_heads; at >= 0; at = run.release_heads[at].next) {
    const ReleaseHead& head = run.release_heads[at];
    if (!run.code.morally_strong(*head.operation, head.moment.lane, acquire, moment.lane)) continue;
    if (is_partial(*head.operation) || is_partial(acquire)) {
      run.partial_fences.synchronize(*head.operation, head.moment, &acquire, moment);
    } else {
      run.late_edges.emplace_back(head.moment, moment);
    }
  }
}

}  // namespace dogcat::exploration
