#include "analysis/model/exploration/run.hpp"

#include <algorithm>

namespace dogcat::exploration {

void Run::reset() {
  ++number;
  lanes.resize(code.seats.size());
  budget.spend(20 + 4 * std::ssize(lanes));
  for (int lane = 0; lane < std::ssize(lanes); ++lane) {
    LaneState& state = lanes[lane];
    state.progress = {.now = {.lane = lane}};
    state.elements.clear();
    state.declined.clear();
    state.ticket_terms.clear();
    state.copies = {};
    state.unacquired_copies.clear();
    state.releases.clear();
    state.open_acquires.clear();
    state.visits.clear();
    state.repeats.clear();
    state.barrier_uses.clear();
  }
  ready.clear();
  log.clear();
  clocks.reset(grids.columns());
  read_sets.reset();
  meetings.reset();
  mbarriers.reset();
  grids.reset();
  completions.clear();
  partial_fences.reset();
  tickets.reset();
  release_heads.clear();
  torn_sources.clear();
  promises.clear();
  offers.clear();
  futile_writes.clear();
  late_edges.clear();
  contended_histories.clear();
  sc_fences.clear();
  observations.clear();
  races.clear();
  faults.clear();
  last_of_kind.clear();
  totals = {};
}

bool Run::reaches_late(const Moment& earlier, const Moment& later) const {
  std::vector<const Moment*> reached{&earlier};
  for (std::size_t at = 0; at < reached.size(); ++at) {
    for (const auto& [release, acquire] : late_edges) {
      if (std::ranges::count(reached, &acquire) > 0 || !clocks.reaches(*reached[at], release)) continue;
      if (clocks.reaches(acquire, later)) return true;
      reached.push_back(&acquire);
    }
  }
  return false;
}

bool Run::is_complete(int completion, const Moment& later) const {
  const Completion& ended = completions[completion];
  // The thread that asks has most often just seen it.
  const auto last = std::find_if(ended.seen.rbegin(), ended.seen.rend(),
                                 [&](const Moment& one) { return clocks.reaches(one, later); });
  budget.spend((last - ended.seen.rbegin()) / 8);
  return last != ended.seen.rend() ||
         std::ranges::any_of(ended.with, [&](int phase) { return is_complete(phase, later); });
}

bool Run::is_over(const Record& earlier, const Moment& later) const {
  if (earlier.phase >= 0) return mbarriers.has_ended(earlier.phase, later);
  if (later.proxy_clock < 0) return is_complete(earlier.completion, later) || partial_fences.order(earlier, later);
  if (is_complete(earlier.completion, {.clock = later.proxy_clock})) return true;
  // §8.9.5 orders two accesses of the async proxy only within a block.
  return earlier.operation->proxy == Proxy::async && is_complete(earlier.completion, later) &&
         (code.seats[earlier.lane()].block == code.seats[later.lane].block || reads_kindly());
}

bool Run::has_happened(const Record& earlier, const Moment& later) const {
  if (earlier.phase >= 0) return mbarriers.has_ended(earlier.phase, later);
  return earlier.completion >= 0 ? has_landed(earlier.completion, later) : has_happened(earlier.moment, later);
}

bool Run::has_landed(int completion, const Moment& later) const {
  const Completion& ended = completions[completion];
  const std::vector<Moment>& sights = ended.known.empty() ? ended.seen : ended.known;
  const auto last =
      std::find_if(sights.rbegin(), sights.rend(), [&](const Moment& one) { return has_happened(one, later); });
  budget.spend((last - sights.rbegin()) / 8);
  return last != sights.rend() || std::ranges::any_of(ended.with, [&](int phase) { return has_landed(phase, later); });
}

int Run::joined_past(int past, std::span<const Moment> moments) {
  std::vector<Moment> both{moments.begin(), moments.end()};
  both.reserve(2 * moments.size());
  for (const Moment& moment : moments) both.push_back({moment.lane, moment.epoch, moment.past});
  return clocks.joined(past, both, budget);
}

int Run::new_completion(int lane) {
  completions.push_back({lane});
  return static_cast<int>(completions.size()) - 1;
}

void Run::make_ready(int lane) {
  lanes[lane].progress.status = LaneStatus::ready;
  ready.push_back(lane);
}

void Run::fault(int lane, Fault::Kind kind, std::string what) {
  lanes[lane].progress.status = LaneStatus::faulted;
  faults.push_back({kind, {lane, point(lane).instruction}, std::move(what)});
}

void Run::misuse(LanePosition at, const std::string& what) {
  totals.is_undefined = true;
  const auto is_same = [&](const Fault& known) { return known.where.instruction == at.instruction; };
  if (std::ranges::none_of(faults, is_same)) faults.push_back({Fault::Kind::undefined, at, what});
}

}  // namespace dogcat::exploration
