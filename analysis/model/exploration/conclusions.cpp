#include "analysis/model/exploration/conclusions.hpp"

#include <algorithm>

#include "analysis/model/exploration/endings.hpp"
#include "analysis/model/exploration/lifetimes.hpp"
#include "analysis/model/exploration/load_buffering.hpp"
#include "analysis/model/exploration/sign_flips.hpp"
#include "analysis/model/exploration/sources.hpp"

namespace dogcat::exploration {
namespace {

constexpr std::size_t most_findings = 200;
constexpr std::size_t most_outcomes = 20'000;

// Made when first needed, and shared by all that one run shows.
class TraceOfRun {
 public:
  explicit TraceOfRun(Run& run) : run_{run} {}

  std::shared_ptr<const Trace> get() {
    if (trace_) return trace_;
    for (const Record& record : run_.log) {
      positions_.push_back(positions_.back() + (record.operation != nullptr ? 1 : 0));
    }
    Trace trace{.meetings = run_.meetings.past()};
    trace.accesses.reserve(positions_.back());
    for (const Record& record : run_.log) {
      if (record.operation != nullptr) trace.accesses.push_back(traced(record));
    }
    for (TracedMeeting& meeting : trace.meetings) {
      for (TracedMeeting::Member& member : meeting.members) {
        member.arrived = positions_[member.arrived];
        if (member.left >= 0) member.left = positions_[member.left];
      }
    }
    trace_ = std::make_shared<const Trace>(std::move(trace));
    run_.budget.spend(std::ssize(run_.log));
    return trace_;
  }

  // Of a record in the trace, once there is one.
  [[nodiscard]] int position(int id) const { return positions_[id]; }

 private:
  [[nodiscard]] TracedAccess traced(const Record& record) const {
    TracedAccess access{.lane = record.lane(), .operation = *record.operation, .failed_poll = record.failed_poll};
    if (record.history == nullptr) return access;
    const History& history = *record.history;
    access.variable = history.variable;
    access.offset = history.offset;
    if (history.block >= 0) {
      access.block = run_.code.workload.lanes[run_.code.lanes_of_block[history.block].front()].placement.cta;
    }
    access.read = record.read;
    if (record.wrote()) access.written = record.written.value;
    if (record.source >= 0 && run_.write(history, record.source).operation != nullptr) {
      access.source = positions_[history.writes[record.source]];
    }
    return access;
  }

