#include "analysis/model/exploration/grids.hpp"

#include <algorithm>
#include <utility>

#include "analysis/model/exploration/run.hpp"

namespace dogcat::exploration {

int Grids::columns() const {
  const std::size_t grids = run_.code.submitted.size();
  return static_cast<int>(run_.code.seats.size() + (grids > 1 ? grids : 0));
}

void Grids::reset() {
  const WorkloadCode& code = run_.code;
  progress_.assign(code.submitted.size(), {});
  starting_.clear();
  waiting_.clear();
  for (int index = 0; index < std::ssize(progress_); ++index) try_to_start(index);
  for (int lane = 0; code.has_several_devices && lane < std::ssize(code.seats); ++lane) {
    if (code.grid_of(lane).submission < 0) starting_.push_back(lane);
  }
}

std::vector<int> Grids::take_starting_lanes() {
  if (run_.code.grids_overlap) std::ranges::sort(starting_);
  return std::exchange(starting_, {});
}

bool Grids::have_ended(std::span<const int> grids) const {
  return std::ranges::all_of(grids, [&](int one) { return progress_[one].started && progress_[one].running == 0; });
}

Grids::Milestone Grids::after_ends(Milestone from, std::span<const int> grids) {
  std::vector<Moment> ends;
  ends.reserve(grids.size());
  for (const int one : grids) {
    ends.push_back({static_cast<int>(run_.lanes.size()) + one, 1, progress_[one].end.clock});
    from.follows = run_.read_sets.joined(from.follows, progress_[one].end.follows);
  }
  if (!ends.empty()) from.clock = run_.clocks.joined(from.clock, ends, run_.budget);
  return from;
}

void Grids::try_to_start(int index) {
  const SubmittedGrid& grid = run_.code.submitted[index];
  const auto& [before_start, before_wait] = grid.prerequisites;
  Progress& progress = progress_[index];
  if (progress.started || !have_ended(before_start)) return;
  // A dependent grid starts with only what its primary started with, even if that has ended.
  if (!before_wait.empty()) {
    const Progress& primary = progress_[before_wait.back()];
    const bool is_signalled = std::ssize(primary.signalled_blocks) == run_.code.submitted[before_wait.back()].blocks;
    if (run_.plan.dependents_overlap ? !is_signalled : !have_ended(before_wait)) return;
    progress.start = {primary.start.clock, primary.signal.follows};
  }
  progress.start = after_ends(progress.start, before_start);
  progress.started = true;
  progress.running = static_cast<int>(grid.lanes.size());
  for (const int lane : grid.lanes) {
    LaneState::Progress& own = run_.lanes[lane].progress;
    own.now.clock = own.start_clock = own.ended_clock = progress.start.clock;
    own.follows = progress.start.follows;
    starting_.push_back(lane);
  }
}

void Grids::end(int index) {
  Progress& progress = progress_[index];
  std::vector<Moment> ends;
  ends.reserve(run_.code.submitted[index].lanes.size());
  for (const int lane : run_.code.submitted[index].lanes) {
    const LaneState::Progress& own = run_.lanes[lane].progress;
    // With no other grid beside it, a thread can have learnt nothing that the others' ends do not hold.
    ends.push_back({lane, own.now.epoch, run_.code.grids_overlap ? own.now.clock : 0});
    progress.end.follows = run_.read_sets.joined(progress.end.follows, own.follows);
  }
  progress.end.clock = run_.clocks.joined(progress.start.clock, ends, run_.budget);
  for (Completion& copy : run_.completions) {
    if (copy.lane < 0 || run_.code.grid_of(copy.lane).submission != index) continue;
    copy.seen.push_back({static_cast<int>(run_.lanes.size()) + index, 1});
  }
  for (const int lane : std::exchange(waiting_, {})) run_.make_ready(lane);
  for (int later = index + 1; later < std::ssize(progress_); ++later) try_to_start(later);
}

void Grids::leave(int lane) {
  const int index = run_.code.grid_of(lane).submission;
  if (index < 0 || !run_.code.submitted[index].is_awaited) return;
  if (run_.meetings.has_ended(run_.code.seats[lane].block)) launch_dependents(lane);
  if (--progress_[index].running == 0) end(index);
}

// One thread speaks for its block.
void Grids::launch_dependents(int lane) {
  const int index = run_.code.grid_of(lane).submission;
  Progress& progress = progress_[index];
  if (!progress.signalled_blocks.insert(run_.code.seats[lane].block).second) return;
  progress.signal.follows = run_.read_sets.joined(progress.signal.follows, run_.lanes[lane].progress.follows);
  if (std::ssize(progress.signalled_blocks) < run_.code.submitted[index].blocks) return;
  for (int later = index + 1; later < std::ssize(progress_); ++later) try_to_start(later);
}

bool Grids::wait(int lane) {
  const std::vector<int>& awaited = run_.code.submitted[run_.code.grid_of(lane).submission].prerequisites.before_wait;
  LaneState::Progress& own = run_.lanes[lane].progress;
  if (!have_ended(awaited)) {
    own.status = LaneStatus::meeting;
    waiting_.push_back(lane);
    return false;
  }
  if (awaited.empty()) return true;
  const Milestone ended = after_ends({own.start_clock, own.follows}, awaited);
  const Moment before = own.now;
  own.now.clock =
      before.clock == own.start_clock ? ended.clock : run_.clocks.joined(ended.clock, {&before, 1}, run_.budget);
  own.ended_clock = ended.clock;
  own.follows = ended.follows;
  return true;
}

}  // namespace dogcat::exploration
