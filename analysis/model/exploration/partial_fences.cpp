#include "analysis/model/exploration/partial_fences.hpp"

#include <algorithm>

#include "analysis/model/exploration/run.hpp"

namespace dogcat::exploration {
namespace {

bool is_towards_async(const Operation& one) { return is_partial(one) && one.instruction->proxy == Proxy::async; }

}  // namespace

void PartialFences::reset() {
  proxy_fences_.clear();
  releases_.clear();
  numbers_.clear();
}

// The two one-way proxy fences also pair across any other synchronization.
void PartialFences::add_proxy_fence(int id) {
  const Record& added = run_.log[id];
  if (!added.operation->acquires()) {
    proxy_fences_.push_back(id);
    return;
  }
  run_.budget.spend(std::ssize(proxy_fences_) / 2);
  for (const int earlier : proxy_fences_) {
    const Record& fence = run_.log[earlier];
    if (is_towards_async(*fence.operation) && run_.clocks.reaches(fence.moment, added.moment))
      synchronize(*fence.operation, fence.moment, added.operation, added.moment);
  }
}

void PartialFences::synchronize(const Operation& head, const Moment& released, const Operation* tail,
                                const Moment& acquired) {
  const bool takes_async = tail != nullptr && is_towards_async(*tail);
  if (is_towards_async(head) != takes_async && !run_.reads_kindly()) return;
  Cover cover = is_partial(head) ? Cover::own_shared : Cover::shared;
  if (head.instruction->action == AsyncAction::release_inits) cover = Cover::inits;
  if (is_towards_async(head) && takes_async) cover = Cover::own_shared_to_async;
  const auto [entry, is_new] = numbers_.try_emplace({released.lane, released.epoch, cover}, releases_.size());
  if (is_new) releases_.push_back({cover, released});
  std::vector<Moment>& acquires = releases_[entry->second].acquires;
  run_.budget.spend(1 + std::ssize(acquires) / 8);
  if (std::ranges::none_of(acquires, [&](const Moment& one) { return run_.clocks.reaches(one, acquired); }))
    acquires.push_back(acquired);
}

bool PartialFences::covers(const Release& release, int block) const {
  return block >= 0 && (release.cover == Cover::shared || run_.code.seats[release.moment.lane].block == block);
}

bool PartialFences::connect(const Record& earlier, const Moment& later) const {
  const bool is_init = earlier.operation->instruction->action == AsyncAction::init;
  std::vector<Moment> reached;
  for (const Release& release : releases_) {
    run_.budget.spend(std::ssize(reached) / 8);
    if (release.cover == Cover::own_shared_to_async || !covers(release, earlier.history->block)) continue;
    if (release.cover == Cover::inits && !(is_init && earlier.lane() == release.moment.lane)) continue;
    const auto leads_to_it = [&](const Moment& one) { return run_.clocks.reaches(one, release.moment); };
    const bool is_released =
        earlier.completion >= 0 ? run_.is_complete(earlier.completion, release.moment) : leads_to_it(earlier.moment);
    if (!is_released && std::ranges::none_of(reached, leads_to_it)) continue;
    if (std::ranges::any_of(release.acquires, [&](const Moment& one) { return run_.clocks.reaches(one, later); }))
      return true;
    reached.insert(reached.end(), release.acquires.begin(), release.acquires.end());
  }
  run_.budget.spend(std::ssize(releases_) / 8);
  return false;
}

// The releases of a block's shared memory that have been acquired by then.
std::vector<Moment> PartialFences::shown_at(int block, const Moment& later, bool to_async) const {
  std::vector<Moment> shown;
  for (const Release& release : releases_) {
    if (release.cover == Cover::inits || (release.cover == Cover::own_shared_to_async) != to_async) continue;
    if (!covers(release, block)) continue;
    run_.budget.spend(1 + std::ssize(release.acquires) / 8);
    if (std::ranges::any_of(release.acquires, [&](const Moment& one) { return run_.clocks.reaches(one, later); }))
      shown.push_back(release.moment);
  }
  return shown;
}

bool PartialFences::serves(const Record& fence, const MemoryPlace& place) const {
  const bool is_own = place.block == run_.code.seats[fence.lane()].block;
  if (is_partial(*fence.operation)) return is_own && run_.reads_kindly();
  const StateSpace covered = fence.operation->address.space;
  if (covered != StateSpace::generic && covered != place.variable->space) return false;
  return fence.operation->scope != Scope::cta || is_own || run_.reads_kindly();
}

// A fence in another block than the copy's is taken to show only that block's accesses.
int PartialFences::proxy_clock(int lane, const MemoryPlace& place) {
  const LaneState::Progress& progress = run_.lanes[lane].progress;
  const int own_block = run_.code.seats[lane].block;
  std::vector<Moment> ways = shown_at(place.block, progress.now, false);
  ways.push_back(progress.now);
  run_.budget.spend(std::ssize(proxy_fences_) * std::ssize(ways) / 2);
  std::map<int, std::vector<Moment>> by_block;
  for (const int id : proxy_fences_) {
    const Record& fence = run_.log[id];
    const auto is_after = [&](const Moment& way) { return run_.clocks.reaches(fence.moment, way); };
    if (std::ranges::none_of(ways, is_after) || !serves(fence, place)) continue;
    const int block = run_.code.seats[fence.lane()].block;
    std::vector<Moment>& shown = by_block[block == own_block || run_.reads_kindly() ? own_block : block];
    shown.push_back(fence.moment);
    std::ranges::copy(shown_at(place.block, fence.moment, false), std::back_inserter(shown));
  }
  std::vector<Moment> shown = shown_at(place.block, progress.now, true);
  for (const auto& [block, fences] : by_block) {
    if (block == own_block) {
      shown.insert(shown.end(), fences.begin(), fences.end());
      continue;
    }
    const int clock = run_.clocks.joined(0, fences, run_.budget);
    for (const int other : run_.code.lanes_of_block[block]) shown.push_back({other, run_.clocks.epoch(clock, other)});
  }
  return run_.clocks.joined(progress.ended_clock, shown, run_.budget);
}

}  // namespace dogcat::exploration
