#include "analysis/model/exploration/scheduler.hpp"

#include <algorithm>
#include <utility>

#include "analysis/model/exploration/interpreter.hpp"
#include "litmus/support/error.hpp"

namespace dogcat::exploration {
namespace {

// A spin that never repeats a state must not keep the thread that would end it from running.
constexpr int instructions_in_a_turn = 4096;
constexpr std::size_t most_visits_kept = 64;

void start(Run& run, int lane) {
  LaneState& state = run.lanes[lane];
  const KernelCode& code = run.code.code_of(lane);
  const Kernel& kernel = *code.kernel;
  run.budget.spend(std::ssize(code.points.front().live) + kernel.local_bytes / 8 +
                   (state.own.registers.empty() ? std::ssize(kernel.registers) / 2 : 0));
  state.own = {.registers = std::move(state.own.registers)};
  state.own.registers.resize(kernel.registers.size());
  for (const int reg : code.points.front().live) state.own.registers[reg] = {kernel.registers[reg].initial};
  state.local.assign(kernel.local_bytes, 0);
  state.local_dependencies.assign(kernel.local_bytes, {.origins = from_nowhere});
  run.make_ready(lane);
}

// An access that only failed rounds make can race with what follows the loop.
bool may_hide_a_race(const Run& run, int lane, int log_size) {
  int accesses = 0;
  bool any_may_race = false;
  for (int id = log_size; id < std::ssize(run.log); ++id) {
    const Record& record = run.log[id];
    if (record.lane() != lane || record.history == nullptr) continue;
    ++accesses;
    any_may_race |= !record.operation->strong || record.operation->scope < Scope::gpu || record.history->state.has_race;
  }
  return accesses > 1 && any_may_race;
}

// Taking an idle round out of a consistent execution leaves one with the same outcome, so a thread that has just made
// one need go no further.
void visit_loop_head(Run& run, int lane) {
  LaneState& state = run.lanes[lane];
  LaneState::Progress& progress = state.progress;
  const CodePoint& point = run.point(lane);
  run.budget.spend(2 + std::ssize(point.live) / 4);
  const std::uint64_t digest = digest_of_registers(point, state.own).add(progress.local_digest).value();
  const int log_size = static_cast<int>(run.log.size());
  const auto visit = std::ranges::find(state.visits, digest, &Visit::state);
  if (visit == state.visits.end()) {
    if (state.visits.size() == most_visits_kept) state.visits.erase(state.visits.begin(), state.visits.end() - 32);
    state.visits.push_back({digest, log_size, progress.meetings});
    return;
  }
  if (std::exchange(progress.clock_jump_pc, state.own.pc) != state.own.pc) progress.clock_jumps = 0;
  if (let_time_pass(state.own, progress.clock_jumps)) {
    state.visits.clear();
    state.repeats.clear();
  } else if (!visit->repeated && visit->meetings == progress.meetings && may_hide_a_race(run, lane, visit->log_size)) {
    *visit = {digest, log_size, progress.meetings, true};
  } else {
    progress.status = visit->meetings == progress.meetings ? LaneStatus::spinning : LaneStatus::repeating;
    progress.spin = *visit;
    run.totals.in_control |= progress.in_idle_writes;
    state.visits.erase(visit);
  }
}

// For when nothing else can run. Threads that repeat a round together spin for good; the others go on.
bool resume_those_not_in_step(Run& run) {
  const int lanes = static_cast<int>(run.lanes.size());
  const auto progress = [&](int lane) -> LaneState::Progress& { return run.lanes[lane].progress; };
  const auto meetings_in_round = [&](int lane) { return progress(lane).meetings - progress(lane).spin.meetings; };
  for (bool changed = true; std::exchange(changed, false);) {
    for (int lane = 0; lane < lanes; ++lane) {
      if (progress(lane).status != LaneStatus::repeating) continue;
      const Visit& round = progress(lane).spin;
      const LaneSeat& seat = run.code.seats[lane];
      const std::vector<int>& near =
          round.met_block ? run.code.lanes_of_block[seat.block] : run.code.lanes_of_warp[seat.warp];
      run.budget.spend(std::ssize(near) / 16);
      const bool in_step = std::ranges::all_of(near, [&](int other) {
        const bool has_met = round.met_block || ((round.met_lanes >> run.code.workload.lanes[other].lane) & 1) != 0;
        return !has_met || progress(other).status == LaneStatus::finished ||
               (progress(other).status == LaneStatus::repeating && meetings_in_round(other) == meetings_in_round(lane));
      });
      if (!in_step) run.make_ready(lane);
      changed |= !in_step;
    }
  }
  if (!run.ready.empty()) return true;
  for (int lane = 0; lane < lanes; ++lane) {
    if (progress(lane).status == LaneStatus::repeating) progress(lane).status = LaneStatus::spinning;
  }
  return false;
}

void take_turn(Run& run, int lane) {
  LaneState& state = run.lanes[lane];
  const std::vector<CodePoint>& points = run.code.code_of(lane).points;
  Interpreter interpreter{run, lane, state.own};
  Flow flow = Flow::next;
  int count = 0;
  for (; flow <= Flow::jump && state.progress.status == LaneStatus::ready && count < instructions_in_a_turn; ++count) {
    if (points[state.own.pc].loop_head) visit_loop_head(run, lane);
    if (state.progress.status == LaneStatus::ready) flow = interpreter.step();
  }
  run.budget.spend(2 + count);
  if (flow == Flow::exit) {
    state.progress.status = LaneStatus::finished;
    run.meetings.leave(lane);
    run.grids.leave(lane);
  } else if (flow == Flow::trap) {
    const Instruction& trap = *points[state.own.pc].instruction;
    if (trap.unsupported) throw Unsupported{trap.label};
    run.fault(lane, Fault::Kind::trap, trap.label);
  } else if (flow != Flow::wait && state.progress.status == LaneStatus::ready) {
    run.ready.push_back(lane);
  }
}

// Returns whether any thread can run.
bool start_grids(Run& run) {
  for (const int lane : run.grids.take_starting_lanes()) start(run, lane);
  return !run.ready.empty();
}

}  // namespace

void run_to_the_end(Run& run) {
  run.reset();
  do {
    while (!run.totals.abandoned && start_grids(run)) {
      if (run.plan.staleness) std::swap(run.ready.front(), run.ready[run.random() % run.ready.size()]);
      const int lane = run.ready.front();
      run.ready.pop_front();
      take_turn(run, lane);
    }
  } while (!run.totals.abandoned && (run.meetings.converge() || resume_those_not_in_step(run)));
}

}  // namespace dogcat::exploration
