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
    state.releases.clear();
    state.open_acquires.clear();
    state.visits.clear();
    state.repeats.clear();
    state.barrier_uses.clear();
  }
  ready.clear();
  log.clear();
  clocks.reset(static_cast<int>(lanes.size()));
  read_sets.reset();
  meetings.reset();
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

void Run::make_ready(int lane) {
  lanes[lane].progress.status = LaneStatus::ready;
  ready.push_back(lane);
}

void Run::fault(int lane, Fault::Kind kind, std::string what) {
  lanes[lane].progress.status = LaneStatus::faulted;
  faults.push_back({kind, {lane, point(lane).instruction}, std::move(what)});
}

}  // namespace dogcat::exploration