  Run& run_;
  std::vector<int> positions_{0};
  std::shared_ptr<const Trace> trace_;
};

// Fixed reads stand for all their alternatives only if none would change control flow or synchronization.
void find_reads_to_vary(Run& run) {
  const Run::Totals& totals = run.totals;
  Origins matter = 0;
  for (const History* history : run.contended_histories) {
    const History::State& state = history->state;
    if (state.has_release) matter |= state.has_race ? state.fixed_reads : state.fixed_reads & totals.acquired;
    if (!state.always_ordered && state.has_varied_read) matter |= state.fixed_reads;
    if (state.read_for_sign && !flips_only_at_ends_of_rounds(run, *history)) matter |= state.fixed_updates;
    if (state.has_race && state.dropped_update) {
      run.lessons.gaps.insert("a spin's atomic races with another access, and its failed rounds were left out");
    }
  }
  // Once the polls are varied, the updates before them may stay fixed.
  const bool polls_were_fixed = run.were_polls_fixed();
  run.lessons.contended |= totals.contended;
  run.lessons.must_vary |= (totals.in_control | (polls_were_fixed ? 0 : matter)) & totals.contended;
  run.lessons.steered_by_clock |= (totals.in_control & from_clock) != 0;
  if ((totals.in_control & from_nowhere) != 0) {
    run.lessons.gaps.insert("a branch or an address depends on an undefined value, such as memory that nothing wrote");
  }
  if ((totals.in_control & from_approximation) != 0) {
    run.lessons.gaps.insert("a branch or an address depends on an approximate function, whose last bits are not known");
  }
}

void add_races(Run& run, TraceOfRun& trace, Exploration& found) {
  std::vector<const RacingPairs*> fresh;
  for (const auto& [instructions, pairs] : run.races) {
    const auto is_same = [&racing = instructions](const DataRace& known) {
      const std::vector<TracedAccess>& accesses = known.trace->accesses;
      const Instruction* one = accesses[known.first].operation.instruction;
      const Instruction* other = accesses[known.second].operation.instruction;
      return racing == std::pair{one, other} || racing == std::pair{other, one};
    };
    if (pairs.kind == RaceKind::in_flight && run.were_polls_fixed()) continue;
    if (std::ranges::none_of(found.races, is_same)) fresh.push_back(&pairs);
    if (pairs.kind == RaceKind::mixed_size || pairs.kind == RaceKind::read_only_cache)
      run.lessons.gaps.insert("the model is silent about a race of this kind");
  }
  std::ranges::sort(fresh, {}, [](const RacingPairs* pairs) { return pairs->examples.front(); });
  for (const RacingPairs* pairs : fresh) {
    if (found.races.size() == most_findings) return;
    const bool needs_no_order = pairs->kind == RaceKind::read_only_cache;
    const auto real = std::ranges::find_if(pairs->examples, [&](const std::pair<int, int>& race) {
      return is_realizable(run, needs_no_order ? Demands{} : Demands{.race = race});
    });
    if (real != pairs->examples.end()) {
      std::shared_ptr<const Trace> whole = trace.get();
      found.races.push_back(
          {pairs->kind, std::move(whole), trace.position(real->first), trace.position(real->second), pairs->count});
    } else if (pairs->count > std::ssize(pairs->examples)) {
      run.lessons.gaps.insert("too many pairs of accesses are ordered only by `fence.sc` to try each");
    }
  }
}

void add_faults(Run& run, TraceOfRun& trace, Exploration& found) {
  std::optional<bool> is_real;
  for (Fault& fault : run.faults) {
    const auto is_same = [&](const Fault& known) { return known.where.instruction == fault.where.instruction; };
    if (found.faults.size() == most_findings || std::ranges::any_of(found.faults, is_same)) continue;
    if (fault.kind == Fault::Kind::undefined && run.were_polls_fixed()) continue;
    if (!is_real) is_real = is_realizable(run, {});
    if (!*is_real) return;
    fault.trace = trace.get();
    found.faults.push_back(std::move(fault));
  }
}

void add_outcomes(Run& run, const Request& request, TraceOfRun& trace, Exploration& found) {
  for_each_outcome(run, [&](const Outcome& outcome, const Demands& demands) {
    if (run.code.tracks_time && !run.totals.is_undefined) run.lessons.defined.insert(outcome);
    if (found.sequential.contains(outcome)) return;
    const bool is_new = !found.outcomes.contains(outcome);
    if (is_new && !is_realizable(run, demands)) return;
    const bool is_sequential = has_interleaving(run, demands);
    if (!is_new && !is_sequential) return;
    run.budget.spend(50 + 20 * std::ssize(outcome.values));
    if (found.outcomes.size() == most_outcomes) throw model::OutOfBudget{};
    found.outcomes.insert(outcome);
    if (is_sequential) found.sequential.insert(outcome);
    // An interleaving makes the plainer story.
    const bool is_better =
        !found.target || (is_sequential && (found.target == outcome || !found.sequential.contains(*found.target)));
    if (!is_better || !request.is_target || !request.is_target(outcome)) return;
    found.target = outcome;
    found.target_trace = trace.get();
  });
}

// A spin that a racing write has ended might never have seen it.
void add_unpromised_waits(const Run& run, Exploration& found) {
  const auto add = [&](const Record& read, const Record& write) {
    const bool spins = read.failed_poll || (read.operation->reads() && read.in_final_spin);
    const auto is_same = [&](const LanePosition& known) { return known.instruction == read.operation->instruction; };
    if (spins && !read.operation->on_mbarrier && write.wrote() &&
        std::ranges::none_of(found.unpromised_waits, is_same)) {
      found.unpromised_waits.push_back({read.lane(), read.operation->instruction});
    }
  };
  for (const auto& [instructions, pairs] : run.races) {
    for (const auto& [one, other] : pairs.examples) {
      add(run.log[one], run.log[other]);
      add(run.log[other], run.log[one]);
    }
  }
}

// A poll may miss the value that would end it, and see only the last. What followed from its ending is then not
// written.
bool could_stay_last(Run& run, const Record& write, int poll) {
  const History& history = *write.history;
  if (!history.state.always_ordered) return true;
  int next = write.index + 1;
  while (next <= history.last() && run.read_sets.has(run.write(history, next).follows, poll)) ++next;
  run.budget.spend((next - write.index) / 4);
  return next > history.last();
}

}  // namespace

void draw_conclusions(Run& run, const Request& request, Exploration& found) {
  const auto has = [&](LaneStatus status) {
    return std::ranges::any_of(run.lanes, [&](const LaneState& lane) { return lane.progress.status == status; });
  };
  run.totals.in_control |= run.tickets.unsettled();
  const bool is_sound = !run.totals.abandoned && are_promises_sound(run);
  if (!run.totals.abandoned) add_offered_promises(run, is_sound);
  if (is_sound) {
    TraceOfRun trace{run};
    const bool all_finished = std::ranges::all_of(
        run.lanes, [](const LaneState& lane) { return lane.progress.status == LaneStatus::finished; });
    if (all_finished) check_lifetimes(run);
    add_races(run, trace, found);
    add_faults(run, trace, found);
    if (!run.were_polls_fixed()) {
      run.lessons.met_undefined |= run.totals.is_undefined;
      if (run.totals.has_loose_phase)
        run.lessons.outcome_gaps.insert("an mbarrier's phases could be counted in other ways, and one was tried");
    }
    if (all_finished) {
      add_outcomes(run, request, trace, found);
    } else if (std::optional<Hang> hang = found.hang ? std::nullopt : find_hang(run)) {
      hang->trace = trace.get();
      found.hang = std::move(hang);
    }
    add_unpromised_waits(run, found);
  }
  for (const auto& [decision, id] : run.futile_writes) {
    bool& may_wait = run.decisions[decision].may_wait;
    may_wait = may_wait || could_stay_last(run, run.log[id], decision);
  }
  confirm_skips(run);
  run.lessons.met_bound |= has(LaneStatus::cut);
  find_reads_to_vary(run);
}

void conclude_races(Run& run, Exploration& found) {
  TraceOfRun trace{run};
  const auto is_logged = [&](const auto& race) { return race.second.examples.back().second < std::ssize(run.log); };
  std::erase_if(run.races, std::not_fn(is_logged));
  if (run.promises.empty()) add_races(run, trace, found);
}

}  // namespace dogcat::exploration
