#include "analysis/model/exploration/endings.hpp"

#include <algorithm>

#include "analysis/model/exploration/accesses.hpp"
#include "analysis/model/exploration/sources.hpp"
#include "analysis/model/tearing/mix.hpp"

namespace dogcat::exploration {
namespace {

constexpr int most_endings = 4096;

// One way for a probe, or a spin, to end.
struct Ending {
  Value value = 0;
  std::vector<FinalWrite> finals;
};

// Each way to pick one ending from every list, until `visit` returns false.
void for_each_combination(Run& run, const std::vector<std::vector<Ending>>& lists,
                          const std::function<bool(const std::vector<Value>&, Demands)>& visit) {
  if (std::ranges::any_of(lists, &std::vector<Ending>::empty)) return;
  std::vector<std::size_t> picks(lists.size());
  for (int count = 0; count < most_endings; ++count) {
    run.budget.spend(4 + 2 * std::ssize(lists));
    std::vector<Value> values;
    values.reserve(lists.size());
    Demands demands;
    for (std::size_t list = 0; list < lists.size(); ++list) {
      const Ending& ending = lists[list][picks[list]];
      values.push_back(ending.value);
      demands.finals.insert(demands.finals.end(), ending.finals.begin(), ending.finals.end());
    }
    if (!visit(values, std::move(demands))) return;
    std::size_t list = 0;
    for (; list < lists.size() && ++picks[list] == lists[list].size(); ++list) picks[list] = 0;
    if (list == lists.size()) return;
  }
  run.lessons.gaps.insert("racing writes can be left in too many ways to try");
}

void add_torn_endings(Run& run, const Window& window, std::vector<Ending>& endings) {
  const std::size_t whole = endings.size();
  for (std::size_t one = 0; one < whole; ++one) {
    for (std::size_t other = 0; other < one; ++other) {
      const std::vector<Value> values{endings[one].value, endings[other].value};
      const std::vector<FinalWrite> both{endings[one].finals.front(), endings[other].finals.front()};
      if (!model::Mix{values}.tears() || !window.allows(both)) continue;
      run.lessons.outcome_could_tear = true;
      if (!run.plan.tears) return;
      if (whole > 2) run.lessons.outcome_gaps.insert("more than two racing writes may mix, and only pairs were tried");
      for (const Value value : torn_values(values, run.lessons.outcome_gaps)) endings.push_back({value, both});
    }
  }
}

std::vector<Ending> endings_of(Run& run, const History& history, Origins& origins) {
  const Tracked& latest = run.write(history, history.last()).written;
  origins |= latest.on.origins | history.state.order_origins;
  if (history.state.ordered_from >= 0 && !history.state.has_promise) return {{latest.value}};

  const Window window{run, history};
  bool all_agree = true;
  for (int index = window.first_write() + 1; index <= history.last(); ++index) {
    origins |= run.write(history, index).written.on.origins;
    all_agree &= run.write(history, index).written.value == latest.value;
  }
  if (all_agree) return {{latest.value}};
  origins |= history.state.fixed_reads;
  if (!window.fits()) {
    run.lessons.outcome_gaps.insert(too_many_unordered);
    return {{latest.value, {{&history, history.last()}}}};
  }
  std::vector<Ending> endings;
  for (int index = history.last(); index > window.first_write() && index >= history.state.taken_as_last; --index) {
    Ending ending{run.write(history, index).written.value, {{&history, index}}};
    if (window.allows(ending.finals)) endings.push_back(std::move(ending));
  }
  add_torn_endings(run, window, endings);
  return endings;
}

std::vector<Ending> endings_of(Run& run, const Probe& probe, Origins& origins) {
  if (probe.lane >= 0) {
    const Tracked& held = run.lanes[probe.lane].own.registers[probe.reg];
    origins |= held.on.origins;
    return {{held.value}};
  }
  const std::vector<Lane>& lanes = run.code.workload.lanes;
  const bool is_shared = addresses::space_of(probe.address) == StateSpace::shared;
  const auto viewer = std::ranges::find_if(lanes, [&](const Lane& lane) {
    return !is_shared || (!lane.placement.host && lane.placement.cta == probe.block);
  });
  const MemoryPlace place =
      run.memory.find(static_cast<int>(viewer - lanes.begin()), probe.address, probe.bytes).value();
  // Racing writes to its parts each end in their own ways.
  std::vector<History*> parts;
  for (int byte = 0; byte < probe.bytes; ++byte) {
    for (History* part : run.memory.histories_at({place.variable, place.block, place.offset + byte})) {
      if (part->run == run.number && part->last() > 0 && std::ranges::count(parts, part) == 0) parts.push_back(part);
    }
  }
  const auto is_alone = [&](const History* part) {
    return std::ranges::none_of(part->overlapping,
                                [&](History* other) { return std::ranges::count(parts, other) > 0; });
  };
  if (!std::ranges::all_of(parts, is_alone)) return endings_of(run, current_history(run, place, probe.bytes), origins);

  std::vector<Ending> endings{{initial_value(place, probe.bytes).value}};
  for (const History* part : parts) {
    const int from = std::max(place.offset, part->offset);
    const int bytes = std::min(probe.bytes, part->bytes);
    const int shift = 8 * (from - place.offset);
    std::vector<Ending> longer;
    for (const Ending& piece : endings_of(run, *part, origins)) {
      for (Ending ending : endings) {
        ending.value &= ~(all_ones(bytes) << shift);
        ending.value |= slice_of(piece.value, from - part->offset, bytes) << shift;
        ending.finals.insert(ending.finals.end(), piece.finals.begin(), piece.finals.end());
        longer.push_back(std::move(ending));
        run.budget.spend(20);
      }
    }
    endings = std::move(longer);
  }
  return endings;
}

// Under fair scheduling a thread sees each write in the end, so it can spin for good only on writes that are last.
struct FinalRounds {
  Ending all;
  Ending chosen;      // leaving out the fixed reads that a later write has passed by
  Origins stale = 0;  // those
};

FinalRounds final_rounds(Run& run) {
  FinalRounds rounds;
  for (int id = 0; id < std::ssize(run.log); ++id) {
    Record& record = run.log[id];
    if (record.history == nullptr || record.lane() < 0) continue;
    const LaneState::Progress& progress = run.lanes[record.lane()].progress;
    if (progress.status != LaneStatus::spinning || id < progress.spin.log_size) continue;
    record.in_final_spin = true;
    const bool stands_for_later = record.decision >= 0 && run.decisions[record.decision].poll != nullptr;
    run.lessons.needs_every_source |= stands_for_later && record.source != record.history->last();
    const Origins stale = record.source >= 0 && record.source != record.history->last() ? record.fixed_origin() : 0;
    rounds.stale |= stale;
    const auto demand = [&](int source) {
      rounds.all.finals.push_back({record.history, source});
      if (stale == 0) rounds.chosen.finals.push_back({record.history, source});
    };
    if (record.source >= 0) demand(record.source);
    if (record.torn_sources >= 0) std::ranges::for_each(run.torn_sources[record.torn_sources], demand);
  }
  run.budget.spend(std::ssize(run.log) / 4);
  return rounds;
}

bool can_last(Run& run, std::vector<std::vector<Ending>> spins, const Ending& rounds) {
  spins.push_back({rounds});
  bool is_real = false;
  for_each_combination(run, spins, [&](const std::vector<Value>& /*values*/, const Demands& demands) {
    is_real = is_realizable(run, demands);
    return !is_real;
  });
  return is_real;
}

}  // namespace

void for_each_outcome(Run& run, const OutcomeVisitor& visit) {
  Origins origins = 0;
  std::vector<std::vector<Ending>> endings;
  endings.reserve(run.code.workload.probes.size());
  for (const Probe& probe : run.code.workload.probes) endings.push_back(endings_of(run, probe, origins));
  if (run.totals.abandoned) return;
  run.lessons.in_outcome |= origins & run.totals.contended;
  run.lessons.met_nan |= (origins & from_nan) != 0;
  if ((origins & from_nowhere) != 0) {
    run.lessons.outcome_gaps.insert("an outcome depends on an undefined value, such as memory that nothing wrote");
  }
  if ((origins & (from_approximation | from_clock)) != 0) {
    run.lessons.outcome_gaps.insert(
        "an outcome depends on a clock or an approximate function, whose bits are not known");
    return;
  }
  for_each_combination(run, endings, [&](const std::vector<Value>& values, const Demands& demands) {
    visit({values}, demands);
    return true;
  });
}

std::optional<Hang> find_hang(Run& run) {
  Hang hang;
  std::vector<LanePosition> waiting;
  std::vector<std::vector<Ending>> spins;
  for (int lane = 0; lane < std::ssize(run.lanes); ++lane) {
    const LaneState::Progress& progress = run.lanes[lane].progress;
    switch (progress.status) {
      case LaneStatus::ready:
      case LaneStatus::repeating:
      case LaneStatus::cut:
      case LaneStatus::faulted: return std::nullopt;
      case LaneStatus::unstarted:
        hang.has_unstarted_dependent |= run.code.workload.submissions[run.code.grid_of(lane).submission].dependent;
        break;
      case LaneStatus::finished: break;
      case LaneStatus::meeting: waiting.push_back({lane, run.point(lane).instruction}); break;
      case LaneStatus::reading:
        spins.emplace_back();
        for (const int source : futile_sources(run, lane)) {
          const History& history = *progress.pending.history;
          if (source != history.last() && has_known_order(run, history)) continue;
          spins.back().push_back({.finals = {{&history, source}}});
        }
        if (spins.back().empty()) return std::nullopt;
        if (progress.pending.operation->on_mbarrier)
          hang.awaited[lane] = run.mbarriers.awaited(*progress.pending.history);
        [[fallthrough]];
      case LaneStatus::deferring:
      case LaneStatus::spinning: hang.stuck.push_back({lane, run.point(lane).instruction}); break;
    }
  }
  hang.spinning = static_cast<int>(hang.stuck.size());
  hang.stuck.insert(hang.stuck.end(), waiting.begin(), waiting.end());
  const FinalRounds rounds = final_rounds(run);
  if (can_last(run, spins, rounds.all)) return hang;
  // With the later writes, those reads might leave the loops going round just the same.
  if (rounds.stale != 0 && can_last(run, spins, rounds.chosen)) run.lessons.must_vary |= rounds.stale;
  return std::nullopt;
}

}  // namespace dogcat::exploration
