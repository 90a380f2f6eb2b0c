#include "analysis/model/exploration/symmetry.hpp"

#include <utility>

#include "analysis/model/exploration/interpreter.hpp"

namespace dogcat::exploration {
namespace {

// Equal for threads that stand alike towards every other one.
std::uint64_t digest_of_place(const WorkloadCode& code, int lane) {
  const Placement& place = code.workload.lanes[lane].placement;
  const LaneSeat& seat = code.seats[lane];
  const bool is_alone = code.lanes_of_block[seat.block].size() == 1 && code.blocks_of_cluster[seat.cluster].size() == 1;
  const bool any_block_will_do = !code.blocks_matter || (is_alone && !code.has_shared_memory);
  return StateDigest{}
      .add(place.host)
      .add(code.grid_of(lane).submission)
      .add(any_block_will_do ? 0 : 1 + seat.block)
      .value();
}

}  // namespace

bool defers_to_twin(Run& run, int lane) {
  LaneState& state = run.lanes[lane];
  LaneState::Progress& progress = state.progress;
  if (std::exchange(progress.may_go_first, true) || progress.now.epoch != 0 || progress.meetings != 0) return false;
  if (!run.plan.takes_shortcuts || run.plan.suspects != 0 || run.plan.staleness) return false;
  if (!run.point(lane).anonymous || run.code.seats[lane].observed) return false;

  StateDigest kind = digest_of_registers(run.point(lane), state.own);
  kind.add(run.code.code_of(lane).first_alike).add(digest_of_place(run.code, lane));
  kind.add(progress.now.clock).add(progress.local_digest).add(state.own.time);
  for (const std::uint8_t byte : run.code.grid_of(lane).arguments) kind.add(byte);
  const auto [entry, is_first] = run.last_of_kind.emplace(kind.value(), lane);
  LaneState::Progress& twin = run.lanes[std::exchange(entry->second, lane)].progress;
  progress.symmetry_leader = is_first ? lane : twin.symmetry_leader;
  if (is_first || twin.first_read >= 0) return false;
  twin.deferred = lane;
  progress.status = LaneStatus::deferring;
  return true;
}

void release_twin(Run& run, int lane) {
  LaneState::Progress& progress = run.lanes[lane].progress;
  if (progress.first_read >= 0) return;
  progress.first_read = std::max(0, run.totals.decisions - 1);
  if (progress.deferred >= 0) run.make_ready(progress.deferred);
}

bool keeps_twins_in_order(const Run& run, const Record& read, int writer) {
  const LaneState::Progress& reader = run.lanes[read.lane()].progress;
  const LaneState::Progress& other = run.lanes[writer].progress;
  return reader.symmetry_leader >= 0 && reader.symmetry_leader == other.symmetry_leader &&
         reader.first_read == read.decision && (other.first_read < 0 || other.first_read > read.decision);
}

}  // namespace dogcat::exploration
